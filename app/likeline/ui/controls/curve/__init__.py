"""The rows of the Curve section: the shape that is fitted, its parameters and their prior."""
