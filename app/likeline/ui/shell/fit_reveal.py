"""Showing the hidden best fit by sliding it out of my line."""

from PySide6.QtCore import QEasingCurve, QVariantAnimation

from likeline.ui.plots.core.fit_lines import Reveal
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.session.editor import Editor

_DURATION_MS = 1100


class FitRevealAnimation(QVariantAnimation):
    def __init__(self, editor: Editor, plot: DataPlot) -> None:
        super().__init__(plot, duration=_DURATION_MS, startValue=0.0, endValue=1.0)
        self.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._editor, self._plot = editor, plot
        self._was_hidden = False
        editor.changed.connect(self._notice)
        editor.replaced.connect(self._forget)
        self.valueChanged.connect(self._step)
        self.finished.connect(self._end)

    def _forget(self) -> None:
        self._was_hidden = False
        self._end()

    def _notice(self) -> None:
        shown = self._editor.document.display.best_fit
        if shown and self._was_hidden and self._editor.analysis.my_line:
            self.start()
            self._step(0.0)
        self._was_hidden = not shown

    def _step(self, share: float) -> None:
        origin = self._editor.analysis.my_line
        self._plot.reveal = Reveal(origin, share) if origin else None
        self._plot.redraw()

    def _end(self) -> None:
        self.stop()
        self._plot.reveal = None
        self._plot.redraw()
