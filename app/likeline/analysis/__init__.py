"""Everything that is computed from a document."""
