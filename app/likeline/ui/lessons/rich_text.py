"""A lesson's words with their formulas typeset. All that is not a formula stays plain text."""

import math
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from html import escape

from PySide6.QtCore import QByteArray, QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QFontMetricsF, QImage, QPainter, QTextDocument
from PySide6.QtWidgets import QLabel

from likeline.lessons.wording import with_maths
from likeline.ui.export.formats import png
from likeline.ui.widgets.math_label import typeset

_INK, _SIZE = "#010203", 20.0  # each formula is typeset once, then tinted and scaled
_LARGER = 1.14  # mathematical type looks smaller than the interface's at the same size
_MOST_EMS = 60
_PADDING = 1.0  # that the typesetter leaves round a formula


@lru_cache(maxsize=1024)
def _formula(latex: str) -> tuple[bytes, QRectF] | None:
    """Return a formula's SVG and its box about the baseline; None if it is no formula."""
    try:
        svg, width, height = typeset(rf"\textstyle {latex}", _INK, _SIZE)
    except Exception:  # the LaTeX reader has no error class of its own
        return None
    left, top = map(float, re.findall(rb'viewBox="(\S+) (\S+)', svg)[0])
    return (svg, QRectF(left, top, width, height)) if max(width, height) < _MOST_EMS * _SIZE else None


def typeset_all(texts: Iterable[str]) -> list[str]:
    """Typeset every formula, which belongs on a worker, and return those that cannot be."""
    formulas = (piece for text in texts for piece, is_maths in with_maths(text) if is_maths)
    return [latex for latex in formulas if _formula(latex) is None]


@lru_cache(maxsize=256)
def _image(
    latex: str, scale: float, above: int, below: int, align: str, colour: str, sharpness: float
) -> str:
    """Return an <img> of a formula, with this much room above and below its baseline."""
    from PySide6.QtSvg import QSvgRenderer

    if (found := _formula(latex)) is None:
        return escape(latex)
    svg, box = found
    width, height = math.ceil(box.width() * scale), above + below
    image = QImage(round(width * sharpness), round(height * sharpness), QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.scale(sharpness, sharpness)
        place = QRectF(0, above + box.top() * scale, box.width() * scale, box.height() * scale)
        QSvgRenderer(QByteArray(svg.replace(_INK.encode(), colour.encode()))).render(painter, place)
    source = f"data:image/png;base64,{b64encode(png(image)).decode()}"
    return f'<img src="{source}" width={width} height={height} style="vertical-align: {align}">'


def _room(boxes: list[QRectF], font: QFont, scale: float) -> tuple[int, int, str]:
    """Return the room above and below the baseline, and the alignment, that put formulas on the text's.

    Qt sets a picture on the foot of its line, or about the middle of a small x, but not on the baseline.
    """
    metrics = QFontMetricsF(font)
    above = max([0.0, *(-(box.top() + _PADDING) * scale for box in boxes)])
    below = max([0.0, *((box.bottom() - _PADDING) * scale for box in boxes)])
    if below <= (foot := math.ceil(metrics.descent())) + 0.5:
        return math.ceil(above), foot, "bottom"
    middle = metrics.xHeight() / 4
    half = max(above - middle, metrics.ascent() - middle, below + middle)
    return math.ceil(half + middle), math.ceil(half - middle), "middle"


def _unbroken(text: str) -> str:
    """Return the text with no place for a line to end inside “4.9 ± 0.9” or “n − 2”."""
    return re.sub(" ([±−×=]) ", "\u00a0\\1\u00a0", text)


def as_html(text: str, font: QFont, colour: str, sharpness: float) -> str:
    """Return Qt's rich text, with the words escaped and each formula as a picture."""
    scale = _LARGER * font.pixelSize() / _SIZE
    boxes = [found[1] for piece, is_maths in with_maths(text) if is_maths and (found := _formula(piece))]
    room = _room(boxes, font, scale)
    return "".join(
        _image(piece, scale, *room, colour, sharpness)
        if is_maths
        else escape(_unbroken(piece)).replace("\n", "<br>")
        for piece, is_maths in with_maths(text)
    )


def _has_maths(text: str) -> bool:
    return any(is_maths for _, is_maths in with_maths(text))


def height_of(text: str, font: QFont, width: float) -> int:
    """Return the height of the text when it is wrapped to this width."""
    if not _has_maths(text):
        room = QRect(0, 0, round(width), 9999)
        return QFontMetrics(font).boundingRect(room, Qt.TextFlag.TextWordWrap.value, _unbroken(text)).height()
    document = QTextDocument(documentMargin=0)
    document.setDefaultFont(font)
    document.setHtml(as_html(text, font, _INK, 1.0))
    document.setTextWidth(round(width))
    return math.ceil(document.size().height())


class LessonText(QLabel):
    """`typeset_all` must have seen its formulas, or the first showing stalls the window."""

    def __init__(self, name: str) -> None:
        super().__init__(wordWrap=True, alignment=Qt.AlignmentFlag.AlignTop)
        self.setObjectName(name)
        self._words = ""

    def text(self) -> str:
        return self._words

    def show_words(self, words: str, font: QFont, colour: str) -> None:
        self._words, rich = words, _has_maths(words)
        self.setFont(font)
        self.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
        self.setText(as_html(words, font, colour, self.devicePixelRatioF()) if rich else _unbroken(words))
        self.setAccessibleName(words if rich else "")
