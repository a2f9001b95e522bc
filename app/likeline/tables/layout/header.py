"""Which of the records around the first full row of data holds the names."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise, takewhile

from likeline.tables.cells.cells import Cell, form_of_cell, parse_cell, shown, sort_of
from likeline.tables.cells.patterns import DateForm
from likeline.tables.cells.vocabulary import LABEL_NAMES, NAMES_COME_FIRST, RULE, UNITS_CELL
from likeline.tables.layout.dialect import Dialect, Record
from likeline.tables.layout.names import names_of
from likeline.tables.layout.row_pattern import RowPattern

_HEADER_ROWS = 5
_OPENING_ROWS = 4


def after_units(head: Sequence[Record], start: int, pattern: RowPattern) -> int:
    while start < len(head) and (not head[start].width or pattern.is_units(head[start])):
        start += 1
    return start


def find_header(
    head: Sequence[Record], start: int, pattern: RowPattern, dialect: Dialect | None
) -> tuple[int | None, int]:
    """The header's index, if there is one, and that of the first row of the body."""
    above = [index for index in range(start) if head[index].width and not RULE.fullmatch(head[index].text)]
    plain = [index for index in above if not head[index].is_comment]
    # Rows with gaps or stray words may come before the first full one.
    partial: list[int] = []
    while plain and not pattern.is_heading(head[plain[-1]]) and not pattern.is_units(head[plain[-1]]):
        partial.insert(0, plain.pop())
    if _has_numbered_names(_opening(head, start), pattern) and not (plain and plain[-1] == start - 1):
        return start, start + 1
    mixed = next((index for index in reversed(partial) if _names_numbers(head[index], pattern)), None)
    if plain and (mixed is None or head[plain[-1]].width >= head[mixed].width):
        body = plain[-1] + 1
        header = _names_row(head, plain[-_HEADER_ROWS:], pattern)
        adjoins = len(partial) < 3 or all(len(head[index].cells) > 1 for index in partial)
        if adjoins and pattern.could_name(head[header]):
            return header, after_units(head, body, pattern)
    if mixed is not None and not _is_setting(head, mixed, pattern):
        return mixed, mixed + 1
    while partial and _is_sparse_row(head[partial[-1]], pattern):
        start = partial.pop()
    comments = [index for index in above if index < start and head[index].is_comment][-_HEADER_ROWS:]
    comments = [index for index in comments if _is_commented_header(head[index], pattern, dialect)]
    return (_names_row(head, comments, pattern) if comments else None), start


def _is_commented_header(record: Record, pattern: RowPattern, dialect: Dialect | None) -> bool:
    count = len(names_of(record, pattern.model, dialect))
    # "#,Time,Temp,Event" is no comment at all, and may name columns that are mostly blank.
    has_remark = record.cells[pattern.width : pattern.width + 1] == [""]  # beside the names, after a gap
    covers = count == pattern.width or (count > pattern.width and (record.cells[0] == "" or has_remark))
    return covers and pattern.is_heading(record) and pattern.could_name(record)


def _names_row(head: Sequence[Record], candidates: Sequence[int], pattern: RowPattern) -> int:
    """The lowest row that is not the units, or the repeated labels, of the row above it."""
    if NAMES_COME_FIRST.match(head[0].text):
        return next((index for index in candidates if index and pattern.spans(head[index])), candidates[0])
    for below, above in pairwise(reversed(candidates)):
        upper, lower = (pattern.filled(head[index]) for index in (above, below))
        names_all = len(set(upper)) >= len(lower) and pattern.could_name(head[above])
        if pattern.is_units(head[below]):
            if len(upper) < len(lower) - 1 or not pattern.could_name(head[above]):
                return below
        elif not (names_all and len(set(lower)) < len(upper) and pattern.is_heading(head[above])):
            return below
    return candidates[0]


def _names_numbers(record: Record, pattern: RowPattern) -> bool:
    """Whether it is a header with numbers among its names, such as "Wavelength,1,2"."""
    sorts = pattern.sorts(record)
    led_by_word = sorts[0] == "text" or sorts.count("text") > sorts.count("value")
    return led_by_word and record.width >= pattern.width and pattern.could_name(record)


def _is_setting(head: Sequence[Record], index: int, pattern: RowPattern) -> bool:
    """Whether a row such as "Points,500" is the last of a list of its like."""
    return index > 0 and pattern.width == head[index - 1].width == 2


def _opening(head: Sequence[Record], start: int) -> list[Record]:
    rows = (record for record in head[start:] if record.width and not record.is_comment)
    return list(islice(rows, _OPENING_ROWS))


