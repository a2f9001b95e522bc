"""Tables in xlsx, xls and ods workbooks."""

import datetime
import math
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from likeline.tables import limits
from likeline.tables.cells.cells import Cell
from likeline.tables.columns.assemble import assemble
from likeline.tables.columns.blocks import blocks_of
from likeline.tables.formats.transposed import read_sideways
from likeline.tables.layout.dialect import TextRecord
from likeline.tables.layout.layout import SAMPLE_ROWS, find_layout
from likeline.tables.table import NoRowsError, ReadOptions, Table, TableError

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP = b"PK\x03\x04"
SIGNATURES = (_ZIP, b"\xd0\xcf\x11\xe0")
_LOCKED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds an xlsx with a password
_ENCRYPTED = "The workbook is encrypted. Save a copy without its password."
_SAMPLED_FROM = 5_000
_ABOUT_THE_DATA = re.compile(r"meta ?-?data|read ?me|^(?:about|info|notes?|settings|contents|cover)\b", re.I)


def read_workbook(file: BinaryIO, options: ReadOptions, progress: Callable[[float], None]) -> Table:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _faults_named():
        if file.read(len(_ZIP)) == _ZIP:
            with zipfile.ZipFile(file) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
                if not any(name.endswith(".xml") for name in archive.namelist()):
                    raise TableError("The file is a zip archive. Unpack it, and open the table inside.")
            limits.require_within(unpacked, limits.MAX_UNPACKED_BYTES, "bytes in an unpacked workbook")
        elif _LOCKED in file.read(limits.MAX_UNPACKED_BYTES):
            raise TableError(_ENCRYPTED)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
    listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets = tuple(sheet.name for sheet in listed)

    def read(name: str) -> Table:
        progress(0.0)
        with _faults_named():
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        return replace(_read_sheet(sheet, replace(options, sheet=name), progress), sheets=sheets)

    if options.sheet is not None:
        if options.sheet not in sheets:
            raise TableError(
                f"There is no sheet named “{options.sheet}”. The sheets are: {', '.join(sheets)}."
            )
        return read(options.sheet)
    tables, faults = [], []
    listed.sort(key=lambda s: (s.visible != SheetVisibleEnum.Visible, bool(_ABOUT_THE_DATA.search(s.name))))
    for entry in listed:
        try:
            tables.append(read(entry.name))
        except NoRowsError as fault:
            faults.append(fault)
            continue
        if _usefulness(tables[-1]) == 2:
            break
    if not tables:
        raise faults[0] if faults else TableError("The workbook is empty.")
    table = max(tables, key=_usefulness)
    if len(sheets) == 1:
        return table
    note = f"Of the workbook's {len(sheets)} sheets, “{table.read_as.sheet}” was read."
    return replace(table, notes=(note, *table.notes))


def _usefulness(table: Table) -> int:
    """2 if the default x and y give two points, 1 for any values at all, or else 0."""
    chosen = [np.isfinite(table.columns[index].values) for index in table.usable_columns()[:2]]
    return 2 if len(chosen) == 2 and np.count_nonzero(chosen[0] & chosen[1]) > 1 else min(1, len(chosen))


@contextmanager
def _faults_named() -> Iterator[None]:
    from python_calamine import PasswordError

    try:
        yield
    except (TableError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise TableError(_ENCRYPTED) from error
    except BaseException as error:  # a panic in the Rust reader is no Exception
        if "Cell limit" in str(error):  # it refuses before it allocates a sheet with a far-flung cell
            raise limits.past(limits.MAX_CELLS, "cells") from error
        raise TableError("The file is a damaged workbook, or no workbook (xlsx, xls or ods).") from error


def _read_sheet(sheet: "CalamineSheet", options: ReadOptions, progress: Callable[[float], None]) -> Table:
    if sheet.end is None:
        raise NoRowsError(f"The sheet “{sheet.name}” is empty.")
    height, width = sheet.end[0] + 1, sheet.width
    limits.require_size(height, width)
    if sideways := read_sideways(_records(sheet), options, progress):
        return sideways
    opening = [record for record in islice(_records(sheet), _SAMPLED_FROM) if record.width]
    sample = opening[:: max(1, len(opening) // (5 * SAMPLE_ROWS))]
    layout = find_layout(_records(sheet), sample, None, options.header_line)
    body = (record for record in _records(sheet) if record.line >= layout.first_line)
    blocks = []
    for block in blocks_of(body, layout, None):
        blocks.append(block)
        progress(0.9 * block.lines.max(initial=0) / height)
    return assemble(blocks, layout, options, lambda done: progress(0.9 + 0.1 * done))


def _records(sheet: "CalamineSheet") -> Iterator[TextRecord]:
    rows: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, row in enumerate(rows, 1):
        yield TextRecord(line, [_cell(value) for value in row])


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(getattr(value, "value", value)).strip()  # an error cell holds its text
