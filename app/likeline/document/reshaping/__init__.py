"""Edits that give a document a table of another shape."""
