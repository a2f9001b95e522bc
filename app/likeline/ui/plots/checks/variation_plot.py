"""R² as a picture: each point's square about the mean, or about the curve, and those squares added up."""

import math
from dataclasses import replace

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.residuals import Residuals
from likeline.text.numbers import number
from likeline.ui.plots.core import fit_lines
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.core.ticks import padded
from likeline.ui.plots.data.losses import MOST_BOXES, draw_losses, subject_colour

_MOST_POINTS = MOST_BOXES // 2  # thinning leaves up to twice as many


def squares(analysis: Analysis) -> tuple[float, float] | None:
    """Return the sums of squares about the mean, and about my line or else the best fit."""
    fit, scores = analysis.fit, analysis.subject_scores
    if fit is None or scores is None or not (fit.is_least_squares and fit.moments.variation > 0):
        return None
    return (fit.moments.variation, scores[0]) if math.isfinite(scores[0]) else None


class VariationPlot(Plot):
    def __init__(self, about_mean: bool) -> None:
        self.title = f"Squares about the {'mean' if about_mean else 'fit'}"
        super().__init__("aboutMeanPlot" if about_mean else "aboutFitPlot")
        self._about_mean = about_mean
        self.setMinimumWidth(60)
        self.pane, self.total_pane = self.add_pane(self._draw_points), self.add_pane(self._draw_total)
        for pane in self.panes:
            pane.show_x_ticks = pane.show_y_ticks = pane.gridded = False

    def _margins(self) -> tuple[float, float]:
        return (round(0.8 * self.theme.em),) * 2

    def prepare(self, analysis: Analysis) -> object:
        return squares(analysis), residuals.of_sample(analysis, _MOST_POINTS), residuals.data_extent(analysis)

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        sums, terms, fit = squares(analysis), residuals.of_sample(analysis, _MOST_POINTS), analysis.fit
        if sums is None or terms is None or fit is None:
            return " "
        self._sums = sums
        self._terms = self._from_mean(analysis, terms, fit.moments.mean) if self._about_mean else terms
        self._colour = self.theme.muted if self._about_mean else subject_colour(analysis, self.theme)
        noun = "my line" if analysis.my_line else "the line" if fit.curve.straight else "the curve"
        name = "SST" if self._about_mean else sweeps.sse_name(analysis).removeprefix("weighted ")
        self._total = f"{name} = {number(sums[not self._about_mean])}"
        if not steady or self.pane.target is None:
            self.pane.name(Labels(f"About {'the mean' if self._about_mean else noun}", self._colour))
            self.total_pane.name(Labels("Added up", self._colour))
            x, y = (
                span or (0.0, 1.0) for span in (residuals.extent(terms.across), residuals.extent(terms.y))
            )
            self.pane.aim(padded(x, 0.12), padded(y, 0.2))
            self.total_pane.aim((0.0, 1.0), (0.0, 1.0), glide=False)
        return None

    @staticmethod
    def _from_mean(analysis: Analysis, terms: Residuals, mean: float) -> Residuals:
        """Return the same points against a level line, with boxes weighted as theirs are."""
        y_error, width = analysis.points.data.y_error, np.abs(terms.y - mean)
        if y_error is not None:
            width *= (residuals.typical_y_error(analysis) / residuals.thinned(y_error, _MOST_POINTS)) ** 2
        return replace(terms, mean=np.full(len(terms.y), mean), box_width=width)

    def describe(self) -> str:
        return f"{self.title}, which add up to {self._total}."

    def _draw_points(self, painter: PlotPainter) -> None:
        analysis, terms = self.analysis, self._terms
        assert analysis is not None and analysis.subject is not None
        draw_losses(painter, terms, self._colour, boxes=True)
        if self._about_mean:
            painter.horizontal(painter.y.pixel(float(terms.mean[0])), self._colour, 2.4)
        elif len(analysis.points.data.x) == 1:
            painter.curve(*fit_lines.trace(painter, analysis.subject), self._colour, 2.4)
        radius = 3.5 if len(terms.y) < 60 else 2.2
        painter.marks(*painter.pixels(terms.across, terms.y), painter.style.data, radius)

    def _draw_total(self, painter: PlotPainter) -> None:
        """Both plots draw to one scale, on which the larger total just fits."""
        style, rect = painter.style, painter.rect
        room = max(min(rect.width() - 0.6 * style.em, rect.height() - 2.2 * style.em), 1.0)
        whole, left = (room * math.sqrt(one / max(self._sums)) for one in self._sums)
        x, floor = rect.center().x() - room / 2, rect.top() + 0.3 * style.em + room
        side = whole if self._about_mean else left
        painter.boxes([x, floor - side, side, side], self._colour, 0.3, 1.0)
        if not self._about_mean:
            corners = np.array([0, 0, whole, whole, 0]) + x, floor - np.array([0, whole, whole, 0, 0])
            painter.curve(*corners, style.muted, 1.2, dash="dashed")
            if (gain := 1 - self._sums[1] / self._sums[0]) > 0.3:
                painter.label(x + whole / 2, floor - whole, f"{gain:.0%} gone", style.muted, [(0.5, 0.0)])
        painter.text(x, floor + 1.3 * style.em, self._total, style.legible(self._colour), bold=True)
