"""Files and text that arrive from outside: dropped on the window, or handed over by the system."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication, QWidget


class Application(QApplication):
    """macOS sends a double-clicked document as an event, and not as an argument."""

    file_sent = Signal(Path)

    def __init__(self, arguments: list[str]) -> None:
        self._early: list[Path] | None = []
        super().__init__(arguments)

    def send_files_to(self, receive: Callable[[Path], None]) -> list[Path]:
        """Pass files on from now, and return those that came before there was a window."""
        self.file_sent.connect(receive)
        early, self._early = self._early or [], None
        return early

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            (self.file_sent.emit if self._early is None else self._early.append)(Path(event.file()))
            return True
        return super().event(event)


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
