"""The optimiser's path from my line, as far as the document says that it has gone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import part
from likeline.document import edits
from likeline.document.document import Document, OptimiserSettings
from likeline.document.limits import MOST_OPTIMISER_STEPS
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.simulation import teaching_optimiser

_MOST_POINTS = 5000  # where every step visits every point
_SAFE_SHARE = 0.85
_TWINS = {"descent": "ascent", "ascent": "descent"}


@dataclass(frozen=True, eq=False)
class OptimiserProgress:
    thetas: Array  # the start, and each step taken
    ended: bool
    explanation: str
    twin: Array | None  # the other gradient method, at the same share of its own stability limit


@part()
def limit(analysis: Analysis, method: str, centred: bool) -> float | Failure:
    fit = usable_fit(analysis)
    return fit if isinstance(fit, Failure) else teaching_optimiser.stability_limit(fit, method, centred)


def usable_fit(analysis: Analysis) -> Fit | Failure:
    found = sweeps.fit_and_slices(analysis)
    if isinstance(found, Failure):
        return found
    if found[0].n > _MOST_POINTS and not found[0].closed_form:
        return Failure(
            f"With this curve or noise, the optimiser can be watched on at most {_MOST_POINTS:,} points."
        )
    return found[0]


def rate(analysis: Analysis, descent: OptimiserSettings, centred: bool) -> float:
    most = limit(analysis, descent.method, centred)
    return descent.rate or (1.0 if isinstance(most, Failure) else float(f"{_SAFE_SHARE * most:.2g}"))


def matching_rate(analysis: Analysis, method: str, centred: bool) -> float | None:
    """The rate that takes the same share of this method's stability limit as the present one does."""
    pages = analysis.pages
    old, new = limit(analysis, pages.descent.method, pages.centred), limit(analysis, method, centred)
    if isinstance(old, Failure) or isinstance(new, Failure):
        return None
    return rate(analysis, pages.descent, pages.centred) * new / old


def _path(
    analysis: Analysis, start: FittedCurve, descent: OptimiserSettings, centred: bool
) -> teaching_optimiser.OptimiserPath | Failure:
    # Planned ahead in doublings, so that playing does not retrace the whole path for every step.
    steps = min(1 << max(descent.steps, 8).bit_length(), MOST_OPTIMISER_STEPS)
    return _planned(analysis, start, descent.method, rate(analysis, descent, centred), centred, steps)


@part()
def _planned(
    analysis: Analysis, start: FittedCurve, method: str, pace: float, centred: bool, steps: int
) -> teaching_optimiser.OptimiserPath | Failure:
    if isinstance(fit := usable_fit(analysis), Failure):
        return fit
    return teaching_optimiser.optimise(fit, start, method, pace, centred, steps)


def walk(analysis: Analysis) -> OptimiserProgress | Failure:
    """If my line has been moved by hand, or the data has changed, the walk starts afresh from my line."""
    pages, mine = analysis.pages, analysis.my_line_or_start
    if mine is None:
        return Failure("This appears as soon as there is a fit.")
    start = analysis.candidate(pages.descent.start) or mine
    path = _path(analysis, start, pages.descent, pages.centred)
    if isinstance(path, Failure):
        return path
    thetas = path.thetas[: pages.descent.steps + 1]
    if len(thetas) < 2 or not np.allclose(thetas[-1], mine.theta, rtol=1e-9, atol=0):
        return OptimiserProgress(mine.theta[None], False, "Ready to start from my line.", None)
    ended = len(thetas) == len(path.thetas) and (
        path.outcome != "running" or len(thetas) > MOST_OPTIMISER_STEPS
    )
    twin, method = None, _TWINS.get(pages.descent.method)
    if method and (pace := matching_rate(analysis, method, pages.centred)):
        other = _path(analysis, start, replace(pages.descent, method=method, rate=pace), pages.centred)
        twin = None if isinstance(other, Failure) else other.thetas[: len(thetas)]
    return OptimiserProgress(thetas, ended, path.explanation if ended else f"Step {len(thetas) - 1}.", twin)


def retraced(
    analysis: Analysis, document: Document, more: int = 0, *, centred: bool | None = None, **changes: Any
) -> Document:
    """The document after so many more steps from the same start, perhaps with other settings."""
    so_far, mine = walk(analysis), analysis.my_line_or_start
    centred = document.pages.centred if centred is None else centred
    descent = replace(document.pages.descent, **changes)
    if isinstance(so_far, Failure) or mine is None:
        return edits.with_pages(document, descent=replace(descent, steps=0), centred=centred)
    start = mine.with_theta(so_far.thetas[0])
    descent = replace(
        descent,
        start=edits.as_my_line(start),
        steps=min(max(len(so_far.thetas) - 1 + more, 0), MOST_OPTIMISER_STEPS),
    )
    path = _path(analysis, start, descent, centred)
    thetas = so_far.thetas[:1] if isinstance(path, Failure) else path.thetas[: descent.steps + 1]
    end = edits.as_my_line(start.with_theta(thetas[-1]))
    document = edits.with_pages(document, descent=replace(descent, steps=len(thetas) - 1), centred=centred)
    return edits.with_my_line(document, end)
