"""Where an error bar comes from: the range over which the profiled ℓ stays near its peak."""

import numpy as np

from likeline.document import maps
from likeline.document.analysis import Analysis
from likeline.document.document import Span
from likeline.reports.numbers import digits_to_resolve, number
from likeline.stats import inference
from likeline.stats.landscape import Sweep
from likeline.stats.outcome import Reason
from likeline.ui.plots.ink import ABOVE, BELOW, Ink
from likeline.ui.plots.pane import Labels
from likeline.ui.plots.plot import Key, Plot
from likeline.ui.plots.ticks import rounded_outwards


def _span(chart: maps.Chart) -> Span:
    return rounded_outwards(chart.peak_spans()[0], 12)


def _crossings(sweep: Sweep, level: float) -> list[float]:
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
        return None if isinstance(chart, Reason) else chart.cuts(_span(chart))

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        chart = maps.chart(analysis)
        if isinstance(chart, Reason):
            return " "
        if not analysis.scene.best_fit:
            return "The best fit is hidden."
        if chart.fit.penalised:
            return "With a prior, a drop in ℓ makes no error bar. See Prior."
        self._top, self._drop = chart.fit.log_likelihood or 0.0, inference.likelihood_drop(chart.fit, 1)
        if not steady or self.pane.target is None:
            self.set_keys(
                [
                    Key("Profile: others refitted", self.look.likelihood),
                    Key("Slice: others held", self.look.muted, "dotted"),
                ]
            )
            self.pane.name(Labels(x=chart.names[0], y="ℓ below its peak"))
            self.pane.aim(_span(chart), (-2.3 * self._drop, 0.3 * self._drop))
        assert self.pane.target is not None
        self._profile, self._slice = chart.cuts(self.pane.target[0])
        self.interval = _crossings(self._profile, self._top - self._drop)
        return None

    def describe(self) -> str:
        ends = " and ".join(number(value, 3) for value in self.interval) or "no value in view"
        return f"The profiled log-likelihood falls by {self._drop:.2f} at {ends}."

    def _draw(self, ink: Ink) -> None:
        style, level = ink.style, ink.y.pixel(-self._drop)
        for sweep, colour in ((self._slice, style.muted), (self._profile, style.likelihood)):
            heights = ink.y.pixel(sweep.log_likelihood - self._top)
            ink.curve(
                ink.x.pixel(sweep.values),
                heights,
                colour,
                2.2,
                dash="dotted" if sweep is self._slice else "solid",
            )
        ink.horizontal(level, style.ink, 1, 0.5)
        ink.label(ink.x.start, level, f"drop {self._drop:.2f}", style.ink, [(0, 1)])
        if len(self.interval) >= 2:
            low, high = self.interval[0], self.interval[-1]
            ends = ink.x.pixel(np.array([low, high]))
            ink.line((ends[0], level), (ends[1], level), style.ink, 3)
            ink.sticks(ends, level - 0.4 * style.em, level + 0.4 * style.em, style.ink, 2)
            text = " to ".join(
                number(end, digits_to_resolve(end, (high - low) / 20, 2)) for end in (low, high)
            )
            ink.label(ends.mean(), level, f"95%: {text}", style.ink, BELOW + ABOVE, bold=True)
