"""The page that lists every row."""
