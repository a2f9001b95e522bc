"""Tables that run across the page, with a row for x and a row for y."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, zip_longest

from likeline.tables.cells.cells import sort_of
from likeline.tables.columns.assemble import assemble, gather_body
from likeline.tables.columns.batches import batch_of
from likeline.tables.layout.dialect import Record
from likeline.tables.layout.layout import Layout
from likeline.tables.layout.names import names_of
from likeline.tables.table import CellRange, Progress, ReadOptions, Table

_MOST_SERIES = 3
_FEWEST_POINTS = 4
_NOTE = (
    "The table runs across the page, so each line was read as a column. Rows are numbered by their column."
)


def read_sideways(records: Iterable[Record], options: ReadOptions, progress: Progress) -> Table | None:
    """The table, if the file is two or three lines that each hold a name and then several values."""
    series = list(islice((r for r in records if r.width and not r.is_comment), _MOST_SERIES + 1))
    if options.header_line is not None or not 2 <= len(series) <= _MOST_SERIES:
        return None
    for record in series:
        name, *sorts = map(sort_of, record.cells)
        if name != "text" or "text" in sorts or sorts.count("value") < _FEWEST_POINTS:
            return None
    turned = zip_longest(*(record.cells for record in series), fillvalue="")
    header, *rows = (Record(position, cells) for position, cells in enumerate(turned, 1))
    layout = Layout(2, len(series), names_of(header, None, None), header, notes=(_NOTE,))
    table = assemble(gather_body([batch_of(rows, layout, None)], layout, options, progress))
    cells = CellRange(series[0].line, series[-1].line, 0, len(rows))
    return replace(table, read_as=replace(table.read_as, header_line=None), cells=cells)