def _has_numbered_names(records: Sequence[Record], pattern: RowPattern) -> bool:
    """Whether the first row only looks like data: "nm,1,2,3", "Country,2019,2020" or ",0.1,0.2"."""
    first, *others = records
    if pattern.sorts(first)[0] == "text" and not any(pattern.sorts(row)[0] == "text" for row in others):
        return True
    if not others:
        return False
    corner, *rest = map(shown, first.cells)
    corners = [shown(row.cells[0]) for row in others]
    return (
        (_counts_years(first, pattern) and not any(_counts_years(row, pattern) for row in others))
        or (not corner and all(corners) and _is_scale(rest))
        or (corner.lower() in LABEL_NAMES and corner not in corners)
        or _are_dates_or_amounts(records, pattern)
    )


def is_second_header(head: Sequence[Record], header: int, start: int, pattern: RowPattern) -> bool:
    """Return whether the first row under the names holds the times or wavelengths of its columns."""
    rows = _opening(head, start)
    if len(rows) < 3 or rows[0].line != head[header].line + 1:
        return False
    first, *others = rows
    names = pattern.filled(head[header])
    numbers = [cell for cell in pattern.filled(first) if sort_of(cell) == "value"]
    leading = [shown(cell) for cell in takewhile(lambda cell: sort_of(cell) != "value", first.cells)]
    below = [[shown(cell) for cell in row.cells[: len(leading)]] for row in others]
    if not leading or len(numbers) < 2 or any(leading[0] in row[:1] for row in below):
        return False
    is_labelled = any(cell.lower() in LABEL_NAMES for cell in leading)
    has_unit = any(UNITS_CELL.fullmatch(cell) and sort_of(cell) == "text" for cell in leading)
    is_unlike = not leading[0] or len(leading) > pattern.value_columns[0]
    if len(set(names)) < len(pattern.value_columns) - (not shown(head[header].cells[0])):
        return is_labelled or is_unlike  # the names alone do not tell the columns apart
    return (is_labelled and (is_unlike or _is_scale(numbers))) or (has_unit and is_unlike)


def _are_dates_or_amounts(records: Sequence[Record], pattern: RowPattern) -> bool:
    """Whether the first row has dates, or different amounts of one unit, over rows of bare numbers."""
    cells = pattern.filled(records[0])
    first, *others = ({_unit(cell) for cell in pattern.filled(record)} for record in records)
    return len(set(cells)) > 1 == len(first) and "" not in first and all(row <= {""} for row in others)


def doubt_about(head: Sequence[Record], header: int | None, start: int, pattern: RowPattern) -> str | None:
    """A note, where only the sense of its label tells a header such as "Dose,1,2" from a row of data."""
    if header is not None:
        is_numbered = "text" not in pattern.sorts(head[header]) and pattern.is_data(head[header])
        return (
            f"Line {head[header].line} was read as names, though it holds numbers." if is_numbered else None
        )
    first = head[start]
    if (
        len(first.cells) > 2
        and sort_of(first.cells[0]) == "text"
        and "" not in first.cells[: first.width]
        and _is_scale(first.cells[1:])
    ):
        return f"Line {first.line} was read as data. If it holds names, make it the header line."
    return None


def _counts_years(record: Record, pattern: RowPattern) -> bool:
    cells = pattern.filled(record)
    years = [int(cell) for cell in cells if re.fullmatch(r"(?:1[89]|20)\d\d", cell)]
    fewest = 2 if len(cells) < record.width else 3  # with no label beside them, two may be a point
    return len(years) == len(cells) >= fewest and all(0 < abs(b - a) <= 10 for a, b in pairwise(years))


def _is_scale(cells: Sequence[Cell]) -> bool:
    """Whether they are numbers that only rise or, if there are several, only fall."""
    numbers = [number for cell in cells if (number := parse_cell(shown(cell), "number")) is not None]
    steps = [b - a for a, b in pairwise(numbers)]
    if not steps or len(numbers) < len(cells) - cells.count(""):
        return False
    return min(steps) > 0 or (len(steps) > 1 and max(steps) < 0)


def _unit(cell: str) -> str:
    form = form_of_cell(cell)
    return "date" if isinstance(form, DateForm) else form.unit if form else ""


def _is_sparse_row(record: Record, pattern: RowPattern) -> bool:
    sorts = pattern.sorts(record)
    return len(record.cells) >= pattern.width and sorts[0] != "text" and "value" in sorts
