"""From a grid of cells, whether a text file's or a sheet's, to the one block of it that is the table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from likeline.tables import limits
from likeline.tables.cells.cells import sort_of
from likeline.tables.cells.patterns import present
from likeline.tables.columns.assemble import Body, assemble
from likeline.tables.columns.blocks import find_blocks, is_count_line
from likeline.tables.formats.runs import MOST_RUNS, join_runs
from likeline.tables.formats.transposed import read_sideways
from likeline.tables.layout.dialect import Dialect, Record
from likeline.tables.layout.layout import Layout, find_layout, headings_above
from likeline.tables.table import (
    CellRange,
    NoRowsError,
    Progress,
    ReadOptions,
    RowBlock,
    SkippedLine,
    Table,
    TableError,
)

_MOST_LISTED = 1000  # of the lines under the table
_FURTHEST_HEADER = 2000
_DWARFED = 10  # a table above one with this many times its rows belongs to the preamble


class Grid(ABC):
    height: int
    width: int
    first_column = 0  # blank columns at the left of a sheet are no part of its table
    names: tuple[str, ...] = ()  # of the columns, where no line holds them

    @abstractmethod
    def row(self, line: int) -> Sequence[str]:
        """Return a line's cells as they are written."""

    @abstractmethod
    def records(self, cells: CellRange) -> Iterator[Record]: ...

    @abstractmethod
    def sample(self, cells: CellRange) -> list[Record]:
        """Return some records from all over the range."""

    @abstractmethod
    def body(self, layout: Layout, cells: CellRange, options: ReadOptions, progress: Progress) -> Body:
        """Return the rows under the layout's header as columns."""

    @abstractmethod
    def dialect_in(self, cells: CellRange) -> Dialect | None: ...

    @abstractmethod
    def release(self) -> None:
        """Free what only reading needed, as a preview keeps the grid."""


def read_grid(grid: Grid, options: ReadOptions, progress: Progress) -> Table:
    """Return the chosen cells as a table, or else the first block with a list of the others."""
    try:
        cells = options.cells or CellRange()
        if cells.first_line > grid.height:
            raise TableError(f"There are no cells at {cells}: the last line is {grid.height:,}.")
        if cells.last_column is None:
            cells = replace(cells, first_column=grid.first_column)
        if table := read_sideways(grid.records(cells), options, progress):
            table = replace(table, cells=options.cells or table.cells)
        elif options.cells:
            table = _read_rectangle(grid, cells, options, progress)
        else:
            table = _read_first_table(grid, cells, options, progress)
            if options.all_blocks:
                table = _read_all_blocks(grid, table.blocks, options, progress)
    except TableError as error:
        error.grid = grid
        raise
    finally:
        grid.release()
    return replace(table, grid=grid)


def _layout(grid: Grid, cells: CellRange, options: ReadOptions, above: Sequence[Record] = ()) -> Layout:
    sample = grid.sample(cells)
    limits.require_size(1, max((len(record.cells) for record in sample), default=0))
    if grid.names and not options.header_line:
        options = replace(options, header_line=0)
    layout = find_layout(chain(above, grid.records(cells)), sample, grid.dialect_in(cells), options)
    return layout if layout.header or not grid.names else replace(layout, names=grid.names[cells.columns])


def _assembled(body: Body, cells: CellRange) -> Table:
    table, header = assemble(body), body.layout.header
    first = max(header.line if header else int(table.lines[0]), cells.first_line)
    last_column = cells.first_column + len(body.columns) - 1
    return replace(table, cells=CellRange(first, int(table.lines[-1]), cells.first_column, last_column))


def _read_rectangle(grid: Grid, cells: CellRange, options: ReadOptions, progress: Progress) -> Table:
    """Without a header of its own, it takes the nearest one above."""
    above = replace(cells, first_line=1, last_line=cells.first_line - 1)
    opening = list(islice(grid.records(above), _FURTHEST_HEADER))
    if options.header_line and options.header_line < cells.first_line:
        named = grid.records(replace(above, first_line=options.header_line))
        layout = _layout(grid, cells, options, list(islice(named, 1)))
    else:
        try:
            layout = _layout(grid, cells, options)
        except NoRowsError as error:
            raise TableError(f"The cells {cells} hold no data.") from error
    if opening and not layout.names and options.header_line is None:
        nearest = grid.records(
            replace(above, first_line=max(opening[-1].line + 1, cells.first_line - _FURTHEST_HEADER))
        )
        headings = headings_above(chain(opening, nearest), grid.sample(cells))
        borrowed = _layout(grid, cells, options, headings)
        if borrowed.header:
            layout = replace(borrowed, first_line=layout.first_line, skipped=layout.skipped)
    layout = replace(layout, preamble=tuple(record.text for record in opening))
    return _assembled(grid.body(layout, cells, options, progress), cells)


