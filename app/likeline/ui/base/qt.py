"""Starting Qt, for the window or for a figure alone."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from likeline.ui.base import desktop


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


def start_qt() -> QApplication:
    """Return the application object, set up for quick frames."""
    # Qt's raster thread pool makes plots several times slower.
    os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    application = Application(sys.argv[:1])
    application.setApplicationName("Likeline")
    application.setDesktopFileName("likeline")
    application.setStyle("Fusion")  # the one style that takes our palette on every platform
    desktop.adapt(application)
    return application
