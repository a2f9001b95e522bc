"""A file's cells as they are written, with the ones that are read marked. Dragging chooses others."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelectionRange, QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QTableView

from likeline.tables.cells.cells import sort_of
from likeline.tables.table import CellRange, RawCells, column_letters
from likeline.text.escaping import one_line
from likeline.ui.widgets.layouts import tooltip
from likeline.ui.widgets.listing import LEFT, RIGHT, ROOT, GridView, Index, Role

_LONGEST_TEXT = 300
_MEASURED_LINES = 12


class _RawModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.grid: RawCells | None = None
        self.chosen: CellRange | None = None
        self.roles: Mapping[int, str] = {}
        self.tint = self.faint = QColor()
        self.cells_on = lru_cache(maxsize=256)(lambda line: self.grid.row(line) if self.grid else ())

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.grid.height if self.grid else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return max(self.grid.width, ((self.chosen and self.chosen.last_column) or 0) + 1) if self.grid else 0

    def text(self, line: int, column: int) -> str:
        return one_line("".join(self.cells_on(line)[column : column + 1])[:_LONGEST_TEXT])

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        line, column = index.row() + 1, index.column()
        if role == Role.DisplayRole:
            return self.text(line, column)
        if role == Role.ToolTipRole:
            return tooltip(self.text(line, column))
        if role == Role.TextAlignmentRole:
            return RIGHT if sort_of(self.text(line, column)) == "value" else LEFT
        if self.chosen is None or role not in (Role.BackgroundRole, Role.ForegroundRole):
            return None
        lines, columns = _extent(self.chosen, self)
        if line - 1 in lines and column in columns:
            return self.tint if role == Role.BackgroundRole else None
        return self.faint if role == Role.ForegroundRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1)
        return f"{column_letters(section)}\n{self.roles.get(section, '')}"


def _extent(cells: CellRange, model: _RawModel) -> tuple[range, range]:
    """Return the model's rows and columns that the range covers."""
    return range(model.rowCount())[cells.first_line - 1 : cells.last_line], range(model.columnCount())[
        cells.columns
    ]


class CellGrid(GridView):
    dragged = Signal(CellRange)
    line_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__("The file’s cells", model := _RawModel())
        self._model = model
        self._others: Sequence[CellRange] = ()
        self._outline = self.palette().highlight().color()
        model.faint, model.tint = self.palette().placeholderText().color(), QColor(self._outline)
        model.tint.setAlphaF(0.16)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.set_heading_lines(2)
        self.fit_rows()
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionsClickable(False)

    def show_cells(
        self, grid: RawCells | None, chosen: CellRange | None, blocks: Sequence[CellRange]
    ) -> None:
        """Columns keep their widths, and the view its place, unless the grid changes shape."""
        model = self._model
        shape = model.rowCount(), model.columnCount()
        place = self.verticalScrollBar().value(), self.horizontalScrollBar().value()
        widths = [self.columnWidth(index) for index in range(min(shape[1], 100))]
        model.beginResetModel()
        model.grid, model.chosen, model.roles, self._others = grid, chosen, {}, blocks
        model.cells_on.cache_clear()
        model.endResetModel()
        first = min(chosen.first_line if chosen else 1, max(model.rowCount(), 1))
        if shape != (model.rowCount(), model.columnCount()):
            lines = range(1, model.rowCount() + 1)[max(first - 2, 0) :][:_MEASURED_LINES]
            texts = ([model.text(line, i) for line in lines] for i in range(min(model.columnCount(), 100)))
            widths, place = [self.width_for(["error bar", *column], 30) for column in texts], (0, 0)
            self.verticalHeader().setFixedWidth(self.width_for([str(model.rowCount())], 12))
        for index, width in enumerate(widths):
            self.setColumnWidth(index, width)
        self.updateGeometries()
        self.horizontalScrollBar().setValue(place[1])
        in_view = max(self.viewport().height() // self.verticalHeader().defaultSectionSize(), 4)
        last = (chosen and chosen.last_line) or model.rowCount()
        is_seen = first < place[0] + in_view and last > place[0]
        self.verticalScrollBar().setValue(place[0] if is_seen else first - 3)

    def show_roles(self, roles: Mapping[int, str]) -> None:
        self._model.roles = roles
        self.horizontalHeader().viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        chosen = self._model.chosen
        with QPainter(self.viewport()) as painter:
            painter.setPen(QPen(self._model.faint, 1, Qt.PenStyle.DashLine))
            for cells in self._others:
                painter.drawRect(self._rectangle(cells))
            if chosen:
                painter.setPen(QPen(self._outline, 2))
                painter.drawRect(self._rectangle(chosen))

    def _rectangle(self, cells: CellRange) -> QRect:
        rows, columns = _extent(cells, self._model)
        if not (rows and columns):
            return QRect(-9, -9, 1, 1)
        first, last = (self.visualRect(self._model.index(rows[end], columns[end])) for end in (0, -1))
        return first.united(last).adjusted(1, 1, -1, -1) & self.viewport().rect().adjusted(-4, -4, 4, 4)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._take_selection()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        super().keyReleaseEvent(event)
        if event.key() == Qt.Key.Key_Shift and any(part.height() > 1 for part in self._selection()):
            self._take_selection()

    def _selection(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(index) for index in range(selection.count())]

    def _take_selection(self) -> None:
        for part in self._selection()[:1]:
            if part.height() == part.width() == 1:
                self.line_clicked.emit(part.top() + 1)
            else:
                self.dragged.emit(CellRange(part.top() + 1, part.bottom() + 1, part.left(), part.right()))
