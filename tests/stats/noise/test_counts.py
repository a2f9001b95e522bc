"""Binomial and negative binomial noise, against statsmodels and SciPy."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from likeline.stats.base.failure import Failure
from likeline.stats.fitting.fit import fit, refit
from likeline.stats.inference.diagnostics import influence
from likeline.stats.inference.intervals import profile_intervals
from likeline.stats.noise.registry import parse_noise
from tests.stats.builders import design, fitted, model_of, sample_of


def out_of(successes, trials):
    trials = np.asarray(trials, dtype=float)
    proportions = np.divide(successes, np.where(trials == 0, 1, trials))
    return replace(sample_of(np.arange(len(trials)), proportions), extra={"trials": trials})


def clumped(n=60, seed=0, theta=2.0, level=1.0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 5, n)
    return sample_of(x, rng.poisson(np.exp(level + 0.3 * x) * rng.gamma(theta, 1 / theta, n)))


@pytest.mark.parametrize("most", [1, 30, 10**6])
def test_binomial_matches_glm(most):
    rng = np.random.default_rng(0)
    trials = rng.integers(1, most + 1, 25)
    successes = rng.binomial(trials, 1 / (1 + np.exp(2 - 0.2 * np.arange(25))))
    data = out_of(successes, trials)
    oracle = sm.GLM(np.c_[successes, trials - successes], design(data), sm.families.Binomial()).fit(tol=1e-13)
    for found in (fitted(data, noise="binomial"), fitted(data, "1/(1+exp(-a-b*x))", "binomial")):
        assert [*found.parameters, *found.std_errors] == pytest.approx(
            [*oracle.params, *oracle.bse], rel=1e-6
        )
        assert [found.log_likelihood, found.deviance] == pytest.approx(
            [oracle.llf, oracle.deviance], rel=1e-7
        )
        assert influence(found).cooks_distance == pytest.approx(
            oracle.get_influence().cooks_distance[0], rel=1e-4
        )


def test_binomial_tails_and_bars():
    data, mean = out_of([0, 3, 49], [7, 10, 49]), np.array([0.2, 0.5, 0.9])
    noise, successes = parse_noise("binomial").given(data), np.array([0, 3, 49])
    assert noise.cumulative(data.y, mean) == pytest.approx(stats.binom.cdf(successes, data.trials, mean))
    assert noise.below(data.y, mean) == pytest.approx(stats.binom.cdf(successes - 1, data.trials, mean))
    last = noise.given(data.take(slice(2, 3)))
    assert np.exp(last.log_density(last.outcomes(0.9), 0.9, None)).sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("successes", "trials", "cause"),
    [
        ([1, 12, 3], [5, 10, 5], "Row 2 has more successes than trials: 12 out of 10"),
        ([1, 2, 3], [5, 0, 5], "Row 2 has more successes than trials: 2 out of 0"),
        ([1, 2, 3], [5, 5, 5.5], "row 3 has 5.5"),
        ([1, -2, 3], [5, -5, 5], "row 2 has -5"),
        ([1, -2, 3], [5, 5, 5], "row 2 has -2"),
        ([0.2, 0.4, 0.6], [5, 5, 5], "multiply it by its trials"),
        ([0, 0, 5, 5], [5, 5, 5, 5], "separated"),
    ],
)
def test_impossible_successes_are_refused(successes, trials, cause):
    found = fit(out_of(successes, trials), model_of(noise="binomial"))
    assert isinstance(found, Failure) and cause in found.text


@pytest.mark.parametrize("theta", [0.01, 2.0, 5e3])
def test_negative_binomial_probabilities(theta):
    y, noise = np.array([0.0, 1, 39, 41, 129, 5000]), parse_noise(f"negative-binomial:{theta}")
    oracle = stats.nbinom(theta, theta / (theta + 30))
    assert noise.log_density(y, 30.0, None) == pytest.approx(oracle.logpmf(y), rel=1e-10)
    assert noise.cumulative(y, np.array(30.0)) == pytest.approx(oracle.cdf(y), rel=1e-8)


@pytest.mark.parametrize(
    ("n", "theta", "level"),
    [(12, 1.0, 1.0), (60, 0.2, 1.0), (60, 30.0, 3.0), (60, 1e4, 12.0), (5000, 2.0, 1.0)],
)
def test_negative_binomial_is_the_glm_at_the_likeliest_shape(n, theta, level):
    data = clumped(n, 0, theta, level)
    found = fitted(data, noise="negative-binomial")
    shape = found.assumed["shape"]
    oracle = sm.GLM(data.y, design(data), sm.families.NegativeBinomial(alpha=1 / shape)).fit(tol=1e-13)
    assert [*found.parameters, *found.std_errors] == pytest.approx([*oracle.params, *oracle.bse], rel=1e-6)
    assert (found.log_likelihood, found.k) == (pytest.approx(oracle.llf), 3)

    def cost(log):
        return -stats.nbinom.logpmf(data.y, np.exp(log), 1 / (1 + oracle.mu * np.exp(-log))).sum()

    assert shape == pytest.approx(np.exp(optimize.minimize_scalar(cost, bounds=(-6, 12)).x), rel=1e-3)
    assert (np.ptp(profile_intervals(found), axis=1) > 3.5 * found.std_errors).all()


def test_even_counts_are_reported_as_poisson_until_a_point_strays():
    data = sample_of(np.arange(12), [2, 2, 3, 3, 4, 5, 5, 6, 8, 9, 10, 12])
    found = fitted(data, noise="negative-binomial")
    assert found.noise.family == "poisson" and "reported as Poisson" in found.notes[0]
    assert found.parameters == pytest.approx(fitted(data, noise="poisson").parameters)
    moved = data.moved(3, (3.0,), 40.0, None)
    warm, cold = refit(found, moved, found.model), fitted(moved, noise="negative-binomial")
    assert warm.assumed["shape"] == pytest.approx(cold.assumed["shape"], rel=0.03)
    assert refit(warm, data, found.model).noise.family == "poisson"
