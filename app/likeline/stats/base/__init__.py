"""The types that all the statistics share."""
