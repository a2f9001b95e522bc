"""Which point is under the pointer, and which are inside a box."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.document.table import union
from likeline.stats.base.dataset import Array, Indices
from likeline.ui.plots.core.pane import Pane

REACH = 10.0  # pixels, at the usual text size


def _inside(pane: Pane, box: QRectF, x: Array, y: Array) -> Indices:
    left, right = pane.x.value(box.left()), pane.x.value(box.right())
    bottom, top = pane.y.value(box.bottom()), pane.y.value(box.top())
    strip = np.flatnonzero((x >= left) & (x <= right))
    heights = y[strip]
    found: Indices = strip[(heights >= bottom) & (heights <= top)]
    return found


def nearest(pane: Pane, at: QPointF, x: Array, y: Array) -> tuple[float, int] | None:
    """The distance and the place of the nearest of these positions, if one is within reach."""
    reach = REACH * pane.style.scale
    near = _inside(pane, QRectF(at.x() - reach, at.y() - reach, 2 * reach, 2 * reach), x, y)
    if not len(near):
        return None
    distances = np.hypot(pane.x.pixel(x[near]) - at.x(), pane.y.pixel(y[near]) - at.y())
    return float(distances.min()), int(near[distances.argmin()])


def _groups(analysis: Analysis) -> list[tuple[Indices, Array, Array]]:
    points = analysis.points
    return [
        (points.rows, residuals.sample_across(analysis), points.data.y),
        (points.excluded.rows, residuals.across(analysis, points.excluded.x), points.excluded.y),
    ]


def row_at(analysis: Analysis, pane: Pane, at: QPointF) -> int | None:
    hits = [
        (hit[0], int(rows[hit[1]])) for rows, x, y in _groups(analysis) if (hit := nearest(pane, at, x, y))
    ]
    return min(hits)[1] if hits else None


def rows_in(analysis: Analysis, pane: Pane, box: QRectF) -> Indices:
    return union(*(rows[_inside(pane, box, x, y)] for rows, x, y in _groups(analysis)))


def next_row(analysis: Analysis, row: int | None, direction: int) -> int | None:
    """The next point from left to right, wrapping round; excluded points count too."""
    groups = [(rows, x) for rows, x, _ in _groups(analysis)]
    beyond, first = (np.greater, np.min) if direction > 0 else (np.less, np.max)
    ahead = [np.ones(len(rows), bool) for rows, _ in groups]
    if row is not None and (here := [place for rows, x in groups for place in x[rows == row]]):
        later = [beyond(x, here[0]) | ((x == here[0]) & beyond(rows, row)) for rows, x in groups]
        ahead = later if any(mask.any() for mask in later) else ahead
    found = []
    for (rows, x), mask in zip(groups, ahead, strict=True):
        if mask.any():
            place = first(x, where=mask, initial=direction * np.inf)
            found.append((place * direction, int(first(rows[mask & (x == place)])) * direction))
    return min(found)[1] * direction if found else None
