"""What depends on the data and the model alone, so that moving my line refits nothing."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from likeline.document.document import Document, Setup, Variables
from likeline.document.fit_rows import FitRows
from likeline.stats.base.cached import cached_property
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode, never_cancel
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.fit import Fit, fit, refit, starting_curve
from likeline.stats.inference.slices import LikelihoodSlices
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model, parameters_from
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import parse_noise

Part = TypeVar("Part")

MOST_PARTS = 48
MISSING: Any = object()
PENDING = Failure("Searching for the best fit…", FailureCode.PENDING)


def build_model(variables: Variables, setup: Setup) -> Model:
    """Raises SpecError for a setup that names no model."""
    known_errors = variables.errors is not None and variables.errors_are == "known"
    return Model(
        parse_curve(setup.curve),
        parse_noise(setup.noise),
        1.0 if known_errors and setup.sigma is None else setup.sigma,
        parse_prior(setup.prior) if setup.prior else None,
        parameters_from(dict(setup.starts), dict(setup.held)),
    )


@dataclass(frozen=True, eq=False)
class Fitted:
    points: FitRows
    setup: Setup
    model: Model
    outcome: Fit | Failure
    landscape: LikelihoodSlices | None
    final: bool  # the result that a fresh start gives
    _parts: OrderedDict[Hashable, Any] = field(default_factory=OrderedDict)
    _lock: Lock = field(default_factory=Lock)  # the window and a worker share the parts

    def serves(self, document: Document) -> bool:
        return has_points(self.points, document) and self.setup == document.setup

    @cached_property
    def flat(self) -> FittedCurve | None:
        """The flat curve through the data: where my line starts."""
        if self.points.problem:
            return None
        candidate = starting_curve(self.points.sample, self.model)
        return None if isinstance(candidate, Failure) else candidate

    def recall(self, key: Hashable) -> Any:
        """A part that has been computed, or MISSING."""
        with self._lock:
            if key in self._parts:
                self._parts.move_to_end(key)
            return self._parts.get(key, MISSING)

    def part(self, key: Hashable, compute: Callable[[], Part]) -> Part:
        """Compute something once. Parts that depend on a moving line pile up, so old ones are dropped."""
        value: Part = self.recall(key)
        if value is MISSING:
            value = compute()
            with self._lock:
                self._parts[key] = value
                if len(self._parts) > MOST_PARTS:
                    self._parts.popitem(last=False)
        return value


def has_points(points: FitRows, document: Document) -> bool:
    return points.data is document.data and points.variables == document.variables


def fit_points(
    points: FitRows, setup: Setup, cancel: CancelCheck = never_cancel, near: Fit | None = None
) -> Fitted:
    model = build_model(points.variables, setup)
    outcome = (
        points.problem
        or _misfit(points, model)
        or (refit(near, points.sample, model, cancel) if near else fit(points.sample, model, cancel))
    )
    landscape = LikelihoodSlices(outcome) if isinstance(outcome, Fit) else None
    return Fitted(points, setup, model, outcome, landscape, final=near is None)


def unfitted(points: FitRows, setup: Setup, why: Failure = PENDING) -> Fitted:
    return Fitted(points, setup, build_model(points.variables, setup), why, None, final=why is not PENDING)


def _misfit(points: FitRows, model: Model) -> Failure | None:
    if model.noise.discrete and points.variables.y_transform != "none":
        return Failure(f"{model.noise.title} noise describes y itself, so it takes no y transform.")
    return None
