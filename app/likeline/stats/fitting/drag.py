"""Refitting in every frame while one point is dragged, at a cost that does not grow with the data."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, never_cancel
from likeline.stats.fitting.fit import fit, refit, summarise
from likeline.stats.fitting.gaussian import gaussian_fit
from likeline.stats.fitting.point_update import fit_with, fit_without, summary_with, summary_without
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import OUT_OF_RANGE, out_of_range, unusable_values
from likeline.stats.model.design import Design
from likeline.stats.model.model import Model
from likeline.stats.solvers.reference import LeastSquaresReference

# Up to this many points a drag frame works on all of them.
SMALL = 500


def _with(column: Array, index: int, value: float) -> Array:
    changed = column.copy()
    changed[index] = value
    return changed


def _others(data: Dataset, index: int) -> Dataset:
    return replace(
        data,
        x=tuple(np.delete(column, index) for column in data.x),
        y=np.delete(data.y, index),
        y_error=None if data.y_error is None else np.delete(data.y_error, index),
        lines=None if data.lines is None else np.delete(data.lines, index),
    )


def _lagging(reference: LeastSquaresReference, data: Dataset) -> LeastSquaresReference:
    return replace(reference, data=data, points=Design.of(data, reference.curve), lagging=True)


def _rest(
    start: Fit | Failure, data: Dataset, model: Model, index: int
) -> LeastSquaresReference | Fit | Failure:
    """The other points: their sums where those give exact fits, and otherwise their fit.

    Both come from the fit in hand, unless the point is too large a part of it to be subtracted.
    """
    curve = start.curve if isinstance(start, Fit) else model.curve.bind(data, model.fixed)
    if model.noise.quadratic and not isinstance(curve, Failure) and curve.linear:
        if isinstance(start, Fit) and (subtracted := summary_without(start.reference, index)):
            return subtracted
        others = _others(data, index)
        reference = unusable_values(others, model) or summarise(others, model, None, never_cancel)
        return reference if isinstance(reference, Failure) else _lagging(reference, data)
    if isinstance(start, Failure):
        return start
    found = fit_without(start, index) or refit(start, _others(data, index), model)
    return found if isinstance(found, Failure) else replace(found, reference=_lagging(found.reference, data))


class DragUpdater:
    """Made when a point is grabbed. Above `SMALL` points, its fits keep the unmoved sample."""

    @np.errstate(all="ignore")
    def __init__(
        self,
        start: Fit | Failure,
        data: Dataset,
        model: Model,
        index: int,
    ) -> None:
        self._start, self._data, self._model, self._index = start, data, model, index
        self._last = start if isinstance(start, Fit) else None
        self._rest = _rest(start, data, model, index) if len(data) > SMALL else None

    @np.errstate(all="ignore")
    def moved(self, x: tuple[float, ...], y: float, y_error: float | None = None) -> Fit | Failure:
        """Without a `spread`, the point keeps its own."""
        if y_error is None:
            y_error = 1.0 if self._data.y_error is None else float(self._data.y_error[self._index])
        found = (
            self._refitted(x, y, y_error) if self._rest is None else self._updated(self._rest, x, y, y_error)
        )
        if isinstance(found, Failure):
            return found
        self._last = found
        return found

    def _refitted(self, x: tuple[float, ...], y: float, y_error: float) -> Fit | Failure:
        data, index, start = self._data, self._index, self._start
        moved = replace(
            data,
            x=tuple(_with(column, index, value) for column, value in zip(data.x, x, strict=True)),
            y=_with(data.y, index, y),
            y_error=None if data.y_error is None else _with(data.y_error, index, y_error),
        )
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
        self, rest: LeastSquaresReference | Fit | Failure, x: tuple[float, ...], y: float, y_error: float
    ) -> Fit | Failure:
        if isinstance(rest, Failure):
            return rest
        data, model = self._data, self._model
        one = Dataset(
            tuple(np.array([value], dtype=float) for value in x),
            np.array([y], dtype=float),
            None if data.y_error is None else np.array([y_error], dtype=float),
            np.array([self._index + 1 if data.lines is None else data.lines[self._index]]),
            y_name=data.y_name,
        )
        if reason := unusable_values(one, model):
            return reason
        if isinstance(rest, Fit):
            return fit_with(rest, Design.of(one, rest.curve, rest.best.link))
        reference = summary_with(rest, Design.of(one, rest.curve))
        if out_of_range(reference.moments, rest.curve) or not np.isfinite(reference.weighted.factor).all():
            return OUT_OF_RANGE
        return gaussian_fit(reference, model, self._last, never_cancel)
