"""A table as it was read."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

Kind = Literal["number", "date", "text"]
Progress = Callable[[float], None]  # gets the share that is done, and may raise to cancel


_RANGE = re.compile(r"([A-Z]{0,3})(\d{0,9}):([A-Z]{0,3})(\d{0,9})")


class RawCells(Protocol):
    """A file's cells as they are written, for a preview."""

    height: int
    width: int

    def row(self, line: int) -> Sequence[str]: ...


class TableError(Exception):
    """A file that gives no table. The message is one line that names the cause."""

    grid: RawCells | None = None  # if the file got as far as cells, a rectangle of them may still be read


class NoRowsError(TableError):
    """A file or a sheet that was read, and holds no data rows."""


def column_letters(index: int) -> str:
    """Return a column's name in a spreadsheet: A for 0, AA for 26."""
    return (column_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("A") + index % 26)


def _column_index(letters: str) -> int:
    return sum(26**place * (ord(letter) - ord("@")) for place, letter in enumerate(reversed(letters))) - 1


@dataclass(frozen=True)
class CellRange:
    """A rectangle with both ends included. Lines count from 1 and columns from 0. None is an open end."""

    first_line: int = 1
    last_line: int | None = None
    first_column: int = 0
    last_column: int | None = None

    @classmethod
    def parse(cls, text: str) -> "CellRange":
        """Read A3:C20, whole lines as 3:20, whole columns as A:C, or A3:C for all lines from the third."""
        match = _RANGE.fullmatch(re.sub(r"[$\s]", "", text).upper())
        left, top, right, bottom = match.groups() if match else ("",) * 4
        lines = sorted(int(line) for line in (top or "1", bottom) if line)
        if not (left or top) or not (right or bottom) or bool(left) != bool(right) or not lines[0]:
            raise TableError(f"“{text}” is not a range of cells. Write two corners, as in A3:C20.")
        columns = sorted(map(_column_index, (left, right))) if left else None
        return cls(lines[0], lines[1] if bottom else None, *(columns or ()))

    def __str__(self) -> str:
        left = right = ""
        if self.last_column is not None:
            left, right = column_letters(self.first_column), column_letters(self.last_column)
        return f"{left}{self.first_line}:{right}{self.last_line or ''}"

    @property
    def columns(self) -> slice:
        return slice(self.first_column, None if self.last_column is None else self.last_column + 1)


