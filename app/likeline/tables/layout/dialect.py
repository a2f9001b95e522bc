"""How lines part into cells, and how that is found from a sample."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from likeline.tables.cells.cells import Cell, shown, sort_of
from likeline.tables.cells.vocabulary import HASH_COMMENT, PLUS_MINUS
from likeline.tables.layout.text_file import QUOTED_LINES
from likeline.tables.table import ReadOptions, TableError

_SEPARATORS = ("\t", ";", ",", "|", "，", "；")
_WORD = re.compile(rf'"[^"]*"(?!\S)|[^ \t]+(?: {PLUS_MINUS} [^ \t]+)?')
_PHRASE = re.compile(r"[^ \t]+(?: [^ \t]+)*")
_LABEL_OR_WORD = re.compile(
    rf"^[^\W\d]\S*(?: (?!NA\b|[Nn]a[Nn]\b)[^\W\d]\S*)+(?=[ \t]+[-+$.]?\d)|{_WORD.pattern}"
)
_TRAILING_COMMENT = re.compile(r"(?<=\d)[ \t]+# [^,;\t]*$")
_ONE_NUMBER = re.compile(r' *"?-?\d+(,\d+)?"? *')
_SPACED_NUMBERS = re.compile(r" *[-+]?\d+(?: [1-9]\d\d)+(?:\.\d+)? *")
_DECLARED = re.compile(r'"?sep=(.)"?[,;]*', re.IGNORECASE)


class Record(NamedTuple):
    line: int
    cells: Sequence[Cell]  # stripped; a comment's are those after its marker
    source: str | None = None  # None in a workbook
    is_comment: bool = False

    @property
    def text(self) -> str:
        return self.source or "\t".join(map(shown, self.cells)).strip()

    @property
    def width(self) -> int:
        """The number of cells up to the last that is not blank."""
        width = len(self.cells)
        while width and self.cells[width - 1] == "":
            width -= 1
        return width


@dataclass(frozen=True)
class Dialect:
    separator: str  # " " for white space
    markers: tuple[str, ...] = ("#", "//")  # how comments start
    word: re.Pattern[str] = _WORD  # a cell, between white space
    columns: tuple[int, int | None] = (0, None)  # the slice of each line that is kept

    @property
    def is_simple(self) -> bool:
        """Whether every separator outside quotes parts two cells."""
        return self.word is _WORD

    @cached_property
    def comment(self) -> re.Pattern[str]:
        starts = (HASH_COMMENT if marker == "#" else re.escape(marker) for marker in self.markers)
        return re.compile(rf" *(?:{'|'.join(starts)})+")

    def records(self, lines: Sequence[str], first_line: int = 1) -> Iterator[Record]:
        index, kept = 0, slice(*self.columns)
        while index < len(lines):
            line = lines[index]
            marker = self.comment.match(line)
            text = line[marker.end() :] if marker else line
            cells, used = None, 1
            if '"' in text and not marker and self.separator != " ":
                cells, used = self._quoted(lines, index)
            yield Record(first_line + index, (cells or self.split(text))[kept], line, bool(marker))
            index += used

    def split(self, line: str) -> list[str]:
        """The cells of one line, with any quotation mark that it leaves open taken as text."""
        if "#" in line:
            line = _TRAILING_COMMENT.sub("", line)
        if self.separator == " ":
            return [word[0].strip('"') for word in self.words(line)]
        if '"' in line and line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        else:
            cells = line.split(self.separator)
        return [cell.strip() for cell in cells]

    def words(self, line: str) -> list[re.Match[str]]:
        return list(self.word.finditer(line))

    def _quoted(self, lines: Sequence[str], start: int) -> tuple[list[str] | None, int]:
        following = (lines[index] + " " for index in range(start, min(start + QUOTED_LINES, len(lines))))
        reader = csv.reader(
            (line[:-1] if line.endswith('" ') else line for line in following),
            delimiter=self.separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            return [cell.strip() for cell in next(reader)], reader.line_num
        except csv.Error:
            return None, 1


def find_dialect(first_line: str, sample: Sequence[str], options: ReadOptions) -> Dialect:
    separator = options.separator
    if separator is not None and (len(separator) != 1 or separator in '"\r\n'):
        raise TableError(f"{separator!r} cannot be a separator: it must be one character, not a quote.")
    if separator is None and (declared := _DECLARED.fullmatch(first_line)) and declared[1] != '"':
        separator = declared[1]
    # Other comment markers also start names and labels, so they count only at the top of the file.
    own = re.match(r"[%!*]|;(?= )", first_line)
    spaces = Dialect(" ", ("#", "//", own[0]) if own else ("#", "//"))
    numbered = [line for line in sample if re.search(r"\d", line)]
    lines = [line for line in numbered if not spaces.comment.match(line)]
    if not lines and len(numbered) > 1 and all(re.match(r"#\w", line) for line in numbered):
        spaces, lines = Dialect(" ", ("//",)), numbered  # rows labelled #1, #2 or by colour
    if separator is None and _is_one_column(first_line, lines, options):
        return Dialect("\t", spaces.markers)
    separator = separator or _best_separator(lines or sample, sample, spaces)
    if separator == "\t" and options.separator is None and _tabs_only_align(lines, sample):
        separator = " "
    return _spaced_dialect(spaces, lines) if separator == " " else Dialect(separator, spaces.markers)


def _spaced_dialect(spaces: Dialect, lines: Sequence[str]) -> Dialect:
    """Single spaces may stand inside any cell, or inside a leading label, if that evens out the rows."""
    lines = [line for line in lines if _value_length(spaces.split(line))]
    rivals = (replace(spaces, word=word) for word in (_PHRASE, _LABEL_OR_WORD))
    sound = [rival for rival in rivals if _score(rival, lines) >= 0.9 * _score(spaces, lines)]
    return max([spaces, *sound], key=lambda dialect: _steadiness(dialect, lines))


def _is_one_column(first_line: str, lines: Sequence[str], options: ReadOptions) -> bool:
    """Whether 1,05 and 2,5 are numbers, not pairs."""
    matches = [_ONE_NUMBER.fullmatch(line) for line in lines if line != first_line]
    if not matches or not all(matches) or ("," in first_line and not _ONE_NUMBER.fullmatch(first_line)):
        return False
    fractions = [match[1] or "" for match in matches if match]
    padded = any(fraction.startswith(",0") and len(fraction) > 2 for fraction in fractions)
    return options.decimal == "," or padded or '"' in lines[-1] or 4 * fractions.count("") > len(fractions)


def _best_separator(lines: Sequence[str], sample: Sequence[str], spaces: Dialect) -> str:
    """The separator that leaves the most text inside numbers and dates."""
    present = [Dialect(mark) for mark in _SEPARATORS if any(mark in line for line in lines)]
    if not present:
        whole = sum(_value_length([line.strip()]) for line in lines)
        return " " if _score(spaces, lines) > whole or _are_spaced_columns(lines, sample) else "\t"
    # Commas also stand inside numbers and prose, so any other mark that parts values beats them.
    rivals = [dialect for dialect in present if dialect.separator != "," and _parts_values(dialect, lines)]
    best = max(
        rivals or present,
        key=lambda dialect: (_score(dialect, lines), sum(dialect.separator in line for line in lines)),
    )
    return " " if _spaces_beat(best, spaces, lines, sample) else best.separator


def _are_spaced_columns(lines: Sequence[str], sample: Sequence[str]) -> bool:
    """Return whether 10 120 is two numbers: every line parts alike, and none is padded as 1 050 is."""
    rows = [line for line in lines if sort_of(line.strip()) == "value"]
    widths = {line.count(" ") + 1 for line in map(str.strip, lines) if re.match(r"[-+\d]", line)}
    if not rows or len(widths) != 1 or not all(map(_SPACED_NUMBERS.fullmatch, rows)):
        return False
    names = [line.split() for line in sample[: sample.index(rows[0])] if line.strip()]
    return not names or len([name for name in names[-1] if name[0] not in "([#"]) >= min(widths)


def _spaces_beat(rival: Dialect, spaces: Dialect, lines: Sequence[str], sample: Sequence[str]) -> bool:
    """Whether the rival's mark only stands inside values, as in 1,5 120,25."""
    if not any(" " in line or "\t" in line for line in lines) or not _parts_values(spaces, lines):
        return False
    usual = Counter(len(spaces.split(line)) for line in lines).most_common(1)[0][0]
    rows = [line for line in lines if len(spaces.split(line)) == usual]
    words = [word for line in rows for word in spaces.split(line) if sort_of(word) == "text"]
    if rival.separator != "," and _parts_values(rival, lines):  # only numbers parted both ways beat it
        return not words and _score(spaces, rows) > 1.2 * _score(rival, rows)
    headings = (line for line in sample if line not in lines and len(spaces.split(line)) == 1)
    width = len(rival.split(rows[-1]))
    return (
        2 * sum(rival.separator in word for word in words) < len(rows)
        and _score(spaces, rows) > _score(rival, rows)
        and not any(len(rival.split(line)) == width > 1 for line in headings)
    )


