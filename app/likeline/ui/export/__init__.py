"""Figures and reports, drawn off screen."""
