"""Boxes in which a plot's labels and axis limits are typed, on the plot itself or in a dialog."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from likeline.document.document import Span
from likeline.document.figure import LONGEST_LABEL, LabelRole
from likeline.reports.labels import automatic
from likeline.text.numbers import digits_to_resolve
from likeline.ui.plots.core.pane import Pane
from likeline.ui.plots.data.labels import LabelPlace
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import label, named, row, tooltip
from likeline.ui.widgets.number_box import NumberBox

_MARKUP = r"\tau gives τ, K_m and v_{max} have subscripts, and m^2 and s^{-1} have superscripts."
NAMES: dict[LabelRole, str] = {
    "title": "Title",
    "x_label": "x label",
    "y_label": "y label",
    "legend": "Legend entry",
}


class LabelBox(QLineEdit):
    """One label, as it was typed. Each change is an undo step."""

    def __init__(self, editor: Editor, role: LabelRole, entry: str = "") -> None:
        super().__init__(maxLength=LONGEST_LABEL)
        self.setToolTip(tooltip(_MARKUP))
        named(self, NAMES[role], f"{role.partition('_')[0]}LabelBox")
        self._editor, self._role, self._entry = editor, role, entry
        self.editingFinished.connect(self.finish)
        self.refresh()

    @property
    def _automatic(self) -> str:
        return self._entry or automatic(self._editor.analysis, self._role)

    def refresh(self) -> None:
        typed = self._editor.document.display.figure.label(self._role, self._entry)
        self.setText(self._automatic if typed is None else typed)
        self.setCursorPosition(0)

    def finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            figure = self._editor.document.display.figure.relabelled(self._role, self._automatic, self.text())
            self._editor.change_display(f"Change the {NAMES[self._role].lower()}", figure=figure)


class InlineLabelBox(LabelBox):
    """Lies over the label until Return, Escape or a click elsewhere."""

    def __init__(self, editor: Editor, place: LabelPlace, over: QWidget) -> None:
        super().__init__(editor, place.role, place.entry)
        self.setParent(over)
        self.editingFinished.connect(self.deleteLater)
        width = min(max(self.fontMetrics().horizontalAdvance(self.text()) + 40, 220), over.width())
        self.resize(width, self.sizeHint().height())
        show_over(self, place.rect)
        self.selectAll()
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
        elif event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
            return
        event.accept()  # or a dialog would close
        if parent := self.parentWidget():
            parent.setFocus()
        self.close()

    def hideEvent(self, event: object) -> None:
        self.finish()
        self.deleteLater()

    def focusOutEvent(self, event: object) -> None:
        if not self.findChildren(QWidget):  # its own context menu takes the focus too
            self.close()


def show_over(widget: QWidget, place: QRectF) -> None:
    """Show a child centred on this place, but wholly inside its parent."""
    parent = widget.parentWidget()
    assert parent
    left, top = place.center().x() - widget.width() / 2, place.center().y() - widget.height() / 2
    widget.move(
        round(max(min(left, parent.width() - widget.width()), 0)),
        round(max(min(top, parent.height() - widget.height()), 0)),
    )
    widget.show()


class AxisLimits(QWidget):
    """The two ends of one axis. `chosen` gets both axes' ranges, or None twice for a box left blank."""

    def __init__(self, axis: int, chosen: Callable[[Span | None, Span | None], object]) -> None:
        super().__init__()
        self._axis, self._chosen = axis, chosen
        self._ranges: list[Span] = [(0.0, 1.0)] * 2
        name = "xy"[axis]
        self.boxes = [
            named(NumberBox("", partial(self._enter, end), letters=8), f"{name} {word}", name + word.title())
            for end, word in enumerate(("from", "to"))
        ]
        for box in self.boxes:
            box.setToolTip(tooltip("Leave it blank to fit the axes to the data."))
        self.setLayout(row(self.boxes[0], label("to"), self.boxes[1], None))

    def show_axes(self, pane: Pane) -> None:
        spans = zip((pane.x, pane.y), pane.target or pane.spans, strict=True)
        self._ranges = [(10**low, 10**high) if axis.log else (low, high) for axis, (low, high) in spans]
        low, high = self._ranges[self._axis]
        self._log = (pane.x, pane.y)[self._axis].log
        for box, value in zip(self.boxes, (low, high), strict=True):
            box.dates = self._axis == 0 and pane.labels.x_kind == "date"
            box.show_number(value, digits_to_resolve(value, (high - low) / 100, 3))

    def _enter(self, end: int, value: float | None) -> None:
        if value is None:
            self._chosen(None, None)
            return
        low, high = self._ranges[self._axis]
        if self._log and value <= 0:
            self.boxes[end].refuse("A log axis needs limits above 0.")
            return
        # An end typed beyond the other takes that one along, so that they can be typed in either order.
        if end == 0:
            span = value, high if high > value else value * high / low if self._log else value + high - low
        else:
            span = low if low < value else value * low / high if self._log else value + low - high, value
        if not max(abs(value) * 1e-13, 1e-200) < span[1] - span[0] < 1e200:
            self.boxes[end].refuse("An axis cannot be drawn between those limits.")
            return
        self._chosen(*(span if axis == self._axis else self._ranges[axis] for axis in (0, 1)))
