"""Tables in text: CSV, TSV and columns parted by white space."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, pairwise

from likeline.tables import limits
from likeline.tables.cells.cells import parse_cell, shown, sort_of
from likeline.tables.columns.assemble import Body, WrongDecimalMark, gather_body
from likeline.tables.columns.batches import SPLIT_NUMBER, Batch, batches_of
from likeline.tables.formats.bulk import BulkReader
from likeline.tables.formats.grid import Grid, read_grid
from likeline.tables.layout.dialect import Dialect, Record, find_dialect
from likeline.tables.layout.layout import SAMPLE_ROWS, Layout
from likeline.tables.layout.notations import rewrite
from likeline.tables.layout.text_file import QUOTED_LINES, Chunk
from likeline.tables.table import CellRange, Progress, ReadOptions, Table, TableError

BULK_BYTES = 400_000  # below this, importing pandas takes longer than it saves
_SMALL_BYTES = 16_000
_POINT = re.compile(r"(?:^|,) *-?(?:0\.\d+|\d+\.(?:\d\d?|\d{4,}))(?:,|$)")
_SPLIT_THOUSANDS = re.compile(r"(?:^|,)[-+$€£ ]*[1-9]\d{0,2},\d{3}(?!\d)")
_WORKERS = min(4, os.cpu_count() or 1)
_ROWS_BEFORE_THE_LAST = 8
_CUT_SHORT = "the last line, which was cut short"


def read_delimited(chunks: Sequence[Chunk], options: ReadOptions, progress: Progress) -> Table:
    if all(not re.search(rb"\S", chunk.data) for chunk in chunks):
        raise TableError("The table is empty.")
    sampled, names = _sample(chunks), tuple[str, ...]()
    separator = options.separator
    if separator is None and (rewritten := rewrite(chunks, sampled)):
        chunks, separator, names = rewritten
        sampled = _sample(chunks)
    first_line = _lines(chunks[0].data[:200], errors="ignore")[0] if chunks[0].data else ""
    dialect = find_dialect(first_line, sampled, replace(options, separator=separator))
    grid = TextGrid(chunks, dialect, sampled, names)
    return read_grid(grid, replace(options, separator=dialect.separator), progress)


class TextGrid(Grid):
    dialect: Dialect

    def __init__(
        self, chunks: Sequence[Chunk], dialect: Dialect, sampled: Sequence[str], names: tuple[str, ...]
    ) -> None:
        self._chunks, self.dialect, self.names = chunks, dialect, names
        self._sampled = sampled
        self.height = chunks[-1].first_line + chunks[-1].line_count - 1
        opening = _lines(chunks[0].data[: _SMALL_BYTES // 8], errors="ignore")
        self.width = max((len(dialect.split(line)) for line in (*opening, *sampled)), default=1)
        self._in_view: tuple[int, list[str]] = (-1, [])
        self._parsed: dict[tuple[object, ...], Batch | None] = {}

    def row(self, line: int) -> Sequence[str]:
        index = bisect_right(self._chunks, line, key=lambda chunk: chunk.first_line) - 1
        if self._in_view[0] != index:
            self._in_view = index, _lines(self._chunks[index].data)
        return self.dialect.split(self._in_view[1][line - self._chunks[index].first_line])

    def dialect_in(self, cells: CellRange) -> Dialect:
        return replace(self.dialect, columns=(cells.columns.start, cells.columns.stop))

    def records(self, cells: CellRange) -> Iterator[Record]:
        return _records(self._within(cells), self.dialect_in(cells))

    def sample(self, cells: CellRange) -> list[Record]:
        is_whole = cells.first_line == 1 and cells.last_line is None
        return list(
            self.dialect_in(cells).records(self._sampled if is_whole else _sample(self._within(cells)))
        )

    def body(self, layout: Layout, cells: CellRange, options: ReadOptions, progress: Progress) -> Body:
        dialect = self.dialect_in(cells)
        chunks = self._within(replace(cells, first_line=max(layout.first_line, cells.first_line)))
        limits.require_size(sum(chunk.line_count for chunk in chunks), layout.width)
        named = len(layout.header.cells) if layout.header else 0
        if dialect.separator == "," and layout.width > named > 1 and not (options.cells or options.unnamed):
            _refuse_split_numbers(list(islice(_records(chunks, dialect), SAMPLE_ROWS)), named)

        def read(bulk: BulkReader | None) -> Body:
            batches = self._batches(chunks, layout, dialect, bulk, lambda done: progress(0.9 * done))
            assumed = bulk.decimal if bulk else None
            seen = [assumed] if assumed and bulk and bulk.is_shown else []
            body = gather_body(
                batches, layout, options, lambda done: progress(0.9 + 0.1 * done), assumed, seen
            )
            if body.lines[-1] == self.height and _is_cut_short(chunks, dialect):
                body.misshapen[self.height] = _CUT_SHORT
            return body

        if sum(len(chunk.data) for chunk in chunks) < BULK_BYTES:
            return read(None)
        bulk = BulkReader.plan(list(dialect.records(_sample(chunks))), dialect, layout, options.decimal)
        with suppress(WrongDecimalMark):
            body = read(bulk)
            asks = any(column.question and column.question.option == "decimal" for column in body.columns)
            if not (asks and bulk.decimal):  # or else pandas may have read past the cell that settles it
                return body
        return read(replace(bulk, decimal=None))

    def _within(self, cells: CellRange) -> list[Chunk]:
        chunks = (_to_line(_from_line(chunk, cells.first_line), cells.last_line) for chunk in self._chunks)
        return [chunk for chunk in chunks if chunk.line_count > 0]

    def _batches(
        self,
        chunks: Sequence[Chunk],
        layout: Layout,
        dialect: Dialect,
        bulk: BulkReader | None,
        progress: Progress,
    ) -> list[Batch]:
        def in_bulk(chunk: Chunk) -> Batch | None:
            """Parse each chunk once, though a block is read again once its end is known."""
            if bulk is None:
                return None
            key = (chunk.first_line, chunk.line_count, layout.first_line, layout.width, bulk.decimal)
            if key not in self._parsed:
                self._parsed[key] = bulk.read(chunk)
            return self._parsed[key]

        batches = []
        pool = ThreadPoolExecutor(_WORKERS, "table")
        try:
            attempts = pool.map(in_bulk, chunks) if bulk else [None] * len(chunks)
            first, count = layout.first_line, sum(chunk.line_count for chunk in chunks)
            for chunk, whole in zip(chunks, attempts, strict=True):
                for batch in [whole] if whole else batches_of(_records([chunk], dialect), layout, dialect):
                    batches.append(batch)
                    progress((int(batch.lines[-1]) - first) / count if len(batch.lines) else 0)
        finally:
            pool.shutdown(cancel_futures=True)
        return batches

    def release(self) -> None:
        self._parsed.clear()


def _is_cut_short(chunks: Sequence[Chunk], dialect: Dialect) -> bool:
    """Return whether a logger stopped in the middle of the last line: it lacks cells, or plainly digits."""
    tail = b"".join(
        chunk.data[-_SMALL_BYTES:] for chunk in chunks[-2:]
    )  # an unended line is a chunk of its own
    lines = _lines(memoryview(tail), errors="ignore")[-_ROWS_BEFORE_THE_LAST - 1 :]
    *rows, last = ([shown(cell) for cell in record.cells] for record in dialect.records(lines))
    if tail[-1] in b"\r\n" and len(last) >= max(map(len, rows), default=0):
        return False
    rows = [row for row in rows if row and sort_of(row[-1]) == "value"]
    if len(rows) < 4 or not last or len({len(row) for row in rows}) > 1 or len(last) > len(rows[0]):
        return False
    cells = [row[len(last) - 1] for row in rows]
    value, *above = (parse_cell(cell, "number") for cell in (last[-1], *cells))
    numbers = [number for number in above if number is not None]
    is_stump = False
    # A number that was cut before its decimal mark has lost that mark. One cut later is nearly right.
    is_shorter = len(last[-1]) < min(map(len, cells)) and not re.search(r"[.,]\d+$", last[-1])
    if (
        value is not None
        and numbers
        and (is_shorter or ("e" in cells[-1].lower() and "e" not in last[-1].lower()))
    ):
        # Among decimals a whole number is odd already, so it need only break their run.
        are_decimals = len(numbers) > 1 and all(re.search(r"[.,]\d", cell) for cell in cells)
        steps = [abs(b - a) for a, b in pairwise(numbers)] if are_decimals else [max(numbers) - min(numbers)]
        could_be_cut = "e" in cells[-1].lower() or abs(value) < abs(numbers[-1])
        is_stump = could_be_cut and abs(value - numbers[-1]) > 3 * max(steps)
    signs = (len(last) < len(rows[0]), is_stump, tail[-1] not in b"\r\n")
    return sum(signs) >= 2


def _refuse_split_numbers(rows: Sequence[Record], named: int) -> None:
    """Unquoted 1,5,2,5 under x,y has no one reading."""
    wider = [row for row in rows if row.width > named and not row.is_comment]
    # Beside decimal points, a comma inside a number could only part thousands.
    sign = _SPLIT_THOUSANDS if any(_POINT.search(row.text) for row in wider) else SPLIT_NUMBER
    if wider and all(sign.search(row.text) for row in wider):
        raise TableError(
            f"Line {wider[0].line} has {wider[0].width} cells under {named} names, so commas may be both "
            "the separator and a decimal or thousands mark. Save the table with semicolons or tabs, "
            "name every column, or choose the cells to read."
        )


def _lines(data: memoryview, errors: str = "strict") -> list[str]:
    return [line.decode(errors=errors) for line in bytes(data).splitlines()]


def _records(chunks: Sequence[Chunk], dialect: Dialect) -> Iterator[Record]:
    """Records from the top, without splitting a whole chunk for the few that are usually wanted."""

    def of_chunk(chunk: Chunk) -> Iterator[Record]:
        opening = _lines(chunk.data[:_SMALL_BYTES], errors="ignore")[:-1]
        sure = chunk.first_line + len(opening) - QUOTED_LINES
        line = 0
        for record in dialect.records(opening, chunk.first_line):
            if record.line >= sure:
                break
            line = record.line
            yield record
        yield from (r for r in dialect.records(_lines(chunk.data), chunk.first_line) if r.line > line)

    return chain.from_iterable(map(of_chunk, chunks))


def _sample(chunks: Sequence[Chunk]) -> list[str]:
    """All the lines of a short file, or lines from all over a long one."""
    total = sum(len(chunk.data) for chunk in chunks)
    if sum(chunk.line_count for chunk in chunks) <= 20 * SAMPLE_ROWS:
        lines = [line for chunk in chunks for line in _lines(chunk.data)]
        return lines[:: max(1, min(total // _SMALL_BYTES, len(lines) // SAMPLE_ROWS))]
    lines = []
    offset, step = 0, total // SAMPLE_ROWS + 1
    for chunk in chunks:
        reach = 8 * len(chunk.data) // chunk.line_count + 100
        while offset < len(chunk.data):
            whole = bytes(chunk.data[offset : offset + reach]).splitlines()[1:-1]
            lines += [line.decode() for line in whole if line.strip()][:1]
            offset += step
        offset -= len(chunk.data)
    return lines


def _from_line(chunk: Chunk, line: int) -> Chunk:
    passed = min(line - chunk.first_line, chunk.line_count)
    if passed <= 0:
        return chunk
    if passed == chunk.line_count:
        return Chunk(chunk.data[:0], line, 0)
    opening = bytes(chunk.data[:_SMALL_BYTES]).splitlines(keepends=True)[:-1]
    lines = opening if passed <= len(opening) else bytes(chunk.data).splitlines(keepends=True)
    return Chunk(chunk.data[sum(map(len, lines[:passed])) :], line, chunk.line_count - passed)


def _to_line(chunk: Chunk, line: int | None) -> Chunk:
    if line is None or line + 1 >= chunk.first_line + chunk.line_count:
        return chunk
    rest = len(_from_line(chunk, line + 1).data)
    return Chunk(chunk.data[: len(chunk.data) - rest], chunk.first_line, line + 1 - chunk.first_line)
