"""Gaussian noise, whose loss is the square."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.noise.base import Continuous, NoiseDerivation, Values, normal_quantile


@dataclass(frozen=True)
class Gaussian(Continuous):
    family = "gaussian"
    title = "Gaussian"
    loss_name = "squares"
    scale_symbol = "σ"
    quadratic = True
    power = 2
    story = NoiseDerivation(
        "Each y is the curve plus independent Gaussian noise, with the same σ at every point.",
        r"\frac{1}{\sqrt{2\pi\sigma^2}}\exp\left(-\frac{r_i^2}{2\sigma^2}\right)",
        r"-\frac{r_i^2}{2\sigma^2}-\frac{1}{2}\log(2\pi\sigma^2)",
        r"\sum_i r_i^2",
        "The most likely curve is the one with the smallest sum of squares, whatever σ is.",
    )

    def log_normaliser(self, y: Values) -> float:
        return -0.5 * math.log(2 * math.pi)

    def rho(self, z: Array) -> Array:
        return 0.5 * z * z

    def bend(self, z: Array) -> tuple[Array, Array]:
        return z, np.ones(z.shape)

    def quantile(self, p: Values) -> Array:
        return normal_quantile(p)

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        return np.asarray(rng.normal(mean, 1.0 if scale is None else scale))
