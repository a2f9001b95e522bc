"""Numbers and words as they are written for people."""
