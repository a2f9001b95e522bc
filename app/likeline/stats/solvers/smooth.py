"""Solvers for smooth likelihoods: Newton's method, alone or beside a constraint or a shape."""

import math
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.design import BLOCK
from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution
from likeline.stats.noise.families import Discrete
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.linalg import lengths
from likeline.stats.numerics.newton import (
    Derivatives,
    NewtonResult,
    Objective,
    Status,
    definite_root,
    minimise,
)
from likeline.stats.solvers.base import Budget
from likeline.stats.solvers.edge import maximum_within_range

_BRIEF, _GAUSS_NEWTON = 8, 30  # evaluations
_SAMPLE = 40_000


class NewtonSolver:
    """Damped Newton steps on θ and every other free parameter together."""

    def accepts(self, problem: Problem) -> bool:
        return True

    def solve(self, problem: Problem, start: Solution, budget: Budget) -> Solution:
        n = len(problem.design)
        # The last step is taken unseen, so this bounds only the error of the Hessian: √(tolerance / n).
        tolerance, z = 1e-6 if budget.draft else 1e-14 * n if n > BLOCK else 1e-18, problem.pack(start)
        found, most = None if budget.draft else _a_pass_sooner(problem, z, budget), budget.max_evaluations
        objective: Objective = problem
        if (
            problem.location_scale
            and not problem.design.curve.takes_link
            and n <= BLOCK
            and most > _GAUSS_NEWTON
        ):
            found, most = minimise(problem, z, tolerance, _GAUSS_NEWTON), (most - _GAUSS_NEWTON) // 2
            objective = _WithCurvature(problem)
        if found is None or found.status is not Status.CONVERGED:
            found = minimise(objective, z if found is None else found.z, tolerance, most)
        at = problem.unpack(found.z)
        # Counts and classes lose their curvature only where outcomes have become certain.
        certain = at.noise.discrete and math.isfinite(found.value) and definite_root(found.hessian) is None
        loss, status = found.value - problem.offset(at), Status.DIVERGED if certain else found.status
        return Solution(at.theta, at.scale, at.noise, at.nuisance, loss, status, found.hessian)


class _WithCurvature(Objective):
    """A problem whose Hessian has the curve's own second derivatives, which matter beside wild points."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def derivatives(self, z: Array) -> Derivatives:
        problem, at, found = self._problem, self._problem.unpack(z), self._problem.derivatives(z)
        if math.isfinite(found.value):
            data, size, (eta, rows) = (
                problem.design.data,
                len(at.theta),
                problem.design.eta_and_rows(at.theta),
            )
            pulls = data.per_y_error(at.noise.derivatives(data, eta, IDENTITY, at.scale).score) / at.scale
            probes = 1e-6 * at.scale / (lengths(data.per_y_error(rows)) + 1e-100)
            found.hessian[:size, :size] -= problem.design.second_derivatives(at.theta, rows, pulls, probes)
        return found

    def metric(self, z: Array) -> Array:
        return self._problem.metric(z)

    def project(self, z: Array, step: Array) -> Array:
        return self._problem.project(z, step)

    def active(self, z: Array, gradient: Array) -> list[int]:
        return self._problem.active(z, gradient)


def _a_pass_sooner(problem: Problem, z: Array, budget: Budget) -> NewtonResult | None:
    """Return the minimum for a linear curve through very many heavy-tailed points, and otherwise None.

    The last step may be longer than usual, since a sample can tell how it changes the Hessian. The status is
    not CONVERGED if that step moved the curve by a noticeable share of the noise anywhere.
    """
    design, noise = problem.design, problem.location_scale
    many = len(design) > 5 * _SAMPLE and design.data.y_error is None
    if not (many and noise and not noise.convex and design.curve.linear):
        return None
    found = minimise(problem, z, 3e-8 * len(design), budget.max_evaluations)
    if found.before is None:
        return replace(found, status=Status.STALLED)
    moved, size = np.abs(found.z - found.before), len(design.curve.names)
    moved[:size] /= problem.unpack(found.z).scale  # no basis function exceeds 1
    if moved.sum() > 1.5e-3:
        return replace(found, status=Status.STALLED)
    few = problem.on(design.thinned(_SAMPLE))
    change = few.derivatives(found.z).hessian - few.derivatives(found.before).hessian
    return replace(found, hessian=found.hessian + change * (len(design) / _SAMPLE))


class EdgeSolver:
    """For a probability or a rate with no link, whose best curve may touch the edge of its range."""

    def accepts(self, problem: Problem) -> bool:
        return problem.model.noise.discrete and problem.design.link is IDENTITY

    def solve(self, problem: Problem, start: Solution, budget: Budget) -> Solution:
        newton, brief = NewtonSolver(), replace(budget, max_evaluations=_BRIEF)
        # Newton's method is quick well inside the range, and crawls along its edge.
        if not start.at_edge and (found := newton.solve(problem, start, brief)).converged:
            return found
        found = maximum_within_range(problem, start, budget)
        if found.at_edge or not found.converged:
            return found
        if (inside := newton.solve(problem, found, replace(budget, max_evaluations=4 * _BRIEF))).converged:
            return inside
        noise = problem.model.noise.given(problem.design.data)
        assert isinstance(noise, Discrete)
        touches = noise.variance(problem.design.eta(found.theta)).min() < 1e-6
        return replace(found, at_edge=True) if touches else inside


class AlternatingSolver:
    """For a shape that is orthogonal to θ: each is fitted in turn, and θ's Hessian treats it as known."""

    def accepts(self, problem: Problem) -> bool:
        return problem.model.noise.alternates and problem.model.noise.estimates_shape

    def solve(self, problem: Problem, start: Solution, budget: Budget) -> Solution:
        design, family = problem.design, problem.model.noise
        assert family.shape and family.shape.limits
        solver = EdgeSolver() if EdgeSolver().accepts(problem) else NewtonSolver()
        shape = start.noise.shape.value if start.noise.shape else family.shape.limits[1]
        for round_ in range(100):
            noise = family.with_shape(shape or family.shape.usual)
            if round_ or shape is None or not budget.draft:
                if not len(start.theta):
                    loss = problem.terms(start.theta, 1.0, replace(start, noise=noise)).loss.sum()
                    start = replace(start, noise=noise, loss=float(loss), status=Status.CONVERGED)
                else:
                    start = solver.solve(problem.holding(noise, None), replace(start, noise=noise), budget)
                if not start.converged:
                    return start
            mean = design.link.mean(design.eta(start.theta))
            shape, before = family.likeliest_shape(design.data.y, mean, shape), shape
            if round_ and shape and before and abs(shape / before - 1) < (2e-2 if budget.draft else 1e-8):
                return start
        return start


def observed_hessian(problem: Problem, found: Solution, directions: Array) -> Array | None:
    """Return the Hessian with the curve's second derivatives included, by differencing the gradient."""
    if found.hessian is None:
        return None
    size, within = directions.shape[1], problem.constrained(found.theta, directions)
    z, hessian = within.pack(replace(found, theta=np.zeros(size))), found.hessian.copy()
    steps = 1e-3 / np.sqrt(hessian.diagonal()[:size])
    moves = np.eye(size, len(z)) * steps[:, None]
    block = np.array([within.derivatives(z + v).gradient - within.derivatives(z - v).gradient for v in moves])
    block = block[:, :size] / (2 * steps[:, None])
    hessian[:size, :size] = (block + block.T) / 2
    return hessian
