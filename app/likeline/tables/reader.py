"""The one way in for every table."""

import csv
from collections.abc import Callable
from pathlib import Path

import numpy as np

from likeline.tables.cells import parse_cell
from likeline.tables.table import ReadOptions, Table, TableColumn, TableError

_OPEN = ReadOptions()


def read_table(
    path: Path, options: ReadOptions = _OPEN, progress: Callable[[float], None] = lambda _: None
) -> Table:
    try:
        return read_text(path.read_text(options.encoding or "utf-8-sig"), options)
    except (OSError, UnicodeError) as error:
        raise TableError(f"{path.name} cannot be read: {error}") from error


def read_text(text: str, options: ReadOptions = _OPEN) -> Table:
    separator = options.separator or max(",;\t", key=text.count)
    rows = list(csv.reader(text.splitlines(), delimiter=separator))
    if not rows:
        raise TableError("The file is empty.")
    named = all(parse_cell(cell, "number") is None for cell in rows[0])
    columns = []
    for index, name in enumerate(rows[0]):
        cells = [row[index] if index < len(row) else "" for row in rows[named:]]
        values = np.array([parse_cell(cell, "number") for cell in cells], dtype=float)
        texts = {row: cell for row, cell in enumerate(cells) if cell and np.isnan(values[row])}
        name = name if named and name else f"Column {index + 1}"
        columns.append(TableColumn(name, "text" if np.isnan(values).all() else "number", values, texts))
    return Table(tuple(columns), np.arange(named + 1, len(rows) + 1))
