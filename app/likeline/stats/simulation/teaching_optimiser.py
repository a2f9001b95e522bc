"""Textbook optimisers, step by step, for watching rather than for fitting."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.curves.linear import BoundLinear
from likeline.stats.fitting.result import Fit
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.problem import Likelihood
from likeline.stats.noise.base import Continuous
from likeline.stats.noise.links import IDENTITY
from likeline.stats.solvers.maximise import best_scales
from likeline.stats.solvers.qr import QRFactor, reduce
from likeline.text.words import plural

METHODS = {
    "descent": "Gradient descent on mean squared error (MSE)",
    "ascent": "Gradient ascent on log-likelihood (ℓ)",
    "newton": "Newton's method on log-likelihood (ℓ)",
}
MAX_STEPS = 10_000
# In squared standard errors from the optimum: converged, and (as a multiple of the start's) diverged.
_NEAR, _FAR = 1e-6, 100.0

Outcome = Literal["running", "converged", "diverged", "stuck"]


@dataclass(frozen=True, eq=False)
class OptimiserPath:
    thetas: Array  # of the fit's form, the start first: (steps taken + 1, p)
    outcome: Outcome
    explanation: str


class _Ground(NamedTuple):
    """MSE or −ℓ around one θ."""

    value: float
    gradient: Array
    hessian: Array
    newton: Array | None  # the step to the bottom of the local bowl, if it is one
    unit: float  # the rise in value at about one standard error


_Terrain = Callable[[Array], _Ground | None]


def _squares(fit: Fit, method: str, cancel: CancelCheck) -> _Terrain:
    """MSE, or a Gaussian −ℓ. A linear curve's sums hold everywhere, so its points are never visited."""
    plain, sigma = method == "descent", fit.model.scale
    points = fit.design.unweighted() if plain else fit.design
    fixed: QRFactor | None = None
    if fit.curve.linear and points.link is IDENTITY:
        fixed = fit.plain if plain else fit.weighted

    def ground(theta: Array) -> _Ground | None:
        sums = fixed or reduce(points, theta, cancel)
        if sums is None:
            return None
        miss = sums.factor @ (theta - sums.origin) - sums.target
        sse = float(miss @ miss) + sums.floor
        # Floored, so that an exact fit can be reached too.
        variance = (sse + 1e-10 * fit.moments.nominal_scale**2 * fit.n) / fit.n
        weight = 2 / fit.n if plain else 1 / (sigma**2 if sigma else variance)
        value = weight * sse / 2 if plain or sigma else fit.n / 2 * math.log(variance)
        newton = None if sums.inverse is None else -(sums.inverse @ miss)
        pull = weight * sums.factor.T
        return _Ground(value, pull @ miss, pull @ sums.factor, newton, weight * variance / 2)

    return ground


def _likelihood(fit: Fit, cancel: CancelCheck) -> _Terrain:
    noise, rounding = fit.noise, fit.reference.rounding

    def ground(theta: Array) -> _Ground | None:
        scale = fit.working_scale
        if fit.model.estimates_scale and isinstance(noise, Continuous):
            scale = float(best_scales(noise, fit.design.residuals(theta), scale, rounding))
        local = Likelihood(fit.design, noise, len(theta), scale, rounding, cancel, False).at(theta)
        if not math.isfinite(local.value + scale):
            return None
        try:
            lower = np.linalg.cholesky(local.hessian)
            newton = -np.linalg.solve(lower.T, np.linalg.solve(lower, local.gradient))
        except np.linalg.LinAlgError:
            newton = None
        return _Ground(local.value + fit.n * math.log(scale), local.gradient, local.hessian, newton, 0.5)

    return ground


def _terrain(fit: Fit, method: str, cancel: CancelCheck) -> _Terrain | Failure:
    """An estimated scale is re-estimated at every step, as it is in the plots of ℓ."""
    if method not in METHODS:
        return Failure(f"There is no optimiser called “{method}”. Choose from {', '.join(METHODS)}.")
    if fit.penalised:
        return Failure("The optimiser follows MSE or ℓ alone. Remove the prior to watch it.")
    if method != "descent" and fit.noise.power == 1:
        return Failure(
            f"With {fit.noise.title} noise, ℓ is made of flat facets that meet in sharp edges, "
            "so its slope never fades and it has no curvature. Try descent on MSE, or another noise."
        )
    if fit.log_likelihood is None and (
        method == "ascent" or (method == "newton" and not fit.noise.quadratic)
    ):
        return Failure("The fit is exact, so ℓ has no top to climb to. Fix σ, or move a point.")
    if method == "descent" or fit.noise.quadratic:
        return _squares(fit, method, cancel)
    return _likelihood(fit, cancel)


