"""The likeliest curve that stays a probability or a rate, by sequential quadratic programming.

A point whose y is 0 (or 1) draws the curve to the edge of its range, and only a constraint stops it there.
The loss is continued past the edge, so that a start or a step may lie outside.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array, Indices
from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution
from likeline.stats.noise.families import Discrete
from likeline.stats.numerics.newton import Status
from likeline.stats.solvers.base import Budget

# The loss is continued from this far inside the range; from further in, while a point is impossible.
_GAP, _WIDE_GAP = 1e-10, 1e-2
_MARGIN = 1e-9  # by which the curve stays inside, in standard errors of its height
_CURVED_POINTS = 4000  # beyond these, the curve's own second derivatives matter little


def inward_directions(noise: Discrete, y: Array) -> Array:
    """Return 1 where y (n,) is at the lower edge of the range, −1 at the upper one, and otherwise 0."""
    return np.sign(noise.softened(y, _WIDE_GAP) - y)


def continued_loss(noise: Discrete, y: Array, mean: Array, gap: float = _GAP) -> tuple[Array, Array, Array]:
    """Return the total loss (…) for means (…, n), then each point's score and curvature.

    From `gap` inside the edge outwards, each loss is its Taylor polynomial of degree two.
    """
    inside = noise.softened(mean, gap)
    score, curvature = (y - inside) / noise.variance(inside), noise.curvature(y, inside)
    loss, beyond = noise.loss(y, inside, None).sum(axis=-1), mean - inside
    if not beyond.any():
        return loss, score, curvature
    return loss + np.vecdot(0.5 * curvature * beyond - score, beyond), score - curvature * beyond, curvature


class _Place(NamedTuple):
    """The curve at one θ. The other arrays have one entry for each point."""

    theta: Array
    loss: float
    slopes: Array  # (p, n)
    score: Array
    curvature: Array
    room: Array  # left before the edge that the point draws the curve to; 0 for a point that draws it to none
    possible: bool  # no point has been given a probability of 0


class _EdgeSearch:
    def __init__(self, problem: Problem) -> None:
        self.design, noise = problem.design, problem.model.noise.given(problem.design.data)
        assert isinstance(noise, Discrete)
        self._noise, self._y = noise, self.design.data.y
        self.inward = inward_directions(noise, self._y)
        self._weights = 1 / noise.variance(noise.softened(np.full(len(self._y), self._y.mean()), 0.1))

    def at(self, theta: Array, gap: float) -> _Place:
        stack = self.design.curve.stacked(theta, self.design.data.x)
        mean, y = stack[-1], self._y
        total, score, curvature = continued_loss(self._noise, y, mean, gap)
        loss, clipped = float(total), self._noise.softened(mean, _GAP)
        possible = not ((clipped - mean) * (y - clipped) > 0).any()
        loss = loss if math.isfinite(loss) else math.inf
        return _Place(theta, loss, stack[:-1], score, curvature, (mean - y) * self.inward, possible)

    def axes(self, here: _Place, multipliers: Array) -> tuple[Array, Array]:
        """Return axes (p, p), as columns about a standard error long, and the Lagrangian's curvatures."""
        slopes = here.slopes
        metric = (slopes * self._weights) @ slopes.T
        metric[np.diag_indices(len(metric))] *= 1 + 1e-12
        root = np.linalg.inv(np.linalg.cholesky(metric + 1e-200 * np.eye(len(metric)))).T
        whitened = root.T @ slopes
        hessian = (whitened * here.curvature) @ whitened.T
        if len(self._y) <= _CURVED_POINTS:
            # One parameter at a time, as a step along a thin valley's axis could be a long one.
            probes = 1e-6 / np.sqrt(metric.diagonal() + 1e-200)
            pulls = here.score + multipliers * self.inward
            hessian -= root.T @ self.design.second_derivatives(here.theta, slopes, pulls, probes) @ root
        values, vectors = np.linalg.eigh(hessian)
        return root @ vectors, np.abs(values) + 1e-8


class _Constraints(NamedTuple):
    """The edge's tangents at some points: a step u is allowed if rows · u + room / sizes ≥ 0."""

    points: Indices
    rows: Array  # (m, p), each of unit length
    sizes: Array

    @staticmethod
    def of(here: _Place, inward: Array, root: Array) -> "_Constraints":
        """Return those of the points where `inward` is not 0, for steps of root · u."""
        points = inward.nonzero()[0]
        rows = (here.slopes[:, points] * inward[points]).T @ root
        sizes = np.sqrt(np.vecdot(rows, rows))
        kept = sizes > np.where(here.room[points] < 0, 0.0, 1e-7)
        return _Constraints(points[kept], rows[kept] / sizes[kept, None], sizes[kept])

    def room(self, place: _Place) -> Array:
        return np.asarray(place.room[self.points] / self.sizes - _MARGIN)


