"""Quantile regression for any curve, by sequential linear programming."""

import math

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.design import BLOCK
from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution
from likeline.stats.numerics.linalg import typical_size
from likeline.stats.numerics.newton import Status
from likeline.stats.solvers.base import Budget
from likeline.stats.solvers.simplex import best_step
from likeline.stats.solvers.smoothed_quantile import smoothed_minimum

_SHARES = np.append(np.linspace(1, 0.125, 8), 0.1 * 0.6 ** np.arange(16))


class SimplexSolver:
    """Exact for a linear curve; otherwise a series of exact fits to its tangent, with a line search."""

    def accepts(self, problem: Problem) -> bool:
        return problem.independent and problem.model.noise.check_loss is not None

    def solve(self, problem: Problem, start: Solution, budget: Budget) -> Solution:
        design, theta, noise, arms = (
            problem.design,
            start.theta,
            problem.location_scale,
            problem.model.noise.check_loss,
        )
        assert noise and arms

        def totals(thetas: Array) -> Array:
            sums = np.zeros(len(thetas))
            for block in design.blocks(problem.cancel):
                sums += noise.rho(block.residuals(thetas)).sum(axis=-1)
            return np.where(np.isnan(sums), np.inf, sums)

        n, linear, few = len(design), design.curve.linear, design.thinned(1000)
        total, status, unique = 0.0 if linear else float(totals(theta[None])[0]), Status.STALLED, True
        typical, zigzags = typical_size(few.residuals(theta)), 0
        thorough = not budget.draft and n <= BLOCK
        for count in range(budget.max_evaluations // 2 if math.isfinite(total) else 0):
            vertex = best_step(design, theta, arms.tau, problem.cancel, warm=budget.draft or count > 0)
            if vertex is None:
                break
            trial, unique, before, was_typical = theta + vertex.step, vertex.unique, total, typical
            value = float(totals(trial[None])[0])
            if overshot := not linear and value > total * (1 + 1e-13):
                zigzags += 1
                trials = theta + _SHARES[:, None] * vertex.step
                values = totals(trials)
                trial, value = trials[values.argmin()], float(values.min())
            if linear or value <= total * (1 + 1e-13):
                theta, total, typical = trial, value, typical_size(few.residuals(trial))
            # After a large fall, even a linear fit goes round again to resolve the smaller residuals.
            resolved = was_typical < 100 * max(typical, problem.rounding) or count > 3
            gain = (1e-3 / n if budget.draft else 1e-12) * total + n * problem.rounding
            if resolved and (linear or before - total <= gain):
                status = Status.CONVERGED
            if overshot and thorough and (status is Status.CONVERGED or zigzags % 12 == 0):
                settled = smoothed_minimum(design, theta, arms, problem.cancel)
                if settled is not None and (value := float(totals(settled[None])[0])) <= total + gain:
                    theta, total, status = settled, value, Status.CONVERGED
            if status is Status.CONVERGED:
                break
        scale = problem.model.scale or max(total / n, problem.rounding)
        return Solution(theta, scale, noise, (), total / scale, status, unique=unique)
