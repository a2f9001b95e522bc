"""Error bars on x: their column."""

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.ui.controls.data.columns import number_columns
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import row

_NEW = -1


class XErrorsControl(Row):
    name = "xErrors"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = ComboBox(
            "Error bars on x",
            self._choose,
            "The column that holds each x’s error bar. Residuals then lean to the curve’s nearest place.",
        )
        self.setLayout(row(self.caption("x errors"), self.choice))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        offered = analysis.one_predictor and not analysis.noise.discrete
        return offered or analysis.document.variables.x_errors is not None

    @staticmethod
    def summary(analysis: Analysis) -> str:
        return "" if analysis.document.variables.x_errors is None else "errors in x"

    def _choose(self, index: int | None) -> None:
        if index != _NEW:
            self.set_variables("Change the error bars on x", x_errors=index)
            return
        document = self.editor.document
        variables, table = document.variables, document.table

        def made_up(column: int) -> float:
            values = residuals.thinned(table.columns[column].values(table.size))
            values = values[np.isfinite(values)]
            return float(f"{np.std(values) / 8 if len(values) else 0:.2g}") or 1.0

        if variables.errors is None:  # distance needs both
            document = edits.add_error_bars(document, made_up(variables.y))
        document = edits.add_column(document, "x error bar", made_up(variables.x[0]))
        document = edits.with_variables(document, x_errors=len(document.table.columns) - 1)
        self.editor.apply("Add error bars on x", document)
        self.editor.said.emit("These sizes are made up: type your own in the Table.")

    def show_settled(self, analysis: Analysis) -> None:
        variables = analysis.document.variables
        plotted = {*variables.x, variables.y} - {variables.x_errors}
        others = [one for one in number_columns(analysis.document.table) if one[0] not in plotted]
        self.choice.offer([(None, "none"), *others, (_NEW, "Add my own…")], variables.x_errors)
