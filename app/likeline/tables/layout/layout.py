"""Where the table starts among a file's records, and what its columns are called."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from likeline.tables.cells.cells import sort_of
from likeline.tables.layout.dialect import Dialect, TextRecord
from likeline.tables.layout.header import after_units, doubt_about, find_header
from likeline.tables.layout.names import names_of
from likeline.tables.layout.row_pattern import Pattern, pattern_of
from likeline.tables.table import NoRowsError, SkippedLine

SAMPLE_ROWS = 60
_LONGEST_PREAMBLE = 20_000
_CONVINCING_RUN = 40
_PLAINLY_DATA = 5


@dataclass(frozen=True)
class Layout:
    first_line: int  # of the body
    width: int  # of an ordinary row, or of the header if that is wider
    names: tuple[str, ...] = ()
    header: TextRecord | None = None
    model: TextRecord | None = None  # an ordinary row
    skipped: tuple[SkippedLine, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass
class _Run:
    """Data rows with no heading among them."""

    start: int
    heading: TextRecord | None
    set_apart: bool
    rows: int = 0
    last: int = 0


def find_layout(
    records: Iterable[TextRecord],
    sample: Sequence[TextRecord],
    dialect: Dialect | None,
    header_line: int | None,
) -> Layout:
    """`sample` is spread over the whole file, so that a long preamble cannot pass for the table."""
    if header_line:
        head = _from_line(records, header_line)
        pattern = pattern_of(head[1:] or sample)
        return _layout(head, 0, after_units(head, 1, pattern), pattern, dialect)
    pattern = pattern_of(sample)
    head, runs = _scan(islice(records, _LONGEST_PREAMBLE), pattern)
    if not runs:  # text alone
        first = next((i for i, record in enumerate(head) if record.width and not record.is_comment), None)
        if first is None:
            raise NoRowsError("The table is empty: it has no data rows.")
        named = header_line is None and not any(sort_of(cell) == "value" for cell in head[first].cells)
        return _layout(head, first if named else None, first + named, pattern, dialect)
    run = _main_run(runs, pattern)
    header, start = find_header(head, run.start, pattern, dialect)
    if header_line == 0:
        header, start = None, start if header is None or head[header].is_comment else header
    notes = tuple(
        f"Lines {head[other.start].line} to {head[other.last].line} hold a smaller table, which was skipped."
        for other in runs
        if other.last < start and other is not run and other.rows > (1 if other.heading else 2)
    )
    if header_line is None and (doubt := doubt_about(head, header, start, pattern)):
        notes += (doubt,)
    return _layout(head, header, start, pattern, dialect, notes)


def _from_line(records: Iterable[TextRecord], line: int) -> list[TextRecord]:
    head = list(islice((record for record in records if record.line >= line), SAMPLE_ROWS))
    if not head or not head[0].width:
        raise NoRowsError(f"Line {line} cannot be the header: there is nothing on it.")
    return head


def _scan(records: Iterable[TextRecord], pattern: Pattern) -> tuple[list[TextRecord], list[_Run]]:
    head: list[TextRecord] = []
    runs: list[_Run] = []
    heading, gap = None, False
    for index, record in enumerate(records):
        head.append(record)
        if pattern.is_data(record):
            if heading or not runs:
                runs.append(_Run(index, heading, gap))
            heading, gap = None, False
            runs[-1].rows += 1
            runs[-1].last = index
            if runs[-1].rows >= _CONVINCING_RUN:
                break
        elif not pattern.value_columns and record.width and not record.is_comment:
            break
        elif pattern.is_heading(record) and not record.is_comment:
            words = {cell for cell in pattern.filled(record) if sort_of(cell) == "text"}
            if runs and len(words) < min(2, len(pattern.value_columns)):
                continue  # a row of "absent, absent"
            gap = gap or heading is not None
            heading = record
        elif not pattern.spans(record):
            gap = True
    return head, runs


def _main_run(runs: Sequence[_Run], pattern: Pattern) -> _Run:
    """The first run, unless it is only a few numbers in the preamble of a longer one."""
    best = runs[0]
    for run in runs[1:]:
        if best.heading and run.heading and best.heading.cells == run.heading.cells:
            break  # a header that repeats
        if not best.heading and best.rows >= _PLAINLY_DATA and not run.set_apart:
            continue  # a logger's message among its rows
        among_settings = best.start > 1 or run.set_apart
        slight = not best.heading or (best.rows == 1 and among_settings and len(pattern.value_columns) > 1)
        if (slight and run.rows > best.rows) or (run.set_apart and run.rows >= 3 * best.rows):
            best = run
    return best


def _layout(
    head: Sequence[TextRecord],
    header: int | None,
    start: int,
    pattern: Pattern,
    dialect: Dialect | None,
    notes: tuple[str, ...] = (),
) -> Layout:
    names = () if header is None else names_of(head[header], pattern.model, dialect)
    spaced = dialect is not None and dialect.separator == " "
    if spaced and header is not None and pattern.model and len(names) != pattern.width:
        notes += (
            f"Line {head[header].line} parts into {len(names)} names, but the rows have {pattern.width} "
            "cells. Check that each name is over its own column.",
        )
    skipped = []
    for index, record in enumerate(head[:start]):
        if index != header and record.width:
            below = header is not None and index > header
            reason = "a comment" if record.is_comment else "units" if below else "above the table"
            skipped.append(SkippedLine(record.line, reason, record.text))
    return Layout(
        first_line=head[start].line if start < len(head) else head[-1].line + 1,
        width=max(len(names), len(pattern.model.cells) if pattern.model else 1),
        names=names,
        header=None if header is None else head[header],
        model=pattern.model,
        skipped=tuple(skipped),
        notes=notes,
    )
