"""Where the table starts among a file's records, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from likeline.tables.cells import Sort, shown, sort_of
from likeline.tables.dialect import Dialect, Record
from likeline.tables.names import names_of
from likeline.tables.table import NoRowsError, SkippedLine
from likeline.tables.words import NAMES_COME_FIRST, UNITS_CELL

SAMPLE_ROWS = 60
_LONGEST_PREAMBLE = 20_000
_CONVINCING_RUN = 40
_HEADER_ROWS = 5
RULE = re.compile(r"(?=.*(?:---|===|___|```|\*\*\*))[-=_+|:*`,; \t]+|```\w+")


@dataclass(frozen=True)
class Layout:
    first_line: int  # of the body
    width: int  # of an ordinary row, or of the header if that is wider
    names: tuple[str, ...] = ()
    header: Record | None = None
    model: Record | None = None  # an ordinary row
    skipped: tuple[SkippedLine, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Pattern:
    """What the data rows of the sample look like."""

    width: int
    value_columns: tuple[int, ...]
    model: Record | None

    def sorts(self, record: Record) -> list[Sort]:
        cells = record.cells
        return [sort_of(cells[index]) if index < len(cells) else "gap" for index in self.value_columns]

    def is_data(self, record: Record) -> bool:
        sorts = self.sorts(record)
        values = sorts.count("value")
        return not record.is_comment and values >= max(min(2, len(sorts)), 3 * sorts.count("text") + 1)

    def is_heading(self, record: Record) -> bool:
        """Whether it has words, and no value, where data rows have values."""
        sorts = self.sorts(record)
        return "value" not in sorts and 2 * sorts.count("text") >= len(sorts) and self.spans(record)

    def spans(self, record: Record) -> bool:
        return record.width > min(1, self.width - 1)


@dataclass
class _Run:
    """Data rows with no heading among them."""

    start: int
    heading: Record | None
    set_apart: bool
    rows: int = 0
    last: int = 0


def find_layout(
    records: Iterable[Record], sample: Sequence[Record], dialect: Dialect | None, header_line: int | None
) -> Layout:
    """`sample` is spread over the whole file, so that a long preamble cannot pass for the table."""
    if header_line:
        head = _from_line(records, header_line)
        pattern = _pattern_of(head[1:] or sample)
        return _layout(head, 0, _after_units(head, 1, pattern), pattern, dialect)
    pattern = _pattern_of(sample)
    head, runs = _scan(islice(records, _LONGEST_PREAMBLE), pattern)
    if not runs:  # text alone
        first = next((i for i, record in enumerate(head) if record.width and not record.is_comment), None)
        if first is None:
            raise NoRowsError("The table is empty: it has no data rows.")
        named = header_line is None and not any(sort_of(cell) == "value" for cell in head[first].cells)
        return _layout(head, first if named else None, first + named, pattern, dialect)
    run = _main_run(runs, pattern)
    header, start = _find_header(head, run.start, pattern, dialect)
    if header_line == 0:
        header, start = None, start if header is None or head[header].is_comment else header
    notes = tuple(
        f"Lines {head[other.start].line} to {head[other.last].line} hold a smaller table, which was skipped."
        for other in runs
        if other.start < start and other.rows > 1 and other.heading
    )
    return _layout(head, header, start, pattern, dialect, notes)


def _pattern_of(sample: Sequence[Record]) -> _Pattern:
    rows = [(record, [sort_of(cell) for cell in record.cells]) for record in sample if not record.is_comment]
    rows = [(record, sorts) for record, sorts in rows if "value" in sorts]
    widths: Counter[int] = Counter()
    for record, sorts in rows:
        widths[len(record.cells)] += _weight(sorts)
    width = max(widths, key=lambda width: (widths[width], -width), default=0)
    rows = [(record, sorts) for record, sorts in rows if len(sorts) == width]
    votes: Counter[tuple[int, Sort]] = Counter()
    for _, sorts in rows:
        votes.update(dict.fromkeys(enumerate(sorts), _weight(sorts)))
    columns = [i for i in range(width) if votes[i, "value"] > max(votes[i, "text"], votes[i, "gap"] / 3)]
    model = max(reversed(rows), key=lambda row: -row[1].count("gap"))[0] if rows else None
    return _Pattern(model.width if model else 0, tuple(columns), model)


def _weight(sorts: Sequence[Sort]) -> int:
    """Rows of several values count for more, so that a short table outweighs the settings above it."""
    values = sorts.count("value")
    return 1 if values < 2 else 3 + min(values, 6)


def _from_line(records: Iterable[Record], line: int) -> list[Record]:
    head = list(islice((record for record in records if record.line >= line), SAMPLE_ROWS))
    if not head or not head[0].width:
        raise NoRowsError(f"Line {line} cannot be the header: there is nothing on it.")
    return head


def _after_units(head: Sequence[Record], start: int, pattern: _Pattern) -> int:
    while start < len(head) and (not head[start].width or _is_units(head[start], pattern)):
        start += 1
    return start


def _scan(records: Iterable[Record], pattern: _Pattern) -> tuple[list[Record], list[_Run]]:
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
            runs[-1].last = index
            if runs[-1].rows >= _CONVINCING_RUN:
                break
        elif not pattern.value_columns and record.width and not record.is_comment:
            break
        elif pattern.is_heading(record) and not record.is_comment:
            words = {cell for cell in _filled(record, pattern) if sort_of(cell) == "text"}
            if runs and len(words) < min(2, len(pattern.value_columns)):
                continue  # a row of "absent, absent"
            gap = gap or heading is not None
            heading = record
        elif not pattern.spans(record):
            gap = True
    return head, runs


def _main_run(runs: Sequence[_Run], pattern: _Pattern) -> _Run:
    """The first run, unless it is only a few numbers in the preamble of a longer one."""
    best = runs[0]
    for run in runs[1:]:
        if best.heading and run.heading and best.heading.cells == run.heading.cells:
            break  # a header that repeats
        among_settings = best.start > 1 or run.set_apart
        slight = not best.heading or (best.rows == 1 and among_settings and len(pattern.value_columns) > 1)
        if (slight and run.rows > best.rows) or (run.set_apart and run.rows >= 3 * best.rows):
            best = run
    return best


def _find_header(
    head: Sequence[Record], start: int, pattern: _Pattern, dialect: Dialect | None
) -> tuple[int | None, int]:
    """The header's index, if there is one, and that of the first row of the body."""
    above = [index for index in range(start) if head[index].width and not RULE.fullmatch(head[index].text)]
    plain = [index for index in above if not head[index].is_comment]
    # Rows with gaps or stray words may come before the first full one.
    partial: list[int] = []
    while plain and not pattern.is_heading(head[plain[-1]]) and not _is_units(head[plain[-1]], pattern):
        partial.insert(0, plain.pop())
    if _has_numbered_names(head[start : start + 4], pattern) and not (plain and plain[-1] == start - 1):
        return start, start + 1
    mixed = next((index for index in reversed(partial) if _names_numbers(head[index], pattern)), None)
    if plain and (mixed is None or head[plain[-1]].width >= head[mixed].width):
        body = plain[-1] + 1
        header = _names_row(head, plain[-_HEADER_ROWS:], pattern)
        adjoins = len(partial) < 3 or all(len(head[index].cells) > 1 for index in partial)
        if adjoins and _fits(head[header], pattern):
            return header, _after_units(head, body, pattern)
    if mixed is not None and not _is_setting(head, mixed, pattern):
        return mixed, mixed + 1
    while partial and _is_sparse_row(head[partial[-1]], pattern):
        start = partial.pop()
    comments = [index for index in above if index < start and head[index].is_comment][-_HEADER_ROWS:]
    comments = [
        index
        for index in comments
        if len(names_of(head[index], pattern.model, dialect)) == pattern.width
        and pattern.is_heading(head[index])
        and _fits(head[index], pattern)
    ]
    return (_names_row(head, comments, pattern) if comments else None), start


