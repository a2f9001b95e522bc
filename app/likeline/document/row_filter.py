"""Which rows the fit range and the filters let into a fit, and how they are put in words."""

import operator
import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from likeline.document.document import Relation, RowFilter, Variables
from likeline.document.levels import MISSING, label_of, levels_of
from likeline.document.table import DataColumn, DataTable
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.base.failure import SpecError
from likeline.tables.cells.typed import TypedValueError, read_typed
from likeline.text.words import listed

Mask = NDArray[np.bool_]

_COMPARE = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
_TYPED: dict[str, Relation] = {"!=": "≠", "<>": "≠", "<=": "≤", ">=": "≥", "==": "="}
_TYPED |= {"=": "=", "≠": "≠", "<": "<", "≤": "≤", ">": ">", "≥": "≥"}
_RELATION = re.compile("|".join(_TYPED))
_MOST_LISTED = 8
_ROUNDING = 4 * np.finfo(float).eps


def _compare(values: Array, relation: Relation, limit: float) -> Mask:
    """Compare, taking a computed 0.1·3 to be 0.3. A gap passes no test."""
    slack = _ROUNDING * abs(limit)
    if relation in ("=", "≠"):
        return np.abs(values - limit) <= slack if relation == "=" else np.abs(values - limit) > slack
    passed: Mask = _COMPARE[relation](values, limit + (slack if relation in ("≤", ">") else -slack))
    return passed


def _passes(table: DataTable, test: RowFilter, rows: Indices | None) -> Mask:
    column = table.columns[test.column]
    if not isinstance(test.value, str):
        return _compare(
            column.values(table.size) if rows is None else column.at(rows), test.relation, test.value
        )
    levels = levels_of(column, table.size)
    codes = levels.codes if rows is None else levels.codes[rows]
    code = levels.labels.index(test.value) if test.value in levels.labels else len(levels.labels)
    passed: Mask = codes == code if test.relation == "=" else (codes != code) & (codes != MISSING)
    return passed


def _conditions(variables: Variables) -> Iterator[list[RowFilter]]:
    """Yield lists of filters. A row must pass one of each: equalities on a column are alternatives."""
    equalities = [test for test in variables.filters if test.relation == "="]
    column = operator.attrgetter("column")
    yield from (list(tests) for _, tests in groupby(sorted(equalities, key=column), column))
    yield from ([test] for test in variables.filters if test.relation != "=")


def passes_filters(table: DataTable, variables: Variables, rows: Indices | None = None) -> Mask:
    """Return whether each of these rows, or of all, passes the filters."""
    passed = np.ones(table.size if rows is None else len(rows), bool)
    for tests in _conditions(variables):
        passed &= np.any([_passes(table, test, rows) for test in tests], axis=0)
    return passed


def outside_range(table: DataTable, variables: Variables, rows: Indices | None = None) -> Mask:
    """Return whether each of these rows, or of all, has an x beyond the fit range."""
    outside = np.zeros(table.size if rows is None else len(rows), bool)
    low, high = variables.fit_range
    if low is not None:
        outside |= _passes(table, RowFilter(variables.x[0], "<", low), rows)
    if high is not None:
        outside |= _passes(table, RowFilter(variables.x[0], ">", high), rows)
    return outside


def is_selected(table: DataTable, variables: Variables, rows: Indices | None = None) -> Mask:
    """Return whether each of these rows, or of all, is in the fit range and passes the filters."""
    return passes_filters(table, variables, rows) & ~outside_range(table, variables, rows)


def _amount(column: DataColumn, value: float | str) -> str:
    return value if isinstance(value, str) else label_of(column, value).replace("-", "−", value < 0)


