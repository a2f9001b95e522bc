"""The `likeline` command."""
