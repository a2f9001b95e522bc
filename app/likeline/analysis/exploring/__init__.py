"""What the pages for exploring a fit work out: maps, priors, the optimiser and repeated samples."""
