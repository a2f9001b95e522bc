"""Refitting in every frame while one point is dragged, at a cost that does not grow with the data."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Failure, never_cancel
from likeline.stats.fitting.bounds import within_bounds
from likeline.stats.fitting.fit import fit, refit
from likeline.stats.fitting.gaussian import gaussian_fit
from likeline.stats.fitting.least_squares import least_squares_reference
from likeline.stats.fitting.point_update import (
    fit_moved,
    fit_with,
    fit_without,
    reference_with,
    reference_without,
)
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import OUT_OF_RANGE, out_of_range, unusable_values
from likeline.stats.model.design import Design
from likeline.stats.model.model import Model
from likeline.stats.model.registry import problem_type
from likeline.stats.solvers.reference import LeastSquaresReference

# Up to this many points a drag frame works on all of them.
SMALL = 500


def _lagging(reference: LeastSquaresReference, data: Dataset) -> LeastSquaresReference:
    return replace(reference, design=Design(data, reference.curve), lagging=True)


def _rest(
    start: Fit | Failure, data: Dataset, model: Model, index: int
) -> LeastSquaresReference | Fit | Failure:
    """The other points: their sums where those give exact fits, and otherwise their fit.

    Both come from the fit in hand, unless the point is too large a part of it to be subtracted.
    """
    if not problem_type(data, model).independent:
        if isinstance(start, Failure):
            return start
        # These sums are only a contrast, so a point that cannot be taken out of them may count twice.
        return reference_without(start.reference, index) or _lagging(start.reference, data)
    curve = start.curve if isinstance(start, Fit) else model.curve.bind(data, model.fixed)
    if model.noise.quadratic and not isinstance(curve, Failure) and curve.linear:
        if isinstance(start, Fit) and (subtracted := reference_without(start.reference, index)):
            return subtracted
        others = data.without(index)
        reference = unusable_values(others, model) or least_squares_reference(
            others, model, None, never_cancel
        )
        return reference if isinstance(reference, Failure) else _lagging(reference, data)
    if isinstance(start, Failure):
        return start
    found = fit_without(start, index) or refit(start, data.without(index), model)
    return found if isinstance(found, Failure) else replace(found, reference=_lagging(found.reference, data))


class DragUpdater:
    """Made when a point is grabbed. Above `SMALL` points, its fits keep the unmoved data."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        start: Fit | Failure,
        data: Dataset,
        model: Model,
        index: int,
    ) -> None:
        if len(data) > SMALL and isinstance(start, Fit) and model.bounds:
            model = start.model  # the same parameters stay at their bounds until the point is let go
        self._start, self._data, self._model, self._index = start, data, model, index
        self._last = start if isinstance(start, Fit) else None
        self._point = replace(data.take(slice(index, index + 1)), lines=np.array([data.line_of(index)]))
        self._independent = problem_type(data, model).independent
        self._rest = _rest(start, data, model, index) if len(data) > SMALL else None

    @np.errstate(all="ignore")
    def moved(self, x: tuple[float, ...], y: float, y_error: float | None = None) -> Fit | Failure:
        """Return the fit with the point at (x, y). Without a `y_error`, the point keeps its own."""
        found = (
            self._refitted(x, y, y_error) if self._rest is None else self._updated(self._rest, x, y, y_error)
        )
        if isinstance(found, Failure):
            return found
        if self._rest is not None and not within_bounds(found):
            return self._last or found
        self._last = found
        return found

    def _refitted(self, x: tuple[float, ...], y: float, y_error: float | None) -> Fit | Failure:
        moved, start = self._data.moved(self._index, x, y, y_error), self._start
        if self._last is None and isinstance(start, Failure):
            curve = self._model.curve.bind(moved, self._model.fixed)
            if isinstance(curve, Failure) or not curve.takes_link:
                return start  # only a search could find a first fit, and that waits for the release
        found = refit(self._last, moved, self._model) if self._last else fit(moved, self._model)
        if isinstance(start, Fit) and not start.curve.linear and self._last is not start:
            # A nonlinear fit can follow a point into a corner that it cannot leave.
            return refit(start, moved, self._model) if isinstance(found, Failure) else found
        return found

    def _updated(
        self,
        rest: LeastSquaresReference | Fit | Failure,
        x: tuple[float, ...],
        y: float,
        y_error: float | None,
    ) -> Fit | Failure:
        if isinstance(rest, Failure):
            return rest
        one, model = self._point.moved(0, x, y, y_error), self._model
        if reason := unusable_values(one, model):
            return reason
        if isinstance(rest, Fit):
            return fit_with(rest, Design(one, rest.curve, rest.best.link))
        if not self._independent and isinstance(self._start, Fit):
            return fit_moved(self._start, rest, self._index, Design(one, rest.curve))
        reference = reference_with(rest, Design(one, rest.curve))
        if out_of_range(reference.moments, rest.curve) or not np.isfinite(reference.weighted.factor).all():
            return OUT_OF_RANGE
        return gaussian_fit(reference, model, self._last, never_cancel)
