"""Where one block of like rows ends and the next begins.

Runs of rows are parted by interruptions: blank lines, labels, comments and headings. Whether one ends
the block depends on what it holds, and on whether the rows after it carry on from those before.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, permutations
from typing import Literal

import numpy as np

from likeline.tables.cells.candidates import Rows
from likeline.tables.cells.cells import sort_of
from likeline.tables.cells.patterns import Floats, present
from likeline.tables.cells.vocabulary import MESSAGE, RULE, RUN_LABEL
from likeline.tables.columns.assemble import Body
from likeline.tables.columns.batches import HEADER_AGAIN
from likeline.tables.columns.non_data_rows import MOST_EXAMINED
from likeline.tables.columns.working import holds_statistic, is_finer, is_foreign
from likeline.tables.table import CellRange, RowBlock

# What x does across an interruption. It "skips" where the interruption stands in the place of one row.
Trend = Literal["continues", "skips", "restarts", "breaks", "unknown"]

_MOST_BLOCKS = 1000
_MOST_BLANKS = 200  # more are the file's spacing
_NEARBY = 30  # rows on each side that show a trend
_LINEST_ROWS = 5
_REGRESSION = "Regression output"
_FEWEST_IN_A_RUN = 3
_LEAP = 20  # times the span of x, which no next reading jumps
_LONGEST_BY_HAND = 10_000
_DEEPEST = 12  # lines of one interruption that are looked at, from its end


@dataclass
class Interruption:
    is_blank: bool = False  # it has a blank or ruled line
    label: str = ""
    comment: str = ""
    names: str = ""
    header_line: int | None = None  # of those names, or of the first header again
    has_numbers: bool = False  # beside a word, as in "Run,2"
    lines: list[int] = field(default_factory=list)  # that are not blank


def find_blocks(body: Body) -> tuple[list[RowBlock], int | None, list[str]]:
    """Return the body's blocks, the last line of the first if there are numbers under it, and any doubt."""
    if not any(column.kind != "text" for column in body.columns):
        return [], None, []
    splitter = _Splitter(body)
    return *splitter.split(), splitter.doubts[:1]


