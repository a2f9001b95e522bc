from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import signal, stats

from likeline.stats.inference.checks import scatter, shape
from likeline.stats.inference.checks.evidence import Evidence
from likeline.stats.inference.checks.registry import CHECKS, FALSE_WARNINGS, most_serious, run_checks
from tests.benchmarks.coverage import CASES
from tests.benchmarks.false_warnings import KNOWN_SIGMA, warnings
from tests.stats.builders import DECAY, design, drawn, fitted, sample_of

X_ERRORS = next(case for case in CASES if case.name == "errors in x")


def noise(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def along(n):
    return np.linspace(0, 10, n)


def curved(size, n=25, **model):
    return fitted(sample_of(x := along(n), x + size * 0.25 * (x - 5) ** 2 + noise(n)), **model)


def shared(size, n=150):
    return fitted(sample_of(x := along(n), x + signal.lfilter([1], [1, -0.7 * size], noise(n))))


def fanning(size, n=100):
    return fitted(sample_of(x := along(n), 5 + 3 * x + (1 + size * 0.8 * x) * noise(n)))


def wild(size, n=20, rows=(19,)):
    return fitted(sample_of(x := along(n), x + noise(n) + size * 12 * np.isin(np.arange(n), rows)))


def heavy(size, n=500):
    return fitted(sample_of(x := along(n), x + np.random.default_rng(1).standard_t(3 / (size + 1e-3), n)))


def small_bars(size, n=20):
    return fitted(sample_of(x := along(n), x + (1 + 1.5 * size) * noise(n), np.ones(n)), sigma=1.0)


def wide_bars(size, n=20):
    return fitted(sample_of(x := along(n), x + (1 - 0.8 * size) * noise(n), np.ones(n)), sigma=1.0)


def lumpy_counts(size, n=40):
    rng, x, shape = np.random.default_rng(0), along(n), 4 / (size + 1e-6)
    return fitted(
        sample_of(x, rng.poisson(np.exp(2 + x / 9) * rng.gamma(shape, 1 / shape, n))), noise="poisson"
    )


def short_decay(size, n=20):
    x = along(n) * (1 - 0.93 * size)
    return fitted(sample_of(x, 10 * np.exp(-x / 2) + 1 + 0.2 * noise(n, 1)), DECAY)


def twin_columns(size, n=30):
    x = along(n)
    return fitted(sample_of([x, x + (2 - 1.98 * size) * noise(n, 1)], x + noise(n)))


DEPARTURES = {
    curved: "pattern",
    shared: "neighbours",
    fanning: "spread",
    wild: "outliers",
    heavy: "outliers",
    small_bars: "error_bars",
    wide_bars: "error_bars",
    lumpy_counts: "overdispersion",
    short_decay: "identifiability",
    twin_columns: "identifiability",
}


def worst(found):
    return most_serious(run_checks(found))


def test_every_check_is_tried_here_and_they_share_one_allowance():
    assert set(DEPARTURES.values()) == {check.name for check in CHECKS}
    for other in ("overdispersion", "error_bars"):  # these never apply together
        assert sum(check.alpha for check in CHECKS if check.name != other) < FALSE_WARNINGS


@pytest.mark.parametrize("make", DEPARTURES)
def test_each_check_names_its_departure_and_is_quiet_without_it(make):
    assert worst(make(1.0)).check.name == DEPARTURES[make]
    quiet = run_checks(make(0.0))
    assert DEPARTURES[make] in {one.check.name for one in quiet}
    assert all(one.passed for one in quiet)


@pytest.mark.parametrize(
    ("make", "size"),
    [(curved, 0.03), (shared, 0.1), (fanning, 0.02), (wild, 1), (heavy, 0.15), (small_bars, 0.03)],
)
def test_a_departure_too_small_to_matter_is_not_reported_in_large_data(make, size):
    assert worst(make(size, 100_000)) is None


@pytest.mark.parametrize("make", [curved, shared, fanning, heavy, small_bars, lumpy_counts])
def test_a_large_departure_is_still_found_in_large_data(make):
    assert worst(make(1.0, 30_000)).check.name == DEPARTURES[make]


def test_outliers_are_named_by_row_and_do_not_hide_each_other():
    assert worst(wild(1)).text.startswith("Row 20 lies")
    assert worst(wild(1, rows=(3, 4, 11))).text.startswith("Rows 4, 5 and 12 lie")
    assert worst(wild(50, 50_000, rows=(777,))).text.startswith("Row 778 lies")


def test_a_cooling_curve_without_its_room_temperature_shows_a_pattern():
    t = np.arange(0, 600, 40.0)
    data = sample_of(t, 21 + 65 * np.exp(-t / 180) + 0.5 * noise(len(t)))
    assert worst(fitted(data, "a*exp(-x/tau)")).check.name == "pattern"
    assert worst(fitted(data, DECAY)) is None


@pytest.mark.parametrize("family", ["laplace", "student-t:4", "huber"])
def test_a_pattern_is_found_under_robust_noise(family):
    assert worst(curved(1.0, noise=family)).remedy.model == {"curve": "poly:2"}


@pytest.mark.parametrize(("doses", "repeats"), [(14, 1), (7, 3)])
def test_a_dose_response_fitted_on_the_wrong_scale_shows_a_pattern(doses, repeats):
    x = np.repeat(np.geomspace(0.1, 100, doses), repeats)
    data = sample_of(x, 100 / (1 + (4.5 / x) ** 1.2) + 2 * noise(len(x), 1))
    assert worst(fitted(data, "logistic")).check.name == "pattern"
    assert worst(fitted(data, "top/(1+(mid/x)^h)")) is None


def test_one_peak_fitted_to_two_is_a_pattern_and_not_shared_noise():
    x = along(100)
    y = 60 * np.exp(-((x - 4.3) ** 2) / 0.5) + 40 * np.exp(-((x - 5.6) ** 2) / 0.7) + noise(100)
    assert worst(fitted(sample_of(x, y), "peaks:1")).check.name == "pattern"


def test_lack_of_fit_is_the_f_test_against_a_mean_at_each_x():
    x, bars = np.repeat(np.arange(5.0), 3), 1 + np.arange(15) % 2
    data = sample_of(x, x + bars * noise(15), bars)
    line, means = (sm.WLS(data.y, design(data, degree), bars**-2.0).fit() for degree in (1, 4))
    assert shape._lack_of_fit(Evidence(fitted(data))).p_value == pytest.approx(means.compare_f_test(line)[1])


def test_a_slope_that_rests_on_one_point_is_named():
    assert worst(fitted(sample_of([8] * 7 + [19] + [8] * 3, noise(11)))).text.startswith("Row 8 alone")


def test_x_far_from_zero_is_no_fault():
    data = sample_of(2000 + along(20), noise(20))
    assert [worst(fitted(data, curve)) for curve in ("line", "poly:2", "a+b*x")] == [None] * 3


def test_the_tests_match_their_textbook_forms():
    data = drawn("gaussian", 6, seed=2)
    evidence = Evidence(fitted(data))
    assert shape.pattern(evidence).p_value == pytest.approx(sm.OLS(data.y, design(data, 2)).fit().pvalues[2])
    bonferroni = sm.OLS((data := replace(data, y=data.y + 3 * (np.arange(6) == 2))).y, design(data)).fit()
    assert scatter.outliers(Evidence(fitted(data))).p_value == pytest.approx(
        bonferroni.outlier_test()[:, 2].min()
    )
    values = np.random.default_rng(0).standard_t(6, 80)
    peer = stats.kurtosistest(values, alternative="greater").pvalue
    assert scatter._kurtosis_test(values) == pytest.approx((stats.kurtosis(values), peer))


def test_the_durbin_watson_p_value_matches_a_simulation():
    found = shared(0.5, 20)
    basis = np.linalg.qr(design(found.data))[0]
    draws = np.vstack([found.data.y, noise((40_000, 20), 5)])
    draws -= draws @ basis @ basis.T
    ratios = np.square(np.diff(draws)).sum(axis=1) / np.square(draws).sum(axis=1)
    assert shape.neighbours(Evidence(found)).p_value == pytest.approx((ratios < ratios[0]).mean(), abs=0.005)


@pytest.mark.parametrize(
    ("case", "n"), [(KNOWN_SIGMA, 6), (KNOWN_SIGMA, 40), (CASES[1], 15), (X_ERRORS, 200)]
)
def test_the_checks_together_seldom_warn_of_sound_data(case, n):
    assert warnings(case, n, 200)["any"] <= FALSE_WARNINGS


@pytest.mark.parametrize("seed", range(12))
def test_awkward_data_gives_findings_and_no_error(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(3, 40)
    data = sample_of(
        np.arange(n) % rng.integers(2, 5), rng.poisson(0.3, n) + (np.arange(n) < 3) * [1, 2, 4][seed % 3]
    )
    for family in ("gaussian", "laplace", "poisson"):
        for finding in run_checks(fitted(data, "line", family)):
            assert finding.p_value is None or 0 <= finding.p_value <= 1
            assert "nan" not in finding.text and "—" not in finding.text
