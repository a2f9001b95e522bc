"""The computed columns, each with its formula, and the way to add one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from likeline.analysis.analysis import Analysis
from likeline.text.escaping import one_line
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import button, column, discard, row

if TYPE_CHECKING:
    from likeline.ui.controls.data.column_dialog import Axis

COMPUTE = "Compute a column…"
_MOST_LISTED = 6


def compute_column(
    parent: QWidget, editor: Editor, index: int | None = None, axis: "Axis | None" = None
) -> None:
    """Open the dialog that adds a computed column, or that changes the one at `index`."""
    from likeline.ui.controls.data.column_dialog import ColumnDialog  # not at launch

    ColumnDialog(parent.window(), editor, index, axis).open()


def give_uncertainties(parent: QWidget, editor: Editor, first: int | None = None) -> None:
    """Open the dialog of uncertainties, at the column `first` or else at the one behind y."""
    from likeline.ui.controls.data.uncertainty_dialog import UncertaintyDialog  # not at launch

    UncertaintyDialog(parent.window(), editor, first).open()


class ButtonList(QWidget):
    """Lines of the user's own text, each a button that acts on its place in the list."""

    def __init__(self, clicked: Callable[[int], object], mark: str, tip: str) -> None:
        super().__init__()
        self._clicked, self._mark, self._tip = clicked, mark, tip
        self._texts: Sequence[str] = ()
        self.buttons: list[QPushButton] = []
        self._layout = column(spacing=1)
        self.setLayout(self._layout)
        self.hide()

    def show_texts(self, texts: Sequence[str]) -> None:
        if texts == self._texts:
            return
        discard(*self.buttons)
        self._texts, self.buttons = texts, []
        for place, text in enumerate(map(one_line, texts)):
            shown = self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, 12 * self.fontMetrics().height()
            )
            made = button(
                f"{self._mark}  {shown}".replace("&", "&&"),
                partial(self._clicked, place),
                f"{self._tip} {text}",
            )
            made.setAccessibleName(f"{self._tip} {text}")
            made.setFlat(True)
            made.setStyleSheet("QPushButton { text-align: left; padding: 2px 4px }")
            made.setCursor(Qt.CursorShape.PointingHandCursor)
            made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            self._layout.addWidget(made)
            self.buttons.append(made)
        self.setVisible(bool(texts))


def _definitions(analysis: Analysis) -> dict[int, str]:
    columns = analysis.document.table.columns
    places = [index for index, one in enumerate(columns) if one.formula][-_MOST_LISTED:]
    if not places:
        return {}
    from likeline.document.column_edits import definition

    return {index: definition(columns, index) for index in places}


class ComputedControl(Row):
    name = "computed"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._places: list[int] = []
        self.list = ButtonList(lambda place: compute_column(self, editor, self._places[place]), "✎", "Change")
        self.add = button(
            COMPUTE, partial(compute_column, self, editor), "Work out a new column, as in T = t10/10."
        )
        self.setLayout(column(self.list, row(self.add), spacing=2))

    @staticmethod
    def summary(analysis: Analysis) -> str:
        return " · ".join(_definitions(analysis).values())

    def show_settled(self, analysis: Analysis) -> None:
        definitions = _definitions(analysis)
        self._places = list(definitions)
        self.list.show_texts(list(definitions.values()))