def _names_row(head: Sequence[Record], candidates: Sequence[int], pattern: _Pattern) -> int:
    """The lowest row that is not the units, or the repeated labels, of the row above it."""
    if NAMES_COME_FIRST.match(head[0].text):
        return next((index for index in candidates if index and pattern.spans(head[index])), candidates[0])
    for below, above in pairwise(reversed(candidates)):
        upper, lower = (_filled(head[index], pattern) for index in (above, below))
        names_all = len(set(upper)) == len(pattern.value_columns) and _fits(head[above], pattern)
        if _is_units(head[below], pattern):
            if len(upper) < len(lower) - 1 or not _fits(head[above], pattern):
                return below
        elif not (names_all and len(set(lower)) < len(upper) and pattern.is_heading(head[above])):
            return below
    return candidates[0]


def _filled(record: Record, pattern: _Pattern) -> list[str]:
    cells = (shown(record.cells[index]) for index in pattern.value_columns if index < len(record.cells))
    return [cell for cell in cells if cell]


def _is_units(record: Record, pattern: _Pattern) -> bool:
    cells = _filled(record, pattern)
    if len(cells) > 1 and all(f"({i + 1})" == cell or f"({i + 2})" == cell for i, cell in enumerate(cells)):
        return True  # column numbers, which would pass for negative amounts
    units = [cell for cell in cells if UNITS_CELL.fullmatch(cell)]
    sorts = pattern.sorts(record)
    only_ones = all(cell == "1" for cell in cells if sort_of(cell) == "value")
    return ("text" in sorts or set(cells) == {"-"}) and only_ones and 3 * len(units) >= 2 * len(cells)


