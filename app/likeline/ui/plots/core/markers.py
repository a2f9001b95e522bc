"""The points themselves: fitted, excluded, altered, selected and under the pointer."""

import math

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.analysis import SMALL, Analysis
from likeline.analysis.parts import Cost, part
from likeline.analysis.replicates import Replicates, replicates
from likeline.document.fit_rows import Point
from likeline.stats.base.dataset import Array, Indices, stratified_rows
from likeline.ui.base.selection import Selection
from likeline.ui.plots.core import series
from likeline.ui.plots.core.painter import PlotPainter

_FEW_OF_A_CROWD = 400
_SHORTEST = 1.7  # of a bar with caps, in their half widths: those of a shorter one would make its dot a star


def dot_radius(count: int) -> float:
    return 5.5 if count <= 40 else 4.0 if count <= 150 else 3.0 if count <= 600 else 2.4


def is_crowded(analysis: Analysis) -> bool:
    return len(analysis.points.data) > SMALL


def places(analysis: Analysis, rows: Indices, most: int = SMALL) -> Indices:
    """Where these rows are in the sample, for those that are fitted; evenly thinned if they are many."""
    fitted = analysis.points.rows
    rows = rows[:: max(1, len(rows) // most)]
    found = np.minimum(np.searchsorted(fitted, rows), len(fitted) - 1)
    return found[fitted[found] == rows] if len(fitted) else rows[:0]


def hovered_point(analysis: Analysis, selection: Selection) -> Point | None:
    """The point under the pointer, or else the only one selected, as the keyboard has no pointer."""
    row = selection.hovered
    if row is None and len(selection.selected) == 1:
        row = int(selection.selected[0])
    if row is None or row >= analysis.document.table.size:
        return None
    point = analysis.point(row)
    return point if all(map(math.isfinite, (*point.x, point.y))) else None


def hovered_terms(analysis: Analysis, selection: Selection) -> residuals.Residuals | None:
    """That point's part in the fit, if it has one."""
    point = hovered_point(analysis, selection)
    if point is None or analysis.points.index_of(point.row) is None:
        return None
    return _terms(analysis, point.row)


@part(Cost.FRAME)
def _terms(analysis: Analysis, row: int) -> residuals.Residuals | None:
    return residuals.of_point(analysis, analysis.point(row))


def draw_error_bars(painter: PlotPainter, x: Array, y: Array, y_error: Array) -> None:
    across, low, high = painter.x.pixel(x), painter.y.pixel(y - y_error), painter.y.pixel(y + y_error)
    painter.sticks(across, low, high, painter.style.data, 1.3, 0.8)
    cap = 4 * painter.style.scale
    if len(x) <= 300:
        across, low, high = (one[np.abs(high - low) > _SHORTEST * cap] for one in (across, low, high))
        painter.boxes(
            [np.tile(across, 2) - cap, np.append(low, high) - 0.5, 2 * cap, painter.style.scale],
            painter.style.data,
            0.8,
        )


def draw_x_error_bars(painter: PlotPainter, x: Array, y: Array, x_error: Array) -> None:
    up, left, right = painter.y.pixel(y), painter.x.pixel(x - x_error), painter.x.pixel(x + x_error)
    style = painter.style
    thickness, cap = max(round(1.3 * style.scale * style.weight), 1), 4 * style.scale
    painter.boxes([left, up - thickness / 2, right - left, thickness], style.data, 0.8)
    if len(x) <= 300:
        up, left, right = (one[np.abs(right - left) > _SHORTEST * cap] for one in (up, left, right))
        painter.boxes(
            [np.append(left, right) - 0.5, np.tile(up, 2) - cap, style.scale, 2 * cap], style.data, 0.8
        )


def draw_selection(painter: PlotPainter, x: Array, y: Array, radius: float) -> None:
    painter.marks(
        *painter.pixels(x, y), painter.style.truth, radius + 4.5, "ring" if len(x) < 300 else "disc"
    )


def _draw_means(painter: PlotPainter, analysis: Analysis, means: Replicates) -> None:
    """On screen the readings stay, faintly, so that each can still be picked and dragged."""
    data, x = analysis.points.data, residuals.sample_across(analysis)
    if not (is_crowded(analysis) or painter.style.plain):
        series.draw_marks(painter, data, *painter.pixels(x, data.y), 2.8, alpha=0.3)
    some = slice(None, None, len(means.first) // SMALL + 1)
    first, mean, error = means.first[some], means.mean[some], means.error[some]
    spread = np.isfinite(error)
    draw_error_bars(painter, x[first[spread]], mean[spread], error[spread])
    radius = min(dot_radius(len(mean)), 4.2)
    series.draw_marks(painter, data, *painter.pixels(x[first], mean), radius, first)


def draw_points(painter: PlotPainter, analysis: Analysis, selection: Selection) -> None:
    points, style = analysis.points, painter.style
    sample, x = points.data, residuals.sample_across(analysis)
    radius, crowded = dot_radius(len(sample) + len(points.excluded.rows)), is_crowded(analysis)
    means = replicates(analysis)
    if sample.y_error is not None and points.variables.has_error_bars and not (crowded or means):
        draw_error_bars(painter, x, sample.y, sample.y_error)
        radius = min(radius, 3.4)  # or the dots would hide small bars
    if sample.x_error is not None and analysis.one_predictor and not (crowded or means):
        draw_x_error_bars(painter, x, sample.y, sample.x_error)
    hollow = slice(None, None, max(1, len(points.excluded.rows) // SMALL))
    hollow_x = residuals.across(analysis, tuple(values[hollow] for values in points.excluded.x))
    hollow_y = points.excluded.y[hollow]
    if len(selection.selected):
        chosen = places(analysis, selection.selected)
        also = np.isin(points.excluded.rows[hollow], selection.selected) if len(hollow_y) else slice(0)
        draw_selection(
            painter, np.append(x[chosen], hollow_x[also]), np.append(sample.y[chosen], hollow_y[also]), radius
        )
    hovered = hovered_point(analysis, selection)
    if hovered:
        across = residuals.across(analysis, tuple(np.array([value]) for value in hovered.x))[0]
        at = (painter.x.pixel(across), painter.y.pixel(hovered.y))
        painter.halo(*at, radius + 6)
        if crowded:
            painter.mark(*at, style.data, 4.5)
    if len(hollow_y):
        painter.marks(*painter.pixels(hollow_x, hollow_y), style.muted, radius, "ring")
    if means:
        _draw_means(painter, analysis, means)
    elif not crowded:
        series.draw_marks(painter, sample, *painter.pixels(x, sample.y), radius)
    elif sample.groups:  # the cloud has one colour, so a few of its points show where each group lies
        few = stratified_rows(len(sample), _FEW_OF_A_CROWD)
        series.draw_marks(painter, sample, *painter.pixels(x[few], sample.y[few]), radius, few)
    if len(points.altered):
        altered = places(analysis, points.altered)
        painter.marks(
            *painter.pixels(x[altered], sample.y[altered]), style.warning, max(radius, 4), "diamond"
        )
