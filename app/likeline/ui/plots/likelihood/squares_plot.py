"""The valley of SSE by itself, for a class that has not met likelihood."""

from dataclasses import replace

from likeline.analysis.analysis import Analysis
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.likelihood.curves_plot import CurvesPlot


class SquaresPlot(CurvesPlot):
    title = "Sum of squared errors"

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("squaresPlot")
        self.panes.remove(self.likelihood_pane)
        self.sse_pane.show_x_ticks = True

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        if (message := super().read(analysis, steady)) is None:
            self.likelihood = replace(self.likelihood, best=None)
            self.sse_pane.name(replace(self.sse_pane.labels, x=self.likelihood_pane.labels.x))
        return message

    def _draw_sse(self, painter: PlotPainter) -> None:
        super()._draw_sse(painter)
        self._draw_cursor_grip(painter)
