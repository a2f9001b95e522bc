"""Rows of a block that gave no value: blank lines, notes and footers."""

from collections.abc import Sequence

import numpy as np

from likeline.tables.cells.candidates import Rows
from likeline.tables.cells.cells import sort_of
from likeline.tables.cells.vocabulary import RULE
from likeline.tables.columns.batches import Lines
from likeline.tables.columns.columns import Column
from likeline.tables.table import SkippedLine

MOST_EXAMINED = 20_000  # beyond this many, they are plainly data rows with gaps


def sift_rows(columns: Sequence[Column], lines: Lines, heading: set[str]) -> tuple[Rows, list[SkippedLine]]:
    """Return the rows to drop, and the lines among them that are not blank.

    `heading` holds the cells of the header and the lines around it, which a file may repeat.
    """
    measured = [index for index, column in enumerate(columns) if column.kind != "text"]
    if any(not np.isnan(columns[index].values.max()) for index in measured):
        return np.empty(0, np.intp), []
    valueless = np.ones(len(lines), bool)
    for index in measured:
        valueless &= np.isnan(columns[index].values)
    worded = np.zeros(len(lines), bool)
    for column in columns:
        column.texts.mark(worded)
    dropped = valueless & ~worded
    skipped = []
    last_value = len(lines) - 1 - int(valueless[::-1].argmin())
    for row in np.flatnonzero(valueless & worded)[-MOST_EXAMINED:].tolist() if measured else ():
        cells = [column.cell(row) for column in columns]
        words = [cells[index] for index in measured if sort_of(cells[index]) == "text"]
        text = " ".join(filter(None, cells))
        after_gap = row > 0 and bool(dropped[row - 1] or lines[row] > lines[row - 1] + 1)
        prose = text == cells[0] and sort_of(text) == "text" and (after_gap or " " in text or ":" in text)
        if RULE.fullmatch(text):
            reason = "a ruled line"
        elif row > last_value and (words or prose):
            reason = "a footer"
        elif words and (text == words[0] or heading.issuperset(words)):
            reason = "a note among the rows"
        else:
            continue
        dropped[row] = True
        skipped.append(SkippedLine(int(lines[row]), reason, text))
    return np.flatnonzero(dropped), skipped
