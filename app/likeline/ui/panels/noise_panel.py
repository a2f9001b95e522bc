"""The Loss tab: the density and its loss, and what follows from them."""

from likeline.document.analysis import Analysis
from likeline.ui.editor import Editor
from likeline.ui.panels.panel import Panel
from likeline.ui.panels.widgets import boxed, column, label, shared
from likeline.ui.plots.loss_plot import LossPlot


class NoisePanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.plot, self.moral = self.watched(LossPlot()), label(wrap=True)
        self.setLayout(shared(column(self.plot, boxed(column(self.moral, margin=8)), spacing=0), 1, 0))
        editor.watch(self)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        self.moral.setText(analysis.noise.story.moral)
