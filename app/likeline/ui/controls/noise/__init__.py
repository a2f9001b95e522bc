"""The rows of the Noise section: what is believed about the scatter."""
