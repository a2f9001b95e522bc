"""Keeps a run of samples in step with the document, on a worker."""

import time

from PySide6.QtCore import QObject, Signal

from likeline.analysis.cache import FitCache
from likeline.analysis.exploring import sampling
from likeline.analysis.exploring.sampling import SamplingRun
from likeline.document.document import SamplingSettings
from likeline.stats.base.failure import CancelCheck, Failure
from likeline.stats.fitting.fit import Fit
from likeline.ui.base.workers import Worker
from likeline.ui.session.editor import Editor

# Thousands of Gaussian fits take one frame, and the point is to see them arrive.
_PAUSE_SECONDS = 0.03
_NO_FIT = Failure("Sampling starts from a fit. Add some points, or open an example.")
_WAITING = Failure("Waiting for the fit…")
_HIDDEN = Failure(
    "The best fit is hidden, and samples would give it away. Show it, or type in every true value."
)


def _rests_on_the_fit(fit: Fit, settings: SamplingSettings) -> bool:
    given = sum(value is not None for value in settings.parameters[: len(fit.names)])
    scale_is_fitted = fit.noise.has_scale and not (settings.scale or fit.model.scale)
    return settings.source != "truth" or given < len(fit.names) or scale_is_fitted


class SamplingRunner(QObject):
    progressed = Signal()

    def __init__(self, editor: Editor, parent: QObject) -> None:
        super().__init__(parent)
        self._editor, self._worker = editor, Worker(self)
        self.outcome: SamplingRun | Failure | None = None  # None until the experiment has been set up
        self._subject: tuple[FitCache, SamplingSettings, float] | None = None
        self._heading_for: int | None = None

    @property
    def run(self) -> SamplingRun | None:
        return self.outcome if isinstance(self.outcome, SamplingRun) else None

    @property
    def running(self) -> bool:
        return self._heading_for is not None

    def rest(self) -> None:
        self._worker.cancel()
        self._heading_for = None

    def follow(self) -> None:
        """Start, carry on, cut back or drop the run, as the document now asks."""
        analysis, document = self._editor.analysis, self._editor.document
        fit, settings, count = analysis.fit, sampling.experiment(document), sampling.wanted(document)
        settled = analysis.cache.final and analysis.cache.serves(document)
        subject = (analysis.cache, settings, document.pages.level)
        if fit is None or not settled or (self._editor.in_gesture and subject != self._subject):
            self.rest()
            self._subject, self.outcome = None, _NO_FIT if settled and fit is None else _WAITING
            return
        if not document.display.best_fit and _rests_on_the_fit(fit, settings):
            self.rest()
            self._subject, self.outcome = None, _HIDDEN
            return
        if subject != self._subject:
            self.rest()
            self._subject, self.outcome = subject, None
        run = self.run
        if isinstance(self.outcome, Failure) or (run and len(run.results) == count):
            self.rest()
            if run:
                sampling.keep(analysis, run)
        elif count != self._heading_for:

            def stretch(cancel: CancelCheck) -> SamplingRun | Failure:
                if run is None:
                    return sampling.begin(fit, settings, document.pages.level)
                started = time.monotonic()
                further = sampling.advance(run, count, cancel)
                if len(further.results) < count:
                    time.sleep(max(started + _PAUSE_SECONDS - time.monotonic(), 0))
                return further

            self._heading_for = count
            self._worker.submit(stretch, self._arrived)

    def _arrived(self, outcome: SamplingRun | Failure) -> None:
        self.outcome, self._heading_for = outcome, None
        self.follow()
        self.progressed.emit()
        if not self.running:
            self._editor.refresh()  # a lesson may be waiting to quote the result
