"""The open document, its undo history, and when it is analysed."""
