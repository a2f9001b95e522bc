"""The Loss tab: the density and its loss, and what follows from them."""

from likeline.analysis.analysis import Analysis
from likeline.ui.controls.panel import Panel
from likeline.ui.plots.likelihood.loss_plot import LossPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, column, label, shared


class LossPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.plot, self.moral = self.watched(LossPlot()), label(wrap=True)
        self.setLayout(shared(column(self.plot, boxed(column(self.moral, margin=8)), spacing=0), 1, 0))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        self.moral.setText(analysis.noise.story.moral)
