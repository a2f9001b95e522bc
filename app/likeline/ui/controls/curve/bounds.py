"""The line under a parameter in which its bounds are typed."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.stats.curves.grouped import common_name
from likeline.text.numbers import number_text
from likeline.ui.base.style import Style
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import label, paint, row, tooltip
from likeline.ui.widgets.number_box import NumberBox

_AT_BOUND = "The fit has reached this bound, so the parameter has no standard error."


def set_bounds(editor: Editor, name: str, lower: float | None, upper: float | None) -> None:
    """Give a parameter these bounds, as one undo step. None is an open end."""
    others = [bound for bound in editor.document.model.bounds_as_given if bound[0] != name]
    changed = edits.set_model(editor.document, bounds=(*others, (name, lower, upper)))
    if changed.model != editor.document.model:
        editor.apply(f"Bound {name}", changed)


class BoundsLine(QWidget):
    """It is shown while `switch` is ticked."""

    def __init__(self, editor: Editor, name: str, switch: QCheckBox) -> None:
        super().__init__()
        self._editor, self._name, self._switch = editor, name, switch
        self.boxes = [
            NumberBox(f"{side} bound of {name}", partial(self._typed, end), letters=5)
            for end, side in enumerate(("Lower", "Upper"))
        ]
        for box, open_end in zip(self.boxes, ("−∞", "∞"), strict=True):
            box.setPlaceholderText(open_end)
        self.reached = label()
        self.reached.setToolTip(tooltip(_AT_BOUND))
        self.setLayout(
            row(self.reached, None, self.boxes[0], label("to", muted=True), self.boxes[1], spacing=4)
        )
        self.hide()
        switch.toggled.connect(self.setVisible)
        switch.clicked.connect(lambda on: on and self.boxes[0].setFocus())

    def _ends(self) -> list[float | None]:
        given = self._editor.document.model.bounds_as_given
        return next(([*ends] for name, *ends in given if name == self._name), [None, None])

    def _typed(self, end: int, value: float | None) -> None:
        ends = self._ends()
        ends[end] = value
        lower, upper = ends
        if lower is not None and upper is not None and lower >= upper:
            self.boxes[end].refuse(
                f"The lower bound of {self._name}, {number_text(lower)}, must be below its upper bound, "
                f"{number_text(upper)}."
            )
        else:
            set_bounds(self._editor, self._name, lower, upper)

    def show_bounds(self, analysis: Analysis, style: Style) -> None:
        for box, value in zip(self.boxes, self._ends(), strict=True):
            box.show_number(value, 10)
        fit, ends, reached = analysis.shown_fit, self._ends(), False
        if fit and ends != [None, None]:
            own = (v for name, v in fit.estimates.items() if common_name(name, fit.data.groups) == self._name)
            reached = any(value in ends for value in own)
        self.reached.setText("at bound" * reached)
        paint(self.reached, style.legible(style.warning))
