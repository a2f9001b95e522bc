"""Which rows a fit used, and which it left out, as ranges of their numbers in the file."""

from collections.abc import Iterator

import numpy as np

from likeline.document.fit_rows import FitRows
from likeline.document.row_filter import outside_range, passes_filters
from likeline.document.table import DataTable
from likeline.stats.base.dataset import Indices
from likeline.text.words import plural

_MOST_RANGES, _MOST_REASONS = 12, 10
_MOST_EXAMINED = 1000  # of rows with a fault of their own, each of which has to be looked at


def row_ranges(table: DataTable, rows: Indices) -> str:
    """Return sorted rows by their numbers in the file: “row 4”, or “rows 2–5, 9 and 120 more”."""
    in_file = rows < len(table.lines)
    added = [table.line_of(int(row)) for row in rows[~in_file][:_MOST_EXAMINED]]
    lines = np.unique(np.concatenate([table.lines[rows[in_file]], np.array(added, np.int64)]))
    runs = np.split(lines, np.flatnonzero(np.diff(lines) > 1)[:_MOST_RANGES] + 1)[:_MOST_RANGES]
    listed = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    more = len(lines) - sum(map(len, runs)) + int((~in_file).sum()) - len(added)
    return f"{'row' if len(rows) == 1 else 'rows'} {listed}" + f" and {more:,} more" * bool(more)


def _by_reason(points: FitRows) -> dict[str, Indices]:
    table, variables, rest = points.table, points.variables, points.dropped
    found: dict[str, Indices] = {}
    explained = np.isin(rest, list(table.set_aside))  # those have reasons of their own
    alone = explained.copy()
    for has_reason in (
        np.isin(rest, table.excluded),
        ~passes_filters(table, variables, rest),
        outside_range(table, variables, rest),
    ):
        if len(rows := rest[has_reason & ~explained]):
            found[points.why_left_out(int(rows[0]))] = rows
        explained |= has_reason
    faults: dict[str, list[int]] = {}
    for row in rest[alone | ~explained][:_MOST_EXAMINED].tolist():
        faults.setdefault(points.why_left_out(row), []).append(row)
    return found | {reason: np.array(rows) for reason, rows in faults.items()}


def row_sentences(points: FitRows) -> Iterator[str]:
    """Yield how many rows were fitted, then those left out for each reason, then those changed by hand."""
    table, dropped = points.table, len(points.dropped)
    yield f"{plural(len(points.data), 'row')} fitted, {f'{dropped:,}' if dropped else 'none'} left out."
    for reason, rows in list(_by_reason(points).items())[:_MOST_REASONS] if dropped else ():
        yield f"{row_ranges(table, rows).capitalize()}: {reason}."
        dropped -= len(rows)
    if dropped:
        yield f"And {dropped:,} more."
    removed = table.removed[table.removed < len(table.lines)] if table.measured else points.altered[:0]
    for rows, what in ((points.altered, "Moved or added"), (removed, "Removed")):
        if len(rows):
            yield f"{what} by hand since the file was read: {row_ranges(table, rows)}."
