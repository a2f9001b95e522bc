"""The data reduced under one form: all that least squares has to say about it."""

from dataclasses import dataclass

import numpy as np

from likeline.stats.candidate import Candidate
from likeline.stats.curves.base import Form
from likeline.stats.lazy import cached_property
from likeline.stats.sample import Array, Sample
from likeline.stats.solvers.points import Points
from likeline.stats.solvers.refine import Refined
from likeline.stats.solvers.sums import EPSILON, Sums
from likeline.stats.totals import Totals


def flat_theta(form: Form, level: float) -> Array:
    """A linear form's level line; the x axis for one without an intercept."""
    theta = np.zeros(len(form.names))
    theta[0] = level * form.has_intercept
    return theta


@dataclass(frozen=True, eq=False)
class Summary:
    sample: Sample
    points: Points  # the sample under the form, without a link
    totals: Totals
    plain: Sums  # without weights; for a nonlinear curve, about its optimum
    weighted: Sums  # the same object where there is no spread
    plain_refined: Refined | None = None
    weighted_refined: Refined | None = None
    rivals: tuple[Array, ...] = ()  # the next best least-squares optima
    provisional: bool = False
    at_optimum: bool = True  # False where the squares have none, and the sums are about a start for the climb
    # In a drag of large data the sums follow the point and the sample does not.
    sample_lags: bool = False

    @property
    def form(self) -> Form:
        return self.points.form

    @property
    def flat(self) -> Array:
        return flat_theta(self.form, self.totals.mean)

    @cached_property
    def rounding(self) -> float:
        return self.totals.rounding(self.form.frame)

    def _optimum(self, sums: Sums, refined: Refined | None) -> Candidate:
        if refined:
            return Candidate(self.form, refined.theta, refined=refined.parameters)
        return Candidate(self.form, sums.optimum if self.form.linear else sums.origin)

    @cached_property
    def plain_optimum(self) -> Candidate:
        return self._optimum(self.plain, self.plain_refined)

    @cached_property
    def weighted_optimum(self) -> Candidate:
        same = self.weighted is self.plain
        return self.plain_optimum if same else self._optimum(self.weighted, self.weighted_refined)

    @cached_property
    def least_sse(self) -> float:
        if self.weighted_refined:
            return self.weighted_refined.sse
        return self.weighted.floor if self.form.linear else self.weighted.at_origin

    @cached_property
    def exact(self) -> bool:
        """Whether one curve passes through every point, up to rounding."""
        n = self.totals.n
        if n <= len(self.form.names) or self.least_sse <= n * self.rounding**2:
            return True
        if not self.form.linear or self.sample_lags:
            return False
        # Far from zero, an x with a fraction has lost digits that a whole timestamp keeps.
        return any(
            self.least_sse <= (EPSILON * centre / half) ** 2 * self.totals.variation and (column % 1).any()
            for (centre, half), column in zip(self.form.frame, self.sample.x, strict=True)
        )
