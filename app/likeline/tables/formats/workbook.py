"""Tables in xlsx, xls and ods workbooks."""

import datetime
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from likeline.tables import limits
from likeline.tables.cells.cells import Cell, shown, sort_of
from likeline.tables.columns.assemble import Body, gather_body
from likeline.tables.columns.batches import batches_of
from likeline.tables.formats.grid import Grid, read_grid
from likeline.tables.formats.sheet_marks import SheetMarks, read_marks
from likeline.tables.layout.dialect import Record
from likeline.tables.layout.layout import SAMPLE_ROWS, Layout
from likeline.tables.table import (
    CellRange,
    NoRowsError,
    Progress,
    Question,
    ReadOptions,
    Table,
    TableError,
    column_letters,
)

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ZIP = b"PK\x03\x04"
SIGNATURES = (_ZIP, b"\xd0\xcf\x11\xe0")
_LOCKED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds an xlsx with a password
_ENCRYPTED = "The workbook is encrypted. Save a copy without its password."
_SAMPLED_FROM = 5_000
_ABOUT_THE_DATA = re.compile(r"meta ?-?data|read ?me|^(?:about|info|notes?|settings|contents|cover)\b", re.I)


def read_workbook(file: BinaryIO, options: ReadOptions, progress: Progress) -> Table:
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
            marks = read_marks(file, name, sheet.end[0] + 1 if sheet.end else 0)
        return replace(_read_sheet(sheet, marks, replace(options, sheet=name), progress), sheets=sheets)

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
    if any(column.question and column.question.option == "formulas" for column in table.columns):
        return 2  # no other sheet may take its place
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


def _read_sheet(sheet: "CalamineSheet", marks: SheetMarks, options: ReadOptions, progress: Progress) -> Table:
    if sheet.end is None and not marks.uncomputed:
        raise NoRowsError(f"The sheet “{sheet.name}” is empty.")
    try:
        table = read_grid(SheetGrid(sheet, marks), options, progress)
    except NoRowsError as error:
        if marks.uncomputed:
            raise TableError(_uncomputed(*min(marks.uncomputed))) from error
        raise
    if table.read_as.header_line is None:  # it runs across the page
        if marks.uncomputed:
            raise TableError(_uncomputed(*min(marks.uncomputed)))
        across = np.isin(table.lines + table.cells.first_column - 1, list(marks.hidden_columns))
        return replace(
            table,
            set_aside={
                **table.set_aside,
                **dict.fromkeys(np.flatnonzero(across).tolist(), "a hidden column"),
            },
        )
    columns, notes = list(table.columns), list(table.notes)
    for index, column in enumerate(columns[: len(range(limits.MAX_COLUMNS)[table.cells.columns])]):
        if table.cells.first_column + index in marks.hidden_columns:
            columns[index] = replace(column, is_hidden=True)
            notes.append(
                f"Column “{column.name}” is hidden in the workbook, so it is only used if you choose it."
            )
    hidden = np.flatnonzero(np.isin(table.lines, list(marks.hidden_lines)))
    if len(hidden):
        notes.append(
            "Rows that are hidden or filtered out in the workbook are left out, as in its own charts."
        )
    set_aside = {**dict.fromkeys(hidden.tolist(), "a hidden row"), **table.set_aside}
    return replace(
        table, columns=tuple(columns), notes=tuple(notes), set_aside=dict(sorted(set_aside.items()))
    )


def _uncomputed(line: int, column: int) -> str:
    return (
        f"The formula in cell {column_letters(column)}{line} has no stored value. "
        "Open the workbook in a spreadsheet and save it again, so that its formulas are worked out."
    )


class SheetGrid(Grid):
    def __init__(self, sheet: "CalamineSheet", marks: SheetMarks) -> None:
        last_row, last_column = sheet.end or (0, 0)
        self.height = max([last_row + 1, *(line for line, _ in marks.uncomputed)])
        self.width = max([last_column, *(column for _, column in marks.uncomputed)]) + 1
        self.first_column = min([(sheet.start or (0, 0))[1], *(column for _, column in marks.uncomputed)])
        limits.require_size(self.height, self.width - self.first_column)
        self._uncomputed = sorted(marks.uncomputed)
        self._rows: list[list[object]] = list(sheet.to_python(skip_empty_area=False, preserve_errors=True))  # type: ignore[arg-type]
        self._rows += [[] for _ in range(self.height - len(self._rows))]
        # NaN counts as a value while the table is looked for, and gives none.
        for (line, column), cell in [
            *marks.errors.items(),
            *((place, math.nan) for place in marks.uncomputed),
        ]:
            if line <= self.height:
                row = self._rows[line - 1]
                row += [""] * (self.width - len(row))
                row[column : column + 1] = [cell]
        self._fill_merged(marks)

    def _fill_merged(self, marks: SheetMarks) -> None:
        """Repeat a merged x in its rows. A merged mean to the right of its readings stays one value."""
        filled = set()
        for (line, column), last in sorted(marks.merged.items()):
            rows = [row for row in self._rows[line - 1 : last] if column < len(row)]
            if len(rows) < 2 or sort_of(_cell(rows[0][column])) != "value":
                continue
            if line not in filled or any(sort_of(_cell(value)) == "value" for value in rows[1][column + 1 :]):
                filled.add(line)
                for row in rows[1:]:
                    row[column] = rows[0][column]

    def row(self, line: int) -> Sequence[str]:
        return ["=?" if value != value else shown(_cell(value)) for value in self._rows[line - 1]]

    def dialect_in(self, cells: CellRange) -> None:
        return None

    def records(self, cells: CellRange) -> Iterator[Record]:
        last = self.height if cells.last_line is None else min(cells.last_line, self.height)
        columns = cells.columns
        for line in range(cells.first_line, last + 1):
            yield Record(line, [_cell(value) for value in self._rows[line - 1][columns]])

    def sample(self, cells: CellRange) -> list[Record]:
        opening = replace(
            cells, last_line=min(cells.last_line or self.height, cells.first_line + _SAMPLED_FROM)
        )
        filled = [record for record in self.records(opening) if record.width]
        return filled[:: max(1, len(filled) // (5 * SAMPLE_ROWS))]

    def body(self, layout: Layout, cells: CellRange, options: ReadOptions, progress: Progress) -> Body:
        cells = replace(cells, first_line=max(layout.first_line, cells.first_line))
        batches = []
        for batch in batches_of(self.records(cells), layout, None):
            batches.append(batch)
            progress(0.9 * batch.lines.max(initial=0) / self.height)
        body = gather_body(batches, layout, options, lambda done: progress(0.9 + 0.1 * done))
        valued = np.flatnonzero(sum(np.isfinite(column.values) for column in body.columns))
        # Formulas under the last stored value are totals or working.
        last = int(body.lines[valued[-1]]) if len(valued) > 2 else cells.last_line or self.height
        for line, place in reversed(self._uncomputed):
            if cells.first_line <= line <= last and 0 <= place - cells.first_column < len(body.columns):
                column = body.columns[place - cells.first_column]
                column.kind = "number" if column.kind == "text" else column.kind
                column.question = Question("formulas", _uncomputed(line, place), ())
        return body

    def release(self) -> None:
        self._uncomputed = []


def _cell(value: object) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float | int):
        return str(value) if math.isinf(value) else float(value)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        # Three digits of hours tell a duration from a time of day.
        return f"{minutes // 60:03.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(getattr(value, "value", value)).strip()  # an error cell holds its text
