"""How sure a fit is: tests, intervals and bands."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.bounds import clipped
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.critical import (
    LEVEL,
    Pivot,
    critical_value,
    likelihood_drop,
    pivot,
    wald_intervals,
)
from likeline.stats.inference.groups import separate_profiles
from likeline.stats.inference.profile_intervals import profile_intervals as unbounded_profile_intervals
from likeline.stats.inference.rank_inversion import rank_limits, rank_p_values, uses_ranks
from likeline.stats.numerics.linalg import lengths

__all__ = ["LEVEL", "critical_value", "likelihood_drop", "profile_intervals"]

_SIDES = np.array([-1.0, 1.0])


class IntervalMethod(Enum):
    """How an interval is made. Each value is a sentence that says so."""

    WALD = "Intervals are the estimate ± a multiple of its standard error."
    RANKS = "Intervals invert the rank-score test, so they need not be symmetric."
    PROFILE = "Intervals follow the profile of the likelihood, so they need not be symmetric."
    CREDIBLE = "Intervals hold that share of the posterior."


@dataclass(frozen=True, eq=False)
class Bands:
    """The mean, then lower and upper limits as two rows: for the mean, and for a new point."""

    fit: Array
    confidence: Array | None
    prediction: Array | None


def interval_method(fit: Fit) -> IntervalMethod:
    """Return how `reported_intervals` makes this fit's intervals."""
    if fit.penalised:
        return IntervalMethod.CREDIBLE
    if not fit.curve.takes_link and fit.log_likelihood is not None:
        return IntervalMethod.PROFILE
    return IntervalMethod.RANKS if uses_ranks(fit) else IntervalMethod.WALD


def reported_intervals(fit: Fit, level: float = LEVEL, cancel: CancelCheck = never_cancel) -> Array | None:
    """Return the intervals to show, copy and report, (p, 2), with ±∞ for an end that is unbounded."""
    if interval_method(fit) is IntervalMethod.PROFILE:
        return profile_intervals(fit, cancel, level)
    return intervals(fit, level, cancel)


def intervals(fit: Fit, level: float = LEVEL, cancel: CancelCheck = never_cancel) -> Array | None:
    """Return the intervals that need no profile, (p, 2): by rank inversion where it applies, else Wald's."""
    if uses_ranks(fit):
        return clipped(
            fit, fit.parameters[:, None] + rank_limits(fit, fit.curve.parameter_map, level, cancel)
        )
    return clipped(fit, wald_intervals(fit, level))


def profile_intervals(fit: Fit, cancel: CancelCheck = never_cancel, level: float = LEVEL) -> Array | None:
    """Return the profile-likelihood intervals, (p, 2), which end at any bound."""
    limits = separate_profiles(fit, cancel, level)
    return clipped(fit, unbounded_profile_intervals(fit, cancel, level) if limits is None else limits)


def p_values(fit: Fit) -> Array | None:
    """Return the two-sided p-value (p,) of each parameter being zero, by the test that `intervals` invert."""
    if fit.std_errors is None or fit.penalised:
        return None
    if uses_ranks(fit):
        return rank_p_values(fit)
    return pivot(fit).p_values(np.abs(fit.parameters) / fit.std_errors)


def chi2_p_value(fit: Fit) -> float | None:
    """Return the chance of a larger χ² under the model; None unless the errors are known."""
    if fit.chi2 is None or fit.residual_df <= 0:
        return None
    from scipy.special import chdtrc

    return float(chdtrc(fit.residual_df, fit.chi2))


@np.errstate(all="ignore")
def bands(fit: Fit, x: Predictors, level: float = LEVEL) -> Bands:
    """Return the bands at x, made on the link's scale; credible and predictive under a normal prior."""
    link, noise, eta = fit.best.link, fit.noise, fit.curve.values(fit.best.theta, x)
    if fit.error_root is None:
        return Bands(link.mean(eta), None, None)
    errors = lengths(fit.curve.jacobian(fit.best.theta, x) @ fit.error_root)
    reach = critical_value(fit, level) * _SIDES[:, None]
    confidence = link.mean(eta + reach * errors)
    # A new point's own error bar is unknown, and counts and classes have no band.
    if fit.scale is None or fit.data.y_error is not None or noise.discrete:
        return Bands(link.mean(eta), confidence, None)
    if noise.quadratic:
        sigma = fit.residual_sd if fit.uses_t and fit.residual_sd else fit.scale
        spread = sigma * fit.problem.spread(eta, fit.solution)
        # An allowance for an uncertain ρ is for the curve. In simulation the scatter needs its square root.
        usual = Pivot(fit.residual_df).quantile(level) if fit.uses_t and fit.nuisance else reach[1]
        share = np.sqrt(usual / reach[1])
        return Bands(eta, confidence, eta + reach * np.hypot(errors, spread * share))
    tails = fit.scale * noise.quantile((1 + level * _SIDES) / 2)[:, None]
    if fit.model.estimates_scale:
        tails *= fit.n / max(fit.residual_df, 1)  # a robust curve hugs p points, which shrinks the scale
    return Bands(eta, confidence, eta + np.copysign(np.hypot(reach * errors, tails), tails))


def posterior_draws(fit: Fit, count: int, seed: int) -> Array:
    """Return Gaussian draws of θ, (count, p), from the covariance: under a normal prior, the posterior."""
    if fit.error_root is None:
        return np.empty((0, len(fit.names)))
    return (
        fit.best.theta + np.random.default_rng(seed).normal(size=(count, len(fit.names))) @ fit.error_root.T
    )
