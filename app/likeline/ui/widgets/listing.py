"""How cells read, and a read-only table that asks only for the cells in view."""

import math
from collections.abc import Callable, Container, Sequence
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from likeline.document.document import Variables
from likeline.document.table import DataColumn
from likeline.tables.cells.cells import format_date, shown
from likeline.text.escaping import one_line
from likeline.ui.widgets.layouts import tooltip
from likeline.ui.widgets.table_copying import TableCopying

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
PAD = 6
_IN_DOUBT = "?"
_LONGEST_TEXT = 300


def value_text(column: DataColumn, value: float) -> str:
    """Every digit of a number, so that typing it back changes nothing."""
    if math.isnan(value):
        return ""
    if column.question:
        return _IN_DOUBT
    return format_date(value) if column.kind == "date" else shown(value)


def cell_text(column: DataColumn, row: int) -> str:
    if row in column.decimals and math.isfinite(value := column.value(row)):
        return f"{value:.{column.decimals[row]}f}"
    return value_text(column, column.value(row)) or one_line(column.text(row)[:_LONGEST_TEXT])


def roles_of(variables: Variables) -> dict[int, list[str]]:
    """What each fitted column stands for."""
    xs = ["x"] if len(variables.x) == 1 else [f"x{place + 1}" for place in range(len(variables.x))]
    others = [
        (variables.y, "y"),
        (variables.errors, "weight" if variables.errors_are == "weights" else "error bar"),
        (variables.x_errors, "x error bar"),
        (variables.trials, "trials"),
        (variables.group, "group"),
    ]
    roles: dict[int, list[str]] = {}
    for index, name in (*zip(variables.x, xs, strict=True), *others):
        if index is not None:
            roles.setdefault(index, []).append(name)
    return roles


def sampled(count: int, most: int = 12) -> list[int]:
    """Enough places, from the start and throughout, to size a column by."""
    return sorted({*range(min(count, most)), *range(count - 1, -1, -max(count // most, 1))})


class _Headings(QHeaderView):
    """Flat, and with each line shortened on its own: Qt measures two lines as if they were one."""

    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation)
        self.setSectionsClickable(True)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        palette, metrics = self.palette(), self.fontMetrics()
        across = self.orientation() == Qt.Orientation.Horizontal
        text, align, colour = (
            self.model().headerData(section, self.orientation(), role)
            for role in (Role.DisplayRole, Role.TextAlignmentRole, Role.ForegroundRole)
        )
        painter.fillRect(rect, palette.window())
        painter.fillRect(rect.adjusted(rect.width() - 1, 0, 0, 0), palette.mid())
        if across:
            painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), palette.mid())
        painter.setPen(colour or (palette.windowText() if across else palette.placeholderText()).color())
        room = rect.adjusted(PAD - 2, 0, 1 - PAD, 0)
        name, _, below = text.partition("\n")
        has_two_lines = across and (bool(below) or room.height() >= 2 * metrics.lineSpacing())
        spare = room.height() >= 3 * metrics.lineSpacing()
        if spare and len(wrapped := self._wrapped(below, room.width())) > 1:
            lines = [name, *wrapped]
        else:
            lines = [*(self._wrapped(name, room.width()) if spare else [name]), *[below] * has_two_lines]
        lines = [metrics.elidedText(line, Qt.TextElideMode.ElideRight, room.width()) for line in lines]
        painter.drawText(room, align or RIGHT, "\n".join([""] * (spare and len(lines) < 3) + lines))

    def _wrapped(self, text: str, width: int) -> list[str]:
        """On two lines, if it is too wide for one and has a space."""
        words, advance = text.split(" "), self.fontMetrics().horizontalAdvance
        cut = (
            max((at for at in range(len(words) + 1) if advance(" ".join(words[:at])) <= width), default=0)
            or 1
        )
        return [" ".join(part) for part in (words[:cut], words[cut:]) if part]


class GridView(QTableView):
    """A table view in which nothing visits every row."""

    resized = Signal()

    def __init__(self, name: str, model: QAbstractTableModel) -> None:
        super().__init__(wordWrap=False, cornerButtonEnabled=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        model.setParent(self)
        self.setHorizontalHeader(_Headings(Qt.Orientation.Horizontal))
        self.setVerticalHeader(_Headings(Qt.Orientation.Vertical))
        self.setModel(model)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that knows of a selection asks each row whether it can be selected.
            header.setSelectionModel(QItemSelectionModel(model, header))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.resized.emit()

    def set_heading_lines(self, count: int) -> None:
        self.horizontalHeader().setFixedHeight(count * self.fontMetrics().lineSpacing() + PAD)
        self.updateGeometries()

    def fit_rows(self) -> None:
        self.verticalHeader().setDefaultSectionSize(round(1.45 * self.fontMetrics().height()))

    def width_for(self, texts: Sequence[str], most_letters: int) -> int:
        metrics = self.fontMetrics()
        widest = max((metrics.horizontalAdvance(text) for text in texts), default=0)
        return min(widest, metrics.horizontalAdvance("0" * most_letters)) + 2 * PAD + 1


class _Cells(QAbstractTableModel):
    names: Sequence[str] = ()
    count = 0
    numeric: Container[int] = ()
    tinted: Container[int] = ()
    muted: Container[int] = ()
    line: Callable[[int], int]
    cell: Callable[[int, int], str]
    faint: QColor
    tint: QColor

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return one_line(self.cell(index.row(), index.column())[:_LONGEST_TEXT])
        if role == Role.TextAlignmentRole:
            return RIGHT if index.column() in self.numeric else LEFT
        if role == Role.BackgroundRole and index.column() in self.tinted:
            return self.tint
        return self.faint if role == Role.ForegroundRole and index.row() in self.muted else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(self.line(section)) if role == Role.DisplayRole else None
        if role == Role.TextAlignmentRole:
            return RIGHT if section in self.numeric else LEFT
        if role == Role.ToolTipRole:
            return tooltip(self.names[section].rsplit("\n", 1)[0])
        return self.names[section] if role == Role.DisplayRole else None


class Listing(GridView):
    def __init__(self, name: str) -> None:
        super().__init__(name, cells := _Cells())
        self._cells = cells
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        TableCopying(self)

    def list_rows(
        self,
        names: Sequence[str],
        count: int,
        line: Callable[[int], int],
        cell: Callable[[int, int], str],
        *,
        numeric: Container[int] = (),
        tinted: Container[int] = (),
        muted: Container[int] = (),
    ) -> None:
        """`numeric` and `tinted` name columns; `muted` names rows."""
        cells = self._cells
        cells.beginResetModel()
        cells.names, cells.count, cells.line, cells.cell = names, count, line, cell
        cells.numeric, cells.tinted, cells.muted = numeric, tinted, muted
        cells.faint = self.palette().placeholderText().color()
        cells.tint = self.palette().highlight().color()
        cells.tint.setAlphaF(0.16)
        cells.endResetModel()
        self.fit_rows()
        last = len(names) - 1
        self.horizontalHeader().setStretchLastSection(last not in numeric and last not in tinted)
        places = sampled(count)
        self.verticalHeader().setFixedWidth(self.width_for([str(line(place)) for place in places], 12))
        for index, name in enumerate(names[:100]):
            body = self.width_for([cell(place, index)[:_LONGEST_TEXT] for place in places], 44)
            self.setColumnWidth(index, max(body, self.width_for(name.splitlines(), 18)))
