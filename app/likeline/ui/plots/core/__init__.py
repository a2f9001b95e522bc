"""What every plot is built from."""
