"""The ends of all profile intervals at once, where ℓ is smooth and not far from quadratic.

Each end is where the other parameters are at their best and ℓ has fallen by the given amount. Newton's method
solves both conditions together (Venzon and Moolgavkar), so that no profile has to be traced.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Indices
from likeline.stats.base.failure import CancelCheck
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.profile_edge import HeightsInRange, pearson_design
from likeline.stats.numerics.linalg import lengths
from likeline.stats.solvers.qr import reduce

# For z (k, m) and the ends that they are for: −ℓ less a constant, its gradient and its Hessian.
Heights = Callable[[Array, Indices], tuple[Array, Array, Array]]

_MOST_STEPS = 25
_MOST_CURVED = 50_000  # points × parameters³, up to which a curve's second derivatives are worth their cost
_CELLS = 60_000  # of derivatives at a time, to stay in the processor's cache
_WILD = 50.0  # a step in a logarithm that would only overflow
# An end counts if it lies within this factor of the distance that the standard error implies.
_REACH, _REACH_PAST_ZERO = 2.5, 1.25


def direct_ends(fit: Fit, goal: float, cancel: CancelCheck) -> Array:
    """Return the distances (p, 2) from each estimate down and up to where √(2 · drop) is `goal`.

    An end is NaN where the profile may hold a surprise, and so has to be traced.
    """
    size = len(fit.names)
    in_range = fit.noise.discrete and not (fit.curve.takes_link or fit.model.noise.estimates_shape)
    in_range &= fit.n * size**3 < _MOST_CURVED
    root = None if fit.std_errors is None else fit.covariance_root
    if in_range and fit.at_edge and (sums := reduce(pearson_design(fit), fit.best.theta, cancel)):
        root = sums.inverse
    if root is None or fit.noise.check_loss or fit.exact:
        return np.full((size, 2), np.nan)
    if not fit.noise.convex and fit.n < 20 + 5 * size:  # among few points, heavy tails make rival maxima
        return np.full((size, 2), np.nan)
    heights, best, floor = (
        (HeightsInRange(fit, root), fit.best.theta, fit.loss) if in_range else _heights(fit, cancel)
    )
    if fit.is_least_squares and fit.model.estimates_scale:
        goal = math.sqrt(fit.n * math.expm1(goal * goal / fit.n))  # the same drop, with σ held
    rows = np.zeros((2 * size, len(best)))
    rows[::2, :size], rows[1::2, :size] = -fit.curve.parameter_map, fit.curve.parameter_map
    whitened = rows[:, :size] @ root
    errors = lengths(whitened)
    rows /= errors[:, None]
    z = np.tile(best, (2 * size, 1))
    z[:, :size] += goal * (whitened / errors[:, None]) @ root.T
    reached = _solve(heights, z, rows, floor, goal) / goal
    # Beyond zero a formula often has a mirror image, and a ridge on the way to it.
    past_zero = (reached * goal * errors > np.outer(fit.parameters, [1, -1]).ravel()) & (rows @ best < 0)
    reach = np.where(past_zero & (not fit.curve.takes_link), _REACH_PAST_ZERO, _REACH)
    trusted = (reached < reach) & (reached * reach > 1)
    return np.where(trusted, reached * goal * errors, np.nan).reshape(size, 2) * [-1, 1]


def _solve(heights: Heights, z: Array, rows: Array, floor: float, goal: float) -> Array:
    """Return how far out (k,) along `rows` each z ends, from `goal` out; NaN where it does not settle."""
    ends, open_, distance = np.full(len(z), np.nan), np.arange(len(z)), np.full(len(z), goal)
    curvatures, bowed = np.tile(np.eye(z.shape[1]), (len(z), 1, 1)), np.zeros(len(z), dtype=bool)
    for _ in range(_MOST_STEPS):
        value, gradient, hessian = heights(z, open_)
        hessian[~np.isfinite(value + hessian.sum(axis=(1, 2)))] = np.nan
        try:
            solved = np.linalg.solve(hessian, np.stack([gradient, rows], axis=2))
        except np.linalg.LinAlgError:
            break
        newton, crest = solved[:, :, 0], solved[:, :, 1]
        outward, variance = np.vecdot(rows, newton), np.vecdot(rows, crest)
        slope = outward / variance  # of the profile
        gain = np.vecdot(gradient, newton) - outward * slope  # twice what refitting the others would bring
        root = np.sqrt(2 * (value - floor) - gain)
        # The root is nearly straight in the parameter. It means little until the others are near their best.
        moved = np.where(gain < 1, (goal - root) * root / slope, 0.0).clip(-0.4 * distance, 0.6 * distance)
        step = crest * ((moved + outward) / variance)[:, None] - newton
        z, distance = z + step, distance + moved
        sound = (gain > -1e-9) & ((slope > 0) | (gain >= 1)) & (distance < 1.5 * _REACH * goal)
        sound &= ~(root > 30 * goal)
        # What is left is of the second order in these steps.
        done = sound & (gain + moved * moved < 1e-7)
        if (ended := done | ~sound).any():
            ends[open_[done]], curvatures[open_[done]] = distance[done], hessian[done]
            bowed[open_[done]] = variance[done] < 0
            if ended.all():
                break
            open_, z, rows, distance = open_[~ended], z[~ended], rows[~ended], distance[~ended]
    # The others are at their best, not at a saddle, if only the profile itself may curve downwards.
    sizes = np.sqrt(np.abs(curvatures.diagonal(axis1=1, axis2=2)))[:, None] + 1e-150
    return np.where(
        (np.linalg.eigvalsh(curvatures / sizes / sizes.mT) < 0).sum(axis=1) == bowed, ends, np.nan
    )


def _heights(fit: Fit, cancel: CancelCheck) -> tuple[Heights, Array, float]:
    """Return −ℓ as a function of z, then the fit's own z and its value there."""
    problem = replace(fit.problem.holding(fit.model.noise, fit.model.scale), cancel=cancel)
    size, scale, design = len(fit.names), fit.working_scale, fit.design
    if not fit.is_least_squares and (problem.free or not problem.independent):
        best = problem.pack(fit.solution)

        def one_by_one(z: Array, _: Indices) -> tuple[Array, Array, Array]:
            # A bound on a shape or a correlation makes a corner, which tracing copes with.
            inside = [
                np.array_equal(problem.project(one, 0 * one), one)
                and np.isfinite(one).all()
                and np.abs(one - best)[size:].max(initial=0.0) < _WILD
                for one in z
            ]
            found = [problem.derivatives(one if ok else best) for one, ok in zip(z, inside, strict=True)]
            values = np.where(inside, [one.value for one in found], np.nan)
            return values, np.array([one.gradient for one in found]), np.array([one.hessian for one in found])

        return one_by_one, best, problem.derivatives(best).value
    blocks = list(design.blocks(cancel, max(_CELLS // (2 * size * (size + 1)), 500)))

    def together(thetas: Array, _: Indices) -> tuple[Array, Array, Array]:
        total = np.zeros((len(thetas), size + 1, size + 1))
        for block in blocks:
            cancel()
            if fit.is_least_squares:
                system = block.linearised(thetas).swapaxes(0, 1)
                total += system @ system.mT
                continue
            stack = block.curve.stacked(thetas, block.data.x)
            found = fit.noise.derivatives(block.data, stack[-1], block.link, scale)
            slopes = block.data.per_y_error(stack[:-1]).swapaxes(0, 1)
            total[:, :-1, :-1] += (slopes * found.curvature[:, None]) @ slopes.mT
            total[:, -1, :-1] += np.vecdot(slopes, found.score[:, None]) * scale
            total[:, -1, -1] += found.loss.sum(axis=1) * (2 * scale * scale)
        total /= scale * scale
        return total[:, -1, -1] / 2, -total[:, -1, :-1], total[:, :-1, :-1]

    return together, fit.best.theta, fit.loss
