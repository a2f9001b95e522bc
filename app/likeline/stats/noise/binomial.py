"""Binomial noise: y is the proportion of successes among each point's trials."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.noise.base import NoiseDerivation, NoiseScript, Values
from likeline.stats.noise.discrete import Bernoulli, Poisson, likely_counts

_MOST_TRIALS = 1e12  # beyond this, a proportion no longer tells its count


@dataclass(frozen=True)
class Binomial(Bernoulli):
    family = "binomial"
    title = "Binomial (out of trials)"
    loss_name = "deviance"
    allowed = "a whole number of successes"
    needs_trials = True
    unbounded = (
        "The points with no successes are perfectly separated from those with no failures, "
        "or every trial ends alike, so the likelihood keeps rising and no curve is best."
    )
    script = NoiseScript(
        (
            "scipy.stats.binom.logpmf(np.round(y * trials), trials, mean)",
            "dbinom(round(y * trials), trials, mean, log = TRUE)",
        ),
        variance="§mean * (1 - §mean) / trials",
    )
    story = NoiseDerivation(
        "Each point counts k successes in m independent trials, and the curve gives the chance μ of each.",
        r"\binom{m_i}{k_i}\mu_i^{k_i}(1-\mu_i)^{m_i-k_i}",
        r"\log p_i",
        r"\sum_i m_i\log\frac{y_i^{y_i}(1-y_i)^{1-y_i}}{\mu_i^{y_i}(1-\mu_i)^{1-y_i}}",
        "The most likely curve has the smallest deviance, in which more trials give a point more say.",
    )
    trials: Values = field(default=1.0, compare=False, repr=False)

    def given(self, data: Dataset) -> Self:
        return self if data.trials is None else replace(self, trials=data.trials)

    def refusal(self, data: Dataset) -> Failure | None:
        if (trials := data.trials) is None:
            return Failure("Binomial noise counts successes out of trials, so it needs the column of trials.")
        whole = (trials >= 1) & (trials <= _MOST_TRIALS) & (trials == np.floor(trials))
        if (sound := whole & self.given(data).permits(data.y)).all():
            return None
        index = int(sound.argmin())
        row, count, successes = data.line_of(index), trials[index], data.y[index] * (trials[index] or 1)
        if successes > count >= 0:
            text = f"Row {row} has more successes than trials: {successes:.12g} out of {count:.12g}."
        elif not whole[index]:
            text = f"The trials must be a whole number from 1 to 10¹², but row {row} has {count:.12g}."
        else:
            text = f"Binomial noise needs a whole number of successes, but row {row} has {successes:.12g}."
            text += " For a proportion, first multiply it by its trials." * bool(0 < successes < 1)
        return Failure(text, FailureCode.BAD_VALUE)

    def _successes(self, y: Values) -> Array:
        return np.rint(np.multiply(y, self.trials))

    def permits(self, y: Array) -> NDArray[np.bool_]:
        return np.asarray((y >= 0) & (y <= 1) & (self._successes(y) / self.trials == y))

    def log_normaliser(self, y: Values) -> Array:
        # A binomial is two Poisson counts, given their total.
        successes, peak = self._successes(y), Poisson().log_normaliser
        return peak(successes) + peak(self.trials - successes) - peak(self.trials)

    def _deviance(self, y: Values, log_loss: Array) -> Array:
        from scipy.special import entr

        return np.asarray(self.trials * (log_loss - entr(y) - entr(1 - y)))

    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        return self._deviance(y, super().loss(y, mean, scale))

    def canonical_loss(self, y: Array, eta: Array) -> Array:
        return self._deviance(y, np.where(eta > 0, 1 - y, -y) * eta + np.log1p(np.exp(-np.abs(eta))))

    def softened(self, y: Array, gap: float) -> Array:
        return y.clip(gap / self.trials, 1 - gap / self.trials)

    def curvature(self, y: Array, mean: Array) -> Array:
        return self.trials * super().curvature(y, mean)

    def variance(self, mean: Array) -> Array:
        return super().variance(mean) / self.trials

    def linked_score(self, y: Array, mean: Array) -> tuple[Array, Array]:
        return self.trials * (y - mean), self.trials * super().variance(mean)

    def cumulative(self, y: Array, mean: Array) -> Array:
        from scipy.special import betainc

        count = self._successes(y)
        inside = betainc(np.maximum(self.trials - count, 1), np.maximum(count, 0) + 1, 1 - mean)
        return np.where(count < 0, 0.0, np.where(count >= self.trials, 1.0, inside))

    def below(self, y: Array, mean: Array) -> Array:
        return self.cumulative(y - 1 / self.trials, mean)

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        return np.asarray(rng.binomial(np.asarray(self.trials, np.int64), np.clip(mean, 0, 1)) / self.trials)

    def outcomes(self, mean: float) -> Array:
        if not 0 <= mean <= 1:
            return np.empty(0)
        trials = float(np.max(self.trials))
        return likely_counts(trials * mean, trials * mean * (1 - mean), trials) / trials

    def snap(self, y: float) -> float:
        """Return the nearest proportion. Only a row's own trials can round it to whole successes."""
        return min(max(y, 0.0), 1.0)
