"""What each point's neighbours in x say of it, whatever the curve."""

import math

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array, Dataset, Indices, Predictors
from likeline.stats.numerics.linalg import typical_size

# A point is wild if it misses by this many typical misses.
_WILD = 5.0
_MOST_NEIGHBOURS = 25


def neighbours(x: Predictors, width: int) -> Indices:
    """Return the rows (n, m) of the `width` points around each, itself included; of many, an even choice.

    With several predictors this takes n² steps, so it is for samples of a thousand or so.
    """
    n = len(x[0])
    width = min(width, n)
    places = np.linspace(0, width - 1, min(width, _MOST_NEIGHBOURS)).round().astype(int)
    if len(x) > 1:
        ranks = [np.unique(column, return_inverse=True)[1] for column in x]
        distances = sum(np.square((rank[:, None] - rank) / (rank.max() or 1)) for rank in ranks)
        return np.asarray(np.argsort(distances, axis=1)[:, places])
    order, rows = x[0].argsort(), np.empty((n, len(places)), dtype=np.int64)
    rows[order] = order[(np.arange(n) - width // 2).clip(0, n - width)[:, None] + places]
    return rows


def is_wild(misses: Array, least_size: float = 0.0) -> NDArray[np.bool_]:
    """Return which misses (n,) are far beyond the typical one, which counts as at least `least_size`."""
    return np.asarray(~(np.abs(misses) <= _WILD * max(typical_size(misses), least_size)))


def stands_out(data: Dataset, width: int, least_size: float) -> NDArray[np.bool_]:
    """Return which points (n,) lie wildly far from the median of those around them: Hampel's filter."""
    around = data.y[neighbours(data.x, width)]
    # Where y only rises it is its own running median, so the steps between points set the scale.
    steps = data.per_y_error(np.ptp(data.y[neighbours(data.x, 2)], axis=1))
    misses = data.per_y_error(data.y - np.median(around, axis=1))
    return is_wild(misses, max(float(np.median(steps)), least_size))


def is_patternless(x: Predictors, residuals: Array) -> bool:
    """Say whether residuals (n,) look like noise: along each predictor, none foretells the next two."""
    total = float(residuals.dot(residuals))
    limit = min(0.35, 3 / math.sqrt(len(residuals))) * total
    for column in x:
        ordered = residuals[column.argsort()]
        # A wave with few points to a period makes near points differ, where a slow pattern makes them agree.
        if (
            not -0.6 * total < ordered[1:].dot(ordered[:-1]) < limit
            or ordered[2:].dot(ordered[:-2]) < -0.6 * total
        ):
            return False
    return True
