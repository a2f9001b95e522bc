r"""What a lesson's text can hold besides words: {slope}, {start.slope}, {=2*slope} and \(y = a + bx\)."""

import math
import operator
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import lru_cache

from likeline.analysis.analysis import Analysis
from likeline.lessons.lesson import LessonError, Step
from likeline.lessons.values import PENDING, VALUES, Value
from likeline.stats.base.failure import SpecError
from likeline.stats.expression.autodiff import differentiate
from likeline.stats.expression.parser import parse_expression
from likeline.stats.expression.tree import Node
from likeline.text.escaping import one_line
from likeline.text.numbers import UNDEFINED, number

_START = "start."
_MATHS = re.compile(r"\\\((.+?)\\\)")
# A formula comes first, so that the {n} of \frac{n}{2} is left alone.
_LIVE = re.compile(
    r"\\\(.+?\\\)|\{(?P<name>(?:start\.)?[a-z][a-z0-9_]*)\}|\{=(?P<sum>[^{}:]+)(?::(?P<digits>[1-9]))?\}"
)
_RELATIONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}
_TO_ROUNDING = 1e-6


@dataclass(frozen=True)
class LiveValues:
    """Where live values come from: the scene on screen, and the one that the step began with."""

    now: Analysis
    start: Analysis

    def source(self, name: str) -> tuple[Value, Analysis]:
        return VALUES[name.removeprefix(_START)], self.start if name.startswith(_START) else self.now

    def value(self, name: str) -> float | None:
        value, analysis = self.source(name)
        return value.of(analysis)

    def text(self, name: str) -> str:
        value, analysis = self.source(name)
        return value.text(analysis)


@dataclass(frozen=True)
class Expression:
    """Arithmetic on live values, in the formula language."""

    tree: Node

    @staticmethod
    @lru_cache(maxsize=512)
    def read(text: str) -> "Expression":
        """Return the expression that this text spells. Raises LessonError."""
        names = [*VALUES, *(_START + name for name in VALUES)]
        braced = re.sub(r"(?<!\{)\bstart\.\w+", r"{\g<0>}", text)
        try:
            return Expression(parse_expression(braced, names, "live value"))
        except SpecError as error:
            raise LessonError(f"In “{one_line(text)}”: {error}") from error

    @property
    def names(self) -> list[str]:
        return list(self.tree.parameters)

    def value(self, reading: LiveValues) -> float | None:
        """Return its value; None where it, or a live value in it, has none."""
        values = {name: value for name in self.names if (value := reading.value(name)) is not None}
        if len(values) < len(set(self.names)):
            return None
        result = float(differentiate(self.tree, values)[0])
        return result if math.isfinite(result) else None

    def text(self, reading: LiveValues, digits: int = 3) -> str:
        if (value := self.value(reading)) is not None:
            return number(value, digits=digits, trim=True)
        return PENDING if any(reading.text(name) == PENDING for name in self.names) else UNDEFINED


@dataclass(frozen=True)
class Comparison:
    """A claim such as `slope < start.slope` or `0 < r2 < 1`. With `=`, the sides agree to six digits."""

    sides: tuple[Expression, ...]
    relations: tuple[str, ...]

    @staticmethod
    def read(text: str) -> "Comparison":
        """Return the comparison that this text spells. Raises LessonError."""
        parts = re.split(r"(<=|>=|<|>|==?)", text.replace("≤", "<=").replace("≥", ">="))
        if len(parts) < 3:
            raise LessonError(f"“{one_line(text)}” compares nothing: it needs <, > or =.")
        return Comparison(tuple(Expression.read(side.strip()) for side in parts[::2]), tuple(parts[1::2]))

    def holds(self, reading: LiveValues) -> bool:
        values = [value for side in self.sides if (value := side.value(reading)) is not None]
        return len(values) == len(self.sides) and all(
            _RELATIONS.get(relation, _agree)(left, right)
            for relation, left, right in zip(self.relations, values, values[1:], strict=False)
        )


def _agree(left: float, right: float) -> bool:
    return math.isclose(left, right, rel_tol=_TO_ROUNDING, abs_tol=_TO_ROUNDING * (left * right == 0))


def _is_known(name: str) -> bool:
    return name.removeprefix(_START) in VALUES


def filled(text: str, reading: LiveValues | None, blank: str = "00.00") -> str:
    """Return the text with its live values written out; with no reading, each number is `blank`."""

    def written(found: re.Match[str]) -> str:
        if (name := found["name"]) and _is_known(name):
            has_error = VALUES[name.removeprefix(_START)].error is not None
            return reading.text(name) if reading else f"{blank} ± {blank}" if has_error else blank
        with suppress(LessonError):
            if found["sum"] and (expression := Expression.read(found["sum"])):
                return expression.text(reading, int(found["digits"] or 3)) if reading else blank
        return found[0]

    return _LIVE.sub(written, one_line(text))


def names_in(text: str) -> Iterator[str]:
    """Yield the live values that a text names."""
    for found in _LIVE.finditer(text):
        if found["name"] and _is_known(found["name"]):
            yield found["name"]
        elif found["sum"]:
            with suppress(LessonError):
                yield from Expression.read(found["sum"]).names


def mistakes_in(text: str) -> Iterator[str]:
    """Yield a sentence for each thing that is meant as a value or a formula and would be shown as typed."""
    for found in _LIVE.finditer(text):
        if (name := found["name"]) and not _is_known(name):
            close = get_close_matches(name.removeprefix(_START), VALUES, 1)
            yield f"{found[0]} is not a live value." + "".join(f" Did you mean {{{one}}}?" for one in close)
        elif found["sum"]:
            try:
                Expression.read(found["sum"])
            except LessonError as error:
                yield str(error)
    rest = _LIVE.sub("", text)
    if "\\(" in rest:
        yield "A formula that opens with \\( needs \\) to close it."
    elif found_brace := re.search(r"\{[^{}\s]*\}?", rest):
        yield f"{found_brace[0]} is not a live value: one is written as {{slope}}."


def with_maths(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the text in pieces, each with whether it is LaTeX."""
    return ((piece, bool(place % 2)) for place, piece in enumerate(_MATHS.split(text)) if piece)


def without_maths(text: str) -> str:
    """Return the text with its formulas as they were typed, for where nothing is typeset."""
    return _MATHS.sub(lambda found: found[1], text)


def texts_of(step: Step) -> list[str]:
    """Return all the words that a step can show."""
    choices = (text for choice in step.choices for text in (choice.text, choice.feedback))
    return [step.text, *choices, step.ask.hint if step.ask else "", step.answer]


def claims_of(step: Step) -> list[str]:
    """Return the live values that a step's goal, conditions and right number rest on."""
    sides = [side for text in step.holds for side in Comparison.read(text).sides]
    if step.ask and step.ask.kind == "number":
        sides.append(Expression.read(step.ask.value))
    awaited = [step.goal.name] if step.goal and step.goal.name in VALUES else []
    return [*awaited, *(name for side in sides for name in side.names)]
