"""Negative binomial noise: counts of variance μ + μ²/θ, which vary more than Poisson's."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import SpecError
from likeline.stats.noise.base import Noise, NoiseDerivation, NoiseScript, Shape, Values
from likeline.stats.noise.discrete import SERIES_FROM, Poisson, log_peak, per_count
from likeline.stats.noise.links import LOG

# An estimate stays between these; at the upper one the noise is reported as Poisson.
LOWEST, HIGHEST = 1e-4, 1e10
_NOTES = (
    "The shape θ stopped at its lower limit of 0.0001.",
    "The counts vary no more than Poisson's, so θ grows without limit and the noise is reported as Poisson.",
)


def _digamma_less_log(x: Array) -> Array:
    """Return ψ(x) − log x above its derivative, (2, n), by their series where the terms would cancel."""
    from scipy.special import psi, zeta

    t = 1 / x
    square, small = t * t, x < SERIES_FROM
    first = -t / 2 - square * (1 / 12 - square * (1 / 120 - square / 252))
    second = square * (0.5 + t * (1 / 6 - square * (1 / 30 - square / 42)))
    first[small], second[small] = psi(x[small]) - np.log(x[small]), zeta(2, x[small]) - t[small]
    return np.array([first, second])


@dataclass(frozen=True)
class NegativeBinomial(Poisson):
    family = "negative-binomial"
    title = "Negative binomial"
    shape_word = "THETA"
    alternates = True
    script = NoiseScript(
        (
            "scipy.stats.nbinom.logpmf(y, shape, shape / (shape + mean))",
            "dnbinom(y, size = shape, mu = mean, log = TRUE)",
        ),
        variance="§mean + §mean**2 / shape",
    )
    story = NoiseDerivation(
        "Each y is an independent count whose rate varies about the curve μ, giving variance μ + μ²/θ.",
        r"\frac{\Gamma(y_i+\theta)}{\Gamma(\theta)\,y_i!}"
        r"\frac{\theta^\theta\mu_i^{y_i}}{(\mu_i+\theta)^{y_i+\theta}}",
        r"y_i\log\mu_i-(y_i+\theta)\log(\mu_i+\theta)+c(y_i,\theta)",
        r"\sum_i \left(y_i\log\frac{y_i}{\mu_i}-(y_i+\theta)\log\frac{y_i+\theta}{\mu_i+\theta}\right)",
        "The most likely curve has the smallest deviance, which forgives more than Poisson's does.",
    )
    size: float | None = None  # θ; None where it is estimated

    def __post_init__(self) -> None:
        if self.size is not None and not LOWEST <= self.size <= HIGHEST:
            raise SpecError(
                "Negative binomial noise needs a θ from 0.0001 to 10¹⁰, as in negative-binomial:2."
            )

    @property
    def _theta(self) -> float:
        return self.size or 2.0

    @property
    def shape(self) -> Shape:
        return Shape("Shape (θ)", 0.1, 100.0, True, self.size, (LOWEST, HIGHEST), 2.0, _NOTES, "shape")

    @property
    def limiting(self) -> Noise:
        return Poisson()

    def with_shape(self, value: float | None) -> Noise:
        return NegativeBinomial(value)

    def log_normaliser(self, y: Values) -> Array:
        theta, counts = self._theta, np.asarray(y, dtype=float)
        gain = per_count(lambda k: log_peak(k + theta) + np.log1p(k / theta), counts)
        return np.asarray(super().log_normaliser(y) + log_peak(np.array(theta)) - gain)

    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        theta = self._theta
        with np.errstate(all="ignore"):
            excess = np.divide(y - mean, mean + theta)
            # log1p keeps the digits near the mean, and the plain ratio those far below it.
            pooled = np.where(excess > -0.5, np.log1p(excess), np.log(np.divide(y + theta, mean + theta)))
            loss = np.where(y > 0, y * np.log(np.divide(y, mean)), 0.0) - (y + theta) * pooled
        return np.where((mean >= 0) & (mean < np.inf), loss, np.inf)

    def canonical_loss(self, y: Array, eta: Array) -> Array:
        return self.loss(y, LOG.mean(eta), None)

    def curvature(self, y: Array, mean: Array) -> Array:
        return y / mean**2 - (y + self._theta) / (mean + self._theta) ** 2

    def variance(self, mean: Array) -> Array:
        return mean * (1 + np.abs(mean) / self._theta)

    def linked_score(self, y: Array, mean: Array) -> tuple[Array, Array]:
        shrink = self._theta / (self._theta + mean)
        return (y - mean) * shrink, mean * shrink

    def likeliest_shape(self, y: Array, mean: Array, start: float | None) -> float:
        """Return θ, by Newton's method in 1/θ within a shrinking bracket."""
        mean = np.maximum(mean, 0.0)
        misses = y - mean
        excess = float(misses @ misses - y.sum())  # twice ℓ's slope in 1/θ at Poisson
        if excess <= 0 and (start or HIGHEST) >= HIGHEST:
            return HIGHEST
        theta = start if start and start < HIGHEST else float(mean @ mean) / excess
        theta, low, high = min(max(theta, LOWEST), HIGHEST), 0.0, math.inf
        counts, repeats = np.unique(y, return_counts=True) if len(y) > 200 else (y, np.ones(len(y)))
        counts, repeats = np.append(counts, 0.0), np.append(repeats, -len(y))
        for _ in range(100):
            share = np.maximum(misses / (mean + theta), 1e-15 - 1)
            first, second = map(float, _digamma_less_log(counts + theta) @ repeats)
            first += float((np.log1p(share) - share).sum())
            second += float(share @ (share / (y + theta)))
            low, high = (theta, high) if first > 0 else (low, theta)
            if excess <= 0 and high == math.inf and theta > 100 * mean.max():
                return HIGHEST
            bend = 2 * first + theta * second
            factor = 1 + first / bend if bend < 0 else 0.0 if first > 0 else math.inf
            ahead = theta / min(max(factor, 0.125), 8.0)
            ahead = min(max(ahead if low <= ahead <= high else math.sqrt(low * high), LOWEST), HIGHEST)
            if abs(ahead / theta - 1) < 1e-5:
                return ahead
            theta = ahead
        return theta

    def cumulative(self, y: Array, mean: Array) -> Array:
        from scipy.special import betaincc

        return np.where(y < 0, 0.0, betaincc(np.maximum(y, 0) + 1, self._theta, mean / (mean + self._theta)))

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        return super().draw(rng, mean * rng.gamma(self._theta, 1 / self._theta, np.shape(mean)), scale)
