"""The immutable document, its edits, its file format and its analysis."""
