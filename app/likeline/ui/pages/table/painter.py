"""The table's cells and its totals row, painted in one pass: Qt would ask eight questions of each cell."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QTableView, QWidget

from likeline.analysis.sweeps import sse_name
from likeline.document.table import position
from likeline.ui.base.selection import Selection
from likeline.ui.base.style import Style
from likeline.ui.pages.table import fit_columns
from likeline.ui.pages.table.model import TableModel
from likeline.ui.widgets.listing import LEFT, PAD, RIGHT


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


class CellPainter:
    """One painting of the cells in view."""

    def __init__(
        self, painter: QPainter, view: QTableView, model: TableModel, style: Style, region: QRegion
    ) -> None:
        self._region, self._metrics = region, painter.fontMetrics()
        self._painter, self._view, self._model, self._style = painter, view, model, style
        self._sections = [(*place, model.column(place[0])) for place in _sections(view)]
        self._height = view.verticalHeader().defaultSectionSize()
        self._right = self._sections[-1][1] + self._sections[-1][2]
        layout = model.layout
        self._terms_left = view.columnViewportPosition(layout.columns)
        self._terms_width = sum(map(view.columnWidth, range(layout.columns, layout.count)))

    def paint(self, selection: Selection, span: range) -> None:
        """`span` holds the columns of the selected block."""
        painter, view, style, height = self._painter, self._view, self._style, self._height
        area, first = view.viewport().rect(), max(view.rowAt(0), 0)
        top = view.rowViewportPosition(first)
        rows = self._model.rows(first, first + area.height() // height).tolist()
        painter.fillRect(area, QColor(style.paper))
        computed = QRect(self._terms_left, top, self._terms_width, len(rows) * height)
        painter.fillRect(computed, QColor(style.tint(style.foreground, 0.03)))
        for offset, row in enumerate(rows):
            self._light(row, top + offset * height, selection, span)
            self._fill(row, top + offset * height)
        self._rule(top, len(rows) + 1)
        if view.hasFocus() and view.currentIndex().isValid():
            painter.setPen(QPen(QColor(style.likelihood), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(view.visualRect(view.currentIndex()).adjusted(1, 1, -1, -1))

    def _light(self, row: int, y: int, selection: Selection, span: range) -> None:
        painter, style = self._painter, self._style
        if position(selection.selected, row) is not None:
            for section, x, width, _ in self._sections:
                shade = style.tint(style.likelihood, 0.26 if section in span else 0.09)
                painter.fillRect(x, y, width, self._height, QColor(shade))
        elif row == selection.hovered:
            shade = style.tint(style.glow, 0.22 if style.dark else 0.4)
            painter.fillRect(0, y, self._right, self._height, QColor(shade))

    def _fill(self, row: int, y: int) -> None:
        painter, model, style = self._painter, self._model, self._style
        reason, metrics = model.why_left_out(row), self._metrics
        # In a drag only the terms change, and the data of one row.
        whole = self._region.intersects(QRect(0, y, max(self._terms_left, 0), self._height))
        baseline = y + (self._height - metrics.height()) // 2 + metrics.ascent()
        painter.setPen(usual := QColor(style.muted if reason else style.foreground))
        for section, x, width, column in self._sections:
            if column and not whole:
                continue
            if altered := column and len(column.edited_rows) and model.alteration(section, row):
                painter.setPen(warning := QColor(style.legible(style.warning)))
                painter.setBrush(warning)
                corner, side = QPoint(x, y), self._height // 3
                painter.drawPolygon([corner, corner + QPoint(side, 0), corner + QPoint(0, side)])
            text = model.shown_text(section, row)
            if (advance := round(style.number_width(text))) > width - PAD - 2 and not column:
                advance = round(style.number_width(text := model.shown_text(section, row, brief=True)))
            align = LEFT if column and column.kind != "number" else RIGHT
            if align is RIGHT and advance <= width - PAD - 2:
                painter.drawText(x + width - PAD - advance, baseline, text)  # far quicker than aligning it
            else:
                _write(painter, QRect(x, y, width, self._height), text, align)
            if altered:
                painter.setPen(usual)
        if reason:
            _write(painter, QRect(self._terms_left, y, self._terms_width, self._height), reason, LEFT)

    def _rule(self, top: int, lines: int) -> None:
        painter, rule, height = self._painter, QColor(self._style.grid), self._height
        for line in range(1, lines + 1):
            painter.fillRect(0, top + line * height - 1, self._right, 1, rule)
        for _, x, width, column in self._sections:
            if column or x + width == self._terms_left + self._terms_width:
                painter.fillRect(x + width - 1, top, 1, lines * height, rule)


class TotalsRow(QWidget):
    """A last row that stays in view."""

    def __init__(self, view: QTableView, model: TableModel, style: Style) -> None:
        super().__init__()
        self._view, self._model, self.theme = view, model, style
        self.title = ""
        self.texts: list[str] = []  # one for each of fit_columns.NAMES
        view.horizontalScrollBar().valueChanged.connect(self.update)
        view.horizontalHeader().sectionResized.connect(lambda: self.update())

    def show_totals(self, title: str, texts: list[str]) -> None:
        self.title, self.texts = title, texts
        self.setAccessibleName(title)
        named = zip(fit_columns.NAMES, texts, strict=True)
        self.setAccessibleDescription(", ".join(f"{name} {text}" for name, text in named if text))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(1, round(1.7 * self.fontMetrics().height()))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        style, view, model = self.theme, self._view, self._model
        painter.setFont(style.font(bold=True))
        terms = range(fit_columns.RESIDUAL, min(len(self.texts), model.layout.terms.stop))
        sections = list(map(model.layout.term_section, terms))
        cells = [
            QRect(
                view.viewport().x() + view.columnViewportPosition(at), 0, view.columnWidth(at), self.height()
            )
            for at in sections
        ]
        texts = self.texts[terms.start : terms.stop]
        if cells and (cells[0].left() < 4 * style.em or cells[-1].right() > self.width()):
            # Their columns are scrolled out of sight, so the two that matter stand here under their symbols.
            named = zip((sse_name(model.analysis) if model.analysis else "SSE", "ℓ"), texts[1:], strict=False)
            texts = ["", *(f"{symbol} = {text}" if text else "" for symbol, text in named)]
            cells, right = [], self.width()
            for text in reversed(texts):
                width = painter.fontMetrics().horizontalAdvance(text) + 3 * PAD
                cells.insert(0, QRect(right := right - width, 0, width, self.height()))
        painter.setPen(QColor(style.foreground))
        _write(painter, QRect(0, 0, cells[0].left() if cells else 0, self.height()), self.title, LEFT)
        for cell, text, section in zip(cells, texts, sections, strict=True):
            painter.setPen(QColor(model.heading(section)[1]))
            _write(painter, cell, text)
