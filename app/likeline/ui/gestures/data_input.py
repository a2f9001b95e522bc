"""What the pointer and the keyboard do on the data plot and the residual plot."""

from typing import Literal

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QWheelEvent

from likeline.analysis import residuals
from likeline.document import edits
from likeline.document.table import NO_ROWS, as_rows
from likeline.stats.base.dataset import Indices
from likeline.ui.gestures import peaks, picking, viewing
from likeline.ui.gestures.base import EditingInput, Gesture
from likeline.ui.gestures.fit_range import MoveRangeEnd
from likeline.ui.gestures.my_line import MOVE_MY_LINE, MoveMyLine, raised
from likeline.ui.gestures.points import MovePoint, StretchErrorBar, add_point, tidy_value
from likeline.ui.plots.core import fit_lines, markers
from likeline.ui.plots.data import range_handles, residual_plot
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.plots.data.residual_plot import ResidualPlot
from likeline.ui.session.editor import Editor

Target = tuple[Literal["handle", "point", "cap", "line", "range", "nothing"], int]

_CURSORS = {
    "handle": Qt.CursorShape.SizeVerCursor,
    "point": Qt.CursorShape.OpenHandCursor,
    "cap": Qt.CursorShape.SplitVCursor,
    "line": Qt.CursorShape.SizeVerCursor,
    "range": Qt.CursorShape.SizeHorCursor,
    "nothing": Qt.CursorShape.CrossCursor,
}
_EXTENDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
_MOST_NUDGED = 200


def _counted(verb: str, rows: Indices) -> str:
    return f"{verb} point" if len(rows) == 1 else f"{verb} {len(rows):,} points"


