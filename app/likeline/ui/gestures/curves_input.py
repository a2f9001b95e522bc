"""The cursor on the SSE and ℓ curves, which moves my line or sets the noise scale."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from likeline.analysis import sweeps
from likeline.document import edits
from likeline.document.document import Document
from likeline.ui.gestures.base import EditingInput, Follow, Gesture
from likeline.ui.gestures.my_line import MOVE_MY_LINE
from likeline.ui.plots.likelihood.curves_plot import CurvesPlot
from likeline.ui.session.editor import Editor


class CurvesInput(EditingInput):
    def __init__(self, editor: Editor, plot: CurvesPlot) -> None:
        super().__init__(editor)
        self._plot = plot
        plot.viewport().setCursor(Qt.CursorShape.SizeHorCursor)

    def _label(self) -> str:
        return "Set the noise scale" if sweeps.over_scale(self.editor.analysis) else MOVE_MY_LINE

    def _with_cursor_at(self, at: QPointF) -> Document | None:
        editor, axis_scale = self.editor, self._plot.sse_pane.x
        value = float(axis_scale.value(axis_scale.clamped(at.x())))
        if self._plot.message:
            return None
        if self._plot.sweep is None:
            return edits.set_model(
                editor.document, sigma=float(f"{max(value, axis_scale.span[1] / 100):.3g}")
            )
        line = sweeps.line_at(editor.analysis, self._plot.sweep, value)
        return None if line is None else editor.with_my_line(line)

    def begin(self, event: QMouseEvent) -> Gesture | None:
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        return Follow(self.editor, self._label(), self._with_cursor_at, event.position())

    def nudge(self, across: int, up: int) -> bool:
        cursor = None if self._plot.message else self._plot.likelihood.cursor
        if not across or cursor is None or cursor[0] != cursor[0]:
            return False
        if document := self._with_cursor_at(QPointF(self._plot.sse_pane.x.pixel(cursor[0]) + across, 0)):
            self.editor.apply(self._label(), document, merge=True)
        return True
