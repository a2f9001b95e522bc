"""The column of trials, out of which binomial noise counts successes."""

from likeline.analysis.analysis import Analysis
from likeline.ui.controls.data.columns import number_columns
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import row


class TrialsControl(Row):
    name = "trials"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = ComboBox(
            "Trials",
            lambda index: self.set_variables("Change the trials", trials=index),
            "y counts the successes out of this column. The plot shows the proportions.",
        )
        self.setLayout(row(self.caption("out of"), self.choice))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.document.model.noise.needs_trials or analysis.document.variables.trials is not None

    def show_settled(self, analysis: Analysis) -> None:
        document = analysis.document
        trials, y = document.variables.trials, document.variables.y
        columns = [one for one in number_columns(document.table) if one[0] != y or one[0] == trials]
        self.choice.offer([(None, "choose…"), *columns], trials)
