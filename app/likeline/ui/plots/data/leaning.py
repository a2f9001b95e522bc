"""With errors in x: residuals that lean to the curve's nearest place, and densities that are ellipses."""

import numpy as np

from likeline.analysis.residuals import Leaning, Residuals
from likeline.stats.base.dataset import Array
from likeline.ui.plots.core.painter import PlotPainter

_MOST_BOXES = 100
# Once round and a little more, since `PlotPainter.shapes` outlines all but the first and last corners.
_ANGLES = np.arange(-1, 26) * (2 * np.pi / 24)
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)


def _ellipses(painter: PlotPainter, x: Array, y: Array, wide: Array, high: Array) -> tuple[Array, Array]:
    across, up = x[:, None] + wide[:, None] * _COS, y[:, None] + high[:, None] * _SIN
    return painter.pixels(across, up)


def draw_ellipses(painter: PlotPainter, terms: Residuals, leaning: Leaning, *, strong: bool) -> None:
    """Draw where each point could have been measured, at one and two σ about its place on the curve."""
    colour, place = painter.style.likelihood, (leaning.nearest, terms.centre)
    if strong or len(terms.y) <= 15:
        outer = _ellipses(painter, *place, 2 * leaning.x_scale, 2 * leaning.y_scale)
        for x, y in zip(*outer, strict=True):
            painter.fill(x[1:-1], y[1:-1], colour, 0.14 if strong else 0.05)
    inner = _ellipses(painter, *place, leaning.x_scale, leaning.y_scale)
    edge = colour if strong else painter.style.tint(colour, 0.75)
    painter.shapes(*inner, colour, 0.25 if strong else 0.11, edge, 1.8 if strong else 1)


def draw_leaning(
    painter: PlotPainter, terms: Residuals, leaning: Leaning, colour: str, *, boxes: bool, strong: bool
) -> None:
    """Draw each residual, and on it a box whose area is its loss: a square, if the ellipse is a circle."""
    x, y = painter.pixels(terms.across, terms.y)
    foot_x, foot_y = painter.pixels(leaning.nearest, terms.centre)
    seen, count = np.isfinite(x + y + foot_x + foot_y), len(x)
    x, y, foot_x, foot_y = x[seen], y[seen], foot_x[seen], foot_y[seen]
    if boxes and 0 < len(x) <= _MOST_BOXES:
        run, rise = x - foot_x, y - foot_y
        with np.errstate(all="ignore"):
            # The box's width over its length, with the area of a typical point's ellipse as the unit.
            ratio = np.fmin(2 * leaning.loss[seen] * _unit(painter, leaning) / (run**2 + rise**2), 50.0)
        side_x, side_y = rise * ratio, -run * ratio
        corners_x = np.column_stack([x, x, foot_x, foot_x + side_x, x + side_x, x, x])
        corners_y = np.column_stack([y, y, foot_y, foot_y + side_y, y + side_y, y, y])
        fill = 0.42 if strong else 0.2 if count <= 40 else 0.07
        painter.shapes(
            corners_x, corners_y, colour, fill, painter.style.tint(colour, 1 if strong else 0.65), 1
        )
    painter.segments([x, y, foot_x, foot_y], colour, 3 if strong else 2 if count <= 60 else 1)


def _unit(painter: PlotPainter, leaning: Leaning) -> float:
    """Return the area, in pixels, that stands for a squared distance of 1."""
    x, y, wide, high = leaning.typical
    across = abs(painter.x.pixel(x + wide) - painter.x.pixel(x))
    up = abs(painter.y.pixel(y + high) - painter.y.pixel(y))
    return float(max(across, up) * max(min(across, up), 0.5 * max(across, up)))
