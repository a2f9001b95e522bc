"""How sure a fit is: tests, intervals and bands. SciPy loads only when a tail area is first needed."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.evaluate import Surface
from likeline.stats.inference.profile import Profiler, profile_directions
from likeline.stats.noise.base import normal_quantile
from likeline.stats.numerics.linalg import lengths

LEVEL = 0.95
_SIDES = np.array([-1.0, 1.0])


@dataclass(frozen=True, eq=False)
class Bands:
    """The mean, then lower and upper limits as two rows: for the mean, and for a new point."""

    fit: Array
    confidence: Array | None
    prediction: Array | None


@lru_cache(maxsize=256)
def _critical(df: int | None, level: float = LEVEL) -> float:
    if df is None:
        return float(normal_quantile((1 + level) / 2))
    from scipy.special import stdtrit

    return float(stdtrit(df, (1 + level) / 2))


def _df(fit: Fit) -> int | None:
    return fit.residual_df if fit.uses_t else None


def p_values(fit: Fit) -> Array | None:
    """Two-sided, of each parameter being zero."""
    if fit.std_errors is None or fit.penalised:
        return None
    sizes = np.abs(fit.parameters) / fit.std_errors
    if not fit.uses_t:
        return np.array([math.erfc(size / math.sqrt(2)) for size in sizes])
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(fit.residual_df, -sizes))


def intervals(fit: Fit) -> Array | None:
    """95% limits, of shape (p, 2); credible ones under a normal prior."""
    if fit.std_errors is None:
        return None
    return np.asarray(fit.parameters[:, None] + _critical(_df(fit)) * fit.std_errors[:, None] * _SIDES)


def chi2_p_value(fit: Fit) -> float | None:
    if fit.chi2 is None or fit.residual_df <= 0:
        return None
    from scipy.special import chdtrc

    return float(chdtrc(fit.residual_df, fit.chi2))


def likelihood_drop(fit: Fit, q: int, level: float = LEVEL) -> float:
    """How far the profiled ℓ falls at the edge of a confidence region for q parameters, 1 or 2."""
    df = _df(fit)
    if q == 2:
        return -math.log1p(-level) * (fit.n / df if df else 1.0)
    square = _critical(df, level) ** 2
    return fit.n / 2 * math.log1p(square / df) if df else square / 2


@np.errstate(all="ignore")
def profile_intervals(fit: Fit, cancel: CancelCheck = never_cancel) -> Array | None:
    """Where the profiled ℓ has fallen by `likelihood_drop`, of shape (p, 2); ±∞ where it never does."""
    top = fit.log_likelihood
    if top is None or fit.penalised or fit.reference.lagging:
        return None
    if fit.closed_form:
        return intervals(fit)
    goal = math.sqrt(2 * likelihood_drop(fit, 1))
    limits = np.empty((len(fit.names), 2))
    for index in range(len(fit.names)):
        profile = _Profile(fit, index, top, cancel)
        limits[index] = [fit.parameters[index] + profile.crossing(side, goal) for side in (-1.0, 1.0)]
    return limits


class _Profile:
    def __init__(self, fit: Fit, index: int, top: float, cancel: CancelCheck) -> None:
        self._fit, self._index, self._top, self._cancel = fit, index, top, cancel
        row = fit.curve.parameter_map[index]
        self._unit = float(lengths(row @ fit.covariance_root))
        self._direction = profile_directions(fit.covariance_root, row[None])[:, 0] * self._unit
        self._profiler, self._surface = Profiler(fit, row[None], cancel, draft=False), Surface(fit)

    def _root_deviance(self, start: Array) -> tuple[float, Array]:
        """√(2 · drop), which is nearly straight in the parameter; and the refitted θ."""
        fit = self._fit
        theta, found, problem = None, None, self._profiler.problem
        if fit.is_least_squares and not fit.curve.takes_link:
            from likeline.stats.solvers.search.optima import refit_others  # loads the formula language

            theta = refit_others(fit.curve, fit.data, start, self._index, self._cancel)
        if theta is None:
            found = self._profiler.by_likelihood(start)
            theta = found.theta
        if found and found.converged and (found.noise, found.nuisance) != (fit.noise, fit.nuisance):
            height = problem.attained(found) - fit.moments.log_y_error
        else:
            height = float(self._surface.values(theta[None], fit.design, self._cancel).log_likelihood[0])
        return (math.sqrt(2 * max(self._top - height, 0.0)) if math.isfinite(height) else math.inf), theta

    def crossing(self, side: float, goal: float) -> float:
        """The signed distance from the estimate at which the depth reaches the goal."""
        inner, inner_gap, theta = 0.0, -goal, self._fit.best.theta
        outer, outer_gap, was_inside, heading = math.inf, math.inf, True, side * self._direction
        # A formula's profile can rise again further out, so its first crossing is approached in short steps.
        distance, growth = (goal, 3.0) if self._fit.curve.takes_link else (goal / 16, 1.4)
        doubted = 0.0
        for _ in range(100):
            root, found = self._root_deviance(theta + (distance - inner) * heading)
            gap = root - goal
            if abs(gap) < 1e-8 or outer - inner < 1e-7 * distance:
                break
            # False position, halving a stale end's gap so that both ends close in.
            if gap < 0:
                if distance - inner > 1e-3 * distance:
                    heading = (found - theta) / (distance - inner)
                inner, inner_gap, theta, outer_gap = distance, gap, found, outer_gap / (1 + was_inside)
            else:
                outer, outer_gap, inner_gap = distance, gap, inner_gap / (2 - was_inside)
            was_inside = gap < 0
            if outer == math.inf:
                distance *= min(1.05 * goal / max(root, 1e-3), growth) * (1 + distance / (8 * goal))
                if distance > 1e6:
                    return side * math.inf
            elif outer - inner < 0.01 * outer and inner_gap < -0.05 and was_inside and outer != doubted:
                # A cliff is more often a refit that failed from afar, so it is tried again from close by.
                distance, doubted, outer, outer_gap = outer, outer, math.inf, math.inf
            elif outer_gap == math.inf:
                distance = (inner + outer) / 2
            else:
                distance = inner + (outer - inner) * inner_gap / (inner_gap - outer_gap)
        return side * distance * self._unit


@np.errstate(all="ignore")
def bands(fit: Fit, x: Predictors) -> Bands:
    """95% bands; credible and predictive under a normal prior. With a link they are made on its scale."""
    link, noise, eta = fit.best.link, fit.noise, fit.curve.values(fit.best.theta, x)
    if fit.error_root is None:
        return Bands(link.mean(eta), None, None)
    errors = lengths(fit.curve.jacobian(fit.best.theta, x) @ fit.error_root)
    reach = _critical(_df(fit)) * _SIDES[:, None]
    confidence = link.mean(eta + reach * errors)
    # A new point's own error bar is unknown, and counts and classes have no band.
    if fit.scale is None or fit.data.y_error is not None or not fit.problem.location_scale:
        return Bands(link.mean(eta), confidence, None)
    if noise.quadratic:
        sigma = fit.residual_sd if fit.uses_t and fit.residual_sd else fit.scale
        return Bands(eta, confidence, eta + reach * np.hypot(errors, sigma))
    tails = fit.scale * noise.quantile((1 + LEVEL * _SIDES) / 2)[:, None]
    return Bands(eta, confidence, eta + np.copysign(np.hypot(reach * errors, tails), tails))


def posterior_draws(fit: Fit, count: int, seed: int) -> Array:
    """θ of shape (count, p), from the covariance, if there is one: under a normal prior, the posterior."""
    if fit.error_root is None:
        return np.empty((0, len(fit.names)))
    return (
        fit.best.theta + np.random.default_rng(seed).normal(size=(count, len(fit.names))) @ fit.error_root.T
    )
