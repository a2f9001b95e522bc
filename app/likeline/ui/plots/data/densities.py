"""The noise density, sideways, around the line: bells, or bars for counts and classes."""

import math
from functools import lru_cache

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import SMALL, Analysis
from likeline.analysis.residuals import Residuals
from likeline.stats.base.dataset import Array, Indices, stratified_rows
from likeline.stats.model.model import RHO
from likeline.stats.noise.base import Noise
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.data.leaning import draw_ellipses

MOST_BELLS = 15
_MOST_BAR_CHARTS = 10
_STATIONS = np.array([0.14, 0.38, 0.62, 0.86])
_POINT_STATIONS = np.linspace(0.14, 0.86, 5)


def _reach(painter: PlotPainter, count: int) -> float:
    """How far a typical bell stands out, in pixels."""
    return min(painter.x.length / max(count, 6) * 0.42, 3.4 * painter.style.em)


def draw_bells(
    painter: PlotPainter, analysis: Analysis, terms: Residuals | None, *, strong: bool, marked: bool
) -> None:
    """One at each point, marked with that point's density; with many points, a few along the line."""
    subject, count = analysis.subject, len(analysis.points.data)
    sample, fit = analysis.points.data, analysis.fit
    most = _MOST_BAR_CHARTS if analysis.noise.discrete else MOST_BELLS
    if terms is not None and 0 < count <= most:
        draw_at(painter, analysis, terms, marked=marked, strong=strong)
    elif count and (sample.trials is not None or (fit and not fit.problem.independent)):
        # Such a density belongs to a point, not to a place on the curve.
        if some := residuals.of_places(analysis, _near_stations(painter, analysis)):
            draw_at(painter, analysis, some, marked=marked and terms is not None, strong=strong)
    elif subject is not None and count:
        x = painter.x.value(painter.x.start + _STATIONS * painter.x.length)
        groups = analysis.points.data.groups  # which take the stations in turn
        mean = subject((x, np.arange(4.0) % len(groups)) if groups else (x,)) if analysis.one_predictor else x
        scale = analysis.subject_scale
        scales = np.full(len(x), scale * residuals.typical_y_error(analysis)) if scale else None
        if scales is not None and analysis.noise.has_scale:
            scales = np.asarray(analysis.noise.residual_unit(mean, scales))
        draw_at(painter, analysis, Residuals(x, mean, mean, scales, x, None, x), marked=False, strong=strong)


def _near_stations(painter: PlotPainter, analysis: Analysis) -> Indices:
    """Return the places in the sample of a few points that are spread across the plot."""
    places = stratified_rows(len(analysis.points.data), SMALL)
    shares = (painter.x.pixel(residuals.sample_across(analysis)[places]) - painter.x.start) / painter.x.length
    nearest = np.nan_to_num(np.abs(shares - _POINT_STATIONS[:, None]), nan=np.inf).argmin(axis=1)
    return places[sorted(set(nearest.tolist()))]


def draw_at(
    painter: PlotPainter, analysis: Analysis, terms: Residuals, *, marked: bool, strong: bool
) -> None:
    if analysis.document.squares_only:
        return
    count = len(analysis.points.data)
    reach = _reach(painter, count if count <= MOST_BELLS else 1)
    if analysis.noise.discrete:
        _draw_bars(painter, analysis, terms, reach, marked, strong)
    elif terms.leaning:
        draw_ellipses(painter, terms, terms.leaning, strong=strong)
    elif terms.scale is not None:
        if terms.expected is not None and analysis.cache.model.nuisance_named(RHO):
            _draw_leads(painter, terms, strong)
        _draw_densities(painter, analysis, terms, terms.scale, reach, marked, strong)


def _draw_leads(painter: PlotPainter, terms: Residuals, strong: bool) -> None:
    """Mark how far each point's neighbour has carried its bell off the curve."""
    x, curve, centre = (
        painter.x.pixel(terms.across),
        painter.y.pixel(terms.mean),
        painter.y.pixel(terms.centre),
    )
    painter.segments([x, curve, x, centre], painter.style.likelihood, 2 if strong else 1.4, 1.0, "dotted")
    tick = 3 * painter.style.scale
    painter.segments([x - tick, centre, x + tick, centre], painter.style.likelihood, 2)


