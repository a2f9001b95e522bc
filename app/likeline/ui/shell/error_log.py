"""An unexpected exception is logged and shown. Documents are immutable, so the points survive it."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from types import TracebackType

from PySide6.QtCore import QTimer

from likeline import __version__
from likeline.ui.base.preferences import state_folder
from likeline.ui.shell.window import Window

_LOG_BYTES = 500_000


def report_to(window: Window) -> None:
    path = state_folder() / "likeline.log"

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt):
            window.close()
            return
        record = logging.LogRecord(
            "likeline", logging.ERROR, "", 0, "Likeline %s", (__version__,), (kind, error, trace)
        )
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            log = RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
            log.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
            log.emit(record)
            log.close()
            where = f"The details are in {path}."
        except OSError as refusal:
            where = f"The details could not be logged: {refusal.strerror}."
        cause = f"{kind.__name__}: {str(error)[:160]}"
        text = f"Something went wrong inside Likeline ({cause}). Your points are safe. {where}"
        if text != window.banner.text.text() or window.banner.isHidden():
            QTimer.singleShot(0, window, lambda: window.banner.notify(text))  # it may have come from a paint

    sys.excepthook = report
