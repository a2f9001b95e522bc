"""Likeline: least squares and maximum likelihood, side by side and live."""

__version__ = "1.0.0"
