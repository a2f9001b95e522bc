"""Optimisers, which know nothing of any one curve or noise."""
