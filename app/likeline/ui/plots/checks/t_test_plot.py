"""The slope's t test as a picture: where t falls if the true slope is zero, and the tails beyond ours."""

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from likeline.analysis.analysis import Analysis
from likeline.stats.base.dataset import Array
from likeline.stats.inference.anova import slope_test
from likeline.text.numbers import number, p_value
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot

_REACH = 6.0


class TTestPlot(Plot):
    title = "The slope’s t test"

    def __init__(self) -> None:
        super().__init__("tTestPlot")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.pane = self.add_pane(self._draw)
        self.pane.show_y_ticks = self.pane.titled = False

    def _margins(self) -> tuple[float, float]:
        return (round(1.2 * self.theme.em),) * 2

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        if analysis.shown_fit is None or (test := slope_test(analysis.shown_fit)) is None:
            return " "
        self._test, self._letter = test, "t" if test.df else "z"
        self.pane.name(Labels(x=f"{self._letter}, if the true slope were 0"))
        self.pane.aim((-_REACH, _REACH), (0.0, 1.25), glide=False)
        return None

    def describe(self) -> str:
        size, chance = number(abs(self._test.t), 3), p_value(self._test.p_value)
        return f"The tails beyond {self._letter} = ±{size} hold {chance}."

    def _heights(self, t: Array) -> Array:
        """Return the density, as a share of its peak."""
        df = self._test.df
        return np.asarray(np.exp(-0.5 * t * t) if df is None else (1 + t * t / df) ** (-(df + 1) / 2))

    def _draw(self, painter: PlotPainter) -> None:
        style, t = painter.style, self._test.t
        tail = np.linspace(min(abs(t), _REACH), _REACH, 40)
        for along in (tail, -tail):
            x, top = painter.pixels(along, self._heights(along))
            painter.band(x, top, np.full(len(x), painter.y.start), style.least_squares, 0.6)
        whole = np.linspace(-_REACH, _REACH, 121)
        painter.curve(*painter.pixels(whole, self._heights(whole)), style.foreground, 1.8)
        text = f"your {self._letter} = {number(t, 3)}"
        if abs(t) < _REACH:
            painter.vertical(painter.x.pixel(t), style.least_squares, 2.4)
            painter.vertical(painter.x.pixel(-t), style.least_squares, 1.2, dash="dashed")
        else:
            text = f"{text} →" if t > 0 else f"← {text}"
        at = painter.x.pixel(min(max(t, -_REACH), _REACH))
        outwards_first = [(float(t < 0), 0.0), (float(t >= 0), 0.0)]  # the peak is in the middle
        painter.label(at, painter.y.end, text, style.least_squares, outwards_first, bold=True)
