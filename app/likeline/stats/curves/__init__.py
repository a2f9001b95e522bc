"""The curves that can be fitted."""
