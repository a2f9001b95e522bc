"""Profile-likelihood intervals: how far a parameter can move, with the others refitted, before ℓ falls."""

import math
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.critical import LEVEL, likelihood_drop, wald_intervals
from likeline.stats.inference.evaluate import Surface
from likeline.stats.inference.profile import Profiler, profile_directions
from likeline.stats.inference.profile_edge import pearson_design
from likeline.stats.inference.profile_ends import direct_ends
from likeline.stats.model.design import Design
from likeline.stats.numerics.linalg import lengths

# A profile whose depth changes by less than this, while it goes half as far again, has levelled off.
_PLATEAU = 2e-3
_CAUTIONS = 3
# A start whose Pearson χ² is this much above the fit's has left a curved valley.
_ASTRAY = 12.0


@np.errstate(all="ignore")
def profile_intervals(fit: Fit, cancel: CancelCheck = never_cancel, level: float = LEVEL) -> Array | None:
    """Return where the profiled ℓ has fallen by `likelihood_drop`, (p, 2); ±∞ where it never does."""
    top = fit.log_likelihood
    if top is None or fit.penalised or fit.reference.lagging:
        return None
    if fit.closed_form:
        return wald_intervals(fit, level)
    goal = math.sqrt(2 * likelihood_drop(fit, 1, level))
    if (held := fit.problem.for_profiles(fit.solution))[0] is not fit.problem:
        fit = replace(fit, model=held[0].model, nuisance=held[1].nuisance)
    ends = direct_ends(fit, goal, cancel)
    for index, side in np.argwhere(np.isnan(ends)):
        ends[index, side] = _Profile(fit, index, top, cancel).crossing(2.0 * side - 1, goal)
    limits = fit.parameters[:, None] + ends
    # A limit at the edge of a formula's domain, as for a time constant, is found only to this accuracy.
    return np.where(np.abs(limits) < 1e-6 * np.abs(fit.parameters)[:, None], 0.0, limits)


def _squares(design: Design, theta: Array) -> float:
    residuals = design.residuals(theta)
    return float(residuals @ residuals)


class _Profile:
    def __init__(self, fit: Fit, index: int, top: float, cancel: CancelCheck) -> None:
        self._fit, self._index, self._top, self._cancel = fit, index, top, cancel
        row = fit.curve.parameter_map[index]
        self._unit = float(lengths(row @ fit.covariance_root))
        self._direction = profile_directions(fit.covariance_root, row[None])[:, 0] * self._unit
        self._profiler, self._surface = Profiler(fit, row[None], cancel, draft=False), Surface(fit)
        self._pearson = pearson_design(fit) if fit.noise.discrete and not fit.curve.takes_link else None

    def _by_projection(self, data: Dataset, start: Array) -> Array | None:
        from likeline.stats.solvers.search.optima import refit_others  # loads the formula language

        return refit_others(self._fit.curve, data, start, self._index, self._cancel)

    def _root_deviance(self, start: Array, goal: float) -> tuple[float, Array]:
        """√(2 · drop), which is nearly straight in the parameter; and the refitted θ."""
        fit = self._fit
        theta, found, problem = None, None, self._profiler.problem
        if problem.location_scale and not fit.curve.takes_link:
            theta = self._by_projection(fit.data, start)
        elif self._pearson and not _squares(self._pearson, start) < _ASTRAY + _squares(
            self._pearson, fit.best.theta
        ):
            nearer = self._by_projection(self._pearson.data, start)
            start = nearer if nearer is not None and np.isfinite(nearer).all() else start
        if theta is not None and not fit.is_least_squares:
            # Least squares follows an amplitude that grows without end, as Newton's method cannot.
            pair = np.array([start, theta])
            heights = self._surface.values(pair, fit.design, self._cancel, rough=True).log_likelihood
            start, theta = pair[np.nan_to_num(heights, nan=-np.inf).argmax()], None
        if theta is None:
            # Well inside the interval it matters little how much higher ℓ could climb.
            inside = self._top + fit.moments.log_y_error - 0.45 * goal * goal
            smooth = problem.location_scale and not (fit.noise.check_loss or fit.is_least_squares)
            found = self._profiler.by_likelihood(start, inside if smooth else None)
            theta = found.theta
        if found and found.converged and (found.noise != fit.noise or found.nuisance):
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
        doubted, marker, cautions = 0.0, (0.0, 0.0), _CAUTIONS
        zero = -side * float(self._fit.parameters[self._index]) / self._unit  # the distance to a value of 0
        for _ in range(100):
            if inner < zero < distance and cautions and outer == math.inf and growth < 3:
                # Beyond zero a formula often has a mirror image, so a ridge on the way must not be jumped.
                distance, cautions = inner + 0.75 * (zero - inner), cautions - 1
            root, found = self._root_deviance(theta + (distance - inner) * heading, goal)
            gap = root - goal
            if abs(gap) < 1e-8 or outer - inner < 1e-7 * distance:
                break
            # False position, halving a stale end's gap so that both ends close in.
            if gap < 0:
                if distance > max(1.5 * marker[0], 2 * zero):
                    if root > 0.1 and abs(root - marker[1]) < _PLATEAU:
                        return side * math.inf  # further out, only overflow would make ℓ fall
                    marker = distance, root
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