def _nearest_allowed(free: Array, rows: Array, room: Array) -> tuple[Array, list[int], Array]:
    """Return the point nearest `free` (p,) with rows · point + room ≥ 0, the rows that bind, and their pull.

    The rows (m, p) have unit length. This is a dual active-set method.
    """
    point, active, pulls = free, [], np.zeros(0)
    for _ in range(4 * len(free) + 4 if len(room) else 0):
        slack = rows @ point + room
        if slack[worst := int(slack.argmin())] > -0.3 * _MARGIN or worst in active:
            break
        active.append(worst)
        while active:
            binding = rows[active]
            overlaps = binding @ binding.T + 1e-13 * np.eye(len(active))
            pulls = np.asarray(np.linalg.solve(overlaps, -(binding @ free + room[active])))
            if pulls.min() >= 0:
                break
            del active[int(pulls.argmin())]
        point = free + pulls @ rows[active] if active else free
    return point, active, pulls[: len(active)]


def _brought_inside(search: _EdgeSearch, here: _Place, root: Array) -> _Place:
    """Return the nearest curve in range, if a few shortest steps find one."""
    watched = here.room < 0
    for _ in range(6):
        if not here.room.min() < 0:
            break
        edge = _Constraints.of(here, search.inward * (watched := watched | (here.room < 0)), root)
        step = _nearest_allowed(np.zeros(len(root)), edge.rows, edge.room(here))[0]
        here = search.at(here.theta + root @ step * 1.001, _GAP)
    return here


def maximum_within_range(problem: Problem, start: Solution, budget: Budget) -> Solution:
    """Return the local maximum of ℓ among curves that stay in range; `at_edge` says that the range binds.

    Steps are damped until they lower the loss plus a penalty on the worst excursion.
    """
    search, gap = _EdgeSearch(problem), _GAP
    if not (here := search.at(start.theta, gap)).possible:
        here = search.at(start.theta, gap := _WIDE_GAP)
    # Only points that the curve has crossed are constrained: a tail that merely nears the edge never is.
    watched = (here.room < 0) | (start.at_edge & (here.room < 1e-7))
    multipliers, damping, penalty, converged = np.zeros(len(watched)), 0.0, 0.0, False
    local, root = None, None
    for _ in range(budget.max_evaluations if here.loss < math.inf else 0):
        problem.cancel()
        try:
            axes, curvatures = local = local or search.axes(here, multipliers)
        except np.linalg.LinAlgError:
            break
        root = axes / np.sqrt(curvatures + damping)
        edge, free = _Constraints.of(here, search.inward * watched, root), (here.slopes @ here.score) @ root
        if not np.isfinite(edge.rows.sum() + free.sum()):
            break
        step, active, pulls = _nearest_allowed(free, edge.rows, edge.room(here))
        pulls, outside = pulls / edge.sizes[active], max(-float(here.room.min()), 0.0)
        penalty = max(1.5 * float(pulls.sum()), (penalty + 1.5 * float(pulls.sum())) / 2, 1.0)
        promised = float(step @ (free - step / 2)) + penalty * outside
        trial = search.at(here.theta + root @ step, gap)
        crossed = ((trial.room < 0) & ~watched).any()
        if active and not crossed and trial.room.min() < 0 and trial.loss < math.inf:
            # The edge is curved, so a step along it is bent back (a second-order correction).
            bent = _nearest_allowed(free, edge.rows, edge.room(trial) - edge.rows @ step)[0]
            trial = search.at(here.theta + root @ bent, gap)
        watched |= trial.room < 0
        gained = here.loss - trial.loss + penalty * (outside + min(float(trial.room.min()), 0.0))
        settled = promised * (1 + damping) < (1e-6 if budget.draft else 1e-11) and not crossed
        if gained > 0.05 * promised or (settled and gained > -1e-6):
            here, local, damping = trial, None, damping / 6 if damping > 1e-6 else 0.0
            multipliers[:] = 0.0
            multipliers[edge.points[active]] = pulls
        elif not crossed or not trial.loss < math.inf:
            damping = 4 * damping or 0.3 * min(float(curvatures.min()) + 1e-3, 1.0)
        if gap > _GAP and (here.possible or settled):
            here, local = search.at(here.theta, gap := _GAP if here.possible else gap / 10), None
        elif (converged := settled and here.room.min() >= 0) or damping > 1e10:
            break
    if root is not None:
        here = _brought_inside(search, here, root)
    loss, at_edge = float(problem.terms(here.theta, 1.0, start).loss.sum()), bool(multipliers.any())
    # What a draft leaves unfinished, the next one carries on.
    status = Status.CONVERGED if (converged or budget.draft) and loss < math.inf else Status.STALLED
    return replace(start, theta=here.theta, loss=loss, status=status, hessian=None, at_edge=at_edge)
