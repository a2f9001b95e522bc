"""Making a step's changes to a document, and capturing a document as such a change."""

from dataclasses import replace
from typing import Any

import numpy as np

from likeline.analysis import pins
from likeline.analysis.analysis import Analysis, analyse
from likeline.analysis.exploring import optimiser_path
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.limits import MOST_PINS
from likeline.document.table import NO_ROWS, DataColumn, DataTable, as_rows, union
from likeline.lessons.lesson import Change, LessonError, LessonTable
from likeline.storage import format
from likeline.storage.records import Setup

MOST_ROWS = 100_000
_PARTS = ("setup", "scene", "view")


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def _record(document: Document) -> dict[str, Any]:
    """With no rows, which is all that checking settings needs."""
    hollow = DataTable(
        tuple(DataColumn(column.name, np.empty(0)) for column in document.table.columns), NO_ROWS
    )
    return format.to_record(replace(document, table=hollow))


def _checked(document: Document, part: str, given: dict[str, Any]) -> Document:
    """Return a document with these settings and no rows, once it has passed the checks of a file."""
    try:
        return format.from_record(_merged(_record(document), {part: given}))
    except format.DocumentError as error:
        raise LessonError(str(error)) from error


def with_settings(change: Change, document: Document) -> Document:
    """Apply the part of a change that needs no fit, and return the document. Raises LessonError."""
    document = change.data.document if change.data else document
    if change.variables:
        variables = _checked(document, "variables", change.variables).variables
        document = edits.with_variables(document, **vars(variables))
    if change.setup:
        setup = Setup.of(_checked(document, "setup", change.setup).model)
        named = {name: getattr(setup, name) for name in change.setup}
        document = edits.set_model(document, **named)
    for part in ("scene", "view"):
        if given := getattr(change, part):
            document = replace(_checked(document, part, given), table=document.table)
    if max((*change.exclude, *(row for row, _, _ in change.move), 0)) > document.table.size:
        raise LessonError("It names a row that its data does not have.")
    if change.exclude:
        document = edits.exclude_rows(document, as_rows(change.exclude) - 1)
    return document


def changed(change: Change, document: Document, previous: Analysis | None = None) -> Document:
    """Raises LessonError. `previous` saves fitting again."""
    document = with_settings(change, document)
    if change.pin and (analysis := analyse(document, previous)).fit:
        pinned = (*document.pins, pins.as_pin(analysis, change.pin))
        document = replace(document, pins=pinned[-MOST_PINS:])
    for row, x, y in change.move:
        document = edits.move_point(document, row - 1, x, y)
    for x, y in change.add:
        document = _with_point(document, x, y)
    if change.my_line is not None:
        document = _with_my_line(analyse(document, previous), change.my_line)
    if change.optimise:
        document = optimiser_path.retraced(analyse(document, previous), document, change.optimise)
    return document


def _with_point(document: Document, x: float, y: float) -> Document:
    """Return the document with a step's own point. A step cannot give an error bar, so it has the median."""
    row, errors = document.table.size, document.variables.errors
    document = edits.add_point(document, x, y)
    if errors is None:
        return document
    others = document.table.columns[errors].values(row + 1)[-1000:]
    typical = np.median(others[others > 0]) if (others > 0).any() else 1.0
    return edits.with_cells(document, as_rows([row]), {errors: np.array([typical])})


def _with_my_line(analysis: Analysis, wanted: str | tuple[float, ...]) -> Document:
    line = analysis.template
    if line is None or (isinstance(wanted, tuple) and len(wanted) != len(line.theta)):
        return analysis.document  # the student has left no such curve to set
    if isinstance(wanted, tuple):
        line = line.with_theta(line.curve.from_parameters(np.array(wanted)))
    return edits.with_my_line(analysis.document, edits.as_my_line(line))


def capture(document: Document) -> Change:
    """A scene to hand out. Only the plotted columns go with it: the rest of a table may be private."""
    data = document.table
    rows, kept = data.rows(), list(dict.fromkeys(document.variables.every_column))
    if len(rows) > MOST_ROWS:
        raise LessonError(f"A lesson’s scene can have at most {MOST_ROWS:,} rows.")

    places = {index: place for place, index in enumerate(kept)}

    def copied(column: DataColumn) -> DataColumn:
        labels = enumerate(map(column.text, rows.tolist())) if column.kind == "text" else ()
        texts = {place: text for place, text in labels if text}
        return DataColumn(column.name, column.values(data.size)[rows], column.kind, texts, unit=column.unit)

    table = DataTable(
        tuple(copied(data.columns[index]) for index in kept),
        np.arange(1, len(rows) + 1),
        excluded=as_rows(np.flatnonzero(np.isin(rows, union(data.excluded, as_rows(list(data.set_aside)))))),
        credit=data.credit,
    )
    pinned = tuple(
        replace(pin, variables=pin.variables.renumbered(places))
        for pin in document.pins
        if set(pin.variables.every_column) <= set(kept)
    )
    bare = Document(table, document.variables.renumbered(places))
    usual = _record(bare)
    now = _record(replace(document, table=table, variables=bare.variables, pins=pinned))
    unusual = {part: {k: v for k, v in now[part].items() if v != usual[part][k]} for part in _PARTS}
    return Change(LessonTable(bare), setup=unusual["setup"], scene=unusual["scene"], view=unusual["view"])
