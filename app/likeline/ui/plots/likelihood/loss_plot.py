"""The noise density above its negative log, with the residuals on both and the Gaussian beside them."""

from dataclasses import dataclass

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.residuals import Residuals
from likeline.document.document import Span
from likeline.stats.base.dataset import Array
from likeline.stats.noise.base import Noise
from likeline.stats.noise.families import StandardisedNoise
from likeline.stats.noise.registry import GAUSSIAN
from likeline.ui.plots.core import markers
from likeline.ui.plots.core.painter import AROUND, PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Key, Plot
from likeline.ui.plots.core.ticks import rounded_outwards

_MOST_DOTS = 300
_MOST_OUTCOMES = 3


@dataclass(frozen=True, eq=False)
class Spots:
    """Places on the two panes."""

    x: Array
    density: Array
    loss: Array


def _spots(noise: Noise | StandardisedNoise, x: Array, y: Array, mean: Array, scale: float) -> Spots:
    with np.errstate(all="ignore"):
        return Spots(x, np.exp(noise.log_density(y, mean, scale)), noise.loss(y, mean, scale))


def _of_points(analysis: Analysis, terms: Residuals) -> Spots:
    """Continuous noise is shown in units of its scale; counts and classes, against the prediction."""
    noise = residuals.standard_noise(analysis)
    if analysis.noise.discrete:
        return _spots(terms.noise_of(analysis.noise), terms.mean, terms.y, terms.mean, 1.0)
    z = terms.standardised
    return _spots(noise, z, z, np.zeros(len(z)), 1.0)


def _outcome(terms: Residuals, index: int) -> str:
    y, trials = terms.y[index], terms.trials
    return f"y = {y:g}" if trials is None else f"{y * trials[index]:.0f} of {trials[index]:.0f}"


class LossPlot(Plot):
    title = "Density and loss"

    def __init__(self) -> None:
        super().__init__("lossPlot")
        self.density_pane, self.loss_pane = self.add_pane(self._draw_density), self.add_pane(self._draw_loss)
        self.density_pane.show_x_ticks = False

    def prepare(self, analysis: Analysis) -> object:
        return residuals.of_sample(analysis, _MOST_DOTS)

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        noise, terms, fit = analysis.noise, residuals.of_sample(analysis, _MOST_DOTS), analysis.fit
        if terms is None or terms.log_density is None or fit is None or not len(terms.y):
            return "This appears once there is a line with some scatter around it."
        self._points = _of_points(analysis, terms)
        moves = not steady or self.density_pane.target is None
        span = self._span(noise) if moves or self.density_pane.target is None else self.density_pane.target[0]
        x, scatter = sweeps.spaced(span), np.sqrt(fit.sse / fit.n)
        if noise.discrete:
            x = np.clip(x, span[1] * 1e-3, span[1] * (1 - 1e-3))
            seen = np.unique(terms.y, return_index=True)[1]
            shown = seen[
                np.unique(np.linspace(0, len(seen) - 1, _MOST_OUTCOMES).round().astype(int))
            ].tolist()
            outcomes = terms.y[shown]
            self._curves = [
                (_outcome(terms, index), _spots(terms.noise_of(noise, index), x, np.full(len(x), y), x, 1.0))
                for index, y in zip(shown, outcomes, strict=True)
            ]
            self._gaussians = [_spots(GAUSSIAN, x, np.full(len(x), y), x, scatter) for y in outcomes]
        else:
            standard = residuals.standard_noise(analysis)
            x = np.sort(np.concatenate([x, np.clip(residuals.bell(standard)[0], *span)]))
            self._curves = [("", _spots(standard, x, x, np.zeros(len(x)), 1.0))]
            self._gaussians = [] if noise.quadratic else [_spots(GAUSSIAN, x, x, np.zeros(len(x)), 1.0)]
        if moves:
            self._frame(noise, span)
        return None

    def _span(self, noise: Noise) -> Span:
        reach = max(map(abs, residuals.extent(self._points.x) or (1.0,)))
        if noise.discrete:
            return (0.0, 1.0) if residuals.is_yes_no(noise) else rounded_outwards((0.0, 1.25 * reach))
        return rounded_outwards((-max(1.15 * reach, 3.5), max(1.15 * reach, 3.5)))

    def _frame(self, noise: Noise, span: Span) -> None:
        style = self.theme
        self.set_keys(
            [
                Key(noise.title, style.likelihood),
                *[Key("Gaussian, to compare", style.least_squares, "dashed")] * bool(self._gaussians),
            ]
        )
        name = "Predicted mean (μ)" if noise.discrete else f"Residual, in units of {noise.scale_symbol}"
        self.density_pane.name(
            Labels("Probability of what was seen" if noise.discrete else "Density of the noise")
        )
        self.loss_pane.name(Labels("Its negative log: the loss", x=name))
        peak = max(float(np.nanmax(spots.density)) for _, spots in self._curves)
        peak = max(peak, 0.4)  # the Gaussian's
        cost = max((residuals.extent(self._points.loss) or (0.0, 1.0))[1] * 1.3, 3.0)
        self.density_pane.aim(span, rounded_outwards((-0.04 * peak, 1.12 * peak)))
        self.loss_pane.aim(span, rounded_outwards((-0.04 * cost, cost)))

    def describe(self) -> str:
        assert self.analysis is not None
        return self.analysis.noise.story.moral

    def _draw_density(self, painter: PlotPainter) -> None:
        self._draw(painter, "density")

    def _draw_loss(self, painter: PlotPainter) -> None:
        self._draw(painter, "loss")

    def _draw(self, painter: PlotPainter, height: str) -> None:
        analysis, style = self.analysis, painter.style
        assert analysis is not None

        def pixels(spots: Spots) -> tuple[Array, Array]:
            return painter.pixels(spots.x, getattr(spots, height))

        for spots in self._gaussians if height == "loss" or not analysis.noise.discrete else ():
            painter.curve(*pixels(spots), style.least_squares, 1.8, dash="dashed")
        for name, spots in self._curves:
            x, y = pixels(spots)
            painter.curve(x, y, style.likelihood, 2.4)
            if name and height == "density":
                painter.label(x[np.nanargmin(y)], np.nanmin(y), name, style.likelihood, AROUND)
        one = markers.hovered_terms(analysis, self.selection)
        if one is not None and one.log_density is not None:
            x, y = pixels(_of_points(analysis, one))
            painter.halo(x[0], y[0], 10)
        painter.marks(*pixels(self._points), style.data, min(markers.dot_radius(len(self._points.x)), 4.5))
