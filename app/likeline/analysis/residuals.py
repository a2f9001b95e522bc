"""Each point against the curve that is being looked at: its residual, its loss and its density."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.document import Span
from likeline.document.fit_rows import Point
from likeline.stats.base.dataset import Array, Dataset, Indices, Predictors
from likeline.stats.model.design import Design
from likeline.stats.model.problem import PointTerms
from likeline.stats.noise.base import Noise
from likeline.stats.noise.families import LocationScale, StandardisedNoise

_THIN = 0.12
_FEW = 250  # so few points are all drawn anyway, and one's nearest place need not be sought again


class Leaning(NamedTuple):
    """Where x has errors, each residual leans to the nearest place on the curve. Each array is (n,)."""

    nearest: Array  # the x of that place; its height is `Residuals.centre`
    x_scale: Array
    y_scale: Array
    loss: Array
    typical: Array  # (4,): a middling point's x, y and two scales, the same for any part of the sample


@dataclass(frozen=True, eq=False)
class Residuals:
    across: Array  # where the point stands along the data plot
    y: Array
    mean: Array  # the curve at the point's x
    scale: Array | None  # what standardises y − centre, where the noise has a scale
    # A box this wide, and as tall as the residual, has the loss as its area. Gaussian noise gives a square.
    box_width: Array
    log_density: Array | None
    square: Array  # each point's share of the SSE, so weighted by any error bar
    expected: Array | None = None  # where the density is centred, if a neighbour or an error in x moves it
    leaning: Leaning | None = None
    trials: Array | None = None

    @property
    def centre(self) -> Array:
        return self.mean if self.expected is None else self.expected

    @property
    def standardised(self) -> Array:
        return (self.y - self.centre) / (1.0 if self.scale is None else self.scale)

    def take(self, place: slice) -> "Residuals":
        """Return the residuals of some of these points."""
        columns: dict[str, Any] = {k: v[place] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        if leaning := self.leaning:
            columns["leaning"] = Leaning._make([*(column[place] for column in leaning[:-1]), leaning.typical])
        return replace(self, **columns)

    def noise_of(self, noise: Noise, index: int | Indices | slice = slice(None)) -> Noise:
        """Return the noise of these points, or of one, which may depend on their trials."""
        if self.trials is None:
            return noise
        return noise.given(Dataset((), self.y[index], extra={"trials": self.trials[index]}))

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
def typical_y_error(analysis: Analysis) -> float:
    y_error = analysis.points.data.y_error
    return 1.0 if y_error is None or not len(y_error) else float(np.median(thinned(y_error)))


def thinned(values: Array, most: int = 2000) -> Array:
    """Evenly spaced members, enough to size an axis or a mark by."""
    return values[:: max(1, len(values) // most)]


def likelihood_terms(analysis: Analysis, data: Dataset, places: Indices | slice) -> PointTerms | None:
    """Return the subject's terms of ℓ for points at these places in the sample, if a noise alone cannot."""
    fit, subject, scale = analysis.fit, analysis.subject, analysis.subject_scale
    if fit is None or subject is None or not scale or fit.problem.independent:
        return None
    problem = fit.problem
    if (sample := analysis.points.data) is not fit.data:
        problem = problem.on(Design(sample, subject.curve))
    at = replace(fit.solution, theta=subject.theta)
    return problem.terms_at(places, Design(data, subject.curve), scale, at)


@part()
def typical_unit(analysis: Analysis) -> float:
    """Return the height of a typical point's bell at a scale of 1."""
    fit = analysis.fit
    if fit is None or fit.problem.independent or fit.data.x_error is not None:
        return typical_y_error(analysis)
    places = slice(None, None, max(1, fit.n // 200))
    units = np.sort(fit.problem.terms_at(places, fit.design.take(places), 1.0, fit.solution).unit)
    return float(units[len(units) // 2])


@part()
def _typical_point(analysis: Analysis) -> Array:
    data = analysis.points.data
    assert data.x_error is not None and data.y_error is not None
    columns = np.sort([thinned(column, 200) for column in (data.x[0], data.y, data.x_error, data.y_error)])
    return columns[:, columns.shape[1] // 2]


@np.errstate(all="ignore")
def of_points(analysis: Analysis, data: Dataset, places: Indices | slice) -> Residuals | None:
    """Return the residuals of `data`, points that stand for these places in the sample."""
    subject, noise, scale = analysis.subject, analysis.noise.given(data), analysis.subject_scale
    if subject is None:
        return None
    x, y, mean = across(analysis, data.x), data.y, subject(data.x)
    size = np.abs(y - mean)
    square = data.per_y_error(size) ** 2
    if noise.has_scale and not scale:
        return Residuals(x, y, mean, None, size, None, square)
    unit = scale * typical_unit(analysis) if scale and noise.has_scale else _root_mean_square(analysis)
    if scale and (found := likelihood_terms(analysis, data, places)):
        if analysis.fit and analysis.fit.routes_coincide:
            square = 2 * scale * scale * found.loss
        width = np.fmax(2 * found.loss * unit * (unit / np.abs(y - found.mean)), 0.0)
        leaning, own = None, np.asarray(found.unit)
        if found.nearest is not None and data.x_error is not None and data.y_error is not None:
            typical = _typical_point(analysis) * [1, 1, scale, scale]
            leaning = Leaning(found.nearest, scale * data.x_error, scale * data.y_error, found.loss, typical)
        return Residuals(x, y, mean, own, width, found.log_density, square, found.mean, leaning)
    scales = data.times_y_error(np.full(len(y), scale or 1.0))
    width = np.fmax(2 * noise.loss(y, mean, scales) * unit * (unit / size), 0.0)
    if noise.power == 1:
        width *= _THIN  # boxes of one width: it is their lengths that count
    known = np.asarray(noise.residual_unit(mean, scales)) if noise.has_scale else None
    return Residuals(x, y, mean, known, width, noise.log_density(y, mean, scales), square, trials=data.trials)


def _root_mean_square(analysis: Analysis) -> float:
    fit = analysis.fit
    return 0.7 * float(np.sqrt(fit.sse / max(fit.n, 1))) if fit else 0.3


def of_places(analysis: Analysis, places: Indices | slice) -> Residuals | None:
    """Return the residuals of these points of the sample."""
    return of_points(analysis, analysis.points.data.take(places), places)


@part(depends=lambda analysis: (analysis.subject, analysis.subject_scale))
def of_sample(analysis: Analysis, most: int = 2000) -> Residuals | None:
    """Of every fitted point, or of evenly spaced ones where there are many more than `most`."""
    sample = analysis.points.data
    if len(sample) < 2 * most:
        return of_points(analysis, sample, slice(None))
    return of_places(analysis, slice(None, None, len(sample) // most))


def of_point(analysis: Analysis, point: Point) -> Residuals | None:
    """Return the residual of a fitted point, where it is now."""
    if (index := analysis.points.index_of(point.row)) is None:
        return None
    place = slice(index, index + 1)
    few = len(analysis.points.data) <= _FEW and not analysis.points_lag
    if few and (every := of_sample(analysis)) and every.expected is not None:
        return every.take(place)
    return of_points(
        analysis, analysis.points.data.take(place).moved(0, point.x, point.y, point.y_error), place
    )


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
    ends = []
    if sample.x_error is not None and analysis.one_predictor:
        ends = [thinned(sample.x[0]) + side * thinned(sample.x_error) for side in (-1, 1)]
    with np.errstate(all="ignore"):
        x_extent = extent(
            sample_across(analysis), across(analysis, excluded.x), *ends, positive=display.log_x
        )
        return x_extent, extent(*heights, positive=display.log_y)
