"""SSE over ℓ on one axis, so that the valley sits exactly above the peak."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.document.document import Span
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.slices import LikelihoodSlices, ParameterSweep
from likeline.text.numbers import digits_to_resolve, number
from likeline.ui.plots.core import markers
from likeline.ui.plots.core.painter import ABOVE, AROUND, BELOW, PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.core.ticks import padded, rounded_outwards


@dataclass(frozen=True, eq=False)
class Track:
    """What one pane shows."""

    values: Array
    heights: Array
    best: tuple[float, float] | None  # the valley or the peak
    cursor: tuple[float, float] | None
    trail: tuple[Array, Array] | None = None

    def lowered(self, drop: float) -> "Track":
        """Return the track with every height less by this much."""
        best, cursor = (spot and (spot[0], spot[1] - drop) for spot in (self.best, self.cursor))
        trail = self.trail and (self.trail[0], self.trail[1] - drop)
        return Track(self.values, self.heights - drop, best, cursor, trail)


def _turning_point(values: Array, heights: Array) -> tuple[float, float] | None:
    """The lowest point of a sampled curve, from the parabola through its three lowest samples."""
    at = int(np.fmin(heights, np.inf).argmin())
    if at in (0, len(values) - 1):
        return None
    (x0, x1, x2), (y0, y1, y2) = values[at - 1 : at + 2], heights[at - 1 : at + 2]
    if min(x1 - x0, x2 - x1) > 0 and np.isfinite([y0, y1, y2]).all():
        left, right = (y1 - y0) / (x1 - x0), (y2 - y1) / (x2 - x1)
        if right > left:
            return float((x0 + x1) / 2 - left * (x2 - x0) / 2 / (right - left)), float(y1)
    return float(x1), float(y1)


class CurvesPlot(Plot):
    title = "Sum of squared errors and log-likelihood curves"

    def __init__(self) -> None:
        super().__init__("curvesPlot")
        self.sse_pane = self.add_pane(self._draw_sse)
        self.likelihood_pane = self.add_pane(self._draw_likelihood)
        self.sse_pane.show_x_ticks = False
        self.sweep: ParameterSweep | None = None
        self._peak: float | None = None  # of ℓ, while heights are measured from it

    def prepare(self, analysis: Analysis) -> object:
        found = sweeps.fit_and_slices(analysis)
        return None if isinstance(found, Failure) else _tracks(analysis, *found, _span(analysis, *found))

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        found = sweeps.fit_and_slices(analysis)
        if isinstance(found, Failure):
            return found.text
        if not (analysis.subject or (analysis.display.best_fit and steady)):
            return "The best fit is hidden. Switch on My line to try a line of your own."
        held = self.sse_pane.target if steady else None
        span = held[0] if held else _span(analysis, *found)
        self.sweep, self.sse, self.likelihood = _tracks(analysis, *found, span)
        over_scale = sweeps.over_scale(analysis)
        levels = None if over_scale else sweeps.peak_levels(analysis)
        switched, self._peak = (levels is None) != (self._peak is None), levels and levels[0]
        if self._peak is not None:
            self.likelihood = self.likelihood.lowered(self._peak)
        if switched or not held:
            name = (
                f"Noise scale ({analysis.noise.scale_symbol})"
                if over_scale
                else found[0].names[sweeps.parameter_index(analysis)]
            )
            linked = found[0].best.link.name != "identity"  # so this is not the least-squares line's SSE
            self.sse_pane.name(
                Labels(
                    "SSE of the likelihood’s own curve" if linked else sweeps.sse_title(analysis),
                    self.theme.least_squares,
                )
            )
            self.likelihood_pane.name(
                Labels("Log-likelihood (ℓ)" + ", from its peak" * bool(levels), self.theme.likelihood, name)
            )
            label = 2 * self.theme.em
            room = label / max(self.sse_pane.rect.height() - label, label)
            if levels:
                heights = _span_from_peak(self.sse, found[0], levels[1], room)
            else:
                heights = _likelihood_span(self.likelihood, found[0], over_scale, room)
            self.sse_pane.aim(span, _sse_span(self.sse, over_scale, room), glide=not switched)
            self.likelihood_pane.aim(span, heights, glide=not switched)
        return None

    def describe(self) -> str:
        name = self.likelihood_pane.labels.x
        if self.analysis and not self.analysis.display.best_fit:
            return f"The best fit is hidden. The lines that you have tried are shown by {name}."
        parts = [
            f"{what} at {name} {number(track.best[0])}."
            for what, track in (
                ("SSE is least", self.sse),
                ("The log-likelihood is greatest", self.likelihood),
            )
            if track.best
        ]
        return " ".join(parts) or f"SSE and the log-likelihood over {name}."

    def _draw_sse(self, painter: PlotPainter) -> None:
        assert self.analysis is not None
        one = None if self.steady else markers.hovered_terms(self.analysis, self.selection)
        share = None if one is None else float(one.square[0])
        self._draw_track(painter, self.sse, painter.style.least_squares, "least", share)
        if sweeps.over_scale(self.analysis) and self.sse.cursor:
            y = painter.y.pixel(self.sse.cursor[1])
            painter.label(
                painter.rect.center().x(),
                y,
                f"{sweeps.sse_name(self.analysis)} does not depend on {self.analysis.noise.scale_symbol}",
                None,
                ABOVE,
            )

    def _draw_likelihood(self, painter: PlotPainter) -> None:
        analysis = self.analysis
        assert analysis is not None and analysis.fit is not None
        one, fit = None if self.steady else markers.hovered_terms(analysis, self.selection), analysis.fit
        share = None if one is None or one.log_density is None else float(one.log_density[0])
        if (
            sweeps.over_scale(analysis)
            and fit.residual_sd
            and fit.noise.quadratic
            and analysis.shown_fit
            and not analysis.my_line
        ):
            x = painter.x.pixel(fit.residual_sd)
            painter.vertical(x, painter.style.least_squares, 1.5, dash="dotted")
            painter.label(
                x - 0.5 * painter.style.em,
                painter.y.start - 1.9 * painter.style.em,
                f"s = {number(fit.residual_sd, 3)}",
                painter.style.least_squares,
                [(0, 1), (1, 1)],
                bold=True,
            )
        self._draw_track(painter, self.likelihood, painter.style.likelihood, "greatest", share)
        if fit.log_likelihood is None and analysis.shown_fit:
            painter.label(
                painter.x.end, painter.y.end, "no maximum", painter.style.likelihood, [(1, 0)], bold=True
            )
        self._draw_cursor_grip(painter)

    def _draw_cursor_grip(self, painter: PlotPainter) -> None:
        if self.likelihood.cursor and not painter.style.for_print:
            em = painter.style.em
            x = painter.x.clamped(painter.x.pixel(self.likelihood.cursor[0]), em)
            painter.mark(x, painter.y.start - 0.8 * em, self._cursor_colour(painter), 9, "grip")

    def _cursor_colour(self, painter: PlotPainter) -> str:
        assert self.analysis is not None
        return painter.style.likelihood if sweeps.over_scale(self.analysis) else painter.style.mine

    def _draw_track(
        self, painter: PlotPainter, track: Track, colour: str, word: str, share: float | None
    ) -> None:
        analysis, style = self.analysis, painter.style
        assert analysis is not None
        over_scale = sweeps.over_scale(analysis)
        revealed = analysis.display.best_fit or over_scale  # over σ, the curve is my line's own
        moved = analysis.cache.model.scale is not None if over_scale else analysis.my_line is not None
        marked = analysis.display.best_fit or (
            over_scale and not moved
        )  # an estimated σ is in its box anyway
        if marked:
            for optimum, its_colour in (
                (self.sse.best, style.least_squares),
                (self.likelihood.best, style.likelihood),
            ):
                if optimum:
                    solid = its_colour == style.least_squares
                    painter.vertical(
                        painter.x.pixel(optimum[0]),
                        its_colour,
                        2 if solid else 1.5,
                        dash="solid" if solid else "dashed",
                    )
        if revealed:
            line_colour = style.mine if over_scale and analysis.my_line else colour
            painter.curve(*painter.pixels(track.values, track.heights), line_colour, 2.6)
        if track.trail:
            painter.marks(
                *painter.pixels(track.trail[0], track.trail[1]),
                style.mine,
                2.6,
                alpha=0.3 if revealed else 0.6,
            )
        if track.cursor and moved:
            x, y = painter.pixels(track.cursor[0], track.cursor[1])
            painter.vertical(x, self._cursor_colour(painter), 1.5)
            painter.mark(x, y, self._cursor_colour(painter), 6.5)
            height = number(track.cursor[1])
            if track is self.likelihood and self._peak is not None:  # the axis reads otherwise, so name it
                height = f"ℓ = {number(track.cursor[1] + self._peak)}"
            painter.label(
                x,
                painter.y.clamped(y),
                height,
                self._cursor_colour(painter),
                AROUND,
                bold=True,
            )
        if track.best and marked:
            x, y = painter.pixels(track.best[0], track.best[1])
            painter.mark(x, y, colour, 5.5, "diamond")
            at = number(track.best[0], digits_to_resolve(track.best[0], 1 / painter.x.per_unit, 3))
            text = f"{analysis.noise.scale_symbol}\u0302 = {at}" if over_scale else f"{word} at {at}"
            painter.label(x, y, text, colour, BELOW if word == "least" else ABOVE, bold=True)
        if share is not None and track.cursor:
            x, y = painter.pixels(track.cursor[0], track.cursor[1])
            without = painter.y.pixel(track.cursor[1] - share)
            painter.glowing_line((x, y), (x, without))
            painter.label(
                x,
                (y + without) / 2,
                f"this point: {number(share, 3)}",
                style.foreground,
                [(0, 0.5), (1, 0.5), *AROUND],
            )


def _span(analysis: Analysis, fit: Fit, slices: LikelihoodSlices) -> Span:
    if sweeps.over_scale(analysis):
        return rounded_outwards(sweeps.scale_span(analysis))
    return rounded_outwards(sweeps.parameter_span(analysis, fit, slices))


def _tracks(
    analysis: Analysis, fit: Fit, slices: LikelihoodSlices, span: Span
) -> tuple[ParameterSweep | None, Track, Track]:
    line = analysis.my_line or fit.best
    sse, known = analysis.subject_scores or (np.nan, None)
    level = np.nan if known is None else known
    if sweeps.over_scale(analysis):
        scales, heights = sweeps.scale_sweep(analysis, slices, line, span)
        here, top = analysis.subject_scale or np.nan, _turning_point(scales, -heights)
        if top and analysis.my_line:
            near, levels = sweeps.scale_sweep_near(analysis, slices, line, top[0])
            top = _turning_point(near, -levels) or top
        peak = top and ((analysis.my_line is None and sweeps.natural_scale(analysis)) or top[0], -top[1])
        return (
            None,
            Track(np.array(span), np.full(2, sse), None, (here, sse)),
            Track(scales, heights, peak, (here, level)),
        )
    index, along = sweeps.parameter_index(analysis), sweeps.sweep(analysis, fit, slices, span)
    valley, top = _turning_point(along.values, along.sse), _turning_point(along.values, -along.log_likelihood)
    unbounded = fit.model.estimates_scale and fit.penalised and sweeps.least_sse(fit) == 0
    peak = None if top is None or unbounded else (top[0], -top[1])
    if sweeps.held_line(analysis) is None and fit.model.prior is None:
        # Refitted, the curves turn where the two solvers say that they do.
        if (reference := sweeps.comparable_reference(fit)) and valley:
            valley = (float(reference.parameters[index]), valley[1])
        peak = None if fit.log_likelihood is None else (float(fit.parameters[index]), fit.log_likelihood)
    here, tried = float(line.parameters[index]), analysis.trail_scores
    trails: list[tuple[Array, Array] | None] = [None, None]
    if tried and analysis.trail is not None:
        values = fit.curve.to_parameters(analysis.trail)[:, index]
        trails = [(values, tried.sse), (values, tried.log_likelihood)]
    return (
        along,
        Track(along.values, along.sse, valley, (here, sse), trails[0]),
        Track(along.values, along.log_likelihood, peak, (here, level), trails[1]),
    )


def _heights(track: Track) -> Span:
    return residuals.extent(track.heights, np.array(track.cursor[1:] if track.cursor else [])) or (0.0, 1.0)


def _middle(values: Array) -> float:
    """np.median would load numpy's masked arrays, a twentieth of the time to launch."""
    finite = np.sort(values[np.isfinite(values)])
    return float(finite[len(finite) // 2]) if len(finite) else 0.0


def _sse_span(track: Track, over_scale: bool, room: float) -> Span:
    """`room` is what a label needs, as a share of the curve's own height."""
    low, high = _heights(track)
    if over_scale:
        return rounded_outwards((0.0, 2 * high))
    # A curve that runs away must not flatten its own valley.
    high = min(high, max(12 * _middle(track.heights), 1.1 * track.cursor[1] if track.cursor else 0.0))
    return rounded_outwards((min(0.0, low - room * (high - low)), high))


def _likelihood_span(track: Track, fit: Fit, over_scale: bool, room: float) -> Span:
    low, high = _heights(track)
    if over_scale:
        low = max(low, high - 1.1 * fit.n - 2)
        low = min(low, track.cursor[1]) if track.cursor and np.isfinite(track.cursor[1]) else low
    elif fit.log_likelihood is None:
        # The spike of an exact fit has no top, so the axis ends part of the way up.
        high = (residuals.extent(np.sort(track.heights[np.isfinite(track.heights)])[:-2]) or (low, high))[1]
    return _with_room((low, high), room)


def _with_room(span: Span, room: float) -> Span:
    return rounded_outwards((padded(span, 0.16)[0], padded(span, 1.16 * room)[1]))


def _span_from_peak(sse: Track, fit: Fit, top: float, room: float) -> Span:
    """Return the span that ℓ has with the scale estimated, less its peak `top`. No fixed σ changes it."""
    least, most = _heights(sse)
    depth = fit.n / 2 * math.log(most / least) if most > least > 0 else fit.n
    low, high = _with_room((top - depth, top), room)
    return low - top, high - top
