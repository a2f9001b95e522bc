"""Textbook optimisers, step by step, for watching rather than for fitting."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.curves.linear import BoundLinear
from likeline.stats.fitting.result import Fit
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.qr import reduce, reduce_rows
from likeline.text.words import plural

METHODS = {
    "descent": "Gradient descent on MSE",
    "ascent": "Gradient ascent on ℓ",
    "newton": "Newton's method on ℓ",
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


class _Quadratic(NamedTuple):
    """MSE or −ℓ around one θ."""

    value: float
    gradient: Array
    hessian: Array
    newton: Array | None  # the step to the minimum of the local quadratic, if it has one
    unit: float  # the rise in value at about one standard error


_Objective = Callable[[Array], _Quadratic | None]


def _squares(fit: Fit, method: str, cancel: CancelCheck) -> _Objective:
    """MSE, or a Gaussian −ℓ. A linear curve's sums hold everywhere, so its points are never visited."""
    plain, sigma = method == "descent", fit.model.scale
    design = fit.design
    fixed: QRFactor | None = None
    problem = replace(fit.problem, cancel=cancel)
    if fit.curve.linear and design.link is IDENTITY and not problem.generalised_squares:
        fixed = fit.weighted

    def quadratic(theta: Array) -> _Quadratic | None:
        if problem.generalised_squares:
            sums = reduce_rows(theta, problem.whitened(replace(fit.solution, theta=theta)))
        else:
            sums = fixed or reduce(design, theta, cancel)
        if sums is None:
            return None
        miss = sums.factor @ (theta - sums.origin) - sums.target
        sse = float(miss @ miss) + sums.floor
        # Floored, so that an exact fit can be reached too.
        variance = (sse + 1e-10 * fit.moments.nominal_scale**2 * fit.n) / fit.n
        weight = 2 / fit.n if plain else 1 / (sigma**2 if sigma else variance)
        value = weight * sse / 2 if plain or sigma else fit.n / 2 * math.log(variance)
        newton = None if sums.inverse is None else -(sums.inverse @ miss)
        scaled = weight * sums.factor.T
        return _Quadratic(value, scaled @ miss, scaled @ sums.factor, newton, weight * variance / 2)

    return quadratic


def _likelihood(fit: Fit, cancel: CancelCheck) -> _Objective:
    problem = replace(fit.problem, cancel=cancel)

    def quadratic(theta: Array) -> _Quadratic | None:
        scale = (
            float(problem.profile_scale(theta[None], fit.solution)[2][0])
            if problem.free
            else fit.working_scale
        )
        held = problem.holding(fit.noise, scale if fit.noise.has_scale else None)
        local, size = held.derivatives(held.pack(replace(fit.solution, theta=theta))), len(theta)
        local.gradient, local.hessian = local.gradient[:size], local.hessian[:size, :size]
        if not math.isfinite(local.value + scale):
            return None
        try:
            lower = np.linalg.cholesky(local.hessian)
            newton = -np.linalg.solve(lower.T, np.linalg.solve(lower, local.gradient))
        except np.linalg.LinAlgError:
            newton = None
        return _Quadratic(local.value + fit.n * math.log(scale), local.gradient, local.hessian, newton, 0.5)

    return quadratic


def _objective(fit: Fit, method: str, cancel: CancelCheck) -> _Objective | Failure:
    """An estimated scale is re-estimated at every step, as it is in the plots of ℓ."""
    if method not in METHODS:
        return Failure(f"There is no optimiser called “{method}”. Choose from {', '.join(METHODS)}.")
    if fit.penalised:
        return Failure("The optimiser follows MSE or ℓ alone. Remove the prior to watch it.")
    if method != "descent" and fit.noise.check_loss:
        return Failure(
            f"With {fit.noise.title} noise, ℓ is made of flat facets that meet in sharp edges, "
            "so its slope never fades and it has no curvature. Try descent on MSE, or another noise."
        )
    if fit.log_likelihood is None and (
        method == "ascent" or (method == "newton" and not fit.is_least_squares)
    ):
        return Failure("The fit is exact, so ℓ has no top to climb to. Fix σ, or move a point.")
    if method == "descent" or fit.is_least_squares:
        return _squares(fit, method, cancel)
    return _likelihood(fit, cancel)


def _axes(fit: Fit, centred: bool) -> Array:
    """∂θ/∂(the parameters that are stepped in). Centring x needs an intercept to absorb the shift."""
    curve = fit.curve
    if centred and curve.has_intercept and isinstance(curve, BoundLinear):
        curve = curve.about(fit.moments.x_means)
    return curve.inverse_map


@np.errstate(all="ignore")
def stability_limit(fit: Fit, method: str, centred: bool) -> float | Failure:
    """Return the learning rate above which steps overshoot the optimum by more than they correct."""
    objective = _objective(fit, method, never_cancel)
    if isinstance(objective, Failure):
        return objective
    if method == "newton":
        return Failure("Newton's method takes its step from the curvature, so it has no learning rate.")
    here, axes = objective(fit.best.theta), _axes(fit, centred)
    if here and np.isfinite(curvature := axes.T @ here.hessian @ axes).all():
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
    """Return the path of up to `steps` steps from `start`. Newton's method ignores `rate` and `centred`."""
    objective = _objective(fit, method, cancel)
    if isinstance(objective, Failure):
        return objective
    if method != "newton" and not 0 < rate < math.inf:
        return Failure("The learning rate must be a positive number.")
    axes, thetas = _axes(fit, centred), [fit.curve.adopt(start.theta, start.curve.scaling)]
    here = objective(thetas[0])
    if here is None:
        return Failure(
            "My line is undefined or impossible at some of the points, so there is no slope to follow."
        )
    divergence_limit = here.value + _FAR * max(
        _newton_decrement(here) if here.newton is not None else fit.n, here.unit
    )
    outcome: Outcome = "converged"
    while not _newton_decrement(here) <= _NEAR * here.unit:
        cancel()
        step = here.newton if method == "newton" else -rate * (axes @ (here.gradient @ axes))
        if len(thetas) > min(steps, MAX_STEPS) or step is None:
            outcome = "stuck" if step is None else "running"
            break
        here = objective(thetas[-1] + step)
        if here and math.isfinite(here.value):
            thetas.append(thetas[-1] + step)
        if here is None or not here.value <= divergence_limit:
            outcome = "diverged"
            break
    limit = stability_limit(fit, method, centred)
    too_fast = limit if not isinstance(limit, Failure) and rate > limit else None
    return OptimiserPath(np.array(thetas), outcome, _explain(outcome, method, len(thetas) - 1, too_fast))


def _newton_decrement(here: _Quadratic) -> float:
    """Return the fall that a Newton step promises."""
    return math.inf if here.newton is None else -0.5 * float(here.gradient @ here.newton)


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
