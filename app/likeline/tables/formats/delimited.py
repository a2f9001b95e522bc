"""Tables in text: CSV, TSV and columns parted by white space."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from likeline.tables import limits
from likeline.tables.columns.assemble import WrongDecimalMark, assemble
from likeline.tables.columns.blocks import SPLIT_NUMBER, Block, blocks_of
from likeline.tables.formats.bulk import BulkReader
from likeline.tables.formats.transposed import read_sideways
from likeline.tables.layout.dialect import Dialect, TextRecord, find_dialect
from likeline.tables.layout.layout import SAMPLE_ROWS, Layout, find_layout
from likeline.tables.layout.text_file import QUOTED_LINES, Chunk
from likeline.tables.table import ReadOptions, Table, TableError

BULK_BYTES = 400_000  # below this, importing pandas takes longer than it saves
_SMALL_BYTES = 16_000
_POINT = re.compile(r"(?:^|,) *-?(?:0\.\d+|\d+\.(?:\d\d?|\d{4,}))(?:,|$)")
_SPLIT_THOUSANDS = re.compile(r"(?:^|,)[-+$€£ ]*[1-9]\d{0,2},\d{3}(?!\d)")
_WORKERS = min(4, os.cpu_count() or 1)


def read_delimited(chunks: Sequence[Chunk], options: ReadOptions, progress: Callable[[float], None]) -> Table:
    if all(not re.search(rb"\S", chunk.data) for chunk in chunks):
        raise TableError("The table is empty.")
    sampled = _sample(chunks)
    first_line = _lines(chunks[0].data[:200], errors="ignore")[0] if chunks[0].data else ""
    dialect = find_dialect(first_line, sampled, options)
    options = replace(options, separator=dialect.separator)
    if sideways := read_sideways(_records(chunks, dialect), options, progress):
        return sideways
    sample = list(dialect.records(sampled))
    limits.require_size(1, max((len(record.cells) for record in sample), default=0))
    layout = find_layout(_records(chunks, dialect), sample, dialect, options.header_line)
    limits.require_size(sum(chunk.line_count for chunk in chunks) - layout.first_line + 1, layout.width)
    body = [_from_line(chunk, layout.first_line) for chunk in chunks]
    body = [chunk for chunk in body if chunk.line_count > 0]

    def read(bulk: BulkReader | None) -> Table:
        blocks = _blocks(body, layout, dialect, bulk, lambda done: progress(0.9 * done))
        assumed = bulk.decimal if bulk else None
        seen = [assumed] if assumed and bulk and bulk.is_shown else []
        return assemble(blocks, layout, options, lambda done: progress(0.9 + 0.1 * done), assumed, seen)

    if (
        layout.header
        and dialect.separator == ","
        and layout.width > len(layout.header.cells) == len(layout.names) > 1
    ):
        _refuse_split_numbers(list(islice(_records(body, dialect), SAMPLE_ROWS)), len(layout.names))
    if sum(len(chunk.data) for chunk in body) < BULK_BYTES:
        return read(None)
    bulk = BulkReader.plan(list(dialect.records(_sample(body))), dialect, layout, options.decimal)
    with suppress(WrongDecimalMark):
        table = read(bulk)
        asks = any(column.question and column.question.option == "decimal" for column in table.columns)
        if not (asks and bulk.decimal):  # or else pandas may have read past the cell that settles it
            return table
    return read(replace(bulk, decimal=None))


def _refuse_split_numbers(rows: Sequence[TextRecord], named: int) -> None:
    """Unquoted 1,5,2,5 under x,y has no one reading."""
    wider = [row for row in rows if row.width > named and not row.is_comment]
    # Beside decimal points, a comma inside a number could only part thousands.
    sign = _SPLIT_THOUSANDS if any(_POINT.search(row.text) for row in wider) else SPLIT_NUMBER
    if wider and all(sign.search(row.text) for row in wider):
        raise TableError(
            f"Line {wider[0].line} has {wider[0].width} cells under {named} names, so commas may be both "
            "the separator and a decimal or thousands mark. Save the table with semicolons or tabs, "
            "or name every column."
        )


def _blocks(
    body: Sequence[Chunk],
    layout: Layout,
    dialect: Dialect,
    bulk: BulkReader | None,
    progress: Callable[[float], None],
) -> list[Block]:
    blocks = []
    pool = ThreadPoolExecutor(_WORKERS, "table")
    try:
        attempts = pool.map(bulk.read, body) if bulk else [None] * len(body)
        first, count = layout.first_line, sum(chunk.line_count for chunk in body)
        for chunk, whole in zip(body, attempts, strict=True):
            for block in [whole] if whole else blocks_of(_records([chunk], dialect), layout, dialect):
                blocks.append(block)
                progress((int(block.lines[-1]) - first) / count if len(block.lines) else 0)
    finally:
        pool.shutdown(cancel_futures=True)
    return blocks


def _lines(data: memoryview, errors: str = "strict") -> list[str]:
    return [line.decode(errors=errors) for line in bytes(data).splitlines()]


def _records(chunks: Sequence[Chunk], dialect: Dialect) -> Iterator[TextRecord]:
    """Records from the top, without splitting a whole chunk for the few that are usually wanted."""

    def of_chunk(chunk: Chunk) -> Iterator[TextRecord]:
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
    opening = bytes(chunk.data[:_SMALL_BYTES]).splitlines(keepends=True)[:-1]
    lines = opening if passed <= len(opening) else bytes(chunk.data).splitlines(keepends=True)
    return Chunk(chunk.data[sum(map(len, lines[:passed])) :], line, chunk.line_count - passed)
