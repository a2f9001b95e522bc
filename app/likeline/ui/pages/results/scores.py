"""The numbers that describe the fit as a whole."""

from likeline.analysis.analysis import Analysis
from likeline.reports.statistics import page_rows
from likeline.ui.base.style import Style
from likeline.ui.pages.results.block import Block
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.card import Card, Readout
from likeline.ui.widgets.layouts import column


class ScoresBlock(Block):
    name, title = "scores", "The fit as a whole"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.card = Card("scoresCard")
        self.setLayout(column(self.heading, self.card, spacing=4))
        editor.watch(self)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.card.set_theme(style, style.muted)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if fit := analysis.shown_fit:
            self.card.fill("", "", [Readout(*line) for line in page_rows(analysis, fit)], steady=steady)
        else:
            self.card.blank()
