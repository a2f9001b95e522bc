"""Intervals, profiles, diagnostics and model selection."""
