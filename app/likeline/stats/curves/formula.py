"""Curves typed as formulas. Menus list the named ones, so the language itself is loaded only when used."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Predictors
from likeline.stats.base.failure import Failure
from likeline.stats.curves.base import BoundCurve, Curve, Scaling

if TYPE_CHECKING:
    from likeline.stats.expression.autodiff import Tape
    from likeline.stats.expression.curve_parser import ParsedCurve
    from likeline.stats.expression.printer import Language
    from likeline.stats.expression.tree import Node

Held = tuple[tuple[str, float], ...]


def parse_formula(text: str) -> "Formula":
    """Return the curve that `text` describes. Raises SpecError, with the position of the mistake."""
    _parsed(text)
    return Formula(text.strip(), "Formula", text.strip())


@lru_cache(maxsize=64)
def _parsed(text: str) -> "ParsedCurve":
    from likeline.stats.expression.curve_parser import parse_curve_formula

    return parse_curve_formula(text)


_OPERATION = re.compile(r"[-−+*×·/÷^²³√]|^(?:ln|log|log10|log2|sqrt|exp|sin|cos|tan)\b")
_UNITS_OR_BRACES = re.compile(r"\{[^{}]*\}|(?<=\s)[(\[][^()\[\]]*[)\]]$")


@dataclass(frozen=True)
class Formula(Curve):
    spec: str
    title: str = field(compare=False)
    formula: str = field(compare=False)

    @property
    def tree(self) -> "Node":
        return _parsed(self.formula).tree

    def in_degrees(self, data: Dataset) -> str | None:
        """Return the formula rewritten with deg(…), if it takes sines of an x that looks like degrees."""
        from likeline.stats.expression.angles import calls_in_degrees, with_deg

        calls = calls_in_degrees(_parsed(self.formula).calls, data)
        return with_deg(self.formula, [*calls]) if calls else None

    def notes(self, data: Dataset) -> tuple[str, ...]:
        """Return a sentence for each way in which the formula may not mean what its author meant."""
        from likeline.stats.expression.angles import calls_in_degrees, with_deg

        parsed, notes = _parsed(self.formula), []
        if calls := calls_in_degrees(parsed.calls, data):
            notes.append(
                f"The values of {next(iter(calls.values()))} look like degrees, but sin, cos and tan take "
                f"radians. For degrees, write {with_deg(self.formula, [*calls])}."
            )
        if _OPERATION.search(_UNITS_OR_BRACES.sub("", parsed.left_side)):
            notes.append(f"“{parsed.left_side}” is taken as a name for {data.y_name}; it is not worked out.")
        return tuple(notes)

    @cached_property
    def parameter_names(self) -> tuple[str, ...]:
        """In order of appearance, but b1, b2, … in order of number."""
        names = tuple(self.tree.parameters)
        stem = names[0].rstrip("0123456789")
        if all(re.fullmatch(stem + "[0-9]+", name) for name in names):
            return tuple(sorted(names, key=lambda name: int(name.removeprefix(stem))))
        return names

    @cached_property
    def variables(self) -> dict[str, int]:
        """Each variable as typed, and which predictor it stands for."""
        return {node.name: int(node.value) for node in self.tree.walk() if node.op == "x"}

    def latex(self) -> str:
        """The right-hand side, in its own symbols."""
        from likeline.stats.expression.printer import as_latex, symbol

        return as_latex(self.tree, {name: symbol(name) for name in (*self.parameter_names, *self.variables)})

    def source_names(self, language: "Language") -> tuple[str, ...]:
        """What `source` calls each of `parameter_names`."""
        from likeline.stats.expression.printer import source_names

        return source_names(self.parameter_names, language)

    def source(self, language: "Language") -> str:
        """An expression in the variables and `source_names`. Python needs `np`, and `scipy` for erf."""
        from likeline.stats.expression.printer import as_source

        leaves = dict(zip(self.parameter_names, self.source_names(language), strict=True))
        return as_source(self.tree, leaves | {name: name for name in self.variables}, language)

    def bind(self, data: Dataset, held: Mapping[str, float]) -> BoundCurve | Failure:
        if unknown := unknown_parameters(held, self.parameter_names, "hold"):
            return Failure(unknown)
        chosen, needed = len(data.x), max(self.variables.values()) + 1
        if needed > chosen:
            return Failure(f"The formula uses x{needed}, so it needs {needed} predictors, not {chosen}.")
        if chosen > 1 and "x" in self.variables:
            return Failure(f"With {chosen} predictors, the curve must be a formula in x1, x2, …, not in x.")
        return self._bound(data, tuple(held.items()))

    def _bound(self, data: Dataset, held: Held) -> "BoundFormula":
        return _bound_formula(self, held)


def unknown_parameters(names: Mapping[str, float], known: Sequence[str], verb: str) -> str:
    """Return a sentence about names that the curve lacks; empty if it has them all."""
    strangers = ", ".join(name for name in names if name not in known)
    return strangers and f"The formula has no parameter {strangers} to {verb}; it has {', '.join(known)}."


class BoundFormula(BoundCurve):
    """θ is the free parameters themselves."""

    scaling: Scaling = ()
    linear = False
    takes_link = False
    # Parameters whose sign says nothing new. A curve that lists them is searched even from a full start.
    positive: tuple[str, ...] = ()

    def __init__(self, family: Formula, held: Held) -> None:
        from likeline.stats.expression.autodiff import Tape
        from likeline.stats.expression.tree import number, parameter

        constants = {parameter(name): number(value) for name, value in held}
        self.names = tuple(name for name in family.parameter_names if parameter(name) not in constants)
        self.held = held
        self.family = family  # exactly what is fitted, which is what a script should repeat
        self.tree = family.tree.substitute(constants)
        self._tape = Tape(self.tree, self.names)

    def values(self, theta: Array, x: Predictors) -> Array:
        return self._tape.values(theta, x)

    def jacobian(self, theta: Array, x: Predictors) -> Array:
        return self.linearise(theta, x)[1].T

    def linearise(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        return self._tape.linearise(theta, x, range(len(self.names)))

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        return self._tape.tangent(theta, x)

    def conventional(self, theta: Array, given: Collection[str]) -> Array:
        """Return the usual one of the θ (p,) that give this same curve, leaving the `given` parameters be."""
        return theta

    def stacked(self, theta: Array, x: Predictors) -> Array:
        return self._tape.stacked(theta, x, tuple(range(len(self.names))))

    @cached_property
    def _by_point(self) -> tuple["Tape", int]:
        """The tape with a further predictor added to each parameter, and the number of the formula's own."""
        from likeline.stats.expression.autodiff import Tape
        from likeline.stats.expression.tree import Node, parameter

        count = max(self.family.variables.values()) + 1
        own = {
            parameter(name): Node("+", (parameter(name), Node("x", name=name, value=place)))
            for place, name in enumerate(self.names, count)
        }
        return Tape(self.tree.substitute(own), self.names), count

    def stacked_by_point(self, thetas: Array, x: Predictors, *, derivatives: bool = True) -> Array:
        """Return `stacked`, or just its last row, where each point has its own θ: a column of (p, n)."""
        (tape, count), size = self._by_point, len(self.names)
        return tape.stacked(np.zeros(size), (*x[:count], *thetas), tuple(range(size * derivatives)))

    def to_parameters(self, theta: Array) -> Array:
        return theta

    def from_parameters(self, parameters: Array) -> Array:
        return parameters

    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        return theta

    def _leaves(self, values: Sequence[str], x_names: Sequence[str]) -> dict[str, str]:
        variables = {name: x_names[index] for name, index in self.family.variables.items()}
        return variables | dict(zip(self.names, values, strict=True))

    def text(self, values: Sequence[str], x_names: Sequence[str]) -> str:
        from likeline.stats.expression.printer import as_text

        return as_text(self.tree, self._leaves(values, x_names))

    def latex(self, values: Sequence[str] | None, x_names: Sequence[str]) -> str:
        from likeline.stats.expression.printer import as_latex, symbol

        pieces = [symbol(name) for name in self.names] if values is None else values
        return as_latex(self.tree, self._leaves(pieces, x_names))


# A drag binds the same curve in every frame.
_bound_formula = lru_cache(maxsize=64)(BoundFormula)
