"""The immutable document, its edits, and which of its rows are fitted."""
