"""Rows that sum up other rows, and so are no points."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from likeline.tables.columns import Column
from likeline.tables.forms import Floats
from likeline.tables.texts import Texts
from likeline.tables.words import SUMMARIES, TOTALS

_TAIL = 12
_LABELLED = "a total or summary row"
_UNLABELLED = "a totals row: it equals the sums of the rows above"
_LOWER_CASE = 0x202020
_STARTS = np.unique(
    np.array(
        [spelt.encode()[:3] for word in TOTALS for spelt in (word, word.title(), word.upper())], "S4"
    ).view("<u4")
    | _LOWER_CASE
)


def find_totals(columns: Sequence[Column], lines: NDArray[np.int64]) -> dict[int, str]:
    """By row, why it is set aside."""
    count = len(lines)
    numbers = [column.values for column in columns if column.kind == "number" and not column.is_auxiliary]
    tail = range(max(1, count - _TAIL), count)
    after_gap = [row for row in tail if lines[row] - lines[row - 1] > lines[1] - lines[0]]
    found: set[int] = set()
    for column in columns:
        labels = {row: _label(column.texts[row]) for row in _candidates(column.texts, tail)}
        certain = {row for row, label in labels.items() if label in TOTALS}
        if len(certain) >= count - 1 or (2 * len(certain) > count and min(certain) == 0):
            continue  # a column that says what kind of figure each row holds
        found |= certain
        likely = [row for row, label in labels.items() if label in SUMMARIES or _mentions_total(label)]
        for row in sorted(likely) if len(likely) <= 1000 else ():
            follows = row in tail and (row - 1 in found or row in after_gap)
            ends = row == count - 1 and len(likely) == 1 and labels[row].split()[0].startswith("total")
            if follows or ends or _sums_up(numbers, row, found):
                found.add(row)
    totals = dict.fromkeys(sorted(found), _LABELLED)
    if count - 1 not in found and _is_unlabelled_total(columns, numbers, count - 1):
        totals[count - 1] = _UNLABELLED
    return totals


def _candidates(texts: Texts, tail: range) -> Iterator[int]:
    """The last rows, and those whose label starts like a total's or holds that word."""
    yield from (row for row in tail if row in texts)
    for rows, cells in texts.parts:
        likely = np.isin(cells.astype("S3").astype("S4").view("<u4") | _LOWER_CASE, _STARTS)
        if cells.dtype != object and b"otal" in cells.tobytes():
            likely |= np.strings.find(cells, b"otal") >= 0
        yield from rows[likely].tolist()


def _label(text: str) -> str:
    return " ".join(re.sub(r"\(.*\)|[:=*.]", " ", text.lower()).split())


def _mentions_total(label: str) -> bool:
    return not TOTALS.isdisjoint(label.split())


def _sums_up(numbers: Sequence[Floats], row: int, totals: set[int]) -> bool:
    """Whether the row is one statistic of the rows above, or of those since the last total."""
    filled = [values for values in numbers if not np.isnan(values[row])]
    since = max((total + 1 for total in totals if total < row), default=0)
    for start in {0, since}:
        earlier = [total - start for total in totals if start <= total < row]
        groups = [np.delete(values[start:row], earlier) for values in filled]
        groups = [group[~np.isnan(group)] for group in groups]
        if filled and min(map(len, groups)) > 1:
            for statistic in (np.sum, np.mean, np.min, np.max, np.median):
                with np.errstate(all="ignore"):
                    expected = [statistic(group) for group in groups]
                    if np.allclose([values[row] for values in filled], expected, rtol=1e-3, atol=0):
                        return True
    return False


def _is_unlabelled_total(columns: Sequence[Column], numbers: Sequence[Floats], last: int) -> bool:
    filled = [values for values in numbers if not np.isnan(values[last])]
    matching = [values[:last] for values in filled if _equals_sum(values[:last], values[last])]
    if not matching or 2 * len(matching) < len(filled):
        return False
    if any(_lacks_only_last(column, last) for column in columns):
        return True
    # In 1, 2, 3, 6 with y = 2x, one coincidence would count twice.
    with np.errstate(all="ignore"):
        shares = [np.nan_to_num(values / np.nansum(values)) for values in matching]
    return any(not np.allclose(share, shares[0]) for share in shares[1:])


def _equals_sum(values: Floats, total: float) -> bool:
    with np.errstate(all="ignore"):
        exact = float(values.sum())
        exact = float(np.nansum(values)) if np.isnan(exact) else exact
    # A sheet sums its full values and then shows each one rounded.
    decimals = len(repr(float(total)).removesuffix(".0").partition(".")[2])
    slack = min(0.5 * 10.0**-decimals * len(values) ** 0.5, 1e-3 * abs(total)) if decimals else 0
    near = abs(exact - float(total)) <= max(slack, 1e-12 * abs(total))
    return bool(total != 0 and near and np.count_nonzero(np.nan_to_num(values)) >= 3)


def _lacks_only_last(column: Column, last: int) -> bool:
    filled = ~np.isnan(column.values)
    column.texts.mark(filled)
    return bool(filled[:last].all() and not filled[last])
