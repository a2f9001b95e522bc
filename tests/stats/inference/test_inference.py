import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import minimize

from likeline.stats.inference import intervals
from tests.benchmarks.coverage import coverage
from tests.stats.builders import DECAY, NOISES, design, drawn, fitted, log_likelihood


def test_tests_intervals_and_bands_match_statsmodels():
    sample, x = drawn("gaussian", 12), np.array([-1.0, 2.0, 9.0])
    found, peer = fitted(sample, "poly:2"), sm.OLS(sample.y, design(sample, 2)).fit()
    assert intervals.p_values(found) == pytest.approx(peer.pvalues)
    assert intervals.intervals(found) == pytest.approx(peer.conf_int())
    band, prediction = intervals.bands(found, (x,)), peer.get_prediction(np.vander(x, 3, increasing=True))
    assert pytest.approx(prediction.conf_int()) == band.confidence.T
    assert pytest.approx(prediction.conf_int(obs=True)) == band.prediction.T


def test_bands_for_counts_are_made_on_the_link_scale():
    sample = drawn("poisson", 30)
    peer = sm.GLM(sample.y, design(sample), sm.families.Poisson()).fit(tol=1e-12)
    band = intervals.bands(fitted(sample, "line", "poisson"), sample.x)
    assert pytest.approx(peer.get_prediction().conf_int()) == band.confidence.T
    assert band.prediction is None


def test_known_errors_give_a_chi_squared_test():
    sample = drawn("gaussian", 12, y_error=True)
    chi2 = sm.WLS(sample.y, design(sample), sample.y_error**-2).fit().ssr
    assert intervals.chi2_p_value(fitted(sample, sigma=1.0)) == pytest.approx(stats.chi2.sf(chi2, 10))


@pytest.mark.parametrize("q", [1, 2])
def test_the_drop_allows_for_an_estimated_sigma(q):
    sample = drawn("gaussian", 7)
    assert intervals.likelihood_drop(fitted(sample, sigma=1.0), q) == pytest.approx(
        stats.chi2.ppf(0.95, q) / 2
    )
    expected = 3.5 * np.log1p(q * stats.f.ppf(0.68, q, 5) / 5)
    assert intervals.likelihood_drop(fitted(sample), q, 0.68) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("curve", "noise"), [*(("line", noise) for noise in NOISES if noise != "student-t"), (DECAY, "gaussian")]
)
def test_the_profile_falls_by_the_stated_amount_at_its_limits(curve, noise):
    found = fitted(drawn(noise, 40, curve=curve), curve, noise)
    for limit in intervals.profile_intervals(found)[1]:

        def depth(others, limit=limit):
            return -log_likelihood(found, np.insert(others[:-1], 1, limit), np.exp(others[-1]))

        start = np.r_[np.delete(found.parameters, 1), np.log(found.working_scale)]
        lowest = minimize(depth, start, method="Nelder-Mead", options={"xatol": 1e-6, "fatol": 1e-7}).fun
        assert lowest + found.log_likelihood == pytest.approx(intervals.likelihood_drop(found, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("noise", "n", "lowest"),
    [
        ("gaussian", 5, 0.91),
        ("laplace", 50, 0.88),
        ("quantile:0.9", 100, 0.86),
        ("student-t:4", 50, 0.88),
        ("huber", 50, 0.89),
        ("bernoulli", 50, 0.9),
        ("poisson", 50, 0.9),
    ],
)
def test_intervals_cover_at_about_the_documented_rate(noise, n, lowest):
    for kind, rate in coverage(noise, n, trials=200, profiles=60).items():
        assert lowest - 0.04 * (kind == "profile") <= rate <= (1 if kind == "profile" else 0.99), kind
