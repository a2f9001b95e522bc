"""The page for repeated sampling."""