def _parts_values(dialect: Dialect, lines: Sequence[str]) -> bool:
    """Whether a good share of the lines come apart into two values or more, missing ones included."""
    rows = ([sort_of(cell) for cell in dialect.split(line) if cell] for line in lines)
    return 3 * sum("value" in row and len(row) - row.count("text") >= 2 for row in rows) > len(lines)


def _tabs_only_align(numbered: Sequence[str], sample: Sequence[str]) -> bool:
    """Whether every line, the header too, has the same number of cells after a varying number of tabs."""
    rows = [line.rstrip().split("\t") for line in sample if "\t" in line]
    return (
        len({len(line.split()) for line in numbered}) == 1
        and len({len(row) - row.count("") for row in rows}) == 1
        and len({len(row) for row in rows}) > 1
        and all(row[0] for row in rows)
    )


def _score(dialect: Dialect, lines: Sequence[str]) -> int:
    return sum(_value_length(cells) for cells in map(dialect.split, lines) if len(cells) > 1)


def _value_length(cells: Sequence[str]) -> int:
    return sum(len(cell) for cell in cells if sort_of(cell) == "value")


def _steadiness(dialect: Dialect, lines: Sequence[str]) -> int:
    """How many lines share the commonest number of cells, if that is more than one."""
    widths = Counter(len(dialect.split(line)) for line in lines)
    return max((count for width, count in widths.items() if width > 1), default=0)
