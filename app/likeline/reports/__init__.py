"""An analysis as text, JSON, CSV or a script."""
