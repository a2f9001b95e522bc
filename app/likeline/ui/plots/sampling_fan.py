"""Repeated samples on the data plot: the true curve, a fan of fits, and the newest sample's points."""

import numpy as np

from likeline.document import residuals
from likeline.document.sampling import Run
from likeline.stats.sampling import Experiment
from likeline.ui.plots import dots, fits
from likeline.ui.plots.ink import Ink
from likeline.ui.plots.plot import Key
from likeline.ui.style import Style

_MOST_LINES = 60


def fan_keys(run: Run, style: Style) -> list[Key]:
    truth = [Key("Truth", style.truth, fill=0.4)] * isinstance(run.source, Experiment)
    return [
        *truth,
        Key("Newest sample", style.truth, shape="ring"),
        Key("Samples’ fits", style.likelihood, fill=0.3),
    ]


def draw_samples(ink: Ink, run: Run, racing: bool) -> None:
    """In a race, least squares has a fan too."""
    style, target = ink.style, run.source.target
    fans = [(run.results.least_squares, style.least_squares)] * racing
    for thetas, colour in (*fans, (run.results.maximum_likelihood, style.likelihood)):
        newest = thetas[-_MOST_LINES:]
        newest = newest[~np.isnan(newest[:, 0])]
        if len(newest):
            fits.draw_fan(ink, target, newest, colour, max(0.8 / len(newest) ** 0.35, 0.35 * racing))
    if isinstance(run.source, Experiment):
        ink.curve(*fits.trace(ink, target), style.truth, 11, 0.4)
    if run.latest is not None:
        x, y = residuals.thinned(run.latest.x[0], 500), residuals.thinned(run.latest.y, 500)
        # A bootstrap's points lie on the data's own, so its rings go round them.
        radius = dots.dot_radius(len(y)) + (0 if isinstance(run.source, Experiment) else 5)
        ink.marks(ink.x.pixel(x), ink.y.pixel(y), style.truth, radius, "ring")
