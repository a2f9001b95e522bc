"""Two noises that Likeline does not have, each written as docs/architecture.md says."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from likeline.stats.noise.base import Noise, NoiseDerivation, NoiseScript
from likeline.stats.noise.families import LocationScale
from likeline.stats.noise.links import LOG


@dataclass(frozen=True)
class Cauchy(LocationScale):
    family, title, loss_name, scale_symbol = "cauchy", "Cauchy", "log squares", "γ"
    collapse_share = 0.5
    script = NoiseScript(("scipy.stats.cauchy.logpdf(y, mean, s)", "dcauchy(y, mean, s, log = TRUE)"))
    story = NoiseDerivation(
        "Each y is the curve plus independent Cauchy noise.",
        r"\frac{1}{\pi\gamma(1+r_i^2/\gamma^2)}",
        r"-\log(1+r_i^2/\gamma^2)-\log(\pi\gamma)",
        r"\sum_i \log(1+r_i^2/\gamma^2)",
        "A far point hardly pulls at all.",
    )

    def log_normaliser(self, y):
        return -math.log(math.pi)

    def rho(self, z):
        return np.log1p(z * z)

    def psi(self, z):
        return 2 * z / (1 + z * z), 2 * (1 - z * z) / (1 + z * z) ** 2

    def quantile(self, p):
        return np.tan(np.pi * (np.asarray(p) - 0.5))


@dataclass(frozen=True)
class Gamma(Noise):
    """Its scale is the coefficient of variation. It gives no derivatives."""

    family, title, loss_name, scale_symbol = "gamma", "Gamma", "deviance", "c"
    link, allowed = LOG, "above zero"
    script = NoiseScript(
        ("scipy.stats.gamma.logpdf(y, s**-2, 0, mean * s**2)", "dgamma(y, s^-2, s^-2 / mean, log = TRUE)")
    )
    story = NoiseDerivation(
        "Each y is an independent Gamma variable whose mean is the curve.",
        r"\frac{(k y_i/\mu_i)^k e^{-k y_i/\mu_i}}{y_i\,\Gamma(k)}",
        r"k\log(k y_i/\mu_i)-k y_i/\mu_i-\log y_i-\log\Gamma(k)",
        r"\sum_i (y_i/\mu_i-\log(y_i/\mu_i))",
        "Misses count in proportion to the curve's height.",
    )

    def permits(self, y):
        return y > 0

    def log_normaliser(self, y):
        return -np.log(y)

    def loss(self, y, mean, scale):
        k, ratio = np.asarray(scale, float) ** -2, y / mean
        return k * (ratio - np.log(k * ratio)) + gammaln(k) + 0.5 * np.log(k)

    def residual_unit(self, mean, scale):
        return mean * scale

    def draw(self, rng, mean, scale):
        return rng.gamma(scale**-2.0, mean * scale**2)
