"""What depends on the data and the model alone, so that moving my line refits nothing."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from likeline.document.document import Document, Setup, Variables
from likeline.document.points import Points
from likeline.stats.candidate import Candidate
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fit import Fit, fit, starting_candidate
from likeline.stats.landscape import Landscape
from likeline.stats.lazy import cached_property
from likeline.stats.model import Model
from likeline.stats.noises.registry import parse_noise
from likeline.stats.outcome import Checkpoint, Reason, carry_on
from likeline.stats.priors import parse_prior

Part = TypeVar("Part")

MOST_PARTS = 48
MISSING: Any = object()
PENDING = Reason("Searching for the best fit…")


def build_model(variables: Variables, setup: Setup) -> Model:
    """Raises SpecError for a setup that names no model."""
    known_errors = variables.errors is not None and variables.errors_are == "known"
    return Model(
        parse_curve(setup.curve),
        parse_noise(setup.noise),
        1.0 if known_errors and setup.sigma is None else setup.sigma,
        parse_prior(setup.prior) if setup.prior else None,
        setup.starts,
        setup.held,
    )


@dataclass(frozen=True, eq=False)
class Fitted:
    points: Points
    setup: Setup
    model: Model
    outcome: Fit | Reason
    landscape: Landscape | None
    final: bool  # the result that a fresh start gives
    _parts: OrderedDict[Hashable, Any] = field(default_factory=OrderedDict)
    _lock: Lock = field(default_factory=Lock)  # the window and a worker share the parts

    def serves(self, document: Document) -> bool:
        return has_points(self.points, document) and self.setup == document.setup

    @cached_property
    def flat(self) -> Candidate | None:
        """The flat curve through the data: where my line starts."""
        if self.points.problem:
            return None
        candidate = starting_candidate(self.points.sample, self.model)
        return None if isinstance(candidate, Reason) else candidate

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


def has_points(points: Points, document: Document) -> bool:
    return points.data is document.data and points.variables == document.variables


def fit_points(
    points: Points, setup: Setup, checkpoint: Checkpoint = carry_on, near: Fit | None = None
) -> Fitted:
    model = build_model(points.variables, setup)
    outcome = (
        points.problem
        or _misfit(points, model)
        or fit(points.sample, model, checkpoint=checkpoint, near=near)
    )
    landscape = Landscape(outcome) if isinstance(outcome, Fit) else None
    return Fitted(points, setup, model, outcome, landscape, final=near is None)


def unfitted(points: Points, setup: Setup, why: Reason = PENDING) -> Fitted:
    return Fitted(points, setup, build_model(points.variables, setup), why, None, final=why is not PENDING)


def _misfit(points: Points, model: Model) -> Reason | None:
    if model.noise.discrete and points.variables.y_transform != "none":
        return Reason(f"{model.noise.title} noise describes y itself, so it takes no y transform.")
    return None
