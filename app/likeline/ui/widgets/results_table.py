"""A small read-only table of numbers that is as tall as its rows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableWidget, QTableWidgetItem

from likeline.ui.widgets.layouts import tooltip


class ResultsTable(QTableWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)

    def fill(
        self, headings: Sequence[tuple[str, str]], rows: Sequence[Sequence[str]], *, steady: bool
    ) -> None:
        """Each heading comes with what it means."""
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
        metrics = self.fontMetrics()
        for across, (heading, meaning) in enumerate(headings):
            self.setHorizontalHeaderItem(across, cell := QTableWidgetItem(heading))
            cell.setToolTip(tooltip(meaning))
            widest = max(
                metrics.horizontalAdvance(text) for text in (heading, *(texts[across] for texts in rows))
            )
            self.setColumnWidth(across, min(widest, 16 * metrics.height()) + round(0.7 * metrics.height()))
        self.verticalHeader().setDefaultSectionSize(round(1.5 * metrics.height()))
        self._fit_height()

    def _fit_height(self) -> None:
        bar = self.horizontalScrollBar()
        spare = bar.sizeHint().height() if bar.maximum() else 0
        self.setFixedHeight(
            self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + spare
        )

    def texts(self) -> list[list[str]]:
        cells = [
            [self.item(down, across) for across in range(self.columnCount())]
            for down in range(self.rowCount())
        ]
        return [[cell.text() if cell else "" for cell in line] for line in cells]
