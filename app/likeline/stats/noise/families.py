"""The two kinds of noise whose derivatives have closed forms: location–scale, and whole-numbered."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.noise.base import Noise, NoiseDerivatives, NuisanceDerivatives, Values, normal_quantile
from likeline.stats.noise.links import IDENTITY, Link

# Not a seed that anyone would generate data with: the same stream would tie the residuals to x.
_RESIDUAL_SEED = 0x9E3779B97F4A7C15


@dataclass(frozen=True)
class LocationScale(Noise):
    """y = mean + scale · z, where z has the density exp(log_normaliser − ρ(z)). Give its `quantile` too."""

    @abstractmethod
    def rho(self, z: Array) -> Array:
        """Return the loss of standardised residuals, shaped as z."""

    @abstractmethod
    def psi(self, z: Array) -> tuple[Array, Array]:
        """Return Huber's ψ = ρ′ and its derivative ψ′, each shaped as z."""

    def shape_derivatives(self, z: Array, loss: float) -> tuple[float, float, Array] | None:
        """Return, in the log shape and given Σρ: −ℓ's first and second derivatives, and ψ's first (n,)."""
        return None

    def weight(self, squares: Array) -> Array:
        """Return ψ(z)/z from z², up to a factor: the weights of reweighted least squares."""
        z = np.sqrt(squares + 1e-200)
        return self.psi(z)[0] / z

    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        residual = np.asarray(y, dtype=float) - mean
        return self.rho(residual if scale is None else residual / scale)

    def derivatives(
        self, data: Dataset, eta: Array, link: Link, scale: float, free: tuple[bool, bool] = (False, False)
    ) -> NoiseDerivatives:
        z, nuisance = data.standardised(eta, scale), []
        loss, (score, curvature) = self.rho(z), self.psi(z)
        if free[0]:
            cross = curvature * z
            cross += score
            nuisance.append(NuisanceDerivatives(len(z) - float(score @ z), cross, (float(cross @ z),)))
        if free[1]:
            if (found := self.shape_derivatives(z, float(loss.sum()))) is None:
                return super().derivatives(data, eta, link, scale, free)
            cross = np.negative(found[2], out=found[2])
            nuisance.append(NuisanceDerivatives(found[0], cross, (float(cross @ z),) * free[0] + (found[1],)))
        return NoiseDerivatives(loss, score, curvature, tuple(nuisance))

    def working_weights(self, data: Dataset, eta: Array, link: Link, scale: float) -> Array:
        score, curvature = self.psi(z := data.standardised(eta, scale))
        return np.divide(score, z, out=curvature, where=score != 0)

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        z = self.quantile(np.maximum(rng.random(np.shape(mean)), 2.0**-54))
        return mean + (z if scale is None else scale * z)

    def scale_sums(self, squares: Array) -> tuple[Array, Array]:
        """Return Σ zψ(z) along the last axis, and its derivative in log |z|, from z²."""
        z = np.sqrt(squares)
        first, second = self.psi(z)
        total = np.vecdot(z, first)
        return total, total + np.vecdot(squares, second)

    def best_scales(self, residuals: Array, guess: Values, floor: float, rounds: int = 60) -> Array:
        """Return the likeliest scale (...) for residuals (..., n), at least `floor`: it solves Σ zψ = n."""
        n = residuals.shape[-1]
        if self.power:
            mean_loss = self.rho(residuals).sum(axis=-1) / n
            return np.asarray(np.maximum((self.power * mean_loss) ** (1 / self.power), floor))
        squares, scales = residuals * residuals, np.full(residuals.shape[:-1], guess)
        for round_ in range(rounds):
            total, slope = self.scale_sums(squares * (scales**-2.0)[..., None])
            # A Newton step on log(total / n), which is straight in the log scale for a pure power.
            step = np.log(total / n + 1e-300) * np.fmin(total / slope, 2.0 if round_ < 20 else 1.0)
            scales, before = np.maximum(scales * np.exp(step), floor), scales
            if rounds > 3 and not (np.abs(scales / before - 1) > 1e-9).any():
                break
        return scales


