"""Where to start climbing a likelihood that is not Gaussian, and which of its maxima to keep."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.design import Design
from likeline.stats.noise.gaussian import Gaussian
from likeline.stats.noise.laplace import AsymmetricLaplace, Laplace
from likeline.stats.noise.links import IDENTITY
from likeline.stats.noise.student_t import StudentT
from likeline.stats.numerics.newton import Ending
from likeline.stats.solvers.maximise import HURRIED, Climber, Peak, best_scales
from likeline.stats.solvers.qr import least_squares
from likeline.stats.solvers.reference import LeastSquaresReference

# Large data is climbed on subsamples of these sizes first.
_STAGES = (1500, 40_000)


def _through_few_points(points: Design, theta: Array, noise: StudentT, rounding: float) -> list[Array]:
    """The likeliest of some seeded curves through p points each, which outliers in x cannot mislead."""
    points, size, nu = points.thinned(400 if len(points) < _STAGES[0] else 150), len(theta), noise.nu
    system = points.linearised(theta).T
    if not np.isfinite(system).all():
        return []
    basis, upper = np.linalg.qr(system[:, :-1])
    # A point far out in x often makes a maximum of its own, so half of the draws favour such points.
    keys = np.random.default_rng(0).random((150, len(points)))
    keys[::2] /= np.vecdot(basis, basis) + size / len(points)
    chosen = keys.argpartition(size - 1, axis=1)[:, :size]
    chosen = chosen[np.abs(np.linalg.det(basis[chosen])) > 0]
    if not len(chosen) or not upper.diagonal().all():
        return []
    y, pairs = system[:, -1], np.einsum("ij,ik->ijk", basis, basis).reshape(len(basis), -1)
    steps = np.linalg.solve(basis[chosen], y[chosen, None])[..., 0]
    squares = np.square(y - steps @ basis.T)
    variances = np.partition(squares, len(y) // 2, axis=1)[:, len(y) // 2, None] + rounding**2
    # Reweighted least squares takes each towards its own maximum, so that those kept differ.
    for round_ in range(24):
        if round_ in (2, 8):
            depths = len(y) / 2 * np.log(variances[:, 0]) + noise.rho(np.sqrt(squares / variances)).sum(
                axis=1
            )
            kept = depths.argsort()[: len(depths) // 2 + 1]
            squares, variances = squares[kept], variances[kept]
        weights = np.fmax(1 / (nu + squares / variances), 1e-13)
        steps = np.linalg.solve(
            (weights @ pairs).reshape(-1, size, size), ((weights * y) @ basis)[..., None]
        )[..., 0]
        squares = np.square(y - steps @ basis.T)
        variances = (np.vecdot(weights, squares) / weights.sum(axis=1))[:, None] + rounding**2
    thetas = theta + np.linalg.solve(upper, steps.T).T
    residuals = points.residuals(thetas)
    scales = best_scales(noise, residuals, np.sqrt(variances[:, 0]), rounding, 3)
    depths = len(points) * np.log(scales) + noise.rho(residuals / scales[:, None]).sum(axis=1)
    _, firsts = np.unique(depths.round(1), return_index=True)
    return [thetas[index] for index in firsts[:4] if np.isfinite(depths[index])]


def feasible_means(points: Design, theta: Array, climber: Climber) -> Iterator[Array]:
    """A least-squares curve may leave the range of a probability or a rate, so flatter ones are tried too."""
    yield theta
    flattener = replace(
        climber,
        noise=Gaussian(),
        sigma=1.0,
        quick=True,
        max_evaluations=min(climber.max_evaluations, HURRIED),
    )
    middle = float(points.y.mean())
    for share in (0.7, 0.3, 0.05):
        flatter = replace(points, y=middle + share * (points.y - middle))
        theta = flattener.climb(flatter, flattener.start(flatter, theta)).theta
        yield theta


def cold_starts(reference: LeastSquaresReference, points: Design, climber: Climber) -> list[Array]:
    noise, points = climber.noise, points.thinned(_STAGES[0])
    optima = [reference.weighted_optimum.theta, *reference.local_optima]
    if points.link is not IDENTITY:
        middle = np.array(
            [(reference.moments.mean * reference.moments.n + 0.25) / (reference.moments.n + 0.5)]
        )
        return [np.eye(len(optima[0]))[0] * points.link.eta(middle) * points.curve.has_intercept]
    if noise.discrete:
        return [start for theta in optima for start in feasible_means(points, theta, climber)]
    if isinstance(noise, AsymmetricLaplace) and points.curve.linear:
        return optima
    median = replace(climber, noise=Laplace(), quick=not points.curve.linear)
    medians = [median.climb(points, median.start(points, theta)).theta for theta in optima]
    if isinstance(noise, StudentT) or not points.curve.linear:
        judge = StudentT(noise.df or 1.0) if isinstance(noise, StudentT) else StudentT(1.0)
        return medians + optima + _through_few_points(points, medians[0], judge, climber.rounding)
    return medians


def _share_on(points: Design, theta: Array, climber: Climber) -> float:
    # Rounding is judged on the points that the curve passes through, since the others may be far larger.
    sizes = np.abs(points.per_y_error(points.y))
    slack = min(1e-13 * float(np.median(sizes)), 8 * climber.rounding) + 1e-14 * sizes
    return float(np.count_nonzero(np.abs(points.residuals(theta)) <= slack)) / len(points)


def collapse_after(points: Design, peak: Peak, climber: Climber) -> Array | None:
    """The curve onto which a climb was shrinking its scale, if it was."""
    if not isinstance(peak.noise, StudentT) or climber.sigma:
        return None
    if peak.scale < 30 * climber.rounding:
        return peak.theta
    # With exactly the limiting share on one curve, ℓ only levels off, and the climb stops on the way.
    if len(points) > _STAGES[0]:
        return None
    close = points.take(np.flatnonzero(np.abs(points.residuals(peak.theta)) < 100 * peak.scale))
    if not len(peak.theta) <= len(close) <= peak.noise.collapse_share * len(points) + 1e-9:
        return None
    sums = least_squares(close, peak.theta, climber.cancel)
    return sums.optimum if sums and _share_on(close, sums.optimum, climber) == 1 else None


def collapse(points: Design, thetas: list[Array], climber: Climber) -> Array | None:
    """A curve that passes through so many points that ℓ is unbounded, if one of these does."""
    if not isinstance(climber.noise, StudentT) or climber.sigma:
        return None

    limit, few = climber.noise.collapse_share, points.thinned(_STAGES[0])
    return next(
        (
            t
            for t in thetas
            if _share_on(few, t, climber) > limit - 0.1 and _share_on(points, t, climber) > limit + 1e-12
        ),
        None,
    )


def highest(points: Design, thetas: list[Array], climber: Climber, directions: Array | None) -> Peak:
    """The best of the maxima above these starts; if none is reached, how the first climb ended."""
    few = points.thinned(_STAGES[0])
    peaks = [climber.start(few, theta) for theta in thetas]
    if isinstance(climber.noise, StudentT) and climber.noise.estimates_shape:
        peaks += [replace(peak, noise=StudentT(1.0), scale=climber.sigma or peak.scale / 2) for peak in peaks]
    staged = not (
        isinstance(climber.noise, AsymmetricLaplace) and points.curve.linear
    )  # the simplex thins for itself
    stages = [points.thinned(count) for count in _STAGES if staged and 2 * count < len(points)]
    # A formula can crawl along the edge of the possible means for as long as it is allowed to.
    crawls = climber.noise.discrete and points.link is IDENTITY
    hasty = replace(climber, quick=staged, max_evaluations=HURRIED if crawls else climber.max_evaluations)
    for stage in [*stages, points]:
        n, scout = len(stage), climber if stage is points and len(peaks) == 1 else hasty
        climbed = [scout.climb(stage, peak, directions) for peak in peaks]
        arrived = sorted(
            (peak for peak in climbed if peak.ending is Ending.CONVERGED), key=lambda p: -p.height(n)
        )
        if stage is points:
            if not arrived:
                return climbed[0]
            finals = (
                peak if scout is climber else climber.climb(points, peak, directions) for peak in arrived
            )
            first = next(finals)
            best = next((peak for peak in chain([first], finals) if peak.ending is Ending.CONVERGED), first)
            # A kinked loss has no false infinity to climb, so a better place counts even if unsettled.
            beaten = best.noise.power == 1 and any(peak.height(n) > best.height(n) + 1 for peak in climbed)
            return replace(best, ending=Ending.STALLED) if beaten else best
        # On a subsample, any maximum within the luck of the draw may yet turn out the best.
        heights = [peak.height(n) for peak in arrived]
        peaks = [
            peak
            for rank, peak in enumerate(arrived)
            if not rank
            or (heights[rank - 1] - heights[rank] > 1e-2 and heights[0] - heights[rank] < 3 * math.sqrt(n))
        ] or peaks
    raise AssertionError("the last stage returns")
