"""A column's distinct values, for categories, groups and filters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from likeline.document.table import DataColumn
from likeline.stats.base.dataset import Indices

MISSING = -1
# Gaps among numbers, but among labels they name the control.
_CONTROLS = ("none", "nil", "-", "–", "−")


@dataclass(frozen=True, eq=False)
class Levels:
    codes: Indices  # for each row, its place in `labels`, or MISSING
    labels: Sequence[str]  # numbers in rising order, then words in alphabetical order

    def used_in(self, rows: Indices) -> Indices:
        """Return the codes that these rows hold, in rising order."""
        return np.flatnonzero(np.bincount(self.codes[rows] + 1)[1:])


_known: WeakKeyDictionary[DataColumn, Levels] = WeakKeyDictionary()


def levels_of(column: DataColumn, size: int) -> Levels:
    """Return the levels of the column's first `size` rows. They are worked out once for each column."""
    levels = _known.get(column)
    if levels is None or len(levels.codes) != size:
        levels = _known[column] = _levels(column, size)
    return levels


def label_of(column: DataColumn, value: float) -> str:
    """Return a number as a level of this column."""
    from likeline.tables.cells.cells import format_date, shown  # not at launch: it compiles many patterns

    return format_date(value) if column.kind == "date" else shown(value + 0.0)


def _levels(column: DataColumn, size: int) -> Levels:
    values, codes = column.values(size), np.full(size, MISSING)
    present = np.isfinite(values)
    numbers, codes[present] = np.unique(values[present], return_inverse=True)
    labels = [label_of(column, number) for number in numbers.tolist()]
    if column.kind == "text":
        parts = list(_factorised(column.texts))
        spellings = {text for _, texts, _ in parts for text in texts}
        words = sorted(sorted(filter(_is_label, spellings)), key=str.casefold)
        places = {label: place for place, label in enumerate(dict.fromkeys([*labels, *words]))}
        labels, typed = list(places), codes[column.edited_rows]
        for rows, texts, which in parts:
            codes[rows] = np.array([places.get(text, MISSING) for text in texts], np.int64)[which]
        codes[column.edited_rows] = typed
    return Levels(codes, labels)


def _factorised(texts: Mapping[int, str]) -> Iterable[tuple[Indices, list[str], Indices]]:
    """Return stretches of rows, each with its distinct texts and each row's place among those."""
    from likeline.tables.columns.texts import Texts  # not at launch

    if isinstance(texts, Texts):
        return texts.factorised()
    places = {text: place for place, text in enumerate(set(texts.values()))}
    which = np.fromiter(map(places.__getitem__, texts.values()), np.int64, len(texts))
    return [(np.fromiter(texts, np.int64, len(texts)), list(places), which)]


def _is_label(text: str) -> bool:
    from likeline.tables.cells.cells import sort_of

    return sort_of(text) != "gap" or text.lower() in _CONTROLS
