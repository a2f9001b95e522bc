"""Playing and writing lessons in the window."""
