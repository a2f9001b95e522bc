"""Batches of rows into a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from likeline.tables import limits
from likeline.tables.cells.cells import shown
from likeline.tables.cells.vocabulary import DECLARED_MISSING, ERROR_NAME
from likeline.tables.columns.batches import Batch, Lines
from likeline.tables.columns.columns import MARKS, Column, Conventions, Gathered
from likeline.tables.columns.date_parts import join_date_parts
from likeline.tables.columns.non_data_rows import sift_rows
from likeline.tables.columns.roles import find_roles
from likeline.tables.columns.total_rows import find_totals
from likeline.tables.layout.layout import Layout
from likeline.tables.layout.names import unique_names
from likeline.tables.table import NoRowsError, Progress, ReadOptions, SkippedLine, Table, TableColumn

Choice = TypeVar("Choice", bound=str)

_NO_ROWS = "The table has no data rows."


class WrongDecimalMark(Exception):
    """The mark that numbers were read with in bulk is not the file's only one."""


@dataclass
class Body:
    """Everything under a header as columns, before any row is judged."""

    layout: Layout
    columns: list[Column]
    lines: Lines
    skipped: list[SkippedLine]  # comments, and the header again
    misshapen: dict[int, str]  # by line: why its cells cannot be trusted
    read_as: ReadOptions


def gather_body(
    batches: Sequence[Batch],
    layout: Layout,
    options: ReadOptions,
    progress: Progress,
    assumed_decimal: str | None = None,
    seen_marks: Sequence[str] = (),
) -> Body:
    """`options` holds the user's answers, with the separator, sheet and encoding filled in.

    Numbers read in bulk took `assumed_decimal` and cast no votes: `seen_marks` votes for them.
    """
    lines = np.concatenate([np.empty(0, np.int64), *(batch.lines for batch in batches)])
    if not len(lines):
        raise NoRowsError(_NO_ROWS)
    width = max([len(layout.names), *(len(batch.pieces) for batch in batches)])
    limits.require_size(len(lines), width)
    names = unique_names(layout.names, width)
    gathered: list[Gathered] = []
    for index, name in enumerate(names):
        hint = " ".join([name, *layout.units[index : index + 1]])
        gathered.append(
            Gathered(batches, index, hint, follows_date=index > 0 and gathered[-1].kind == "date")
        )
    votes = sum((column.votes for column in gathered), Counter(seen_marks))
    if assumed_decimal and any(votes[mark] for mark in MARKS if mark != assumed_decimal):
        raise WrongDecimalMark
    found = replace(
        options,
        decimal=options.decimal or _unanimous(votes, (".", ",")),
        dates=options.dates or _unanimous(votes, ("day-first", "month-first")),
        header_line=layout.header.line if layout.header else 0,
    )
    conventions = Conventions(found.decimal, found.dates, options)
    missing = _declared_missing(layout)
    columns = []
    for index, source in enumerate(gathered):
        progress(index / width)
        columns.append(source.column(lines, conventions, missing))
    misshapen = {line: fault for batch in batches for line, fault in batch.misshapen.items()}
    return Body(
        layout, columns, lines, [line for batch in batches for line in batch.skipped], misshapen, found
    )


