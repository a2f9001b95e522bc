"""A fit's residuals, prepared once so that they are normal and independent if the model is right."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices, stratified_rows
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.diagnostics import terms
from likeline.stats.model.design import BLOCK
from likeline.stats.noise.base import normal_quantile
from likeline.stats.noise.families import Discrete

# So many points show any departure that is large enough to matter.
SAMPLE = 4000
_MOST_OUTLIERS = 5
_SURE_OUTLIERS = 1e-3


def normal_scores(values: Array) -> Array:
    """Return the normal quantile of each value's rank. Ties share one."""
    return normal_quantile(rank_shares(values))


def rank_shares(values: Array) -> Array:
    """Return each value's mid-rank as a share, between 0 and 1."""
    ordered = np.sort(values)
    return np.asarray(
        (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / (2 * len(values))
    )


def f_test(explained: float, q: int, left: float, df: int) -> float:
    """Return the p-value of q terms that explain this sum of squares and leave that one on df degrees."""
    from scipy.special import fdtrc

    return float(fdtrc(q, df, explained / q / max(left / df, 1e-300)))


@dataclass(frozen=True, eq=False)
class Remainder:
    """Residuals (m,) at some rows, at right angles to the orthonormal `basis` (m, p) of the curve's moves."""

    rows: Indices
    values: Array
    basis: Array

    @staticmethod
    def of(rows: Indices, values: Array, tangent: Array) -> "Remainder":
        sizes = np.abs(tangent).max(axis=0)
        left, singular, _ = np.linalg.svd(tangent / np.where(sizes > 0, sizes, 1.0), full_matrices=False)
        basis = left[:, singular > 1e-10 * singular[0]]
        return Remainder(rows, values - basis @ (values @ basis), basis)

    @property
    def df(self) -> int:
        return len(self.values) - len(self.basis.T)

    @property
    def sse(self) -> float:
        return float(self.values @ self.values)

    @cached_property
    def studentised(self) -> Array:
        """The values, widened where leverage has shrunk them; 0 where a point settles a parameter alone."""
        free = 1 - np.vecdot(self.basis, self.basis)
        return np.where(free > 1e-8, self.values / np.sqrt(np.maximum(free, 1e-8)), 0.0)

    def without(self, place: int) -> "Remainder":
        """Return what a refit without one point leaves."""
        kept = np.arange(len(self.rows)) != place
        return Remainder.of(self.rows[kept], self.values[kept], self.basis[kept])


class Outliers(NamedTuple):
    rows: Indices
    p_value: float
    share: float  # of the SSE, which a fit without them would shed
    distance: float  # of the first, in standard deviations of the rest


@dataclass(frozen=True, eq=False)
class Evidence:
    fit: Fit

    @cached_property
    def standardised(self) -> Array:
        """Every point's residual in its own unit, (n,)."""
        fit, found = self.fit, np.empty(self.fit.n)
        for start in range(0, fit.n, BLOCK):  # all at once, the terms would take eight columns of memory
            rows = slice(start, start + BLOCK)
            found[rows] = terms(fit, fit.best, None, rows).standardised
        return found

    @cached_property
    def data(self) -> Dataset:
        """The points where the checks place them.

        An x with an error is tied to its residual, so the x of the curve's nearest place stands in for it.
        """
        fit = self.fit
        if fit.data.x_error is None:
            return fit.data
        nearest = fit.problem.terms(fit.best.theta, fit.working_scale, fit.solution).nearest
        return fit.data if nearest is None else replace(fit.data, x=(nearest, *fit.data.x[1:]))

    @cached_property
    def _whitened(self) -> Array:
        """How the parameters move the standardised residuals, (n, p)."""
        return np.hstack([block[:-1] for block in self.fit.problem.whitened(self.fit.solution)]).T

    def remainder(self, rows: Indices) -> Remainder:
        """Return the residuals at these rows. Under other noise than Gaussian, they are normal scores."""
        fit, design = self.fit, self.fit.design.take(rows)
        tangent = design.linearised(fit.best.theta)[:-1].T
        if isinstance(fit.noise, Discrete):
            mean = fit.best(design.data.x)
            tangent /= fit.noise.given(design.data).residual_unit(mean, 1.0)[:, None]
            return Remainder.of(rows, fit.noise.quantile_residuals(design.data, mean), tangent)
        values = self.standardised[rows]
        if not fit.problem.independent:
            tangent = self._whitened[rows]
        if not fit.noise.quadratic:
            values = normal_scores(np.where(np.abs(values) < 1e-9, 0.0, values))
            tangent = np.column_stack([tangent, np.ones(len(rows))])  # the scores have lost their level
        return Remainder.of(rows, values, tangent)

    @cached_property
    def sample(self) -> Remainder:
        """The residuals of every point, or of `SAMPLE` spread through the rows."""
        return self.remainder(stratified_rows(self.fit.n, SAMPLE))

    @cached_property
    def outliers(self) -> Outliers | None:
        """The few points whose removal is least likely by chance: an F test, with Bonferroni's bound."""
        fit = self.fit
        if not fit.noise.quadratic or fit.residual_df < 2:
            return None
        n, rest, unseen = fit.n, self.sample, 0.0
        if n > SAMPLE:
            furthest = np.abs(self.standardised).argpartition(-_MOST_OUTLIERS)[-_MOST_OUTLIERS:]
            rest = self.remainder(np.union1d(rest.rows, furthest))
            unseen = max(float(self.standardised @ self.standardised) - rest.sse, 0.0)
        whole, most = rest.sse + unseen, min(_MOST_OUTLIERS, max(fit.residual_df // 5, 1))
        rows, found, first = [], [], float(np.abs(rest.studentised).max())
        for count in range(1, most + 1):
            place = int(np.abs(rest.studentised).argmax())
            rows.append(rest.rows[place])
            rest, df = rest.without(place), fit.residual_df - count
            left = rest.sse + unseen
            # One outlier gets half of the allowance, and the larger sets share the other half.
            tries = math.comb(n, count) * (1 if most == 1 else 2 if count == 1 else 2 * (most - 1))
            chance = min(f_test(whole - left, count, left, df) * tries, 1.0)
            distance = first / math.sqrt(max(left / df, 1e-24 * whole))
            found.append(Outliers(np.array(rows), chance, 1 - left / whole, distance))
        return min(
            found, key=lambda one: max(one.p_value, 1e-12) * 10 ** len(one.rows) if one.p_value < 1 else 1e9
        )

    def clean(self, rows: Indices) -> Remainder:
        """Return `remainder` without any sure outliers, whose pull would pass for other faults."""
        wild = self.outliers
        if wild and wild.p_value < _SURE_OUTLIERS:
            rows = rows[~np.isin(rows, wild.rows)]
        return self.remainder(rows)

    @cached_property
    def clean_sample(self) -> Remainder:
        return self.clean(self.sample.rows)

    @cached_property
    def has_one_axis(self) -> bool:
        """Whether the points lie along a single x, so that each has neighbours."""
        return len(self.fit.data.predictors) == 1

    @cached_property
    def axes(self) -> dict[str, Array]:
        """By name, what the clean sample's residuals are set against: each predictor, and then the curve."""
        data = self.data.take(self.clean_sample.rows)
        named = [
            (name, x) for name, x in zip(data.x_names, data.predictors, strict=False) if len(np.unique(x)) > 2
        ]
        return dict(named[:8]) | ({} if len(data.x) == 1 else {"the fitted value": self.fit.best(data.x)})

    @cached_property
    def run(self) -> Remainder:
        """The clean residuals in order of any group, then x: all, or `SAMPLE` from the middle."""
        x, start = self.data.x[0], max((self.fit.n - SAMPLE) // 2, 0)
        rows = np.arange(len(x))
        if len(x) > SAMPLE:
            rows = np.sort(x.argpartition((start, start + SAMPLE - 1))[start : start + SAMPLE])
        return self.clean(rows[np.lexsort([column[rows] for column in self.data.x])])
