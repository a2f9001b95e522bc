"""Carrying a document's model and settings over to its file, read again with other options."""

from collections.abc import Sequence
from dataclasses import replace

from likeline.document import edits
from likeline.document.document import Document, Variables, Viewport
from likeline.document.table import DataTable


def matching_column(table: DataTable, index: int, names: Sequence[str]) -> int | None:
    """Return the place among `names` of a column of `table`: by its name or, if renamed, by its place."""
    name, old_names = table.columns[index].name, {column.name for column in table.columns}
    if name in names:
        return names.index(name)
    return index if len(names) == len(table.columns) and names[index] not in old_names else None


def _moved(variables: Variables, places: Sequence[int | None]) -> Variables | None:
    """Return the same variables at their new places, or None if one of them has gone."""
    found = [place for index in variables.columns if (place := places[index]) is not None]
    if len(found) < len(variables.columns):
        return None
    count, has_errors = len(variables.x), variables.errors is not None
    return replace(
        variables, x=tuple(found[:count]), y=found[count], errors=found[-1] if has_errors else None
    )


def carried_over(document: Document, table: DataTable, chosen: Variables) -> tuple[Document, list[str]]:
    """Return the document with this table, and the names of further predictors that the table lacks.

    Of `chosen`, only the first x, the y and the error column count.
    """
    names, before = [column.name for column in table.columns], document.variables
    places = [matching_column(document.table, index, names) for index in range(len(document.table.columns))]
    matches = (places[index] for index in before.x[1:])
    further = [place for place in matches if place is not None and place not in chosen.columns]
    variables = replace(before, x=(chosen.x[0], *further), y=chosen.y, errors=chosen.errors)
    pins = tuple(
        replace(pin, variables=moved) for pin in document.pins if (moved := _moved(pin.variables, places))
    )
    # The same columns may now hold other numbers, so nothing that was placed among the old ones stays.
    after = replace(
        edits.with_display(edits.without_candidates(document), predict_at=None),
        table=table,
        variables=variables,
        pins=pins,
        viewport=Viewport(panel=document.viewport.panel),
    )
    if variables.errors is not None and before.errors is None:
        after = edits.without_conflicts(edits.set_model(after, sigma=None))
    lost = [document.table.columns[index].name for index in before.x[1:] if places[index] is None]
    return edits.follow_parameters(document, after), lost
