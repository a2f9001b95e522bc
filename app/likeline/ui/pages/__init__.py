"""The pages beside the data plot."""