def range_text(table: DataTable, variables: Variables) -> str:
    """Return the fit range as "t ≥ 70 s" or "10 ≤ t ≤ 70 s", or "" if there is none."""
    column = table.columns[variables.x[0]]
    name, unit = column.name_and_unit
    low, high = (None if end is None else _amount(column, end) for end in variables.fit_range)
    if high is None:
        return "" if low is None else f"{name} ≥ {low} {unit}".rstrip()
    return (f"{low} ≤ " if low else "") + f"{name} ≤ {high} {unit}".rstrip()


def filter_text(table: DataTable, *alternatives: RowFilter) -> str:
    """Return filters on one column as "state = treated" or "dose = 1 or 2 mg"."""
    column = table.columns[alternatives[0].column]
    name, unit = (column.name, "") if column.kind == "text" else column.name_and_unit
    values = " or ".join(_amount(column, test.value) for test in alternatives)
    return f"{name} {alternatives[0].relation} {values} {unit}".rstrip()


def selection_text(table: DataTable, variables: Variables) -> str:
    """Return the fit range and the filters in words, or "" if every row may be fitted."""
    texts = [range_text(table, variables), *(filter_text(table, *tests) for tests in _conditions(variables))]
    return " and ".join(filter(None, texts))


def read_value(column: DataColumn, text: str, decimal_marks: str = ".") -> float:
    """Return a typed number or date as a value of this column. Raises SpecError."""
    text = text.strip()
    try:
        return read_typed(text, column.kind, decimal_marks)
    except TypedValueError as cause:
        value = _in_other_words(column, text)
        if value is None:
            raise SpecError(f"“{text[:40]}” is no value of the column “{column.name}”: {cause}") from cause
        return value


def _in_other_words(column: DataColumn, text: str) -> float | None:
    """Return the number that the reader made of a time such as 1:30, or of a word such as yes."""
    # Not at launch: they compile many patterns.
    from likeline.tables.cells.cells import parse_cell
    from likeline.tables.cells.patterns import SECONDS_A_DAY
    from likeline.tables.cells.vocabulary import YES_AND_NO

    if column.unit == "s" and ":" in text and (days := parse_cell(text, "date")) is not None:
        return round(days * SECONDS_A_DAY / (60 if re.fullmatch(r"\d+:\d+", text) else 1), 9)
    pairs = YES_AND_NO if column.kind == "number" else ()
    return next((float(text.lower() == pair[0]) for pair in pairs if text.lower() in pair), None)


def read_label(table: DataTable, index: int, text: str) -> str:
    """Return the level of a column that was typed, in any case. Raises SpecError."""
    column, text = table.columns[index], text.strip()
    labels = levels_of(column, table.size).labels
    text = text if column.kind == "text" else label_of(column, read_value(column, text))
    alike = [text] if text in labels else [label for label in labels if label.casefold() == text.casefold()]
    if len(alike) != 1:
        known = [f"“{label[:40]}”" for label in labels[:_MOST_LISTED]] + ["more"] * (
            len(labels) > _MOST_LISTED
        )
        raise SpecError(
            f"No row has “{text}” in the column “{column.name}”. It holds {listed(known or ['nothing'])}."
        )
    return alike[0]


def make_filter(
    table: DataTable, index: int, relation: Relation, text: str, decimal_marks: str = "."
) -> RowFilter:
    """Return a filter for a typed value. Raises SpecError."""
    column = table.columns[index]
    if column.kind != "text":
        return RowFilter(index, relation, read_value(column, text, decimal_marks))
    if relation not in ("=", "≠"):
        raise SpecError(f"The column “{column.name}” holds text, which can only be equal or unequal.")
    return RowFilter(index, relation, read_label(table, index, text))


def split_filter(table: DataTable, text: str) -> tuple[str, Relation, str] | None:
    """Return the column, relation and value of "dose>=2", or None. A column's name may hold such signs."""
    splits = [
        (text[: sign.start()], _TYPED[sign[0]], text[sign.end() :]) for sign in _RELATION.finditer(text)
    ]
    names = {column.name for column in table.columns}
    return max(splits, key=lambda split: split[0].strip() in names, default=None)
