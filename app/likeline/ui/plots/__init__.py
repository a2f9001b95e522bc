"""One visible thing a file. A plot takes an analysis and a style, and does no statistics."""
