"""ℓ, SSE and any prior over two parameters."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.document import Span
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import intervals
from likeline.stats.inference.slices import LikelihoodGrid, LikelihoodSlices, ParameterSweep
from likeline.stats.model.fitted_curve import FittedCurve

LEVELS = (0.68, 0.95, 0.99)
_STEPS = np.linspace(0, 1, 44)
_MOST_RATIO = 12  # of a fixed scale to the likeliest, either way; past it the axes follow the contours
_MARGIN = 1.25
_FEWEST_CELLS = 1.3  # across one standard error of the valley
_FURTHEST = 0.7  # how far the map grows, in its own widths, to take in a line


@dataclass(frozen=True, eq=False)
class MapGrid:
    """Cell (row, column) is at xs[column], ys[row] + tilt[column]."""

    xs: Array
    ys: Array
    tilt: Array
    grid: LikelihoodGrid


@dataclass(frozen=True, eq=False)
class ParameterMap:
    """The map's two parameters, and how candidates are placed on it."""

    analysis: Analysis
    fit: Fit
    slices: LikelihoodSlices
    pair: tuple[int, int]
    centred: bool
    through: FittedCurve | None  # set for a slice, where the other parameters are held

    @property
    def names(self) -> tuple[str, str]:
        names = list(self.fit.names)
        if self.centred:
            names[0] = "height at the mean x"
        return names[self.pair[0]], names[self.pair[1]]

    @property
    def is_needle(self) -> bool:
        return self.through is None and _crest(self)[1] < 0.12

    def locate(self, thetas: Array) -> Array:
        return self.slices.coordinates(thetas, self.centred)[..., list(self.pair)]

    def line_at(self, x: float, y: float) -> FittedCurve | None:
        theta = self.slices.theta_at(self.pair, (x, y), through=self.through, centred=self.centred)
        return self.fit.best.with_theta(theta) if np.isfinite(theta).all() else None

    def reference(self) -> FittedCurve | None:
        """The other optimum: without the prior if there is one, else least squares."""
        if not self.fit.penalised:
            return sweeps.comparable_reference(self.fit)
        return self.fit.maximum_likelihood if self.through is None else None  # it is not in the slice

    def drops(self) -> list[float]:
        return [intervals.likelihood_drop(self.fit, 2, level) for level in LEVELS]

    def sse_levels(self, least: float) -> list[float]:
        """The SSE along the contours that Gaussian noise would give, so that the two sets can coincide."""
        fit = self.fit
        if fit.model.scale is not None and fit.routes_coincide:
            return [least + 2 * drop * fit.model.scale**2 for drop in self.drops()]
        return [least * math.exp(min(2 * drop / max(fit.n, 1), 50)) for drop in self.drops()]

    def _reaches(self) -> Array:
        held = self.through is not None
        reaches = np.array(
            [self.slices.error_scale(index, held=held, centred=self.centred) for index in self.pair]
        )
        reaches *= 1.6 if held else 1.0  # on a slice, each of the two still frees the other
        return reaches

    def peak_spans(self) -> tuple[Span, Span]:
        """Room for the outer contour."""
        fit, drop = self.fit, self.drops()[-1]
        radius = math.sqrt(fit.residual_df * math.expm1(min(2 * drop / fit.n, 6)) if fit.uses_t else 2 * drop)
        return self._spans_within(radius)

    def _spans_within(self, radius: float) -> tuple[Span, Span]:
        """Return the spans that reach this many standard errors from the peak, and a margin more."""
        (x, y), (across, up) = (
            self.locate((self.through or self.fit.best).theta),
            self._reaches() * radius * _MARGIN,
        )
        return (float(x - across), float(x + across)), (float(y - up), float(y + up))

    def _still_spans(self) -> tuple[Span, Span]:
        """Return `peak_spans` as if the scale were estimated, so that moving it leaves the axes still."""
        fit, ratio = self.fit, sweeps.scale_ratio(self.analysis)
        if not ratio or fit.penalised or fit.residual_df < 1:
            return self.peak_spans()
        radius = math.sqrt(2 * self.drops()[-1])
        if fit.is_least_squares:  # the F region, in standard errors at the likeliest σ
            radius = math.sqrt(fit.n * math.expm1(min(radius**2 / fit.residual_df, 6)))
        return self._spans_within(radius / min(max(ratio, 1 / _MOST_RATIO), _MOST_RATIO))

    def spans(self, start: Array | None = None) -> tuple[Span, Span]:
        """Room too for the other optimum and my line, within reason; or for all of a walk from `start`."""
        fit, (low, high) = self.fit, np.array(self._still_spans()).T
        lines = (fit.best, self.reference(), self.analysis.my_line if start is None else None)
        places = self.locate(np.array([line.theta for line in lines if line is not None]))
        places = np.clip(places, low - _FURTHEST * (high - low), high + _FURTHEST * (high - low))
        if start is not None:
            places = np.vstack([places, self.locate(start)])
        if fit.penalised:  # a prior is centred on zero; the free intercept has none
            free = [index == 0 and fit.log_evidence is None for index in self.pair]
            places = np.vstack([places, np.where(free, places[0], 0.0)])
        room = np.maximum(0.17 * (high - low), 0.15 * np.ptp(places, axis=0))
        low, high = np.fmin(low, places.min(axis=0) - room), np.fmax(high, places.max(axis=0) + room)
        x, y = (
            sweeps.off_centre(self.analysis, (float(low[axis]), float(high[axis])), axis) for axis in (0, 1)
        )
        return x, y

    def terrain(self, x: Span, y: Span, slope: float = 0.0) -> MapGrid:
        return _terrain(self.analysis, self.slices, self.pair, self.centred, self.through, x, y, slope)

    def close_up(self, x: Span, y: Span) -> MapGrid | None:
        """A finer grid laid along the peak, where one over the whole map would miss its contours."""
        if self.through is not None or self.fit.penalised:
            return None
        (slope, thinness), (across, up) = _crest(self), self._reaches()
        if min(across / (x[1] - x[0]), up * thinness / (y[1] - y[0])) * len(_STEPS) >= _FEWEST_CELLS:
            return None
        middle, half = (function(self.peak_spans(), axis=1) for function in (np.mean, np.ptp))
        half = half * (
            0.8,
            0.9 * thinness if self.fit.curve.linear else 0.9 * max(thinness, min(3 * thinness, 0.5)),
        )
        return self.terrain(
            (middle[0] - half[0], middle[0] + half[0]), (middle[1] - half[1], middle[1] + half[1]), slope
        )

    def cuts(self, span: Span) -> tuple[ParameterSweep, ParameterSweep]:
        """Through the peak along the map's first parameter: the profile, and the slice."""
        index, peak = self.pair[0], self.locate(self.fit.best.theta)[0]
        values = np.sort(np.append(sweeps.spaced(span), np.clip(peak, *span)))
        profile, held = (
            _cut(self.analysis, self.slices, index, self.centred, through, values)
            for through in (None, self.fit.best)
        )
        return profile, held


