"""The likelihood of independent points with exact x, under any noise, with exact derivatives."""

import math

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.model.model import Model
from likeline.stats.model.problem import PointTerms, Problem
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import Values
from likeline.stats.noise.families import Discrete, LocationScale
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.linalg import products
from likeline.stats.numerics.newton import Derivatives


class IndependentProblem(Problem):
    independent = True

    @classmethod
    def accepts(cls, data: Dataset, model: Model) -> bool:
        return True

    def terms(self, theta: Array, scale: Values, at: Solution) -> PointTerms:
        data, link, scales = self.design.data, self.design.link, self.design.data.times_y_error(scale)
        noise, eta = at.noise.given(data), self.design.eta(theta)
        mean, loss = link.mean(eta), noise.linked_loss(data.y, eta, scales, link)
        log_density = noise.log_normaliser(data.y) - loss - (np.log(scales) if noise.has_scale else 0.0)
        return PointTerms(mean, noise.residual_unit(mean, scales), loss, log_density)

    def draw(self, rng: "np.random.Generator", truth: Solution, count: int) -> Dataset:
        data, scales = self.design.data, self.design.data.times_y_error(truth.scale)
        mean = self.design.link.mean(self.design.eta(truth.theta))
        if truth.noise.quadratic:
            # Drawing is most of a Gaussian experiment's cost, and this way takes a third less.
            y = rng.standard_normal((count, len(data)))
            y *= scales
            y += mean
        else:
            y = truth.noise.given(data).draw(rng, np.broadcast_to(mean, (count, len(data))), scales)
        return data.drawn(y)

    def profile_scale(self, thetas: Array, at: Solution, rounds: int = 60) -> tuple[Array, Array, Array]:
        noise, count = at.noise if isinstance(at.noise, LocationScale) else None, len(thetas)
        if noise is None and at.noise.has_scale:
            return super().profile_scale(thetas, at, rounds)
        sse, loss, pieces = np.zeros(count), np.zeros(count), []
        for block in self.design.blocks(self.cancel):
            data, eta = block.data, block.eta(thetas)
            residuals = data.per_y_error(data.y - block.link.mean(eta))
            sse += np.vecdot(residuals, residuals)
            if noise:
                pieces.append(residuals)
            else:
                loss += at.noise.given(data).linked_loss(data.y, eta, 1.0, block.link).sum(axis=1)
        if noise is None:
            return sse, loss, np.ones(count)
        residuals, scale = pieces[0] if len(pieces) == 1 else np.hstack(pieces), np.full(count, at.scale)
        if self._frees[0]:
            scale = noise.best_scales(residuals, at.scale, 1e-6 * self.rounding, rounds)
            if noise.power:
                return sse, np.full(count, len(self.design) / noise.power), scale
        return sse, noise.rho(residuals * (1 / scale)[:, None]).sum(axis=1), scale

    def derivatives(self, z: Array) -> Derivatives:
        """Return −ℓ less a constant, with its gradient and its Gauss–Newton Hessian in z."""
        at, loss = self.unpack(z), 0.0
        p, gradient, hessian = len(at.theta), np.zeros(len(z)), np.zeros((len(z), len(z)))
        for block in self.design.blocks(self.cancel):
            eta, rows = block.eta_and_rows(at.theta)
            rows = block.data.per_y_error(rows)
            found = at.noise.derivatives(block.data, eta, block.link, at.scale, self._frees)
            loss += float(found.loss.sum())
            gradient[:p] -= rows @ found.score
            hessian[:p, :p] += products(rows * found.curvature, rows)
            for index, (first, cross, second) in enumerate(found.nuisance, p):
                gradient[index] += first
                hessian[index, :p] += rows @ cross
                for column, value in enumerate(second, p):
                    hessian[index, column] += value
        gradient[:p] /= at.scale
        hessian[:, :p] /= at.scale
        hessian[:p, :p] /= at.scale
        for index in range(p, len(z)):
            hessian[:index, index] = hessian[index, :index]
        rounding = self.rounding / at.scale if self.location_scale or at.noise.discrete else 0.0
        return self._checked(
            loss, at, gradient, hessian, 4 * rounding * math.sqrt(len(self.design) + abs(loss))
        )

    def information(self, at: Solution) -> Array:
        """Return the matrix of reweighted least squares, (p, p)."""
        total = np.zeros((len(at.theta),) * 2)
        for block in self.design.blocks(self.cancel):
            rows = block.data.per_y_error(block.rows(at.theta)) / at.scale
            total += products(
                rows * at.noise.working_weights(block.data, block.eta(at.theta), block.link, at.scale), rows
            )
        return total

    def is_long_step(self, z: Array, step: Array) -> bool:
        """Say whether a step still changes the odds or the rate, as it does near certainty."""
        design, noise, size = self.design, self.model.noise, len(z) - len(self.free)
        if not isinstance(noise, Discrete) or (design.curve.linear and np.abs(step[:size]).sum() < 0.05):
            return False
        for block in design.blocks(self.cancel):
            room = (
                noise.given(block.data).variance(block.eta(z[:size])) + 1e-100
                if design.link is IDENTITY
                else 1.0
            )
            if (np.abs(step[:size] @ block.rows(z[:size])) > 0.05 * room).any():
                return True
        return False
