"""The Predictors page: what each of several predictors adds to the others."""

from likeline.analysis.analysis import Analysis
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.panel import Panel
from likeline.ui.plots.checks.added_variable_plot import AddedVariablePlot, predictor_index
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, column, label, row, shared


class PredictorsPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.added = ComboBox(
            "Predictor of the added-variable plot",
            lambda index: editor.change_pages("Choose a predictor", added_variable=index),
        )
        self._choice = boxed(row(label("What is added by"), self.added, margin=6))
        self.plot = self.watched(AddedVariablePlot())
        self.setLayout(shared(column(self._choice, self.plot, spacing=0), 0, 1))

    def show_settled(self, analysis: Analysis) -> None:
        self.added.offer(enumerate(analysis.points.data.pooled().x_names), predictor_index(analysis))
        self._choice.setVisible(not analysis.one_predictor)