def _read_first_table(grid: Grid, cells: CellRange, options: ReadOptions, progress: Progress) -> Table:
    """Find the table that most lines are like, and then look above it for an earlier one."""
    table = _read_first_block(grid, cells, options, progress)
    blocks, top = table.blocks, table.cells.first_line
    above = replace(cells, last_line=top - 1)
    rows = (record for record in grid.records(above) if not record.is_comment)
    if not options.header_line and sum(list(map(sort_of, row.cells)).count("value") > 1 for row in rows) > 1:
        with suppress(TableError):
            earlier = _read_first_block(grid, above, options, lambda _: None)
            usable = [earlier.columns[index].values for index in earlier.usable_columns()[:2]]
            points = len(present(usable[0] + usable[1])) if len(usable) == 2 else 0
            if points > 1:
                blocks = (*earlier.blocks, *blocks)
            if points > 2 and earlier.read_as.header_line and _DWARFED * points > len(table.lines):
                table = earlier
    last = table.cells.last_line
    assert last is not None
    listed = {line.line for line in table.skipped}
    under = (
        islice(grid.records(replace(cells, first_line=last + 1)), _MOST_LISTED) if last < grid.height else ()
    )
    reason = "under the table" if blocks[1:] else "a footer"
    skipped = [SkippedLine(r.line, reason, r.text) for r in under if r.width and r.line not in listed]
    table = replace(table, skipped=tuple(sorted([*table.skipped, *skipped], key=lambda line: line.line)))
    if len(blocks) < 2:
        return replace(table, blocks=())
    chosen = next(block for block in blocks if (block.cells.last_line or 0) >= table.lines[0])
    other = next((block for block in blocks if block.cells.first_line > last), blocks[0])
    note = (
        f"The file holds {len(blocks):,} blocks of rows. Only {_described(chosen)} were read. "
        f"To read another, such as {_described(other)}, choose its cells: {other.cells}."
    )
    return replace(table, blocks=blocks, notes=(note, *table.notes))


def _read_all_blocks(
    grid: Grid, blocks: Sequence[RowBlock], options: ReadOptions, progress: Progress
) -> Table:
    runs = [block for block in blocks if not block.is_working]
    if len(runs) < 2:
        raise TableError("The file holds one table, so there are no runs to read as groups.")
    limits.require_within(len(runs), MOST_RUNS, "runs")
    tables = []
    for run in runs:
        cells = replace(run.cells, first_column=grid.first_column)
        tables.append((run, _read_rectangle(grid, cells, replace(options, cells=cells), progress)))
    return replace(join_runs(tables), blocks=tuple(blocks))


def _read_first_block(
    grid: Grid, cells: CellRange, options: ReadOptions, progress: Progress, *, may_pass_over: bool = True
) -> Table:
    body = grid.body(_layout(grid, cells, options), cells, options, progress)
    blocks, last_line, doubts = find_blocks(body)
    opens_with_constants = blocks[1:] and blocks[0].rows == 1 and not blocks[1].is_working
    if opens_with_constants and may_pass_over and not options.header_line:
        below = replace(cells, first_line=blocks[1].cells.first_line)
        table = _read_first_block(grid, below, options, progress, may_pass_over=False)
        return replace(table, blocks=(blocks[0], *table.blocks))
    if last_line:  # read it again alone, so that the rest has no say in what its columns hold
        cells, found = replace(cells, last_line=last_line), body.layout
        layout = _layout(grid, cells, options)
        is_same_table = found.header is None or (layout.header and layout.header.line == found.header.line)
        body = grid.body(layout if is_same_table else found, cells, options, progress)
    if is_count_line(body):
        count = next(grid.records(replace(cells, first_line=int(body.lines[0]))))
        skipped = (*body.layout.skipped, SkippedLine(count.line, "a count of the rows", count.text))
        note = f"Line {count.line} was read as a count of the rows under it."
        layout = replace(body.layout, first_line=count.line + 1, skipped=skipped, notes=(note,))
        body = grid.body(layout, cells, options, progress)
    table = _assembled(body, cells)
    return replace(table, blocks=tuple(blocks), notes=(*table.notes, *doubts))


def _described(block: RowBlock) -> str:
    label = f" (“{block.label[:60]}”)" if block.label else ""
    return f"lines {block.cells.first_line} to {block.cells.last_line}{label}"
