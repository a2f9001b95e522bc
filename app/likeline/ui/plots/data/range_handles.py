"""The fit range on the data plot: a veil over what lies outside it, and a handle at each end."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.document.row_filter import range_text
from likeline.ui.base.style import Style
from likeline.ui.plots.core.painter import PlotPainter, colour_of
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.plots.data import fit_range

_GRIP = (12.0, 30.0)  # pixels, at the usual text size
_CLEAR = 14.0  # between an open end and the outermost point


def handle_pixels(analysis: Analysis, x: AxisScale, style: Style) -> list[float]:
    """Return the pixels of the left and right handles, or nothing. An open end stands clear of the points."""
    ends = fit_range.plotted_ends(analysis)
    if ends is None or (extent := residuals.data_extent(analysis)[0]) is None:
        return []
    margin = _GRIP[0] * style.scale / 2
    pixels = (
        x.pixel(outermost) + outward * _CLEAR * style.scale
        if end is None or (x.log and end <= 0)
        else x.pixel(end)
        for end, outermost, outward in zip(ends, extent, (-1, 1), strict=True)
    )
    return [float(np.clip(pixel, x.start + margin, x.end - margin)) for pixel in pixels]


def side_at(analysis: Analysis, x: AxisScale, style: Style, at: QPointF) -> int | None:
    """Return 0 or 1 if the pointer is on the left or the right handle."""
    pixels = handle_pixels(analysis, x, style)
    near = [side for side, pixel in enumerate(pixels) if abs(pixel - at.x()) <= 7 * style.scale]
    return int(at.x() > pixels[1]) if len(near) == 2 else next(iter(near), None)


def draw_range(painter: PlotPainter, analysis: Analysis) -> None:
    """Fade the curves where they are not fitted. On screen, add the handles and say the range."""
    style, rect, ends = painter.style, painter.rect, fit_range.plotted_ends(analysis)
    pixels = handle_pixels(analysis, painter.x, style)
    if ends is None or not pixels:
        return
    for end, pixel, edge in zip(ends, pixels, (rect.left(), rect.right()), strict=True):
        if end is not None:
            limit = (
                pixel
                if painter.x.log and end <= 0
                else float(np.clip(painter.x.pixel(end), rect.left(), rect.right()))
            )
            veil = [min(limit, edge), rect.top(), abs(limit - edge), rect.height()]
            painter.boxes(veil, style.paper, 0.62)
            painter.boxes(veil, style.muted, 0.08)
        if not style.for_print:
            _draw_handle(painter, pixel)
    if not style.for_print:
        document = analysis.document
        text = range_text(document.table, document.variables) or "Drag an end to limit the fit"
        painter.label(sum(pixels) / 2, rect.top(), text, style.foreground, [(0.5, 0.0)], bold=True)


def _draw_handle(painter: PlotPainter, pixel: float) -> None:
    style = painter.style
    width, height = (size * style.scale for size in _GRIP)
    grip = QRectF(pixel - width / 2, painter.rect.top() + 1, width, height)
    painter.vertical(pixel, style.muted, 1.2)
    painter.painter.setPen(painter.pen(style.foreground, 1.2))
    painter.painter.setBrush(colour_of(style.paper))
    painter.painter.drawRoundedRect(grip, width / 3, width / 3)
    for ridge in (pixel - width / 7, pixel + width / 7):
        painter.line((ridge, grip.top() + height / 4), (ridge, grip.bottom() - height / 4), style.muted)
