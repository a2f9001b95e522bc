"""Toolbar icons, drawn in the colours of the things that they switch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from likeline.ui.base.style import Style
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.scale import AxisScale

_SIDE, _SHARPNESS = 18, 4


def _squares(painter: PlotPainter) -> None:
    painter.boxes([np.array([3.0]), 4, 11, 11], painter.style.least_squares, 0.35, 1.0)
    painter.mark(14, 4, painter.style.data, 3)


def _bells(painter: PlotPainter) -> None:
    y = np.linspace(1, 17, 30)
    x = 4 + 11 * np.exp(-(((y - 9) / 3.6) ** 2))
    painter.fill(x, y, painter.style.likelihood, 0.25)
    painter.curve(x, y, painter.style.likelihood, 1.6)


def _my_line(painter: PlotPainter) -> None:
    painter.line((1, 14), (17, 4), painter.style.mine, 2)
    painter.mark(4.5, 11.8, painter.style.mine, 3.6)
    painter.mark(13.5, 6.2, painter.style.mine, 3.6)


def _best_fit(painter: PlotPainter) -> None:
    painter.line((1, 15), (17, 3), painter.style.least_squares, 3.4)
    painter.line((2, 14.2), (17, 3), painter.style.likelihood, 1.8, dash="dashed")


_DRAWINGS: dict[str, Callable[[PlotPainter], None]] = {
    "showSquares": _squares,
    "showBells": _bells,
    "showMyLine": _my_line,
    "showBestFit": _best_fit,
}


def glyphs(style: Style) -> dict[str, QIcon]:
    """By the name of their command."""
    plain = replace(style, scale=1.0, weight=1.0, for_print=True)
    icons = {}
    for name, draw in _DRAWINGS.items():
        picture = QPixmap(_SIDE * _SHARPNESS, _SIDE * _SHARPNESS)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as qt_painter:
            qt_painter.scale(_SHARPNESS, _SHARPNESS)
            draw(PlotPainter(qt_painter, plain, AxisScale((0, 1), 0, _SIDE), AxisScale((0, 1), _SIDE, 0)))
        icons[name] = QIcon(picture)
    return icons
