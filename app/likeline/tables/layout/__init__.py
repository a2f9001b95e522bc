"""Where the table lies in a file."""
