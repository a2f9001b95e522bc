"""Dimensional analysis: the units that a formula forces on its parameters.

A unit is a vector of exponents, so each sum and each function's argument gives a linear equation.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from likeline.stats.expression.tree import PI, Node

# The exponent of each symbol. A key that is not a string stands for a unit that is still unknown.
Unit = Mapping[object, Fraction]

# Any other number may be a measurement or a conversion, as 8.314 and 60 are, so its unit is unknown.
_PURE, _PURE_BESIDE_PI = (0.5, 1, 2), (3, 4, 8)
_OF_ANY_UNIT = ("log", "log10", "log2", "step")


def unknown_unit() -> Unit:
    return {object(): Fraction(1)}


def product(*factors: tuple[Unit, Fraction | int]) -> Unit:
    """Return the product of these units, each raised to its power."""
    total: dict[object, Fraction] = {}
    for unit, power in factors:
        for symbol, exponent in unit.items():
            total[symbol] = total.get(symbol, Fraction()) + exponent * power
    return {symbol: exponent for symbol, exponent in total.items() if exponent}


@dataclass
class UnitSystem:
    """Equations between units, solved by elimination as they are added."""

    parameters: dict[str, Unit] = field(default_factory=dict)
    _solved: dict[object, Unit] = field(default_factory=dict)
    _consistent: bool = True

    def _reduced(self, unit: Unit) -> Unit:
        return product(*((self._solved.get(key, {key: Fraction(1)}), power) for key, power in unit.items()))

    def equate(self, one: Unit, other: Unit) -> None:
        ratio = dict(self._reduced(product((one, 1), (other, -1))))
        if (pivot := next((key for key in ratio if not isinstance(key, str)), None)) is None:
            self._consistent &= not ratio
            return
        power = ratio.pop(pivot)
        self._solved[pivot] = product((ratio, -1 / power))
        self._solved = {key: self._reduced(unit) for key, unit in self._solved.items()}

    def known(self, unit: Unit) -> Unit | None:
        """Return the unit in symbols alone, or None if the equations leave it open or contradict."""
        found = self._reduced(unit)
        return found if self._consistent and all(isinstance(key, str) for key in found) else None

    def unit_of(self, tree: Node, x: Mapping[int, Unit]) -> Unit:
        """Return a formula's unit, and add the equations that make it meaningful."""
        pure = (*_PURE, PI.value, *_PURE_BESIDE_PI) if PI in tree.walk() else _PURE

        def of(node: Node) -> Unit:
            if node.op == "number":
                return {} if node.value in pure else unknown_unit()
            if node.op == "x":
                return x[int(node.value)]
            if node.op == "parameter":
                return self.parameters.setdefault(node.name, unknown_unit())
            first, last = (units := [of(one) for one in node.args])[0], units[-1]
            if node.op in ("*", "/"):
                return product((first, 1), (last, 1 if node.op == "*" else -1))
            if node.op in ("+", "-") and any(one.literal() not in (None, *pure) for one in node.args):
                return unknown_unit()  # as T + 273.15 is no longer in °C
            if node.op in ("+", "-", "min", "max", "neg", "abs"):
                self.equate(first, last)
                return first
            if node.op == "sqrt":
                return product((first, Fraction(1, 2)))
            if node.op == "^" and (power := node.args[1].literal()) is not None and abs(power) < 100:
                return product((first, Fraction(power).limit_denominator(100)))
            if node.op not in _OF_ANY_UNIT:
                self.equate(last, {})
            if node.op == "^":
                if node.args[0].has_x and not node.args[0].parameters:  # in a·x^b, a's unit depends on b
                    return unknown_unit()
                self.equate(first, {})
            return {}

        return of(tree)
