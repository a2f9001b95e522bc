"""The likelihood map: ℓ over two parameters, with the contours of SSE or of a prior on top."""

import numpy as np

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import maps, optimiser_path
from likeline.document.document import Span
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.text.numbers import number
from likeline.ui.plots.core.painter import AROUND, PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Key, Plot
from likeline.ui.plots.core.ticks import rounded_outwards
from likeline.ui.plots.likelihood.contours import contour_lines, draw_contours, draw_shading
from likeline.ui.plots.likelihood.optima import draw_optima

_PRIOR_DROPS = (0.3, 1.14, 3.0)
_MOST_STRETCH = 8


def _top(heights: Array) -> float:
    finite = heights[np.isfinite(heights)]
    return float(finite.max()) if len(finite) else 0.0


def _to_one_scale(x: Span, y: Span, aspect: float) -> tuple[Span, Span]:
    """Return the spans with one widened so that a unit is as long on both axes, unless that hides the valley.

    Only then is the steepest way down seen to cross the contours at right angles.
    """
    stretch = aspect * (y[1] - y[0]) / (x[1] - x[0])
    if not 1 / _MOST_STRETCH < stretch < _MOST_STRETCH:
        return x, y

    def widened(span: Span, factor: float) -> Span:
        more = (span[1] - span[0]) * (max(factor, 1.0) - 1) / 2
        return span[0] - more, span[1] + more

    return widened(x, stretch), widened(y, 1 / stretch)


