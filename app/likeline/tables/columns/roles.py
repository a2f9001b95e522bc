"""What whole columns stand for: row numbers, dates kept as numbers, yes and no."""

import re
from collections.abc import Sequence

import numpy as np

from likeline.tables.cells.cells import form_of_cell, format_date, shown, sort_of
from likeline.tables.cells.patterns import SECONDS_A_DAY, DateForm, Floats, present
from likeline.tables.cells.vocabulary import YES_AND_NO
from likeline.tables.columns.columns import Column
from likeline.tables.columns.missing_codes import find_missing_code
from likeline.tables.columns.texts import Texts
from likeline.tables.columns.times import as_seconds
from likeline.tables.table import Question, ReadOptions

_ROW_NUMBER = re.compile(
    r"unnamed: 0(?:\.1)?|\.\.\.1|row ?(?:names?|number|no\.?)?|index|idx|#|id|n[or°º]\.?|obs"
    r"|(?:(?:test )?tube|flask|vial|cuvette|beaker) ?(?:number|no\.?|#)?",
    re.I,
)
_DATE_NAME = re.compile(r"(?<![a-z])(?<!to )(?:date|datetime|datum|fecha|yyyymm\w*)(?![a-z])", re.I)
_PERIOD_NAME = re.compile(r"(?<![a-z])(?<!per )(?:timestamp|day|month|monat|period)(?![a-z])", re.I)
_SERIAL_1910, _SERIAL_1970, _SERIAL_2050 = 3_654, 25_569, 54_789
_MOST_SPELLINGS = 20
_NEAR_NUMBER = re.compile(r"\d[\d.,]*(?: ?[kKM]|(?:['′/°]| \d+/) ?\d[\d'\"′″. ]*)")  # 2.2k, 1/2 or 1'05"


def find_roles(
    columns: Sequence[Column], names: Sequence[str], written: Sequence[str], options: ReadOptions
) -> None:
    """`written` holds the names as the header gives them, blanks included."""
    for column, name in zip(columns, names, strict=True):
        if column.kind == "text":
            _read_yes_and_no(column)
            _note_near_numbers(column)
        elif column.kind == "number":
            find_missing_code(column, name, options.codes)
            _read_numbered_dates(column, name)
    _mark_strays(columns, written)
    for index, (column, name) in enumerate(zip(columns[:2], names, strict=False)):
        column.is_auxiliary |= _numbers_rows(column, "" if not index and written[:1] == ("",) else name)
    for index, column in enumerate(columns):
        if column.clocks:
            _settle_times(columns, names, index)
    _mark_leading_constants(columns, names)


def _mark_strays(columns: Sequence[Column], written: Sequence[str]) -> None:
    """Mark the few settings or jottings that stand beside the table."""
    counts = [column.count() for column in columns]
    most = max(counts)
    for index, (column, count) in enumerate(zip(columns, counts, strict=True)):
        keys = len(columns[index - 1].texts) if index and columns[index - 1].kind == "text" else 0
        is_unnamed = any(written) and not any(written[index : index + 1])
        is_alone = not any(counts[max(index - 1, 0) : index] + counts[index + 1 : index + 2])
        is_short = 2 * count <= most and (is_unnamed or is_alone or count <= 3 or count <= keys < most / 2)
        is_stray = is_short or 20 * count < most or (is_unnamed and is_alone and count < most)
        column.is_auxiliary = is_stray and not (column.question and column.question.option == "formulas")


def _numbers_rows(column: Column, name: str) -> bool:
    if column.kind != "number" or (name and not _ROW_NUMBER.fullmatch(name)):
        return False
    values = present(column.values)
    if (values != np.floor(values)).any():
        return False
    are_years = ((values > 1700) & (values < 2100)).all()
    return bool((values[1:] > values[:-1]).all() if name else not are_years)


def _mark_leading_constants(columns: Sequence[Column], names: Sequence[str]) -> None:
    """A station's number, the same in every row, is no x, unless it is called so."""
    for column, name in zip(columns, names, strict=True):
        if column.kind != "text" and not column.is_auxiliary:
            values = column.values
            if (
                name.lower() == "x"
                or len(values) < 3
                or values[0] != values[-1]
                or (values != values[0]).any()
            ):
                return
            column.is_auxiliary = True


def _read_yes_and_no(column: Column) -> None:
    spellings: set[bytes] = set()
    for _, cells in column.texts.parts:
        spellings.update(cells[: 5 * _MOST_SPELLINGS].tolist())  # which rules out most labels at once
        if len(spellings) > _MOST_SPELLINGS or not _pair_for(spellings):
            return
        spellings.update(np.unique(cells).tolist())
    words = _words_among(spellings)
    pair = _pair_for(spellings)
    if not pair or not (len(words) == 2 or words & {"true", "false"}):  # NO alone may be Norway
        return
    gaps = []
    for rows, cells in column.texts.parts:
        for spelling in spellings:
            if (word := spelling.decode().lower()) in pair:
                column.values[rows[cells == spelling]] = word == pair[0]
        unread = np.isnan(column.values[rows])
        gaps.append((rows[unread], cells[unread]))
    column.kind, column.texts, column.is_yes_no = "number", Texts(gaps), True
    column.note = f"was read as 1 for “{pair[0]}” and 0 for “{pair[1]}”."