def _fits(record: Record, pattern: _Pattern) -> bool:
    """Whether it could name the columns, as a title or a "Name: value" line could not."""
    first = shown(record.cells[0])
    return pattern.spans(record) and not (first.endswith((":", "=")) and pattern.width > 1 and len(first) > 2)


def _names_numbers(record: Record, pattern: _Pattern) -> bool:
    """Whether it is a header with numbers among its names, such as "Wavelength,1,2"."""
    sorts = pattern.sorts(record)
    led_by_word = sorts[0] == "text" or sorts.count("text") > sorts.count("value")
    return led_by_word and record.width >= pattern.width and _fits(record, pattern)


def _is_setting(head: Sequence[Record], index: int, pattern: _Pattern) -> bool:
    """Whether a row such as "Points,500" is the last of a list of its like."""
    return index > 0 and pattern.width == head[index - 1].width == 2


def _has_numbered_names(records: Sequence[Record], pattern: _Pattern) -> bool:
    """Whether the first row only looks like data: "Country,2019,2020", or "nm,1,2,3,4,5"."""

    def counts_years(record: Record) -> bool:
        cells = _filled(record, pattern)
        years = [int(cell) for cell in cells if re.fullmatch(r"(?:1[89]|20)\d\d", cell)]
        fewest = 2 if len(cells) < record.width else 3  # with no label beside them, two may be a point
        return len(years) == len(cells) >= fewest and all(0 < abs(b - a) <= 10 for a, b in pairwise(years))

    first, *others = records
    if pattern.sorts(first)[0] == "text" and not any(pattern.sorts(row)[0] == "text" for row in others):
        return True
    by_pandas = [shown(cell) for cell in first.cells] == ["", *map(str, range(max(2, pattern.width - 1)))]
    return bool(others) and (by_pandas or (counts_years(first) and not any(map(counts_years, others))))


def _is_sparse_row(record: Record, pattern: _Pattern) -> bool:
    sorts = pattern.sorts(record)
    return len(record.cells) >= pattern.width and sorts[0] != "text" and "value" in sorts


def _layout(
    head: Sequence[Record],
    header: int | None,
    start: int,
    pattern: _Pattern,
    dialect: Dialect | None,
    notes: tuple[str, ...] = (),
) -> Layout:
    names = () if header is None else names_of(head[header], pattern.model, dialect)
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
