"""The numbers that describe the fit as a whole."""

from likeline.analysis.analysis import Analysis
from likeline.reports.statistics import page_rows
from likeline.ui.base.style import with_hats
from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column
from likeline.ui.widgets.results_table import ResultsTable


class ScoresBlock(Block):
    name, title = "scores", "The fit as a whole"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table = ResultsTable(self.title)
        self.table.horizontalHeader().hide()
        self.setLayout(column(self.heading, self.table, spacing=4))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if (fit := analysis.shown_fit) is None:
            self.table.blank()
            return
        rows = [("Points fitted (n)", f"{fit.n:,}", "the rows used."), *page_rows(analysis, fit)]
        meanings = [f"{name}: {meaning}" for name, _, meaning in rows]
        cells = [[with_hats(name), value] for name, value, _ in rows]
        self.table.fill((("Statistic", ""), ("Value", "")), cells, steady=steady, meanings=meanings)
