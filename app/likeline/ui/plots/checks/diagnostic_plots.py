"""Do the residuals look like the assumed noise? A histogram under its density, and a Q–Q plot."""

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.stats.base.dataset import Array
from likeline.stats.inference import diagnostics
from likeline.stats.noise.registry import GAUSSIAN
from likeline.text.numbers import number
from likeline.ui.plots.core import markers
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot, no_fit
from likeline.ui.plots.core.ticks import padded, rounded_outwards

_RANKS = 2000


@part(Cost.PER_POINT)
def _quantiles(analysis: Analysis) -> tuple[Array, Array] | None:
    return diagnostics.qq(analysis.fit, _RANKS) if analysis.fit else None


class QuantilesPlot(Plot):
    """A plot of the sorted standardised residuals. With large data they are kept through a drag."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.pane = self.add_pane(self._draw)
        self.quantiles: tuple[Array, Array] | None = None

    def prepare(self, analysis: Analysis) -> tuple[Array, Array] | None:
        return _quantiles(analysis) if analysis.shown_fit else None

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        fit = analysis.shown_fit
        if fit is None or fit.log_likelihood is None or not fit.n:
            self.quantiles = None
            return "This appears once there is some scatter around the fit." if fit else no_fit(analysis)
        self.quantiles = self.prepare(analysis) or (self.quantiles if steady else None)
        if self.quantiles is None:
            return "Working…"
        if not steady or self.pane.target is None:
            unit = (
                "Quantile residual"
                if fit.noise.discrete
                else f"Residual, in units of {fit.noise.scale_symbol}"
            )
            self._frame(*self.quantiles, unit, "Gaussian" if fit.noise.discrete else fit.noise.title)
        return None

    def _frame(self, expected: Array, seen: Array, unit: str, noise: str) -> None:
        raise NotImplementedError

    def _draw(self, painter: PlotPainter) -> None:
        raise NotImplementedError

    def hovered(self) -> float | None:
        one = (
            markers.hovered_terms(self.analysis, self.selection)
            if self.analysis and not self.analysis.my_line
            else None
        )
        return None if one is None or one.scale is None else float(one.standardised[0])


class HistogramPlot(QuantilesPlot):
    title = "Histogram of residuals"

    def __init__(self) -> None:
        super().__init__("histogramPlot")

    def _bars(self, span: tuple[float, float]) -> tuple[Array, Array]:
        assert self.quantiles is not None
        seen = self.quantiles[1]
        counts, edges = np.histogram(seen, int(np.clip(2.2 * len(seen) ** 0.42, 7, 45)) | 1, span)
        return counts / (len(seen) * (edges[1] - edges[0])), edges

    def _density(self, x: Array) -> Array:
        assert self.analysis is not None
        noise = GAUSSIAN if self.analysis.noise.discrete else residuals.standard_noise(self.analysis)
        return np.exp(noise.log_density(x, 0.0, 1.0))

    def _frame(self, expected: Array, seen: Array, unit: str, noise: str) -> None:
        reach = (
            max(
                *map(abs, residuals.extent(seen[len(seen) // 200 : len(seen) - len(seen) // 200]) or (0.0,)),
                3.0,
            )
            * 1.05
        )
        span = rounded_outwards((-reach, reach))
        self.pane.name(Labels(f"Residuals under the {noise} density", x=unit))
        self.pane.aim(
            span,
            rounded_outwards(
                (0.0, 1.1 * max(self._bars(span)[0].max(), float(self._density(np.zeros(1))[0])))
            ),
        )

    def describe(self) -> str:
        assert self.quantiles is not None
        low, middle, high = (number(value, 2) for value in np.quantile(self.quantiles[1], [0, 0.5, 1]))
        return f"Standardised residuals run from {low} to {high}, with a median of {middle}."

    def _draw(self, painter: PlotPainter) -> None:
        assert self.pane.target is not None
        span = self.pane.target[0]
        heights, edges = self._bars(span)
        x, top, floor = painter.x.pixel(edges), painter.y.pixel(heights), painter.y.pixel(0.0)
        painter.boxes([x[:-1] + 0.5, top, np.diff(x) - 1, floor - top], painter.style.data, 0.35)
        along = np.sort(np.concatenate([sweeps.spaced(span), sweeps.spaced((-3, 3))]))
        painter.curve(*painter.pixels(along, self._density(along)), painter.style.likelihood, 2.4)
        if (at := self.hovered()) is not None:
            painter.halo(painter.x.pixel(at), floor - 8, 6)


class QqPlot(QuantilesPlot):
    title = "Q–Q plot"

    def __init__(self) -> None:
        super().__init__("qqPlot")

    def _frame(self, expected: Array, seen: Array, unit: str, noise: str) -> None:
        self.pane.name(Labels("Q–Q plot: the sorted residuals", x=f"What {noise} noise would give"))
        self.pane.aim(
            *(
                rounded_outwards(padded(residuals.extent(*both) or (-1.0, 1.0)))
                for both in ((expected,), (expected, seen))
            )
        )

    def describe(self) -> str:
        assert self.quantiles is not None
        gap = number(float(np.abs(self.quantiles[1] - self.quantiles[0]).max()), 2)
        return f"Sorted residuals against the noise’s quantiles. The furthest is {gap} from the diagonal."

    def _draw(self, painter: PlotPainter) -> None:
        assert self.quantiles is not None
        (expected, seen), ends = self.quantiles, painter.x.across(2)
        painter.curve(*painter.pixels(ends, ends), painter.style.likelihood, 2)
        if (at := self.hovered()) is not None:
            painter.halo(*painter.pixels(float(np.interp(at, seen, expected)), at), 10)
        painter.marks(
            *painter.pixels(expected, seen), painter.style.data, min(markers.dot_radius(len(seen)), 4.5)
        )
