"""Each point against the curve that is being looked at: its residual, its loss and its density."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.document import Span
from likeline.document.fit_rows import Point
from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.noise.base import Noise
from likeline.stats.noise.families import LocationScale, StandardisedNoise

_THIN = 0.12


@dataclass(frozen=True, eq=False)
class Residuals:
    across: Array  # where the point stands along the data plot
    y: Array
    mean: Array
    scale: Array | None  # the noise scale at each point, where there is one
    # A box this wide, and as tall as the residual, has the loss as its area. Gaussian noise gives a square.
    box_width: Array
    log_density: Array | None
    square: Array  # each point's share of the SSE, so weighted by any error bar

    @property
    def residual(self) -> Array:
        return self.y - self.mean


def across(analysis: Analysis, x: Predictors) -> Array:
    """The data plot's horizontal position: x, or with several predictors the best fit's prediction."""
    return x[0] if len(x) == 1 or analysis.one_predictor or analysis.fit is None else analysis.fit.best(x)


def sample_across(analysis: Analysis) -> Array:
    x = analysis.points.data.x
    return x[0] if analysis.one_predictor else predictions(analysis)


@part()
def predictions(analysis: Analysis) -> Array:
    return across(analysis, analysis.points.data.x)


@part()
def typical_spread(analysis: Analysis) -> float:
    y_error = analysis.points.data.y_error
    return 1.0 if y_error is None or not len(y_error) else float(np.median(thinned(y_error)))


def thinned(values: Array, most: int = 2000) -> Array:
    """Evenly spaced members, enough to size an axis or a mark by."""
    return values[:: max(1, len(values) // most)]


def of_points(analysis: Analysis, x: Predictors, y: Array, y_error: Array | None) -> Residuals | None:
    subject, noise, scale = analysis.subject, analysis.noise, analysis.subject_scale
    if subject is None:
        return None
    with np.errstate(all="ignore"):
        mean = subject(x)
        size = np.abs(y - mean)
        square = (size if y_error is None else size / y_error) ** 2
        if noise.has_scale and not scale:
            return Residuals(across(analysis, x), y, mean, None, size, None, square)
        scales = np.full(len(y), scale or 1.0) * (1.0 if y_error is None else y_error)
        unit = scale * typical_spread(analysis) if scale and noise.has_scale else _root_mean_square(analysis)
        width = np.fmax(2 * noise.loss(y, mean, scales) * unit * (unit / size), 0.0)
        if noise.power == 1:
            width *= _THIN  # boxes of one width: it is their lengths that count
        log_density = noise.log_density(y, mean, scales)
    known = np.asarray(noise.residual_unit(mean, scales)) if noise.has_scale else None
    return Residuals(across(analysis, x), y, mean, known, width, log_density, square)


def _root_mean_square(analysis: Analysis) -> float:
    fit = analysis.fit
    return 0.7 * float(np.sqrt(fit.sse / max(fit.n, 1))) if fit else 0.3


@part(depends=lambda analysis: (analysis.subject, analysis.subject_scale))
def of_sample(analysis: Analysis, most: int = 2000) -> Residuals | None:
    """Of every fitted point, or of evenly spaced ones where there are many more than `most`."""
    sample = analysis.points.data
    y_error = None if sample.y_error is None else thinned(sample.y_error, most)
    return of_points(analysis, tuple(thinned(v, most) for v in sample.x), thinned(sample.y, most), y_error)


def of_point(analysis: Analysis, point: Point) -> Residuals | None:
    y_error = None if point.y_error is None else np.array([point.y_error])
    return of_points(analysis, tuple(np.array([value]) for value in point.x), np.array([point.y]), y_error)


def standard_noise(analysis: Analysis) -> Noise | StandardisedNoise:
    """Return the noise whose density at scale 1 is that of a residual over its `Residuals.scale`."""
    noise, y = analysis.noise, analysis.points.data.y
    if isinstance(noise, LocationScale) or noise.discrete:
        return noise
    return StandardisedNoise(noise, float(np.median(thinned(y))), analysis.subject_scale or 1.0)


@lru_cache(maxsize=8)
def bell(noise: Noise | StandardisedNoise) -> tuple[Array, Array]:
    """A continuous noise density at scale 1, as far out as it can be seen: residuals and densities."""
    wide = np.sinh(np.linspace(-7, 7, 281))
    heights = np.exp(noise.log_density(wide, np.zeros(1), np.ones(1)))
    seen = wide[heights > heights.max() * 0.022]
    steps = np.linspace(0, 1, 19)[1:] ** 1.35
    residuals = np.concatenate([seen[0] * steps[::-1], [0.0], seen[-1] * steps])
    return residuals, np.exp(noise.log_density(residuals, np.zeros(1), np.ones(1)))


def is_yes_no(noise: Noise) -> bool:
    return noise.snap(2.0) == 1.0


def extent(*arrays: Array, positive: bool = False) -> Span | None:
    """The least and greatest finite value; for a log axis, of the positive ones."""
    lows, highs = [], []
    for values in arrays:
        if positive or not np.isfinite(values.sum()):
            values = values[np.isfinite(values) & (values > (0 if positive else -np.inf))]
        if len(values):
            lows.append(float(values.min()))
            highs.append(float(values.max()))
    return (min(lows), max(highs)) if lows else None


def off_log_axes(analysis: Analysis) -> int:
    """How many fitted points a log axis has no place for."""
    log_x, log_y = _log_axes(analysis)
    return (_off_axes(analysis, log_x, log_y) or 0) if log_x or log_y else 0


def _log_axes(analysis: Analysis) -> tuple[bool, bool]:
    return analysis.display.log_x, analysis.display.log_y


@part(Cost.PER_POINT)
def _off_axes(analysis: Analysis, log_x: bool, log_y: bool) -> int:
    return int(((log_x & (sample_across(analysis) <= 0)) | (log_y & (analysis.points.data.y <= 0))).sum())


@part(depends=_log_axes)
def data_extent(analysis: Analysis) -> tuple[Span | None, Span | None]:
    """What the data plot must span to show every point and error bar."""
    points, display = analysis.points, analysis.display
    sample, excluded = points.data, points.excluded
    heights = [sample.y, excluded.y]
    if sample.y_error is not None and points.variables.has_error_bars:
        y, y_error = thinned(sample.y), thinned(sample.y_error)
        heights += [y - y_error, y + y_error]
    with np.errstate(all="ignore"):
        x_extent = extent(sample_across(analysis), across(analysis, excluded.x), positive=display.log_x)
        return x_extent, extent(*heights, positive=display.log_y)
