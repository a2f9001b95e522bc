"""Rich text and figures on as many sheets of paper as they need."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import NamedTuple

from PySide6.QtCore import QLocale, QRectF, QSizeF
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QPainter,
    QPalette,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
)

from likeline import __version__
from likeline.text.escaping import one_line
from likeline.text.labels import BASELINE, SUBSCRIPT, runs
from likeline.ui.base.style import PRINT
from likeline.ui.export.formats import Drawing, Size

_A4, _LETTER = Size(210, 297), Size(215.9, 279.4)
_USE_LETTER = (QLocale.Country.UnitedStates, QLocale.Country.Canada, QLocale.Country.Mexico)
_MARGIN = 76  # in the style's units: 19 mm
_PLACEHOLDER = "\u2063"
_STYLE = f"""
    .title {{ font-size: {round(1.4 * PRINT.em)}px; font-weight: bold; margin: 0 0 6px 0; }}
    h4 {{ font-size: {round(1.15 * PRINT.em)}px; margin: 14px 0 3px 0; }}
    p {{ margin: 3px 0 0 0; }}
    td, th {{ padding: 1px 18px 1px 0; }}
    th {{ color: {PRINT.muted}; font-weight: normal; }}
"""


class Illustration(NamedTuple):
    """Something painted across the page, this high in the style's units."""

    height: float
    paint: Callable[[QPainter, QRectF], None]


def label_html(label: str) -> str:
    """Return plain or marked text as rich text."""
    tags = {BASELINE: "{}", SUBSCRIPT: "<sub>{}</sub>"}
    return "".join(
        tags.get(level, "<sup>{}</sup>").format(escape(text)) for level, text in runs(one_line(label))
    )


def paginate(title: str, parts: Sequence[str | Illustration]) -> list[Drawing]:
    """Return pages of A4, or of Letter where that is used, in 9 pt type. Each text is Qt's rich text."""
    size = _LETTER if QLocale.system().territory() in _USE_LETTER else _A4
    room = size.extent - QSizeF(2 * _MARGIN, 2 * _MARGIN)
    text = QTextDocument(documentMargin=0)
    text.setUseDesignMetrics(True)
    text.setDefaultFont(PRINT.font())
    text.setDefaultStyleSheet(_STYLE)
    text.setHtml("".join(part if isinstance(part, str) else f"<p>{_PLACEHOLDER}</p>" for part in parts))
    blocks = map(text.findBlockByNumber, range(text.blockCount()))
    illustrations = [part for part in parts if isinstance(part, Illustration)]
    slots = list(zip((one for one in blocks if one.text() == _PLACEHOLDER), illustrations, strict=False))
    for block, illustration in slots:
        tall = block.blockFormat()
        tall.setLineHeight(illustration.height, QTextBlockFormat.LineHeightTypes.MinimumHeight.value)
        QTextCursor(block).setBlockFormat(tall)
    text.setPageSize(room)
    count = text.pageCount()

    def paint(painter: QPainter, page: int) -> None:
        shown = QRectF(0, page * room.height(), room.width(), room.height())
        context = QAbstractTextDocumentLayout.PaintContext()
        context.clip = shown
        # The window's own palette may be for dark paper.
        context.palette.setColor(QPalette.ColorRole.Text, QColor(PRINT.foreground))
        painter.save()
        painter.translate(_MARGIN, _MARGIN - shown.top())
        painter.setClipRect(shown.adjusted(-2, 0, 2, 0))
        text.documentLayout().draw(painter, context)
        for block, (height, draw) in slots:
            bottom = block.layout().position().y() + block.layout().lineAt(0).rect().bottom()
            if shown.top() < bottom - 1 < shown.bottom():
                draw(painter, QRectF(0, bottom - height, room.width(), height))
        painter.restore()
        painter.setFont(PRINT.font())
        painter.setPen(PRINT.muted)
        foot = f"Likeline {__version__}" + f"  ·  page {page + 1} of {count}" * (count > 1)
        painter.drawText(_MARGIN, round(size.extent.height() - 0.55 * _MARGIN), foot)

    return [Drawing(title, size, partial(paint, page=page)) for page in range(count)]
