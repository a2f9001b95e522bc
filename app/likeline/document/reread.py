"""Carrying a document's model and settings over to its file read again, or to another like it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from likeline.document import edits
from likeline.document.column_edits import define_column, set_uncertainty
from likeline.document.computed import formula_chain, has_own_uncertainty, operands, respelt
from likeline.document.document import Document, Variables, Viewport
from likeline.document.table import DataTable
from likeline.stats.base.failure import SpecError
from likeline.text.words import listed

_KINDS = {"number": "numbers", "date": "dates", "text": "text"}


def matching_column(table: DataTable, index: int, names: Sequence[str]) -> int | None:
    """Return the place among `names` of a column of `table`: by its name or, if renamed, by its place."""
    name, old_names = table.columns[index].name, {_folded(column.name) for column in table.columns}
    if name in names:
        return names.index(name)
    if len(alike := [place for place, other in enumerate(names) if _folded(other) == _folded(name)]) == 1:
        return alike[0]
    return index if len(names) == len(table.columns) and _folded(names[index]) not in old_names else None


def _folded(name: str) -> str:
    return "".join(name.casefold().split())


def _with_definitions(document: Document, table: DataTable) -> tuple[DataTable, dict[int, int]]:
    """Return the table with the document's computed columns and uncertainties, and each column's new place.

    A column that the table lacks has no place, nor has any that is computed from it.
    """
    old, names = document.table.columns, [column.name for column in table.columns]
    measured = [index for index, column in enumerate(old) if not column.is_computed]
    as_read = replace(document.table, columns=tuple(old[index] for index in measured))
    matches = {index: matching_column(as_read, place, names) for place, index in enumerate(measured)}
    places = {index: place for index, place in matches.items() if place is not None}
    after = Document(table)
    for index in dict.fromkeys(one for last in range(len(old)) for one in formula_chain(old, last)):
        if old[index].formula and places.keys() >= set(operands(old, index)):
            now_called = {
                old[one].name: after.table.columns[places[one]].name for one in operands(old, index)
            }
            with suppress(SpecError):
                text = f"{{{old[index].name}}} = {respelt(old[index].formula, now_called)}"
                after, places[index] = define_column(after, text)
    for index, place in places.items():
        if (errors := old[index].errors) is not None and has_own_uncertainty(old, index):
            rule = old[errors].error_rule
            with suppress(SpecError):
                after = set_uncertainty(after, place, replace(rule, of=place) if rule else places.get(errors))
    for index, column in enumerate(old):
        owner = places.get(column.error_rule.of) if column.error_rule else None
        if owner is not None and (errors := after.table.columns[owner].errors) is not None:
            places[index] = errors
    return after.table, places


def carried_over(document: Document, table: DataTable, chosen: Variables) -> tuple[Document, list[str]]:
    """Return the document with this table, and the names of the further columns that it loses.

    Of `chosen`, only the first x, the y and the error column count, and none in place of a computed one.
    """
    before, old = document.variables, document.table.columns
    table, places = _with_definitions(document, table)

    def kept(index: int | None) -> int | None:
        return places.get(index) if index is not None and old[index].is_computed else None

    x, y = kept(before.x[0]) or chosen.x[0], kept(before.y) or chosen.y
    errors = chosen.errors
    if errors is None and y == places.get(before.y):
        errors = kept(before.errors)
    matches = (places.get(index) for index in before.x[1:])
    further = [place for place in matches if place is not None and place not in (x, y, errors)]
    variables = replace(before, x=before.x[:1]).renumbered({before.x[0]: x, before.y: y} | places)
    variables = replace(variables, x=(x, *further), y=y, errors=errors)
    if chosen.group is not None:
        variables = replace(variables, group=chosen.group)
    if x != places.get(before.x[0]):
        variables = replace(variables, fit_range=(None, None), x_errors=None)
    pins = document.pins_renumbered(places)
    # The same columns may now hold other numbers, so nothing that was placed among the old ones stays.
    after = replace(edits.on_new_axes(document), table=table, variables=variables, pins=pins)
    if variables.errors is not None and before.errors is None:
        after = edits.without_conflicts(edits.set_model(after, sigma=None))
    wanted = (
        *before.x[1:],
        *(test.column for test in before.filters),
        *(i for i, c in enumerate(old) if c.formula),
    )
    lost = [old[index].name for index in dict.fromkeys(wanted) if index not in places]
    return edits.follow_parameters(document, after), lost


def fitted_like(template: Document, table: DataTable) -> Document:
    """Return another file's table under the template's columns, model and display. Raises SpecError.

    What belongs to the template's own rows stays behind: edits, exclusions, my line and pins.
    """
    old, notes = template.table.columns, list(table.notes)
    table, places = _with_definitions(template, table)
    used = template.variables.every_column
    sources = (one for index in used for one in formula_chain(old, index))
    for index in sorted(dict.fromkeys((*sources, *used)), key=lambda one: old[one].is_computed):
        was = old[index]
        if index not in places:
            names = listed(f"“{column.name[:40]}”" for column in table.columns[:12] if not column.is_computed)
            raise SpecError(f"There is no column “{was.name}”. The columns are {names}.")
        now = table.columns[places[index]]
        units = was.name_and_unit[1], now.name_and_unit[1]
        if all(units) and units[0] != units[1]:
            raise SpecError(f"The column “{now.label}” is in other units than “{was.label}”.")
        if now.kind != was.kind and not now.question:
            raise SpecError(f"The column “{now.name}” holds {_KINDS[now.kind]}, not {_KINDS[was.kind]}.")
        if _folded(now.name) != _folded(was.name) and not was.is_computed:
            notes.append(f"“{now.name}” is taken for “{was.name}”, as it stands in the same place.")
    return replace(
        edits.without_candidates(template),
        table=replace(table, notes=tuple(notes)),
        variables=template.variables.renumbered(places),
        pins=(),
        viewport=Viewport(panel=template.viewport.panel),
    )


def template_for(document: Document, names: Sequence[str]) -> Document | None:
    """Return what a new file with these columns takes over from the document; None if its columns differ.

    That is the columns' roles, the model and the display, without what speaks of the old rows.
    """
    table, shown = document.table, document.display
    if not table.measured or [one.name for one in table.columns if not one.is_computed] != list(names):
        return None
    figure = replace(shown.figure, title=None, box_at=None)
    display = replace(shown, figure=figure, best_fit=True, show_my_line=False, unknowns=())
    return replace(document, display=display, pins=())