def assemble(body: Body) -> Table:
    """Return the body as a table, without the rows that hold no data."""
    layout, columns = body.layout, body.columns
    dropped, sifted = sift_rows(columns, body.lines, _heading_cells(layout))
    if len(dropped) == len(body.lines):
        raise NoRowsError(_NO_ROWS)
    lines = np.delete(body.lines, dropped) if len(dropped) else body.lines
    for column in columns if len(dropped) else ():
        column.values, column.texts = np.delete(column.values, dropped), column.texts.without(dropped)
        column.errors = None if column.errors is None else np.delete(column.errors, dropped)
    while len(columns) > len(layout.names) and columns[-1].kind == "text" and not columns[-1].texts:
        columns.pop()
    names = unique_names(layout.names, len(columns))
    find_roles(columns, names, layout.names, body.read_as)
    set_aside = find_totals(columns, lines)
    for line, fault in body.misshapen.items():
        row = int(lines.searchsorted(line))
        if row < len(lines) and lines[row] == line:
            set_aside.setdefault(row, fault)
    return Table(
        columns=_finished(columns, names, layout),
        lines=lines,
        set_aside=dict(sorted(set_aside.items())),
        skipped=tuple(sorted([*layout.skipped, *sifted, *body.skipped], key=lambda line: line.line)),
        read_as=body.read_as,
        notes=(
            *layout.notes,
            *(f"Column “{name}” {c.note}" for name, c in zip(names, columns, strict=True) if c.note),
            *(
                f"The file says that {shown(mark)} marks a missing value."
                for mark in _declared_missing(layout)
            ),
        ),
    )


def _finished(columns: Sequence[Column], names: Sequence[str], layout: Layout) -> tuple[TableColumn, ...]:
    """Return the columns, followed by one for the errors of each that has ± in its cells."""
    finished: list[TableColumn] = []
    extra: list[TableColumn] = []
    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        unit = column.unit or "".join(layout.units[index : index + 1]) * (column.kind == "number")
        finished.append(
            TableColumn(
                name,
                column.kind,
                column.values,
                column.texts,
                layout.question or column.question,
                column.is_auxiliary,
                column.is_yes_no,
                unit=unit,
                errors=None if column.errors is None else len(columns) + len(extra),
                is_error=column.kind == "number" and index > 0 and _holds_errors(name, column),
            )
        )
        if column.errors is not None:
            own = unique_names([*names, f"{name} ±"], len(names) + 1)[-1]
            extra.append(
                TableColumn(own, "number", column.errors, is_auxiliary=True, unit=unit, is_error=True)
            )
    if not layout.names and _are_pairs_with_errors(columns):
        finished[1::2] = [replace(column, is_error=True) for column in finished[1::2]]
    if joined := join_date_parts(columns, names):
        for index in joined[0]:
            finished[index] = replace(finished[index], is_auxiliary=True)
        own = unique_names([*names, "Date"], len(names) + 1)[-1]
        extra.append(TableColumn(own, "date", joined[1], is_joined=True))
    return (*finished, *extra)


def _are_pairs_with_errors(columns: Sequence[Column]) -> bool:
    """Return whether four unnamed columns are x, dx, y and dy: the errors are small, and dx repeats."""
    if len(columns) != 4 or any(column.kind != "number" for column in columns):
        return False
    x, x_error, y, y_error = (column.values[:1000] for column in columns)
    are_small = all(
        ((error > 0) & (error < np.nanmax(np.abs(values)) / 10)).all()
        for values, error in ((x, x_error), (y, y_error))
    )
    return are_small and 2 * len(np.unique(x_error)) <= len(np.unique(x))


def _holds_errors(name: str, column: Column) -> bool:
    bare = re.sub(r"(?<=\w\w) ?[(\[].*", "", name)  # "Length (error 1 mm)" holds lengths
    return bool(ERROR_NAME.search(bare)) and not (column.values <= 0).any()


def _heading_cells(layout: Layout) -> set[str]:
    cells = {shown(cell) for cell in layout.header.cells} if layout.header else set()
    return cells | {cell.strip('" ') for line in layout.skipped for cell in re.split("[,;\t]", line.text)}


def _unanimous(votes: Counter[str], choices: tuple[Choice, Choice]) -> Choice | None:
    shown_by_file = [choice for choice in choices if votes[choice]]
    return shown_by_file[0] if len(shown_by_file) == 1 else None


def _declared_missing(layout: Layout) -> list[float]:
    texts = (*layout.preamble, *(line.text for line in layout.skipped))
    marks = (mark for text in texts for mark in DECLARED_MISSING.findall(text))
    return sorted({float(mark.replace(",", ".")) for mark in marks})
