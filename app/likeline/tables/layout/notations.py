"""Tables in other notations, rewritten line for line as delimited text: logs, LaTeX and brackets."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import NamedTuple

from likeline.tables.cells.cells import sort_of
from likeline.tables.cells.vocabulary import COMPOUND_UNIT
from likeline.tables.layout.text_file import Chunk

_CHUNK_LINES = 50_000
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_CLOCK = r"\d\d?:\d\d?:\d\d?(?:\.\d+)?(?: ?[AP]M)?"
_STAMP = rf"(?>(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}[ T]+)?(?:{_CLOCK}|\d\d?:\d\d(?![:.\d]))Z?)"
_STAMPED = re.compile(rf"^\[?({_STAMP})(\]:? *| *-?> *|: +| +- +| +)(?=\S)")
_VALUE = re.compile(
    rf"({_STAMP}|(?<![\w.])\d\d?:\d\d\.\d+|(?<![\w.])\d{{1,4}}[-/]\d\d?[-/]\d{{1,4}}"
    rf"|(?<![\w.^])(?>(?<!\d,)[-+]?\d+,\d+(?![,.]?\d)|{_NUMBER})(?![:=]| ?[:=] )|\b(?i:nan|inf|ovf|null)\b)"
)
_UNIT_THEN_LABEL = re.compile(
    rf'"? ?((?:{COMPOUND_UNIT}|%|\*[CF])(?![\w]| ?[:=]))?(?:.*(?:[,;|\t]|  |->)(?=.*\w))?(.*)'
)
_ANY_SEPARATOR = re.compile(r"[,;|\t]")
_WRAPPED = re.compile(r'"((?:[^"]|"")*)"|([^;\t,]+[, ][^;\t]+);+\s*')
_TUPLE = re.compile(rf"[(\[{{]\s*({_NUMBER}(?:(?:\s*[,;|]\s*|\s+){_NUMBER})+)\s*[)\]}}]")
_ONLY_TUPLES = re.compile(rf"(?:\w+ ?= ?)?(?:{_TUPLE.pattern}|[\s,;()\[\]{{}}])+")
_PAIR = re.compile(
    rf"\(({_NUMBER}[^\s,()]*), ?({_NUMBER}[^\s,()]*)\)|(-?\d\.\d+e[-+]\d+),(-?\d\.\d+e[-+]\d+)"
)
_LATEX = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"(?<!\\)%.*|\\(?:begin|end)\{.*?\}(?:\[.*?\]|\{(?:[^{}]|\{[^{}]*\})*\})*", ""),
        (r"\\(?:label|cline|cmidrule(?:\(\w*\))?)\{.*?\}|\\multirow\{.*?\}\{.*?\}|\\\\(?:\[.*?\])?", ""),
        (r"\s*\\(?:times|cdot)\s*10\^\{?([-+]?\d+)\}?", r"e\1"),
        (r"\s*\\pm\s*", " ± "),
        (r"\^\{?\\circ\}?|\\(?:text)?degree", "°"),
        (r"\\(?:SI|qty)\{(.*?)\}", r"\1 "),
        (
            r"\\(?:text\w*|math\w+|emph|num|si|unit|caption|bf|it|\w*rule|hline|centering|tabularnewline)\b",
            "",
        ),
        (r"\\[,;!]|(?<!\\)[${}]", ""),
        (r"[~\t]", " "),
        (r"(?<!\\)&", "\t"),
        (r"\\", ""),
    )
]


class Rewritten(NamedTuple):
    chunks: list[Chunk]
    separator: str | None = None
    names: tuple[str, ...] = ()  # of the columns, where no line holds them


def rewrite(chunks: Sequence[Chunk], sample: Sequence[str]) -> Rewritten | None:
    """Return the file as delimited text, or None if it is that already."""
    numbered = [line for line in sample if re.search(r"\d", line) and not line.startswith(("#", "//"))]
    lines = (line.decode() for chunk in chunks for line in bytes(chunk.data).splitlines())

    def most(test: Callable[[str], object]) -> bool:
        return 2 * sum(bool(test(line)) for line in numbered) > len(numbered)

    if sum("&" in line and "\\\\" in line for line in sample) > 1:
        return Rewritten(_chunks(map(_from_latex, lines)), "\t")
    if most(lambda line: _TUPLE.search(line) and _ONLY_TUPLES.fullmatch(line)):
        return Rewritten(_chunks(row for line in lines for row in _from_tuples(line)))
    if numbered and all(map(_WRAPPED.fullmatch, numbered)):
        return Rewritten(_chunks(map(_unwrapped, lines)))
    if most(_is_labelled) and (names := _recurring_labels(chunks[0], numbered)):
        return Rewritten(_chunks(_from_labelled(lines, names)), "\t", tuple(name for name, _ in names))
    if most(lambda line: "\t" in line and any(map(_PAIR.fullmatch, line.split("\t")))):
        model = next(line for line in numbered if any(map(_PAIR.fullmatch, line.split("\t"))))
        pairs = [bool(_PAIR.fullmatch(cell)) for cell in model.split("\t")]
        return Rewritten(_chunks(map(partial(_from_pairs, pairs), lines)), "\t")
    if most(_mixes_separators):
        return Rewritten(_chunks(_ANY_SEPARATOR.sub("\t", line) for line in lines), "\t")
    for separator in "\t;, ":
        if most(partial(_lacks_separator_after_stamp, separator)):
            separator = separator.replace(" ", "\t") if most(_has_one_reading) else separator
            return Rewritten(_chunks(_STAMPED.sub(rf"\1{separator}", line) for line in lines), separator)
    return None


def _chunks(lines: Iterable[str]) -> list[Chunk]:
    chunks: list[Chunk] = []
    lines = iter(lines)
    while batch := list(islice(lines, _CHUNK_LINES)):
        data = memoryview("\n".join([*batch, ""]).encode())
        chunks.append(Chunk(data, 1 + _CHUNK_LINES * len(chunks), len(batch)))
    return chunks


def _from_latex(line: str) -> str:
    line = re.sub(
        r"\\multicolumn\{(\d\d?)\}\{.*?\}(\{[^&]*\})", lambda span: span[2] + "&" * (int(span[1]) - 1), line
    )
    for pattern, plain in _LATEX:
        line = pattern.sub(plain, line)
    return line


def _from_tuples(line: str) -> list[str]:
    """Put each point on a line of its own."""
    return _TUPLE.findall(line) or [line.strip("()[]{}, ")]


def _unwrapped(line: str) -> str:
    """Undo the quotes or the trailing semicolons that a spreadsheet adds to a line it took for one cell."""
    match = _WRAPPED.fullmatch(line)
    return (match[2] or match[1] or "").replace('""', '"') if match else line


def _from_pairs(pairs: Sequence[bool], line: str) -> str:
    """Give each half of a pair, such as a gain and its phase, a column under the pair's name."""
    cells = line.split("\t")
    if len(cells) != len(pairs):
        return line
    for index, cell in enumerate(cells):
        if pairs[index]:
            pair = _PAIR.fullmatch(cell)
            cells[index] = "\t".join(filter(None, pair.groups())) if pair else f"{cell}\t{cell}"
    return "\t".join(cells)


