"""What is assumed about the data, and the likelihood that follows."""
