"""How many standard errors an interval reaches, and how far ℓ falls at its ends.

SciPy loads only when Student's t is first needed.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.fitting.result import Fit
from likeline.stats.noise.base import normal_quantile

LEVEL = 0.95
LEVEL_LIMITS = (0.5, 0.9999)


class Pivot(NamedTuple):
    """The law of (estimate − truth) / standard error: `stretch` times Student's t, or times a normal."""

    df: float | None = None
    stretch: float = 1.0

    def quantile(self, level: float) -> float:
        """Return the size that is not exceeded with this probability."""
        return self.stretch * _t_quantile(self.df, level)

    def p_values(self, sizes: Array) -> Array:
        """Return the probability of exceeding each size."""
        if self.df is None:
            return np.array([math.erfc(size / self.stretch / math.sqrt(2)) for size in sizes])
        from scipy.special import stdtr

        return np.asarray(2 * stdtr(self.df, -sizes / self.stretch))


@lru_cache(maxsize=256)
def _t_quantile(df: float | None, level: float) -> float:
    if df is None:
        return float(normal_quantile((1 + level) / 2))
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + level) / 2))


def _estimates_spread(fit: Fit) -> bool:
    return fit.model.estimates_scale and fit.residual_df > 0 and not fit.penalised


def _allowance(fit: Fit) -> tuple[float, float] | None:
    return fit.problem.allowance(fit.solution) if fit.nuisance and fit.error_factor else None


def pivot(fit: Fit) -> Pivot:
    """Return the law behind every Wald interval, band and test of this fit.

    A maximum-likelihood scale is too small by about √((n − p)/n), which the stretch undoes.
    """
    df = fit.residual_df
    if allowance := _allowance(fit):
        return Pivot(*allowance)
    if fit.uses_t:
        return Pivot(df)
    if fit.noise.discrete and fit.noise.shape and fit.model.noise.estimates_shape and df > 0:
        return Pivot(df, math.sqrt(fit.n / df))  # the shape plays the part of a scale
    if fit.is_least_squares or df <= 0 or not (fit.problem.location_scale or _estimates_spread(fit)):
        return Pivot()
    if arms := fit.noise.check_loss:
        # The sparsity is measured from the few points on the rarer side of the curve.
        return Pivot(min(df, max(3 * fit.n * min(arms.tau, 1 - arms.tau) - 1, 1.0)))
    if not fit.model.estimates_scale:
        return Pivot(df)  # the curvature is still measured from the residuals
    df = max(df - fit.model.noise.estimates_shape, 1)
    return Pivot(df * _scale_efficiency(fit), math.sqrt(fit.n / df))


def _scale_efficiency(fit: Fit) -> float:
    """Return what a point tells of the scale, as a share of what a Gaussian one does (Satterthwaite).

    With a given shape that share alone makes intervals too wide, so it is raised by a simulated amount.
    """
    noise = fit.problem.location_scale
    if noise is None or fit.scale is None:
        return 1.0
    z = fit.design.thinned(1000).residuals(fit.best.theta) / fit.scale
    share = max(float(noise.scale_sums(z * z)[1]) / (2 * len(z)), 0.05)
    return min(share if fit.model.noise.estimates_shape else share * (1 + share / 2), 1.0)


def critical_value(fit: Fit, level: float = LEVEL) -> float:
    """Return how many standard errors a Wald interval reaches to either side."""
    return pivot(fit).quantile(level)


def wald_intervals(fit: Fit, level: float = LEVEL) -> Array | None:
    """Return each estimate ± `critical_value` standard errors, (p, 2)."""
    if fit.std_errors is None:
        return None
    reach = critical_value(fit, level) * fit.std_errors
    return np.column_stack([fit.parameters - reach, fit.parameters + reach])


def likelihood_drop(fit: Fit, q: int, level: float = LEVEL) -> float:
    """Return how far the profiled ℓ falls at the edge of a confidence region for q parameters, 1 or 2.

    With an estimated scale this is the F test's drop, which is exact for a Gaussian linear fit. Any allowance
    for a nuisance that profiles hold widens the region as it widens a Wald interval.
    """
    df = fit.residual_df if fit.uses_t or _estimates_spread(fit) else None
    allowance = _allowance(fit)
    widening = (Pivot(*allowance).quantile(level) / _t_quantile(df, level)) ** 2 if allowance else 1.0
    if fit.noise.check_loss:
        widening *= 1 + 0.6 / math.sqrt(fit.n)  # a kinked ℓ nears its limiting law slowly; from simulation
    if not df:
        return widening * (-math.log1p(-level) if q == 2 else _t_quantile(df, level) ** 2 / 2)
    rise = math.expm1(-2 * math.log1p(-level) / df) if q == 2 else _t_quantile(df, level) ** 2 / df
    return fit.n / 2 * math.log1p(widening * rise)  # the rise is the SSE's, as a share
