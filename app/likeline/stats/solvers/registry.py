"""Every solver. The first that accepts a problem solves it."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution
from likeline.stats.solvers.base import Budget, Solver
from likeline.stats.solvers.quantile import SimplexSolver
from likeline.stats.solvers.smooth import AlternatingSolver, EdgeSolver, NewtonSolver

SOLVERS: list[Solver] = [SimplexSolver(), AlternatingSolver(), EdgeSolver(), NewtonSolver()]


def maximise(problem: Problem, start: Solution, budget: Budget, directions: Array | None = None) -> Solution:
    """Return the local maximum of ℓ from `start`. With `directions` (p, q), θ moves only along those."""
    if directions is None:
        return next(solver for solver in SOLVERS if solver.accepts(problem)).solve(problem, start, budget)
    origin = replace(start, theta=np.zeros(directions.shape[1]))
    found = maximise(problem.constrained(start.theta, directions), origin, budget)
    return replace(found, theta=start.theta + found.theta @ directions.T)
