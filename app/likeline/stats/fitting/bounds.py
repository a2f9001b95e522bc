"""Bounds on parameters, for any curve and likelihood: the primal active-set method, over ordinary fits.

A parameter at its bound is held there, so the result is a fit like any other.
"""

import copy
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode
from likeline.stats.curves.base import BoundCurve, Curve
from likeline.stats.curves.grouped import common_name
from likeline.stats.fitting.least_squares import linearised_at
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import NOT_CONVERGED
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model, parameters_from
from likeline.stats.model.registry import problem_type
from likeline.stats.noise.links import IDENTITY
from likeline.stats.solvers.base import FINAL
from likeline.stats.solvers.registry import maximise
from likeline.text.numbers import number_text
from likeline.text.words import listed

Fitter = Callable[[Dataset, Model], Fit | Failure]
Active = frozenset[int]

_MOST_RESCUES = 12
_NONE_WITHIN = Failure(
    "Within these bounds the points do not settle the curve. Widen a bound, or hold a parameter.",
    FailureCode.UNIDENTIFIED,
)
_NO_PRIOR = Failure("A bound cannot go with a prior, and the most probable curve lies beyond one.")


@dataclass(frozen=True, eq=False)
class StartedCurve(Curve):
    """A curve whose fit descends from these values of its parameters, with no search."""

    curve: Curve
    values: Mapping[str, float]

    def bind(self, data: Dataset, held: Mapping[str, float]) -> BoundCurve | Failure:
        bound = self.curve.bind(data, held)
        if isinstance(bound, Failure) or bound.takes_link:
            return bound
        bound = copy.copy(bound)
        bound.start = bound.from_parameters(np.array([self.values[name] for name in bound.names]))
        return bound


def limits_of(model: Model, names: tuple[str, ...], groups: tuple[str, ...]) -> tuple[Array, Array]:
    """Return the lower and upper bounds, each (p,). One that names no group holds in every group."""
    bounds, lower, upper = model.bounds, np.full(len(names), -np.inf), np.full(len(names), np.inf)
    for index, name in enumerate(names):
        for key in {name, common_name(name, groups)} & bounds.keys():
            lower[index], upper[index] = max(lower[index], bounds[key][0]), min(upper[index], bounds[key][1])
    return lower, upper


def within_bounds(found: Fit) -> bool:
    """Say whether every free parameter of a fit is within the bounds of its model."""
    if not found.model.bounds:
        return True
    lower, upper = limits_of(found.model, found.names, found.data.groups)
    return bool(((lower <= found.parameters) & (found.parameters <= upper)).all())


def is_cornered(found: Fit) -> bool:
    """Say whether every parameter is at a bound. Only then does a fit list such parameters in `names`."""
    lower, upper = limits_of(found.model, found.names, found.data.groups)
    return bool(((lower == found.parameters) | (found.parameters == upper)).all())


def clipped(found: Fit, intervals: Array | None) -> Array | None:
    """Return the parameters' intervals (p, 2), cut off at their bounds."""
    if intervals is None or not found.model.bounds:
        return intervals
    lower, upper = limits_of(found.model, found.names, found.data.groups)
    return None if found.std_errors is None else intervals.clip(lower[:, None], upper[:, None])


def contradiction(model: Model, names: tuple[str, ...], groups: tuple[str, ...]) -> Failure | None:
    """Return why the bounds cannot be met by a curve with these free parameters, if they cannot."""
    known = {*names, *model.fixed, *(common_name(name, groups) for name in (*names, *model.fixed))}
    if strangers := [name for name in model.bounds if name not in known]:
        common = dict.fromkeys(common_name(name, groups) for name in names)
        return Failure(f"This curve has no parameter {strangers[0]} to bound: it has {listed(common)}.")
    asked = (*names, *model.fixed, *model.starts)
    for name, low, high in zip(asked, *limits_of(model, asked, groups), strict=True):
        if not low < high:
            advice = " To keep it at one value, hold it." * bool(low == high)
            return Failure(
                f"The lower bound of {name}, {number_text(low)}, must be below its upper bound, "
                f"{number_text(high)}.{advice}"
            )
        for values, verb in ((model.fixed, "is held"), (model.starts, "starts")):
            if name in values and not low <= values[name] <= high:
                side, bound = ("below its lower", low) if values[name] < low else ("above its upper", high)
                at = number_text(values[name])
                return Failure(f"{name} {verb} at {at}, which is {side} bound, {number_text(bound)}.")
    return None


