"""A table as it was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["number", "date", "text"]


class TableError(Exception):
    """A file that gives no table. The message is one line that names the cause."""


class NoRowsError(TableError):
    """A file or a sheet that was read, and holds no data rows."""


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file leaves open. None means: let the file settle it."""

    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    encoding: str | None = None
    separator: str | None = None  # " " stands for any run of white space
    header_line: int | None = None  # 0 for no header


@dataclass(frozen=True)
class Question:
    """Something that the file does not settle, and the option that does."""

    option: Literal["decimal", "dates"]
    text: str  # names the line and the cell
    answers: tuple[tuple[str, str], ...]  # the option's value, and how the cell reads under it


@dataclass(frozen=True, eq=False)
class TableColumn:
    name: str  # unique and never empty
    kind: Kind
    values: NDArray[np.float64]  # NaN where a cell gave no number; dates are days since 1970-01-01
    texts: Mapping[int, str] = field(default_factory=dict)  # by row: non-blank cells that gave no number
    question: Question | None = None  # while it is open, the column must not be fitted
    is_auxiliary: bool = False  # row numbers or a few settings beside the data: a poor default for x or y
    is_yes_no: bool = False  # words such as TRUE and FALSE, read as 1 and 0


@dataclass(frozen=True)
class SkippedLine:
    """A line that is no data row: a title, units, a comment or a footer."""

    line: int
    reason: str
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[TableColumn, ...]  # every column of the file, in its order
    lines: NDArray[np.int64]  # each row's line in the file, from 1
    set_aside: Mapping[int, str] = field(default_factory=dict)  # by row: why it is no point ("a totals row")
    skipped: tuple[SkippedLine, ...] = ()
    sheets: tuple[str, ...] = ()
    read_as: ReadOptions = field(default_factory=ReadOptions)  # what was found or given
    notes: tuple[str, ...] = ()

    def usable_columns(self) -> list[int]:
        """The number and date columns that have values, the best default x and y first."""
        usable = [
            index
            for index, column in enumerate(self.columns)
            if column.kind != "text" and not np.isnan(column.values).all()
        ]
        main = [index for index in usable if not self.columns[index].is_auxiliary]
        if len(main) < 2:
            return usable
        main.sort(key=lambda index: self.columns[index].is_yes_no)
        if self.columns[main[0]].kind == "date":  # an end date is a poor y for a start date
            main[1:] = sorted(main[1:], key=lambda index: self.columns[index].kind == "date")
        return main + [index for index in usable if self.columns[index].is_auxiliary]

    @property
    def is_plain(self) -> bool:
        """Whether this is an ordinary two-column file, which needs no preview."""
        return (
            len(self.columns) == len(self.usable_columns()) == 2
            and len(self.sheets) <= 1
            and not (self.set_aside or self.skipped or self.notes)
            and not any(column.question for column in self.columns)
        )
