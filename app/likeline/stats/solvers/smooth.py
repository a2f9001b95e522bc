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
from likeline.stats.numerics.newton import Status, definite_root, minimise
from likeline.stats.solvers.base import Budget
from likeline.stats.solvers.edge import maximum_within_range

_BRIEF = 8  # evaluations


class NewtonSolver:
    """Damped Newton steps on θ and every other free parameter together."""

    def accepts(self, problem: Problem) -> bool:
        return True

    def solve(self, problem: Problem, start: Solution, budget: Budget, tolerance: float = 0.0) -> Solution:
        n = len(problem.design)
        # The last step is taken unseen, so this bounds only the error of the Hessian: √(tolerance / n).
        tolerance = tolerance or (1e-6 if budget.draft else 1e-14 * n if n > BLOCK else 1e-18)
        found = minimise(problem, problem.pack(start), tolerance, budget.max_evaluations)
        at = problem.unpack(found.z)
        # Counts and classes lose their curvature only where outcomes have become certain.
        certain = at.noise.discrete and math.isfinite(found.value) and definite_root(found.hessian) is None
        loss, status = found.value - problem.offset(at), Status.DIVERGED if certain else found.status
        return Solution(at.theta, at.scale, at.noise, at.nuisance, loss, status, found.hessian)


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
