import numpy as np
import pytest
from scipy import stats

from likeline.stats.base.failure import SpecError
from likeline.stats.fitting.fit import fit, refit
from likeline.stats.inference.intervals import bands, intervals, p_values, posterior_draws
from likeline.stats.inference.selection import coefficient_path
from likeline.stats.inference.slices import LikelihoodSlices
from likeline.stats.model.priors import parse_prior
from tests.stats.builders import design, drawn, fitted, model_of, sample_of


def problem(seed):
    """A sample, its curve, the textbook X without its ones, and weights. Some have n < p."""
    sample, degree = (
        drawn("gaussian", (30, 6)[seed % 2], seed, y_error=seed % 3 == 0),
        (1, 3, 12)[seed // 2 % 3],
    )
    weights = np.ones(len(sample)) if sample.y_error is None else sample.y_error**-2
    return sample, f"poly:{degree}", design(sample, degree)[:, 1:], weights


@pytest.mark.parametrize("seed", range(18))
def test_ridge_is_least_squares_with_extra_rows(seed):
    sample, curve, columns, weights = problem(seed)
    strength, size, root = 10.0 ** (seed % 5 - 3), columns.shape[1], np.sqrt(weights)
    data = np.c_[np.ones(len(sample)), columns / columns.std(axis=0)] * root[:, None]
    rows = np.vstack([data, np.sqrt(strength) * np.eye(size + 1)[1:]])
    expected = (
        np.linalg.lstsq(rows, np.r_[sample.y * root, np.zeros(size)])[0] / np.r_[1, columns.std(axis=0)]
    )
    assert fitted(sample, curve, prior=f"ridge:{strength}").parameters == pytest.approx(
        expected, rel=1e-7, abs=0
    )


@pytest.mark.parametrize("seed", range(30))
def test_lasso_meets_the_conditions_for_its_minimum(seed):
    sample, curve, columns, weights = problem(seed)
    strength = 10.0 ** (seed % 5 - 3)
    found = fitted(sample, curve, prior=f"lasso:{strength}")
    intercept, slopes = found.parameters[0], found.parameters[1:]
    residuals = sample.y - intercept - columns @ slopes
    pulls = (weights * residuals) @ (columns / columns.std(axis=0)) / strength
    assert weights @ residuals == pytest.approx(0, abs=1e-8)
    assert pulls[slopes != 0] == pytest.approx(np.sign(slopes[slopes != 0]), abs=1e-5)
    assert (np.abs(pulls) < 1 + 1e-5).all()
    warm = refit(fitted(sample, curve, prior=f"lasso:{30 * strength}"), sample, found.model)
    assert warm.parameters == pytest.approx(found.parameters, rel=1e-6, abs=0)


def test_the_lasso_path_reaches_exact_zeros():
    sample = drawn("gaussian", 40)
    found = fitted(sample, "poly:3", prior="lasso:2")
    path = coefficient_path(found, np.array([0.0, 2.0, 1e4]))
    deviations = design(sample, 3)[:, 1:].std(axis=0)
    assert path[0] == pytest.approx(found.maximum_likelihood.parameters[1:] * deviations)
    assert path[1] == pytest.approx(found.parameters[1:] * deviations)
    assert not path[2].any()


@pytest.mark.parametrize("prior", ["ridge:3", "lasso:3"])
def test_a_penalised_fit_shows_no_classical_figures(prior):
    found = fitted(drawn("gaussian", 20), prior=prior)
    hidden = (found.std_errors, found.aic, found.bic, found.adj_r2, intervals(found), p_values(found))
    assert hidden == (None,) * 6


@pytest.mark.parametrize(
    ("prior", "sigma"), [("ridge:3", None), ("lasso:3", None), ("lasso:3", 2.0), ("normal:1", 2.0)]
)
def test_the_estimate_is_the_peak_of_likelihood_times_prior(prior, sigma):
    found = fitted(drawn("gaussian", 20), "poly:2", sigma=sigma, prior=prior)
    nearby = found.best.theta + 1e-3 * np.random.default_rng(0).normal(size=(200, 3))
    scores = LikelihoodSlices(found).score(np.vstack([found.best.theta, nearby]), draft=False)
    assert (scores.log_likelihood + scores.log_prior).argmax() == 0


@pytest.mark.parametrize("n", [0, 1, 2, 25])
@pytest.mark.parametrize("y_error", [False, True])
def test_the_normal_posterior_is_the_textbook_one(n, y_error):
    sample, widths = drawn("gaussian", n, y_error=y_error), np.array([3, 2, 0.5])
    matrix, variances = design(sample, 2), (0.7 * (sample.y_error if y_error else np.ones(n))) ** 2
    covariance = np.linalg.inv(matrix.T / variances @ matrix + np.diag(widths**-2))
    found = fitted(sample, "poly:2", sigma=0.7, prior="normal:3,2,0.5")
    assert found.parameters == pytest.approx(covariance @ matrix.T @ (sample.y / variances))
    assert found.std_errors == pytest.approx(np.sqrt(covariance.diagonal()))
    marginal = np.diag(variances) + matrix * widths**2 @ matrix.T
    evidence = stats.multivariate_normal.logpdf(sample.y, cov=marginal) if n else 0
    assert found.log_evidence == pytest.approx(evidence)
    draws = found.curve.to_parameters(posterior_draws(found, 20_000, seed=1))
    assert draws.std(axis=0) == pytest.approx(found.std_errors, rel=0.03)


def test_with_no_points_the_bands_are_the_priors():
    found = fit(sample_of([], []), model_of(sigma=12.0, prior="normal:3,2"))
    band = bands(found, (np.array([2.0]),))
    assert band.confidence[:, 0] == pytest.approx(stats.norm.interval(0.95, scale=5))
    assert band.prediction[:, 0] == pytest.approx(stats.norm.interval(0.95, scale=13))


@pytest.mark.parametrize(
    "spec", ["ridge", "ridge:-1", "lasso:nan", "lasso:1,2", "normal:1,0", "normal:", "flat:1"]
)
def test_bad_priors_are_refused(spec):
    with pytest.raises(SpecError, match="prior"):
        parse_prior(spec)


@pytest.mark.parametrize("prior", ["ridge:1", "lasso:1", "normal:1"])
def test_the_posterior_on_a_map_of_two_among_many_coefficients_peaks_at_the_estimate(prior):
    found = fitted(drawn("gaussian", 30), "poly:8", sigma=0.5, prior=prior)
    landscape = LikelihoodSlices(found)
    axes = [
        found.parameters[i] + landscape.error_scale(i, held=False) * np.linspace(-2, 2, 9) for i in (0, 1)
    ]
    grid = landscape.grid((0, 1), *axes, through=None, draft=True)
    assert (grid.log_likelihood + grid.log_prior).argmax() == 40
