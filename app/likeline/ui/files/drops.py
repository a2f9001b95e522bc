"""Files and text that are dropped on the window."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget


def contents(offered: QMimeData) -> list[Path] | str:
    """The local files, or else the text. A link to anywhere else gives nothing."""
    if offered.hasUrls():
        return [Path(url.toLocalFile()) for url in offered.urls() if url.isLocalFile()]
    return offered.text()


class Drops(QObject):
    """Listens on the native window, ahead of the plots and text boxes that would swallow a drop."""

    def __init__(self, window: QWidget, take: Callable[[list[Path] | str], None]) -> None:
        super().__init__(window)
        self._window, self._take = window, take
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: Any, event: QEvent) -> bool:
        if watched is self._window:
            if event.type() == QEvent.Type.Show:
                watched.windowHandle().installEventFilter(self)
                watched.removeEventFilter(self)
            return False
        if not isinstance(event, QDropEvent):
            return False
        offered = event.mimeData()
        has_file = any(url.isLocalFile() for url in offered.urls())
        wanted = event.source() is None and (has_file if offered.hasUrls() else offered.hasText())
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete its own
        event.setAccepted(wanted)
        if wanted and event.type() == QEvent.Type.Drop:
            self._take(contents(offered))
        return True
