"""Every way to change a document. Each takes a document and gives a new one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from likeline.document.document import (
    Document,
    MyLine,
    OptimiserSettings,
    SamplingSettings,
    Scene,
    Setup,
    Transform,
    Variables,
    Viewport,
)
from likeline.document.table import DataColumn, DataTable, as_rows, union, without
from likeline.document.transforms import TRANSFORMS
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.noise.registry import parse_noise

TRAIL_LENGTH = 120


def with_data(document: Document, **changes: Any) -> Document:
    return replace(document, data=replace(document.data, **changes))


def with_scene(document: Document, **changes: Any) -> Document:
    return replace(document, scene=replace(document.scene, **changes))


def with_view(document: Document, **changes: Any) -> Document:
    return replace(document, view=replace(document.view, **changes))


def with_setup(document: Document, **changes: Any) -> Document:
    before = document.setup
    if changes.get("curve", before.curve) != before.curve:
        changes = {"starts": (), "held": (), **changes}
    after = replace(before, **changes)
    if _coordinates(before) != _coordinates(after):
        document = _without_candidates(document)
    return replace(document, setup=after)


def _coordinates(setup: Setup) -> object:
    """What gives a list of parameters its meaning."""
    return setup.curve, parse_noise(setup.noise).link.name, [name for name, _ in setup.held]


def with_noise(document: Document, spec: str) -> Document:
    """A new kind of noise. A given scale, error bars or a transform of y go if they cannot apply to it."""
    if parse_noise(spec).discrete:
        document = with_variables(with_setup(document, sigma=None), errors=None, y_transform="none")
    return with_setup(document, noise=spec)


def with_variables(document: Document, **changes: Any) -> Document:
    before = document.variables
    after = replace(before, **changes)
    if (after.errors, after.errors_are) != (before.errors, before.errors_are):
        document = with_setup(document, sigma=None)  # error bars take the place of a given noise scale
    if replace(after, errors=before.errors, errors_are=before.errors_are) != before:
        document = with_scene(_without_candidates(document), predict_at=None)
        document = replace(document, view=Viewport(panel=document.view.panel))
    return replace(document, variables=after)


def _without_candidates(document: Document) -> Document:
    """Forget parameters that mean nothing once the curve or the axes have changed."""
    scene = document.scene
    return with_scene(
        document,
        my_line=None,
        descent=OptimiserSettings(scene.descent.method),
        sampling=SamplingSettings(scene.sampling.source, seed=scene.sampling.seed),
    )


def with_cells(document: Document, rows: Indices, cells: Mapping[int, Array]) -> Document:
    """Set these rows of each given column. NaN blanks a cell."""
    columns = list(document.data.columns)
    for index, values in cells.items():
        columns[index] = columns[index].with_values(rows, values)
    return with_data(document, columns=tuple(columns))


def add_rows(document: Document, count: int) -> Document:
    """Blank rows at the end; the first is number `document.data.size`."""
    return with_data(document, added=document.data.added + count)


def add_column(document: Document, name: str, value: float = np.nan) -> Document:
    data = document.data
    column = DataColumn(_unused(name, data.columns), np.full(len(data.lines), value))
    if data.added and not np.isnan(value):
        column = column.with_values(np.arange(len(data.lines), data.size), np.full(data.added, value))
    return with_data(document, columns=(*data.columns, column))


def rename_column(document: Document, index: int, name: str) -> Document:
    columns = list(document.data.columns)
    column = columns.pop(index)
    columns.insert(index, replace(column, name=_unused(name.strip() or column.name, columns)))
    return with_data(document, columns=tuple(columns))


def _unused(name: str, columns: tuple[DataColumn, ...] | list[DataColumn]) -> str:
    taken = {column.name for column in columns}
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(choice for choice in (name, *numbered) if choice not in taken)


def _untransformed(transform: Transform, plotted: float, was: float) -> Array:
    with np.errstate(all="ignore"):
        value = TRANSFORMS[transform].inverse(np.array([plotted]))
    # Squaring loses the sign, so a moved point keeps the one that it had.
    return -value if transform == "square" and was < 0 else value


def move_point(document: Document, row: int, x: float | None, y: float | None) -> Document:
    """Put a row where x and y are plotted. None leaves that one as it is."""
    variables, columns = document.variables, document.data.columns
    axes = [(variables.x[0], variables.x_transform, x), (variables.y, variables.y_transform, y)]
    cells = {
        column: _untransformed(transform, value, columns[column].value(row))
        for column, transform, value in axes
        if value is not None
    }
    if not all(np.isfinite(value[0]) for value in cells.values()):
        return document
    return with_cells(document, as_rows([row]), cells)


def add_point(document: Document, x: float, y: float) -> Document:
    """A new row, with an error bar or weight like the others'."""
    row, errors = document.data.size, document.variables.errors
    document = move_point(add_rows(document, 1), row, x, y)
    if errors is None:
        return document
    others = document.data.columns[errors].values(row + 1)[-1000:]
    typical = np.median(others[others > 0]) if (others > 0).any() else 1.0
    return with_cells(document, as_rows([row]), {errors: np.array([typical])})


def set_error_bar(document: Document, row: int, plotted: float) -> Document:
    variables = document.variables
    assert variables.errors is not None
    y = np.array([document.data.columns[variables.y].value(row)])
    with np.errstate(all="ignore"):
        error = plotted / np.abs(TRANSFORMS[variables.y_transform].slope(y))
    return with_cells(document, as_rows([row]), {variables.errors: error})


def add_error_bars(document: Document, size: float) -> Document:
    """A new column of equal error bars, to be dragged or typed over. Being made up, they are not "known"."""
    document = add_column(document, "error bar", size)
    return with_variables(document, errors=len(document.data.columns) - 1, errors_are="rescaled")


def remove_rows(document: Document, rows: Indices) -> Document:
    data = document.data
    columns = tuple(column.without_edits(rows) for column in data.columns)  # or they would pile up for ever
    return with_data(
        document, columns=columns, removed=union(data.removed, rows), excluded=without(data.excluded, rows)
    )


def exclude_rows(document: Document, rows: Indices) -> Document:
    return with_data(document, excluded=union(document.data.excluded, rows))


def include_rows(document: Document, rows: Indices) -> Document:
    """Fit these rows again, whether the user or the reader had left them out."""
    data = document.data
    still_aside = without(as_rows(list(data.set_aside)), rows)
    set_aside = {int(row): data.set_aside[int(row)] for row in still_aside}
    return with_data(document, excluded=without(data.excluded, rows), set_aside=set_aside)


def toggle_excluded(document: Document, rows: Indices) -> Document:
    """Exclude the rows, or bring them back if none of them is fitted."""
    data = document.data
    if len(without(without(rows, data.excluded), as_rows(list(data.set_aside)))):
        return exclude_rows(document, rows)
    return include_rows(document, rows)


def clear(document: Document) -> Document:
    """An empty plot with the same model."""
    scene, defaults = document.scene, Scene()
    fresh = replace(defaults, residuals=scene.residuals, bells=scene.bells, best_fit=scene.best_fit)
    setup = (
        document.setup
        if len(document.variables.x) == 1
        else replace(document.setup, curve="line", prior=None)
    )
    empty = DataTable.from_values({"x": [], "y": []})
    return Document(empty, Variables(), setup, fresh, Viewport(panel=document.view.panel))


def as_my_line(candidate: FittedCurve) -> MyLine:
    return MyLine(tuple(candidate.theta.tolist()), candidate.curve.scaling)
