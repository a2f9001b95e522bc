"""The names in a header, lined up with the columns."""

import re
from collections.abc import Sequence

from likeline.tables.cells import form_of_cell, shown, sort_of
from likeline.tables.dialect import Dialect, Record
from likeline.tables.forms import DateForm

_WORD_WITH_UNIT = re.compile(r'(?:"[^"]*"|\S+)(?: +(?:\([^)]*\)|\[[^\]]*\]|/ \S+))*')


def names_of(header: Record, model: Record | None, dialect: Dialect | None) -> tuple[str, ...]:
    """A name, perhaps empty, for each column that the header covers. `model` is an ordinary data row."""
    names = [" ".join(shown(cell).split()) for cell in header.cells[: header.width]]
    marked = header.is_comment and names and dialect and dialect.separator != " "
    if marked and header.text.startswith(("# of ", "% ")):  # "# of eggs" and "% yield" are names
        names[0] = f"{header.text[0]} {names[0]}"
    if model is None or dialect is None:
        return tuple(names)
    if dialect.separator == " " and len(names) != model.width:
        names = _spaced_names(header, model) or names
    if len(header.cells) == len(names) == model.width - 1:
        if dialect.separator == " " and (clock := _clock_after_date(model)):
            names.insert(clock - 1, f"{names[clock - 1]} (day)")
        elif _starts_with_row_name(model, dialect):
            names.insert(0, "")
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


def _starts_with_row_name(model: Record, dialect: Dialect) -> bool:
    """R and pandas write no name for their first column."""
    first = shown(model.cells[0])
    counted = first.isdigit() and abs(int(first) - model.line) <= 2 and dialect.separator != ","
    return sort_of(first) == "text" or counted or (first.isdigit() and model.text.startswith('"'))
