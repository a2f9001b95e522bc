"""Arrays and data frames as columns. pandas is not imported: whatever has named columns will do."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np

from likeline.api.errors import FitError, UsageError
from likeline.stats.base.dataset import Array
from likeline.tables.table import Kind, Table, TableColumn

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_GAPS = ("", "None", "nan", "NaT", "<NA>")  # as None and the missing values of numpy and pandas print


def named_columns(frame: Any) -> list[tuple[str, Any]] | None:
    """Return the columns of a data frame, a mapping or a structured array; None for anything else."""
    if isinstance(frame, np.ndarray):
        names = frame.dtype.names
    elif isinstance(frame, Mapping):
        names = tuple(frame)
    else:
        names = getattr(frame, "column_names", getattr(frame, "columns", None))
    return None if names is None else [(str(name), frame[name]) for name in names]


def unused(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "′"
    return name


def frame_table(frame: Any) -> Table:
    """Return a copy of a frame's columns, with its rows counted from 1. Raises UsageError or FitError."""
    if (named := named_columns(frame)) is None:
        raise UsageError(
            f"data needs a path, a data frame or a mapping of names to columns, not a {type(frame).__name__}"
        )
    columns: list[TableColumn] = []
    for name, cells in named:
        if hasattr(cells, "columns"):
            raise FitError(f"“{name}” stands for more than one column.")
        columns.append(as_column(unused(name, [one.name for one in columns]), cells))
    return Table(tuple(columns), np.arange(1, common_length([(c.name, len(c.values)) for c in columns]) + 1))


def common_length(lengths: list[tuple[str, int]]) -> int:
    """Return the length that these named columns share. Raises FitError."""
    first, size = lengths[0] if lengths else ("", 0)
    for name, length in lengths:
        if length != size:
            raise FitError(
                f"{first} has {size:,} values but {name} has {length:,}: they must be equally long."
            )
    return size


def require_aligned(series: list[Any]) -> None:
    """Raise FitError if two pandas columns hold the same rows in different orders."""
    first, *others = [one.index for one in series if hasattr(one, "iloc")] or [None]
    for other in others:
        if not other.equals(first) and len(other) == len(first) and other.isin(first).all():
            raise FitError(
                "The columns hold the same rows in different orders, and would be paired by position. "
                "Sort them alike, or pass .to_numpy() if that is meant."
            )


def as_column(name: str, cells: Any) -> TableColumn:
    """Return a copy of one column: numbers, dates as days, durations as seconds, or text."""
    try:
        given = np.asarray(cells)
    except ValueError:
        raise FitError(f"{name} is not a column: its entries have different lengths.") from None
    if given.ndim == 2 and given.shape[1] == 1:
        given = given[:, 0]
    if given.ndim != 1:
        shape = f"an array of shape {given.shape}" if given.ndim else f"a {type(cells).__name__}"
        raise FitError(f"{name} needs one value for each point, not {shape}.")
    code, texts = given.dtype.kind, dict[int, str]()
    kind: Kind = "date" if code == "M" else "number"
    if code in "fiub":
        values = given.astype(np.float64)
    elif code == "M":
        values = (given.astype("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")
    elif code == "m":
        values = given / np.timedelta64(1, "s")
    elif code in "OUST":
        kind, values, texts = _objects(given.astype(str) if code == "S" else given)
    else:
        raise FitError(f"{name} holds {given.dtype} values, which are not real numbers.")
    if type(cells) is not np.ndarray and hasattr(cells, "_mask") and isinstance(cells, np.ma.MaskedArray):
        values[np.ma.getmaskarray(cells).ravel()] = np.nan
    return TableColumn(name, kind, values, texts, is_yes_no=code == "b", unit="s" * (code == "m"))


def _objects(given: Any) -> tuple[Kind, Array, dict[int, str]]:
    """Return the kind that most cells have, their values, and by row the cells that gave no number."""
    values, texts, dates = np.full(len(given), np.nan), {}, 0
    for row, cell in enumerate(given.tolist()):
        if (text := str(cell).strip()) in _GAPS and not (isinstance(cell, str) and text == "None"):
            continue
        if isinstance(cell, date):
            moment = cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
            values[row] = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) / timedelta(days=1)
            dates += 1
            continue
        try:
            # Python reads the label 1_2 as twelve.
            values[row] = float(text.replace("_", " ") if isinstance(cell, str) else cell)
        except (TypeError, ValueError, OverflowError):
            texts[row] = text
    numbers = int(np.isfinite(values).sum())
    return "text" if len(texts) >= max(numbers, 1) else "date" if dates else "number", values, texts