def _mixes_separators(line: str) -> bool:
    """Return whether it is numbers alone, parted by more than one mark, as in 58|73.8;74.6."""
    line = line.strip().rstrip(",;|")
    could_be_numbers = [sort_of(cell.strip()) == "value" for cell in re.split(r"[;|\t]", line) if "," in cell]
    if len(set(_ANY_SEPARATOR.findall(line))) < 2 or any(could_be_numbers):  # 1,5;2.5 is two numbers
        return False
    return all(re.fullmatch(_NUMBER, cell.strip()) for cell in _ANY_SEPARATOR.split(line))


def _lacks_separator_after_stamp(separator: str, line: str) -> bool:
    stamp = _STAMPED.match(line)
    if not stamp or not re.match(r"[-+.]?\d", rest := line[stamp.end() :]):
        return False
    if separator == " ":
        return bool(stamp[2].strip())
    is_decimal = (
        separator == "," and re.fullmatch(r"(?:-?\d+(?:,\d+)?(?: +|$))+", rest) and ">" not in stamp[2]
    )
    return separator in rest and not is_decimal


def _has_one_reading(line: str) -> bool:
    return not re.search(r" [-+.]?\d", _STAMPED.sub("", line))


Label = tuple[str, int]  # a name, and which of a line's values under that name it is


@lru_cache(maxsize=1024)
def _labels(texts: tuple[str, ...]) -> tuple[list[Label], list[str], int]:
    """From the texts around a line's values, return their labels, their units and how many are marked."""
    labels: list[Label] = []
    units, marked, name = [], 0, ""
    for index, text in enumerate(texts):
        match = _UNIT_THEN_LABEL.fullmatch(text)
        unit, label = (match[1] or "", match[2]) if match and index else ("", text)
        units.append(unit.replace("*", "°"))
        if index < len(texts) - 1:
            own = label.strip(" \t:=\"'{},;|>-").removeprefix("]").strip(" [" if label.endswith("[") else " ")
            marked += any(map(str.isalpha, own)) and label.rstrip(' \t"([').endswith((":", "="))
            name = own or name
            labels.append((name, sum(name == other for other, _ in labels)))
    return labels, units[1:], marked


def _is_labelled(line: str) -> bool:
    if ":" not in line and "=" not in line:
        return False
    labels, _, marked = _labels(tuple(_VALUE.split(line)[::2]))
    unnamed = sum(not name for name, _ in labels)
    return marked > 0 and unnamed <= 1 and 3 * marked >= len(labels) - unnamed


def _recurring_labels(chunk: Chunk, sample: Sequence[str]) -> list[Label]:
    """Return the labels that come again and again, as those of a list of settings do not."""
    opening = bytes(chunk.data[:20_000]).decode(errors="ignore").splitlines()
    found = [_labels(tuple(_VALUE.split(line)[::2]))[0] for line in filter(_is_labelled, opening or sample)]
    counts = Counter(label for labels in found for label in labels)
    recurring = [label for label, count in counts.items() if count > max(1, max(counts.values()) / 10)]
    return recurring if 2 * sum(counts[label] for label in recurring) > counts.total() else []


def _from_labelled(lines: Iterable[str], names: Sequence[Label]) -> Iterator[str]:
    """Yield a row where each reading starts. One may run over several lines, until a label comes again."""
    row: dict[Label, str] = {}
    following: list[str] = []
    known = set(names)
    for line in lines:
        parts = _VALUE.split(line)
        labels, units, _ = _labels(tuple(parts[::2]))
        cells = {
            label: f"{value} {unit}" if unit and value[-1].isdigit() else value
            for label, value, unit in zip(labels, parts[1::2], units, strict=True)
            if label in known
        }
        named = {label for label in cells if label[0]}
        if row and (
            not named.isdisjoint(row)
            or any(names.index(label) < min(names.index(o) for o in row if o[0]) for label in named)
        ):
            yield from ("\t".join(row.get(label, "") for label in names), *following)
            row, following = {}, []
        text = "" if named else re.sub(r"\t", " ", line)
        if row:
            following.append(text)
        elif not named:
            yield text
        row = cells | row if named else row
    if row:
        yield from ("\t".join(row.get(label, "") for label in names), *following)
