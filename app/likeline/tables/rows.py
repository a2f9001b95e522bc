"""Rows of the body that gave no value: blank lines, notes, footers and the start of another table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from likeline.tables.cells import sort_of
from likeline.tables.columns import Column
from likeline.tables.layout import RULE
from likeline.tables.readings import Rows
from likeline.tables.table import SkippedLine

_MOST_EXAMINED = 20_000  # beyond this many, they are plainly data rows with gaps


@dataclass
class Sifted:
    dropped: Rows
    skipped: list[SkippedLine] = field(default_factory=list)
    second_table: int | None = None  # the line of its header


def sift_rows(columns: Sequence[Column], lines: NDArray[np.int64], heading: set[str]) -> Sifted:
    """`heading` holds the cells of the header and the lines around it, which a file may repeat."""
    measured = [index for index, column in enumerate(columns) if column.kind != "text"]
    if any(not np.isnan(columns[index].values.max()) for index in measured):
        return Sifted(np.empty(0, np.intp))
    valueless = np.ones(len(lines), bool)
    for index in measured:
        valueless &= np.isnan(columns[index].values)
    worded = np.zeros(len(lines), bool)
    for column in columns:
        column.texts.mark(worded)
    dropped = valueless & ~worded
    skipped, second_table = [], None
    last_value = len(lines) - 1 - int(valueless[::-1].argmin())
    for row in np.flatnonzero(valueless & worded)[-_MOST_EXAMINED:].tolist() if measured else ():
        cells = [column.texts.get(row, "") for column in columns]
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
        elif after_gap and len(set(words)) > 1 and 2 * len(words) > len(measured):
            reason = "the header of another table"
            second_table = second_table or int(lines[row])
        else:
            continue
        dropped[row] = True
        skipped.append(SkippedLine(int(lines[row]), reason, text))
    return Sifted(np.flatnonzero(dropped), skipped, second_table)
