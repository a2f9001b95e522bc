"""Gaussian noise, whose loss is the square."""

from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.noise.base import LOG_ROOT_TAU, NoiseDerivation, NoiseScript, Values
from likeline.stats.noise.families import LocationScale


@dataclass(frozen=True)
class Gaussian(LocationScale):
    family = "gaussian"
    title = "Gaussian"
    loss_name = "squares"
    scale_symbol = "σ"
    quadratic = True
    convex = True
    power = 2
    script = NoiseScript(("scipy.stats.norm.logpdf(y, mean, s)", "dnorm(y, mean, s, log = TRUE)"))
    story = NoiseDerivation(
        "Each y is the curve plus independent Gaussian noise, with the same σ at every point.",
        r"\frac{1}{\sqrt{2\pi\sigma^2}}\exp\left(-\frac{r_i^2}{2\sigma^2}\right)",
        r"-\frac{r_i^2}{2\sigma^2}-\frac{1}{2}\log(2\pi\sigma^2)",
        r"\sum_i r_i^2",
        "The most likely curve is the one with the smallest sum of squares, whatever σ is.",
        ", with the same σ at every point",
    )

    def log_normaliser(self, y: Values) -> float:
        return -LOG_ROOT_TAU

    def rho(self, z: Array) -> Array:
        return 0.5 * z * z

    def psi(self, z: Array) -> tuple[Array, Array]:
        return z, np.ones(z.shape)

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        return np.asarray(rng.normal(mean, 1.0 if scale is None else scale))
