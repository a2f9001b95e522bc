"""Formulas set in mathematical type."""

import math
import time
from functools import lru_cache
from threading import Lock

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QSizePolicy, QWidget

from likeline.ui.base.style import Style
from likeline.ui.base.workers import Worker

_SIZE = 1.22  # mathematical type looks smaller than the interface's at the same size
_HEAD_START = 0.06  # seconds
_ONE_AT_A_TIME = Lock()  # ziamath keeps its font in globals, and its modules import one another


@lru_cache(maxsize=256)
def typeset(latex: str, colour: str, size: float) -> tuple[bytes, float, float]:
    """The formula as SVG, with its width and height."""
    from xml.etree.ElementTree import tostring

    with _ONE_AT_A_TIME:
        from ziamath.config import config
        from ziamath.zmath import Latex

        config.svg2 = False  # Qt draws only SVG 1
        drawing = Latex(latex, size=size, color=colour).svgxml()
    _, _, width, height = map(float, drawing.attrib["viewBox"].split())
    return tostring(drawing), width, height


def _typeset_shortly(latex: str, colour: str, size: float) -> tuple[bytes, float, float]:
    """Typesetting is pure Python, and would halve the speed of a panel that is still being laid out."""
    time.sleep(_HEAD_START)
    return typeset(latex, colour, size)


class MathLabel(QWidget):
    """Shrinks to fit its width rather than being cut off."""

    def __init__(self, *, centred: bool = False) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.latex = ""
        self._centred = centred
        self._drawing: tuple[bytes, float, float] = (b"", 1.0, 1.0)
        self._picture: QPixmap | None = None
        self._wanted: tuple[str, str, float] | None = None
        self._worker = Worker(self)

    def show_formula(self, latex: str, style: Style, spoken: str = "") -> None:
        """Typesetting takes longer than a frame, so the formula appears a moment later."""
        wanted = (latex, style.foreground, style.em * _SIZE)
        if wanted != self._wanted:
            if self._wanted is None:
                self.setFixedHeight(round(2.4 * style.em))
            self.latex, self._wanted = latex, wanted
            self.setAccessibleName(spoken)
            self._worker.submit(lambda _: _typeset_shortly(*wanted), self._take)

    def _take(self, drawing: tuple[bytes, float, float]) -> None:
        self._drawing, self._picture = drawing, None
        self.setFixedHeight(math.ceil(drawing[2]) + 2)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        from PySide6.QtSvg import QSvgRenderer

        svg, width, height = self._drawing
        ratio = self.devicePixelRatioF()
        size = QSize(math.ceil(self.width() * ratio), math.ceil(self.height() * ratio))
        if svg and (self._picture is None or self._picture.size() != size):
            self._picture = QPixmap(size)
            self._picture.setDevicePixelRatio(ratio)
            self._picture.fill(Qt.GlobalColor.transparent)
            shrink = min(1.0, self.width() / width)
            left = (self.width() - width * shrink) / 2 * self._centred
            with QPainter(self._picture) as painter:
                place = QRectF(left, (self.height() - height * shrink) / 2, width * shrink, height * shrink)
                QSvgRenderer(QByteArray(svg)).render(painter, place)
        if self._picture:
            with QPainter(self) as painter:
                painter.drawPixmap(0, 0, self._picture)
