"""Background work in which only the newest request matters."""

from collections.abc import Callable
from threading import Event, Thread
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from likeline.stats.base.failure import CancelCheck, Cancelled

Result = TypeVar("Result")
_Request = tuple[Callable[[CancelCheck], Any], Callable[[Any], None]]
_LONGEST_PAUSE = 0.05  # seconds
_between_frames = Event()
_between_frames.set()


def pause_workers() -> None:
    """Hold workers at their next cancel check until this frame is painted, so that it has the interpreter."""
    _between_frames.clear()
    QTimer.singleShot(0, _between_frames.set)  # timers run after the paints that are pending


class Worker(QObject):
    """Runs one job at a time off the window's thread, and delivers results on it, in order.

    A cancelled job's result is never delivered. A job's exception is raised on the window's thread.
    """

    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._waiting: _Request | None = None
        self._thread: Thread | None = None
        self._cancelled = Event()
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._thread is not None

    def submit(
        self, job: Callable[[CancelCheck], Result], done: Callable[[Result], None], *, interrupt: bool = True
    ) -> None:
        """Run this next, in place of any job that waits. Without `interrupt`, a running one finishes."""
        if interrupt:
            self._cancelled.set()
        self._waiting = (job, done)
        self._start_next()

    def cancel(self) -> None:
        self._waiting = None
        self._cancelled.set()

    def shut_down(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join()

    def _start_next(self) -> None:
        if self._thread or not self._waiting:
            return
        request, self._waiting = self._waiting, None
        self._cancelled = Event()
        self._thread = Thread(target=self._run, args=(*request, self._cancelled), daemon=True)
        self._thread.start()

    def _run(self, job: Callable[[CancelCheck], Any], done: Callable[[Any], None], cancelled: Event) -> None:
        def cancel() -> None:
            _between_frames.wait(_LONGEST_PAUSE)
            if cancelled.is_set():
                raise Cancelled

        try:
            self._ended.emit(done, job(cancel))
        except Exception as error:
            self._ended.emit(None, error)

    def _deliver(self, done: Callable[[Any], None] | None, result: Any) -> None:
        wanted = not self._cancelled.is_set()
        self._thread = None
        self._start_next()
        if wanted and done:
            done(result)
        elif wanted and not isinstance(result, Cancelled):
            raise result
