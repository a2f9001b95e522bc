"""Repeated samples on the data plot: the true curve, a fan of fits, and the newest sample's points."""

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.exploring.sampling import SamplingRun
from likeline.stats.simulation.sources import Bootstrap, Experiment, Shuffle
from likeline.ui.base.style import Style
from likeline.ui.plots.core import fit_lines, markers
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.plot import Key

_MOST_LINES = 60


def fan_keys(run: SamplingRun, style: Style) -> list[Key]:
    truth = [Key("Truth", style.truth, fill=0.4)] * isinstance(run.source, Experiment)
    name = "shuffle" if isinstance(run.source, Shuffle) else "sample"
    return [
        *truth,
        Key(f"Newest {name}", style.truth, shape="ring"),
        Key(f"{name.capitalize()}s’ fits", style.likelihood, fill=0.3),
    ]


def draw_samples(painter: PlotPainter, run: SamplingRun, racing: bool) -> None:
    """In a race, least squares has a fan too."""
    style, target = painter.style, run.source.target
    fans = [(run.results.least_squares, style.least_squares)] * racing
    for thetas, colour in (*fans, (run.results.maximum_likelihood, style.likelihood)):
        newest = thetas[-_MOST_LINES:]
        newest = newest[~np.isnan(newest[:, 0])]
        if len(newest):
            fit_lines.draw_fan(painter, target, newest, colour, max(0.8 / len(newest) ** 0.35, 0.35 * racing))
    if isinstance(run.source, Experiment):
        painter.curve(*fit_lines.trace(painter, target), style.truth, 11, 0.4)
    if run.latest is not None:
        x, y = residuals.thinned(run.latest.x[0], 500), residuals.thinned(run.latest.y, 500)
        # A bootstrap's points lie on the data's own, so its rings go round them.
        radius = markers.dot_radius(len(y)) + 5 * isinstance(run.source, Bootstrap)
        painter.marks(*painter.pixels(x, y), style.truth, radius, "ring")
