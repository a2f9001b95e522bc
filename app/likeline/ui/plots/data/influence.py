"""How much each point pulls on the fit: rings for Cook's distance, and the line without the hovered point."""

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.fit_rows import Point
from likeline.stats.inference import diagnostics
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.text.numbers import number
from likeline.ui.base.style import Style
from likeline.ui.plots.core.fit_lines import trace
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.data.hover_card import Line

_MOST_RINGS = 30


def measure(analysis: Analysis) -> tuple[diagnostics.Influence, np.ndarray] | None:
    """Every point's influence, and which points have the most."""
    fit = analysis.shown_fit
    return _influence(analysis) if fit and fit.n and analysis.display.influence else None


@part(Cost.PER_POINT)
def _influence(analysis: Analysis) -> tuple[diagnostics.Influence, np.ndarray] | None:
    found = analysis.fit and diagnostics.influence(analysis.fit)
    if not isinstance(found, diagnostics.Influence):
        return None
    if np.isnan(found.cooks_distance).all():
        return found, np.empty(0, np.intp)
    # A point that alone settles a parameter has no finite distance, and is the most influential of all.
    pull = np.nan_to_num(found.cooks_distance, nan=np.inf)
    return found, np.argpartition(-pull, min(_MOST_RINGS, len(pull) - 1))[:_MOST_RINGS]


@part()
def _without(analysis: Analysis, index: int) -> FittedCurve | None:
    return diagnostics.without_point(analysis.fit, index) if analysis.fit else None


def draw_rings(
    painter: PlotPainter, analysis: Analysis, found: diagnostics.Influence, top: np.ndarray
) -> None:
    x, y = (
        painter.x.pixel(residuals.sample_across(analysis)[top]),
        painter.y.pixel(analysis.points.data.y[top]),
    )
    radii = (
        6 + 20 * np.sqrt(np.minimum(np.nan_to_num(found.cooks_distance[top], nan=2), 2))
    ) * painter.style.scale
    angles = np.append(np.linspace(0, 2 * np.pi, 25), np.nan)
    ring_x, ring_y = (
        x[:, None] + radii[:, None] * np.cos(angles),
        y[:, None] + radii[:, None] * np.sin(angles),
    )
    painter.curve(ring_x.ravel(), ring_y.ravel(), painter.style.warning, 1.3)


def draw_without(painter: PlotPainter, analysis: Analysis, point: Point) -> None:
    fit, index = analysis.shown_fit, analysis.points.index_of(point.row)
    if fit is not None and index is not None and analysis.one_predictor:
        line = _without(analysis, index)
        if line is not None:
            painter.curve(*trace(painter, line), painter.style.warning, 2.2, dash="dotted")


def story_lines(analysis: Analysis, point: Point, found: diagnostics.Influence, style: Style) -> list[Line]:
    index = analysis.points.index_of(point.row)
    if index is None:
        return []
    return [
        ("leverage", number(float(found.leverage[index]), 2), style.warning),
        ("Cook’s distance", number(float(found.cooks_distance[index]), 2), style.warning),
    ]
