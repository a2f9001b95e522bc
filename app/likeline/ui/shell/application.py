"""Starting the window."""

import gc
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from likeline.ui.shell import error_log

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from likeline.document.document import Document

_BUILD_CLASSES_MS, _PRELOAD_MS = 200, 700
NO_DISPLAY = "cannot open a window, as no display can be used. `likeline fit FILE` works without one."


def start_qt() -> "QApplication":
    """Return the application object, or end the process with a message if there is no display."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    from likeline.ui.base import qt

    complaints = []

    def without_display(kind: QtMsgType, _: Any, text: str) -> None:
        complaints.append(text)
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort, with a page of advice about plugins
            _give_up(NO_DISPLAY, error_log.write("\n".join(["found no display", *complaints])))
            os._exit(1)

    previous = qInstallMessageHandler(without_display)
    application = qt.start_qt()
    qInstallMessageHandler(previous)
    return application


def preload() -> None:
    """Load what other tabs need while the user looks at the first, so that no click waits for an import."""
    import contourpy  # noqa: F401
    import scipy.special  # noqa: F401

    import likeline.analysis.groups
    import likeline.analysis.uncertainty
    import likeline.stats.expression.angles
    import likeline.stats.expression.autodiff
    import likeline.stats.expression.curve_parser
    import likeline.stats.expression.printer  # noqa: F401
    from likeline.ui.widgets.math_label import typeset

    typeset("x", "black", 12)


def _give_up(*sentences: str) -> None:
    from likeline.ui.shell.alert import alert

    alert(" ".join(sentences))


def run(
    paths: Sequence[Path], document: "Document | None" = None, shown: Callable[[], None] = lambda: None
) -> int:
    """Open the window and return the exit status. A failure to start is logged and shown."""
    error_log.start()
    try:
        return _run(paths, document, shown)
    except Exception as error:
        cause, where = error_log.describe(error)
        _give_up(f"cannot start ({cause}).", where)
        return 1


def _run(paths: Sequence[Path], document: "Document | None", shown: Callable[[], None]) -> int:
    # Collection is left to a timer on this thread: a Qt object freed on a worker would crash.
    gc.disable()
    application = start_qt()
    from PySide6.QtCore import QTimer

    from likeline.ui.base.pyqtgraph_import import build_classes_when_idle
    from likeline.ui.shell.window import Window

    window = Window(document)
    error_log.report_to(window)
    window.show()
    shown()
    gc.freeze()
    from pyqtgraph.util.garbage_collector import GarbageCollector  # not before `import_pyqtgraph` has run

    collector = GarbageCollector()
    QTimer.singleShot(0, lambda: window.files.start(*paths))
    QTimer.singleShot(_BUILD_CLASSES_MS, build_classes_when_idle)
    QTimer.singleShot(_PRELOAD_MS, lambda: Thread(target=preload, daemon=True).start())
    status = application.exec()
    collector.timer.stop()
    return status
