"""Edits that give a document another table: its file read again, or its columns stacked."""
