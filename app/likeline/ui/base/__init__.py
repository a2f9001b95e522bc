"""Style, commands, preferences and workers."""
