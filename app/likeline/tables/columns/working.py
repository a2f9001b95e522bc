"""Signs that an unlabelled row was worked out from the rows beside it, or has nothing to do with them."""

import numpy as np

from likeline.tables.cells.patterns import Floats, present

_FEWEST = 5  # points whose scatter about a line can be judged
_FAR = 5  # times the largest residual


def decimals(value: float) -> int:
    """Return how many decimal places it takes to write the value."""
    return len(np.format_float_positional(value).partition(".")[2])


def holds_statistic(rows: Floats, row: Floats, *, mean: bool) -> bool:
    """Return whether `row` (k) has two values or more, each the sum or the mean of `rows` (n, k)."""
    filled = np.flatnonzero(~np.isnan(row))
    for index in filled:
        values = present(rows[:, index])
        if len(values) < 3:
            return False
        rounding = min(0.51 * 10.0 ** -decimals(row[index]), 0.01 * values.std())
        exact = values.mean() if mean else values.sum()
        if not abs(exact - row[index]) <= max(rounding, 1e-12 * abs(exact)):
            return False
    return len(filled) > 1


def is_finer(rows: Floats, row: Floats) -> bool:
    """Return whether a cell of `row` (k) has more decimals than any in its column of `rows` (n, k)."""
    return any(
        decimals(value) > max(map(decimals, column)) for value, column in zip(row, rows.T, strict=True)
    )


def is_foreign(points: Floats, point: Floats) -> bool:
    """Return whether `point` (2) lies outside the range of `points` (n, 2), and far from their line."""
    points = points[~np.isnan(points).any(axis=1)]
    if len(points) < _FEWEST or not ((point < points.min(axis=0)) | (point > points.max(axis=0))).any():
        return False
    centre = points.mean(axis=0)
    (x, y), (new_x, new_y) = (points - centre).T, point - centre
    with np.errstate(all="ignore"):
        slope = (x @ y) / (x @ x)
    return bool(abs(new_y - slope * new_x) > max(_FAR * np.abs(y - slope * x).max(), np.ptp(y) / 5))
