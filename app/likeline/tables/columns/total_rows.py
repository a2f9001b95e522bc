"""Rows that sum up other rows, and so are no points."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from likeline.tables.cells.patterns import Floats, present
from likeline.tables.cells.vocabulary import SUMMARIES, TOTALS
from likeline.tables.columns.columns import Column
from likeline.tables.columns.texts import Texts
from likeline.tables.columns.working import decimals

_TAIL = 12
_LABELLED = "a total or summary row"
_UNLABELLED = "a totals row: it equals the sums of the rows above"
_UNLABELLED_MEAN = "a summary row: it equals the means of the rows above"
_LEADING = "a totals row: it equals the sums of the rows below"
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
        closing = _closing_summaries(labels)
        likely = [row for row, label in labels.items() if row in closing or _mentions_total(label)]
        for row in sorted(likely) if len(likely) <= 1000 else ():
            follows = row in tail and (row - 1 in found or row in after_gap)
            ends = row == count - 1 and len(likely) == 1 and labels[row].split()[0].startswith("total")
            if follows or ends or _sums_up(numbers, row, found):
                found.add(row)
    totals = dict.fromkeys(sorted(found), _LABELLED)
    last = count - 1
    if last not in found and _is_unlabelled_total(columns, numbers, last):
        totals[last] = _UNLABELLED
    elif last not in found and _is_unlabelled_mean(columns, numbers, last):
        totals[last] = _UNLABELLED_MEAN
    elif not found and columns[0].kind == "text" and _are_independent(_summed(numbers, 0)):
        totals[0] = _LEADING
    return totals


def _candidates(texts: Texts, tail: range) -> Iterator[int]:
    """The first row, the last rows, and those whose label starts like a total's or holds that word."""
    yield from (row for row in (0, *tail) if row in texts)
    for rows, cells in texts.parts:
        likely = np.isin(cells.astype("S3").astype("S4").view("<u4") | _LOWER_CASE, _STARTS)
        if cells.dtype != object and b"otal" in cells.tobytes():
            likely |= np.strings.find(cells, b"otal") >= 0
        yield from rows[likely].tolist()


def _closing_summaries(labels: dict[int, str]) -> set[int]:
    """Rows such as Min and SE that end the table. Elsewhere, N and SE are as likely to be winds."""
    ordinary = (row for row, label in labels.items() if label not in SUMMARIES and not _mentions_total(label))
    start = max((row + 1 for row in ordinary), default=0)
    uses = Counter(labels.values())
    return {row for row, label in labels.items() if row >= start and label in SUMMARIES and uses[label] == 1}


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
        groups = [present(np.delete(values[start:row], earlier)) for values in filled]
        if filled and min(map(len, groups)) > 1:
            for statistic in (np.sum, np.mean, np.min, np.max, np.median):
                with np.errstate(all="ignore"):
                    expected = [statistic(group) for group in groups]
                    given = [values[row] for values in filled]
                    if np.allclose(given, expected, rtol=1e-3, atol=list(map(_rounding, given))):
                        return True
    return False


def _is_unlabelled_total(columns: Sequence[Column], numbers: Sequence[Floats], last: int) -> bool:
    parts = _summed(numbers, last)
    return bool(parts) and (any(_lacks_only_last(c, last) for c in columns) or _are_independent(parts))


def _summed(numbers: Sequence[Floats], row: int) -> list[Floats]:
    """The rest of each column that the first or last row sums, if it sums half of them or more."""
    rest = slice(row) if row else slice(1, None)
    filled = [values for values in numbers if not np.isnan(values[row])]
    matching = [values[rest] for values in filled if _equals_sum(values[rest], values[row])]
    return matching if 2 * len(matching) >= len(filled) else []


def _are_independent(parts: Sequence[Floats]) -> bool:
    """In 1, 2, 3, 6 with y = 2x, one coincidence would count twice."""
    with np.errstate(all="ignore"):
        shares = [np.nan_to_num(values / np.nansum(values)) for values in parts]
    return any(not np.allclose(share, shares[0]) for share in shares[1:])


def _is_unlabelled_mean(columns: Sequence[Column], numbers: Sequence[Floats], last: int) -> bool:
    """A point may lie at the mean by design, so its label must be blank and two columns must agree."""
    filled = [values for values in numbers if not np.isnan(values[last])]
    if len(filled) < 2 or last < 3 or not _lacks_only_last(columns[0], last):
        return False
    above = [present(values[:last]) for values in filled]
    with np.errstate(all="ignore"):
        return all(
            len(group) and abs(group.mean() - values[last]) < 0.01 * group.std()
            for group, values in zip(above, filled, strict=True)
        )


def _equals_sum(values: Floats, total: float) -> bool:
    with np.errstate(all="ignore"):
        exact = float(values.sum())
        exact = float(np.nansum(values)) if np.isnan(exact) else exact
    # A sheet sums its full values and then shows each one rounded.
    slack = min(_rounding(total) * len(values) ** 0.5, 1e-3 * abs(total))
    near = abs(exact - float(total)) <= max(slack, 1e-12 * abs(total))
    return bool(total != 0 and near and np.count_nonzero(np.nan_to_num(values)) >= 3)


def _rounding(value: float) -> float:
    """Half of its last decimal place, or 0 for a whole number."""
    places = decimals(value)
    return 0.5 * 10.0**-places if places else 0.0


def _lacks_only_last(column: Column, last: int) -> bool:
    filled = ~np.isnan(column.values)
    column.texts.mark(filled)
    return bool(filled[:last].all() and not filled[last])
