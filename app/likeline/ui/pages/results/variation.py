"""The R² page: squares about the mean beside squares about the line, then R² and r from them."""

from PySide6.QtCore import Qt

from likeline.analysis.analysis import Analysis
from likeline.reports.statistics import r2_text
from likeline.stats.inference.anova import line_sums
from likeline.text.numbers import number
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import DisplaySwitch
from likeline.ui.controls.panel import Panel
from likeline.ui.plots.checks.variation_plot import VariationPlot, squares
from likeline.ui.plots.core.plot import no_fit
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import LiveLabel, boxed, column, label, row, shared


def _absent(analysis: Analysis) -> str:
    if analysis.fit is None or analysis.subject is None:
        return no_fit(analysis)
    if not analysis.fit.is_least_squares:
        return "R² compares sums of squares, so it needs independent Gaussian noise and an exact x."
    return "Every y is the same, so there is no variation to explain."


def _meaning(analysis: Analysis, share: float) -> str:
    fit = analysis.fit
    who = "My line" if analysis.my_line else "The line" if fit and fit.curve.straight else "The curve"
    if share < -1e-9:
        return f"{who} does worse than the mean of y."
    return f"{who} removes {min(max(share, 0.0), 1.0):.1%} of the squares about the mean."


class VariationPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.about_mean, self.about_fit = (
            self.watched(VariationPlot(True)),
            self.watched(VariationPlot(False)),
        )
        self.r2, self.r = LiveLabel(muted=False), LiveLabel(muted=False)
        self.meaning = label(wrap=True, muted=True)
        self.meaning.setAlignment(Qt.AlignmentFlag.AlignTop)
        means = DisplaySwitch(
            editor,
            "point_of_means",
            "Point of means (x̄, ȳ)",
            "The least-squares line always passes through it.",
        )
        below = boxed(column(self.r2, self.meaning, self.r, means, margin=10, spacing=4))
        self._plots = boxed(shared(row(self.about_mean, self.about_fit, spacing=0), 1, 1))
        self.setLayout(shared(column(self._plots, below, None, spacing=0), 1000))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        for line in (self.r2, self.r):
            line.setFont(style.font(1.08, bold=True))
        self.meaning.setFixedHeight(round(2.1 * style.metrics().lineSpacing()))

    def prepare(self, analysis: Analysis) -> object:
        return squares(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        sums = squares(analysis)
        if not steady:
            self._plots.setVisible(sums is not None)
        if sums is None:
            self.r2.setText("")
            self.meaning.setText(_absent(analysis))
        else:
            total, left = sums
            share = 1 - left / total
            share *= abs(share) > 1e-12
            name = "Share gone" if analysis.my_line else "R²"
            self.r2.setText(f"{name} = 1 − {number(left)} / {number(total)} = {r2_text(share)}")
            self.meaning.setText(_meaning(analysis, share))
        line = line_sums(analysis.shown_fit) if analysis.shown_fit else None
        r = line.r if line else None
        self.r.setText("" if r is None else f"Correlation r = {number(r, 3)}, and r² = {r2_text(r * r)}")
