"""Contour lines and the shaded image of a map."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QTransform

from likeline.analysis.exploring.maps import MapGrid
from likeline.stats.base.dataset import Array
from likeline.ui.base.style import Style
from likeline.ui.plots.core.painter import Dash, PlotPainter, polygon_of

_MANY_CORNERS = 70


def contour_lines(terrain: MapGrid, heights: Array, levels: Sequence[float]) -> list[Array]:
    """For each level, (x, y) rows with NaN between its separate pieces."""
    from contourpy import contour_generator

    y = terrain.ys[:, None] + terrain.tilt
    x = np.repeat(terrain.xs[None], len(y), axis=0)
    finite = heights if np.isfinite(heights.sum()) else np.ma.masked_invalid(heights)
    tracer = contour_generator(x, y, finite, line_type="ChunkCombinedNan")
    found = [tracer.lines(level)[0][0] for level in levels if np.isfinite(level)]
    return [np.empty((0, 2)) if line is None else _thinned(np.asarray(line)) for line in found]


def _thinned(line: Array) -> Array:
    """Return a long line with every other corner left out, which looks the same and is quicker to stroke."""
    if len(line) < _MANY_CORNERS or np.isnan(line[:, 0].sum()):
        return line
    return np.concatenate([line[:-1:2], line[-1:]])


def draw_contours(
    painter: PlotPainter, lines: Sequence[Array], colour: str, width: float, dash: Dash = "solid"
) -> None:
    gap = np.full((1, 2), np.nan)
    joined = np.concatenate([part for line in lines for part in (line, gap)]) if lines else gap
    painter.curve(*painter.pixels(joined[:, 0], joined[:, 1]), colour, width, dash=dash)


@lru_cache(maxsize=4)
def _shades(style: Style) -> np.ndarray:
    """One hue from the paper up, which reads the same with any kind of colour vision."""
    return np.array(
        [QColor(style.tint(style.likelihood, 0.6 * step / 255)).rgba() for step in range(256)], np.uint32
    )


def _draw_terraces(painter: PlotPainter, terrain: MapGrid, strength: Array) -> None:
    """The shading as shapes, each a little darker than the one beneath it."""
    from contourpy import contour_generator

    x, y = np.broadcast_arrays(terrain.xs, terrain.ys[:, None] + terrain.tilt)
    tracer = contour_generator(*painter.pixels(x, y), np.nan_to_num(strength), fill_type="OuterOffset")
    for step in range(3, 256, 6):
        terrace = QPainterPath()
        for points, offsets in zip(*tracer.filled(step / 255, np.inf), strict=True):
            for ring in np.split(points, offsets[1:-1]):
                terrace.addPolygon(polygon_of(*ring.T))
        if not terrace.isEmpty():
            painter.painter.fillPath(terrace, QColor(int(_shades(painter.style)[step])))


def draw_shading(painter: PlotPainter, terrain: MapGrid, strength: Array) -> None:
    """`strength` runs from 0 to 1."""
    if painter.style.for_print:
        _draw_terraces(painter, terrain, strength)
        return
    pixels = _shades(painter.style)[(np.fmin(np.fmax(strength, 0.0), 1.0) * 255).astype(np.intp)]
    rows, columns = pixels.shape
    image = QImage(pixels.data, columns, rows, 4 * columns, QImage.Format.Format_RGB32)
    left, right = painter.x.exact_pixel(terrain.xs[[0, -1]])
    first, last, far = painter.y.exact_pixel(terrain.ys[[0, -1, 0]] + terrain.tilt[[0, 0, -1]])
    across, shear, down = (
        (right - left) / (columns - 1),
        (far - first) / (columns - 1),
        (last - first) / (rows - 1),
    )
    qt_painter = painter.painter
    qt_painter.save()
    qt_painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    qt_painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    qt_painter.setTransform(
        QTransform(across, shear, 0, down, left - across / 2, first - (down + shear) / 2), combine=True
    )
    qt_painter.drawImage(0, 0, image.copy())
    qt_painter.restore()
