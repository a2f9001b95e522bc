"""Error bars on y: their column, and how far they are trusted."""

from functools import partial

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.ui.controls.data.columns import number_columns
from likeline.ui.controls.data.computed import give_uncertainties
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, button, column, row

_NEW = -1
_KINDS = {"known": "known errors", "rescaled": "errors, rescaled", "weights": "relative weights"}


class ErrorBarsControl(Row):
    name = "errors"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.errors = ComboBox("Error bars on y", self._choose, "The column that holds each y’s error bar.")
        self.error_kind = ComboBox(
            "What that column holds",
            lambda kind: self.set_variables("Change the error bars", errors_are=kind),
            "Known errors are trusted as they are. Rescaled ones and weights only rank the points.",
        )
        self._kind_row = boxed(row(self.caption("are"), self.error_kind))
        tip = "Give any column a size, a percentage or √N. It is carried into the columns computed from it."
        give = button("Uncertainties…", partial(give_uncertainties, self, editor), tip)
        self.setLayout(column(give, row(self.caption("y errors"), self.errors), self._kind_row, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return not analysis.noise.discrete or analysis.document.variables.errors is not None

    @staticmethod
    def summary(analysis: Analysis) -> str:
        variables, columns = analysis.document.variables, analysis.document.table.columns
        if variables.errors is None:
            return ""
        return f"{'error bars' if variables.has_error_bars else 'weights'}: {columns[variables.errors].name}"

    def _choose(self, index: int | None) -> None:
        if index != _NEW:
            self.set_variables("Change the error bars", errors=index)
            return
        document = self.editor.document
        y = residuals.thinned(document.table.columns[document.variables.y].values(document.table.size))
        scatter = (
            sweeps.natural_scale(self.editor.analysis)
            if document.variables.y_transform == "none" and document.variables.errors is None
            else None
        )
        size = scatter or (float(np.std(y[np.isfinite(y)])) / 5 if np.isfinite(y).any() else 0.0) or 1.0
        self.editor.apply("Add error bars", edits.add_error_bars(document, float(f"{size:.2g}")))
        self.editor.said.emit("Drag the bars’ ends or type them in the Table, then choose “known errors”.")

    def show_settled(self, analysis: Analysis) -> None:
        variables, options = analysis.document.variables, number_columns(analysis.document.table)
        self.errors.offer([(None, "none"), *options, (_NEW, "Add my own…")], variables.errors)
        self.error_kind.offer(_KINDS.items(), variables.errors_are)
        self._kind_row.setVisible(variables.errors is not None)