@dataclass(frozen=True)
class StandardisedNoise:
    """The law of (y − mean) / `residual_unit` at one mean and scale, where its shape depends on them."""

    noise: Noise
    mean: float
    scale: float

    def log_density(self, y: Values, mean: Values, scale: Values) -> Array:
        """Return the log density of mean + scale · (such a residual) at y. The arguments broadcast."""
        unit = self.noise.residual_unit(np.array(self.mean), self.scale)
        at = self.mean + unit * (np.asarray(y) - mean) / scale
        with np.errstate(all="ignore"):
            values = self.noise.log_density(at, self.mean, self.scale) + np.log(unit / scale)
        return np.where(self.noise.permits(at), values, -np.inf)

    def loss(self, y: Values, mean: Values, scale: Values) -> Array:
        """Return the fall in the log density from that of a residual of zero."""
        return self.log_density(0.0, 0.0, scale) - self.log_density(y, mean, scale)


@dataclass(frozen=True)
class Discrete(Noise):
    """Whole-numbered y, whose variance follows from its mean.

    `variance` and `linked_score` assume the canonical link; a family with another link replaces both.
    """

    has_scale = False
    discrete = True
    convex = True
    unbounded: ClassVar[str]  # why the likelihood can have no maximum

    @abstractmethod
    def cumulative(self, y: Array, mean: Array) -> Array:
        """Return P(Y ≤ y), shaped as y."""

    def quantile_residuals(self, data: Dataset, mean: Array) -> Array:
        """Return Dunn and Smyth's seeded, randomised residuals (n,): standard normal at the true means."""
        noise = self.given(data)
        below, upto = noise.below(data.y, mean), noise.cumulative(data.y, mean)
        shares = below + np.random.default_rng(_RESIDUAL_SEED).random(len(mean)) * (upto - below)
        return normal_quantile(shares.clip(1e-16, 1 - 1e-16))

    def below(self, y: Array, mean: Array) -> Array:
        """Return P(Y < y), shaped as y."""
        return self.cumulative(y - 1, mean)

    @abstractmethod
    def canonical_loss(self, y: Array, eta: Array) -> Array:
        """Return the loss from η under the family's own link. The arguments broadcast."""

    @abstractmethod
    def softened(self, y: Array, gap: float) -> Array:
        """Return y, kept this far from the values that only an extreme mean predicts perfectly."""

    @abstractmethod
    def curvature(self, y: Array, mean: Array) -> Array:
        """Return the loss's second derivative in the mean, shaped as y."""

    def variance(self, mean: Array) -> Array:
        """Return the variance of y at each mean."""
        # A probability that has rounded to 1 is not thereby certain.
        return np.asarray(self.link.slope(mean) + 1e-16 * (mean == 1))

    def linked_score(self, y: Array, mean: Array) -> tuple[Array, Array]:
        """Return the score in η and its expected curvature, each shaped as y."""
        return y - mean, self.variance(mean)

    def residual_unit(self, mean: Array, scale: Values) -> Array:
        return np.sqrt(np.maximum(self.variance(mean), 1e-300))

    def linked_loss(self, y: Array, eta: Array, scale: Values, link: Link) -> Array:
        return self.loss(y, eta, None) if link is IDENTITY else self.canonical_loss(y, eta)

    def derivatives(
        self, data: Dataset, eta: Array, link: Link, scale: float, free: tuple[bool, bool] = (False, False)
    ) -> NoiseDerivatives:
        y, mean, noise = data.y, link.mean(eta), self.given(data)
        loss = noise.linked_loss(y, eta, 1.0, link)
        if link is not IDENTITY:
            return NoiseDerivatives(loss, *noise.linked_score(y, mean))
        weight = 1 / np.maximum(noise.variance(mean), 1e-100)
        return NoiseDerivatives(loss, (y - mean) * weight, weight)  # the expected curvature
