"""Gestures that change only what is looked at: zooming, panning and selecting."""

from PySide6.QtCore import QPointF, QRectF

from likeline.document.document import Span
from likeline.document.table import NO_ROWS, union
from likeline.ui.gestures import picking
from likeline.ui.gestures.base import Gesture
from likeline.ui.gestures.points import add_point
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.session.editor import Editor


def _between(axis_scale: AxisScale, start: float, end: float) -> Span:
    return float(axis_scale.value(start)), float(axis_scale.value(end))


def look(editor: Editor, plot: DataPlot, x: Span | None, y: Span | None) -> None:
    """Show these ranges, or with None all the data."""
    editor.set_viewport(x_range=x, y_range=y)
    plot.show_view(x, y, glide=x is None)


def fit_to_data(editor: Editor, plot: DataPlot) -> None:
    look(editor, plot, None, None)


def zoom(editor: Editor, plot: DataPlot, factor: float, about: QPointF | None = None) -> None:
    """A factor below 1 zooms in. Over an axis's labels, only that axis zooms."""
    pane = plot.pane
    about = about or pane.rect.center()
    spans = []
    for axis_scale, centre, still in (
        (pane.x, about.x(), about.x() < pane.rect.left()),
        (pane.y, about.y(), about.y() > pane.rect.bottom()),
    ):
        by = 1.0 if still else factor
        low, high = _between(
            axis_scale, centre + (axis_scale.start - centre) * by, centre + (axis_scale.end - centre) * by
        )
        if not max(abs(high) * 1e-13, 1e-200) < high - low < 1e200:
            return
        spans.append((low, high))
    look(editor, plot, *spans)


class PanOrAdd(Gesture):
    """On empty space a drag pans, and a click places a point."""

    def __init__(self, editor: Editor, plot: DataPlot, pressed: QPointF, may_add: bool) -> None:
        self._editor, self._plot, self._pressed, self._may_add = editor, plot, pressed, may_add
        self._x, self._y = plot.pane.x, plot.pane.y

    def move(self, at: QPointF) -> None:
        by, x, y = at - self._pressed, self._x, self._y
        spans = _between(x, x.start - by.x(), x.end - by.x()), _between(y, y.start - by.y(), y.end - by.y())
        look(self._editor, self._plot, *spans)

    def click(self) -> None:
        if len(self._editor.selection.selected):
            self._editor.set_selection(selected=NO_ROWS)
        elif self._may_add and self._plot.pane.rect.contains(self._pressed):
            self._editor.hover(add_point(self._editor, self._plot.pane, self._pressed))


class BoxSelect(Gesture):
    def __init__(self, editor: Editor, plot: DataPlot, pressed: QPointF) -> None:
        self._editor, self._plot, self._pressed = editor, plot, pressed
        self._box = QRectF()

    def move(self, at: QPointF) -> None:
        self._box = self._plot.rubber_band = QRectF(self._pressed, at).normalized()
        self._plot.redraw()

    def finish(self) -> None:
        inside = picking.rows_in(self._editor.analysis, self._plot.pane, self._box)
        self._editor.set_selection(selected=union(self._editor.selection.selected, inside))

    def tidy(self) -> None:
        self._plot.rubber_band = None
        self._plot.redraw()
