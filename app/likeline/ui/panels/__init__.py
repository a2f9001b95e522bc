"""Controls and readouts: they show an analysis and turn input into edits."""
