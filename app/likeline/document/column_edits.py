"""Edits that define and remove columns, and that give them uncertainties. All raise SpecError."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from likeline.document import computed, edits
from likeline.document.document import Document
from likeline.document.table import DataColumn, ErrorRule
from likeline.stats.base.failure import SpecError
from likeline.tables.cells.typed import TypedValueError, read_typed
from likeline.text.words import listed

MOST_COMPUTED = 200

_ROOT_N = re.compile(r"(?i)√ ?n?|sqrt(?: ?n|\(n\))?|counts?|poisson")


def short_names(columns: computed.Columns) -> dict[str, str]:
    """Return the columns' names by what may be typed for them: `t` for `t (s)`, if it is the only t."""
    stems = [column.name_and_unit[0] for column in columns]
    names = {column.name for column in columns}
    pairs = zip(stems, columns, strict=True)
    return {stem: column.name for stem, column in pairs if stem not in names and stems.count(stem) == 1}


def definition(columns: computed.Columns, index: int) -> str:
    """Return how a computed column is worked out, as "T = t10/10"; "" for a measured one."""
    column, rule = columns[index], columns[index].error_rule
    if rule:
        return f"{column.name} = {uncertainty_text(columns, rule.of)}"
    short = {name: stem for stem, name in short_names(columns).items()}
    return column.formula and f"{column.name} = {computed.respelt(column.formula, short)}"


def define_column(document: Document, text: str, index: int | None = None) -> tuple[Document, int]:
    """Return the document with the column that "T = t10/10" defines, and that column's place.

    A formula alone names itself. It replaces the computed column at `index`, or else one of the same name.
    """
    from likeline.stats.expression.parser import parse_expression
    from likeline.stats.expression.tokens import expression_tokens, right_side_start

    start, table = right_side_start(text), document.table
    formula = text[start:].strip()
    name = " ".join(re.sub("[{}]", "", text[: max(start - 1, 0)]).split())
    name = name or re.sub(r"\^2(?![\d.])", "²", re.sub("[{}]", "", formula))
    names = [column.name for column in table.columns]
    if name in names and names.index(name) != index:
        if index is not None or not table.columns[names.index(name)].formula:
            raise SpecError(f"There is a column called “{name}” already. Give the new one another name.", 0)
        index = names.index(name)
    stems = {
        stem: full
        for stem, full in short_names(table.columns).items()
        if index is None or full != names[index]
    }
    # Naming itself passes here, to be refused below as the circle that it is.
    itself = [name for token in expression_tokens(formula) if start and token.text.strip("{}") == name]
    parse_expression(text, [*names, *stems, *itself], "column", start)
    if index is None:
        if sum(column.is_computed for column in table.columns) >= MOST_COMPUTED:
            raise SpecError(f"A table can have at most {MOST_COMPUTED} computed columns.")
        document, index = edits.add_column(document, name), len(names)
    columns = list(with_bars_as_uncertainties(document).table.columns)
    columns[index] = replace(columns[index], formula=computed.respelt(formula, stems))
    after = edits.rename_column(_settled(document, columns, [index]), index, name)
    return after, [column.name for column in after.table.columns].index(name)


def with_bars_as_uncertainties(document: Document) -> Document:
    """Return the document with the error bars that are plotted as their columns' uncertainties."""
    variables, columns = document.variables, list(document.table.columns)
    bars = {variables.x[0]: variables.x_errors, variables.y: variables.errors}
    for index, errors in bars.items() if variables.has_error_bars else ():
        if columns[index].errors is None:
            columns[index] = replace(columns[index], errors=errors)
    return replace(document, table=replace(document.table, columns=tuple(columns)))


def read_uncertainty(text: str, index: int, decimal_mark: str = ".") -> ErrorRule | None:
    """Return the rule that "0.5", "2%" or "√N" gives the column at `index`, or None for other text."""
    text = text.strip().removeprefix("±").strip()
    if _ROOT_N.fullmatch(text):
        return ErrorRule(index, "sqrt")
    if not re.fullmatch(r"[-+−]?[\d.,]+(?:[eE][-+]?\d+)? ?%?", text):
        return None
    try:
        size = read_typed(text.removesuffix("%"), "number", decimal_mark.strip(".") + ".")
    except TypedValueError as cause:
        raise SpecError(f"“{text}” was not taken: {cause}") from cause
    if size <= 0:
        raise SpecError(f"An uncertainty must be above zero, and {text} is not.")
    return ErrorRule(index, "percent" if text.endswith("%") else "constant", size)


def uncertainty_text(columns: computed.Columns, index: int) -> str:
    """Return a column's uncertainty in words, or "" if it has none."""
    errors = columns[index].errors
    if errors is None:
        return ""
    rule, (name, unit) = columns[errors].error_rule, columns[index].name_and_unit
    if rule is None or rule.of != index:
        return columns[errors].name
    if rule.kind == "propagated":
        sources = computed.uncertain_sources(columns, index)
        return f"propagated from {listed([columns[one].name_and_unit[0] for one in sources])}"
    texts = {"constant": f"{rule.size:.15g} {unit}", "percent": f"{rule.size:.15g}% of {name}"}
    return texts.get(rule.kind, f"√{name}").strip()


