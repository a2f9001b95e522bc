"""Gestures that change points: moving one, and stretching its error bar."""

import math

import numpy as np
from PySide6.QtCore import QPointF

from likeline.document import edits
from likeline.document.document import Document
from likeline.document.fit_rows import locate
from likeline.document.row_filter import passes_filters
from likeline.document.table import as_rows, union, without
from likeline.ui.gestures.base import Gesture
from likeline.ui.plots.core.pane import Pane
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.session.editor import Editor


def tidy_value(axis_scale: AxisScale, pixel: float) -> float:
    """The value at a pixel, without digits finer than the pointer can mean."""
    value = float(axis_scale.value(pixel))
    step = abs(float(axis_scale.value(pixel + 0.5)) - value)
    return round(value, -math.floor(math.log10(step))) if step > 0 else value


def place_at(editor: Editor, pane: Pane, at: QPointF) -> tuple[float, float]:
    return tidy_value(pane.x, at.x()), editor.analysis.noise.snap(tidy_value(pane.y, at.y()))


def _nearest_row(editor: Editor, pane: Pane, at: QPointF) -> int | None:
    """Return the fitted row nearest to a place, whose group a new point there joins."""
    points = editor.analysis.points
    if not points.data.groups:
        return None
    x, y = pane.x.exact_pixel(points.data.x[0]), pane.y.exact_pixel(points.data.y)
    return int(points.rows[np.nan_to_num(np.hypot(x - at.x(), y - at.y()), nan=np.inf).argmin()])


def add_point(editor: Editor, pane: Pane, at: QPointF) -> int | None:
    if not editor.analysis.one_predictor:
        editor.said.emit("With several predictors, add rows in the Table tab.")
        return None
    if not editor.may_edit():
        return None
    row = editor.document.table.size
    document = edits.add_point(editor.document, *place_at(editor, pane, at), _nearest_row(editor, pane, at))
    variables, point = document.variables, locate(document.table, document.variables, row)
    if not (
        math.isfinite(point.y) and passes_filters(document.table, variables, as_rows([row]))[0]
    ) or math.isnan(point.x[0]):
        editor.said.emit("A point here needs values in other columns too. Add its row in the Table tab.")
        return None
    editor.apply("Add point", document)
    if point.y_error is not None and math.isnan(point.y_error):
        missing = "error bar" if variables.has_error_bars else "weight"
        editor.said.emit(f"The new point is left out until you type its {missing} in the Table tab.")
    return row


class MovePoint(Gesture):
    def __init__(self, editor: Editor, pane: Pane, row: int, pressed: QPointF, extend: bool) -> None:
        self._editor, self._pane, self._row, self._extend = editor, pane, row, extend
        self._before = editor.document
        point = editor.analysis.point(row)
        self._grip = QPointF(pane.x.pixel(point.x[0]), pane.y.pixel(point.y)) - pressed

    def move(self, at: QPointF) -> None:
        editor = self._editor
        if not editor.may_edit():
            return
        if not editor.in_gesture:
            editor.grab(self._row)
            editor.hover(self._row)
        editor.preview(self.edited(self._before, at + self._grip))

    def edited(self, document: Document, at: QPointF) -> Document:
        x, y = place_at(self._editor, self._pane, at)
        return edits.move_point(document, self._row, x if self._editor.analysis.one_predictor else None, y)

    def finish(self) -> None:
        self._editor.commit("Move point")

    def click(self) -> None:
        selected, row = self._editor.selection.selected, as_rows([self._row])
        if self._extend:
            row = without(selected, row) if self._row in selected else union(selected, row)
        self._editor.set_selection(selected=row)


class StretchErrorBar(MovePoint):
    def __init__(self, editor: Editor, pane: Pane, row: int, pressed: QPointF) -> None:
        super().__init__(editor, pane, row, pressed, extend=False)
        self._grip = QPointF()
        self._y = editor.analysis.point(row).y

    def move(self, at: QPointF) -> None:
        document = self._editor.document
        bars = document.table.columns[document.variables.errors or 0]
        if bars.is_computed:
            self._editor.said.emit(
                f"These error bars are computed. Change “{bars.name}” under Data ▸ Uncertainties."
            )
        else:
            super().move(at)

    def edited(self, document: Document, at: QPointF) -> Document:
        axis_scale = self._pane.y
        least = abs(axis_scale.value(axis_scale.pixel(self._y) + 2) - self._y)
        size = max(abs(axis_scale.value(at.y()) - self._y), least)
        return edits.set_error_bar(document, self._row, float(f"{size:.3g}"))

    def finish(self) -> None:
        self._editor.commit("Change error bar")
