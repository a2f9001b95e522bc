"""ℓ against SSE: one falling curve for Gaussian noise, and a cloud for any other."""

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.stats.base.failure import Failure
from likeline.stats.inference.slices import Scores
from likeline.text.numbers import number
from likeline.ui.plots.core import markers
from likeline.ui.plots.core.painter import AROUND, PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.core.ticks import padded, rounded_outwards
from likeline.ui.plots.likelihood.optima import draw_optima

Spot = tuple[float, float]  # SSE and ℓ

_SHARES = np.linspace(0, 1, 28) ** 2  # closer together at small SSE, where the curve bends


def _spot(scores: Scores | None) -> Spot | None:
    return None if scores is None else (float(scores.sse[0]), float(scores.log_likelihood[0]))


def _pixel(painter: PlotPainter, spot: Spot) -> Spot:
    return painter.x.pixel(spot[0]), painter.y.pixel(spot[1])


def _others(analysis: Analysis) -> tuple[Scores | None, Scores | None]:
    """Where the two optima part: many nearby lines, and the least-squares one."""
    fit, slices = analysis.fit, analysis.cache.slices
    if fit is None or slices is None or sweeps.one_optimum(fit):
        return None, None
    return None if fit.routes_coincide else sweeps.cloud(analysis, slices), sweeps.reference_score(analysis)


class RelationPlot(Plot):
    title = "Log-likelihood against SSE"

    def __init__(self) -> None:
        super().__init__("likelihoodVsSsePlot")
        self.pane = self.add_pane(self._draw)
        self.pane.name(Labels(self.title, x="Sum of squared errors (SSE)"))

    def prepare(self, analysis: Analysis) -> object:
        return _others(analysis), analysis.my_score

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        found = sweeps.fit_and_slices(analysis)
        if isinstance(found, Failure):
            return found.text
        self._fit = fit = found[0]
        self._cloud, reference = _others(analysis)
        self._best = (fit.sse, np.nan if fit.log_likelihood is None else fit.log_likelihood)
        self._reference, self._mine, self._trail = (
            _spot(reference),
            _spot(analysis.my_score),
            analysis.trail_scores,
        )
        if not steady or self.pane.target is None:
            self._name = sweeps.sse_name(analysis)
            self.pane.name(Labels(f"Log-likelihood against {self._name}", x=sweeps.sse_title(analysis)))
            self._frame()
        return None

    def _frame(self) -> None:
        fit, cloud = self._fit, self._cloud
        sse, levels = np.array([spot for spot in (self._best, self._reference, self._mine) if spot]).T
        least, most = residuals.extent(sse) or (0.0, 1.0)
        if cloud is None:
            span = rounded_outwards((0.0, max(3 * least, 1.12 * most) or 1.0))
            ends = sweeps.relation(fit, np.array([max(0.8 * least, span[1] / 500), span[1]]))
            others = levels[:0] if ends is None else ends
        else:
            high = max(float(np.quantile(np.nan_to_num(cloud.sse), 0.9)), 1.12 * most)
            span = rounded_outwards((max(0.0, least - 0.15 * (high - least)), high))
            others = cloud.log_likelihood[cloud.sse <= span[1]]
        self.pane.aim(span, rounded_outwards(padded(residuals.extent(levels, others) or (0.0, 1.0), 0.14)))

    def describe(self) -> str:
        shape = (
            "Every line lies on one falling curve."
            if self._fit.routes_coincide
            else "Lines scatter in a cloud."
        )
        if self.analysis and self.analysis.display.best_fit:
            return f"{shape} The best has {self._name} {number(self._best[0])} and ℓ {number(self._best[1])}."
        return shape

    def _draw(self, painter: PlotPainter) -> None:
        analysis, style = self.analysis, painter.style
        assert analysis is not None
        revealed, (first, last) = analysis.display.best_fit, painter.x.span
        # No line has an SSE below the least, so that stretch is faint.
        least = (self._reference or self._best)[0] if revealed else last
        self._draw_relation(painter, max(first, last / 400), least, style.rule, 1.5)
        self._draw_relation(painter, least, last, style.muted, 2.2)
        if self._cloud and revealed:
            painter.marks(
                painter.x.pixel(self._cloud.sse),
                painter.y.pixel(self._cloud.log_likelihood),
                style.muted,
                2.4,
                alpha=0.55,
            )
        if trail := self._trail:
            fading = np.linspace(0.25, 0.75, len(trail.sse))
            painter.marks(
                painter.x.pixel(trail.sse),
                painter.y.pixel(trail.log_likelihood),
                style.mine,
                3.2,
                alpha=fading,
            )
        one = markers.hovered_terms(analysis, self.selection)
        if one is not None and one.log_density is not None:
            sse, level = self._mine or self._best
            without = (sse - float(one.square[0]), level - float(one.log_density[0]))
            painter.glowing_line(_pixel(painter, without), _pixel(painter, (sse, level)))
            painter.label(*_pixel(painter, without), "without this point’s terms", style.foreground, AROUND)
        if revealed:
            draw_optima(
                painter,
                self._fit,
                self._name,
                _pixel(painter, self._best),
                self._reference and _pixel(painter, self._reference),
            )
        if self._mine:
            x, y = _pixel(painter, self._mine)
            painter.mark(x, y, style.mine, 6.5)
            painter.label(x, y, "my line", style.mine, AROUND, bold=True)

    def _draw_relation(
        self, painter: PlotPainter, low: float, high: float, colour: str, width: float
    ) -> None:
        sse = low + (high - low) * _SHARES
        if high > low and (levels := sweeps.relation(self._fit, sse)) is not None:
            painter.curve(painter.x.pixel(sse), painter.y.pixel(levels), colour, width)
