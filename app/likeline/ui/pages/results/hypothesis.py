"""The Tests page: is there a slope at all? Student's t, the ANOVA table, and the way to resampling."""

from functools import partial

from PySide6.QtCore import Qt

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import sampling
from likeline.stats.inference.anova import Anova, anova, is_line, slope_test
from likeline.text.numbers import number, p_statement, p_value
from likeline.ui.base.style import Style
from likeline.ui.controls.panel import Panel, scrolling
from likeline.ui.controls.rows import RowList
from likeline.ui.pages.results.block import Block
from likeline.ui.plots.checks.t_test_plot import TTestPlot
from likeline.ui.plots.core.plot import no_fit
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import LiveLabel, boxed, button, column, label, row, say
from likeline.ui.widgets.results_table import ResultsTable

_FIRST_SAMPLES = 1000
_HEADINGS = (
    ("Source", ""),
    ("df", "Degrees of freedom."),
    ("SS", "The sum of squares."),
    ("MS", "The mean square: SS divided by df."),
    ("F", "The model’s mean square, as a multiple of the residuals’."),
    ("p", "How often F would be this large if y did not depend on x."),
)
_SOURCES = (
    "What the fit explains: the squares of the fitted values about the mean of y.",
    "What it leaves: the SSE.",
    "The squares of y about its mean, SST.",
)


def _how_often(chance: float) -> str:
    if chance < 1e-4:
        return "in fewer than 1 sample in 10,000"
    return f"in {number(100 * chance, 2 + (chance > 0.995))}% of samples"


class SlopeTestBlock(Block):
    name, title = "slope_test", "Is the slope real? The t test"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.plot = self.watched(TTestPlot())
        self.statistic, self.chance = LiveLabel(muted=False), LiveLabel(muted=False)
        self.meaning = label(wrap=True, muted=True)
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self.heading, self.statistic, self.plot, self.chance, self.meaning, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.shown_fit is not None and slope_test(analysis.shown_fit) is not None

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.plot.setFixedHeight(round(11.5 * style.em))
        self.meaning.setFixedHeight(round(2.1 * style.metrics().lineSpacing()))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        texts = "", "", ""
        if analysis.shown_fit and (test := slope_test(analysis.shown_fit)):
            ratio = f"{number(test.slope, 3)} / {number(test.std_error, 3)} = {number(test.t, 3)}"
            law = f"on {test.df:,} df" if test.df else "with σ known"
            texts = (
                f"{'t' if test.df else 'z'} = slope / its error = {ratio}",
                f"Both tails, {law}: {p_statement(test.p_value)}",
                f"With no true slope, chance gives one this far from 0 {_how_often(test.p_value)}.",
            )
        self.statistic.setText(texts[0])
        self.chance.setText(texts[1])
        self.meaning.setText(texts[2])


def _rows(table: Anova) -> list[list[str]]:
    def sums(df: int, total: float) -> list[str]:
        return [f"{df:,}", number(total), number(total / df)]

    return [
        ["Model", *sums(table.model_df, table.explained), number(table.f, 3), p_value(table.p_value)],
        ["Residual", *sums(table.residual_df, table.residual), "", ""],
        ["Total", f"{table.model_df + table.residual_df:,}", number(table.total), "", "", ""],
    ]


class AnovaBlock(Block):
    name, title = "anova", "Analysis of variance (ANOVA)"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.table = ResultsTable(self.title)
        self.setLayout(column(self.heading, self.table, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.shown_fit is not None and anova(analysis.shown_fit) is not None

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if analysis.shown_fit and (table := anova(analysis.shown_fit)):
            self.table.fill(_HEADINGS, _rows(table), steady=steady, meanings=_SOURCES)
        else:
            self.table.blank()


class ResamplingBlock(Block):
    name, title = "resampling", "Without a formula"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.shuffle = button(
            "Shuffle test", partial(self._run, "shuffle"), "See what slopes chance alone gives."
        )
        bootstrap = button(
            "Bootstrap", partial(self._run, "bootstrap"), "See how much the estimates could vary."
        )
        self.setLayout(column(self.heading, row(self.shuffle, bootstrap, None), spacing=4))

    def show_settled(self, analysis: Analysis) -> None:
        self.shuffle.setVisible(analysis.fit is not None and is_line(analysis.fit))

    def _run(self, source: str) -> None:
        changed = sampling.with_sampling(
            self.editor.document, source=source, count=_FIRST_SAMPLES, shown="estimates"
        )
        self.editor.apply("Draw samples", changed)
        self.editor.panel_wanted.emit("sampling")


class HypothesisPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.absent = label(wrap=True, muted=True)
        self.blocks = RowList(editor, (SlopeTestBlock, AnovaBlock, ResamplingBlock), spacing=14)
        self.setLayout(column(scrolling(boxed(column(self.absent, self.blocks, None, margin=10)))))

    def show_settled(self, analysis: Analysis) -> None:
        text = "" if analysis.shown_fit else no_fit(analysis)
        if not (text or SlopeTestBlock.applies(analysis) or AnovaBlock.applies(analysis)):
            text = (
                "The t test and the ANOVA table are for a least-squares line, plane or polynomial with an "
                "intercept and some scatter. Each parameter’s own p-value is beside its estimate."
            )
        say(self.absent, text)
