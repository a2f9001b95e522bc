"""The optimiser's path from my line, as far as the document says that it has gone."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from likeline.document import edits, sweeps
from likeline.document.analysis import Analysis
from likeline.document.document import Descent, Document
from likeline.stats import optimiser
from likeline.stats.candidate import Candidate
from likeline.stats.fit import Fit
from likeline.stats.outcome import Reason
from likeline.stats.sample import Array

MOST_STEPS = 1000
_MOST_POINTS = 5000  # where every step visits every point
_SAFE_SHARE = 0.85
_TWINS = {"descent": "ascent", "ascent": "descent"}


@dataclass(frozen=True, eq=False)
class Walk:
    thetas: Array  # the start, and each step taken
    ended: bool
    explanation: str
    twin: Array | None  # the other gradient method, at the same share of its own stability limit


def limit(analysis: Analysis, method: str, centred: bool) -> float | Reason:
    fit = usable_fit(analysis)
    if isinstance(fit, Reason):
        return fit
    return analysis.fitted.part(
        ("limit", method, centred), lambda: optimiser.stability_limit(fit, method, centred)
    )


def usable_fit(analysis: Analysis) -> Fit | Reason:
    found = sweeps.fit_and_landscape(analysis)
    if isinstance(found, Reason):
        return found
    if found[0].n > _MOST_POINTS and not found[0].from_sums:
        return Reason(
            f"With this curve or noise, the optimiser can be watched on at most {_MOST_POINTS:,} points."
        )
    return found[0]


def rate(analysis: Analysis, descent: Descent, centred: bool) -> float:
    most = limit(analysis, descent.method, centred)
    return descent.rate or (1.0 if isinstance(most, Reason) else float(f"{_SAFE_SHARE * most:.2g}"))


def matching_rate(analysis: Analysis, method: str, centred: bool) -> float | None:
    """The rate that takes the same share of this method's stability limit as the present one does."""
    scene = analysis.scene
    old, new = limit(analysis, scene.descent.method, scene.centred), limit(analysis, method, centred)
    if isinstance(old, Reason) or isinstance(new, Reason):
        return None
    return rate(analysis, scene.descent, scene.centred) * new / old


def _path(analysis: Analysis, start: Candidate, descent: Descent, centred: bool) -> optimiser.Path | Reason:
    fit = usable_fit(analysis)
    if isinstance(fit, Reason):
        return fit
    # Planned ahead in doublings, so that playing does not retrace the whole path for every step.
    steps, pace = min(1 << max(descent.steps, 8).bit_length(), MOST_STEPS), rate(analysis, descent, centred)
    key = ("path", start.theta.tobytes(), descent.method, pace, centred, steps)
    return analysis.fitted.part(
        key, lambda: optimiser.climb(fit, start, descent.method, pace, centred, steps)
    )


def walk(analysis: Analysis) -> Walk | Reason:
    """If my line has been moved by hand, or the data has changed, the walk starts afresh from my line."""
    scene, mine = analysis.scene, analysis.my_line_or_start
    if mine is None:
        return Reason("This appears as soon as there is a fit.")
    start = analysis.candidate(scene.descent.start) or mine
    path = _path(analysis, start, scene.descent, scene.centred)
    if isinstance(path, Reason):
        return path
    thetas = path.thetas[: scene.descent.steps + 1]
    if len(thetas) < 2 or not np.allclose(thetas[-1], mine.theta, rtol=1e-9, atol=0):
        return Walk(mine.theta[None], False, "Ready to start from my line.", None)
    ended = len(thetas) == len(path.thetas) and (path.outcome != "running" or len(thetas) > MOST_STEPS)
    twin, method = None, _TWINS.get(scene.descent.method)
    if method and (pace := matching_rate(analysis, method, scene.centred)):
        other = _path(analysis, start, replace(scene.descent, method=method, rate=pace), scene.centred)
        twin = None if isinstance(other, Reason) else other.thetas[: len(thetas)]
    return Walk(thetas, ended, path.explanation if ended else f"Step {len(thetas) - 1}.", twin)


def retraced(
    analysis: Analysis, document: Document, more: int = 0, *, centred: bool | None = None, **changes: Any
) -> Document:
    """The document after so many more steps from the same start, perhaps with other settings."""
    so_far, mine = walk(analysis), analysis.my_line_or_start
    centred = document.scene.centred if centred is None else centred
    descent = replace(document.scene.descent, **changes)
    if isinstance(so_far, Reason) or mine is None:
        return edits.with_scene(document, descent=replace(descent, steps=0), centred=centred)
    start = mine.with_theta(so_far.thetas[0])
    descent = replace(
        descent, start=edits.as_my_line(start), steps=min(max(len(so_far.thetas) - 1 + more, 0), MOST_STEPS)
    )
    path = _path(analysis, start, descent, centred)
    thetas = so_far.thetas[:1] if isinstance(path, Reason) else path.thetas[: descent.steps + 1]
    end = edits.as_my_line(start.with_theta(thetas[-1]))
    return edits.with_scene(
        document,
        descent=replace(descent, steps=len(thetas) - 1),
        centred=centred,
        my_line=end,
        show_my_line=True,
    )
