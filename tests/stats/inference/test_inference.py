import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import minimize

from likeline.stats.inference import intervals
from tests.benchmarks.coverage import CASES, coverage
from tests.stats.builders import DECAY, NOISES, design, drawn, fitted, log_likelihood, model_of, sample_of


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
    ("curve", "noise"),
    [
        *(("line", noise) for noise in NOISES if not model_of(noise=noise).noise.estimates_shape),
        (DECAY, "gaussian"),
    ],
)
def test_the_profile_falls_by_the_stated_amount_at_its_limits(curve, noise):
    found = fitted(drawn(noise, 40, curve=curve), curve, noise)
    for limit in intervals.profile_intervals(found)[1]:

        def depth(others, limit=limit):
            return -log_likelihood(found, np.insert(others[:-1], 1, limit), np.exp(others[-1]))

        start = np.r_[np.delete(found.parameters, 1), np.log(found.working_scale)]
        lowest = minimize(depth, start, method="Nelder-Mead", options={"xatol": 1e-6, "fatol": 1e-7}).fun
        assert lowest + found.log_likelihood == pytest.approx(intervals.likelihood_drop(found, 1), abs=1e-3)


@pytest.mark.parametrize("name", ["Gaussian", "Laplace", "Student-t, ν = 4 estimated", "Huber"])
def test_intervals_cover_from_eight_points(name):
    rates = coverage(next(case for case in CASES if case.name == name), 8, 1, trials=200)
    assert 0.915 <= (rates["first"] + rates["last"]) / 2 <= 0.99  # 93 to 98%, give or take the simulation


@pytest.mark.parametrize("noise", ["gaussian", "student-t:4"])
def test_a_profile_that_levels_off_is_unbounded(noise):
    x = np.linspace(0, 5, 8)
    y = 8 / (1 + np.exp(4.6 - x)) + 0.3 * np.array([1, -1, 0.5, -0.8, 1.2, -1, -0.6, 0.4])
    limits = intervals.reported_intervals(fitted(sample_of(x, y), "top/(1+exp(-k*(x-mid)))", noise))
    assert limits[[0, 2], 1].tolist() == [np.inf, np.inf]
    assert np.isfinite(limits[:, 0]).all() and np.isfinite(limits[1, 1])


@pytest.mark.parametrize("seed", range(3))
def test_a_decay_that_is_barely_bent_has_intervals_under_robust_noise(seed):
    x = np.linspace(0, 5, 8)
    y = 10 * np.exp(-x / 6) + 2 + 0.6 * np.random.default_rng(1).normal(size=(14, 8))[6 + seed]
    found = fitted(sample_of(x, y), DECAY, "student-t:4")
    low, high = intervals.reported_intervals(found).T
    assert (low < found.parameters).all() and (found.parameters < high).all()


def test_a_formula_reports_its_profile_and_a_line_its_standard_error():
    found = fitted(drawn("gaussian", 10, curve=DECAY), DECAY)
    low, high = intervals.reported_intervals(found, 0.9)[1]
    assert high - found.parameters[1] > 1.02 * (found.parameters[1] - low)
    for limit in (low, high):
        rise = fitted(found.data, DECAY, tau=limit).sse / found.sse - 1
        assert 7 * rise == pytest.approx(stats.f.ppf(0.9, 1, 7), rel=1e-4)
    peer = sm.OLS(found.data.y, design(found.data)).fit()
    assert intervals.reported_intervals(fitted(found.data), 0.9) == pytest.approx(peer.conf_int(0.1))


def test_rank_inversion_of_a_median_is_the_sign_test():
    y = np.random.default_rng(3).exponential(size=41)
    found = fitted(sample_of(np.ones(41), y), "origin", "laplace")
    beyond = int(np.ceil((41 - stats.norm.ppf(0.975) * 41**0.5) / 2))
    assert intervals.intervals(found)[0] == pytest.approx(np.sort(y)[[beyond - 1, -beyond]])
    shifted = fitted(sample_of(np.ones(41), y - 0.5), "origin", "laplace")
    signs = np.sign(y - 0.5).sum()
    assert intervals.p_values(shifted)[0] == pytest.approx(2 * stats.norm.sf(abs(signs) / 41**0.5), rel=1e-4)


def test_few_points_cannot_bound_a_high_quantile():
    assert intervals.intervals(fitted(drawn("quantile:0.9", 8), "line", "quantile:0.9"))[0, 1] == np.inf
