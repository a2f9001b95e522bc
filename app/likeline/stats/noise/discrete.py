"""Noise for classes and counts."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array
from likeline.stats.noise.base import NoiseDerivation, NoiseScript, Values
from likeline.stats.noise.families import Discrete
from likeline.stats.noise.links import LOG, LOGIT

_MOST_BARS = 41
SERIES_FROM = 40.0  # where asymptotic series take over from gamma functions, whose terms would cancel


def log_peak(x: Array) -> Array:
    """Return x·log x − x − log Γ(x + 1), shaped as x: a Poisson count's log probability at its own mean."""
    from scipy.special import gammaln, xlogy

    t = 1 / np.maximum(x, SERIES_FROM)
    stirling = 0.5 * np.log(t / (2 * np.pi)) - t * (1 / 12 - t * t * (1 / 360 - t * t / 1260))
    return np.where(x < SERIES_FROM, xlogy(x, x) - x - gammaln(x + 1), stirling)


def per_count(function: Callable[[Array], Array], y: Array) -> Array:
    """Return function(y), worked out once for each count where the counts repeat."""
    if y.size < 1000 or not 0 <= y.min() <= y.max() < y.size / 4:
        return function(y)
    return function(np.arange(y.max() + 1))[y.astype(np.int64)]


def likely_counts(mean: float, variance: float, most: float = math.inf) -> Array:
    """Return evenly spaced whole numbers, from 0 to `most`, that cover 3 or more SDs each way."""
    deviation = math.sqrt(variance)
    # The faint tails go before any count is skipped, since a gap looks like a count that cannot happen.
    reach = min(3.5 * deviation + 1, max(3 * deviation, (_MOST_BARS - 3) / 2))
    low, high = float(max(math.floor(mean - reach), 0)), float(min(math.ceil(mean + reach), most))
    stride = float(math.ceil((high - low + 1) / _MOST_BARS))
    return low + stride * np.arange((high - low) // stride + 1)


@dataclass(frozen=True)
class Bernoulli(Discrete):
    family = "bernoulli"
    title = "Bernoulli (0 or 1)"
    loss_name = "log loss"
    link = LOGIT
    allowed = "0 or 1"
    unbounded = (
        "The 0s and 1s are perfectly separated, or one class is missing, "
        "so the likelihood keeps rising and no curve is best."
    )
    script = NoiseScript(
        ("scipy.stats.bernoulli.logpmf(y, mean)", "dbinom(y, 1, mean, log = TRUE)"),
        variance="§mean * (1 - §mean)",
    )
    story = NoiseDerivation(
        "Each y is an independent 0 or 1, and the curve gives the probability μ of a 1.",
        r"\mu_i^{y_i}(1-\mu_i)^{1-y_i}",
        r"y_i\log\mu_i+(1-y_i)\log(1-\mu_i)",
        r"-\sum_i \left(y_i\log\mu_i+(1-y_i)\log(1-\mu_i)\right)",
        "The most likely curve has the smallest log loss, which punishes confident mistakes hardest.",
    )

    def permits(self, y: Array) -> NDArray[np.bool_]:
        return np.asarray((y == 0) | (y == 1))

    def log_normaliser(self, y: Values) -> Values:
        return 0.0

    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        with np.errstate(divide="ignore", invalid="ignore"):
            loss = -np.where(y > 0, y * np.log(mean), 0.0) - np.where(y < 1, (1 - y) * np.log1p(-mean), 0.0)
        return np.where((mean >= 0) & (mean <= 1), loss, np.inf)

    def softened(self, y: Array, gap: float) -> Array:
        return y.clip(gap, 1 - gap)

    def curvature(self, y: Array, mean: Array) -> Array:
        return y / mean**2 + (1 - y) / (1 - mean) ** 2

    def canonical_loss(self, y: Array, eta: Array) -> Array:
        wrong = eta * (1 - 2 * y)
        return np.maximum(wrong, 0) + np.log1p(np.exp(-np.abs(wrong)))

    def cumulative(self, y: Array, mean: Array) -> Array:
        return np.where(y < 0, 0.0, np.where(y < 1, 1 - mean, 1.0))

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        return np.asarray(rng.random(np.shape(mean)) < mean, dtype=float)

    def outcomes(self, mean: float) -> Array:
        return np.array([0.0, 1.0])

    def snap(self, y: float) -> float:
        return float(y >= 0.5)


@dataclass(frozen=True)
class Poisson(Discrete):
    family = "poisson"
    overdispersed = "negative-binomial"
    title = "Poisson (counts)"
    loss_name = "deviance"
    link = LOG
    allowed = "a count (a whole number that is not negative)"
    unbounded = (
        "The zero counts can be separated from the rest, or every count is zero, "
        "so the likelihood keeps rising and no curve is best."
    )
    script = NoiseScript(
        ("scipy.stats.poisson.logpmf(y, mean)", "dpois(y, mean, log = TRUE)"), variance="§mean"
    )
    story = NoiseDerivation(
        "Each y is an independent count of rare events, and the curve gives its mean μ.",
        r"\frac{\mu_i^{y_i}e^{-\mu_i}}{y_i!}",
        r"y_i\log\mu_i-\mu_i-\log y_i!",
        r"\sum_i \left(y_i\log\frac{y_i}{\mu_i}-y_i+\mu_i\right)",
        "The most likely curve has the smallest deviance, which forgives larger misses at large counts.",
    )

    def permits(self, y: Array) -> NDArray[np.bool_]:
        return np.asarray((y >= 0) & (y == np.floor(y)))

    def log_normaliser(self, y: Values) -> Array:
        return per_count(log_peak, np.asarray(y, dtype=float))

    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        with np.errstate(all="ignore"):
            loss = np.where(y > 0, y * np.log(np.divide(y, mean)), 0.0) - y + mean
        return np.where((mean >= 0) & (mean < np.inf), loss, np.inf)

    def softened(self, y: Array, gap: float) -> Array:
        return np.maximum(y, gap)

    def curvature(self, y: Array, mean: Array) -> Array:
        return y / mean**2

    def canonical_loss(self, y: Array, eta: Array) -> Array:
        # In log(mean / y), so that large counts do not cancel.
        size = np.maximum(y, 1.0)
        excess = eta - np.log(size)
        return size * LOG.mean(excess) - y * (1 + excess)

    def cumulative(self, y: Array, mean: Array) -> Array:
        from scipy.special import pdtr

        return np.where(y < 0, 0.0, pdtr(np.maximum(y, 0), mean))

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        return np.asarray(rng.poisson(np.clip(mean, 0, 1e15)), dtype=float)

    def outcomes(self, mean: float) -> Array:
        if not 0 <= mean < math.inf:
            return np.empty(0)
        return likely_counts(mean, float(self.variance(np.array(mean))))

    def snap(self, y: float) -> float:
        return float(max(round(y), 0))