class _Splitter:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.doubts: list[str] = []
        self._measured = [column for column in body.columns if column.kind != "text"]
        counts = [column.count() for column in self._measured]
        self._full = [c for c, count in zip(self._measured, counts, strict=True) if 2 * count > max(counts)]
        self._key = (self._full or self._measured)[0]
        self._skipped_lines = [line.line for line in body.skipped]
        # A data row has a value, and no word in the place of x.
        self._rows: Rows = np.arange(len(body.lines))
        self._lines = body.lines
        if self._key.count() < len(body.lines):
            has_value, has_word = np.zeros((2, len(body.lines)), bool)
            for column in self._measured:
                has_value |= ~np.isnan(column.values)
            self._key.texts.mark_words(has_word)
            self._rows = np.flatnonzero(has_value & ~has_word)
            self._lines = body.lines[self._rows]

    def split(self) -> tuple[list[RowBlock], int | None]:
        lines, layout = self._lines, self._body.layout
        if not len(lines):
            return [], None
        opening = self._between(-1)
        above = [line for line in layout.skipped if line.reason != "units" and not RULE.fullmatch(line.text)]
        top = layout.header.line if layout.header else int(lines[0])
        label = (
            opening.label
            or opening.comment
            or "".join(_tidy(s.text) for s in above[-1:] if s.line >= top - 2)
        )
        is_under_header = bool(
            opening.label or (label and above[-1:] and (above[-1].line > top or not layout.header))
        )
        starts = [(0, top, label)]
        edges = self._edges()
        for place, stop in pairwise([*edges, len(lines)]):
            gap = self._between(place - 1)
            if len(starts) < _MOST_BLOCKS and self._ends(
                gap, starts[-1][0], place, stop, label, is_under_header
            ):
                starts.append(
                    (place, gap.header_line or int(lines[place]), gap.label or gap.comment or gap.names)
                )
        end = starts[1][0] if starts[1:] else len(lines)
        with np.errstate(all="ignore"):
            if working := self._linest(end):
                starts.insert(1, (working, int(lines[working]), _REGRESSION))
            elif working := self._summary(end) or self._foreign_end(end):
                starts.insert(1, (working, int(lines[working]), ""))
        stops = [start[0] for start in starts[1:]] + [len(lines)]
        blocks = [
            RowBlock(
                CellRange(line, int(lines[stop - 1])),
                label,
                stop - place,
                is_working=place == working or stop - place < _FEWEST_IN_A_RUN,
            )
            for (place, line, label), stop in zip(starts, stops, strict=True)
        ]
        return blocks, blocks[0].cells.last_line if blocks[1:] else self._end_before_working()

    def _edges(self) -> list[int]:
        """Return the places of the data rows that follow an interruption."""
        lines, body = self._lines, self._body
        if lines[-1] - lines[0] == len(lines) - 1:
            return []
        edges = np.flatnonzero(np.diff(lines) > 1) + 1
        if len(edges) > min(_MOST_BLANKS, len(lines) // 2):
            worded = np.zeros(len(body.lines), bool)
            self._key.texts.mark_words(worded)
            if body.columns[0].kind == "text":
                body.columns[0].texts.mark(worded)
                worded[self._rows] = False
            edges = np.intersect1d(edges, lines.searchsorted([*body.lines[worded], *self._skipped_lines]))
        return list(edges[:MOST_EXAMINED].tolist())

    def _between(self, place: int) -> Interruption:
        """Return what stands after the data row at this place, or before the first for -1."""
        body, is_last = self._body, place + 1 == len(self._rows)
        after = body.layout.first_line - 1 if place < 0 else int(self._lines[place])
        before = int(body.lines[-1]) + 1 if is_last else int(self._lines[place + 1])
        rows = range(
            self._rows[place] + 1 if place >= 0 else 0, len(body.lines) if is_last else self._rows[place + 1]
        )
        found = Interruption()
        skipped = body.skipped[
            bisect_left(self._skipped_lines, after) : bisect_left(self._skipped_lines, before)
        ]
        for line in skipped[-_DEEPEST:]:
            found.lines.append(line.line)
            if line.reason == HEADER_AGAIN:
                found.header_line = line.line
            else:
                found.comment = found.comment or _tidy(line.text)
        for row in rows[-_DEEPEST:]:
            text = " ".join(filter(None, (column.cell(row) for column in body.columns)))
            if not text or RULE.fullmatch(text):
                continue
            found.lines.append(int(body.lines[row]))
            sorts = [(cell := column.cell(row), sort_of(cell)) for column in self._measured]
            words = {cell for cell, sort in sorts if sort == "text"}
            has_numbers = any(sort == "value" for _, sort in sorts)
            if any(map(MESSAGE.search, words)):
                continue
            if len(words) > 1 and not has_numbers:
                if not found.names:
                    found.names, found.header_line = text, found.header_line or found.lines[-1]
            elif (
                words
                or RUN_LABEL.match(text)
                or (found.lines[-1] > after + len(found.lines) and not any(c for c, _ in sorts))
            ):
                found.label, found.has_numbers = found.label or _tidy(text), found.has_numbers or has_numbers
        found.is_blank = before - after - 1 > len(found.lines)
        return found

    def _ends(
        self, gap: Interruption, start: int, place: int, stop: int, first: str, is_under_header: bool
    ) -> bool:
        """Return whether the block from `start` ends before `place`. `first` is the first block's label."""
        label = gap.label or gap.comment
        if place == 1 and gap.names and self._body.layout.header and stop - place >= _FEWEST_IN_A_RUN:
            return True  # a row of constants under their names
        if not (gap.is_blank or label or gap.header_line) or (place - start < 2 and not gap.is_blank):
            return False
        trend = self._trend(start, place, stop)
        goes_on = trend in ("continues", "skips")
        if gap.names:
            is_message = trend == "skips" or (goes_on and not self._body.layout.header)
            return gap.is_blank or bool(gap.label) or not is_message
        is_next_run = label != first and _shape(label) == _shape(first) and not gap.has_numbers
        if label and stop - place > 1 and (is_next_run or RUN_LABEL.match(label)):
            return True
        if gap.header_line:
            return bool(gap.label) or trend in ("restarts", "breaks")
        if gap.label and not gap.has_numbers:
            if (
                gap.is_blank
                and stop == len(self._rows)
                and stop - place < min(_FEWEST_IN_A_RUN, place - start)
            ):
                return True  # a result or two, under a caption
            is_marked = gap.is_blank or (is_under_header and label != first and stop - place > 1)
            return not goes_on and (is_marked or trend != "unknown" or self._are_unlike(start, place, stop))
        if label and trend == "restarts":
            return True
        is_working = trend == "breaks" and stop - place <= max(place - start, _LINEST_ROWS)
        ends = gap.is_blank and not goes_on and (is_working or self._are_unlike(start, place, stop))
        if gap.is_blank and not (ends or goes_on or start):
            self._doubt(place, stop, trend)
        return ends

    def _doubt(self, place: int, stop: int, trend: Trend) -> None:
        """Note a blank line that may part two runs, or a table from a few other numbers."""
        lines, count = self._lines, len(self._lines)
        is_only_gap = stop == count and lines[place - 1] - lines[0] == place - 1
        if trend != "unknown" or (is_only_gap and min(place, count - place) < _FEWEST_IN_A_RUN):
            is_below = trend == "unknown" and 2 * place < count
            first, last = (lines[place], lines[-1]) if is_below else (lines[0], lines[place - 1])
            self.doubts.append(
                f"A blank line parts the rows before line {lines[place]} from the rest, and all were read as "
                f"one table. To read only lines {first} to {last}, choose their cells: {first}:{last}."
            )

    def _trend(self, start: int, place: int, stop: int) -> Trend:
        """Follow the first column that runs one way before `place`."""
        for column in self._full[: 1 if len(self._full) < 3 else 2]:
            before, after, first = (
                present(column.values[self._rows[low:high]])
                for low, high in (
                    (max(start, place - _NEARBY), place),
                    (place, min(stop, place + _NEARBY)),
                    (start, start + 1),
                )
            )
            if len(before) < 2 or not len(after) or before[0] == before[-1]:
                continue
            sign = np.sign(before[-1] - before[0])
            steps, jump, later = sign * np.diff(before), sign * (after[0] - before[-1]), sign * np.diff(after)
            if (steps < 0).any():
                return "unknown"
            if jump >= 0 and (later[:2] >= 0).all():
                return (
                    "skips"
                    if np.allclose([jump / 2, *later[:1]], steps[-1], rtol=0.05, atol=0)
                    else "continues"
                )
            is_ordered = len(after) > 1 and (later >= 0).all()
            if is_ordered and (after[0] in first or (len(before) > 3 and len(after) > 3)):
                return "restarts"
            is_new = not np.isin(after, before).all()  # and no repeats of the same x
            return "breaks" if jump < 0 and len(before) > 3 and is_new else "unknown"
        return "unknown"

    def _are_unlike(self, start: int, place: int, stop: int) -> bool:
        """Return whether a column that is full on one side of `place` is blank on the other."""
        sides = (
            self._rows[max(start, place - _NEARBY) : place],
            self._rows[place : min(stop, place + _NEARBY)],
        )
        if min(map(len, sides)) < 2:
            return False
        for column in self._measured:
            filled = [{bool(column.cell(row)) for row in side.tolist()} for side in sides]
            if filled in ([{True}, {False}], [{False}, {True}]):
                return True
        return False

    def _linest(self, stop: int) -> int | None:
        """Return the place, near `stop`, of a row that holds the slope and intercept of the rows above."""
        numbers = [column.values for column in self._full if column.kind == "number"][:4]
        if stop > _LONGEST_BY_HAND or len(numbers) < 2:
            return None
        for place in range(max(3, stop - _LINEST_ROWS), stop):
            row = [column.values[self._rows[place]] for column in self._measured]
            for fitted in _lines_through([values[self._rows[:place]] for values in numbers]):
                for cells in pairwise(row):
                    if all(
                        abs(cell - value) < 2e-3 * abs(value)
                        for cell, value in zip(cells, fitted, strict=True)
                    ):
                        return place
        return None

    def _numbers(self, stop: int) -> Floats | None:
        """Return the full columns' values before `stop` (rows, columns), unless the table is very long."""
        if stop > _LONGEST_BY_HAND or len(self._full) < 2:
            return None
        return np.column_stack([column.values[self._rows[:stop]] for column in self._full[:8]])

    def _summary(self, stop: int) -> int | None:
        """Return the place, near `stop`, where unlabelled working opens with the sums or means above it."""
        if (table := self._numbers(stop)) is None or self._body.columns[0].kind == "text":
            return None  # labelled summaries, and a last row of sums, are set aside one by one
        for place in range(max(3, stop - _LINEST_ROWS), stop):
            rows, row, is_parted = table[:place], table[place], self._between(place - 1).is_blank
            if any(column.texts.get(self._rows[place]) for column in self._body.columns):
                continue
            if holds_statistic(rows, row, mean=True) and (is_parted or is_finer(rows[:, 1:], row[1:])):
                return place
            goes_on = place + 1 < stop and (is_parted or holds_statistic(rows, table[place + 1], mean=True))
            if goes_on and holds_statistic(rows, row, mean=False):
                return place
        return None

    def _foreign_end(self, stop: int) -> int | None:
        """Return the place of a few last rows that the only gap parts from rows which they do not suit."""
        if (table := self._numbers(stop)) is None or self._body.columns[0].kind == "text":
            return None
        edges = np.flatnonzero(np.diff(self._lines[:stop]) > 1) + 1
        place = int(edges[0]) if len(edges) == 1 else 0
        if stop - place > min(_LINEST_ROWS, place // 2) or not self._between(place - 1).is_blank:
            return None
        points, point = table[:place, :2], table[place, :2]
        if self._trend(0, place, stop) in ("continues", "skips"):
            x = present(points[:, 0])
            if not len(x) or abs(point[0] - x[-1]) < _LEAP * np.ptp(x):
                return None
        return place if is_foreign(points, point) else None

    def _end_before_working(self) -> int | None:
        """Return the last data line, if sentences or a heading follow it and have numbers among them."""
        body, last = self._body, int(self._rows[-1])
        if not any((~np.isnan(column.values[last + 1 :])).any() for column in self._measured):
            return None
        gap = self._between(len(self._rows) - 1)
        is_bare = [
            all(np.isnan(c.values[row]) for c in self._measured)
            for row in body.lines.searchsorted(gap.lines[:-1]).tolist()
            if row < len(body.lines)
        ]
        is_prose = any(is_bare) or not body.misshapen.keys().isdisjoint(gap.lines)
        return int(self._lines[-1]) if gap.is_blank and is_prose else None


def is_count_line(body: Body) -> bool:
    """Return whether the first of some unnamed rows only says how many rows, and perhaps columns, follow."""
    if body.layout.header or len(body.lines) < 4:
        return False
    measured = [
        column for column in body.columns if column.kind == "number" and not np.isnan(column.values[0])
    ]
    first = [column.values[0] for column in measured]
    if not 0 < len(first) <= 3 or any(value % 1 for value in first):
        return False
    count = max(column.count() for column in measured) - 1
    if count < 3 or count not in first or not set(first) <= {count, len(body.columns), len(body.columns) - 1}:
        return False
    values = present(measured[0].values)
    steps = np.diff(values)
    if len(first) > 1 and ((steps >= 0).all() or (steps <= 0).all()):
        points = np.column_stack([column.values for column in measured[:2]])
        return is_foreign(points[1:], points[0])
    if len(first) == 1:  # one column of readings, among which the count must stand out
        return bool((values[1:] % 1 > 0).all() and np.abs(values[1:] - count).min() > np.ptp(values[1:]))
    return bool(
        (steps[1:] >= 0).all() or (steps[1:] <= 0).all() or any((c.values % 1 > 0).any() for c in measured)
    )


def _lines_through(columns: list[Floats]) -> Iterator[tuple[float, float]]:
    """Yield the least-squares slope and intercept of each column against each other."""
    table = np.column_stack(columns)
    table = table[~np.isnan(table).any(axis=1)]
    if len(table) < 3:
        return
    with np.errstate(all="ignore"):
        means = table.mean(axis=0)
        products = (table - means).T @ (table - means)
        slopes = products / products.diagonal()[:, None]
        intercepts = means - slopes * means[:, None]
    for x, y in permutations(range(len(columns)), 2):
        yield float(slopes[x, y]), float(intercepts[x, y])


def _tidy(text: str) -> str:
    return " ".join(re.sub(r"^[-*\s]*#", "", text).strip('#%/,;"\t ').split())


def _shape(label: str) -> str:
    return re.sub(r"[-\d.]+|[\s,;]", "", label)
