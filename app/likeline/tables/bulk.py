"""Large files: pandas parts the chunks that hold nothing but regular rows."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likeline.tables.blocks import Block, Piece
from likeline.tables.cells import shown
from likeline.tables.columns import POINT_SEPARATORS
from likeline.tables.dialect import Dialect, Record
from likeline.tables.forms import LONGEST_VALUE
from likeline.tables.layout import Layout
from likeline.tables.readings import Cells, Readings, pack, read_cells
from likeline.tables.text_file import Chunk

_GAPS = (b"NA", b"NaN", b"nan")
_SPARE_BYTES = 12
_LONGEST_CELL = 8 * LONGEST_VALUE


@dataclass(frozen=True)
class BulkReader:
    """Gives the same columns as `block_of`, or declines the chunk."""

    dialect: Dialect
    layout: Layout
    decimal: str | None  # what the sample shows; with None, pandas reads only whole numbers
    is_shown: bool  # False where the point is only the separator's usual companion
    widths: tuple[int, ...]  # room for each column's cells
    worded: frozenset[int]  # columns with more than bare numbers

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
        return cls(
            dialect, layout, decimal, is_shown, tuple(w + _SPARE_BYTES for w in widths), frozenset(worded)
        )

    def read(self, chunk: Chunk) -> Block | None:
        if (
            self.dialect.wide_gaps
            or self.dialect.wrapped
            or not self.dialect.separator.isascii()
            or self._is_interrupted(chunk.data)
        ):
            return None
        as_text = {index: self.widths[index] for index in self.worded}
        gap = next((mark for mark in _GAPS if mark[:1] in chunk.data and mark in chunk.data), b"")
        for _ in range(3):
            columns = self._parse(chunk, as_text, gap)
            if columns is None:
                return None
            wanted = {i: room for i, column in enumerate(columns) if (room := self._room_needed(i, column))}
            if not wanted:
                return self._block(chunk, columns, gap)
            if max(wanted.values()) > _LONGEST_CELL:
                return None
            as_text |= wanted
        return None

    def _is_interrupted(self, data: bytes) -> bool:
        """Whether it may hold a comment or the header again."""
        header = self.layout.header
        name = header.text.strip().encode() if header else b""
        if name and all(bytes([byte]) in data for byte in set(name) - set(b"0123456789")) and name in data:
            return True
        if b"#" in data and (b" # " in data or b"\t# " in data):
            return True
        markers = {b"#", b"/", self.dialect.comment[-1:].encode()}
        candidates = (
            match[0]
            for marker in markers
            if marker in data
            for match in re.finditer(rb"[\r\n] *" + re.escape(marker) + rb".{0,12}", b"\n" + data)
        )
        return any(
            re.match(rf"\s*(?:{self.dialect.comment})", line.decode(errors="replace")) for line in candidates
        )

    def _parse(self, chunk: Chunk, as_text: dict[int, int], gap: bytes) -> list[Cells] | None:
        """Each NaN in a column of numbers stands for a cell that holds `gap`."""
        import pandas as pd

        spaces = self.dialect.separator == " "
        try:
            frame = pd.read_csv(
                io.BytesIO(chunk.data),
                sep=r"\s+" if spaces else self.dialect.separator,
                decimal=self.decimal or ".",
                header=None,
                dtype={index: np.dtype(f"S{width}") for index, width in as_text.items()},
                na_values=[gap.decode()],
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=b" " in chunk.data,
                low_memory=False,
            )
        except (ValueError, OverflowError):
            return None
        if len(frame) != chunk.line_count or frame.shape[1] > self.layout.width:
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
            return 0 if sound else self.widths[index]
        return 0 if column.dtype.kind == "i" else self.widths[index]

    def _block(self, chunk: Chunk, columns: Sequence[Cells], gap: bytes) -> Block:
        pieces = []
        for column in columns:
            if column.dtype.kind == "S":
                cells = np.strings.strip(column) if b" " in chunk.data else column
                pieces.append(Piece.of_cells(cells.astype(f"S{np.strings.str_len(cells).max() or 1}")))
            elif gap and (gaps := np.isnan(column)).any():
                pieces.append(Piece(column, np.where(gaps, gap, b""), Readings(missing=int(gaps.sum()))))
            else:
                pieces.append(Piece(column.astype(np.float64, copy=False)))
        return Block(np.arange(chunk.first_line, chunk.first_line + chunk.line_count), pieces)
