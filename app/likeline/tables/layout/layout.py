"""Where the table starts among a file's records, and what its columns are called."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, zip_longest

from likeline.tables.cells.cells import shown, sort_of
from likeline.tables.cells.vocabulary import MESSAGE
from likeline.tables.layout.dialect import Dialect, Record
from likeline.tables.layout.header import after_units, doubt_about, find_header, is_second_header
from likeline.tables.layout.names import is_one_short, names_of
from likeline.tables.layout.row_pattern import RowPattern, pattern_of
from likeline.tables.table import NoRowsError, Question, ReadOptions, SkippedLine

SAMPLE_ROWS = 60
_LONGEST_PREAMBLE = 20_000
_CONVINCING_RUN = 40
_PLAINLY_DATA = 5


@dataclass(frozen=True)
class Layout:
    first_line: int  # of the body
    width: int  # of an ordinary row, or of the header if that is wider
    names: tuple[str, ...] = ()
    header: Record | None = None
    model: Record | None = None  # an ordinary row
    skipped: tuple[SkippedLine, ...] = ()
    notes: tuple[str, ...] = ()
    units: tuple[str, ...] = ()
    question: Question | None = None  # about the names
    preamble: tuple[str, ...] = ()  # the lines above a chosen rectangle


@dataclass
class _Run:
    """Data rows with no heading among them."""

    start: int
    heading: Record | None
    set_apart: bool
    rows: int = 0


def find_layout(
    records: Iterable[Record],
    sample: Sequence[Record],
    dialect: Dialect | None,
    options: ReadOptions,
) -> Layout:
    """`sample` is spread over the whole file, so that a long preamble cannot pass for the table."""
    header_line = options.header_line
    if header_line:
        head = _from_line(records, header_line)
        pattern = pattern_of(head[1:] or sample)
        return _layout(head, 0, after_units(head, 1, pattern), pattern, dialect, options)
    pattern = pattern_of(sample)
    head, runs = _scan(islice(records, _LONGEST_PREAMBLE), pattern)
    if not runs:  # text alone
        first = next((i for i, record in enumerate(head) if record.width and not record.is_comment), None)
        if first is None:
            raise NoRowsError("The table is empty: it has no data rows.")
        named = header_line is None and not any(sort_of(cell) == "value" for cell in head[first].cells)
        return _layout(head, first if named else None, first + named, pattern, dialect, options)
    run = runs[0] if options.cells else _main_run(runs, pattern)
    header, start = find_header(head, run.start, pattern, dialect)
    if header_line == 0:
        header, start = None, start if header is None or head[header].is_comment else header
    layout = _layout(head, header, start, pattern, dialect, options)
    if header is not None and is_second_header(head, header, start, pattern):
        layout = _layout(head, header, after_units(head, start + 1, pattern), pattern, dialect, options)
        note = f"Line {head[start].line} was read as part of the names, though it holds numbers."
        return replace(layout, names=_joined(layout.names, head[start]), notes=(*layout.notes, note))
    doubt = header_line is None and doubt_about(head, header, start, pattern)
    return replace(layout, notes=(*layout.notes, doubt)) if doubt else layout


def headings_above(records: Iterable[Record], sample: Sequence[Record]) -> list[Record]:
    """Return the last rows of names and units among the records, for a rectangle that has none."""
    pattern = pattern_of(sample)
    found: list[Record] = []
    for record in records if pattern.value_columns else ():
        is_full = len(pattern.filled(record)) >= max(len(pattern.value_columns) - 1, min(2, pattern.width))
        if is_full and pattern.is_heading(record) and not MESSAGE.search(record.text):
            found = [*found, record] if found and found[-1].line == record.line - 1 else [record]
    return found


def _joined(names: Sequence[str], second: Record) -> tuple[str, ...]:
    """Add the numbers of a second header to the names. A name also covers the blanks after it."""
    joined, above = [], ""
    for name, cell in zip_longest(names, second.cells[: second.width], fillvalue=""):
        above = name or above
        is_shared = sort_of(cell) == "value" and (not name or names.count(name) > 1 or "" in names[1:])
        joined.append(f"{above} {shown(cell)}".strip() if is_shared else name or shown(cell))
    return tuple(joined)


def _from_line(records: Iterable[Record], line: int) -> list[Record]:
    head = list(islice((record for record in records if record.line >= line), SAMPLE_ROWS))
    if not head or not head[0].width:
        raise NoRowsError(f"Line {line} cannot be the header: there is nothing on it.")
    return head


def _scan(records: Iterable[Record], pattern: RowPattern) -> tuple[list[Record], list[_Run]]:
    head: list[Record] = []
    runs: list[_Run] = []
    heading, gap = None, False
    for index, record in enumerate(records):
        head.append(record)
        if pattern.is_data(record):
            if heading or not runs:
                runs.append(_Run(index, heading, gap))
            heading, gap = None, False
            runs[-1].rows += 1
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


def _main_run(runs: Sequence[_Run], pattern: RowPattern) -> _Run:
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
    head: Sequence[Record],
    header: int | None,
    start: int,
    pattern: RowPattern,
    dialect: Dialect | None,
    options: ReadOptions,
) -> Layout:
    names = () if header is None else names_of(head[header], pattern.model, dialect)
    notes, question, units = [], None, []
    if header is not None and dialect and pattern.model:
        counts = f"Line {head[header].line} has {len(names)} names, but the rows have {pattern.width} cells."
        if len(head[header].cells) == len(names) and is_one_short(names, pattern.model):
            first, second = (f"“{names[0]}” starts with {cell}" for cell in pattern.model.cells[:2])
            text = f"{counts} The header leaves out either the first column or the last."
            question = (
                None if options.unnamed else Question("unnamed", text, (("first", second), ("last", first)))
            )
            names = ("", *names) if options.unnamed == "first" else names
        elif len(names) != pattern.width and (
            dialect.separator == " " or len(head[header].cells) < pattern.width
        ):
            notes.append(f"{counts} Check that each name is over its own column.")
    if header is not None and (row := next(filter(pattern.is_units, head[header + 1 : start]), None)):
        units = [_unit(shown(cell)) for cell in row.cells]
        if dialect and dialect.separator == " " and len(units) != len(names):
            units = []  # which column lacks one cannot be told
    skipped = []
    for index, record in enumerate(head[:start]):
        if index != header and record.width:
            below = header is not None and index > header
            reason = "a comment" if record.is_comment else "under the names" if below else "above the table"
            reason = "units" if below and pattern.is_units(record) else reason
            skipped.append(SkippedLine(record.line, reason, record.text))
    return Layout(
        first_line=head[start].line if start < len(head) else head[-1].line + 1,
        width=max(len(names), len(pattern.model.cells) if pattern.model else 1),
        names=names,
        header=None if header is None else head[header],
        model=pattern.model,
        skipped=tuple(skipped),
        notes=tuple(notes),
        units=tuple(units),
        question=question,
    )


def _unit(cell: str) -> str:
    """Strip its brackets. A logger's column types and a table's column numbers are no units."""
    unit = re.sub(r"^[(\[](.*)[)\]]$|^in ", r"\1", cell).strip()
    return "" if re.fullmatch(r"(?i)<.*>|[-#]|\d+[sdn]?|none|unitless|sequence|ts|rn", unit) else unit
