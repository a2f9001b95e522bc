import numpy as np
import pytest
import statsmodels.api as sm

from likeline.stats.inference import diagnostics
from tests.stats.builders import NOISES, design, drawn, fitted, sample_of


@pytest.mark.parametrize("y_error", [False, True])
def test_influence_matches_statsmodels(y_error):
    sample = drawn("gaussian", 15, y_error=y_error)
    root = 1 / sample.y_error if y_error else np.ones(15)
    peer = sm.OLS(sample.y * root, design(sample, 2) * root[:, None]).fit().get_influence()
    found = fitted(sample, "poly:2")
    influence = diagnostics.influence(found)
    assert influence.leverage == pytest.approx(peer.hat_matrix_diag)
    assert influence.cooks_distance == pytest.approx(peer.cooks_distance[0])
    assert influence.studentized == pytest.approx(peer.resid_studentized_external)
    assert diagnostics.loocv_mse(found) == pytest.approx(peer.ess_press / 15)


def test_influence_on_a_logistic_fit_matches_statsmodels():
    sample = drawn("bernoulli", 40)
    peer = sm.GLM(sample.y, design(sample), sm.families.Binomial()).fit(tol=1e-12).get_influence()
    influence = diagnostics.influence(fitted(sample, "line", "bernoulli"))
    assert influence.leverage == pytest.approx(peer.hat_matrix_diag)
    assert influence.cooks_distance == pytest.approx(peer.cooks_distance[0])


def test_a_point_that_settles_the_slope_alone_has_no_deleted_residual():
    found = fitted(sample_of([8, 8, 8, 8, 19], [6, 5, 7, 8, 12]))
    assert np.isnan(diagnostics.influence(found).cooks_distance).tolist() == [False] * 4 + [True]
    assert diagnostics.loocv_mse(found) is None
    assert diagnostics.without_point(found, 4) is None


@pytest.mark.parametrize(
    ("noise", "n"), [("laplace", 21), ("gaussian", 900), ("poisson", 900), ("huber", 900)]
)
def test_the_curve_without_a_point_is_the_fit_to_the_others(noise, n):
    sample = drawn(noise, n, y_error=noise == "gaussian")
    found = fitted(sample, "line", noise)
    others = sample_of(sample.x[0][1:], sample.y[1:], None if sample.y_error is None else sample.y_error[1:])
    change = fitted(others, "line", noise).parameters - found.parameters
    assert diagnostics.without_point(found, 0).parameters - found.parameters == pytest.approx(change, rel=0.1)


@pytest.mark.parametrize("noise", NOISES)
def test_terms_add_up_and_the_right_noise_gives_a_straight_qq_plot(noise):
    found = fitted(drawn(noise, 3000, y_error=noise == "huber"), "line", noise)
    terms = diagnostics.terms(found, found.best, found.scale)
    assert terms.log_density.sum() == pytest.approx(found.log_likelihood)
    assert terms.square.sum() == pytest.approx(found.sse)
    theoretical, observed = diagnostics.qq(found)
    assert len(observed) <= 500
    middle = slice(len(observed) // 3, -len(observed) // 3)
    assert observed[middle] == pytest.approx(theoretical[middle], abs=0.15, rel=0.1)


def test_an_added_variable_plot_holds_what_the_other_predictors_leave():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3, 30)) + rng.normal(size=30)
    y = x.sum(axis=0) + rng.normal(size=30)
    others = sm.add_constant(x[[0, 2]].T)
    left_x, left_y = diagnostics.added_variable(fitted(sample_of(x, y)), 1)
    assert left_x == pytest.approx(sm.OLS(x[1], others).fit().resid)
    assert left_y == pytest.approx(sm.OLS(y, others).fit().resid)
