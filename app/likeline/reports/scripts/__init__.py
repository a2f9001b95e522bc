"""Python and R scripts that reproduce a fit."""
