"""The noise models."""
