"""Unexpected exceptions and crashes go to likeline.log. This loads without Qt, which may be the fault."""

import faulthandler
import os
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from likeline import __version__
from likeline.ui.base.preferences import state_folder

if TYPE_CHECKING:
    from likeline.ui.shell.window import Window

_LOG_BYTES = 500_000


def _path() -> Path:
    return state_folder() / "likeline.log"


def start() -> None:
    """Log from now on: exceptions on any thread, and Python's stack if the process crashes."""
    sys.excepthook = lambda _, error, __: describe(error)
    threading.excepthook = lambda failure: failure.exc_value and describe(failure.exc_value)
    with suppress(OSError):  # there is no log yet, or on Windows another window has it open
        if _path().stat().st_size > _LOG_BYTES:
            _path().replace(f"{_path()}.1")
    write(f"started on {sys.platform}")
    with suppress(OSError):
        faulthandler.enable(os.open(_path(), os.O_WRONLY | os.O_APPEND))


def write(details: str) -> str:
    """Add to the log, and return a sentence that says where the details are."""
    try:
        _path().parent.mkdir(parents=True, exist_ok=True)
        with _path().open("a", encoding="utf-8", errors="replace") as log:
            if log.tell() < 2 * _LOG_BYTES:  # a fault in painting repeats with every frame
                log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} Likeline {__version__} {details}\n")
    except OSError as refusal:
        return f"The details could not be logged: {refusal.strerror}."
    return f"The details are in {_path()}."


def describe(error: BaseException) -> tuple[str, str]:
    """Log an exception. Return its cause in a few words, and a sentence that says where the details are."""
    where = write("failed\n" + "".join(traceback.format_exception(error)))
    return f"{type(error).__name__}: {str(error)[:160]}", where


def report_to(window: "Window") -> None:
    """Show unexpected exceptions in the window too. Documents are immutable, so the points survive them."""
    from PySide6.QtCore import QTimer

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt):
            window.close()
            return
        text = "Something went wrong inside Likeline ({}). Your points are safe. {}".format(*describe(error))
        if text != window.banner.text.text() or window.banner.isHidden():
            QTimer.singleShot(0, window, lambda: window.banner.notify(text))  # it may have come from a paint

    sys.excepthook = report
