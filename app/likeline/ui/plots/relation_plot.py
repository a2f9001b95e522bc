"""ℓ against SSE: one falling curve for Gaussian noise, and a cloud for any other."""

import numpy as np

from likeline.document import residuals, sweeps
from likeline.document.analysis import Analysis
from likeline.reports.numbers import number
from likeline.stats.landscape import Scores
from likeline.stats.outcome import Reason
from likeline.ui.plots import dots
from likeline.ui.plots.ink import AROUND, Ink
from likeline.ui.plots.pane import Labels
from likeline.ui.plots.plot import Plot
from likeline.ui.plots.ticks import padded, rounded_outwards


def _others(analysis: Analysis) -> tuple[Scores | None, Scores | None]:
    """Where the two optima part: many nearby lines, and the least-squares one."""
    fit, landscape = analysis.fit, analysis.fitted.landscape
    if fit is None or landscape is None or (fit.routes_coincide and fit.model.prior is None):
        return None, None
    return None if fit.routes_coincide else sweeps.cloud(analysis, landscape), sweeps.reference_score(
        analysis
    )


class RelationPlot(Plot):
    title = "Log-likelihood against sum of squared errors"

    def __init__(self) -> None:
        super().__init__("likelihoodVsSsePlot")
        self.pane = self.add_pane(self._draw)

    def prepare(self, analysis: Analysis) -> object:
        return _others(analysis), analysis.my_score

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        found = sweeps.fit_and_landscape(analysis)
        if isinstance(found, Reason):
            return " " if not steady else found.text
        fit = found[0]
        self._cloud, self._reference = _others(analysis)
        self._mine, self._trail = analysis.my_score, analysis.trail_scores
        if not steady or self.pane.target is None:
            scores = [score for score in (self._cloud, self._reference, self._mine) if score]
            sse = residuals.extent(
                np.array([fit.plain_sse]), *(score.sse for score in scores if score is not self._cloud)
            ) or (0.0, 1.0)
            typical = 0.0 if self._cloud is None else float(np.nanquantile(self._cloud.sse, 0.9))
            high = max(3 * sse[0] if self._cloud is None else typical, 1.12 * sse[1]) or 1.0
            high = 1.0 if fit.exact and self._mine is None else high
            span = rounded_outwards(
                (0.0 if self._cloud is None else max(0.0, sse[0] - 0.15 * (high - sse[0])), high)
            )
            curve = sweeps.relation(fit, np.array([max(fit.plain_sse * 0.8, span[1] / 500), span[1]]))
            levels = [score.log_likelihood[score.sse <= span[1]] for score in scores]
            levels += [
                np.array([] if fit.log_likelihood is None else [fit.log_likelihood]),
                *([] if curve is None else [curve]),
            ]
            self.pane.name(Labels("Log-likelihood against SSE", x="Sum of squared errors (SSE)"))
            self.pane.aim(span, rounded_outwards(padded(residuals.extent(*levels) or (0.0, 1.0), 0.14)))
        return None

    def describe(self) -> str:
        assert self.analysis is not None and self.analysis.fit is not None
        fit = self.analysis.fit
        shape = (
            "Every line lies on one falling curve." if fit.routes_coincide else "Lines scatter in a cloud."
        )
        if not self.analysis.scene.best_fit:
            return shape
        return f"{shape} The best has SSE {number(fit.plain_sse)} and ℓ {number(fit.log_likelihood)}."

    def _draw(self, ink: Ink) -> None:
        analysis, style = self.analysis, ink.style
        assert analysis is not None and analysis.fit is not None
        fit, revealed = analysis.fit, analysis.scene.best_fit

        def pixels(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
            return ink.x.pixel(scores.sse), ink.y.pixel(scores.log_likelihood)

        least = float(self._reference.sse[0]) if self._reference else fit.plain_sse
        for low, high, reachable in (
            ((ink.x.span[1] / 400, least, False), (least, ink.x.span[1], True))
            if revealed
            else [(ink.x.span[1] / 400, ink.x.span[1], False)]
        ):
            sse = low + (high - low) * np.linspace(0, 1, 28) ** 2
            if high > low and (levels := sweeps.relation(fit, sse)) is not None:
                # No line has an SSE below the least, so that stretch is faint.
                ink.curve(
                    ink.x.pixel(sse),
                    ink.y.pixel(levels),
                    style.muted if reachable else style.rule,
                    2.2 if reachable else 1.5,
                )
        if self._cloud and revealed:
            ink.marks(*pixels(self._cloud), style.muted, 2.4, alpha=0.55)
        if self._trail:
            ink.marks(
                *pixels(self._trail), style.mine, 3.2, alpha=np.linspace(0.25, 0.75, len(self._trail.sse))
            )
        here = (fit.plain_sse, np.nan if fit.log_likelihood is None else fit.log_likelihood)
        if revealed:
            x, y = ink.x.pixel(here[0]), ink.y.pixel(here[1])
            reference = (
                [float(v[0]) for v in pixels(self._reference)]
                if self._reference
                else (x, y)
                if fit.routes_coincide
                else None
            )
            if reference:
                ink.mark(*reference, style.least_squares, 8 if self._reference is None else 6, "diamond")
            ink.mark(x, y, style.likelihood, 4.5 if self._reference is None else 6, "diamond")
            if fit.model.prior:
                ink.label(x, y, "most probable", style.likelihood, AROUND, bold=True)
            else:
                ink.label(
                    x,
                    y,
                    "least SSE, greatest ℓ" if fit.routes_coincide else "greatest ℓ",
                    style.ink if fit.routes_coincide else style.likelihood,
                    AROUND,
                    bold=True,
                )
            if self._reference and reference:
                ink.label(*reference, "least SSE", style.least_squares, AROUND[2:] + AROUND[:2], bold=True)
        if self._mine:
            here = (float(self._mine.sse[0]), float(self._mine.log_likelihood[0]))
            ink.mark(ink.x.pixel(here[0]), ink.y.pixel(here[1]), style.mine, 6.5)
            ink.label(ink.x.pixel(here[0]), ink.y.pixel(here[1]), "my line", style.mine, AROUND, bold=True)
        one = dots.hovered_terms(analysis, self.attention)
        if one is not None and one.log_density is not None:
            end = (ink.x.pixel(here[0]), ink.y.pixel(here[1]))
            start = (
                ink.x.pixel(here[0] - float(one.residual[0] ** 2)),
                ink.y.pixel(here[1] - float(one.log_density[0])),
            )
            if np.isfinite([*start, *end]).all():
                ink.line(start, end, style.ink, 5.5)
                ink.line(start, end, style.glow, 3.5)
