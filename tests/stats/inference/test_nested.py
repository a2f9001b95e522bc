import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from likeline.stats.base.dataset import Dataset
from likeline.stats.fitting.fit import fit
from likeline.stats.inference.nested import is_nested, nested_test
from likeline.storage.records import Setup

RNG = np.random.default_rng(3)
X = np.linspace(0.5, 10, 40)
Y = 5 * np.exp(-X / 3) + 1 + RNG.normal(0, 0.1, 40)


def fitted(curve, y=Y, **setup):
    return fit(Dataset((X,), y), Setup(curve=curve, **setup).model())


def test_the_f_test_is_that_of_statsmodels():
    small, large = (sm.OLS(Y, np.vander(X, size)).fit() for size in (2, 4))
    f, p, extra = large.compare_f_test(small)
    test = nested_test(fitted("line"), fitted("poly:3"))
    assert (test.statistic, test.p_value, test.extra, test.residual_df) == pytest.approx((f, p, extra, 36))


def test_counts_get_the_likelihood_ratio():
    counts = np.random.default_rng(1).poisson(np.exp(1 + 0.2 * X)).astype(float)
    small, large = (sm.GLM(counts, np.vander(X, size), sm.families.Poisson()).fit() for size in (2, 3))
    pair = fitted("line", counts, noise="poisson"), fitted("poly:2", counts, noise="poisson")
    test = nested_test(*pair)
    assert is_nested(*pair) and test.residual_df is None
    assert test.p_value == pytest.approx(stats.chi2.sf(small.deviance - large.deviance, 1))


@pytest.mark.parametrize(
    ("smaller", "larger", "nested"),
    [
        ("line", "poly:2", True),
        ("A*exp(-x/tau)", "decay", True),
        ("line", "a + b*x + c/x", True),
        ("line", "decay", False),
        ("a*exp(b*x)", "poly:3", False),
    ],
)
def test_nesting_is_judged_by_the_curves_values(smaller, larger, nested):
    assert is_nested(fitted(smaller), fitted(larger)) == nested


def test_another_noise_is_not_nested():
    assert not is_nested(fitted("line"), fitted("poly:2", noise="laplace"))
