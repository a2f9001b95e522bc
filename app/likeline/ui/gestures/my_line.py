"""Moving my line on the data plot."""

import numpy as np
from PySide6.QtCore import QPointF

from likeline.analysis.exploring import handles
from likeline.stats.base.dataset import Array
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.ui.gestures.base import Gesture
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.session.editor import Editor

MOVE_MY_LINE = "Move my line"


def raised(plot: DataPlot, line: FittedCurve, at: Array, pixels: Array) -> FittedCurve | None:
    """The line after each of its handles has gone up by so many pixels."""
    axis_scale = plot.pane.y
    heights = axis_scale.value(axis_scale.exact_pixel(line((at,))) - pixels)
    return handles.through(line, at, heights)


class MoveMyLine(Gesture):
    """By one handle, which turns it about the others; or by its body, which slides it."""

    def __init__(self, editor: Editor, plot: DataPlot, handle: int | None, pressed: QPointF) -> None:
        line = editor.analysis.my_line
        assert line is not None
        self._editor, self._plot, self._line = editor, plot, line
        self._at = plot.fixed_handles = plot.handle_places()
        self._moving = np.ones(len(self._at)) if handle is None else np.eye(len(self._at))[handle]
        self._from = pressed.y()
        if handle is not None:
            # A handle that waits at the edge stands in for a height that is out of sight.
            true = float(plot.pane.y.exact_pixel(line((self._at,)))[handle])
            self._from = pressed.y() if plot.pane.y.shows(true) else true

    def move(self, at: QPointF) -> None:
        line = raised(self._plot, self._line, self._at, self._moving * (self._from - at.y()))
        if line is not None:
            self._editor.preview(self._editor.with_my_line(line))

    def finish(self) -> None:
        self._editor.commit(MOVE_MY_LINE)

    def tidy(self) -> None:
        self._plot.fixed_handles = None
