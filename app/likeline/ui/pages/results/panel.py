"""The Results page. A new result is a Block in a file of its own, and one name in BLOCKS."""

from likeline.analysis.analysis import Analysis
from likeline.ui.controls.panel import Panel, scrolling
from likeline.ui.controls.rows import RowList
from likeline.ui.pages.results.correlations import CorrelationsBlock
from likeline.ui.pages.results.derived import DerivedBlock
from likeline.ui.pages.results.estimates import EstimatesBlock
from likeline.ui.pages.results.groups import GroupsBlock
from likeline.ui.pages.results.hand_in import HandInBlock
from likeline.ui.pages.results.inverse import InverseBlock, UnknownRowsBlock
from likeline.ui.pages.results.prediction import PredictionBlock
from likeline.ui.pages.results.scores import ScoresBlock
from likeline.ui.plots.core.plot import no_fit
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, column, label, say

BLOCKS = (
    HandInBlock,
    EstimatesBlock,
    GroupsBlock,
    DerivedBlock,
    UnknownRowsBlock,
    ScoresBlock,
    PredictionBlock,
    InverseBlock,
    CorrelationsBlock,
)


class ResultsPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.absent, self.blocks = label(wrap=True, muted=True), RowList(editor, BLOCKS, spacing=16)
        self.setLayout(column(scrolling(boxed(column(self.absent, self.blocks, None, margin=10)))))

    def show_settled(self, analysis: Analysis) -> None:
        say(self.absent, "" if analysis.shown_fit else no_fit(analysis))