@dataclass(frozen=True)
class RowBlock:
    """One of a file's runs of like rows. `ReadOptions(cells=block.cells)` reads it."""

    cells: CellRange  # with its header, if it has its own
    label: str  # the line that it stands under, such as "Run 2", or else its names or ""
    rows: int
    is_working: bool = False  # a few numbers worked out from the rows above


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file leaves open. None means: let the file settle it."""

    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of white space
    header_line: int | None = None  # 0 for no header
    cells: CellRange | None = None  # read as one block, whatever interrupts it
    all_blocks: bool | None = None  # read stacked runs as one table, with a column that names each
    unnamed: Literal["first", "last"] | None = None  # the column that a header one name short leaves out
    codes: Literal["missing", "numbers"] | None = None  # what a repeated -9999 far from the rest is
    times: Literal["h:mm", "m:ss"] | None = None  # how an elapsed 1:30 is read


@dataclass(frozen=True)
class Question:
    """Something that the file does not settle, and the option that does."""

    option: Literal["decimal", "dates", "unnamed", "codes", "times", "formulas"]
    text: str  # names the line and the cell
    answers: tuple[tuple[str, str], ...]  # the option's value, and how the cell reads under it; none if only
    # a change to the file will do


@dataclass(frozen=True, eq=False)
class TableColumn:
    name: str  # unique and never empty
    kind: Kind
    values: NDArray[np.float64]  # NaN where a cell gave no number; dates are days since 1970-01-01
    texts: Mapping[int, str] = field(default_factory=dict)  # by row: non-blank cells that gave no number
    question: Question | None = None  # while it is open, the column must not be fitted
    is_auxiliary: bool = False  # row numbers or a few settings beside the data: a poor default for x or y
    is_yes_no: bool = False  # words such as TRUE and FALSE, read as 1 and 0
    is_hidden: bool = False  # in its workbook, and so never a default
    unit: str = ""  # from a row of units or from the cells; "s" for elapsed times
    errors: int | None = None  # the column that holds the errors of cells such as 9.05 ± 0.1
    is_error: bool = False  # by its name, or as such a column
    is_joined: bool = False  # a date made from columns such as Year, Month and Day
    counts_rows: bool = False  # made by `with_row_numbers`

    @property
    def is_blank(self) -> bool:
        return self.kind == "text" and not self.texts

    @property
    def is_usable(self) -> bool:
        return self.kind != "text" and (self.question is not None or not np.isnan(self.values).all())


@dataclass(frozen=True)
class SkippedLine:
    """A line that is no data row: a title, units, a comment or a footer."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[TableColumn, ...]  # the block's, in their order, then any that were made from them
    lines: NDArray[np.int64]  # each row's line in the file, from 1
    set_aside: Mapping[int, str] = field(default_factory=dict)  # by row: why it is no point ("a totals row")
    skipped: tuple[SkippedLine, ...] = ()
    sheets: tuple[str, ...] = ()
    read_as: ReadOptions = field(default_factory=ReadOptions)  # what was found or given
    notes: tuple[str, ...] = ()
    cells: CellRange = field(default_factory=CellRange)  # where it lies, with its header
    blocks: tuple[RowBlock, ...] = ()  # all the file's, this one too, if there are several
    grid: RawCells | None = None
    group: int | None = None  # the column that names each row's run, if all the blocks were read

    def usable_columns(self) -> list[int]:
        """Return the visible number and date columns that have values, the best default x and y first."""
        usable = [index for index, column in enumerate(self.columns) if column.is_usable]
        derived = {column.errors for column in self.columns}
        usable = [index for index in usable if not self.columns[index].is_hidden and index not in derived]
        main = [index for index in usable if not self.columns[index].is_auxiliary]
        if len(main) < 2:
            return usable
        main.sort(key=lambda index: (self.columns[index].is_error, self.columns[index].is_yes_no))
        main.sort(key=lambda index: not self.columns[index].is_joined)
        if self.columns[main[0]].kind == "date":  # an end date is a poor y for a start date
            main[1:] = sorted(main[1:], key=lambda index: self.columns[index].kind == "date")
        return main + [index for index in usable if self.columns[index].is_auxiliary]

    def with_row_numbers(self) -> "Table":
        """Return the table with a last column that counts its rows: the x of one column alone."""
        name = "Row"
        while any(column.name == name for column in self.columns):
            name += "′"
        rows = TableColumn(
            name, "number", np.arange(1.0, len(self.lines) + 1), is_auxiliary=True, counts_rows=True
        )
        return replace(self, columns=(*self.columns, rows))

    def errors_of(self, index: int) -> int | None:
        """Return the column of errors that a column's cells give after ±, if each of its values has one."""
        column = self.columns[index]
        if column.errors is None:
            return None
        lacking = np.flatnonzero(np.isnan(self.columns[column.errors].values) & ~np.isnan(column.values))
        return column.errors if all(row in self.set_aside for row in lacking.tolist()) else None

    def offered_errors(self, x: Sequence[int], y: int) -> int | None:
        """Return the column that is likeliest to hold the error bars of y, going by names and places."""
        spare = [i for i in self.usable_columns() if self.columns[i].is_error and i not in (*x, y)]

        def mentions(index: int, other: int) -> bool:
            stem = re.escape(re.split(r" ?[(\[/]", self.columns[other].name)[0])
            return bool(re.search(rf"(?:^d?|[\W_σΔδ]){stem}(?:$|[\W_]|err)", self.columns[index].name, re.I))

        others = [i for i, column in enumerate(self.columns) if i != y and not column.is_error]
        named = [i for i in spare if mentions(i, y)]
        following = [i for i in spare if i > y and not any(mentions(i, o) or y < o < i for o in others)]
        return next(iter(named + following), None)

    @property
    def is_plain(self) -> bool:
        """Whether this is an ordinary two-column file, which needs no preview."""
        return (
            len(self.columns) == len(self.usable_columns()) == 2
            and len(self.sheets) <= 1
            and not (self.set_aside or self.skipped or self.notes)
            and not any(column.question for column in self.columns)
        )
