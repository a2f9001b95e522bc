"""The one way in for every table: a text file, a workbook or a paste."""

import io
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from likeline.tables import limits
from likeline.tables.formats.delimited import read_delimited
from likeline.tables.formats.workbook import SIGNATURES, read_workbook
from likeline.tables.layout.text_file import read_chunks
from likeline.tables.table import Progress, ReadOptions, Table, TableError

_NO_ANSWERS = ReadOptions()
_LOADING_SHARE = 0.15


def read_table(path: Path, options: ReadOptions = _NO_ANSWERS, progress: Progress = lambda _: None) -> Table:
    """Read a file by its content, whatever its extension. Raises `TableError` if it gives no table.

    `progress` is called on this thread with a share that rises to 1, and may raise to cancel.
    """
    reached = 0.0

    def report(share: float) -> None:
        nonlocal reached
        reached = max(reached, min(share, 1.0))
        progress(reached)

    if path.is_dir():
        raise TableError(f"“{path.name or path}” is a folder, not a file.")
    try:
        with path.open("rb") as file:
            size = path.stat().st_size
            limits.require_within(size, limits.MAX_FILE_BYTES, "bytes")
            if file.peek(4).startswith(SIGNATURES):
                table = read_workbook(file, options, report)
            else:
                table = _read_stream(file, size, options, report)
    except FileNotFoundError as error:
        raise TableError(f"The file “{path}” does not exist.") from error
    except OSError as error:
        if error.errno is None:  # not the system's, so `progress` raised it
            raise
        raise TableError(f"The file “{path}” cannot be read: {error.strerror}.") from error
    except MemoryError as error:
        raise TableError("The table is too large for this computer's memory.") from error
    report(1.0)
    return table


def read_text(text: str, options: ReadOptions = _NO_ANSWERS) -> Table:
    """Read pasted text."""
    data = text.encode(errors="replace")
    return _read_stream(io.BytesIO(data), len(data), replace(options, encoding="utf-8"), lambda _: None)


def _read_stream(file: BinaryIO, size: int, options: ReadOptions, progress: Progress) -> Table:
    if options.sheet is not None:
        raise TableError(f"There is no sheet named “{options.sheet}”: a text file has no sheets.")
    chunks, encoding = read_chunks(
        file, size, options.encoding, lambda done: progress(_LOADING_SHARE * done / max(size, done))
    )
    table = read_delimited(
        chunks,
        replace(options, encoding=encoding),
        lambda done: progress(_LOADING_SHARE + (1 - _LOADING_SHARE) * done),
    )
    if options.encoding is None and not encoding.startswith("utf"):
        note = "The encoding was guessed to be Western European. If letters look wrong, choose another."
        return replace(table, notes=(*table.notes, note))
    return table
