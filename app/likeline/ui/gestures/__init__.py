"""Pointer and keyboard input on plots, turned into edits."""
