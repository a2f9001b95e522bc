"""A stretch of the body, turned from records into columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from likeline.tables import limits
from likeline.tables.cells.candidates import SHAPE_BYTES, Cells, Readings, pack, read_cells
from likeline.tables.cells.cells import Cell, Sort, shown, sort_of
from likeline.tables.cells.patterns import Floats
from likeline.tables.layout.dialect import Dialect, Record
from likeline.tables.layout.layout import Layout
from likeline.tables.table import SkippedLine

Lines = NDArray[np.int64]

HEADER_AGAIN = "the header again"
_BATCH_CELLS = 40_000
_GLANCE = np.arange(200) * 0.6180339887 % 1  # spread out, and in step with no period
SPLIT_NUMBER = re.compile(r"(?:^|,)[-+$€£ ]*\d+,\d")


@dataclass
class Piece:
    """One column of a batch."""

    numbers: Floats | None = None  # known already, with NaN elsewhere
    cells: Cells | None = None
    readings: Readings | None = None  # None while the cells seem to be text alone

    @classmethod
    def of_cells(cls, cells: Cells, numbers: Floats | None = None) -> "Piece":
        # Labels have countless shapes. They are read later, if the rest of their column holds values.
        if len(cells) > len(_GLANCE):
            glanced = cells[(_GLANCE * len(cells)).astype(np.intp)].tolist()
            sorts = [_sort_of_shape(cell.translate(SHAPE_BYTES)) for cell in glanced]
            if sorts.count("text") > max(len(sorts) // 2, 15 * sorts.count("value")):
                return cls(numbers, cells)
        return cls(numbers, cells, read_cells(cells))


@lru_cache(maxsize=1024)
def _sort_of_shape(shape: bytes) -> Sort:
    return sort_of(shape.decode())


@dataclass
class Batch:
    lines: Lines
    pieces: list[Piece]
    skipped: list[SkippedLine] = field(default_factory=list)
    misshapen: dict[int, str] = field(default_factory=dict)  # by line: why its cells cannot be trusted


def batches_of(records: Iterator[Record], layout: Layout, dialect: Dialect | None) -> Iterator[Batch]:
    """In short stretches, so that no one step keeps other threads waiting."""
    while stretch := list(islice(records, max(1, _BATCH_CELLS // layout.width))):
        yield batch_of(stretch, layout, dialect)


def batch_of(records: Iterable[Record], layout: Layout, dialect: Dialect | None) -> Batch:
    lines, rows, skipped, misshapen = [], [], [], {}
    for record in records:
        cells = record.cells
        if line := as_skipped(record, layout):
            skipped.append(line)
            continue
        if dialect and len(cells) != layout.width:
            cells, fault = _mend(record, layout, dialect)
            if fault:
                misshapen[record.line] = fault
        lines.append(record.line)
        rows.append(cells)
    limits.require_size(len(rows), max(map(len, rows), default=0))
    columns = zip_longest(*rows, fillvalue="")
    pieces = [_piece(column, typed=dialect is None) for column in columns]
    return Batch(np.array(lines, np.int64), pieces, skipped, misshapen)


def as_skipped(record: Record, layout: Layout) -> SkippedLine | None:
    if record.is_comment:
        return SkippedLine(record.line, "a comment", record.text)
    if layout.header and record.cells == layout.header.cells and "text" in map(sort_of, record.cells):
        return SkippedLine(record.line, HEADER_AGAIN, record.text)
    return None


def _piece(column: Sequence[Cell], *, typed: bool) -> Piece:
    texts = [cell if isinstance(cell, str) else "" for cell in column]
    numbers = np.array([np.nan if isinstance(cell, str) else cell for cell in column]) if typed else None
    return Piece.of_cells(pack(texts), numbers) if any(texts) else Piece(numbers)


def _mend(record: Record, layout: Layout, dialect: Dialect) -> tuple[Sequence[Cell], str | None]:
    """The cells of a row of unusual length, and the fault if some may be in the wrong column."""
    cells, model = record.cells, layout.model
    if model is None or not record.width:
        return cells, None
    if dialect.separator == " " and len(cells) < len(model.cells) and len(model.cells) > 2:
        placed = _by_position(record, model, dialect) if dialect.columns == (0, None) else None
        lacks_a_note = all(sort_of(cell) == "text" for cell in model.cells[len(cells) :])
        fault = (
            None
            if placed or lacks_a_note
            else "a row with fewer cells than the other rows, so its columns are unclear"
        )
        return placed or cells, fault
    if dialect.separator in ", " and record.width > layout.width:
        pairs = zip(cells, model.cells, strict=False)
        shifted = any(sort_of(cell) == "text" and sort_of(usual) == "value" for cell, usual in pairs)
        split = dialect.separator == " " or SPLIT_NUMBER.search(record.text)
        if shifted or (split and sort_of(cells[layout.width]) == "value"):
            return cells[
                : layout.width
            ], "a row with more cells than the other rows, so its columns are unclear"
    return cells, None


def _by_position(record: Record, model: Record, dialect: Dialect) -> list[str] | None:
    """In a table lined up with spaces, a cell belongs to the column that it stands under."""
    if "  " not in record.text or "\t" in record.text:
        return None
    columns = dialect.words(model.text)
    cells = [""] * len(columns)
    for word in dialect.words(record.text):
        under = [
            i for i, usual in enumerate(columns) if usual.start() < word.end() and word.start() < usual.end()
        ]
        if len(under) != 1 or cells[under[0]]:
            return None
        cells[under[0]] = shown(word[0])
    return cells
