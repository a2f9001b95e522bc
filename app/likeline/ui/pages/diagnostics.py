"""The model checks, and plots of the residuals."""

from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import DisplaySwitch
from likeline.ui.controls.panel import Panel, scrolling
from likeline.ui.controls.rows import RowList
from likeline.ui.pages.check_list import CheckList
from likeline.ui.plots.checks.diagnostic_plots import HistogramPlot, QqPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, column, flow, shared


class DiagnosticsPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.histogram, self.qq = self.watched(HistogramPlot()), self.watched(QqPlot())
        self.checks = RowList(editor, (CheckList,))
        switches = column(
            self.checks,
            flow(
                DisplaySwitch(
                    editor,
                    "residuals_against_fitted",
                    "Residuals against fitted values",
                    "In the residual plot, in place of x.",
                ),
                DisplaySwitch(
                    editor,
                    "standardised_residuals",
                    "in units of σ",
                    "Divide each residual by its own noise scale or error bar.",
                ),
            ),
            DisplaySwitch(
                editor,
                "influence",
                "Show each point’s influence",
                "Rings show Cook’s distance. Hover a point for its leverage, and for the line without it.",
            ),
            margin=6,
            spacing=2,
        )
        content = shared(column(boxed(switches), self.histogram, self.qq, spacing=1), 0, 1, 1)
        self.setLayout(column(scrolling(boxed(content))))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        for plot in (self.histogram, self.qq):
            plot.setMinimumHeight(round(12 * style.em))
