"""Every way that a run of cells can be read, before the whole file has had its say."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from likeline.tables.cells.patterns import LONGEST_VALUE, DateForm, Digits, Floats, NumberForm, form_of
from likeline.tables.cells.vocabulary import MISSING

Cells = NDArray[Any]  # UTF-8 of a fixed width, or `bytes` objects where a long cell would waste memory
Rows = NDArray[np.intp]

SHAPE_BYTES = bytes.maketrans(b"123456789", b"0" * 9)
_FULL_WIDTH_LEAD = b"\xef\xbc"


@dataclass(frozen=True)
class Reading:
    """Cells of one shape. With `other`, they read in two ways."""

    form: NumberForm | DateForm
    rows: Rows
    values: Floats  # the mark taken as decimal, or the day first
    other: Floats | None = None  # the mark taken as thousands, or the month first
    year_first: Floats | None = None  # for 24/01/15
    errors: Floats | None = None  # for 9.05 ± 0.1


@dataclass
class Readings:
    found: list[Reading] = field(default_factory=list)
    votes: Counter[str] = field(default_factory=Counter)  # cells that show a decimal mark or an order
    missing: int = 0  # cells such as NA


def pack(texts: Sequence[str]) -> Cells:
    encoded = [text.encode(errors="replace") for text in texts]
    width = max(map(len, encoded), default=0)
    return np.array(encoded, dtype=f"S{width or 1}" if width <= LONGEST_VALUE else object)


def read_cells(cells: Cells) -> Readings:
    readings = Readings()
    characters = _characters(cells)
    for shape, rows in _by_shape(characters):
        text = shape.decode(errors="replace")
        form = form_of(text)
        if form is None:
            readings.missing += len(rows) if MISSING.fullmatch(text.strip()) else 0
            continue
        alike = characters if len(rows) == len(cells) else characters.take(rows, axis=0)
        digits = alike[:, np.flatnonzero(np.frombuffer(shape, np.uint8) == ord("0"))]
        if isinstance(form, NumberForm):
            _add_numbers(readings, form, rows, digits)
        elif not form.spans_years(digits):
            _add_dates(readings, form, rows, digits)
    return readings


def _add_numbers(readings: Readings, form: NumberForm, rows: Rows, digits: Digits) -> None:
    values = form.read(digits)
    undecided = (digits[:, 0] != ord("0")) & form.undecided  # 0,125 is no thousand
    errors = form.read_errors(digits, values)
    if undecided.any():
        thousands = form.read(digits[undecided], as_thousands=True)
        some, errors = (None, None) if errors is None else (errors[undecided], errors[~undecided])
        readings.found.append(Reading(form, rows[undecided], values[undecided], thousands, errors=some))
        rows, values = rows[~undecided], values[~undecided]
    if len(rows):
        readings.found.append(Reading(form, rows, values, errors=errors))
        if form.decimal:
            readings.votes[form.decimal] += len(rows)


def _add_dates(readings: Readings, form: DateForm, rows: Rows, digits: Digits) -> None:
    values = form.read(digits)
    if not form.either_order and not np.isnan(values).any():
        readings.found.append(Reading(form, rows, values))
        return
    other = form.read(digits, "month-first") if form.either_order else values
    by_day, by_month = ~np.isnan(values), ~np.isnan(other)
    undecided = by_day & by_month & (values != other)
    decided = (by_day | by_month) & ~undecided
    by_year = form.read(digits, "year-first") if form.may_start_with_year else None
    for chosen, first, second in ((undecided, values, other), (decided, np.fmax(values, other), None)):
        if chosen.any():
            others = (None if way is None else way[chosen] for way in (second, by_year))
            readings.found.append(Reading(form, rows[chosen], first[chosen], *others))
    # A dotted date is day-first anywhere, so it says nothing about dates with slashes.
    if not form.is_dotted:
        readings.votes += Counter({"day-first": int((by_day & ~by_month).sum())})
    readings.votes += Counter({"month-first": int((by_month & ~by_day).sum())})


def _characters(cells: Cells) -> Digits:
    if cells.dtype == object:
        cells = pack([cell.decode() if len(cell) <= LONGEST_VALUE else "long" for cell in cells])
    data = cells.tobytes()
    if not data.isascii() and _FULL_WIDTH_LEAD in data:
        texts = (cell.decode() for cell in cells.tolist())
        cells = pack(
            [unicodedata.normalize("NFKC", text) if _is_full_width(text) else text for text in texts]
        )
        cells = cells.astype(f"S{LONGEST_VALUE}")
    return np.ascontiguousarray(cells).view(np.uint8).reshape(len(cells), cells.itemsize)


def _is_full_width(text: str) -> bool:
    return all(letter.isascii() or "\uff01" <= letter <= "\uff5e" for letter in text)


def _by_shape(characters: Digits) -> Iterator[tuple[bytes, Rows]]:
    excess = characters - np.uint8(ord("0"))
    excess *= excess < 10
    spelt = characters - excess
    shapes = spelt.view(f"S{characters.shape[1]}").ravel()
    rows = np.arange(len(shapes))
    if len(rows) and np.array_equal(spelt[1:], spelt[:-1]):
        yield shapes[0], rows
        return
    # Picking off the common shapes is several times faster than sorting them.
    while len(rows):
        same = shapes == shapes[0]
        if 20 * np.count_nonzero(same) < len(rows):
            break
        yield shapes[0], rows[same]
        shapes, rows = shapes[~same], rows[~same]
    if len(rows):
        order = np.argsort(shapes, kind="stable")
        shapes = shapes[order]
        starts = np.flatnonzero(shapes[1:] != shapes[:-1]) + 1
        yield from zip(shapes[np.r_[0, starts]].tolist(), np.split(rows[order], starts), strict=True)
