"""One cell at a time."""

import math
from datetime import datetime, timedelta
from typing import Literal

from likeline.tables.cells.candidates import pack, read_cells
from likeline.tables.cells.patterns import SECONDS_A_DAY, DateForm, NumberForm, form_of
from likeline.tables.cells.vocabulary import MISSING
from likeline.tables.table import Kind

Cell = str | float  # a workbook's numbers arrive as numbers
Sort = Literal["value", "gap", "text"]

_ZEROS = str.maketrans("123456789０１２３４５６７８９．", "0" * 19 + ".")
_EPOCH = datetime(1970, 1, 1)


def parse_cell(text: str, kind: Kind) -> float | None:
    """The value of a typed cell. None if it has none, or two: 1,200 and 01/02/2024 are not guessed."""
    for reading in read_cells(pack([text])).found:
        form, value = reading.form, float(reading.values[0])
        if kind != ("number" if isinstance(form, NumberForm) else "date") or math.isnan(value):
            return None
        if isinstance(form, DateForm):
            return value if reading.other is None or form.is_dotted else None
        # The table shows decimal points, so that is what a typed point is. A unit may not be the column's.
        is_bare = not (form.unit or form.has_remark or form.error)
        return value if is_bare and (reading.other is None or form.decimal == ".") else None
    return None


def format_date(days: float) -> str:
    """An ISO date, with the time to the millisecond where it has one. Outside the calendar, the number."""
    try:
        moment = _EPOCH + timedelta(milliseconds=round(days * SECONDS_A_DAY * 1000))
    except (OverflowError, ValueError):
        return "" if math.isnan(days) else f"{days:g}"
    text = moment.isoformat(" ", "milliseconds")
    return text.removesuffix(".000").removesuffix(" 00:00:00")


def form_of_cell(text: str) -> NumberForm | DateForm | None:
    return form_of(text.translate(_ZEROS))


def sort_of(cell: Cell) -> Sort:
    if not isinstance(cell, str) or form_of_cell(cell):
        return "value"
    return "gap" if not cell or MISSING.fullmatch(cell) else "text"


def shown(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")
