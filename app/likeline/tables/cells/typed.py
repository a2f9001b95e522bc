"""One number or date as a person types it. Unlike a file's cell, it has no neighbours to settle a doubt."""

import math
import re

from likeline.tables.table import Kind

_EITHER_MARK = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
_MARKED_DIGITS = re.compile(r"[0-9.,]*[.,][0-9.,]*")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:([.,])(?:[0-9]{2}\1)*[0-9]{3})+(?:[.,][0-9]*)?")


class TypedValueError(ValueError):
    """Says why typed text has no value, in words that follow “… was not taken:”."""


def read_typed(text: str, kind: Kind, decimal_marks: str = ".") -> float:
    """Return the finite value of typed text, or raise TypedValueError.

    A point or a comma is the decimal mark wherever it cannot part thousands. Where it could, as in
    9,810, it must be one of `decimal_marks`.
    """
    from likeline.tables.cells.cells import parse_cell  # not at launch: it compiles many patterns

    text = text.strip()
    if kind == "date":
        if (days := parse_cell(text, kind)) is None:
            raise TypedValueError("it needs a date such as 2024-01-31.")
        return days
    if either := _EITHER_MARK.fullmatch(text):
        if either[1] in decimal_marks:
            return float(text.replace(",", ".").replace("−", "-"))
        decimal, whole = (text.replace(either[1], mark) for mark in (decimal_marks[0], ""))
        raise TypedValueError(f"it could mean {decimal} or {whole}. Type one of those.")
    for digits in _MARKED_DIGITS.findall(text):
        marks = re.sub("[0-9]", "", digits)
        if len(marks) > 1 and (
            not _THOUSANDS.fullmatch(digits) or any(marks.count(mark) > 1 for mark in decimal_marks)
        ):
            raise TypedValueError("it has more than one decimal mark.")
    value = parse_cell(text, kind)
    if value is None or not math.isfinite(value):
        raise TypedValueError(f"it needs a number such as 1200 or 1{decimal_marks[0]}2.")
    return value
