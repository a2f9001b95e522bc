"""Toolbar icons, drawn in the colours of the things that they switch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap

from likeline.ui.plots.ink import Ink
from likeline.ui.plots.projection import Ruler
from likeline.ui.style import Style

_SIDE, _SHARPNESS = 18, 4


def _squares(ink: Ink) -> None:
    ink.boxes([np.array([3.0]), 4, 11, 11], ink.style.least_squares, 0.35, 1.0)
    ink.mark(14, 4, ink.style.data, 3)


def _bells(ink: Ink) -> None:
    y = np.linspace(1, 17, 30)
    x = 4 + 11 * np.exp(-(((y - 9) / 3.6) ** 2))
    ink.fill(x, y, ink.style.likelihood, 0.25)
    ink.curve(x, y, ink.style.likelihood, 1.6)


def _my_line(ink: Ink) -> None:
    ink.line((1, 14), (17, 4), ink.style.mine, 2)
    ink.mark(4.5, 11.8, ink.style.mine, 3.6)
    ink.mark(13.5, 6.2, ink.style.mine, 3.6)


def _best_fit(ink: Ink) -> None:
    ink.line((1, 15), (17, 3), ink.style.least_squares, 3.4)
    ink.line((2, 14.2), (17, 3), ink.style.likelihood, 1.8, dash="dashed")


_DRAWINGS: dict[str, Callable[[Ink], None]] = {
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
        with QPainter(picture) as painter:
            painter.scale(_SHARPNESS, _SHARPNESS)
            draw(Ink(painter, plain, Ruler((0, 1), 0, _SIDE), Ruler((0, 1), _SIDE, 0)))
        icons[name] = QIcon(picture)
    return icons
