"""The closed list of things that a step can wait for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import optimiser_path
from likeline.document import edits
from likeline.document.document import Document
from likeline.lessons.lesson import Change, Goal
from likeline.lessons.straying import differences
from likeline.lessons.values import VALUES
from likeline.stats.base.failure import SpecError
from likeline.storage.records import Setup

_NEAR = 0.2
_NEAR_SCALE = 0.06


@dataclass(frozen=True)
class GoalKind:
    title: str
    met: Callable[[Goal, Analysis, Document], bool]  # given the document that the step began with
    names: Literal["", "value", "curve", "noise", "prior"] = ""
    has_number: bool = False
    shortcut: Callable[[Goal], Change] | None = None  # reaches it, for a step with no action of its own
    frees: tuple[str, ...] = ()  # what a student may have to change, besides what the step’s action does


def _value_is(test: Callable[[float, float], bool]) -> Callable[[Goal, Analysis, Document], bool]:
    def met(goal: Goal, now: Analysis, _: Document) -> bool:
        value = VALUES[goal.name].of(now)
        return value is not None and test(value, goal.number)

    return met


def _near_best(goal: Goal, now: Analysis, _: Document) -> bool:
    excess = VALUES["my_excess"].of(now)
    return excess is not None and 100 * excess <= goal.number


def _points_changed(_: Goal, now: Analysis, start: Document) -> bool:
    still_in = edits.with_table(now.document, excluded=start.table.excluded)
    return "points" in differences(start, still_in)


def _likeliest_scale(_: Goal, now: Analysis, start: Document) -> bool:
    given, best = now.document.model.scale, sweeps.natural_scale(now)
    return best is not None and (given is None or abs(given / best - 1) <= _NEAR_SCALE)


def _arrived(_: Goal, now: Analysis, start: Document) -> bool:
    walk, drop = optimiser_path.walk(now), VALUES["my_drop"].of(now)
    return (
        isinstance(walk, optimiser_path.OptimiserProgress) and walk.ended and drop is not None and drop < 0.01
    )


def _is_a(part: str) -> Callable[[Goal, Analysis, Document], bool]:
    """Return a test of one part of the model. A name without its number stands for the whole family."""

    def met(goal: Goal, now: Analysis, _: Document) -> bool:
        if (chosen := getattr(now.document.model, part)) is None:
            return False
        try:
            named = getattr(Setup(**{part: goal.name}).model(), part)  # type: ignore[arg-type]
        except SpecError:
            named = None
        return bool(chosen == named or goal.name == chosen.spec.partition(":")[0])

    return met


GOALS = {
    "my_line_moved": GoalKind(
        "My line has been moved",
        lambda _, now, start: now.document.my_line not in (None, start.my_line),
        frees=("my_line.place",),
    ),
    "near_best": GoalKind(
        "My SSE is within this % of the best",
        _near_best,
        has_number=True,
        shortcut=lambda _: Change(my_line="best"),
        frees=("my_line.place",),
    ),
    "best_fit_shown": GoalKind(
        "The best fit is shown",
        lambda _, now, start: now.display.best_fit,
        shortcut=lambda _: Change(scene={"best_fit": True}),
    ),
    "points_changed": GoalKind(
        "A point has been moved, added or removed", _points_changed, frees=("points",)
    ),
    "point_excluded": GoalKind(
        "A point has been excluded",
        lambda _, now, start: len(now.document.table.excluded) > len(start.table.excluded),
    ),
    "likeliest_scale": GoalKind(
        "The noise scale is the likeliest", _likeliest_scale, shortcut=lambda _: Change(setup={"sigma": None})
    ),
    "curve_is": GoalKind(
        "The curve is",
        _is_a("curve"),
        "curve",
        shortcut=lambda goal: Change(setup={"curve": goal.name}),
    ),
    "noise_is": GoalKind(
        "The noise is",
        _is_a("noise"),
        "noise",
        shortcut=lambda goal: Change(setup={"noise": goal.name}),
    ),
    "prior_is": GoalKind("The prior is", _is_a("prior"), "prior"),
    "optimiser_arrived": GoalKind(
        "The optimiser has arrived", _arrived, shortcut=lambda _: Change(optimise=1000), frees=("my_line",)
    ),
    "at_least": GoalKind("A live value is at least", _value_is(lambda value, to: value >= to), "value", True),
    "at_most": GoalKind("A live value is at most", _value_is(lambda value, to: value <= to), "value", True),
    "near": GoalKind(
        "A live value is within a fifth of",
        _value_is(lambda value, to: abs(value - to) <= _NEAR * abs(to)),
        "value",
        True,
    ),
}
