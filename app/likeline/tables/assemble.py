"""Blocks into a table."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from likeline.tables import limits
from likeline.tables.blocks import Block
from likeline.tables.cells import form_of_cell, format_date, shown
from likeline.tables.columns import MARKS, ORDERS, Column, Conventions, Gathered
from likeline.tables.forms import SECONDS_A_DAY, DateForm
from likeline.tables.layout import Layout
from likeline.tables.names import unique_names
from likeline.tables.rows import sift_rows
from likeline.tables.table import NoRowsError, ReadOptions, Table, TableColumn
from likeline.tables.totals import find_totals
from likeline.tables.words import DECLARED_MISSING

Choice = TypeVar("Choice", bound=str)

_ROW_NUMBER = re.compile(
    r"unnamed: 0|\.\.\.1|row ?(?:names?|number|no\.?)?|index|idx|#|id|n[or°º]\.?|obs", re.I
)
_SERIAL_1970, _SERIAL_2050 = 25_569, 54_789
_NO_ROWS = "The table has no data rows."
_STAND_INS = (-999, -9999, -99999, -999.9, -999.99, -99.99, -9999.9)
_DATE_NAME = re.compile(r"(?<![a-z])(?<!to )(?:date|datetime|datum|fecha|yyyymmdd)(?![a-z])", re.I)


class WrongDecimalMark(Exception):
    """The mark that numbers were read with in bulk is not the file's only one."""


def assemble(
    blocks: Sequence[Block],
    layout: Layout,
    options: ReadOptions,
    progress: Callable[[float], None],
    assumed_decimal: str | None = None,
    seen_marks: Sequence[str] = (),
) -> Table:
    """`options` holds the user's answers, with the separator, sheet and encoding filled in.

    Numbers read in bulk took `assumed_decimal` and cast no votes: `seen_marks` votes for them.
    """
    lines = np.concatenate([np.empty(0, np.int64), *(block.lines for block in blocks)])
    if not len(lines):
        raise NoRowsError(_NO_ROWS)
    width = max([len(layout.names), *(len(block.pieces) for block in blocks)])
    limits.require_size(len(lines), width)
    gathered = [Gathered(blocks, index) for index in range(width)]
    votes = sum((column.votes for column in gathered), Counter(seen_marks))
    if assumed_decimal and any(votes[mark] for mark in MARKS if mark != assumed_decimal):
        raise WrongDecimalMark
    found = replace(
        options,
        decimal=options.decimal or _unanimous(votes, (".", ",")),
        dates=options.dates or _unanimous(votes, ("day-first", "month-first")),
        header_line=layout.header.line if layout.header else 0,
    )
    conventions = Conventions(found.decimal, found.dates, options.dates or ORDERS[0], options.separator)
    missing = _declared_missing(layout)
    columns = []
    for index, source in enumerate(gathered):
        progress(index / width)
        columns.append(source.column(lines, conventions, missing))

    heading = {shown(cell) for cell in layout.header.cells} if layout.header else set()
    heading |= {cell.strip('" ') for line in layout.skipped for cell in re.split("[,;\t]", line.text)}
    sifted = sift_rows(columns, lines, heading)
    if len(sifted.dropped):
        lines = np.delete(lines, sifted.dropped)
        for column in columns:
            column.values = np.delete(column.values, sifted.dropped)
            column.texts = column.texts.without(sifted.dropped)
    if not len(lines):
        raise NoRowsError(_NO_ROWS)
    while len(columns) > len(layout.names) and columns[-1].kind == "text" and not columns[-1].texts:
        columns.pop()

    names = unique_names(layout.names, len(columns))
    _mark_auxiliary(columns, layout.names)
    for column, name in zip(columns, names, strict=True):
        if column.kind == "number":
            _note_stand_in(column)
            if _DATE_NAME.search(name) and not column.question:
                _find_numbered_dates(column, name)
    _join_dates(columns, names)
    notes = [*layout.notes]
    notes += [
        f"Column “{name}” {column.note}" for name, column in zip(names, columns, strict=True) if column.note
    ]
    notes += [f"The file says that {shown(mark)} marks a missing value." for mark in missing]
    set_aside = find_totals(columns, lines)
    for line, fault in (item for block in blocks for item in block.misshapen.items()):
        row = int(lines.searchsorted(line))
        if row < len(lines) and lines[row] == line:
            set_aside.setdefault(row, f"a row with {fault}")
    if sifted.second_table:
        rows = range(int(lines.searchsorted(sifted.second_table)), len(lines))
        set_aside |= dict.fromkeys(rows, "part of another table")
        notes.append(
            f"Another table starts on line {sifted.second_table}. Make that the header line to read it."
        )
    skipped = [*layout.skipped, *sifted.skipped, *(line for block in blocks for line in block.skipped)]
    return Table(
        columns=tuple(
            TableColumn(name, column.kind, column.values, column.texts, column.question, column.is_auxiliary)
            for name, column in zip(names, columns, strict=True)
        ),
        lines=lines,
        set_aside=dict(sorted(set_aside.items())),
        skipped=tuple(sorted(skipped, key=lambda line: line.line)),
        read_as=found,
        notes=tuple(notes),
    )


