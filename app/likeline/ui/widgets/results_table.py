"""A small read-only table of numbers that is as tall as its rows."""

import math
from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QFrame,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
)

from likeline.text.numbers import UNDEFINED
from likeline.ui.widgets.layouts import tooltip
from likeline.ui.widgets.table_copying import TableCopying

_SMALLEST = 0.85  # of the usual type


class ResultsTable(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._needs: list[int] = []  # each column's least width
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        TableCopying(self)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)

    def fill(
        self,
        headings: Sequence[tuple[str, str]],
        rows: Sequence[Sequence[str]],
        *,
        steady: bool,
        meanings: Sequence[str] = (),
    ) -> None:
        """Show these rows. Each heading comes with what it means, and `meanings` says that of each row."""
        self.setColumnCount(len(headings))
        self.setRowCount(len(rows))
        for down, texts in enumerate(rows):
            for across, text in enumerate(texts):
                if (cell := self.item(down, across)) is None:
                    self.setItem(down, across, cell := QTableWidgetItem())
                    cell.setTextAlignment(
                        (Qt.AlignmentFlag.AlignCenter if across else Qt.AlignmentFlag.AlignLeft)
                        | Qt.AlignmentFlag.AlignVCenter
                    )
                cell.setText(text)
        if steady:
            return
        for down, texts in enumerate(rows):
            for across in range(len(texts) if meanings else 1):
                if cell := self.item(down, across):
                    cell.setToolTip(tooltip(meanings[down] if meanings else texts[0]))
        metrics, self._needs = QFontMetrics(QApplication.font()), []
        for across, (heading, meaning) in enumerate(headings):
            self.setHorizontalHeaderItem(across, cell := QTableWidgetItem(heading))
            cell.setToolTip(tooltip(meaning))
            widest = max(
                metrics.horizontalAdvance(text)
                for text in (*heading.split("\n"), *(texts[across] for texts in rows))
            )
            self._needs.append(min(widest, 16 * metrics.height()) + round(0.7 * metrics.height()))
        self._share_width()
        self.verticalHeader().setDefaultSectionSize(round(1.5 * metrics.height()))
        self._fit_height()

    def _share_width(self) -> None:
        """Share out any spare width. Where a little is lacking, smaller type spares a cut-off number."""
        room, needed, font = self.viewport().width(), sum(self._needs), QApplication.font()
        full = font.pixelSize()
        size = math.floor(full * room / needed) if _SMALLEST * needed <= room < needed else full
        if size != self.font().pixelSize() and size > 0:
            font.setPixelSize(size)
            self.setFont(font)
            self.horizontalHeader().setFont(font)
        widths = [math.ceil(need * size / full) for need in self._needs]
        spare = (room - sum(widths)) // max(len(widths), 1) if size < full or room > needed else 0
        for across, width in enumerate(widths):
            self.setColumnWidth(across, width + spare)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def blank(self) -> None:
        """Keep the rows in place without their numbers, as when a fit is lost in mid-drag."""
        for down in range(self.rowCount()):
            for across in range(1, self.columnCount()):
                if cell := self.item(down, across):
                    cell.setText(UNDEFINED)

    def _fit_height(self) -> None:
        bar = self.horizontalScrollBar()
        spare = bar.sizeHint().height() if bar.maximum() else 0
        headings = 0 if self.horizontalHeader().isHidden() else self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(headings + self.verticalHeader().length() + spare)

    def texts(self) -> list[list[str]]:
        cells = [
            [self.item(down, across) for across in range(self.columnCount())]
            for down in range(self.rowCount())
        ]
        return [[cell.text() if cell else "" for cell in line] for line in cells]
