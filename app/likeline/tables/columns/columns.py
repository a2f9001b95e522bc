"""Whole columns from their pieces, read by the conventions that the file shows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from likeline.tables.cells.candidates import Cells, Reading, Rows, read_cells
from likeline.tables.cells.cells import format_date, shown
from likeline.tables.cells.patterns import DateForm, Floats, NumberForm
from likeline.tables.columns.batches import Batch, Piece
from likeline.tables.columns.texts import Texts
from likeline.tables.columns.times import Clocks, with_colons
from likeline.tables.table import Kind, Question, ReadOptions

MARKS = (".", ",")
ORDERS = ("day-first", "month-first")
# Spreadsheets that part thousands with points write semicolons or tabs, so between these 1.200 is a decimal.
POINT_SEPARATORS = (",", " ")

_ORDER_IN_NAME = {
    "day-first": re.compile(r"(?<![a-z])(?:dd?[-/.]?mm?[-/.]?yy|tt[-/.]mm|jj[-/.]mm)", re.I),
    "month-first": re.compile(r"(?<![a-z])mm?[-/.]?dd?[-/.]?yy", re.I),
}


@dataclass
class Column:
    """A column on its way to being a `TableColumn`."""

    kind: Kind
    values: Floats
    texts: Texts
    question: Question | None = None
    clocks: Clocks | None = None  # for times with no date
    note: str | None = None  # continues "Column “name” ..."
    is_auxiliary: bool = False
    is_yes_no: bool = False
    unit: str = ""
    errors: Floats | None = None  # what followed ± in its cells

    def cell(self, row: int) -> str:
        return self.texts.get(row, "") if np.isnan(self.values[row]) else shown(self.values[row])

    def count(self) -> int:
        """Return how many of its cells gave a value."""
        return 0 if self.kind == "text" else len(self.values) - int(np.count_nonzero(np.isnan(self.values)))


@dataclass(frozen=True)
class Conventions:
    """What settles a cell that its own column leaves open."""

    decimal: str | None
    dates: str | None
    given: ReadOptions


class Gathered:
    """The pieces of one column."""

    def __init__(self, batches: Sequence[Batch], index: int, name: str, *, follows_date: bool) -> None:
        self._batches = batches
        self._name = name
        self._pieces = [batch.pieces[index] if index < len(batch.pieces) else Piece() for batch in batches]
        if follows_date:
            self._pieces = [with_colons(piece, name) for piece in self._pieces]
        self.kind = self._kind()
        if self.kind != "text":
            for piece in self._pieces:
                if piece.readings is None and piece.cells is not None:
                    piece.readings = read_cells(piece.cells)

    @cached_property
    def votes(self) -> Counter[str]:
        if self._starts_with_year:
            return Counter()
        choices = {"number": MARKS, "date": ORDERS, "text": ()}[self.kind]
        votes = sum((piece.readings.votes for piece in self._pieces if piece.readings), Counter[str]())
        if self.kind == "date" and not any(votes[order] for order in ORDERS):
            votes.update(order for order, sign in _ORDER_IN_NAME.items() if sign.search(self._name))
        return Counter({choice: votes[choice] for choice in choices if votes[choice]})

    def column(self, lines: NDArray[np.int64], conventions: Conventions, missing: Sequence[float]) -> Column:
        values = np.empty(len(lines))
        parts, doubts = [], []
        has_errors = any(r.errors is not None and self._belongs(r) for r in self._readings())
        errors = np.full(len(lines), np.nan) if has_errors else None
        clocks = None
        if self.kind == "date" and self._usual == "clock":
            clocks = Clocks.of(
                list(filter(self._belongs, self._readings())), self._name, conventions.given.times
            )
        start = 0
        for batch, piece in zip(self._batches, self._pieces, strict=True):
            part = values[start : start + len(batch.lines)]
            part[:] = piece.numbers if piece.numbers is not None and self.kind == "number" else np.nan
            for reading in filter(self._belongs, piece.readings.found if piece.readings else ()):
                choice = self._choice(reading, conventions)
                if self._is_implausible(reading, choice):
                    choice = conventions.given.decimal
                part[reading.rows] = clocks.days(reading) if clocks else _values(reading, choice)
                if errors is not None and reading.errors is not None:
                    errors[start + reading.rows] = reading.errors
                if reading.other is not None and choice is None and piece.cells is not None:
                    row = reading.rows[0]
                    doubts.append((int(lines[start + row]), piece.cells[row].decode(), reading))
            if missing and self.kind == "number":
                part[np.isin(part, missing)] = np.nan
            rows, cells = _unread(piece, part)
            parts.append((rows + start, cells))
            start += len(part)
        question = _question(*min(doubts, key=lambda doubt: doubt[0])) if doubts else None
        unit = self._usual.removeprefix("number ") if self.kind == "number" else ""
        return Column(
            self.kind, values, Texts(parts), question, clocks, self._note(), unit=unit, errors=errors
        )

    def _is_implausible(self, reading: Reading, choice: str | None) -> bool:
        """Return whether a lone 1.200, read by this mark, lies far from its column, and by the other near."""
        if self.kind != "number" or reading.other is None or choice is None or self._plain_sizes is None:
            return False
        assert isinstance(reading.form, NumberForm)
        if self.votes[reading.form.decimal]:
            return False
        low, high = self._plain_sizes
        chosen, other = (np.abs(_values(reading, mark)) for mark in (choice, MARKS[choice == "."]))
        return bool(
            (((chosen < low / 10) | (chosen > 10 * high)) & (other > low / 10) & (other < 10 * high)).all()
        )

    @cached_property
    def _plain_sizes(self) -> tuple[float, float] | None:
        """The least and greatest size, zero apart, of the numbers with one reading, if there are enough."""
        parts = [piece.numbers for piece in self._pieces if piece.numbers is not None]
        parts += [r.values for r in self._readings() if r.other is None and self._belongs(r)]
        sizes = np.abs(np.concatenate([np.empty(0), *parts]))
        sizes = sizes[sizes > 0]
        return (
            (sizes.min(), sizes.max()) if len(sizes) > 1 and 3 * len(sizes) >= self._counts.total() else None
        )

    @cached_property
    def _starts_with_year(self) -> bool:
        """Whether dates such as 24/01/15 make a series in time only with the year first."""
        if self.kind != "date" or any(r.year_first is None for r in self._readings() if self._belongs(r)):
            return False
        by_year, *others = (self._dates(order) for order in ("year-first", *ORDERS))
        if np.isnan(by_year).any() or not _is_series(by_year):
            return False
        hourly = len(np.unique(by_year % 1)) > 2
        return all(
            not _is_series(days) or (hourly and np.ptp(days) > 30 * np.ptp(by_year)) for days in others
        )

    def _dates(self, order: str) -> Floats:
        parts = []
        for piece in self._pieces:
            if piece.readings and (found := list(filter(self._belongs, piece.readings.found))):
                in_file_order = np.argsort(np.concatenate([reading.rows for reading in found]))
                parts.append(np.concatenate([_values(reading, order) for reading in found])[in_file_order])
        return np.concatenate(parts)

    def _readings(self) -> Iterator[Reading]:
        for piece in self._pieces:
            yield from piece.readings.found if piece.readings else ()

    @cached_property
    def _counts(self) -> Counter[str]:
        """Cells by what they hold: "date", "clock", or a number's unit after "number "."""
        counts = Counter[str]()
        for reading in self._readings():
            counts[_holding(reading)] += len(reading.rows)
        for piece in self._pieces:
            if piece.numbers is not None:
                counts["number "] += len(piece.numbers) - int(np.count_nonzero(np.isnan(piece.numbers)))
        return +counts

    def _kind(self) -> Kind:
        if not self._counts or self._is_mostly_words():
            return "text"
        return "number" if self._usual.startswith("number") else "date"

    def _is_mostly_words(self) -> bool:
        """Whether values fill under a tenth of the cells, or different words outnumber them."""
        if 2 * self._counts[self._usual] > sum(len(batch.lines) for batch in self._batches):
            return False
        values = self._counts.total()
        unread = [_stray_cells(piece) for piece in self._pieces if piece.cells is not None]
        words = sum(map(len, unread)) - sum(p.readings.missing for p in self._pieces if p.readings)
        if re.fullmatch("number [A-H]", self._usual) and 2 * self._counts[self._usual] <= values + words:
            return True  # 1A, 1B and 1C are labels, not amps and coulombs
        return words > values and (words > 9 * values or _has_more_kinds(unread, values))

    @cached_property
    def _usual(self) -> str:
        return self._counts.most_common(1)[0][0]

    def _belongs(self, reading: Reading) -> bool:
        """3 mV does not belong among volts, nor a date among numbers."""
        if self.kind == "text":
            return False
        form = reading.form
        is_bare = isinstance(form, NumberForm) and not (form.unit or form.has_remark)
        return _holding(reading) == self._usual or (self.kind == "number" and is_bare)

    def _choice(self, reading: Reading, conventions: Conventions) -> str | None:
        form = reading.form
        if self._starts_with_year:
            return "year-first"
        if len(self.votes) == 1:
            return next(iter(self.votes))
        if isinstance(form, DateForm):
            return (conventions.given.dates or ORDERS[0]) if form.is_dotted else conventions.dates
        if self.votes and conventions.decimal is None and self.votes.most_common(1)[0][0] == form.decimal:
            return form.decimal  # a slip with the other mark does not turn decimals into thousands
        if (
            conventions.decimal is None
            and form.decimal == "."
            and conventions.given.separator in POINT_SEPARATORS
        ):
            return "."
        return conventions.decimal

    def _note(self) -> str | None:
        readings = list(filter(self._belongs, self._readings()))
        numbers = [(r.form, len(r.rows)) for r in readings if isinstance(r.form, NumberForm)]
        if len(self.votes) > 1 and numbers:
            return "mixes decimal points and decimal commas."
        if len(self.votes) > 1:
            return "mixes day-first and month-first dates."
        if 0 < sum(count for form, count in numbers if form.is_percent) < self._counts.total():
            return "mixes percentages and bare numbers. 50% was read as 50."
        if numbers and self._usual != "number " and self._counts["number "]:
            return (
                f"has some numbers with no unit. They were read as {self._usual.removeprefix('number ')} too."
            )
        if any(form.has_remark for form, _ in numbers):
            return "has footnote marks or flags after its numbers. The numbers alone were read."
        if any(isinstance(r.form, DateForm) and r.form.part("year") == "00" for r in readings):
            place = "first" if self._starts_with_year else "last"
            return f"has two-digit years, read from the {place} part of each date as 1969 to 2068."
        return None


