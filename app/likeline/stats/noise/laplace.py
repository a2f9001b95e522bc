"""Laplace and quantile noise, whose losses are two straight arms that meet at a kink."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import SpecError
from likeline.stats.noise.base import CheckLoss, Noise, NoiseDerivation, NoiseScript, Shape, Values
from likeline.stats.noise.families import LocationScale


@dataclass(frozen=True)
class AsymmetricLaplace(LocationScale):
    """The loss rises by steepness · τ above the curve and by steepness · (1 − τ) below it."""

    scale_symbol = "b"
    convex = True
    power = 1
    steepness: ClassVar[float]
    tau: float = 0.5

    @property
    def check_loss(self) -> CheckLoss:
        return CheckLoss(self.tau, self.steepness)

    def log_normaliser(self, y: Values) -> float:
        return math.log(self.steepness * self.tau * (1 - self.tau))

    def rho(self, z: Array) -> Array:
        above = self.steepness * self.tau
        return np.asarray(np.maximum(z * above, z * (above - self.steepness)))

    def psi(self, z: Array) -> tuple[Array, Array]:
        return self.steepness * (self.tau - (z < 0)), np.zeros(z.shape)

    def quantile(self, p: Values) -> Array:
        tau, share = self.tau, np.asarray(p, dtype=float)
        with np.errstate(divide="ignore"):
            below, above = np.log(share / tau) / (1 - tau), -np.log((1 - share) / (1 - tau)) / tau
        return np.asarray(np.where(share < tau, below, above) / self.steepness)


@dataclass(frozen=True)
class Laplace(AsymmetricLaplace):
    family = "laplace"
    title = "Laplace"
    loss_name = "lengths"
    steepness = 2.0
    script = NoiseScript(("scipy.stats.laplace.logpdf(y, mean, s)", "-abs(y - mean) / s - log(2 * s)"))
    story = NoiseDerivation(
        "Each y is the curve plus independent Laplace noise, which has a sharp peak and longer tails.",
        r"\frac{1}{2b}\exp\left(-\frac{|r_i|}{b}\right)",
        r"-\frac{|r_i|}{b}-\log(2b)",
        r"\sum_i |r_i|",
        "The most likely curve has the smallest sum of lengths, so far and near points pull equally hard.",
    )


@dataclass(frozen=True)
class Quantile(AsymmetricLaplace):
    family = "quantile"
    title = "Quantile"
    loss_name = "tilted lengths"
    steepness = 1.0
    shape_word = "TAU"
    script = NoiseScript(
        (
            "np.log(shape * (1 - shape) / s) - (y - mean) * (shape - (y < mean)) / s",
            "log(shape * (1 - shape) / s) - (y - mean) * (shape - (y < mean)) / s",
        )
    )
    story = NoiseDerivation(
        "Each y is the curve plus independent lopsided Laplace noise, a share τ of which is negative.",
        r"\frac{\tau(1-\tau)}{b}\exp\left(-\frac{\max(\tau r_i,(\tau-1)r_i)}{b}\right)",
        r"-\frac{\max(\tau r_i,(\tau-1)r_i)}{b}+\log\frac{\tau(1-\tau)}{b}",
        r"\sum_i \max(\tau r_i,(\tau-1)r_i)",
        "Lengths above the curve cost τ and those below 1 − τ, so a share τ of the points ends up below.",
    )

    def __post_init__(self) -> None:
        if not 1e-6 <= self.tau <= 1 - 1e-6:
            raise SpecError("Quantile noise needs a τ between 0 and 1, as in quantile:0.9.")

    @property
    def shape(self) -> Shape:
        return Shape("Quantile (τ)", 0.01, 0.99, logarithmic=False, value=self.tau)

    def with_shape(self, value: float | None) -> Noise:
        return Quantile() if value is None else Quantile(value)
