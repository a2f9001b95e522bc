"""Testing a fit against a larger one that holds it as a special case."""

import math
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.dataset import stratified_rows
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.model.model import RHO, Model, Parameter
from likeline.stats.noise.registry import GAUSSIAN

_PROBES = 400  # points at which one curve is matched to another
_MATCH = 1e-7  # of the curve's range


@dataclass(frozen=True)
class NestedTest:
    """The extra-sum-of-squares F test if there is a `residual_df`, else the likelihood-ratio χ² test."""

    statistic: float
    extra: int  # parameters
    residual_df: int | None
    p_value: float


def nested_test(smaller: Fit, larger: Fit) -> NestedTest | None:
    """Return the test of whether the larger fit's extra parameters are needed; None if it is undefined.

    F is used for least squares with an estimated σ, and is exact for linear curves. Otherwise 2Δℓ is
    referred to χ² (Wilks), or at the edge of a parameter's range to an even mixture of two (Chernoff).
    """
    from scipy.special import chdtrc, fdtrc

    if smaller.k is None or larger.k is None or (extra := larger.k - smaller.k) < 1:
        return None
    if smaller.log_likelihood is None or larger.log_likelihood is None:
        return None
    if all(
        one.routes_coincide and one.model.estimates_scale and not one.nuisance for one in (smaller, larger)
    ):
        df = larger.residual_df
        f = max(smaller.sse / larger.sse - 1, 0.0) * df / extra
        return NestedTest(f, extra, df, float(fdtrc(extra, df, f))) if df > 0 else None
    ratio = max(2 * (larger.log_likelihood - smaller.log_likelihood), 0.0)
    chance = float(chdtrc(extra, ratio))
    if _adds_edge_parameter(smaller.model, larger.model) and ratio > 0:
        chance = (chance + (float(chdtrc(extra - 1, ratio)) if extra > 1 else 0.0)) / 2
    return NestedTest(ratio, extra, None, chance)


def _adds_edge_parameter(one: Model, other: Model) -> bool:
    """Say whether the smaller model lies at the edge of the larger: at a ρ of 0, or an infinite shape."""
    frees_rho = Parameter(RHO) in other.nuisance and Parameter(RHO) not in one.nuisance
    return (frees_rho and not one.nuisance_value(RHO)) or one.noise == other.noise.limiting


def _holds_noise(one: Model, other: Model) -> bool:
    """Say whether the other model's noise can be the first one's."""
    freed = other.noise.estimates_shape and other.noise.discrete
    same = one.noise == other.noise or (
        freed and (one.noise == other.noise.limiting or one.noise.family == other.noise.family)
    )
    fitted = {each.name for each in other.nuisance if each.fixed is None}
    mine, theirs = ({each for each in model.nuisance if each.name not in fitted} for model in (one, other))
    return same and mine == theirs and one.scale == other.scale


def is_nested(smaller: Fit, larger: Fit, cancel: CancelCheck = never_cancel) -> bool:
    """Return whether the larger model can be the smaller one. Both must be fitted to the same rows.

    The noise must be the same, or free a number that the smaller holds.
    The curves are judged by their values and not their spelling: the larger
    is fitted to the smaller's own curve, and must pass through it.
    """
    one, other = smaller.model, larger.model
    if not (_holds_noise(one, other) and _same_errors(smaller, larger)):
        return False
    if smaller.best.link != larger.best.link:
        return False
    rows = stratified_rows(smaller.n, _PROBES)
    target = smaller.curve.values(smaller.best.theta, smaller.data.take(rows).x)
    probe = replace(larger.data.take(rows), y=target, y_error=None, extra={})
    match = fit(probe, replace(other, noise=GAUSSIAN, scale=None, nuisance=()), cancel)
    size = float(np.ptp(target)) or float(np.abs(target).max())
    return isinstance(match, Fit) and math.sqrt(match.sse / match.n) <= _MATCH * size


def _same_errors(one: Fit, other: Fit) -> bool:
    first, second = (
        {**data.extra} | ({} if data.y_error is None else {"y": data.y_error})
        for data in (one.data, other.data)
    )
    return first.keys() == second.keys() and all(np.array_equal(first[name], second[name]) for name in first)
