"""The bundled examples, and made-up data from a known line."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec
import numpy as np

from likeline.document.document import Document, Pin, Variables
from likeline.document.table import DataColumn, DataTable
from likeline.stats.simulation.made_up import SHAPES, Recipe, made_up
from likeline.storage.records import Scene, Settings, Setup


class Example(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    source: str
    columns: dict[str, list[float | str]]  # words make a column of text
    variables: Variables = Variables()
    setup: Setup = Setup()
    scene: Scene = Scene()

    def document(self) -> Document:
        columns = tuple(_column(name, cells) for name, cells in self.columns.items())
        table = DataTable(
            columns, np.arange(1, len(columns[0].base) + 1), title=self.title, credit=self.source
        )
        return Settings(self.variables, self.setup, self.scene).document(table)


def _column(name: str, cells: list[float | str]) -> DataColumn:
    texts = {row: cell for row, cell in enumerate(cells) if isinstance(cell, str)}
    values = np.array([np.nan if isinstance(cell, str) else cell for cell in cells], np.float64)
    return DataColumn(name, values, "text" if len(texts) == len(cells) else "number", texts)


# In the order of the menu; a gap is a separator.
MENU = (
    *("study", "outlier", ""),
    *("anscombe-1", "anscombe-2", "anscombe-3", "anscombe-4", ""),
    *("penguins", "engel", "co2", "stack-loss", ""),
    *("pendulum", "cooling", "wavy", "decay-counts", "pass-fail", ""),
    *("calibration", "enzyme", "dose-response", "peaks", ""),
    *("x-errors", "growing-noise", "shared-noise", "ld50", "clumped-counts"),
)


@cache
def example(name: str) -> Example:
    return msgspec.json.decode(
        (files("likeline.resources") / "examples" / f"{name}.json").read_bytes(), type=Example
    )


_SYMBOLS = {"sigma": "σ", "x_sigma": "σ of x", "percent": "percentage", "rho": "ρ", "theta": "θ"}
_COLUMN_NAMES = {"errors": "y error", "x_errors": "x error", "trials": "trials"}


def generated(recipe: Recipe) -> Document:
    """Return made-up points. Any true line is pinned, so that the fit can be held against it."""
    (x, y), shape = made_up(recipe), SHAPES[recipe.shape]
    intercept, slope = shape.linked_line or (recipe.intercept, recipe.slope)
    model, origin = Setup(noise=shape.noise).model(), f"Generated with r = {recipe.r:g}"
    if "slope" in shape.settings or shape.linked_line:
        left = f"{model.noise.link.name}(mean)" if shape.linked_line else "y"
        parts = [f"{left} = {intercept:g} {'−' if slope < 0 else '+'} {abs(slope):g}x"]
        parts += [
            f"{symbol} = {getattr(recipe, name):g}"
            for name, symbol in _SYMBOLS.items()
            if name in shape.settings
        ]
        origin = f"Generated from {', '.join(parts + [shape.title.lower()] * (recipe.shape != 'line'))}"
    values, places = {"x": x, "y": y}, dict[str, Any]()
    for role, setting in shape.columns.items():
        places[role] = len(values)
        values[_COLUMN_NAMES[role]] = np.full(recipe.n, float(getattr(recipe, setting)))
    data = DataTable.from_values(values, "Made-up data", f"{origin}, seed {recipe.seed}.")
    truth = Pin("True line", Variables(trials=places.get("trials")), model, (intercept, slope), ((0.0, 1.0),))
    return Document(data, Variables(**places), model, pins=(truth,) * shape.has_true_line)
