"""Refitting in every frame while one point is dragged, at a cost that does not grow with the data."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, never_cancel
from likeline.stats.fitting.fit import fit, summarise
from likeline.stats.fitting.gaussian import gaussian_fit
from likeline.stats.fitting.point_update import fit_with, fit_without, summary_with, summary_without
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import OUT_OF_RANGE, out_of_range, unusable_values
from likeline.stats.inference.evaluate import SMALL
from likeline.stats.inference.slices import LikelihoodSlices
from likeline.stats.model.design import Design
from likeline.stats.model.model import Model
from likeline.stats.solvers.reference import LeastSquaresReference

__all__ = ["SMALL", "DragUpdater"]


def _with(column: Array, index: int, value: float) -> Array:
    changed = column.copy()
    changed[index] = value
    return changed


def _others(sample: Dataset, index: int) -> Dataset:
    return replace(
        sample,
        x=tuple(np.delete(column, index) for column in sample.x),
        y=np.delete(sample.y, index),
        spread=None if sample.spread is None else np.delete(sample.spread, index),
        lines=None if sample.lines is None else np.delete(sample.lines, index),
    )


def _lagging(summary: LeastSquaresReference, sample: Dataset) -> LeastSquaresReference:
    return replace(summary, sample=sample, points=Design.of(sample, summary.form), sample_lags=True)


def _rest(
    start: Fit | Failure, sample: Dataset, model: Model, index: int
) -> LeastSquaresReference | Fit | Failure:
    """The other points: their sums where those give exact fits, and otherwise their fit.

    Both come from the fit in hand, unless the point is too large a part of it to be subtracted.
    """
    form = start.form if isinstance(start, Fit) else model.curve.bind(sample, dict(model.held))
    if model.noise.quadratic and not isinstance(form, Failure) and form.linear:
        if isinstance(start, Fit) and (subtracted := summary_without(start.summary, index)):
            return subtracted
        others = _others(sample, index)
        summary = unusable_values(others, model) or summarise(others, model, None, never_cancel)
        return summary if isinstance(summary, Failure) else _lagging(summary, sample)
    if isinstance(start, Failure):
        return start
    found = fit_without(start, index) or fit(_others(sample, index), model, near=start)
    return found if isinstance(found, Failure) else replace(found, summary=_lagging(found.summary, sample))


class DragUpdater:
    """Made when a point is grabbed. Above `SMALL` points, its fits keep the unmoved sample.

    Each frame's landscape is built from its own fit, so the one in hand is not needed.
    """

    @np.errstate(all="ignore")
    def __init__(
        self,
        start: Fit | Failure,
        sample: Dataset,
        model: Model,
        index: int,
        landscape: LikelihoodSlices | None = None,
    ) -> None:
        self._start, self._sample, self._model, self._index = start, sample, model, index
        self._last = start if isinstance(start, Fit) else None
        self._rest = _rest(start, sample, model, index) if len(sample) > SMALL else None

    @np.errstate(all="ignore")
    def moved(
        self, x: tuple[float, ...], y: float, spread: float | None = None
    ) -> tuple[Fit | Failure, LikelihoodSlices | None]:
        """Without a `spread`, the point keeps its own."""
        if spread is None:
            spread = 1.0 if self._sample.spread is None else float(self._sample.spread[self._index])
        found = (
            self._refitted(x, y, spread) if self._rest is None else self._updated(self._rest, x, y, spread)
        )
        if isinstance(found, Failure):
            return found, None
        self._last = found
        return found, LikelihoodSlices(found)

    def _refitted(self, x: tuple[float, ...], y: float, spread: float) -> Fit | Failure:
        sample, index, start = self._sample, self._index, self._start
        moved = replace(
            sample,
            x=tuple(_with(column, index, value) for column, value in zip(sample.x, x, strict=True)),
            y=_with(sample.y, index, y),
            spread=None if sample.spread is None else _with(sample.spread, index, spread),
        )
        if self._last is None and isinstance(start, Failure):
            form = self._model.curve.bind(moved, dict(self._model.held))
            if isinstance(form, Failure) or not form.takes_link:
                return start  # only a search could find a first fit, and that waits for the release
        found = fit(moved, self._model, near=self._last)
        if isinstance(start, Fit) and not start.form.linear and self._last is not start:
            # A nonlinear fit can follow a point into a corner that it cannot leave.
            return fit(moved, self._model, near=start) if isinstance(found, Failure) else found
        return found

    def _updated(
        self, rest: LeastSquaresReference | Fit | Failure, x: tuple[float, ...], y: float, spread: float
    ) -> Fit | Failure:
        if isinstance(rest, Failure):
            return rest
        sample, model = self._sample, self._model
        one = Dataset(
            tuple(np.array([value], dtype=float) for value in x),
            np.array([y], dtype=float),
            None if sample.spread is None else np.array([spread], dtype=float),
            np.array([self._index + 1 if sample.lines is None else sample.lines[self._index]]),
            y_name=sample.y_name,
        )
        if reason := unusable_values(one, model):
            return reason
        if isinstance(rest, Fit):
            return fit_with(rest, Design.of(one, rest.form, rest.best.link))
        summary = summary_with(rest, Design.of(one, rest.form))
        if out_of_range(summary.totals, rest.form) or not np.isfinite(summary.weighted.factor).all():
            return OUT_OF_RANGE
        return gaussian_fit(summary, model, self._last, never_cancel)
