"""The closed list of things that a step can wait for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from likeline.analysis import optimiser_path, sweeps
from likeline.analysis.analysis import Analysis
from likeline.document.document import Document
from likeline.lessons.lesson import Change, Goal
from likeline.lessons.values import VALUES

_NEAR = 0.2
_NEAR_SCALE = 0.06


@dataclass(frozen=True)
class Kind:
    title: str
    met: Callable[[Goal, Analysis, Document], bool]  # given the document that the step began with
    names: Literal["", "value", "curve", "noise", "prior"] = ""
    has_number: bool = False
    shortcut: Callable[[Goal], Change] | None = None  # reaches it, for a step with no action of its own


def _value_is(test: Callable[[float, float], bool]) -> Callable[[Goal, Analysis, Document], bool]:
    def met(goal: Goal, now: Analysis, _: Document) -> bool:
        value = VALUES[goal.name].of(now)
        return value is not None and test(value, goal.number)

    return met


def _near_best(goal: Goal, now: Analysis, _: Document) -> bool:
    excess = VALUES["my_excess"].of(now)
    return excess is not None and 100 * excess <= goal.number


def _points_changed(_: Goal, now: Analysis, start: Document) -> bool:
    one, other = now.document.data, start.data
    return one.columns != other.columns or not np.array_equal(one.removed, other.removed)


def _likeliest_scale(_: Goal, now: Analysis, start: Document) -> bool:
    given, best = now.document.setup.sigma, sweeps.natural_scale(now)
    return best is not None and (given is None or abs(given / best - 1) <= _NEAR_SCALE)


def _arrived(_: Goal, now: Analysis, start: Document) -> bool:
    walk, drop = optimiser_path.walk(now), VALUES["my_drop"].of(now)
    return isinstance(walk, optimiser_path.Walk) and walk.ended and drop is not None and drop < 0.01


def _is_a(spec: str | None, goal: Goal) -> bool:
    """A name without its number stands for the whole family."""
    return spec is not None and goal.name in (spec, spec.partition(":")[0])


GOALS = {
    "my_line_moved": Kind(
        "My line has been moved", lambda _, now, start: now.scene.my_line not in (None, start.scene.my_line)
    ),
    "near_best": Kind(
        "My SSE is within this % of the best",
        _near_best,
        has_number=True,
        shortcut=lambda _: Change(my_line="best"),
    ),
    "best_fit_shown": Kind(
        "The best fit is shown",
        lambda _, now, start: now.scene.best_fit,
        shortcut=lambda _: Change(scene={"best_fit": True}),
    ),
    "points_changed": Kind("A point has been moved, added or removed", _points_changed),
    "point_excluded": Kind(
        "A point has been excluded",
        lambda _, now, start: len(now.document.data.excluded) > len(start.data.excluded),
    ),
    "likeliest_scale": Kind(
        "The noise scale is the likeliest", _likeliest_scale, shortcut=lambda _: Change(setup={"sigma": None})
    ),
    "curve_is": Kind(
        "The curve is",
        lambda goal, now, _: _is_a(now.document.setup.curve, goal),
        "curve",
        shortcut=lambda goal: Change(setup={"curve": goal.name}),
    ),
    "noise_is": Kind(
        "The noise is",
        lambda goal, now, _: _is_a(now.document.setup.noise, goal),
        "noise",
        shortcut=lambda goal: Change(setup={"noise": goal.name}),
    ),
    "prior_is": Kind("The prior is", lambda goal, now, _: _is_a(now.document.setup.prior, goal), "prior"),
    "optimiser_arrived": Kind(
        "The optimiser has arrived", _arrived, shortcut=lambda _: Change(optimise=1000)
    ),
    "at_least": Kind("A live value is at least", _value_is(lambda value, to: value >= to), "value", True),
    "at_most": Kind("A live value is at most", _value_is(lambda value, to: value <= to), "value", True),
    "near": Kind(
        "A live value is within a fifth of",
        _value_is(lambda value, to: abs(value - to) <= _NEAR * abs(to)),
        "value",
        True,
    ),
}
