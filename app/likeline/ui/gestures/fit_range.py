"""Dragging an end of the fit range."""

from PySide6.QtCore import QPointF

from likeline.document import edits
from likeline.ui.gestures.base import Gesture
from likeline.ui.plots.core.pane import Pane
from likeline.ui.plots.data import fit_range
from likeline.ui.session.editor import Editor


class MoveRangeEnd(Gesture):
    def __init__(self, editor: Editor, pane: Pane, side: int) -> None:
        self._editor, self._x, self._side = editor, pane.x, side
        self._grabbed = editor.analysis
        self._before = edits.with_display(editor.document, range_handles=True)

    def move(self, at: QPointF) -> None:
        pixel = self._x.clamped(at.x())
        plotted, beside = (float(self._x.value(pixel + shift)) for shift in (0, 2))
        limits = self._before.variables.fit_range
        limits = fit_range.with_end_at(self._grabbed, limits, self._side, plotted, beside - plotted)
        self._editor.preview(edits.with_variables(self._before, fit_range=limits))

    def finish(self) -> None:
        self._editor.commit(fit_range.CHANGE_RANGE)
