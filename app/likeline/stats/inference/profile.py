"""Refitting the other parameters while some are held: the paths that profiles follow."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.constrained import free_directions
from likeline.stats.fitting.result import Fit
from likeline.stats.model.solution import Solution
from likeline.stats.numerics.linalg import lengths
from likeline.stats.solvers.base import DRAFT, FINAL
from likeline.stats.solvers.qr import least_squares
from likeline.stats.solvers.registry import maximise

_BRIEF = 30  # evaluations


def profile_directions(root: Array, rows: Array) -> Array:
    """Return the (p, q) moves that each add 1 to one of rows · θ at the least cost in the quadratic ℓ."""
    whitened = rows @ root
    sizes = lengths(whitened)
    units = whitened / sizes[:, None]
    if len(rows) == 1:
        return root @ units.T / sizes
    overlap = float(units[0] @ units[1])
    across = units[1] - overlap * units[0]
    second = across / (across @ across)
    return np.asarray(root @ np.column_stack([units[0] - overlap * second, second]) / sizes)


class Profiler:
    """Moves θ to the best value that leaves rows · θ as it is."""

    def __init__(self, fit: Fit, rows: Array, cancel: CancelCheck, *, draft: bool) -> None:
        self._fit, self._directions = fit, fit.covariance_root @ free_directions(rows @ fit.covariance_root)
        noise, scale = fit.noise, fit.model.scale
        # A Gaussian curve does not depend on the scale, and beside an exact fit a free one would collapse.
        if fit.is_least_squares or fit.exact:
            scale = fit.working_scale if noise.has_scale else None
        elif not draft:
            noise = fit.model.noise
        problem, self._start = fit.problem.for_profiles(fit.solution)
        self.problem = replace(problem.holding(noise, scale), cancel=cancel)
        self._at_edge = fit.at_edge
        # A formula can crawl along the edge of the possible means for as long as it is allowed to.
        crawls = noise.discrete and not fit.curve.takes_link
        self._budget = replace(DRAFT, draft=draft) if draft or crawls else FINAL

    def by_likelihood(self, theta: Array, enough: float | None = None) -> Solution:
        """Return the constrained maximum of ℓ that is reached from θ.

        A climb that crawls is cut short if what it has `attained` is already `enough`.
        """
        start, noise = replace(self._start, theta=theta, at_edge=self._at_edge), self._fit.noise
        if not self._directions.size and (noise.check_loss or not self.problem.free):
            return start
        found = None
        if enough is not None:
            found = maximise(
                self.problem, start, replace(self._budget, max_evaluations=_BRIEF), self._directions
            )
        if found is None or not (found.converged or self.problem.attained(found) > (enough or 0.0)):
            found = maximise(self.problem, start, self._budget, self._directions)
        self._at_edge = found.at_edge  # as the next refit is then likely to be
        return found

    def by_least_squares(self, theta: Array) -> Array:
        """Return the constrained minimum (p,) of the SSE, by Gauss–Newton steps from θ."""
        within = self.problem.constrained(theta, self._directions).design
        start = np.zeros(self._directions.shape[1])
        sums = least_squares(within, start, self.problem.cancel, tolerance=1e-8, steps=15)
        return theta if sums is None else theta + sums.origin @ self._directions.T
