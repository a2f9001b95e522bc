"""Rows of the body that gave no value: blank lines, notes, footers and the start of another table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from likeline.tables.cells.candidates import Rows
from likeline.tables.cells.cells import shown, sort_of
from likeline.tables.cells.vocabulary import RULE
from likeline.tables.columns.columns import Column
from likeline.tables.table import SkippedLine

NOTE_AMONG_ROWS = "a note among the rows"
_MOST_EXAMINED = 20_000  # beyond this many, they are plainly data rows with gaps
_HEADER_DEPTH = 5
_LONGEST_PROSE = 1000
_FEWEST_SENTENCES = 3


@dataclass
class Sifted:
    dropped: Rows
    skipped: list[SkippedLine] = field(default_factory=list)
    second_table: int | None = None  # the line of its header


def sift_rows(
    columns: Sequence[Column], lines: NDArray[np.int64], heading: set[str], misshapen: Collection[int]
) -> Sifted:
    """`heading` holds the cells of the header and the lines around it, which a file may repeat."""
    measured = [index for index, column in enumerate(columns) if column.kind != "text"]
    prose_from = _closing_prose(columns, lines, misshapen)
    if prose_from == len(lines) and any(not np.isnan(columns[index].values.max()) for index in measured):
        return Sifted(np.empty(0, np.intp))
    valueless = np.ones(len(lines), bool)
    for index in measured:
        valueless &= np.isnan(columns[index].values)
    valueless[prose_from:] = True
    worded = np.zeros(len(lines), bool)
    for column in columns:
        column.texts.mark(worded)
    dropped = valueless & ~worded
    skipped, second_table = [], None
    last_value = len(lines) - 1 - int(valueless[::-1].argmin())
    for row in np.flatnonzero(valueless & worded)[-_MOST_EXAMINED:].tolist() if measured else ():
        cells = [_cell(column, row) for column in columns]
        words = [cells[index] for index in measured if sort_of(cells[index]) == "text"]
        text = " ".join(filter(None, cells))
        after_gap = row > 0 and bool(dropped[row - 1] or lines[row] > lines[row - 1] + 1)
        prose = text == cells[0] and sort_of(text) == "text" and (after_gap or " " in text or ":" in text)
        over_values = not valueless[row : row + _HEADER_DEPTH + 1].all()
        if RULE.fullmatch(text):
            reason = "a ruled line"
        elif row >= prose_from or (row > last_value and (words or prose)):
            reason = "a footer"
        elif words and (text == words[0] or heading.issuperset(words)):
            reason = NOTE_AMONG_ROWS
        elif after_gap and over_values and len(set(words)) > 1 and 2 * len(words) > len(measured):
            reason = "the header of another table"
            second_table = second_table or int(lines[row])
        else:
            continue
        dropped[row] = True
        skipped.append(SkippedLine(int(lines[row]), reason, text))
    return Sifted(np.flatnonzero(dropped), skipped, second_table)


def _closing_prose(columns: Sequence[Column], lines: NDArray[np.int64], misshapen: Collection[int]) -> int:
    """The row, after a blank line, from which the file is sentences with a few stray numbers."""
    measured = [column for column in columns if column.kind != "text"]
    start, strays, sentences, uneven = len(lines), 0, 0, False
    for row in range(len(lines) - 1, max(0, len(lines) - _LONGEST_PROSE), -1) if measured else ():
        values = sum(not np.isnan(column.values[row]) for column in measured)
        words = [sort_of(column.texts.get(row, "")) == "text" for column in measured]
        if values and not (words[0] and (lines[row] in misshapen or sum(words) >= values)):
            break
        strays += values
        sentences += any(words) and not values
        uneven |= lines[row] in misshapen
        after_blank = lines[row] > lines[row - 1] + 1 or not any(_cell(column, row - 1) for column in columns)
        if after_blank and strays and (uneven or sentences >= _FEWEST_SENTENCES):
            start = row
    return start


def _cell(column: Column, row: int) -> str:
    return column.texts.get(row, "") if np.isnan(column.values[row]) else shown(column.values[row])
