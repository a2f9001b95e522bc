"""What the window explains in words: derivations, the headline, and repeated samples."""