def _axes(fit: Fit, centred: bool) -> Array:
    """∂θ/∂(the parameters that are stepped in). Centring x needs an intercept to absorb the shift."""
    curve = fit.curve
    if centred and curve.has_intercept and isinstance(curve, BoundLinear):
        pairs = zip(curve.scaling, fit.moments.x_means, strict=True)
        curve = curve.with_scaling(tuple((centre - mean, half_width) for (centre, half_width), mean in pairs))
    return curve.inverse_map


@np.errstate(all="ignore")
def stability_limit(fit: Fit, method: str, centred: bool) -> float | Failure:
    """The learning rate above which steps overshoot the optimum by more than they correct."""
    terrain = _terrain(fit, method, never_cancel)
    if isinstance(terrain, Failure):
        return terrain
    if method == "newton":
        return Failure("Newton's method takes its step from the curvature, so it has no learning rate.")
    ground, axes = terrain(fit.best.theta), _axes(fit, centred)
    if ground and np.isfinite(curvature := axes.T @ ground.hessian @ axes).all():
        steepest = float(np.linalg.eigvalsh(curvature)[-1])
        if steepest > 1e-300:
            return 2 / steepest
    return Failure("In these units no learning rate is usable. Centre x, or change the units.")


@np.errstate(all="ignore")
def optimise(
    fit: Fit,
    start: FittedCurve,
    method: str,
    rate: float,
    centred: bool,
    steps: int,
    cancel: CancelCheck = never_cancel,
) -> OptimiserPath | Failure:
    """Up to `steps` steps from `start`. Newton's method ignores `rate` and `centred`."""
    terrain = _terrain(fit, method, cancel)
    if isinstance(terrain, Failure):
        return terrain
    if method != "newton" and not 0 < rate < math.inf:
        return Failure("The learning rate must be a positive number.")
    axes, thetas = _axes(fit, centred), [fit.curve.adopt(start.theta, start.curve.scaling)]
    ground = terrain(thetas[0])
    if ground is None:
        return Failure(
            "My line is undefined or impossible at some of the points, so there is no slope to follow."
        )
    ceiling = ground.value + _FAR * max(_drop(ground) if ground.newton is not None else fit.n, ground.unit)
    outcome: Outcome = "converged"
    while not _drop(ground) <= _NEAR * ground.unit:
        cancel()
        step = ground.newton if method == "newton" else -rate * (axes @ (ground.gradient @ axes))
        if len(thetas) > min(steps, MAX_STEPS) or step is None:
            outcome = "stuck" if step is None else "running"
            break
        ground = terrain(thetas[-1] + step)
        if ground and math.isfinite(ground.value):
            thetas.append(thetas[-1] + step)
        if ground is None or not ground.value <= ceiling:
            outcome = "diverged"
            break
    limit = stability_limit(fit, method, centred)
    too_fast = limit if not isinstance(limit, Failure) and rate > limit else None
    return OptimiserPath(np.array(thetas), outcome, _explain(outcome, method, len(thetas) - 1, too_fast))


def _drop(ground: _Ground) -> float:
    """How far below this point the local bowl's bottom lies."""
    return math.inf if ground.newton is None else -0.5 * float(ground.gradient @ ground.newton)


def _explain(outcome: Outcome, method: str, taken: int, exceeded_limit: float | None) -> str:
    count = plural(taken, "step")
    slope = "MSE" if method == "descent" else "ℓ"
    if outcome == "converged":
        return (
            f"Converged in {count}: the slope of {slope} is zero here." if taken else "Already at an optimum."
        )
    if outcome == "stuck":
        return f"Stopped after {count}: ℓ is no dome here, so Newton's method has no top to aim for."
    if exceeded_limit is not None:
        state = "Diverged" if outcome == "diverged" else "Not settling"
        return (
            f"{state} after {count}: the learning rate is above the stability limit, {exceeded_limit:.3g}, "
            "so each step near the optimum overshoots by more than it corrects."
        )
    if outcome == "diverged":
        advice = "Start nearer the fit." if method == "newton" else "Lower the rate, or start nearer the fit."
        return f"Diverged after {count}: the step was too long for the shape of {slope} out here. {advice}"
    return f"Still on its way after {count}." if taken else "Ready to take the first step."
