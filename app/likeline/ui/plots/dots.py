"""The points themselves: fitted, excluded, altered, selected and under the pointer."""

import math

import numpy as np

from likeline.document import residuals
from likeline.document.analysis import SMALL, Analysis
from likeline.document.points import Point
from likeline.stats.sample import Array, Indices
from likeline.ui.attention import Attention
from likeline.ui.plots.ink import Ink


def dot_radius(count: int) -> float:
    return 5.5 if count <= 40 else 4.0 if count <= 150 else 3.0 if count <= 600 else 2.4


def is_crowded(analysis: Analysis) -> bool:
    return len(analysis.points.sample) > SMALL


def places(analysis: Analysis, rows: Indices, most: int = SMALL) -> Indices:
    """Where these rows are in the sample, for those that are fitted; evenly thinned if they are many."""
    fitted = analysis.points.rows
    rows = rows[:: max(1, len(rows) // most)]
    found = np.minimum(np.searchsorted(fitted, rows), len(fitted) - 1)
    return found[fitted[found] == rows] if len(fitted) else rows[:0]


def hovered_point(analysis: Analysis, attention: Attention) -> Point | None:
    """The point under the pointer, or else the only one selected, as the keyboard has no pointer."""
    row = attention.hovered
    if row is None and len(attention.selected) == 1:
        row = int(attention.selected[0])
    if row is None or row >= analysis.document.data.size:
        return None
    point = analysis.point(row)
    return point if all(map(math.isfinite, (*point.x, point.y))) else None


def hovered_terms(analysis: Analysis, attention: Attention) -> residuals.Residuals | None:
    """That point's part in the fit, if it has one."""
    point = hovered_point(analysis, attention)
    if point is None or analysis.points.index_of(point.row) is None:
        return None
    return analysis.memo(("terms", point.row), lambda: residuals.of_point(analysis, point))


def draw_error_bars(ink: Ink, x: Array, y: Array, spread: Array) -> None:
    across, low, high = ink.x.pixel(x), ink.y.pixel(y - spread), ink.y.pixel(y + spread)
    ink.sticks(across, low, high, ink.style.data, 1.3, 0.8)
    cap = 4 * ink.style.scale
    if len(x) <= 300:
        ink.boxes(
            [np.tile(across, 2) - cap, np.append(low, high) - 0.5, 2 * cap, ink.style.scale],
            ink.style.data,
            0.8,
        )


def draw_selection(ink: Ink, x: Array, y: Array, radius: float) -> None:
    ink.marks(
        ink.x.pixel(x), ink.y.pixel(y), ink.style.truth, radius + 4.5, "ring" if len(x) < 300 else "disc"
    )


def draw_points(ink: Ink, analysis: Analysis, attention: Attention) -> None:
    points, style = analysis.points, ink.style
    sample, x = points.sample, residuals.sample_across(analysis)
    radius, crowded = dot_radius(len(sample)), is_crowded(analysis)
    if sample.spread is not None and points.variables.has_error_bars and not crowded:
        draw_error_bars(ink, x, sample.y, sample.spread)
        radius = min(radius, 3.4)  # or the dots would hide small bars
    hollow = slice(None, None, max(1, len(points.excluded.rows) // SMALL))
    hollow_x = residuals.across(analysis, tuple(values[hollow] for values in points.excluded.x))
    hollow_y = points.excluded.y[hollow]
    if len(attention.selected):
        chosen = places(analysis, attention.selected)
        also = np.isin(points.excluded.rows[hollow], attention.selected) if len(hollow_y) else slice(0)
        draw_selection(
            ink, np.append(x[chosen], hollow_x[also]), np.append(sample.y[chosen], hollow_y[also]), radius
        )
    hovered = hovered_point(analysis, attention)
    if hovered:
        across = residuals.across(analysis, tuple(np.array([value]) for value in hovered.x))[0]
        at = (ink.x.pixel(across), ink.y.pixel(hovered.y))
        ink.halo(*at, radius + 6)
        if crowded:
            ink.mark(*at, style.data, 4.5)
    if len(hollow_y):
        ink.marks(ink.x.pixel(hollow_x), ink.y.pixel(hollow_y), style.muted, radius, "ring")
    if not crowded:
        ink.marks(ink.x.pixel(x), ink.y.pixel(sample.y), style.data, radius)
    if len(points.altered):
        altered = places(analysis, points.altered)
        ink.marks(
            ink.x.pixel(x[altered]), ink.y.pixel(sample.y[altered]), style.warning, max(radius, 4), "diamond"
        )