def set_uncertainty(document: Document, index: int, given: ErrorRule | int | None) -> Document:
    """Return the document with a column's uncertainty set to a rule, to another column, or to none.

    With none, a computed column takes what is propagated from its sources.
    """
    columns = list(document.table.columns)
    if columns[index].error_rule:
        raise SpecError(f"The column “{columns[index].name}” is an uncertainty, and takes none of its own.")
    if given == index:
        raise SpecError(f"The column “{columns[index].name}” cannot be its own uncertainty.")
    for column in (columns[one] for one in (index, given) if isinstance(one, int)):
        if column.kind == "text":
            raise SpecError(f"The column “{column.name}” holds text, not numbers.")
    if isinstance(given, ErrorRule):
        _give_rule(columns, given)
    else:
        columns[index] = replace(columns[index], errors=given)
    return _settled(document, columns, [index])


def _give_rule(columns: list[DataColumn], rule: ErrorRule) -> None:
    """Point a column at error bars that follow this rule, in the column that held its last rule if any."""
    owner = columns[rule.of]
    place = next((i for i, c in enumerate(columns) if c.error_rule and c.error_rule.of == rule.of), None)
    if place is None:
        place, name = len(columns), edits.unused_name(edits.error_name(owner), columns)
        columns.append(DataColumn(name, np.full(len(owner.base), np.nan)))
    columns[place] = replace(columns[place], error_rule=rule)
    columns[rule.of] = replace(owner, errors=place)


def _settled(document: Document, columns: list[DataColumn], redefined: Collection[int]) -> Document:
    """Return the document with these columns, their propagated errors, and the error bars that follow."""
    for index in [index for index, column in enumerate(columns) if column.formula]:
        if not computed.has_own_uncertainty(columns, index):
            columns[index] = replace(columns[index], errors=None)
            if computed.uncertain_sources(columns, index):
                _give_rule(columns, ErrorRule(index, "propagated"))
    rules = {index: column.error_rule for index, column in enumerate(columns) if column.error_rule}
    before, variables = document.table.columns, document.variables
    new = [index for index, rule in rules.items() if index >= len(before) or before[index].error_rule != rule]
    table = computed.recomputed(replace(document.table, columns=tuple(columns)), [*redefined, *new])
    document = replace(document, table=table)
    changed = {i for i in (*variables.x, variables.y) if before[i].errors != columns[i].errors}
    if variables.y in changed or (variables.y in redefined and not columns[variables.y].formula):
        kind = "known" if variables.errors_are == "weights" else variables.errors_are
        document = edits.with_variables(document, errors=columns[variables.y].errors, errors_are=kind)
    if variables.x[0] in changed or (variables.x[0] in redefined and not columns[variables.x[0]].formula):
        document = edits.with_variables(document, x_errors=edits.x_errors_due(document))
    needed = {*document.variables.every_column, *(column.errors for column in columns)}
    needed.update(one for index in range(len(columns)) for one in computed.operands(columns, index))
    unused = [index for index in rules if index not in needed]
    return _without(document, unused) if unused else document


def remove_column(document: Document, index: int) -> Document:
    """Return the document without a column. If it was x or y, the nearest column takes its place."""
    columns, variables = list(document.table.columns), document.variables
    for owner in [one for one, column in enumerate(columns) if column.errors == index]:
        if not computed.has_own_uncertainty(columns, owner):
            raise SpecError(
                f"“{columns[index].name}” is {uncertainty_text(columns, owner)}. "
                "Remove that uncertainty instead."
            )
        columns[owner] = replace(columns[owner], errors=None)
    gone = [
        one for one, c in enumerate(columns) if one == index or (c.error_rule and c.error_rule.of == index)
    ]
    if plotted := set(gone).intersection((*variables.x, variables.y)) - {index}:
        raise SpecError(
            f"“{columns[min(plotted)].name}” is plotted, and would go too. Plot another column first."
        )
    if index in (*variables.x, variables.y):
        usable = (one for one, c in enumerate(columns) if c.kind != "text" and not c.error_rule)
        others = (*computed.operands(columns, index), *usable)
        spare = next((one for one in others if one != index and one not in variables.columns), None)
        x = tuple(one for one in variables.x if one != index)
        if spare is None and (not x or index == variables.y):
            raise SpecError(f"“{columns[index].name}” is plotted, and no other column can take its place.")
        y = spare if index == variables.y else variables.y
        document = edits.with_variables(document, x=x or (spare,), y=y)
    document = _without(replace(document, table=replace(document.table, columns=tuple(columns))), gone)
    columns = list(document.table.columns)
    return _settled(document, columns, [one for one, column in enumerate(columns) if column.error_rule])


def _without(document: Document, gone: Collection[int]) -> Document:
    """Return the document without these columns, and with every later one's number mended."""
    columns = document.table.columns
    kept = [index for index in range(len(columns)) if index not in gone]
    for index in kept:
        if used := set(computed.operands(columns, index)) & set(gone):
            raise SpecError(
                f"“{columns[index].name}” is computed from “{columns[min(used)].name}”. "
                "Change or remove it first."
            )
    places = {old: new for new, old in enumerate(kept)}
    table = replace(document.table, columns=tuple(columns[index].renumbered(places) for index in kept))
    pins = document.pins_renumbered(places)
    return replace(document, table=table, variables=document.variables.renumbered(places), pins=pins)
