"""Finding trigonometry that is applied to angles in degrees."""

import re
from collections.abc import Sequence

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.expression.parser import Call
from likeline.stats.expression.tree import PI, Node

_DEGREES = re.compile(r"°(?!\s*[CFK])|(?<![a-z])(?:deg|degs|degrees?|grad)(?![a-z]|\s*[CFK]\b)", re.I)
_RADIANS = re.compile(r"(?<![a-z])(?:rad|rads|radians?)(?![a-z])", re.I)


def _unscaled_predictor(argument: Node) -> int | None:
    """Return the predictor that this argument takes as an angle: x, 2x or x/2 − φ, but not kx or πx/180."""
    for term, _ in argument.terms():
        varying = [(factor, power) for factor, power in term.factors() if factor.op != "number"]
        numbers = [(factor, power) for factor, power in term.factors() if factor.op == "number"]
        if (
            len(varying) != 1
            or varying[0][1] != 1
            or any(n == PI or not 1 <= n.value <= 8 for n, _ in numbers)
        ):
            continue
        factor = varying[0][0]
        if factor.op == "x":
            return int(factor.value)
        if factor.op in ("+", "-") and (index := _unscaled_predictor(factor)) is not None:
            return index
    return None


def _looks_like_degrees(name: str, x: Array) -> bool:
    if _RADIANS.search(name) or len(x) < 2:
        return False
    if _DEGREES.search(name):
        return True
    angles = np.unique(x[:: len(x) // 500 + 1])
    largest = float(np.abs(angles).max())
    # In radians these would be ten turns or more, or several turns sampled too thinly to show them.
    return largest <= 1080 and (largest >= 60 or (largest >= 15 and largest / len(angles) >= 2))


def calls_in_degrees(calls: Sequence[Call], data: Dataset) -> dict[Call, str]:
    """Return the calls of sin, cos and tan whose angle seems to be in degrees, with its column's name."""
    found = {}
    for call in calls:
        index = _unscaled_predictor(call.argument) if call.function in ("sin", "cos", "tan") else None
        if index is None or index >= min(len(data.x), len(data.x_names)):
            continue
        if _looks_like_degrees(data.x_names[index], data.x[index]):
            found[call] = data.x_names[index]
    return found


def with_deg(text: str, calls: Sequence[Call]) -> str:
    """Return the formula with the argument of each of these calls wrapped in deg(…)."""
    inserts = [(call.start, "deg(") for call in calls] + [(call.end, ")") for call in calls]
    for position, insert in sorted(inserts, reverse=True):
        text = text[:position] + insert + text[position:]
    return text