@lru_cache(maxsize=8)
def _outline(noise: Noise) -> tuple[Array, Array]:
    """Return a bell of height 1 and scale 1, with a corner on its base at each end: heights and residuals."""
    steps, heights = residuals.bell(noise)
    return np.pad(heights / heights.max(), 1), np.pad(steps, 1, "edge")


def _draw_densities(
    painter: PlotPainter,
    analysis: Analysis,
    terms: Residuals,
    scales: np.ndarray,
    reach: float,
    marked: bool,
    strong: bool,
) -> None:
    colour, (_, heights) = painter.style.likelihood, residuals.bell(residuals.standard_noise(analysis))
    # Every bell has the same area, so a narrower one stands out further, as a density does.
    natural = None if analysis.cache.model.scale is None else sweeps.natural_scale(analysis)
    usual = (natural or analysis.subject_scale or 1.0) * residuals.typical_unit(analysis)
    if not (painter.y.log or strong):  # where σ is a few pixels, a bell of the usual reach would be a spike
        reach = min(reach, max(2.4 * usual * painter.y.per_unit, 0.5 * painter.style.em))
        marked = marked and reach > painter.style.em
    peaks = reach * np.minimum(usual / scales, 3.0)
    base, (shape, steps) = painter.x.pixel(terms.across), _outline(residuals.standard_noise(analysis))
    bold = strong or len(analysis.points.data) > SMALL  # a thin line is lost in the crowd
    painter.shapes(
        base[:, None] + peaks[:, None] * shape,
        painter.y.pixel(terms.centre[:, None] + scales[:, None] * steps),
        colour,
        0.3 if strong else 0.11,
        colour if bold else painter.style.tint(colour, 0.75),
        1.8 if bold else 1,
    )
    if marked and terms.log_density is not None:
        y = painter.y.pixel(terms.y)
        tips = base + peaks * np.exp(terms.log_density) * scales / heights.max()
        if strong or analysis.my_line:  # these bars are what my line is steered by
            painter.boxes([base, y - 2 * painter.style.scale, tips - base, 4 * painter.style.scale], colour)
        else:  # dotted, since a solid stick would be read as an error bar on x
            painter.segments([base, y, tips, y], colour, 1, 0.8, "dotted")
        painter.marks(tips, y, colour, 4 if strong else 3.6, "disc" if strong else "ring")


def _draw_bars(
    painter: PlotPainter, analysis: Analysis, terms: Residuals, reach: float, marked: bool, strong: bool
) -> None:
    charts = {
        index: outcomes
        for index, mean in enumerate(terms.mean.tolist())
        if math.isfinite(mean) and len(outcomes := terms.noise_of(analysis.noise, index).outcomes(mean))
    }
    if not charts:
        return
    # Every chart's bars go in one array, in which `chart` and `point` say whose each is.
    counts, outcomes = np.array([*map(len, charts.values())]), np.concatenate([*charts.values()])
    chart, firsts = np.repeat(np.arange(len(counts)), counts), counts.cumsum() - counts
    point = np.array([*charts])[chart]
    chances = np.exp(terms.noise_of(analysis.noise, point).log_density(outcomes, terms.mean[point], None))
    # Counts spread over many values, so their bars are stretched to stay visible.
    tallest = np.where(counts <= 2, 1.0, np.maximum.reduceat(chances, firsts) ** 0.8)
    lengths, gaps = reach * 1.3 * chances / tallest[chart], np.ones(len(counts))
    if terms.trials is not None:
        gaps = np.array([one[1] - one[0] if len(one) > 1 else 1.0 for one in charts.values()])
    thickness = np.maximum(painter.y.per_unit * gaps * 0.7, 1.0).clip(max=0.8 * painter.style.em)[chart]
    frames = (
        painter.x.pixel(terms.across)[point],
        painter.y.pixel(outcomes) - thickness / 2,
        lengths,
        thickness,
    )
    painter.boxes(frames, painter.style.likelihood, 0.55 if strong else 0.38)
    if marked:
        seen = outcomes == terms.y[point]
        painter.boxes([column[seen] for column in frames], painter.style.likelihood)