def _note_near_numbers(column: Column) -> None:
    """Say why a column of amounts in an unknown notation is passed over, as another takes its place."""
    opening = [cell.decode() for _, cells in column.texts.parts[:1] for cell in cells[:20].tolist()]
    amounts = [cell for cell in opening if _NEAR_NUMBER.fullmatch(cell)]
    if column.kind == "text" and 2 * len(amounts) > len(opening):
        column.note = f"was read as text and cannot be fitted, since “{amounts[0]}” is not a plain number."


def _words_among(spellings: set[bytes]) -> set[str]:
    return {text.lower() for text in map(bytes.decode, spellings) if sort_of(text) != "gap"}


def _pair_for(spellings: set[bytes]) -> tuple[str, ...] | None:
    words = _words_among(spellings)
    return next((pair for pair in YES_AND_NO if words.issubset(pair)), None)


def _read_numbered_dates(column: Column, name: str) -> None:
    """Under a date's name, 20240131 is a date, and so is the 45322 that a spreadsheet stores for it."""
    is_date = _DATE_NAME.search(name)
    if (
        column.question
        or not (is_date or _PERIOD_NAME.search(name))
        or not len(values := present(column.values))
    ):
        return
    may_be_dotted = values.max() < 13 and (is_date or name.lower() in ("month", "monat"))
    days = _packed_dates(_year_then_month(values) if may_be_dotted else values)
    are_serials = values.min() > _SERIAL_1910 and _SERIAL_1970 < values.max() < _SERIAL_2050
    if are_serials and is_date and "julian" not in name.lower():
        days = values - _SERIAL_1970
    if days is not None:
        column.kind, column.values[~np.isnan(column.values)] = "date", days
        column.note = f"was read as dates: {shown(values[0])} is {format_date(days[0])}."


def _year_then_month(values: Floats) -> Floats:
    """202403 from 03.2024."""
    years = np.round(values % 1 * 10_000, 6)
    return np.where(years >= 1900, 100 * years + np.floor(values), 0)


def _packed_dates(values: Floats) -> Floats | None:
    """The days, if all the values are YYYYMM, or all go on alike with DD, hh, mm and ss."""
    length = len(f"{values[0]:.0f}")
    earliest = 1900 if length > 8 else 1500  # seconds since 1970 have ten digits too, and start lower
    if length not in range(6, 15, 2) or (values != np.floor(values)).any():
        return None
    if not earliest <= values.min() / 10 ** (length - 4) <= values.max() / 10 ** (length - 4) < 2100:
        return None
    whole = values.astype(np.int64) * 10 ** (14 - length) + (1_00_00_00 if length == 6 else 0)
    places = [(whole // 10**place % 10 + ord("0")).astype(np.uint8) for place in range(13, -1, -1)]
    form = form_of_cell("0000-00-00 00:00:00")
    assert isinstance(form, DateForm)
    days = form.read(np.column_stack(places))
    return None if np.isnan(days).any() else days


def _settle_times(columns: Sequence[Column], names: Sequence[str], index: int) -> None:
    """Give times of day the date that stands beside them, and turn elapsed times into seconds."""
    column, clocks = columns[index], columns[index].clocks
    assert clocks
    if not clocks.are_durations and (partner := _date_beside(columns, index)) is not None:
        day = columns[partner]
        column.values = (day.values * SECONDS_A_DAY + column.values * SECONDS_A_DAY) / SECONDS_A_DAY
        column.question, column.note = day.question, f"takes its date from “{names[partner]}”."
        day.is_auxiliary = True
    elif not clocks.are_durations and _pass_midnight(column):
        column.note = "passes midnight, so the later times were put on the next day."
    elif clocks.have_elapsed(column.values):
        column.kind, column.values, column.unit = "number", as_seconds(column.values), "s"
        column.note = "holds elapsed times, which were read in seconds."
        if clocks.is_open:
            minutes = round(np.nanmax(column.values) / 60)
            text = (
                f"“{minutes // 60}:{minutes % 60:02}” in the column “{names[index]}” may be "
                "hours and minutes, or minutes and seconds."
            )
            column.question = Question(
                "times", text, (("h:mm", f"{60 * minutes} s"), ("m:ss", f"{minutes} s"))
            )
    else:
        column.note = "was read as times of day, so a slope is per day."


def _date_beside(columns: Sequence[Column], index: int) -> int | None:
    """The column that gives a whole day for each time. With nothing else measured, the times are the y."""
    if not any(column.kind == "number" for column in columns):
        return None
    timed = ~np.isnan(columns[index].values)
    for place in (index - 1, index + 1):
        if 0 <= place < len(columns) and columns[place].kind == "date" and not columns[place].clocks:
            days = columns[place].values[timed]
            # A race time is often followed by its date, but a logger has several rows a day.
            if (days % 1 == 0).all() and (place < index or (days[1:] == days[:-1]).any()):
                return place
    return None


def _pass_midnight(clock: Column) -> bool:
    """Times that rise, but for one fall from late to early, are a record of one night."""
    rows = np.flatnonzero(~np.isnan(clock.values))
    times = clock.values[rows]
    steps = np.diff(times)
    falls = np.flatnonzero(steps < 0)
    if len(falls) == 1 and len(steps) > 2 and times.max() <= 1 and times[-1] < times[0]:
        across = steps[falls[0]] + 1
        if across <= 2 * steps.max():
            clock.values[rows[falls[0] + 1 :]] += 1
            return True
    return False
