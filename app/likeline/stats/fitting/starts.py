"""A formula's fit under a likelihood that is not least squares, from starts that outliers cannot move."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.fitting.least_squares import linearised_at, optima_of
from likeline.stats.fitting.likelihood import likelihood_fit, with_note
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import NOT_CONVERGED
from likeline.stats.model.design import Design
from likeline.stats.model.model import Model
from likeline.stats.model.registry import problem_type
from likeline.stats.noise.base import Noise
from likeline.stats.noise.families import Discrete, LocationScale
from likeline.stats.noise.registry import CAUCHY
from likeline.stats.numerics.linalg import typical_size
from likeline.stats.solvers.qr import reduce
from likeline.stats.solvers.reference import LeastSquaresReference
from likeline.stats.solvers.search.neighbours import is_wild, neighbours, stands_out
from likeline.stats.solvers.search.optima import with_signs_of

_SAMPLE = 4000  # points on which starts are sought and compared
_SAMPLE_IN_SEVERAL_X = 800
_NO_LEAST_SQUARES = "Least squares has no best curve of this kind, but the likelihood has."
_PULLED = Failure(
    "Wild points pull this curve further and further under this noise, so no curve is best. "
    "Student-t noise lets go of them.",
    FailureCode.UNBOUNDED,
)
_BENT = "A curve that is bent to pass through wild points has a higher ℓ. This one follows the other points."


def best_of_starts(
    reference: LeastSquaresReference | Failure, design: Design, model: Model, cancel: CancelCheck
) -> Fit | Failure:
    """Return the likeliest fit from least squares, the user's own start, and starts that resist outliers.

    It is never less likely than the user's start, or than the start that best suits the bulk of the points.
    """
    if model.noise.quadratic and len(design) > _SAMPLE and not isinstance(reference, Failure):
        # Among so many points, Gaussian noise has its maximum in the valley that least squares has found.
        first = likelihood_fit(reference, model, None, cancel)
        if isinstance(first, Fit) and _sound(first):
            return first
    curve, given = design.curve, model.starts
    few = design.thinned(_SAMPLE if len(design.data.x) == 1 else _SAMPLE_IN_SEVERAL_X)
    squares = [] if isinstance(reference, Failure) else [reference.weighted.origin]
    starts = sorted([*squares, *_resistant_starts(few, model, cancel)], key=lambda t: _bulk_loss(few, t))
    # A spike that has narrowed onto one point is no start: it cannot be climbed from, nor be beaten.
    starts = [theta for theta in starts if (sums := reduce(few, theta, cancel)) and sums.inverse is not None]
    trusted = starts[:1] if _resists(model.noise) else []
    limit = _bulk_limit(few, starts[0]) if starts and _resists(model.noise) else math.inf
    if given.keys() >= set(curve.names):
        trusted.insert(0, curve.from_parameters(np.array([given[name] for name in curve.names])))
    tried = [theta for theta in squares if _bulk_loss(few, theta) <= limit]
    outcomes = (
        [likelihood_fit(reference, model, None, cancel)]
        if tried and not isinstance(reference, Failure)
        else []
    )
    for theta in [*trusted, *(theta for theta in starts if _bulk_loss(few, theta) <= limit)]:
        reached = [found.best.theta for found in outcomes if isinstance(found, Fit) and _sound(found)]
        if not any(theta is other for other in tried) and not any(_is_close(few, theta, t) for t in reached):
            tried.append(theta)
            outcomes.append(_climb(theta, reference, design, model, cancel))
    if model.noise.discrete and not any(isinstance(found, Fit) for found in outcomes):
        # Least squares can run away where the edge of the range stops the likelihood, so start afresh.
        outcomes.append(
            _climb(curve.from_parameters(np.ones(len(curve.names))), reference, design, model, cancel)
        )
    if limit < math.inf:
        outcomes = [NOT_CONVERGED if _has_run_away(found, starts[0]) else found for found in outcomes]
    floor = max((_start_height(design, model, theta, cancel) for theta in trusted), default=-math.inf)
    floor -= 1e-9 * (abs(floor) + len(design))
    fits = [found for found in outcomes if isinstance(found, Fit) and found.highest_log_likelihood >= floor]
    failures = [found for found in outcomes if isinstance(found, Failure)]
    # Where the climb from the bulk of the points runs away, a maximum that ignores them is no answer.
    ran_away = limit < math.inf and any(found.code is FailureCode.NOT_CONVERGED for found in failures)
    pulled = ran_away and model.noise.convex and is_wild(few.residuals(starts[0])).any()
    if pulled and not any(_bulk_loss(few, found.best.theta) <= limit for found in fits):
        return _PULLED
    if not fits:
        return next((found for found in (*failures, reference) if isinstance(found, Failure)), NOT_CONVERGED)
    best = _likeliest([found for found in fits if _sound(found)] or fits, few)
    if isinstance(best, Fit) and (signed := [*trusted, *starts]):
        turned = with_signs_of(signed[0], best.best.theta, few)
        turned = curve.conventional(turned, given) if isinstance(curve, BoundFormula) else turned
        if (turned != best.best.theta).any() and isinstance(
            again := _climb(turned, reference, design, model, cancel), Fit
        ):
            return replace(again, notes=best.notes) if _is_close(few, again.best.theta, turned) else best
    return best


def _climb(
    theta: Array,
    reference: LeastSquaresReference | Failure,
    design: Design,
    model: Model,
    cancel: CancelCheck,
) -> Fit | Failure:
    """Return the fit from θ, with the least-squares route as its contrast if there is one."""
    about = linearised_at(theta, design, cancel)
    found = about if isinstance(about, Failure) else likelihood_fit(about, model, None, cancel)
    if isinstance(found, Failure) or isinstance(reference, Failure) or reference.weighted.inverse is None:
        return with_note(found, _NO_LEAST_SQUARES)
    contrast = found.least_squares if found.routes_coincide else reference.weighted_optimum
    return replace(found, reference=reference, least_squares=contrast)


def _resists(noise: Noise) -> bool:
    """Say whether this noise is meant to let go of wild points."""
    return isinstance(noise, LocationScale) and not noise.quadratic


def _resistant_starts(design: Design, model: Model, cancel: CancelCheck) -> Iterator[Array]:
    """Yield least-squares optima (p,) of the points that do not stand out, on several definitions of that."""
    noise, n, size = model.noise, len(design), len(design.curve.names)
    if noise.quadratic:
        return
    seen, least_size = [], 0.0
    found: list[Array] = []
    if isinstance(noise, Discrete):
        design, least_size = replace(design, data=_with_own_spread(design.data, noise)), 1.0
    else:
        seen.append(np.zeros(n, dtype=bool))  # which is plain least squares
    # A lone point, a few neighbours, a burst; and last, the points that the best curve so far misses.
    for width in (3, 7, max(n // 6 | 1, 7), n // 3 | 1, None):
        if width:
            wild = stands_out(design.data, width, least_size)
        elif found:
            wild = is_wild(design.residuals(min(found, key=lambda theta: _bulk_loss(design, theta))))
        if n - wild.sum() > size and not any(
            (wild != other).sum() <= n // 200 * other.any() for other in seen
        ):
            seen.append(wild)
            optima = optima_of(design.take(np.flatnonzero(~wild)), model.starts, cancel)[:2]
            found += optima
            yield from optima


def _with_own_spread(data: Dataset, noise: Discrete) -> Dataset:
    """Return counts or classes with error bars from their local mean, and drawn towards it where noisy."""
    noise, local = noise.given(data), data.y[neighbours(data.x, int(math.sqrt(len(data))) | 1)].mean(axis=1)
    variance = noise.variance(noise.softened(local, 0.2))
    # Least squares on raw 0s and 1s can sharpen a curve into a step.
    share = 0.75 * min(1 / np.mean(np.square(data.y - local) / variance), 1.0)
    return replace(data, y=data.y + share * (local - data.y), y_error=np.sqrt(variance))


def _cauchy_loss(residuals: Array) -> float:
    """Return −ℓ for each point under Cauchy noise of the likeliest scale, less a constant."""
    assert isinstance(CAUCHY, LocationScale)
    size = typical_size(residuals)
    scale = float(CAUCHY.best_scales(residuals, size, 1e-3 * size, 3))
    loss = float(CAUCHY.rho(residuals / scale).mean() + np.log(scale))
    return loss if loss < math.inf else math.inf


def _bulk_loss(design: Design, theta: Array) -> float:
    """Return how badly a curve suits most of the points, whatever it does at the others."""
    return _cauchy_loss(design.residuals(theta))


def _bulk_limit(design: Design, best: Array) -> float:
    """Return the bulk loss of a curve that has given up most of what the best one explains."""
    data, least = design.data, _bulk_loss(design, best)
    level = _cauchy_loss(data.per_y_error(data.y - np.median(data.y)))
    return least + max(0.5, 0.7 * (level - least))


def _is_close(design: Design, theta: Array, other: Array) -> bool:
    """Say whether two curves differ by less than the noise everywhere, so that they lead to one maximum."""
    residuals = design.residuals(theta)
    gaps = np.abs(residuals - design.residuals(other))
    return bool(gaps.max() <= typical_size(residuals) and gaps.mean() <= 0.3 * typical_size(residuals))


def _sound(found: Fit) -> bool:
    return found.std_errors is not None or found.at_edge or found.exact


def _has_run_away(found: Fit | Failure, start: Array) -> bool:
    """Say whether a climb stopped only because ℓ grew level, far out. Rounding decides whether one does."""
    if isinstance(found, Failure) or _sound(found):
        return False
    return bool((np.abs(found.best.theta) > 1e3 * np.abs(start).max()).any())


def _start_height(design: Design, model: Model, theta: Array, cancel: CancelCheck) -> float:
    """Return ℓ at θ, with a scale that suits it; −∞ where the curve is undefined."""
    problem = problem_type(design.data, model)(design, model, cancel=cancel)
    start = problem.start(theta)
    height = float(problem.log_likelihood(theta, start.scale, start))
    return height if math.isfinite(height) else -math.inf


def _likeliest(fits: list[Fit], few: Design) -> Fit | Failure:
    """Return the first fit with the highest ℓ, unless that is gained by giving up the bulk of the points.

    A loss that grows in proportion, as Laplace's does, can be lowest for a spike through one huge outlier.
    """
    faithful, noise = fits, fits[0].model.noise
    if len(fits) > 1 and noise.convex and _resists(noise):
        limit = min(_bulk_limit(few, found.best.theta) for found in fits)
        faithful = [found for found in fits if _bulk_loss(few, found.best.theta) <= limit]
    top = max(found.highest_log_likelihood for found in faithful)
    best = min(
        (found for found in faithful if found.highest_log_likelihood >= top - 1e-6),
        key=lambda found: found.at_edge,
    )
    return (
        with_note(best, _BENT) if any(found.highest_log_likelihood > top + 1e-6 for found in fits) else best
    )
