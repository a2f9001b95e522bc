"""Plots that check a model or repeat an experiment."""
