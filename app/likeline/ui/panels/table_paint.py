"""The table's cells and its totals row, painted in one pass: Qt would ask eight questions of each cell."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QTableView, QWidget

from likeline.document.data import position
from likeline.ui.attention import Attention
from likeline.ui.panels import table_terms
from likeline.ui.panels.table_listing import LEFT, PAD, RIGHT
from likeline.ui.panels.table_model import TableModel
from likeline.ui.style import Style


def _sections(view: QTableView) -> Iterator[tuple[int, int, int]]:
    """Each column in view, with its left edge and its width."""
    last = view.columnAt(view.viewport().width() - 1)
    for section in range(max(view.columnAt(0), 0), view.model().columnCount() if last < 0 else last + 1):
        yield section, view.columnViewportPosition(section), view.columnWidth(section)


def _write(painter: QPainter, cell: QRect, text: str, align: Qt.AlignmentFlag = RIGHT) -> None:
    # A number cut short without a mark would read as another number.
    room = cell.adjusted(2, 0, -PAD, 0) if align == RIGHT else cell.adjusted(PAD, 0, -2, 0)
    if len(text) * 0.6 * cell.height() > room.width():
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
    painter.drawText(room, align, text)


def paint_cells(view: QTableView, model: TableModel, style: Style, attention: Attention, span: range) -> None:
    """`span` holds the columns of the selected block."""
    painter, area = QPainter(view.viewport()), view.viewport().rect()
    sections, height = list(_sections(view)), view.verticalHeader().defaultSectionSize()
    first = max(view.rowAt(0), 0)
    top, right = view.rowViewportPosition(first), sections[-1][1] + sections[-1][2] if sections else 0
    rows = model.rows(first, first + area.height() // height + 1).tolist()
    terms = view.columnViewportPosition(model.layout.first_term)
    last_term = model.layout.first_term + len(table_terms.NAMES) - 1
    terms_width = view.columnViewportPosition(last_term) + view.columnWidth(last_term) - terms
    painter.fillRect(terms, top, terms_width, len(rows) * height, QColor(style.tint(style.ink, 0.03)))
    ink, muted, warning = (QColor(one) for one in (style.ink, style.muted, style.legible(style.warning)))
    columns = [model.column(section) for section, _, _ in sections]
    for offset, row in enumerate(rows):
        y = top + offset * height
        if position(attention.selected, row) is not None:
            for section, x, width in sections:
                share = 0.26 if section in span else 0.09
                painter.fillRect(x, y, width, height, QColor(style.tint(style.likelihood, share)))
        elif row == attention.hovered:
            painter.fillRect(0, y, right, height, QColor(style.tint(style.glow, 0.22 if style.dark else 0.4)))
        reason = model.why_left_out(row)
        painter.setPen(pen := muted if reason else ink)
        for (section, x, width), column in zip(sections, columns, strict=True):
            if column is None and reason:
                continue
            cell, text = QRect(x, y, width, height), model.shown_text(section, row)
            if column and len(column.edited_rows) and model.alteration(section, row):
                corner = cell.topLeft()
                painter.setBrush(warning)
                painter.setPen(warning)
                painter.drawPolygon(
                    [corner, corner + QPoint(height // 3, 0), corner + QPoint(0, height // 3)]
                )
                _write(painter, cell, text)
                painter.setPen(pen)
            elif text:
                _write(painter, cell, text, LEFT if column and column.kind == "text" else RIGHT)
        if reason:
            _write(painter, QRect(terms, y, terms_width, height), reason, LEFT)
    lines = min(len(rows) + 1, model.count + 1 - first)
    rule = QColor(style.grid)
    for line in range(1, lines + 1):
        painter.fillRect(0, top + line * height - 1, right, 1, rule)
    for (_, x, width), column in zip(sections, columns, strict=True):
        if column or x + width == terms + terms_width:
            painter.fillRect(x + width - 1, top, 1, lines * height, rule)
    if view.hasFocus() and view.currentIndex().isValid():
        painter.setPen(QPen(QColor(style.likelihood), 2, j=Qt.PenJoinStyle.MiterJoin))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(view.visualRect(view.currentIndex()).adjusted(1, 1, -1, -1))
    painter.end()


class Totals(QWidget):
    """A last row that stays in view."""

    def __init__(self, view: QTableView, model: TableModel, style: Style) -> None:
        super().__init__()
        self.setAccessibleName("Totals")
        self._view, self._model, self.look = view, model, style
        self.texts: list[str] = []
        view.horizontalScrollBar().valueChanged.connect(self.update)
        view.horizontalHeader().sectionResized.connect(lambda: self.update())

    def show_totals(self, texts: list[str]) -> None:
        self.texts = texts
        named = zip(table_terms.NAMES, texts, strict=True)
        self.setAccessibleDescription(", ".join(f"{name} {text}" for name, text in named if text))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(1, round(1.7 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, style, view = QPainter(self), self.look, self._view
        painter.setFont(style.font(bold=True))
        painter.setPen(QColor(style.ink))
        painter.drawText(self.rect().adjusted(PAD, 0, 0, 0), LEFT, "Total")
        left, first = view.viewport().x(), self._model.layout.first_term
        painter.setClipRect(self.rect().adjusted(max(left, round(3.2 * style.em)), 0, 0, 0))
        colours = (style.ink, style.ink, style.legible(style.least_squares), style.legible(style.likelihood))
        for section, (text, colour) in enumerate(zip(self.texts, colours, strict=False), first):
            painter.setPen(QColor(colour))
            x = left + view.columnViewportPosition(section)
            _write(painter, QRect(x, 0, view.columnWidth(section), self.height()), text)
        painter.end()
