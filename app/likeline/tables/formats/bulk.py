"""Large files: pandas parts the chunks that hold nothing but regular rows."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from likeline.tables.cells.candidates import Cells, Readings, pack, read_cells
from likeline.tables.cells.cells import shown
from likeline.tables.cells.patterns import LONGEST_VALUE
from likeline.tables.columns.batches import Batch, Lines, Piece, as_skipped
from likeline.tables.columns.columns import POINT_SEPARATORS
from likeline.tables.layout.dialect import Dialect, Record
from likeline.tables.layout.layout import Layout
from likeline.tables.layout.text_file import Chunk
from likeline.tables.table import SkippedLine

_GAPS = (b"NA", b"NaN", b"nan")
_SPARE_BYTES = 12
_LONGEST_CELL = 8 * LONGEST_VALUE


@dataclass(frozen=True)
class BulkReader:
    """Gives the same columns as `batch_of`, or declines the chunk."""

    dialect: Dialect
    layout: Layout
    decimal: str | None  # what the sample shows; with None, pandas reads only whole numbers
    is_shown: bool  # False where the point is only the separator's usual companion
    widths: tuple[int, ...]  # room for each column's cells
    worded: frozenset[int]  # columns with more than bare numbers
    whole: frozenset[int]  # columns of whole numbers, in which a 1.200 must be seen as it is written

    @classmethod
    def plan(
        cls, sample: Sequence[Record], dialect: Dialect, layout: Layout, given: str | None
    ) -> "BulkReader":
        rows = [row.cells for row in sample if not row.is_comment]
        columns = [[shown(row[i]) for row in rows if i < len(row)] for i in range(layout.width)]
        marks = read_cells(pack([cell for column in columns for cell in column])).votes.keys() & {".", ","}
        is_shown = bool(marks)
        if not marks and dialect.separator in POINT_SEPARATORS:
            marks = {"."}
        marks |= {given} if given else set()
        decimal = marks.pop() if len(marks) == 1 and dialect.separator not in marks else None
        fraction = rf"(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?" if decimal else ""
        bare = re.compile(rf"[-+]?\d*{fraction}|{b'|'.join(_GAPS).decode()}")
        widths = [max((len(cell.encode()) for cell in column), default=0) for column in columns]
        worded = [i for i, column in enumerate(columns) if not all(map(bare.fullmatch, column))]
        whole = [i for i, column in enumerate(columns) if not re.search("[.,eE]", "".join(column))]
        room = tuple(width + _SPARE_BYTES for width in widths)
        return cls(dialect, layout, decimal, is_shown, room, frozenset(worded), frozenset(whole))

    def read(self, chunk: Chunk) -> Batch | None:
        dialect = self.dialect
        if not (dialect.is_simple and dialect.separator.isascii()):
            return None
        data, lines = bytes(chunk.data), np.arange(chunk.first_line, chunk.first_line + chunk.line_count)
        skipped: list[SkippedLine] = []
        if self._may_be_interrupted(data):
            data, lines, skipped = self._only_rows(data, lines)
        if b"#" in data and (b" # " in data or b"\t# " in data):
            return None
        if dialect.separator == " " and any(sign in data for sign in (" ± ".encode(), b" +/- ", b" +- ")):
            return None
        as_text = {index: self.widths[index] for index in self.worded}
        gap = next((mark for mark in _GAPS if mark[:1] in data and mark in data), b"")
        for _ in range(3):
            columns = self._parse(data, as_text, gap)
            if columns is None or len(columns[0]) != len(lines):
                return None
            wanted = {i: room for i, column in enumerate(columns) if (room := self._room_needed(i, column))}
            if not wanted:
                return Batch(lines, [_piece(column, gap) for column in columns], skipped)
            if max(wanted.values()) > _LONGEST_CELL:
                return None
            as_text |= wanted
        return None

    @cached_property
    def _header(self) -> bytes:
        return self.layout.header.text.strip().encode() if self.layout.header else b""

    @cached_property
    def _markers(self) -> list[bytes]:
        return [marker.encode() for marker in self.dialect.markers]

    def _may_be_interrupted(self, data: bytes) -> bool:
        """Whether it may hold a comment, the header again or, between spaces, a blank line."""
        blanks = (b"\n\n", b"\n\r") if self.dialect.separator == " " else ()
        # Looking for one byte is far quicker than looking for several, and rules most of them out.
        return any(
            sign and all(byte in data for byte in set(sign)) and sign in data
            for sign in (self._header, *self._markers, *blanks)
        )

    def _only_rows(self, data: bytes, lines: Lines) -> tuple[bytes, Lines, list[SkippedLine]]:
        texts = data.splitlines()
        starts = (*self._markers, self._header) if self._header else tuple(self._markers)
        blank, skipped = [], []
        for index, text in enumerate(map(bytes.strip, texts)):
            if not text:
                blank.append(index)
            elif text.startswith(starts):
                record = next(self.dialect.records([texts[index].decode()], int(lines[index])))
                if line := as_skipped(record, self.layout):
                    skipped.append(line)
        kept = np.ones(len(texts), bool)
        kept[blank + [line.line - lines[0] for line in skipped]] = False
        return b"\n".join(compress(texts, kept.tolist())), lines[kept], skipped

    def _parse(self, data: bytes, as_text: dict[int, int], gap: bytes) -> list[Cells] | None:
        """Each NaN in a column of numbers stands for a cell that holds `gap`."""
        import pandas as pd

        spaces = self.dialect.separator == " "
        first, stop = self.dialect.columns
        is_cropped = self.dialect.columns != (0, None)
        try:
            frame = pd.read_csv(
                io.BytesIO(data),
                sep=r"\s+" if spaces else self.dialect.separator,
                decimal=self.decimal or ".",
                header=None,
                usecols=range(first, stop or first + self.layout.width) if is_cropped else None,
                dtype={first + index: np.dtype(f"S{width}") for index, width in as_text.items()},
                na_values=[gap.decode()],
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=b" " in data,
                low_memory=False,
            )
        except (ValueError, OverflowError):
            return None
        if frame.shape[1] > self.layout.width:
            return None
        columns = [column.to_numpy() for _, column in frame.items()]
        last = columns[-1]
        if spaces and (len(columns) < self.layout.width or (pd.isna(last) | (last == b"")).any()):
            return None  # a short row, whose cells may have moved
        return columns

    def _room_needed(self, index: int, column: Cells) -> int:
        """0 if the column came out whole, or else the width of text to read it again with."""
        if column.dtype.kind == "S":
            cut = np.ascontiguousarray(column).view(np.uint8)[column.itemsize - 1 :: column.itemsize].any()
            return 4 * column.itemsize if cut else 0
        if column.dtype.kind == "f":
            sound = not np.isinf(column).any() if self.decimal else np.isnan(column).all()
            if index in self.whole:  # only a gap may have made floats of them
                sound = sound and np.isnan(column).any() and not (column % 1 > 0).any()
            return 0 if sound else self.widths[index]
        return 0 if column.dtype.kind == "i" else self.widths[index]


def _piece(column: Cells, gap: bytes) -> Piece:
    if column.dtype.kind == "S":
        return Piece.of_cells(_trimmed(column))
    if gap and (gaps := np.isnan(column)).any():
        return Piece(column, np.where(gaps, gap, b""), Readings(missing=int(gaps.sum())))
    return Piece(column.astype(np.float64, copy=False))


def _trimmed(column: Cells) -> Cells:
    """With no white space around the cells, and no more room than the longest needs."""
    lengths = np.strings.str_len(column)
    cells: Cells = column.astype(f"S{lengths.max() or 1}")
    codes = cells.view(np.uint8)
    starts = np.arange(0, len(codes), cells.itemsize)
    edges = np.minimum(codes[starts], codes[starts + np.maximum(lengths - 1, 0)])
    return np.strings.strip(cells) if ((edges <= ord(" ")) & (lengths > 0)).any() else cells
