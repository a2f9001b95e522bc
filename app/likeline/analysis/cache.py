"""What depends on the data and the model alone, so that moving my line refits nothing."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from likeline.document.document import Document, model_to_fit
from likeline.document.fit_rows import FitRows
from likeline.stats.base.cached import cached_property
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode, never_cancel
from likeline.stats.fitting.fit import Fit, fit, refit, starting_curve
from likeline.stats.inference.slices import LikelihoodSlices
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model

MOST_PARTS = 48
MISSING: Any = object()
PENDING = Failure("Searching for the best fit…", FailureCode.PENDING)


@dataclass(frozen=True, eq=False)
class FitCache:
    points: FitRows
    requested: Model  # as the document holds it
    model: Model  # as it is fitted: known error bars fix the scale at 1
    outcome: Fit | Failure
    slices: LikelihoodSlices | None
    final: bool  # the result that a fresh start gives
    _parts: OrderedDict[Hashable, Any] = field(default_factory=OrderedDict)
    _lock: Lock = field(default_factory=Lock)  # the window and a worker share the parts

    def serves(self, document: Document) -> bool:
        return has_points(self.points, document) and self.requested == document.model

    @cached_property
    def flat(self) -> FittedCurve | None:
        """The flat curve through the data: where my line starts."""
        if self.points.problem:
            return None
        candidate = starting_curve(self.points.data, self.model)
        return None if isinstance(candidate, Failure) else candidate

    def recall(self, key: Hashable) -> Any:
        """A part that has been computed, or MISSING."""
        with self._lock:
            if key in self._parts:
                self._parts.move_to_end(key)
            return self._parts.get(key, MISSING)

    def keep(self, key: Hashable, value: object) -> None:
        """Store a part. Parts that depend on a moving line pile up, so the least used are dropped."""
        with self._lock:
            self._parts[key] = value
            if len(self._parts) > MOST_PARTS:
                self._parts.popitem(last=False)


def has_points(points: FitRows, document: Document) -> bool:
    return points.table is document.table and points.variables == document.variables


def fit_points(
    points: FitRows,
    requested: Model,
    cancel: CancelCheck = never_cancel,
    warm_start: Fit | None = None,
    *,
    second_route: bool = True,
) -> FitCache:
    model = model_to_fit(points.variables, requested)
    outcome = (
        points.problem
        or _misfit(points, model)
        or (
            refit(warm_start, points.data, model, cancel)
            if warm_start
            else fit(points.data, model, cancel, second_route=second_route)
        )
    )
    slices = LikelihoodSlices(outcome) if isinstance(outcome, Fit) else None
    return FitCache(points, requested, model, outcome, slices, final=warm_start is None)


def unfitted(points: FitRows, requested: Model, why: Failure = PENDING) -> FitCache:
    return FitCache(
        points,
        requested,
        model_to_fit(points.variables, requested),
        why,
        None,
        final=why.code is not FailureCode.PENDING,
    )


def _misfit(points: FitRows, model: Model) -> Failure | None:
    if model.noise.discrete and points.variables.y_transform != "none":
        return Failure(f"{model.noise.title} noise describes y itself, so it takes no y transform.")
    return None