class ActiveSet:
    """The search for the bounds at which the likeliest curve within them lies."""

    def __init__(
        self, data: Dataset, model: Model, curve: BoundCurve, fit: Fitter, cancel: CancelCheck
    ) -> None:
        self._data, self._model, self._curve, self._fit, self._cancel = data, model, curve, fit, cancel
        self._lower, self._upper = limits_of(model, curve.names, data.groups)

    def _point(self, found: Fit) -> Array:
        return np.array([found.estimates[name] for name in self._curve.names])

    def _outside(self, point: Array) -> Array:
        return np.asarray((point < self._lower) | (point > self._upper))

    def _on_edges(self, point: Array) -> Active:
        return frozenset(np.flatnonzero((point == self._lower) | (point == self._upper)).tolist())

    def _names(self, active: Active) -> list[str]:
        return [self._curve.names[index] for index in sorted(active)]

    def _face(self, point: Array, active: Active) -> Fit | Failure:
        """Return the local fit from `point` with the active parameters held where they are."""
        values = dict(zip(self._curve.names, point.tolist(), strict=True))
        model = self._model.with_at_bounds({name: values[name] for name in self._names(active)})
        if len(active) == len(point):
            return self._corner(point)
        starts = {name: value for name, value in values.items() if name not in model.fixed}
        started = StartedCurve(model.curve, values)
        found = self._fit(
            self._data, replace(model, curve=started, parameters=parameters_from(starts, model.fixed))
        )
        return found if isinstance(found, Failure) else replace(found, model=model)

    def _corner(self, point: Array) -> Fit | Failure:
        """Return the fit with every parameter at a bound. A curve needs one, so here they all stay listed."""
        model, curve = self._model, self._curve
        best = FittedCurve(curve, curve.from_parameters(point), model.link_for(curve), point)
        design = Design(self._data, curve, best.link)
        reference, about = (
            linearised_at(best.theta, one, self._cancel) for one in (replace(design, link=IDENTITY), design)
        )
        if isinstance(reference, Failure) or isinstance(about, Failure) or about.weighted.inverse is None:
            return _NONE_WITHIN
        problem = problem_type(self._data, model)(design, model, reference.rounding, self._cancel)
        at = problem.start(best.theta)
        if len(problem.free) > model.estimates_scale:
            at = maximise(problem, at, FINAL, np.empty((len(point), 0)))
        sse, loss, scale = (float(values[0]) for values in problem.profile_scale(best.theta[None], at))
        if not math.isfinite(loss):
            return _NONE_WITHIN
        return Fit(
            reference=reference,
            model=model,
            noise=at.noise,
            nuisance=at.nuisance,
            best=best,
            least_squares=None,
            maximum_likelihood=best,
            sse=sse,
            tangent=about.weighted,
            scale=scale if at.noise.has_scale else None,
            saturated_log_likelihood=problem.saturated(at) - reference.moments.log_y_error,
            loss=loss,
            covariance_root=about.weighted.inverse * scale,
            error_factor=None,
            error_method="Every parameter is at a bound, where standard errors do not apply.",
            at_edge=True,
        )

    def _feasible(self, point: Array, active: Active) -> tuple[Fit, Active] | Failure:
        """Return the first fit within the bounds, holding each bound that is met on the way to it."""
        while True:
            found = self._face(point, active)
            if isinstance(found, Failure):
                return self._rescued(point, active) or found
            goal = self._point(found)
            if not (outside := self._outside(goal)).any():
                return found, active
            stops = goal.clip(self._lower, self._upper)
            shares = np.where(outside, (stops - point) / (goal - point), np.inf)
            met = shares <= shares.min()
            point = np.where(
                met, stops, (point + shares.min() * (goal - point)).clip(self._lower, self._upper)
            )
            active |= frozenset(np.flatnonzero(met).tolist())

    def _rescued(self, point: Array, active: Active) -> tuple[Fit, Active] | None:
        """Return the best fit with one more bound held, for a likelihood that rises for ever without it."""
        best = None
        for index, bound in list(self._edges(active))[:_MOST_RESCUES]:
            moved = np.where(np.arange(len(point)) == index, bound, point)
            found = self._face(moved, active | {index})
            if isinstance(found, Fit) and (best is None or found.highest_log_likelihood > best[0]):
                best = (
                    found.highest_log_likelihood,
                    self._point(found).clip(self._lower, self._upper),
                    active | {index},
                )
        if best is None:
            return None
        settled = self._feasible(best[1], best[2])
        return None if isinstance(settled, Failure) else settled

    def _edges(self, active: Active) -> Iterator[tuple[int, float]]:
        for index, bounds in enumerate(zip(self._lower.tolist(), self._upper.tolist(), strict=True)):
            yield from ((index, bound) for bound in bounds if index not in active and math.isfinite(bound))

    def _releases(self, found: Fit, active: Active) -> list[Active]:
        """Return the sets of bounds whose release may raise ℓ. Smooth ℓ tells by its slope into the box."""
        if not active or found.exact:
            return []
        if found.noise.check_loss:
            return [frozenset([index]) for index in sorted(active)] + [active] * (len(active) > 1)
        point, problem = self._point(found), found.problem
        whole = problem.on(Design(self._data, self._curve, problem.design.link))
        z = whole.pack(replace(found.solution, theta=self._curve.from_parameters(point)))
        slopes = -whole.derivatives(z).gradient[: len(point)] @ self._curve.inverse_map
        outward = np.where(point == self._lower, slopes <= 0, slopes >= 0) & (slopes != 0)
        return [frozenset([index]) for index in sorted(active) if not outward[index]]

    def solve(self, start: Array) -> tuple[Fit, Active] | Failure:
        """Return the local maximum within the bounds that is reached from the nearest point to `start`."""
        start = start.clip(self._lower, self._upper)
        best = self._feasible(start, self._on_edges(start))
        if isinstance(best, Failure) and self._on_edges(start):
            best = self._feasible(start, frozenset())
        return best if isinstance(best, Failure) else self.improved(*best)

    def improved(self, found: Fit, active: Active) -> tuple[Fit, Active] | Failure:
        """Return the fit after releasing every bound that holds it back from the inside of the box."""
        for _ in range(10 * len(self._lower)):
            point = self._point(found)
            tries = (self._feasible(point, active - released) for released in self._releases(found, active))
            level = found.highest_log_likelihood + 1e-10 * (1 + abs(found.highest_log_likelihood))
            better = next(
                (
                    one
                    for one in tries
                    if not isinstance(one, Failure) and one[0].highest_log_likelihood > level
                ),
                None,
            )
            if better is None:
                return found, active
            found, active = better
        return NOT_CONVERGED

    def sides(self, found: Fit, active: Active) -> dict[str, str]:
        """Return “lower” or “upper” for each parameter that is at a bound."""
        is_lower = self._point(found) == self._lower
        return {self._curve.names[index]: "lower" if is_lower[index] else "upper" for index in sorted(active)}

    def starts(self, free: Fit | Failure) -> list[Array]:
        """Return the points, each (p,), from which the bounded maximum is sought."""
        curve, data, given = self._curve, self._data, self._model.starts
        if curve.takes_link or curve.start is not None:
            unfitted = np.zeros(len(curve.names)) if curve.start is None else curve.to_parameters(curve.start)
            return [self._point(free) if isinstance(free, Fit) else unfitted]
        from likeline.stats.solvers.search.bounded import bounded_optima, nearest_twin

        typed = np.array([given.get(n, given.get(common_name(n, data.groups), np.nan)) for n in curve.names])
        centres = [np.where(np.isnan(typed), 1.0, typed)]
        if isinstance(free, Fit):
            x = free.design.thinned(200).data.x
            optima = (self._point(free), *free.reference.local_optima)
            centres = [nearest_twin(curve, theta, self._lower, self._upper, x) for theta in optima]
            if not self._outside(centres[0]).any():
                return centres[:1]
            centres += [np.where(np.isnan(typed), centres[0], typed)] * bool(given)
        found = bounded_optima(curve, data, np.array(centres), self._lower, self._upper, self._cancel)
        # Least squares may be misled where this likelihood is not, so its own optimum gets a turn too.
        return found + centres[: not (found and self._model.noise.quadratic)]


