"""The bundled examples, and made-up data from a known line."""

from functools import cache
from importlib.resources import files

import msgspec
import numpy as np

from likeline.document.document import DEFAULT_MODEL, Document, Pin, Variables
from likeline.document.table import DataTable
from likeline.storage.records import Scene, Settings, Setup


class Example(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    source: str
    columns: dict[str, list[float]]
    variables: Variables = Variables()
    setup: Setup = Setup()
    scene: Scene = Scene()

    def document(self) -> Document:
        table = DataTable.from_values(self.columns, self.title, self.source)
        return Settings(self.variables, self.setup, self.scene).document(table)


# In the order of the menu; a gap is a separator.
MENU = (
    *("study", "outlier", ""),
    *("anscombe-1", "anscombe-2", "anscombe-3", "anscombe-4", ""),
    *("penguins", "engel", "co2", "stack-loss", ""),
    *("pendulum", "cooling", "wavy", "decay-counts", "pass-fail"),
)


@cache
def example(name: str) -> Example:
    return msgspec.json.decode(
        (files("likeline.resources") / "examples" / f"{name}.json").read_bytes(), type=Example
    )


def generated(intercept: float, slope: float, sigma: float, n: int, seed: int) -> Document:
    """Points around a true line, which is pinned so that the fit can be held against it."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 10, n)
    y = intercept + slope * x + rng.normal(0, sigma, n)
    line = f"y = {intercept:g} {'−' if slope < 0 else '+'} {abs(slope):g}x"
    data = DataTable.from_values(
        {"x": x, "y": y}, "Made-up data", f"Generated from {line}, σ = {sigma:g}, seed {seed}."
    )
    truth = Pin("True line", Variables(), DEFAULT_MODEL, (intercept, slope), ((0.0, 1.0),))
    return Document(data, pins=(truth,))
