"""How each standardised slope shrinks as the penalty grows."""

from dataclasses import replace

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import priors
from likeline.ui.plots.core.painter import AROUND, PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot, no_fit
from likeline.ui.plots.core.ticks import padded, rounded_outwards


class PathPlot(Plot):
    title = "Coefficient path"

    def __init__(self) -> None:
        super().__init__("pathPlot")
        self.pane = self.add_pane(self._draw)
        self.path: priors.CoefficientPath | None = None
        self._of: object = None

    def prepare(self, analysis: Analysis) -> object:
        return priors.path(analysis)

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        fit, prior = analysis.shown_fit, analysis.cache.model.prior
        if fit is None or fit.mode is None or prior is None or prior.strength is None:
            self.path = None
            return "With ridge or lasso, each slope’s path appears here." if fit else no_fit(analysis)
        # The path does not depend on λ, so a drag of its slider keeps the one that is drawn.
        of = (
            analysis.document.table,
            analysis.document.variables,
            replace(analysis.document.model, prior=None),
            prior.family,
        )
        if of != self._of or self.path is None:
            self.path, self._of = priors.path(analysis), of
        if self.path is None:
            return "The path follows when you let go." if steady else "Working…"
        self._strength, self._slopes, self._names = prior.strength, fit.mode.coefficients, fit.names[1:]
        if not steady or self.pane.target is None:
            # Barely penalised slopes of a wild polynomial are huge, so the axis follows the present ones.
            most = max(map(abs, residuals.extent(self.path.slopes.ravel()) or (1.0,)))
            reach = min(
                most,
                3
                * max(
                    np.abs(self._slopes).max(),
                    np.nanmax(np.abs(self.path.slopes[len(self.path.slopes) * 2 // 3])),
                ),
            )
            low, high = residuals.extent(self.path.slopes.ravel(), np.zeros(1)) or (0.0, 1.0)
            self.pane.name(Labels("Standardised slopes", x="Penalty (λ)", x_kind="log"))
            span = np.log10(self.path.strengths[[0, -1]])
            self.pane.aim((span[0], span[1]), rounded_outwards(padded((max(low, -reach), min(high, reach)))))
        return None

    def describe(self) -> str:
        zeros = int((self._slopes == 0).sum())
        return f"{len(self._slopes)} slopes shrink as the penalty grows; {zeros} are now exactly zero."

    def _draw(self, painter: PlotPainter) -> None:
        assert self.path is not None
        style, gap = painter.style, np.full((1, len(self._slopes)), np.nan)
        painter.horizontal(painter.y.pixel(0.0), style.rule, 1.5)
        x = np.tile(np.append(painter.x.pixel(self.path.strengths), np.nan), len(self._slopes))
        painter.curve(
            x,
            painter.y.pixel(np.vstack([self.path.slopes, gap]).T.ravel()),
            style.likelihood,
            1.0 if len(self._slopes) > 6 else 1.8,
        )
        here, heights = painter.pixels(float(self._strength), self._slopes)
        painter.vertical(here, style.prior, 2)
        painter.marks(np.full(len(heights), here), heights, style.likelihood, 4)
        if zeros := int((self._slopes == 0).sum()):
            painter.label(
                here, painter.y.end, f"{zeros} of {len(heights)} exactly zero", style.prior, AROUND, bold=True
            )
        for index in np.argsort(-np.abs(self._slopes))[:4]:
            if self._slopes[index]:
                painter.label(
                    here,
                    heights[index],
                    self._names[index][:14],
                    style.foreground,
                    [(0, 0.5), (1, 0.5)],
                    0.85,
                )
