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

_SMALLEST, _SMALLEST_WRAPPED = 0.85, 0.8  # of the usual type


def _two_line_width(metrics: QFontMetrics, text: str) -> int:
    """Return the least width that the text needs when it may break at one space."""
    words = text.split(" ")
    return min(
        max(metrics.horizontalAdvance(" ".join(part)) for part in (words[:at], words[at:]))
        for at in range(len(words))
    )


class ResultsTable(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._needs: list[int] = []  # each column's least width
        self._wrapped_needs: list[int] = []  # and with two lines to a cell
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
        metrics, self._needs, self._wrapped_needs = QFontMetrics(QApplication.font()), [], []
        for across, (heading, meaning) in enumerate(headings):
            self.setHorizontalHeaderItem(across, cell := QTableWidgetItem(heading))
            cell.setToolTip(tooltip(meaning))
            widest = max(
                metrics.horizontalAdvance(text)
                for text in (*heading.split("\n"), *(texts[across] for texts in rows))
            )
            lines = heading.split("\n")
            wrapped = max(
                [_two_line_width(metrics, texts[across]) for texts in rows]
                + [
                    metrics.horizontalAdvance(line) if lines[1:] else _two_line_width(metrics, line)
                    for line in lines
                ]
            )
            for needs, width in ((self._needs, widest), (self._wrapped_needs, wrapped)):
                needs.append(min(width, 16 * metrics.height()) + round(0.7 * metrics.height()))
        self._share_width()

    def _share_width(self) -> None:
        """Share out any spare width. Where some is lacking, use smaller type, then two lines to a row."""
        room, font = self.viewport().width(), QApplication.font()
        wraps = _SMALLEST_WRAPPED * sum(self._wrapped_needs) <= room < _SMALLEST * sum(self._needs)
        needs = self._wrapped_needs if wraps else self._needs
        needed, full = sum(needs), font.pixelSize()
        self.setWordWrap(wraps)
        header, align = self.horizontalHeader(), Qt.AlignmentFlag
        header.setDefaultAlignment(align(align.AlignCenter.value | wraps * Qt.TextFlag.TextWordWrap.value))
        header.setMinimumHeight(wraps * round(2.4 * QFontMetrics(font).height()))
        self.verticalHeader().setDefaultSectionSize(round((1.5 + wraps) * QFontMetrics(font).height()))
        shrinks = room < needed and (wraps or _SMALLEST * needed <= room)
        size = math.floor(full * room / needed) if shrinks else full
        if size != self.font().pixelSize() and size > 0:
            font.setPixelSize(size)
            self.setFont(font)
            self.horizontalHeader().setFont(font)
        widths = [math.ceil(need * size / full) for need in needs]
        spare = (room - sum(widths)) // max(len(widths), 1) if size < full or room > needed else 0
        for across, width in enumerate(widths):
            self.setColumnWidth(across, width + spare)
        self._fit_height()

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
        header = self.horizontalHeader()
        headings = 0 if header.isHidden() else max(header.sizeHint().height(), header.minimumHeight())
        self.setFixedHeight(headings + self.verticalHeader().length() + spare)

    def texts(self) -> list[list[str]]:
        cells = [
            [self.item(down, across) for across in range(self.columnCount())]
            for down in range(self.rowCount())
        ]
        return [[cell.text() if cell else "" for cell in line] for line in cells]
