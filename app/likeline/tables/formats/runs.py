"""Runs that a file stacks one under another, joined into one table with a column that names each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from likeline.tables.layout.names import unique_names
from likeline.tables.table import RowBlock, Table, TableColumn, TableError

MOST_RUNS = 100


def join_runs(runs: Sequence[tuple[RowBlock, Table]]) -> Table:
    """Return the runs that have the first one's columns as one table. Raises TableError if no other has."""
    first = runs[0][1]
    alike = [(block, table) for block, table in runs if _is_like(first, table)]
    if len(alike) < 2:
        raise TableError(
            "No other block has the same columns as the first, so they cannot be read as groups."
        )
    tables = [table for _, table in alike]
    starts = np.cumsum([0, *(len(table.lines) for table in tables)]).tolist()

    def joined(index: int) -> TableColumn:
        parts = [table.columns[index] for table in tables]
        return replace(
            parts[0],
            values=np.concatenate([part.values for part in parts]),
            texts={
                start + row: text
                for start, part in zip(starts, parts, strict=False)
                for row, text in part.texts.items()
            },
            question=next((part.question for part in parts if part.question), None),
        )

    columns = [joined(index) for index in range(min(len(table.columns) for table in tables))]
    labels = [block.label for block, _ in alike]
    if len(set(labels) - {""}) < len(labels):
        labels = [f"Run {number:0{len(str(len(labels)))}}" for number in range(1, len(labels) + 1)]
    texts = dict(enumerate(np.repeat(np.array(labels, object), np.diff(starts)).tolist()))
    name = unique_names([*(column.name for column in columns), "Run"], len(columns) + 1)[-1]
    unlike = [
        f"{block.cells.first_line} to {block.cells.last_line}"
        for block, table in runs
        if not _is_like(first, table)
    ]
    notes = [f"Lines {lines} are no run of the same columns, and were left out." for lines in unlike[:3]]
    return replace(
        first,
        columns=(*columns, TableColumn(name, "text", np.full(starts[-1], np.nan), texts)),
        lines=np.concatenate([table.lines for table in tables]),
        set_aside={
            start + row: why
            for start, table in zip(starts, tables, strict=False)
            for row, why in table.set_aside.items()
        },
        skipped=tuple(line for table in tables for line in table.skipped),
        notes=(*dict.fromkeys(note for table in tables for note in table.notes), *notes),
        cells=replace(first.cells, last_line=tables[-1].cells.last_line),
        group=len(columns),
    )


def _is_like(first: Table, other: Table) -> bool:
    """Return whether the other has each column that the first would fit, under the same name."""
    wanted = [
        index for index, column in enumerate(first.columns) if column.is_usable and not column.is_auxiliary
    ]
    return all(
        index < len(other.columns)
        and (other.columns[index].name, other.columns[index].kind)
        == (first.columns[index].name, first.columns[index].kind)
        for index in wanted
    )
