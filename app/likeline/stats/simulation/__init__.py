"""Repeated sampling, and the optimiser that a class can watch."""