def _noted(found: Fit, sides: Mapping[str, str]) -> Fit:
    """Return the fit with a note that names each parameter at a bound, and which bound that is."""
    if not sides:
        return found
    note = listed(f"{name} is at its {side} bound" for name, side in sides.items())
    if found.std_errors is not None:
        has, it = ("it has", "it") if len(sides) == 1 else ("they have", "them")
        note += f", so {has} no standard error, and the other errors treat {it} as fixed"
    return replace(found, notes=(*found.notes, f"{note}."))


def bounded_fit(
    data: Dataset, model: Model, fit: Fitter, cancel: CancelCheck, warm: Fit | Failure | None = None
) -> Fit | Failure:
    """Return the maximum of ℓ within the model's bounds, by calling `fit` on models that have none.

    `warm` is a fit of these data with an earlier fit's bounds held; then nothing is searched for.
    """
    model = model.with_at_bounds({})
    curve = model.curve.bind(data, model.fixed)
    if isinstance(curve, Failure):
        return curve
    if reason := contradiction(model, curve.names, data.groups):
        return reason
    first = warm or fit(data, model.unbounded())
    if isinstance(first, Fit) and not warm:
        first = replace(first, model=model)
    if isinstance(first, Failure) and not (first.vague or first.code is FailureCode.UNBOUNDED):
        return first
    if isinstance(first, Fit) and within_bounds(first) and not first.model.at_bounds:
        return first
    if model.prior:
        return _NO_PRIOR
    search = ActiveSet(data, model, curve, fit, cancel)
    if isinstance(warm, Failure):
        return warm
    if warm and within_bounds(warm):
        ends = [search.improved(warm, frozenset(map(curve.names.index, warm.model.at_bounds)))]
    else:
        starts = [np.array([warm.estimates[name] for name in curve.names])] if warm else search.starts(first)
        ends = list(map(search.solve, starts))
    if not (solved := [end for end in ends if not isinstance(end, Failure)]):
        return first if isinstance(first, Failure) else _NONE_WITHIN
    found, active = max(solved, key=lambda end: end[0].highest_log_likelihood)
    return replace(
        _noted(found, search.sides(found, active)), provisional=found.provisional or warm is not None
    )
