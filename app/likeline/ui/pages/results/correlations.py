"""How the estimates' errors go together."""

from likeline.analysis.analysis import Analysis
from likeline.reports.results import correlation_rows
from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, tooltip
from likeline.ui.widgets.results_table import ResultsTable

_MEANING = "Near +1 or −1, the data can hardly tell the two parameters apart."
_MOST = 40  # parameters; a larger matrix is in the JSON report


class CorrelationsBlock(Block):
    name, title = "correlations", "Correlations of the estimates"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table = ResultsTable(self.title)
        self.heading.setToolTip(tooltip(_MEANING))
        self.setLayout(column(self.heading, self.table, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        fit = analysis.shown_fit
        return fit is not None and 1 < len(fit.names) <= _MOST and fit.correlation is not None

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        fit = analysis.shown_fit
        if fit is None or fit.correlation is None:
            self.table.blank()
            return
        names, rows = fit.names, correlation_rows(fit, _MOST)
        self.table.fill([("", ""), *((name, _MEANING) for name in names[:-1])], rows, steady=steady)
