"""Transforms of x and y. Outside its domain a transform gives no finite value."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from likeline.document.document import Transform
from likeline.stats.base.dataset import Array

Function = Callable[[Array], Array]


@dataclass(frozen=True)
class Transformation:
    title: str
    label: str  # a pattern for the axis name
    forward: Function
    inverse: Function
    slope: Function  # carries an error bar along, to first order

    def name(self, column: str) -> str:
        needs_brackets = "(" not in self.label and self.label != "{}" and not column.isalnum()
        return self.label.format(f"({column})" if needs_brackets else column)

    def axis_label(self, label: str) -> str:
        """Return a column's label with its unit transformed too: T² (s²), 1/T (1/s) or log(T / s)."""
        found = re.fullmatch(r"(.+) \(([^()]+)\)", label)
        if not found or self.label == "{}":
            return self.name(label)
        name, unit = found.groups()
        if "(" in self.label:  # only a pure number has a logarithm
            return self.name(f"{name} / {unit if unit.isalnum() else f'({unit})'}")
        return f"{self.name(name)} ({self.name(unit)})"


TRANSFORMS: dict[Transform, Transformation] = {
    "none": Transformation("none", "{}", lambda v: v, lambda v: v, np.ones_like),
    "log": Transformation("log", "log({})", np.log, np.exp, lambda v: 1 / v),
    "log10": Transformation("log₁₀", "log₁₀({})", np.log10, lambda v: 10**v, lambda v: 1 / (v * np.log(10))),
    "sqrt": Transformation(
        "square root", "√{}", np.sqrt, lambda v: np.maximum(v, 0) ** 2, lambda v: 0.5 / np.sqrt(v)
    ),
    "square": Transformation(
        "square", "{}²", np.square, lambda v: np.sqrt(np.maximum(v, 0)), lambda v: 2 * v
    ),
    "reciprocal": Transformation("reciprocal", "1/{}", lambda v: 1 / v, lambda v: 1 / v, lambda v: -1 / v**2),
}