class MapPlot(Plot):
    title = "Likelihood map"
    named_y_axis = True

    def __init__(self, name: str = "mapPlot", *, with_path: bool = False) -> None:
        super().__init__(name)
        self.pane = self.add_pane(self._draw)
        self.pane.titled = False
        self._with_path = with_path
        self._aspect = 1.0  # of the pane, kept here because a worker must not ask the widget
        self.chart: maps.ParameterMap | None = None
        self.walk: optimiser_path.OptimiserProgress | None = None
        self._traced: maps.MapGrid | None = None
        self._squares: maps.MapGrid | None = None

    def _walk(self, analysis: Analysis) -> optimiser_path.OptimiserProgress | None:
        # While the data changes under it, the path would have to be retraced in every frame.
        found = (
            optimiser_path.walk(analysis)
            if self._with_path and analysis.cache.final and analysis.my_line
            else None
        )
        return found if isinstance(found, optimiser_path.OptimiserProgress) else None

    def _spans(
        self, chart: maps.ParameterMap, walk: optimiser_path.OptimiserProgress | None
    ) -> tuple[Span, Span]:
        """A walk is framed on where it began, so that a diverging path flies off the map."""
        x, y = chart.spans(None if walk is None else walk.thetas[0])
        x, y = rounded_outwards(x, 12), rounded_outwards(y, 12)
        return _to_one_scale(x, y, self._aspect) if self._with_path else (x, y)

    @staticmethod
    def _terrains(chart: maps.ParameterMap, x: Span, y: Span) -> tuple[maps.MapGrid, maps.MapGrid]:
        """For ℓ, and for SSE."""
        near = chart.close_up(x, y)
        return near or chart.terrain(x, y), near if near and chart.fit.routes_coincide else chart.terrain(
            x, y
        )

    def prepare(self, analysis: Analysis) -> object:
        chart = maps.chart(analysis)
        return (
            None
            if isinstance(chart, Failure)
            else self._terrains(chart, *self._spans(chart, self._walk(analysis)))
        )

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        chart = maps.chart(analysis)
        if isinstance(chart, Failure):
            self.chart = None
            return chart.text
        self.chart, self.walk = chart, self._walk(analysis)
        if not steady or self.pane.target is None:
            self.pane.name(Labels(x=chart.names[0], y=chart.names[1]))
            self._aspect = max(self.pane.rect.width(), 1) / max(self.pane.rect.height(), 1)
            self.pane.aim(*self._spans(chart, self.walk))
            self.set_keys(self._legend_keys(chart))
            self._needle = chart.is_needle
        assert self.pane.target is not None
        terrain, squares = self._terrains(chart, *self.pane.target)
        if (terrain, squares) != (self._traced, self._squares):
            self._traced, self._squares = terrain, squares
            self._trace(chart, terrain, squares)
        return None

    def _legend_keys(self, chart: maps.ParameterMap) -> list[Key]:
        style = self.theme
        if chart.fit.penalised:
            return [
                Key("Likelihood", style.likelihood, "dashed"),
                Key("Prior", style.prior),
                Key("Posterior, sliced at the MAP" if chart.through else "Posterior", style.foreground),
            ]
        kind = "slice" if chart.through else "profile" if len(chart.fit.names) > 2 else ""
        return [
            Key(f"ℓ {kind}".strip() + ", bluer is likelier", style.likelihood, "dashed"),
            Key(sweeps.sse_name(chart.analysis), style.least_squares),
        ]

    def _trace(self, chart: maps.ParameterMap, terrain: maps.MapGrid, squares: maps.MapGrid) -> None:
        grid, fit, drops = terrain.grid, chart.fit, chart.drops()
        on_map = chart.through is None and not fit.penalised
        top = fit.log_likelihood if on_map and fit.log_likelihood is not None else _top(grid.log_likelihood)
        self.likelihood_contours = (
            contour_lines(terrain, grid.log_likelihood, [top - drop for drop in drops]) if fit.n else []
        )
        self._sse, self._prior, self._posterior = [], [], []
        fall = top - grid.log_likelihood
        if grid.log_prior is None and self.steady and on_map and fit.is_least_squares and squares is terrain:
            self._sse = self.likelihood_contours  # the same lines, which a drag need not trace twice
        elif grid.log_prior is None:
            least = maps.least_sse_on(chart, squares.grid)
            self._sse = contour_lines(squares, squares.grid.sse, chart.sse_levels(least))
        else:
            posterior = grid.log_likelihood + grid.log_prior
            fall = _top(posterior) - posterior
            self._prior = contour_lines(
                terrain, grid.log_prior, [_top(grid.log_prior) - drop for drop in _PRIOR_DROPS]
            )
            self._posterior = contour_lines(terrain, fall, drops[:2])
        with np.errstate(all="ignore"):
            strength = (1 + np.maximum(fall, 0) / drops[1]) ** -1.3
        if terrain.tilt.any():  # a close-up must fade out before its edges
            edge = max(_top(strength[[0, -1]]), _top(strength[:, [0, -1]]))
            strength = (strength - edge) / max(1 - edge, 1e-9)
        self._strength = strength
        # Only a profile's contours are confidence regions.
        self._names = [
            "≈ " * grid.sketchy + (f"{level:.0%}" if on_map else f"ℓ − {drop:.1f}")
            for level, drop in zip(maps.LEVELS, drops, strict=True)
        ]

    def describe(self) -> str:
        assert self.chart is not None
        names, (x, y) = self.chart.names, self.chart.locate(self.chart.fit.best.theta)
        where = (
            f" The peak is at {number(x)} and {number(y)}." if self.chart.analysis.display.best_fit else ""
        )
        return f"The log-likelihood over {names[0]} and {names[1]}.{where}"

    def pixels(self, thetas: Array) -> tuple[Array, Array]:
        assert self.chart is not None
        places = self.chart.locate(np.atleast_2d(thetas))
        return self.pane.x.pixel(places[:, 0]), self.pane.y.pixel(places[:, 1])

    def _pixel(self, line: FittedCurve) -> tuple[float, float]:
        x, y = self.pixels(line.theta)
        return float(x[0]), float(y[0])

    def _draw(self, painter: PlotPainter) -> None:
        chart, analysis, style = self.chart, self.analysis, painter.style
        assert chart is not None and analysis is not None and self._traced is not None
        if analysis.display.best_fit:
            self._draw_terrain(painter, chart, self._traced)
        if self.walk is not None and len(self.walk.thetas) > 1:
            self._draw_walk(painter, self.walk)
        elif analysis.trail is not None:
            painter.marks(*self.pixels(analysis.trail), style.mine, 2.6, alpha=0.4)
        if analysis.display.best_fit:
            other = chart.reference()
            draw_optima(
                painter,
                chart.fit,
                sweeps.sse_name(chart.analysis),
                self._pixel(chart.fit.best),
                self._pixel(other) if other else self._lowest_cell(painter),
            )
        if analysis.my_line:
            x, y = self._pixel(analysis.my_line)
            name = "my line" if painter.rect.contains(x, y) else "my line is off the map"
            x, y = painter.x.clamped(x, 6), painter.y.clamped(y, 6)
            painter.mark(x, y, style.mine, 8)
            painter.mark(x, y, style.paper, 2.6)
            painter.label(x, y, name, style.mine, AROUND, bold=True)

    def _lowest_cell(self, painter: PlotPainter) -> tuple[float, float] | None:
        """With a link no solver looks for the least SSE of this curve, so the map's own is marked."""
        terrain = self._squares
        if terrain is None or terrain.grid.log_prior is not None:
            return None
        row, column = np.unravel_index(
            np.nan_to_num(terrain.grid.sse, nan=np.inf).argmin(), terrain.grid.sse.shape
        )
        inside = 0 < row < len(terrain.ys) - 1 and 0 < column < len(terrain.xs) - 1
        return (
            (painter.x.pixel(terrain.xs[column]), painter.y.pixel(terrain.ys[row] + terrain.tilt[column]))
            if inside
            else None
        )

    def _draw_terrain(self, painter: PlotPainter, chart: maps.ParameterMap, terrain: maps.MapGrid) -> None:
        style, fit = painter.style, chart.fit
        draw_shading(painter, terrain, self._strength)
        draw_contours(painter, self._sse, style.least_squares, 1.8)
        draw_contours(painter, self._prior, style.prior, 1.6)
        draw_contours(painter, self.likelihood_contours, style.likelihood, 1.8, "dashed")
        draw_contours(painter, self._posterior, style.foreground, 1.6)
        if self._needle and 0 in chart.pair and fit.curve.has_intercept and not chart.centred:
            painter.label(painter.x.end, painter.y.end, "Centre x widens this valley", None, [(1, 0)])
        named = (
            () if fit.penalised or self._with_path else self.likelihood_contours
        )  # names would hide a path
        for name, line in zip(self._names, named, strict=False):
            x, y = painter.pixels(line[:, 0], line[:, 1])
            inside = np.flatnonzero(painter.x.shows(x, -20) & painter.y.shows(y, -8))
            if len(inside):
                at = inside[np.argmax(x[inside] + y[inside])]
                painter.label(x[at], y[at], name, style.likelihood, [(0.5, 0.5)], 0.85)

    def _draw_walk(self, painter: PlotPainter, walk: optimiser_path.OptimiserProgress) -> None:
        x, y = self.pixels(walk.thetas)
        painter.curve(x, y, painter.style.mine, 2.6)
        painter.marks(x, y, painter.style.mine, 3.2)
        if walk.twin is not None:
            painter.curve(*self.pixels(walk.twin[:200]), painter.style.foreground, 1.8, dash="dotted")
        painter.label(x[0], y[0], "start", painter.style.mine, AROUND)