@part(Cost.DRAFTED)
def _terrain(
    analysis: Analysis,
    slices: LikelihoodSlices,
    pair: tuple[int, int],
    centred: bool,
    through: FittedCurve | None,
    x: Span,
    y: Span,
    slope: float,
) -> MapGrid:
    xs, ys = x[0] + _STEPS * (x[1] - x[0]), y[0] + _STEPS * (y[1] - y[0])
    draft, cancel = analysis.draft, analysis.cancel
    grid = slices.grid(
        pair, xs, ys, through=through, draft=draft, centred=centred, slope=slope, cancel=cancel
    )
    return MapGrid(xs, ys, slope * (xs - xs.mean()), grid)


@part(Cost.DRAFTED)
def _cut(
    analysis: Analysis,
    slices: LikelihoodSlices,
    index: int,
    centred: bool,
    through: FittedCurve | None,
    values: Array,
) -> ParameterSweep:
    draft, cancel = analysis.draft, analysis.cancel
    return slices.sweep(index, values, through=through, draft=draft, centred=centred, cancel=cancel)


def least_sse_on(chart: ParameterMap, grid: LikelihoodGrid) -> float:
    """The bottom of the SSE valley, which may lie between the cells."""
    known = sweeps.least_sse(chart.fit) if chart.through is None and chart.reference() else None
    return known or float(np.nan_to_num(grid.sse, nan=np.inf).min())


def _crest(chart: ParameterMap) -> tuple[float, float]:
    """The slope of the valley on the map, and its thickness as a share of its extent."""
    origin = np.zeros(len(chart.fit.names))
    across, up = (chart.locate(chart.fit.covariance_root.T) - chart.locate(origin)).T
    with np.errstate(all="ignore"):
        slope = (across @ up) / (across @ across)
        thinness = np.linalg.norm(up - slope * across) / np.linalg.norm(up)
    return (float(slope), float(thinness)) if np.isfinite(slope + thinness) and thinness > 0 else (0.0, 1.0)


def chart(analysis: Analysis) -> ParameterMap | Failure:
    found = sweeps.fit_and_slices(analysis)
    if isinstance(found, Failure):
        return found
    (fit, slices), pages = found, analysis.pages
    count = len(fit.names)
    if count < 2:
        return Failure("A map needs two parameters, and this curve has only one. See Curves.")
    if fit.log_likelihood is None:
        return Failure("The fit is exact, so ℓ has no peak to map. Fix σ, or move a point.")
    pair = pages.map_parameters
    if max(pair) >= count or pair[0] == pair[1]:
        pair = (1, 0)
    through = sweeps.held_line(analysis) if count > 2 else None
    if fit.penalised and count > 2:
        # Only a slice shows likelihood, prior and posterior on the same curves. The intercept has no penalty.
        through = fit.best
        pair = (1, 2) if pair == (1, 0) and fit.log_evidence is None else pair
    centred = pages.centred and fit.curve.has_intercept and fit.n > 0
    return ParameterMap(analysis, fit, slices, pair, centred, through)
