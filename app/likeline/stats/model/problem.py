"""−ℓ as Newton's method sees it, over θ, then any free log scale, then any free log ν."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.model.design import Design
from likeline.stats.noise.base import Discrete, Noise
from likeline.stats.noise.links import IDENTITY
from likeline.stats.noise.student_t import HIGHEST_DF, LOWEST_DF, StudentT
from likeline.stats.numerics.linalg import EPSILON, products
from likeline.stats.numerics.newton import Local

_DF_BOUNDS = math.log(LOWEST_DF), math.log(HIGHEST_DF)


@dataclass(frozen=True, eq=False)
class Likelihood:
    points: Design
    noise: Noise
    size: int  # of θ
    sigma: float | None  # None where the scale is free
    rounding: float  # of a residual; the scale stays above it
    cancel: CancelCheck
    free_df: bool

    def pack(self, theta: Array, scale: float, noise: Noise) -> Array:
        extras = [] if self.sigma else [math.log(max(scale, self.rounding))]
        if self.free_df:
            extras.append(math.log(noise.nu if isinstance(noise, StudentT) else HIGHEST_DF))
        return np.append(theta, extras) if extras else theta

    def unpack(self, place: Array) -> tuple[Array, float, Noise]:
        noise = StudentT(min(math.exp(place[-1]), HIGHEST_DF)) if self.free_df else self.noise
        return place[: self.size], self.sigma or math.exp(place[self.size]), noise

    def offset(self, scale: float, noise: Noise) -> float:
        """What `at` adds to the total loss."""
        stretch = 0.0 if self.sigma else math.log(scale)
        return len(self.points) * (stretch - (float(noise.log_normaliser(0.0)) if self.free_df else 0.0))

    def at(self, place: Array) -> Local:
        theta, scale, noise = self.unpack(place)
        p, loss = self.size, 0.0
        gradient, hessian = np.zeros(len(place)), np.zeros((len(place), len(place)))
        for block in self.points.blocks(self.cancel):
            eta, rows = block.eta(theta), block.per_y_error(block.rows(theta))
            z = block.standardised(eta, scale)
            losses, pull, curvature = noise.slopes(z, block.y, eta, block.link)
            part = float(losses.sum())
            loss += part
            gradient[:p] -= rows @ pull
            hessian[:p, :p] += products(rows * curvature, rows)
            if not self.sigma:
                cross = curvature * z
                cross += pull
                gradient[p] += len(block) - pull @ z
                hessian[p, :p] += rows @ cross
                hessian[p, p] += cross @ z
            if self.free_df and isinstance(noise, StudentT):
                first, second, cross = noise.df_slopes(z, part)
                gradient[-1] += first
                hessian[-1, :p] -= rows @ cross
                hessian[-1, p:-1] -= cross @ z
                hessian[-1, -1] += second
        gradient[:p] /= scale
        hessian[:, :p] /= scale
        hessian[:p, :p] /= scale
        for extra in range(p, len(place)):
            hessian[:extra, extra] = hessian[extra, :extra]
        n, value = len(self.points), loss + self.offset(scale, noise)
        if not math.isfinite(value + gradient.sum()):
            return Local(math.inf, gradient, hessian, 0.0)
        blur = 16 * EPSILON * (abs(loss) + abs(value) + n) + 4 * self.rounding / scale * math.sqrt(
            n + abs(loss)
        )
        return Local(value, gradient, hessian, blur)

    def metric(self, place: Array) -> Array:
        """The matrix of reweighted least squares."""
        theta, scale, noise = self.unpack(place)
        p, n = self.size, len(self.points)
        metric = np.diag([0.0] * p + [2.0 * n] * (not self.sigma) + [0.05 * n] * self.free_df)
        for block in self.points.blocks(self.cancel):
            eta, rows = block.eta(theta), block.per_y_error(block.rows(theta)) / scale
            z = block.standardised(eta, scale)
            _, pull, curvature = noise.slopes(z, block.y, eta, block.link)
            if noise.discrete:
                weights = curvature + 0.1 * (np.abs(pull) if block.link is not IDENTITY else 0.0) + 1e-12
            else:
                weights = np.divide(pull, z, out=curvature, where=pull != 0)
            metric[:p, :p] += products(rows * weights, rows)
        return metric + np.diag(1e-10 * metric.diagonal())

    def confine(self, place: Array, step: Array) -> Array:
        if len(place) == self.size:
            return place + step
        # The logarithms are trusted to be quadratic for a factor of about 7 at most.
        end = place + step / max(float(np.abs(step[self.size :]).max()) / 2, 1.0)
        if not self.sigma:
            end[self.size] = max(end[self.size], math.log(self.rounding))
        if self.free_df:
            end[-1] = min(max(end[-1], _DF_BOUNDS[0]), _DF_BOUNDS[1])
        return end

    def pinned(self, place: Array, gradient: Array) -> list[int]:
        pinned = []
        if not self.sigma and place[self.size] <= math.log(self.rounding) and gradient[self.size] > 0:
            pinned.append(self.size)
        if self.free_df and place[-1] == _DF_BOUNDS[int(gradient[-1] < 0)]:
            pinned.append(len(place) - 1)
        return pinned

    def strides(self, place: Array, step: Array) -> bool:
        """Near certainty, the gains fade while each step still changes the odds or the rate."""
        points = self.points
        if not isinstance(self.noise, Discrete) or (points.curve.linear and np.abs(step).sum() < 0.05):
            return False
        for block in points.blocks(self.cancel):
            room = self.noise.variance(block.eta(place)) + 1e-100 if points.link is IDENTITY else 1.0
            if (np.abs(step @ block.rows(place)) > 0.05 * room).any():
                return True
        return False
