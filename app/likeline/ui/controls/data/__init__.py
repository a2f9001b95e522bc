"""The rows of the Data section: which columns are fitted, and how."""
