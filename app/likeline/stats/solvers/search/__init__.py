"""Starting values for a formula."""
