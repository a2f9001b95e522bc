"""The names in a header, lined up with the columns."""

import re
from collections.abc import Sequence

from likeline.tables.cells.cells import form_of_cell, shown, sort_of
from likeline.tables.cells.patterns import DateForm
from likeline.tables.layout.dialect import Dialect, Record

_WORD_WITH_UNIT = re.compile(r'(?:"[^"]*"|\S+)(?: +(?:\([^)]*\)|\[[^\]]*\]|/ \S+))*')
_BOLD = re.compile(r"^(\*\*|__)(.+)\1$")  # in Markdown
_TIME_NAME = re.compile(r"(?i)time|date|stamp|clock|day|month|year|when|zeit|datum|hora|heure|^[tx]\b")
_MARKER_IN_NAME = re.compile(r"# (?=of )|% |%(?=(?:T|RH?)\b)|#(?=[,;])")  # "# of eggs", "% yield", "%T", "#"


def names_of(header: Record, model: Record | None, dialect: Dialect | None) -> tuple[str, ...]:
    """A name, perhaps empty, for each column that the header covers. `model` is an ordinary data row."""
    names = [" ".join(_BOLD.sub(r"\2", shown(cell)).split()) for cell in header.cells[: header.width]]
    marked = header.is_comment and names and dialect and dialect.separator != " "
    if marked and (marker := _MARKER_IN_NAME.match(header.text)):
        names[0] = marker[0] + names[0]
    if model is None or dialect is None:
        return tuple(names)
    if dialect.separator == " ":
        names = [name.rstrip(",;") for name in names if name not in (",", ";")]
    if dialect.separator == " " and len(names) != model.width and dialect.columns == (0, None):
        names = _spaced_names(header, model) or names
    if len(header.cells) == len(names) == model.width - 1:
        if dialect.separator == " " and (clock := _clock_after_date(model)):
            names.insert(clock - 1, f"{names[clock - 1]} (day)")
        elif _starts_with_row_name(header, model, dialect) or _starts_with_stamp(names, model):
            names.insert(0, "")
    if dialect.separator == " " and not header.is_comment:
        indent = len(header.text) - len(header.text.lstrip(" "))
        unnamed = sum(word.end() < indent for word in dialect.words(model.text))
        if len(names) + unnamed == model.width:  # the names stand over the last columns
            names = [""] * unnamed + names
    return tuple(names)


def unique_names(names: Sequence[str], count: int) -> list[str]:
    given = [*names[:count], *[""] * (count - len(names))]
    reserved, taken = set(given), set()
    unique = []
    for position, name in enumerate(given, 1):
        base = chosen = name or f"Column {position}"
        copy = 1
        while chosen in taken or (chosen != name and chosen in reserved):
            copy += 1
            chosen = f"{base} ({copy})"
        taken.add(chosen)
        unique.append(chosen)
    return unique


def _spaced_names(header: Record, model: Record) -> list[str] | None:
    """Names that hold spaces themselves, where the cells are parted by white space."""
    text = header.text.lstrip("#%!/* \t") if header.is_comment else header.text.strip()
    for names in (re.split(r"\s{2,}|\t", text), _WORD_WITH_UNIT.findall(text), re.split(", *", text)):
        if len(names) == model.width:
            return [name.strip('" ') for name in names]
    return None


def _clock_after_date(model: Record) -> int | None:
    forms = [form_of_cell(shown(cell)) for cell in model.cells]
    for index, form in enumerate(forms[1:], 1):
        if isinstance(form, DateForm) and form.is_clock and isinstance(forms[index - 1], DateForm):
            return index
    return None


def is_one_short(names: Sequence[str], model: Record | None) -> bool:
    """Return whether the names could stand over the first columns or over the last."""
    if model is None or not 0 < len(names) == model.width - 1 or not names[0]:
        return False
    first, last = shown(model.cells[0]), model.cells[len(names)]
    return sort_of(last) == "value" and not isinstance(form_of_cell(first), DateForm)


def _starts_with_stamp(names: Sequence[str], model: Record) -> bool:
    """A terminal puts the time before the lines that a device prints."""
    return isinstance(form_of_cell(shown(model.cells[0])), DateForm) and not _TIME_NAME.search(names[0])


def _starts_with_row_name(header: Record, model: Record, dialect: Dialect) -> bool:
    """R and pandas write no name for their first column."""
    first = shown(model.cells[0])
    row = model.line - header.line
    counted = (
        first.isdecimal() and len(first) < 10 and abs(int(first) - row) <= 2 and dialect.separator != ","
    )
    return sort_of(first) == "text" or counted or (first.isdigit() and model.text.startswith('"'))
