"""Reading off the window's thread, with progress and a way out."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QWidget

from likeline.stats.base.failure import CancelCheck
from likeline.tables.table import Progress, ReadOptions, Table, TableError
from likeline.ui.base.workers import Worker
from likeline.ui.widgets.layouts import button, label, row

Result = TypeVar("Result")

_TICK_MS = 100
_QUIET_TICKS = 3  # a quick load shows nothing


@dataclass(frozen=True)
class Source:
    """Where a table comes from: a file, or pasted text."""

    origin: Path | str

    @property
    def name(self) -> str:
        return f"“{self.origin.name}”" if isinstance(self.origin, Path) else "the pasted text"

    @property
    def title(self) -> str:
        return self.origin.stem if isinstance(self.origin, Path) else "Pasted table"

    def read(self, options: ReadOptions, progress: Progress) -> Table | TableError:
        """Return the table, or why there is none."""
        from likeline.tables.reader import read_table, read_text

        try:
            if isinstance(self.origin, Path):
                return read_table(self.origin, options, progress)
            return read_text(self.origin, options)
        except TableError as error:
            return error.with_traceback(None)


class Loading(QWidget):
    """A strip that appears while a load takes long."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.worker = Worker(self)
        self._text = label()
        self._text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.cancel_button = button("Cancel", self.cancel)
        layout = row(self._text, self.bar, self.cancel_button, margin=7)
        layout.setStretch(0, 1)
        layout.setStretch(1, 2)
        self.setLayout(layout)
        self._share, self._ticks = [0.0], 0
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self.hide()

    def run(self, name: str, job: Callable[[Progress], Result], done: Callable[[Result], None]) -> None:
        """In place of any load that is under way."""
        share = self._share = [0.0]

        def work(cancel: CancelCheck) -> Result:
            def progress(reached: float) -> None:
                cancel()
                share[0] = reached

            return job(progress)

        def finish(result: Result) -> None:
            self._rest()
            done(result)

        self._text.setText(f"Reading {name}…")
        self._ticks = 0
        self._timer.start()
        self.worker.submit(work, finish)

    def cancel(self) -> None:
        self.worker.cancel()
        self._rest()

    def _rest(self) -> None:
        self._timer.stop()
        self.hide()

    def _tick(self) -> None:
        self._ticks += 1
        self.bar.setMaximum(100 if self._share[0] else 0)
        self.bar.setValue(round(100 * self._share[0]))
        if not self.worker.busy:  # the job raised
            self._rest()
        elif self._ticks >= _QUIET_TICKS:
            self.show()
