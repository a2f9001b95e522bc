"""Where to start maximising a likelihood, and which of its local maxima to keep."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.design import Design
from likeline.stats.model.independent import IndependentProblem
from likeline.stats.model.model import Model
from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import Noise
from likeline.stats.noise.families import LocationScale
from likeline.stats.noise.links import IDENTITY
from likeline.stats.noise.registry import CAUCHY, GAUSSIAN, LAPLACE
from likeline.stats.numerics.newton import Status
from likeline.stats.solvers.base import DRAFT, FINAL, Budget
from likeline.stats.solvers.qr import least_squares
from likeline.stats.solvers.registry import maximise

# Large data is solved on subsamples of these sizes first.
_STAGES = (1500, 40_000)


def _elemental_starts(design: Design, theta: Array, noise: LocationScale, rounding: float) -> list[Array]:
    """Return the likeliest seeded curves through p points each, which outliers in x cannot mislead."""
    design, size = design.thinned(400 if len(design) < _STAGES[0] else 150), len(theta)
    system = design.linearised(theta).T
    if not np.isfinite(system).all():
        return []
    basis, upper = np.linalg.qr(system[:, :-1])
    # A point far out in x often makes a maximum of its own, so half of the draws favour such points.
    keys = np.random.default_rng(0).random((150, len(design)))
    keys[::2] /= np.vecdot(basis, basis) + size / len(design)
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
            losses = len(y) / 2 * np.log(variances[:, 0]) + noise.rho(np.sqrt(squares / variances)).sum(
                axis=1
            )
            kept = losses.argsort()[: len(losses) // 2 + 1]
            squares, variances = squares[kept], variances[kept]
        weights = np.fmax(noise.weight(squares / variances), 1e-13)
        steps = np.linalg.solve(
            (weights @ pairs).reshape(-1, size, size), ((weights * y) @ basis)[..., None]
        )[..., 0]
        squares = np.square(y - steps @ basis.T)
        variances = (np.vecdot(weights, squares) / weights.sum(axis=1))[:, None] + rounding**2
    thetas = theta + np.linalg.solve(upper, steps.T).T
    residuals = design.residuals(thetas)
    scales = noise.best_scales(residuals, np.sqrt(variances[:, 0]), rounding, 3)
    losses = len(design) * np.log(scales) + noise.rho(residuals / scales[:, None]).sum(axis=1)
    _, firsts = np.unique(losses.round(1), return_index=True)
    return [thetas[index] for index in firsts[:4] if np.isfinite(losses[index])]


def _pilot(
    problem: Problem, design: Design, noise: Noise, scale: float | None, theta: Array, budget: Budget
) -> Array:
    """Return the θ that a simpler noise, with independent points, reaches from this one."""
    simpler = IndependentProblem(
        design, Model(problem.model.curve, noise, scale), problem.rounding, problem.cancel
    )
    return maximise(simpler, simpler.start(theta), budget).theta


def feasible_means(problem: Problem, theta: Array, budget: Budget) -> Iterator[Array]:
    """Yield θ and then ever flatter curves, as least squares may leave the range of the mean."""
    yield theta
    y, middle = problem.design.data.y, float(problem.design.data.y.mean())
    for share in (0.7, 0.3, 0.05):
        theta = _pilot(
            problem, problem.design.with_y(middle + share * (y - middle)), GAUSSIAN, 1.0, theta, budget
        )
        yield theta


def _heaviest(noise: Noise) -> Noise:
    """Return the noise with any estimated shape at its lower limit, where its tails are heaviest."""
    shape = noise.shape
    return noise.with_shape(shape.limits[0]) if shape and shape.limits and shape.value is None else noise


def cold_starts(problem: Problem, guesses: Sequence[Array], mean_y: float) -> list[Array]:
    """Return starting values of θ, each (p,): the guesses, and robust fits from them where those can help."""
    noise, n, few = problem.model.noise, len(problem.design), problem.design.thinned(_STAGES[0])
    linear = few.curve.linear
    if few.link is not IDENTITY:
        middle = np.array([(mean_y * n + 0.25) / (n + 0.5) if noise.discrete else mean_y])
        return [np.eye(len(guesses[0]))[0] * few.link.eta(middle) * few.curve.has_intercept]
    if not isinstance(noise, LocationScale):
        return [start for theta in guesses for start in feasible_means(problem.on(few), theta, DRAFT)]
    if noise.quadratic:
        return problem.starts(list(guesses))
    if noise.check_loss and linear:
        return list(guesses)
    budget = replace(FINAL, draft=not linear)
    medians = [_pilot(problem, few, LAPLACE, problem.model.scale, theta, budget) for theta in guesses]
    if noise.convex and linear:
        return medians
    judge = CAUCHY if noise.convex else _heaviest(noise)
    assert isinstance(judge, LocationScale)
    return [*medians, *guesses, *_elemental_starts(few, medians[0], judge, problem.rounding)]


def _share_on(design: Design, theta: Array, rounding: float) -> float:
    # Rounding is judged on the points that the curve passes through, since the others may be far larger.
    sizes = np.abs(design.data.per_y_error(design.data.y))
    slack = min(1e-13 * float(np.median(sizes)), 8 * rounding) + 1e-14 * sizes
    return float(np.count_nonzero(np.abs(design.residuals(theta)) <= slack)) / len(design)


def collapse_after(problem: Problem, found: Solution) -> Array | None:
    """Return the θ onto which a solver was shrinking its scale, if it was."""
    design, limit = problem.design, found.noise.collapse_share
    if limit is None or problem.model.scale:
        return None
    if found.scale < 30 * problem.rounding:
        return found.theta
    # With exactly the limiting share on one curve, ℓ only levels off, and the solver stops on the way.
    if len(design) > _STAGES[0]:
        return None
    close = design.take(np.flatnonzero(np.abs(design.residuals(found.theta)) < 100 * found.scale))
    if not len(found.theta) <= len(close) <= limit * len(design) + 1e-9:
        return None
    sums = least_squares(close, found.theta, problem.cancel)
    return sums.optimum if sums and _share_on(close, sums.optimum, problem.rounding) == 1 else None


def collapse(problem: Problem, thetas: list[Array]) -> Array | None:
    """Return the first θ whose curve passes through so many points that ℓ is unbounded, if one does."""
    design, limit, rounding = problem.design, problem.model.noise.collapse_share, problem.rounding
    if limit is None or problem.model.scale:
        return None
    few = design.thinned(_STAGES[0])
    likely = (theta for theta in thetas if _share_on(few, theta, rounding) > limit - 0.1)
    return next((theta for theta in likely if _share_on(design, theta, rounding) > limit + 1e-12), None)


def multistart(problem: Problem, thetas: list[Array], directions: Array | None) -> Solution:
    """Return the best of the maxima reached from these starts; if there is none, how the first one ended.

    Drafts on growing subsamples weed out the starts, and only the best is solved in full.
    """
    design, noise = problem.design, problem.model.noise
    starts = list(map(problem.on(problem.thinned(_STAGES[0])).start, thetas))
    if noise.estimates_shape and not noise.convex:
        starts += [
            replace(s, noise=_heaviest(noise), scale=problem.model.scale or s.scale / 2) for s in starts
        ]
    staged = not (noise.check_loss and design.curve.linear)  # the simplex thins for itself
    # A formula can crawl along the edge of the possible means for as long as it is allowed to.
    draft = DRAFT if noise.discrete and design.link is IDENTITY else replace(FINAL, draft=staged)

    def ranked(stage: Problem, tried: list[Solution]) -> list[tuple[float, Solution]]:
        return sorted(((-stage.attained(s), s) for s in tried if s.converged), key=lambda pair: pair[0])

    for count in (count for count in _STAGES if staged and 2 * count < len(design)):
        stage = problem.on(problem.thinned(count))
        found = ranked(stage, [maximise(stage, start, draft, directions) for start in starts])
        # On a subsample, any maximum within the luck of the draw may yet turn out the best.
        starts = [
            solution
            for rank, (value, solution) in enumerate(found)
            if not rank or (value - found[rank - 1][0] > 1e-2 and value - found[0][0] < 3 * math.sqrt(count))
        ] or starts
    tried = [maximise(problem, start, FINAL if len(starts) == 1 else draft, directions) for start in starts]
    if len(tried) == 1 or not (found := ranked(problem, tried)):
        return tried[0]
    finals = (maximise(problem, solution, FINAL, directions) for _, solution in found)
    first = next(finals)
    best = next((solution for solution in chain([first], finals) if solution.converged), first)
    # A check loss has no false infinity, so a better θ counts even where its solver did not converge.
    beaten = noise.check_loss and any(problem.attained(s) > problem.attained(best) + 1 for s in tried)
    return replace(best, status=Status.STALLED) if beaten else best
