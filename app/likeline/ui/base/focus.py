"""The keyboard's focus: what Ctrl+Z acts on while it is in a box, and where Tab takes it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

_Standard = QKeySequence.StandardKey


def is_being_typed_in(widget: QWidget | None) -> bool:
    """Return whether the widget is a box that holds typing which has not been entered yet."""
    if isinstance(widget, QPlainTextEdit):
        return widget.document().isModified()
    return isinstance(widget, QLineEdit) and widget.isModified()


class UndoRouter(QObject):
    """A box claims Undo and Redo even with nothing to undo. This leaves them to the window instead."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def _follow(self, _: QWidget | None, now: QWidget | None) -> None:
        if isinstance(now, QLineEdit | QPlainTextEdit) and now.window() is self._window:
            now.installEventFilter(self)

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return False
        history = watched.document() if isinstance(watched, QPlainTextEdit) else watched
        if event.matches(_Standard.Undo):
            return not (is_being_typed_in(watched) and history.isUndoAvailable())
        return event.matches(_Standard.Redo) and not history.isRedoAvailable()


def order_tab_stops(regions: Sequence[QWidget]) -> None:
    """Make Tab go through each region in reading order. Qt's own is the order in which widgets were made."""
    stops: list[QWidget] = []
    for region in regions:
        found = [
            widget
            for widget in region.findChildren(QWidget)
            if widget.isVisible()
            and widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            and not widget.focusProxy()
        ]
        tops = {
            widget: widget.mapTo(region, QPoint()) for widget in found if widget.window() is region.window()
        }
        line, foot = 0, -1
        places = {}
        for widget in sorted(tops, key=lambda one: tops[one].y()):
            if tops[widget].y() >= foot:
                line, foot = line + 1, tops[widget].y() + min(widget.height(), 30) // 2
            places[widget] = line, tops[widget].x()
        stops += sorted(places, key=places.__getitem__)
    for before, after in pairwise(stops):
        QWidget.setTabOrder(before, after)
