"""Decides what is analysed at once and what on a worker. A late result never overwrites a newer one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from likeline.analysis.analysis import SMALL, Analysis, analyse, draft_analysis, points_for, same_axes
from likeline.analysis.cache import has_points, unfitted
from likeline.document.document import Document
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode
from likeline.ui.base.workers import Worker

Preparation = Callable[[Analysis], object]

_STALE_MS = 300
STOPPED = Failure("The fit was stopped. Change a point or the model to fit again.", FailureCode.STOPPED)


class Preparations(NamedTuple):
    """What the visible views ask for. The slow ones can take many refits."""

    quick: Sequence[Preparation]
    slow: Sequence[Preparation]


class Scheduler(QObject):
    """Whatever it publishes is safe to use on the window's thread: cheap, or a draft.

    A worker leaves exact parts in the shared cache, where a draft then finds them.
    """

    published = Signal()
    started = Signal()  # on large data, whose old picture stays up meanwhile

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.analysis = draft_analysis(Document(), None)
        self._worker = Worker(self)
        self._wanted = document
        self._stale_timer = QTimer(self, singleShot=True, interval=_STALE_MS)
        self._stale_timer.timeout.connect(self._withdraw_old_model)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def show(self, analysis: Analysis) -> None:
        """Publish now; anything still being worked on is older."""
        self._worker.cancel()
        self._wanted = analysis.document
        self._publish(analysis)

    def request(self, document: Document, preparations: Preparations, *, settle: bool) -> None:
        """Analyse a document. With `settle` the exact result follows; without, more frames are expected."""
        previous = self.analysis
        self._wanted = document
        if document.table.size > SMALL and not previous.cache.serves(document):
            self._request_large(document, preparations, settle)
            return
        self._worker.cancel()
        draft = draft_analysis(document, previous)
        if settle and draft.is_cheap:
            self._publish(analyse(document, draft))
            return
        if settle or draft.pending:
            self._refine(document, draft, preparations, interrupt=True)
        self._publish(draft)

    def stop(self) -> None:
        """Give up on the fit that is being searched for."""
        points = points_for(self._wanted, self.analysis)
        self.show(Analysis(self._wanted, unfitted(points, self._wanted.model, STOPPED), draft=True))

    def shut_down(self) -> None:
        self._worker.shut_down()

    def _request_large(self, document: Document, preparations: Preparations, settle: bool) -> None:
        previous = self.analysis
        if same_axes(previous.document, document):
            self._refine(document, previous, preparations, interrupt=settle)
            if settle:
                self._stale_timer.start()
            self.started.emit()
            return

        def points_first(_: CancelCheck) -> Analysis:
            waiting = Analysis(document, unfitted(points_for(document, previous), document.model), draft=True)
            for prepare in preparations.quick:
                prepare(waiting)
            return waiting

        def then_fit(waiting: Analysis) -> None:
            self._refine(document, waiting, preparations, interrupt=True)
            self._publish(waiting)

        self._worker.submit(points_first, then_fit)

    def _withdraw_old_model(self) -> None:
        """A slow fit must not leave the last model's line standing as if it were the answer."""
        shown, wanted = self.analysis, self._wanted
        if self.busy and has_points(shown.points, wanted) and shown.cache.requested != wanted.model:
            self._publish(Analysis(wanted, unfitted(shown.points, wanted.model), draft=True))

    def _refine(
        self, document: Document, previous: Analysis, preparations: Preparations, *, interrupt: bool
    ) -> None:
        """The fit is published as soon as the quick views are ready, and again after the slow ones."""

        def job(start: Analysis, steps: Sequence[Preparation], cancel: CancelCheck) -> Analysis:
            exact = analyse(document, start, cancel)
            for prepare in steps:
                cancel()
                with np.errstate(all="ignore"):  # as in a plot's own `read`
                    prepare(exact)
            return Analysis(document, exact.cache, draft=True)

        def fitted(analysis: Analysis) -> None:
            if preparations.slow and document is self._wanted:
                self._worker.submit(partial(job, analysis, preparations.slow), self._publish)
            self._publish(analysis)

        self._worker.submit(partial(job, previous, preparations.quick), fitted, interrupt=interrupt)

    def _publish(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.published.emit()
