"""Which columns are x and y, and any further predictors."""

from functools import partial
from typing import Literal

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from likeline.analysis.analysis import Analysis
from likeline.document.reshaping.stack import series_candidates
from likeline.document.table import DataTable
from likeline.ui.controls.data.computed import COMPUTE, compute_column
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, label, named, row

_MOST_LISTED = 5
_SEVERAL = "Several columns together…"


def number_columns(data: DataTable) -> list[tuple[int, str]]:
    """Return the position and name of each column that can be fitted."""
    return [(index, column.name) for index, column in enumerate(data.columns) if column.kind != "text"]


def _predictors(data: DataTable) -> list[tuple[int, str]]:
    """Return the columns of numbers, and then those of text, which predict by their categories."""
    worded = [
        (index, column) for index, column in enumerate(data.columns) if column.kind == "text" and column.texts
    ]
    return [*number_columns(data), *((index, f"{column.name} (categories)") for index, column in worded)]


class ColumnsControl(Row):
    name = "columns"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.x_choice = ComboBox(
            "x column",
            partial(self._choose, "x"),
            "The column along the bottom.",
        )
        self.y_choice = ComboBox(
            "y column",
            partial(self._choose, "y"),
            "The column that the fit predicts.",
        )
        names = [label(name, muted=True) for name in "xy"]
        self.setLayout(column(row(names[0], self.x_choice), row(names[1], self.y_choice), spacing=4))

    def _choose(self, axis: Literal["x", "y"], index: int | str) -> None:
        if isinstance(index, int):
            self.set_variables("Choose columns", **{axis: (index,) if axis == "x" else index})
            return
        self.show_analysis(self.editor.analysis, False)
        if index == COMPUTE:
            compute_column(self, self.editor, axis=axis)
        else:
            from likeline.ui.controls.data.series_dialog import SeriesDialog  # not at launch

            SeriesDialog(self.window(), self.editor).open()

    def show_settled(self, analysis: Analysis) -> None:
        variables, table = analysis.document.variables, analysis.document.table
        self.x_choice.setPlaceholderText(f"{len(variables.x)} columns")
        self.x_choice.offer(
            [*_predictors(table), (COMPUTE, COMPUTE)], variables.x[0] if len(variables.x) == 1 else None
        )
        several = [(_SEVERAL, _SEVERAL)] * (len(series_candidates(analysis.document)) > 1)
        self.y_choice.offer([*number_columns(table), *several, (COMPUTE, COMPUTE)], variables.y)


class PredictorsControl(Row):
    name = "predictors"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.list = named(QListWidget(), "Predictors")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemChanged.connect(self._tick)
        self._columns: list[tuple[int, str]] = []
        self.setLayout(column(label("Predict y from several columns", muted=True), self.list, spacing=2))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return len(_candidates(analysis)) > 1

    def _tick(self, item: QListWidgetItem) -> None:
        index, chosen = self._columns[self.list.row(item)][0], self.editor.document.variables.x
        chosen = tuple(one for one in chosen if one != index) if index in chosen else (*chosen, index)
        if chosen:
            self.set_variables("Choose predictors", x=chosen)
        else:
            self.editor.said.emit("A fit needs at least one predictor. Tick another first.")
            self.show_analysis(self.editor.analysis, False)

    def show_settled(self, analysis: Analysis) -> None:
        chosen, options = analysis.document.variables.x, _candidates(analysis)
        with QSignalBlocker(self.list):
            if options != self._columns:
                self._columns = options
                self.list.clear()
                self.list.addItems([name for _, name in options])
            for place, (index, _) in enumerate(options):
                self.list.item(place).setCheckState(
                    Qt.CheckState.Checked if index in chosen else Qt.CheckState.Unchecked
                )
        self.list.setFixedHeight(min(len(options), _MOST_LISTED) * self.list.sizeHintForRow(0) + 6)


def _candidates(analysis: Analysis) -> list[tuple[int, str]]:
    """Return the columns that are predictors, or are free to be."""
    variables, table = analysis.document.variables, analysis.document.table
    return [
        (index, name)
        for index, name in _predictors(table)
        if index in variables.x or not (index in variables.columns or table.columns[index].error_rule)
    ]