def _unanimous(votes: Counter[str], choices: tuple[Choice, Choice]) -> Choice | None:
    shown_by_file = [choice for choice in choices if votes[choice]]
    return shown_by_file[0] if len(shown_by_file) == 1 else None


def _declared_missing(layout: Layout) -> list[float]:
    marks = (mark for line in layout.skipped for mark in DECLARED_MISSING.findall(line.text))
    return sorted({float(mark.replace(",", ".")) for mark in marks})


def _mark_auxiliary(columns: Sequence[Column], names: Sequence[str]) -> None:
    counts = [
        0 if c.kind == "text" else len(c.values) - np.count_nonzero(np.isnan(c.values)) for c in columns
    ]
    for index, column in enumerate(columns):
        column.is_auxiliary = bool(20 * counts[index] < max(counts))
        name = names[index] if index < len(names) else None
        if column.kind == "number" and name is not None and index < 2:
            unnamed = index == 0 and not name
            if unnamed or _ROW_NUMBER.fullmatch(name):
                values = column.values[~np.isnan(column.values)]
                whole = (values == np.floor(values)).all()
                column.is_auxiliary |= bool(whole and (unnamed or (values[1:] > values[:-1]).all()))


def _find_numbered_dates(column: Column, name: str) -> None:
    """Under a date's name, 20240131 is a date, and so is the 45322 that a spreadsheet stores for it."""
    filled = ~np.isnan(column.values)
    values = column.values[filled]
    days = np.array([np.nan])
    if ((values > 1500_00_00) & (values < 2200_00_00) & (values == np.floor(values))).all():
        form = form_of_cell("0000-00-00")
        assert isinstance(form, DateForm)
        whole = values.astype(np.int32)
        places = [(whole // 10**place % 10 + ord("0")).astype(np.uint8) for place in range(7, -1, -1)]
        days = form.read(np.column_stack(places))
    elif "julian" not in name.lower() and ((values > _SERIAL_1970) & (values < _SERIAL_2050)).all():
        days = values - _SERIAL_1970
    if len(days) and not np.isnan(days).any():
        column.kind, column.values[filled] = "date", days
        column.note = f"was read as dates: {shown(values[0])} is {format_date(days[0])}."


def _note_stand_in(column: Column) -> None:
    lowest = column.values.min()
    lowest = np.fmin.reduce(column.values) if np.isnan(lowest) else lowest
    if lowest in _STAND_INS and not (column.values[column.values > lowest] < lowest / 2).any():
        column.note = f"holds {shown(lowest)}, which often marks a missing value. It was read as a number."


def _join_dates(columns: Sequence[Column], names: Sequence[str]) -> None:
    """Give times of day the date that stands before them, so that they run on past midnight."""
    for (day, name), (clock, _) in pairwise(zip(columns, names, strict=True)):
        if clock.is_clock and day.kind == "date" and not day.is_clock:
            dated = not (np.isnan(day.values) & ~np.isnan(clock.values)).any()
            if dated and not np.nan_to_num(day.values % 1).any():
                clock.values = (day.values * SECONDS_A_DAY + clock.values * SECONDS_A_DAY) / SECONDS_A_DAY
                clock.question, clock.note = day.question, f"takes its date from “{name}”."
                day.is_auxiliary = True
