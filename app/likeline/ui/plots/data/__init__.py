"""The data plot and the residual plot."""
