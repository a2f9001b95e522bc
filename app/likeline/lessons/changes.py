"""Making a step's changes to a document, and capturing a document as such a change."""

from dataclasses import replace
from typing import Any

import numpy as np

from likeline.analysis import optimiser_path, pins
from likeline.analysis.analysis import Analysis, analyse
from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import NO_ROWS, DataColumn, DataTable, as_rows, union
from likeline.lessons.lesson import Change, LessonError, LessonTable
from likeline.storage import format

MOST_ROWS = 100_000
_PARTS = ("variables", "setup", "scene", "view")


def _merged(old: Any, new: Any) -> Any:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return old | {key: _merged(old.get(key), value) for key, value in new.items()}


def _record(document: Document) -> dict[str, Any]:
    """With no rows, which is all that checking settings needs."""
    hollow = DataTable(
        tuple(DataColumn(column.name, np.empty(0)) for column in document.data.columns), NO_ROWS
    )
    return format.to_record(replace(document, data=hollow))


def _checked(document: Document, part: str, given: dict[str, Any]) -> dict[str, Any]:
    """These settings as values, once they have passed the checks of a document file."""
    try:
        whole = getattr(format.from_record(_merged(_record(document), {part: given})), part)
    except format.DocumentError as error:
        raise LessonError(str(error)) from error
    return {name: getattr(whole, name) for name in given}


def with_settings(change: Change, document: Document) -> Document:
    """The part of a change that needs no fit. Raises LessonError."""
    document = change.data.document if change.data else document
    setters = (edits.with_variables, edits.with_setup, edits.with_scene, edits.with_view)
    for part, setter in zip(_PARTS, setters, strict=True):
        if given := getattr(change, part):
            document = setter(document, **_checked(document, part, given))
    if max((*change.exclude, *(row for row, _, _ in change.move), 0)) > document.data.size:
        raise LessonError("It names a row that its data does not have.")
    if change.exclude:
        document = edits.exclude_rows(document, as_rows(change.exclude) - 1)
    return document


def changed(change: Change, document: Document, previous: Analysis | None = None) -> Document:
    """Raises LessonError. `previous` saves fitting again."""
    document = with_settings(change, document)
    if change.pin and (analysis := analyse(document, previous)).fit:
        pinned = (*document.scene.pins, pins.as_pin(analysis, change.pin))
        document = edits.with_scene(document, pins=pinned[-pins.MOST_PINS :])
    for row, x, y in change.move:
        document = edits.move_point(document, row - 1, x, y)
    for x, y in change.add:
        document = edits.add_point(document, x, y)
    if change.my_line is not None:
        document = _with_my_line(analyse(document, previous), change.my_line)
    if change.optimise:
        document = optimiser_path.retraced(analyse(document, previous), document, change.optimise)
    return document


def _with_my_line(analysis: Analysis, wanted: str | tuple[float, ...]) -> Document:
    line = analysis.template
    if line is None or (isinstance(wanted, tuple) and len(wanted) != len(line.theta)):
        return analysis.document  # the student has left no such curve to set
    if isinstance(wanted, tuple):
        line = line.with_theta(line.curve.from_parameters(np.array(wanted)))
    return edits.with_scene(analysis.document, my_line=edits.as_my_line(line), show_my_line=True)


def capture(document: Document) -> Change:
    """A scene to hand out. Only the plotted columns go with it: the rest of a table may be private."""
    data, scene = document.data, document.scene
    rows, kept = data.rows(), list(dict.fromkeys(document.variables.columns))
    if len(rows) > MOST_ROWS:
        raise LessonError(f"A lesson’s scene can have at most {MOST_ROWS:,} rows.")

    def renumbered(variables: Variables) -> Variables:
        return replace(
            variables,
            x=tuple(map(kept.index, variables.x)),
            y=kept.index(variables.y),
            errors=None if variables.errors is None else kept.index(variables.errors),
        )

    columns = (data.columns[index] for index in kept)
    table = DataTable(
        tuple(DataColumn(column.name, column.values(data.size)[rows], column.kind) for column in columns),
        np.arange(1, len(rows) + 1),
        excluded=as_rows(np.flatnonzero(np.isin(rows, union(data.excluded, as_rows(list(data.set_aside)))))),
        credit=data.credit,
    )
    pinned = tuple(
        replace(pin, variables=renumbered(pin.variables))
        for pin in scene.pins
        if set(pin.variables.columns) <= set(kept)
    )
    bare = Document(table, renumbered(document.variables))
    usual = _record(bare)
    now = _record(replace(bare, setup=document.setup, scene=replace(scene, pins=pinned), view=document.view))
    unusual = {part: {k: v for k, v in now[part].items() if v != usual[part][k]} for part in _PARTS[1:]}
    return Change(LessonTable(bare), setup=unusual["setup"], scene=unusual["scene"], view=unusual["view"])
