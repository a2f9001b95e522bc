"""Blocks into a table."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from likeline.tables import limits
from likeline.tables.cells.cells import shown
from likeline.tables.cells.vocabulary import DECLARED_MISSING
from likeline.tables.columns.blocks import HEADER_AGAIN, Block, Lines
from likeline.tables.columns.columns import MARKS, ORDERS, Column, Conventions, Gathered
from likeline.tables.columns.non_data_rows import NOTE_AMONG_ROWS, Sifted, sift_rows
from likeline.tables.columns.roles import find_meanings
from likeline.tables.columns.total_rows import find_totals
from likeline.tables.layout.layout import Layout
from likeline.tables.layout.names import unique_names
from likeline.tables.table import NoRowsError, ReadOptions, SkippedLine, Table, TableColumn

Choice = TypeVar("Choice", bound=str)

_NO_ROWS = "The table has no data rows."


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
    names = unique_names(layout.names, width)
    gathered: list[Gathered] = []
    for index, name in enumerate(names):
        gathered.append(Gathered(blocks, index, name, follows_date=index > 0 and gathered[-1].kind == "date"))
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

    misshapen = {line: fault for block in blocks for line, fault in block.misshapen.items()}
    sifted = sift_rows(columns, lines, _heading_cells(layout), misshapen.keys())
    lines = _drop(sifted, columns, lines)
    while len(columns) > len(layout.names) and columns[-1].kind == "text" and not columns[-1].texts:
        columns.pop()
        names.pop()
    find_meanings(columns, names, first_is_unnamed=layout.names[:1] == ("",))
    skipped = [*layout.skipped, *sifted.skipped, *(line for block in blocks for line in block.skipped)]
    named = list(zip(names, columns, strict=True))
    return Table(
        columns=tuple(
            TableColumn(name, c.kind, c.values, c.texts, c.question, c.is_auxiliary, c.is_yes_no)
            for name, c in named
        ),
        lines=lines,
        set_aside=_set_aside(columns, lines, misshapen, sifted.second_table),
        skipped=tuple(sorted(skipped, key=lambda line: line.line)),
        read_as=found,
        notes=(
            *layout.notes,
            *(f"Column “{name}” {column.note}" for name, column in named if column.note),
            *(f"The file says that {shown(mark)} marks a missing value." for mark in missing),
            *_notes_on_other_tables(skipped, sifted.second_table),
        ),
    )


def _heading_cells(layout: Layout) -> set[str]:
    cells = {shown(cell) for cell in layout.header.cells} if layout.header else set()
    return cells | {cell.strip('" ') for line in layout.skipped for cell in re.split("[,;\t]", line.text)}


def _drop(sifted: Sifted, columns: Sequence[Column], lines: Lines) -> Lines:
    """Take the sifted rows out of the columns, and give the lines that are left."""
    if len(sifted.dropped) == len(lines):
        raise NoRowsError(_NO_ROWS)
    if not len(sifted.dropped):
        return lines
    for column in columns:
        column.values = np.delete(column.values, sifted.dropped)
        column.texts = column.texts.without(sifted.dropped)
    return np.delete(lines, sifted.dropped)


def _set_aside(
    columns: Sequence[Column], lines: Lines, misshapen: dict[int, str], second_table: int | None
) -> dict[int, str]:
    reasons = find_totals(columns, lines)
    for line, fault in misshapen.items():
        row = int(lines.searchsorted(line))
        if row < len(lines) and lines[row] == line:
            reasons.setdefault(row, f"a row with {fault}")
    if second_table:
        rows = range(int(lines.searchsorted(second_table)), len(lines))
        reasons |= dict.fromkeys(rows, "part of another table")
    return dict(sorted(reasons.items()))


def _notes_on_other_tables(skipped: Sequence[SkippedLine], second_table: int | None) -> Iterator[str]:
    if second_table:
        yield f"Another table starts on line {second_table}. Make that the header line to read it."
    titles = {line.line for line in skipped if line.reason == NOTE_AMONG_ROWS}
    for line in skipped:
        if line.reason == HEADER_AGAIN and titles & {line.line - 1, line.line - 2}:
            yield f"The names come again under a title, on line {line.line}. Its rows joined the same table."
            break


def _unanimous(votes: Counter[str], choices: tuple[Choice, Choice]) -> Choice | None:
    shown_by_file = [choice for choice in choices if votes[choice]]
    return shown_by_file[0] if len(shown_by_file) == 1 else None


def _declared_missing(layout: Layout) -> list[float]:
    marks = (mark for line in layout.skipped for mark in DECLARED_MISSING.findall(line.text))
    return sorted({float(mark.replace(",", ".")) for mark in marks})
