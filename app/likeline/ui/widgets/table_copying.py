"""Copying from a read-only table: Ctrl+A, Ctrl+C and a right-click menu."""

import re
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QTableView

from likeline.text.escaping import csv_cell

_MOST_ROWS = 20_000  # each cell is asked of the model, on the window's thread
_PLAIN = str.maketrans("−⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "-0123456789-")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e-?\d+)?")


def _cell(text: object) -> str:
    """Return a number as a spreadsheet reads it, and anything else as text that it will not evaluate."""
    shown = "" if text is None else str(text)
    plain = shown.translate(_PLAIN).replace("×10", "e")
    return plain if _NUMBER.fullmatch(plain) else csv_cell(shown)


class TableCopying(QObject):
    def __init__(self, view: QTableView) -> None:
        super().__init__(view)
        self._view = view
        view.installEventFilter(self)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        view.customContextMenuRequested.connect(self._offer_menu)

    def text(self) -> str:
        """Return the selected rows and columns under their headings, tab-separated; with none, all."""
        model, blocks = self._view.model(), list(self._view.selectionModel().selection())  # type: ignore[call-overload]
        rows = sorted({row for one in blocks for row in range(one.top(), one.bottom() + 1)[:_MOST_ROWS]})
        columns = sorted({column for one in blocks for column in range(one.left(), one.right() + 1)})
        columns = columns or list(range(model.columnCount()))
        lines = [[model.headerData(column, Qt.Orientation.Horizontal) for column in columns]]
        lines += [
            [model.index(row, column).data() for column in columns]
            for row in rows or range(model.rowCount())[:_MOST_ROWS]
        ]
        return "".join("\t".join(map(_cell, line)) + "\n" for line in lines)

    def copy(self) -> None:
        QGuiApplication.clipboard().setText(self.text())

    def _offer_menu(self, at: QPoint) -> None:
        menu = QMenu(self._view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        long = self._view.model().rowCount() > _MOST_ROWS
        menu.addAction(f"Copy (up to {_MOST_ROWS:,} rows)" if long else "Copy", self.copy)
        menu.addAction("Select all", self._view.selectAll)
        menu.popup(self._view.viewport().mapToGlobal(at))

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent):
            return False
        copies = event.matches(QKeySequence.StandardKey.Copy)
        if event.type() == QEvent.Type.ShortcutOverride and (
            copies or event.matches(QKeySequence.StandardKey.SelectAll)
        ):
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and copies:
            self.copy()
            return True
        return False
