"""The marker on the map, which is my line."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from likeline.document.document import Document
from likeline.ui.gestures.base import EditingInput, Follow, Gesture
from likeline.ui.gestures.my_line import MOVE_MY_LINE
from likeline.ui.plots.likelihood.map_plot import MapPlot
from likeline.ui.session.editor import Editor


class MapInput(EditingInput):
    def __init__(self, editor: Editor, plot: MapPlot) -> None:
        super().__init__(editor)
        self._plot = plot
        plot.viewport().setCursor(Qt.CursorShape.CrossCursor)

    def _with_marker_at(self, at: QPointF) -> Document | None:
        chart, pane = self._plot.chart, self._plot.pane
        x = min(max(at.x(), pane.rect.left()), pane.rect.right())
        y = min(max(at.y(), pane.rect.top()), pane.rect.bottom())
        line = chart.line_at(pane.x.value(x), pane.y.value(y)) if chart else None
        return None if line is None else self.editor.with_my_line(line)

    def begin(self, event: QMouseEvent) -> Gesture | None:
        if event.button() != Qt.MouseButton.LeftButton:
            return None
        self._plot.pane.hold()
        return Follow(self.editor, MOVE_MY_LINE, self._with_marker_at, event.position())

    def nudge(self, across: int, up: int) -> bool:
        chart = self._plot.chart
        if chart is None:
            return False
        x, y = self._plot.pixels((self.editor.analysis.my_line or chart.fit.best).theta)
        if document := self._with_marker_at(QPointF(x[0] + across, y[0] - up)):
            self.editor.apply(MOVE_MY_LINE, document, merge=True)
        return True
