"""Starting the window."""

import gc
import os
import sys
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_PRELOAD_MS = 700
NO_DISPLAY = (
    "likeline: cannot open a window, as no display can be used. `likeline fit FILE` works without one."
)


def start_qt() -> "QApplication":
    """The application object, set up for quick frames."""
    # Qt's raster thread pool makes plots several times slower.
    os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
    # A busy worker yields this often; at Python's usual 5 ms, every Qt call would wait that long.
    sys.setswitchinterval(0.0003)
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler
    from PySide6.QtWidgets import QApplication

    from likeline.ui.files.drops import Application

    def without_display(kind: QtMsgType, _: Any, __: str) -> None:
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort, with a page of advice about plugins
            print(NO_DISPLAY, file=sys.stderr, flush=True)
            os._exit(1)

    if isinstance(running := QApplication.instance(), QApplication):
        return running
    previous = qInstallMessageHandler(without_display)
    application = Application(sys.argv[:1])
    qInstallMessageHandler(previous)
    application.setApplicationName("Likeline")
    application.setDesktopFileName("likeline")
    application.setStyle("Fusion")  # the one style that takes our palette on every platform
    return application


def preload() -> None:
    """Load what other tabs need while the user looks at the first, so that no click waits for an import."""
    import contourpy  # noqa: F401
    import scipy.special  # noqa: F401

    from likeline.ui.widgets.math_label import typeset

    typeset("x", "black", 12)


def run(path: Path | None) -> int:
    # Collection is left to a timer on this thread: a Qt object freed on a worker would crash.
    gc.disable()
    application = start_qt()
    from pyqtgraph.util.garbage_collector import GarbageCollector
    from PySide6.QtCore import QTimer

    from likeline.ui.shell import error_log
    from likeline.ui.shell.window import Window

    window = Window()
    error_log.report_to(window)
    window.show()
    gc.freeze()
    collector = GarbageCollector()
    QTimer.singleShot(0, lambda: window.files.start(path))
    QTimer.singleShot(_PRELOAD_MS, lambda: Thread(target=preload, daemon=True).start())
    status = application.exec()
    collector.timer.stop()
    return status