class DataInput(EditingInput):
    def __init__(self, editor: Editor, plot: DataPlot) -> None:
        super().__init__(editor)
        self._plot = plot

    def _target(self, at: QPointF) -> Target:
        analysis, pane = self.editor.analysis, self._plot.pane
        if not pane.rect.adjusted(-4, -4, 4, 4).contains(at):
            return "nothing", 0
        line, places = analysis.my_line, self._plot.handle_places()
        row = picking.row_at(analysis, pane, at)
        row = row if row is not None and self.editor.holds(row) else None
        if line is not None and len(places):
            x, y = fit_lines.handle_pixels(line, places, pane.x, pane.y)
            distances = np.nan_to_num(np.hypot(x - at.x(), y - at.y()), nan=np.inf)
            if distances.min() <= (5 if row is not None else 14) * pane.style.scale:
                return "handle", int(distances.argmin())
        if row is not None:
            return "point", row
        if (side := range_handles.side_at(analysis, pane.x, pane.style, at)) is not None:
            return "range", side
        sample = analysis.points.data
        if (
            sample.y_error is not None
            and analysis.points.variables.has_error_bars
            and not markers.is_crowded(analysis)
        ):
            ends = np.append(sample.y - sample.y_error, sample.y + sample.y_error)
            if hit := picking.nearest(pane, at, np.tile(residuals.sample_across(analysis), 2), ends):
                return "cap", int(analysis.points.rows[hit[1] % len(sample)])
        if line is not None and len(places):
            x = at.x() + np.linspace(-6, 6, 25)
            if (
                np.hypot(x - at.x(), pane.y.pixel(line((pane.x.value(x),))) - at.y()) <= 6 * pane.style.scale
            ).any():
                return "line", 0
        return "nothing", 0

    def hover(self, at: QPointF | None) -> None:
        if self.editor.in_gesture:
            return
        kind, which = ("nothing", 0) if at is None else self._target(at)
        self.editor.hover(which if kind in ("point", "cap") else None)
        locked = not (self.editor.editable or peaks.places_peaks(self.editor)) and kind in (
            "point",
            "cap",
            "nothing",
        )
        self._plot.viewport().setCursor(Qt.CursorShape.ArrowCursor if locked else _CURSORS[kind])

    def begin(self, event: QMouseEvent) -> Gesture | None:
        editor, plot, at = self.editor, self._plot, event.position()
        plot.pane.hold()
        kind, which = self._target(at)
        extending = bool(event.modifiers() & _EXTENDING)
        about_peaks = peaks.places_peaks(editor) and plot.pane.rect.contains(at) and not extending
        if about_peaks and event.button() == Qt.MouseButton.RightButton:
            peaks.remove_nearest(editor, plot.pane, at)
            return None
        if about_peaks and event.button() == Qt.MouseButton.LeftButton and kind in ("point", "nothing"):
            return peaks.PlacePeak(editor, plot.pane, at, self._dragged(kind, which, at, extending))
        if event.button() == Qt.MouseButton.RightButton:
            if kind == "point":
                self.remove(
                    editor.selection.selected if which in editor.selection.selected else as_rows([which])
                )
            return None
        if event.button() != Qt.MouseButton.LeftButton:
            return viewing.PanOrAdd(editor, plot, at, may_add=False)
        return self._dragged(kind, which, at, extending)

    def _dragged(self, kind: str, which: int, at: QPointF, extending: bool) -> Gesture:
        editor, plot = self.editor, self._plot
        if kind == "point":
            return MovePoint(editor, plot.pane, which, at, extending)
        if extending:
            return viewing.BoxSelect(editor, plot, at)
        if kind == "range":
            return MoveRangeEnd(editor, plot.pane, which)
        if kind == "cap":
            return StretchErrorBar(editor, plot.pane, which, at)
        if kind == "nothing":
            return viewing.PanOrAdd(editor, plot, at, may_add=True)
        return MoveMyLine(editor, plot, which if kind == "handle" else None, at)

    def double_click(self, event: QMouseEvent) -> None:
        from likeline.ui.gestures.labels import edit_margin  # not at launch

        # The first click has added a peak already.
        if not edit_margin(self.editor, self._plot, event.position()) and not peaks.places_peaks(self.editor):
            self.press(event)

    def wheel(self, event: QWheelEvent) -> None:
        # A trackpad also sends sideways and empty events, and any zoom stops the axes following the data.
        if event.angleDelta().y() and not event.buttons():
            viewing.zoom(self.editor, self._plot, 0.9985 ** event.angleDelta().y(), event.position())

    def pinch(self, growth: float, at: QPointF) -> None:
        if growth and not self._gesture:
            viewing.zoom(self.editor, self._plot, float(np.exp(-growth)), at)

    def key(self, event: QKeyEvent) -> bool:
        if super().key(event):
            return True
        if event.key() == Qt.Key.Key_Escape and len(self.editor.selection.selected):
            self.editor.set_selection(selected=NO_ROWS)
            return True
        return False

    def nudge(self, across: int, up: int) -> bool:
        editor, places = self.editor, self._plot.handle_places()
        if len(editor.selection.selected):
            self._nudge_points(across, up)
        elif (line := editor.analysis.my_line) is not None and len(places):
            tilt = np.linspace(-1, 1, len(places)) if len(places) > 1 else np.ones(1)
            if moved := raised(self._plot, line, places, up + across * tilt):
                editor.apply(MOVE_MY_LINE, editor.with_my_line(moved), merge=True)
        else:
            return False
        return True

    def _nudge_points(self, across: int, up: int) -> None:
        editor, pane, rows = self.editor, self._plot.pane, self.editor.selection.selected
        if len(rows) > _MOST_NUDGED:
            editor.said.emit(f"Select at most {_MOST_NUDGED} points to move them with the arrow keys.")
            return
        if not editor.may_edit():
            return
        document, noise = editor.document, editor.analysis.noise
        for row in map(int, rows):
            point = editor.locate(row)
            if not np.isfinite([*point.x, point.y]).all():
                continue
            x = (
                tidy_value(pane.x, pane.x.exact_pixel(point.x[0]) + across)
                if across and len(point.x) == 1
                else None
            )
            y, trials = point.y, document.variables.trials
            if up:
                count = 1.0 if trials is None else document.table.columns[trials].value(row)
                y = (
                    noise.snap(y + np.sign(up) / count)
                    if noise.discrete
                    else tidy_value(pane.y, pane.y.exact_pixel(y) - up)
                )
            document = edits.move_point(document, row, x, y if up else None)
        editor.apply(
            f"{_counted('Nudge', rows)} from row {document.table.line_of(int(rows[0]))}", document, merge=True
        )

    # Commands, for the menus and their shortcuts

    def chosen_rows(self) -> Indices:
        """The selection, or else the point under the pointer."""
        selection = self.editor.selection
        return (
            selection.selected
            if len(selection.selected) or selection.hovered is None
            else as_rows([selection.hovered])
        )

    def remove(self, rows: Indices) -> None:
        if len(rows) and self.editor.may_edit():
            self.editor.apply(_counted("Remove", rows), edits.remove_rows(self.editor.document, rows))

    def toggle_excluded(self) -> None:
        if len(rows := self.chosen_rows()):
            self.editor.apply(
                _counted("Exclude or include", rows), edits.toggle_excluded(self.editor.document, rows)
            )

    def select_next(self, direction: int) -> None:
        selected = self.editor.selection.selected
        self._select(
            picking.next_row(self.editor.analysis, int(selected[0]) if len(selected) else None, direction)
        )

    def add_by_keyboard(self) -> None:
        """A little to the right of the selected point, or in the middle; selected, so that arrows move it."""
        pane, selected = self._plot.pane, self.editor.selection.selected
        at = pane.rect.center()
        if len(selected) == 1:
            point = self.editor.locate(int(selected[0]))
            beside = QPointF(pane.x.pixel(point.x[0]) + pane.rect.width() / 10, pane.y.pixel(point.y))
            at = beside if pane.rect.contains(beside) else at
        self._select(add_point(self.editor, pane, at))

    def _select(self, row: int | None) -> None:
        if row is not None:
            self.editor.set_selection(selected=as_rows([row]), hovered=None)
            self._plot.setFocus(Qt.FocusReason.ShortcutFocusReason)


class ResidualInput(EditingInput):
    def __init__(self, editor: Editor, plot: ResidualPlot) -> None:
        super().__init__(editor)
        self._plot = plot

    def _row_at(self, at: QPointF) -> int | None:
        analysis = self.editor.analysis
        if self._plot.message or not self._plot.pane.rect.contains(at):
            return None
        places = residual_plot.places_near(analysis, self._plot.pane.x, at.x())
        hit = picking.nearest(self._plot.pane, at, *residual_plot.of_places(analysis, places))
        return int(analysis.points.rows[places[hit[1]]]) if hit else None

    def hover(self, at: QPointF | None) -> None:
        self.editor.hover(None if at is None else self._row_at(at))

    def begin(self, event: QMouseEvent) -> None:
        row = self._row_at(event.position())
        self.editor.set_selection(selected=NO_ROWS if row is None else as_rows([row]))
