"""Plots of the likelihood and the loss."""
