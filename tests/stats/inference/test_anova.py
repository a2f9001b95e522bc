import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from likeline.stats.inference.anova import anova, line_sums, slope_test
from tests.stats.builders import DECAY, design, drawn, fitted, sample_of


def test_five_points_by_hand():
    sums = line_sums(fitted(sample_of([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])))
    assert (sums.x_mean, sums.y_mean, sums.sxx, sums.sxy, sums.syy) == pytest.approx((3, 4, 10, 6, 6))
    assert (sums.intercept, sums.slope, sums.r) == pytest.approx((2.2, 0.6, 0.6**0.5))


@pytest.mark.parametrize("noise", ["gaussian", "laplace"])
def test_r_is_the_datas_own_whatever_the_noise_and_the_offset(noise):
    data = drawn("gaussian", 30)
    found = fitted(sample_of(data.x[0] + 1e7, -data.y), "line", noise)
    assert line_sums(found).r == pytest.approx(stats.pearsonr(data.x[0], -data.y).statistic)


@pytest.mark.parametrize("y_error", [False, True])
def test_the_tests_match_statsmodels(y_error):
    data = drawn("gaussian", 9, y_error=y_error)
    weights = data.y_error**-2 if y_error else np.ones(9)
    for degree, curve in ((3, "poly:3"), (1, "line")):
        peer, table = sm.WLS(data.y, design(data, degree), weights).fit(), anova(fitted(data, curve))
        assert (table.explained, table.residual, table.total) == pytest.approx(
            (peer.ess, peer.ssr, peer.centered_tss)
        )
        assert (table.f, table.p_value) == pytest.approx((peer.fvalue, peer.f_pvalue))
    test = slope_test(fitted(data))
    assert (test.t, test.p_value, test.t**2) == pytest.approx((peer.tvalues[1], peer.pvalues[1], table.f))
    assert line_sums(fitted(data)).x_mean == pytest.approx(np.average(data.x[0], weights=weights))


def test_they_are_not_given_where_they_do_not_hold():
    data = drawn("gaussian", 20, curve=DECAY)
    for found in (
        fitted(data, "origin"),
        fitted(data, DECAY),
        fitted(data, noise="huber"),
        fitted(data, prior="ridge:1"),
    ):
        assert anova(found) is slope_test(found) is None
    assert slope_test(fitted(data, sigma=1.0)).df is None
    assert line_sums(fitted(sample_of([1, 2, 3], [4, 4, 4]))).r is None
