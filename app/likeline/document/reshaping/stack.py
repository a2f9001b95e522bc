"""Several y columns, stacked into one with a column that says where each value came from."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os.path import commonprefix

import numpy as np

from likeline.document import edits
from likeline.document.document import Document
from likeline.document.table import DataColumn, as_rows
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import SpecError

MOST_SERIES = 100


def series_candidates(document: Document) -> list[int]:
    """Return the columns that could be y: those of its kind that have no other role."""
    columns, variables = document.table.columns, document.variables
    taken = {*variables.columns, *(column.errors for column in columns)} - {variables.y}
    return [
        i for i, column in enumerate(columns) if column.kind == columns[variables.y].kind and i not in taken
    ]


def stack_columns(document: Document, series: Sequence[int], *, grouped: bool = True) -> Document:
    """Return the document with a row for each value of these columns, plotted as y in a group each.

    Unless `grouped`, they are replicates, with one curve and drawn as means. The other columns are
    repeated as plain values, and blank cells get no row. Raises SpecError.
    """
    from likeline.tables.columns.texts import Texts  # not at launch: it compiles many patterns

    table, variables = document.table, document.variables
    stacked = [table.columns[index] for index in series]
    _check(document, series)
    rows = table.rows()

    def side_by_side(columns: Sequence[int | None]) -> Array:
        gap = np.full(len(rows), np.nan)
        return np.column_stack(
            [gap if i is None else table.columns[i].values(table.size)[rows] for i in columns]
        )

    cells = side_by_side(series)
    filled = ~np.isnan(cells)
    place, which = np.nonzero(filled)
    source = rows[place]
    errors = [
        variables.errors if index == variables.y and variables.has_error_bars else column.errors
        for index, column in zip(series, stacked, strict=True)
    ]
    if None in errors and any(index is not None for index in errors):
        raise SpecError(
            f"“{stacked[errors.index(None)].name}” has no uncertainty. Give one to each column or to none."
        )
    kept = [
        index
        for index in range(len(table.columns))
        if index in variables.x or index not in (*series, *errors)
    ]
    places = {old: new for new, old in enumerate(kept)}

    def repeated(column: DataColumn) -> DataColumn:
        worded = np.flatnonzero(np.isin(source, list(column.texts))).tolist()
        texts = {row: text for row in worded if (text := column.text(int(source[row])))}
        own = None if column.errors is None else places.get(column.errors)
        values = column.values(table.size)[source]
        return DataColumn(
            column.name, values, column.kind, texts, column.question, unit=column.unit, errors=own
        )

    columns = [repeated(table.columns[index]) for index in kept]
    name, unit, labels = _names(stacked)
    group, y = len(columns), len(columns) + 1
    texts = Texts([(np.arange(len(which)), np.array([label.encode() for label in labels])[which])])
    columns.append(
        DataColumn(edits.unused_name("Series", columns), np.full(len(source), np.nan), "text", texts)
    )
    question = next((column.question for column in stacked if column.question), None)
    columns.append(
        DataColumn(edits.unused_name(name, columns), cells[filled], stacked[0].kind, {}, question, unit=unit)
    )
    if None not in errors:
        columns[y] = replace(columns[y], errors=y + 1)
        columns.append(
            DataColumn(edits.unused_name(edits.error_name(columns[y]), columns), side_by_side(errors)[filled])
        )
    aside = np.flatnonzero(np.isin(source, list(table.set_aside))).tolist()
    altered = len(table.altered([*variables.x, *series]))
    long = replace(
        table,
        columns=tuple(columns),
        lines=table.lines_of(rows)[place],
        added=0,
        removed=as_rows([]),
        excluded=np.flatnonzero(np.isin(source, table.excluded)),
        set_aside={row: table.set_aside[int(source[row])] for row in aside},
        notes=(
            *table.notes,
            *["Some values were changed by hand before the columns were stacked."] * (altered > 0),
        ),
    )
    chosen = replace(
        variables.renumbered(places | {variables.y: y}),
        errors=columns[y].errors,
        group=group if grouped else None,
    )
    if None not in errors and not variables.has_error_bars:
        chosen = replace(chosen, errors_are="known")
    after = edits.with_display(edits.on_new_axes(document), unknowns=())
    after = after if grouped else edits.with_display(after, replicates="sd", residuals="none", bells=False)
    return replace(after, table=long, variables=chosen, pins=())


def _check(document: Document, series: Sequence[int]) -> None:
    columns = document.table.columns
    if not 2 <= len(set(series)) == len(series) <= MOST_SERIES:
        raise SpecError(f"Choose from 2 to {MOST_SERIES} different y columns.")
    for index in series:
        if columns[index].kind == "text" or index in document.variables.x:
            fault = "holds text" if columns[index].kind == "text" else "is x"
            raise SpecError(f"The column “{columns[index].name}” {fault}, so it cannot be a y.")


def _names(columns: Sequence[DataColumn]) -> tuple[str, str, list[str]]:
    """Return the name and unit that the columns share, and a label for each: rate A and rate B give rate."""
    stems, units = zip(*(column.name_and_unit for column in columns), strict=True)
    has_one_unit = len(set(units)) == 1 and len(set(stems)) == len(stems)
    labels = list(stems) if has_one_unit else [column.name for column in columns]
    shared = re.sub(r"[^\s_.:,-]*$", "", commonprefix(labels))  # noqa: RUF071
    name, rests = shared.rstrip(" _.:,-"), [label.removeprefix(shared) for label in labels]
    is_named = bool(name) and all(rests) and not all(map(str.isdecimal, rests))
    return name if is_named else "Value", units[0] * has_one_unit, rests if is_named else labels
