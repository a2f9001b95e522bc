"""Seeded random documents, and a bit-for-bit comparison."""

import struct
from dataclasses import fields, is_dataclass

import numpy as np

from likeline.document import edits
from likeline.document.document import (
    Display,
    Document,
    MyLine,
    OptimiserSettings,
    PageSettings,
    Pin,
    SamplingSettings,
    Variables,
    Viewport,
)
from likeline.document.table import DataColumn, DataTable
from likeline.storage.records import Setup
from likeline.tables.table import Question, SkippedLine

AWKWARD = np.array([np.nan, np.inf, -np.inf, -0.0, 5e-324, 1.7976931348623157e308, 0.1 + 0.2, 1.7e12 + 0.25])
SETUPS = [
    Setup(),
    Setup("poly:2", "student-t:3", held=(("slope", -0.0),)),
    Setup("a*x + b", "laplace", 0.1 + 0.2, starts=(("a", 1e-300),)),
    Setup(sigma=2.0, prior="normal:10,2"),
]


def _values(rng, n):
    values = rng.normal(size=n)
    if rng.random() < 0.2:  # any bits at all, with NaNs of every kind
        return (rng.integers(0, 2**64, n, np.uint64) | np.uint64(0x7FE << 52)).view(np.float64)
    return np.where(rng.random(n) < 0.2, rng.choice(AWKWARD, n), values)


def _rows(rng, size):
    return np.flatnonzero(rng.random(size) < 0.15)


def random_document(seed, n=None):
    rng = np.random.default_rng(seed)
    n = int(rng.choice([0, 1, 7, 30, 2500])) if n is None else n
    question = Question("dates", "Which?", (("day-first", "3 April"), ("month-first", "4 March")))
    columns = (
        DataColumn('a "b"\n😀', _values(rng, n), "date" if seed % 2 else "number"),
        DataColumn("y", _values(rng, n), texts={int(row): "n/a\x00" for row in _rows(rng, n)}),
        DataColumn("e", np.abs(_values(rng, 2 * n))[::2]),
        DataColumn("when", np.full(n, np.nan), "text", dict.fromkeys(range(n), "é"), question),
    )
    data = DataTable(
        columns,
        np.cumsum(rng.integers(1, rng.integers(2, 4), n)) + 3,
        set_aside={int(row): "a totals row" for row in _rows(rng, n)},
        skipped=(SkippedLine(1, "a title", "Run 3"),),
        notes=("A note.",),
        title="run.csv",
        credit="us",
        measured=bool(seed % 3),
    )
    line = MyLine((-0.0, rng.normal()), ((0.1, 2.5),), ((1.0, 1e300),))
    pin = Pin("A: <b>", Variables(), Setup().model(), line.theta, line.frame, 7, 3, -5.25, 16.5, None)
    sampling = SamplingSettings("bootstrap", (None, 2.0), n=5, count=3)
    shown = Display(show_my_line=True, predict_at=(0.3,)), PageSettings(sampling=sampling), line, (pin,)
    variables = Variables(errors=2, errors_are="rescaled") if seed % 5 == 0 else Variables()
    document = Document(
        data, variables, SETUPS[seed % len(SETUPS)].model(), *shown, Viewport((0.1, 0.7), None, "map")
    )
    document = edits.with_pages(
        edits.add_rows(document, 3), descent=OptimiserSettings("newton", 0.01, line, 4)
    )
    rows = _rows(rng, n + 3)
    document = edits.with_cells(document, rows, {0: _values(rng, len(rows)), 1: _values(rng, len(rows))})
    return edits.remove_rows(edits.exclude_rows(document, _rows(rng, n + 3)), _rows(rng, n + 3))


def bits(value):
    """Equal for two values only if every field is the same to the last bit."""
    if is_dataclass(value):
        return {field.name: bits(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.tobytes()
    if isinstance(value, tuple):
        return tuple(map(bits, value))
    return struct.pack("d", value) if isinstance(value, float) else value
