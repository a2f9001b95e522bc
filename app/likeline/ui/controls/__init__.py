"""The controls that change the fit, and its readouts."""