def _is_series(days: Floats) -> bool:
    steps = np.diff(days)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _holding(reading: Reading) -> str:
    if isinstance(reading.form, NumberForm):
        return f"number {reading.form.unit}"
    return "clock" if reading.form.is_clock else "date"


def _stray_cells(piece: Piece) -> Cells:
    assert piece.cells is not None
    stray = piece.cells != b""
    for reading in piece.readings.found if piece.readings else ():
        stray[reading.rows] = False
    cells: Cells = piece.cells[stray]
    return cells


def _has_more_kinds(parts: Sequence[Cells], limit: int) -> bool:
    kinds: set[bytes] = set()
    for cells in parts:
        kinds.update(cells.tolist())
        if len(kinds) > limit:
            return True
    return False


def _values(reading: Reading, choice: str | None) -> Floats:
    if choice == "year-first" and reading.year_first is not None:
        return reading.year_first
    first = reading.form.decimal if isinstance(reading.form, NumberForm) else "day-first"
    return reading.values if reading.other is None or choice in (first, None) else reading.other


def _unread(piece: Piece, values: Floats) -> tuple[Rows, Cells]:
    """The cells that are not blank and gave no value."""
    rows = np.flatnonzero(np.isnan(values))
    cells = np.zeros(len(rows), "S1") if piece.cells is None else piece.cells
    cells = cells if len(rows) == len(cells) else cells[rows]
    if piece.numbers is not None and (refused := ~np.isnan(piece.numbers[rows])).any():
        cells = cells.astype(object)
        cells[refused] = [shown(number).encode() for number in piece.numbers[rows[refused]].tolist()]
    filled = cells != b""
    return (rows, cells) if filled.all() else (rows[filled], cells[filled])


def _question(line: int, cell: str, reading: Reading) -> Question:
    if isinstance(reading.form, NumberForm):
        point, comma = (shown(_values(reading, mark)[0]) for mark in MARKS)
        text = (
            f"“{cell}” on line {line} is {point} if the decimal mark is a point and {comma} if it is a comma."
        )
        return Question("decimal", text, ((".", point), (",", comma)))
    day, month = (format_date(_values(reading, order)[0]) for order in ORDERS)
    text = f"“{cell}” on line {line} is {day} if the day comes first and {month} if the month does."
    return Question("dates", text, (("day-first", day), ("month-first", month)))
