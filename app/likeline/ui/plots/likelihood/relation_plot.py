"""ℓ against SSE: one falling curve for Gaussian noise, and a cloud for any other."""

from typing import Any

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
        self._levels: tuple[float, float] | None = None

    def prepare(self, analysis: Analysis) -> object:
        return _others(analysis), analysis.my_score

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        found = sweeps.fit_and_slices(analysis)
        if isinstance(found, Failure):
            return found.text
        if not (analysis.subject or analysis.display.best_fit):
            return "Each line that you try will be a dot here."
        self._fit = fit = found[0]
        levels = sweeps.peak_levels(analysis)
        switched, self._levels = (levels is None) != (self._levels is None), levels
        self._cloud, reference = _others(analysis)
        self._best = (fit.sse, np.nan if fit.log_likelihood is None else fit.log_likelihood)
        self._reference, self._mine, self._trail = (
            _spot(reference),
            _spot(analysis.my_score),
            analysis.trail_scores,
        )
        if switched or not steady or self.pane.target is None:
            self._name = sweeps.sse_name(analysis)
            self.pane.name(
                Labels(
                    f"{'ℓ from its peak' if levels else 'Log-likelihood'} against {self._name}",
                    x=sweeps.sse_title(analysis),
                )
            )
            self._frame(analysis, glide=not switched)
        return None

    def _frame(self, analysis: Analysis, *, glide: bool) -> None:
        fit, cloud = self._fit, self._cloud
        known = (self._best, self._reference) if analysis.display.best_fit else ()
        sse, levels = np.array([spot for spot in (*known, self._mine) if spot] or [(1.0, 0.0)]).T
        least, most = residuals.extent(sse) or (0.0, 1.0)
        if cloud is None or not known:
            span = rounded_outwards((0.0, max(3 * least * bool(known), 1.12 * most) or 1.0))
            ends = np.array([max(0.8 * least if known else span[1] / 20, span[1] / 500), span[1]])
            related = sweeps.relation(fit, ends)
            others = levels[:0] if related is None else related
        else:
            high = max(float(np.quantile(np.nan_to_num(cloud.sse), 0.9)), 1.12 * most)
            span = rounded_outwards((max(0.0, least - 0.15 * (high - least)), high))
            ends, others = np.array(span), cloud.log_likelihood[cloud.sse <= span[1]]
        top = 0.0
        if self._levels:  # framed as with the scale estimated, so that moving σ tilts the line
            top = self._levels[1]
            levels, others = levels[:0], top - fit.n / 2 * np.log(np.fmax(ends, 0.8 * least) / least)
        low, high = rounded_outwards(padded(residuals.extent(levels, others) or (0.0, 1.0), 0.14))
        self.pane.aim(span, (low - top, high - top), glide=glide)

    def _height(self, painter: PlotPainter, levels: Any) -> Any:
        return painter.y.pixel(levels - (self._levels[0] if self._levels else 0.0))

    def _pixel(self, painter: PlotPainter, spot: Spot) -> Spot:
        return painter.x.pixel(spot[0]), self._height(painter, spot[1])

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
                self._height(painter, self._cloud.log_likelihood),
                style.muted,
                2.4,
                alpha=0.55,
            )
        if trail := self._trail:
            fading = np.linspace(0.25, 0.75, len(trail.sse))
            painter.marks(
                painter.x.pixel(trail.sse),
                self._height(painter, trail.log_likelihood),
                style.mine,
                3.2,
                alpha=fading,
            )
        one = None if self.steady else markers.hovered_terms(analysis, self.selection)
        if one is not None and one.log_density is not None:
            sse, level = self._mine or self._best
            without = (sse - float(one.square[0]), level - float(one.log_density[0]))
            painter.glowing_line(self._pixel(painter, without), self._pixel(painter, (sse, level)))
            painter.label(
                *self._pixel(painter, without), "without this point’s terms", style.foreground, AROUND
            )
        if revealed:
            draw_optima(
                painter,
                self._fit,
                self._name,
                self._pixel(painter, self._best),
                self._reference and self._pixel(painter, self._reference),
            )
        if self._mine:
            x, y = self._pixel(painter, self._mine)
            painter.mark(x, y, style.mine, 6.5)
            painter.label(x, y, "my line", style.mine, AROUND, bold=True)

    def _draw_relation(
        self, painter: PlotPainter, low: float, high: float, colour: str, width: float
    ) -> None:
        sse = low + (high - low) * _SHARES
        if high > low and (levels := sweeps.relation(self._fit, sse)) is not None:
            painter.curve(painter.x.pixel(sse), self._height(painter, levels), colour, width)
