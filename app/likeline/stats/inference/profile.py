"""Refitting the other parameters while some are held: the paths that profiles follow."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.constrained import ConstrainedCurve, free_directions
from likeline.stats.fitting.result import Fit
from likeline.stats.model.design import Design
from likeline.stats.numerics.linalg import lengths
from likeline.stats.solvers.maximise import HURRIED, PATIENT, Climber, Peak
from likeline.stats.solvers.qr import least_squares


def ridge(root: Array, rows: Array) -> Array:
    """Columns that each add 1 to one of rows · θ, along the crest of a bowl with this root."""
    whitened = rows @ root
    sizes = lengths(whitened)
    units = whitened / sizes[:, None]
    if len(rows) == 1:
        return root @ units.T / sizes
    overlap = float(units[0] @ units[1])
    across = units[1] - overlap * units[0]
    second = across / (across @ across)
    return np.asarray(root @ np.column_stack([units[0] - overlap * second, second]) / sizes)


class Refitter:
    """Moves θ to the best place that leaves rows · θ as it is."""

    def __init__(self, fit: Fit, rows: Array, cancel: CancelCheck, *, quick: bool) -> None:
        self._fit, self._checkpoint = fit, cancel
        self._directions = fit.covariance_root @ free_directions(rows @ fit.covariance_root)
        noise, sigma = fit.noise, fit.model.scale
        # A Gaussian curve does not depend on the scale, and beside an exact fit a free one would collapse.
        if noise.quadratic or fit.exact:
            sigma = fit.working_scale
        elif not quick:
            noise = fit.model.noise
        # A formula can crawl along the edge of the possible means for as long as it is allowed to.
        crawls = noise.discrete and not fit.curve.takes_link
        self._climber = Climber(
            noise, sigma, fit.reference.rounding, cancel, quick, HURRIED if quick or crawls else PATIENT
        )

    def by_likelihood(self, theta: Array) -> Peak:
        fit = self._fit
        start = Peak(theta, fit.working_scale, fit.noise)
        if not self._directions.size and (fit.noise.power or not fit.noise.has_scale):
            return start
        return self._climber.climb(fit.design, start, self._directions)

    def by_least_squares(self, theta: Array) -> Array:
        points: Design = self._fit.design
        within = ConstrainedCurve(points.curve, theta, self._directions, {})
        start = np.zeros(self._directions.shape[1])
        plain = replace(points, curve=within, y_error=None)
        sums = least_squares(plain, start, self._checkpoint, tolerance=1e-8, steps=15)
        return theta if sums is None else within.lift(sums.origin)
