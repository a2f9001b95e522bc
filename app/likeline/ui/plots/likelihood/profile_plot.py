"""Where an error bar comes from: the range over which the profiled ℓ stays near its peak."""

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import maps
from likeline.analysis.uncertainty import level_text
from likeline.document.document import Span
from likeline.stats.base.failure import Failure
from likeline.stats.inference import intervals
from likeline.stats.inference.slices import ParameterSweep
from likeline.text.numbers import interval_text, number
from likeline.ui.plots.core.painter import ABOVE, BELOW, PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Key, Plot
from likeline.ui.plots.core.ticks import rounded_outwards


def _span(chart: maps.ParameterMap) -> Span:
    return rounded_outwards(chart.peak_spans()[0], 12)


def _crossings(sweep: ParameterSweep, level: float) -> list[float]:
    gap = sweep.log_likelihood - level
    at = np.flatnonzero(gap[:-1] * gap[1:] < 0)
    return list(sweep.values[at] + np.diff(sweep.values)[at] * gap[at] / (gap[at] - gap[at + 1]))


class ProfilePlot(Plot):
    title = "Profile of the log-likelihood"
    named_y_axis = True

    def __init__(self) -> None:
        super().__init__("profilePlot")
        self.pane = self.add_pane(self._draw)
        self.pane.titled = False

    def prepare(self, analysis: Analysis) -> object:
        chart = maps.chart(analysis)
        return None if isinstance(chart, Failure) else chart.cuts(_span(chart))

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        chart = maps.chart(analysis)
        if isinstance(chart, Failure):
            return " "
        if not analysis.display.best_fit:
            return "The best fit is hidden."
        if chart.fit.penalised:
            return "With a prior, a drop in ℓ makes no error bar. See Prior."
        self._top, self._level = chart.fit.log_likelihood or 0.0, level_text(analysis)
        self._drop = intervals.likelihood_drop(chart.fit, 1, analysis.pages.level)
        if not steady or self.pane.target is None:
            self.set_keys(
                [
                    Key("Profile: others refitted", self.theme.likelihood),
                    Key("Slice: others held", self.theme.muted, "dotted"),
                ]
            )
            self.pane.name(Labels(x=chart.names[0], y="ℓ − peak"))
            self.pane.aim(_span(chart), (-2.3 * self._drop, 0.3 * self._drop))
        assert self.pane.target is not None
        self._profile, self._slice = chart.cuts(self.pane.target[0])
        self.interval = _crossings(self._profile, self._top - self._drop)
        return None

    def describe(self) -> str:
        ends = " and ".join(number(value, 3) for value in self.interval) or "no value in view"
        return f"The profiled log-likelihood falls by {self._drop:.2f} at {ends}."

    def _draw(self, painter: PlotPainter) -> None:
        style, level = painter.style, painter.y.pixel(-self._drop)
        for sweep, colour in ((self._slice, style.muted), (self._profile, style.likelihood)):
            heights = painter.y.pixel(sweep.log_likelihood - self._top)
            painter.curve(
                painter.x.pixel(sweep.values),
                heights,
                colour,
                2.2,
                dash="dotted" if sweep is self._slice else "solid",
            )
        painter.horizontal(level, style.foreground, 1, 0.5)
        painter.label(painter.x.start, level, f"drop {self._drop:.2f}", style.foreground, [(0, 1)])
        if len(self.interval) >= 2:
            low, high = self.interval[0], self.interval[-1]
            ends = painter.x.pixel(np.array([low, high]))
            painter.line((ends[0], level), (ends[1], level), style.foreground, 3)
            painter.sticks(ends, level - 0.4 * style.em, level + 0.4 * style.em, style.foreground, 2)
            text = interval_text([low, high], rough=True)
            painter.label(
                ends.mean(), level, f"{self._level}: {text}", style.foreground, BELOW + ABOVE, bold=True
            )
