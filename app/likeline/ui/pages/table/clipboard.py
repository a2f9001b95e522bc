"""Blocks of cells to and from the clipboard, as the tab-separated text that spreadsheets use."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.table import DataColumn, as_rows
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.base.failure import CancelCheck
from likeline.tables.cells.cells import shown, sort_of
from likeline.tables.table import CellRange, Question, ReadOptions, Table, TableError
from likeline.text.escaping import csv_cell, one_line
from likeline.text.words import plural
from likeline.ui.pages.table import fit_columns
from likeline.ui.pages.table.model import ColumnLayout
from likeline.ui.widgets.listing import cell_text, value_text

MOST_COPIED_ROWS = 1_048_575  # with their names, a whole sheet
_BATCH = 2000


def copied(
    document: Document,
    analysis: Analysis | None,
    layout: ColumnLayout,
    rows: Indices,
    sections: Sequence[int],
    cancel: CancelCheck,
    *,
    named: bool,
) -> str:
    """Every digit of each number, and text that a spreadsheet will not evaluate."""
    data = document.table
    columns = {at: data.columns[index] for at in sections if (index := layout.column(at)) is not None}
    values = {at: column.values(data.size) for at, column in columns.items()}
    computed = {at: term for at in sections if (term := layout.term(at)) is not None}
    names = (columns[at].name if at in columns else fit_columns.NAMES[computed[at]] for at in sections)
    parts = ["\t".join(map(csv_cell, names)) + "\n"] * named
    for start in range(0, len(rows), _BATCH):
        cancel()
        batch = rows[start : start + _BATCH]
        terms = np.full((len(batch), len(fit_columns.NAMES)), np.nan)
        if analysis and computed:
            terms = fit_columns.terms(analysis, batch)
        cells = [
            _cells(columns[at], batch, values[at][batch])
            if at in columns
            else ["" if math.isnan(term) else shown(term) for term in terms[:, computed[at]].tolist()]
            for at in sections
        ]
        parts.append("".join("\t".join(line) + "\n" for line in zip(*cells, strict=True)))
    return "".join(parts)


def _cells(column: DataColumn, rows: Indices, values: Array) -> list[str]:
    pairs = zip(rows.tolist(), values.tolist(), strict=True)
    return [
        (cell_text(column, row) if row in column.decimals else value_text(column, value))
        if math.isfinite(value)
        else csv_cell(value_text(column, value) or column.text(row))
        for row, value in pairs
    ]


@dataclass(frozen=True)
class Pasted:
    document: Document
    remark: str


def _block(text: str, options: ReadOptions) -> tuple[list[str], Table]:
    """The block's names, if any, and its cells. Every line stays a row, so that columns stay paired."""
    from likeline.tables.reader import read_text

    lines = list(csv.reader(io.StringIO(text, newline=""), delimiter="\t"))
    sorts = {sort_of(cell.strip()) for cell in lines[0]}
    guessed = len(lines) > 1 and "text" in sorts and "value" not in sorts
    names = lines.pop(0) if (guessed if options.header_line is None else options.header_line) else []
    width = max([1, *map(len, lines)])
    # With a heading and a leading number, no line looks like a title or a gap to the reader.
    framed = io.StringIO()
    writer = csv.writer(framed, delimiter="\t")
    writer.writerow(f"c{index}" for index in range(width + 1))
    writer.writerows(["1", *map(one_line, line), *[""] * (width - len(line))] for line in lines)
    as_given = replace(options, separator="\t", header_line=1, cells=CellRange(), codes="numbers")
    table = read_text(framed.getvalue(), as_given)
    if len(table.lines) != len(lines):
        raise TableError("Some of its lines are not rows of cells.")
    return names, replace(table, columns=table.columns[: width + 1])


def pasted(
    document: Document, text: str, options: ReadOptions, place: int, first: int, skip: Sequence[int]
) -> Pasted | Question | str:
    """The document with a block put in at this place and data column; or what is in doubt, or in the way.

    `skip` holds the block's columns that are computed ones, copied from this table.
    """
    try:
        names, table = _block(text, options)
    except (TableError, csv.Error) as error:
        return f"Nothing was pasted. {error}"
    given = [(at, column) for at, column in enumerate(table.columns[1:]) if at not in skip]
    if question := next((column.question for _, column in given if column.question), None):
        return replace(question, text=re.sub(r" on line \d+", "", question.text, count=1))
    rows = document.table.rows()[place : place + len(table.lines)]
    missing = len(table.lines) - len(rows)
    rows = np.concatenate([rows, document.table.size + np.arange(missing)])
    document, cells, blanked = edits.add_rows(document, missing), {}, 0
    for index, (at, column) in enumerate(given, first):
        if index >= len(document.table.columns):
            document = edits.add_column(
                document, "".join(names[at : at + 1]).strip() or f"Column {index + 1}"
            )
        target = document.table.columns[index]
        if target.is_computed or (target.kind == "text" and column.kind == "text"):
            continue
        is_blank = column.kind == "text" and all(sort_of(cell) == "gap" for cell in column.texts.values())
        if target.question or target.kind == "text" or (column.kind != target.kind and not is_blank):
            holds = {"number": "numbers", "date": "dates", "text": "text"}[column.kind]
            return f"Nothing was pasted: the column “{target.name}” cannot take {holds}."
        cells[index] = column.values
        blanked += len(column.texts)
    if not cells:
        return "Nothing was pasted: only the data’s own numbers and dates can be changed."
    document = edits.exclude_rows(
        edits.with_cells(document, rows, cells), rows[as_rows(list(table.set_aside))]
    )
    remarks = [f"Pasted {plural(len(rows), 'row')}"]
    remarks += ["the first line was taken for names"] * bool(names)
    remarks += [f"{blanked:,} of the cells held no number"] * bool(blanked)
    remarks += [f"{why} is excluded" for why in list(table.set_aside.values())[:1]]
    remarks += ["text and computed cells were left as they were"] * (len(cells) < len(given))
    return Pasted(document, "; ".join(remarks) + ".")
