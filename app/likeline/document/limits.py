"""The most that a document may ask for. A file that asks for more is refused."""

MOST_PINS = 6
MOST_OPTIMISER_STEPS = 1000
MOST_SAMPLES = 100_000
MOST_SAMPLE_POINTS = 1_000_000
MOST_QUANTITIES = 50  # derived
MOST_UNKNOWNS = 200  # typed; those in the table have their own limit
MOST_GUESSES = 8
