import numpy as np
import pytest

from likeline.stats.fitting.fit import fit
from tests.stats.builders import CONTINUOUS, DECAY, fitted, model_of, sample_of

X, Y = np.arange(1.0, 6), [2, 4, 5, 4, 5]


@pytest.mark.parametrize(
    ("sample", "model", "words"),
    [
        (sample_of([], []), model_of(), "add 2 more"),
        (sample_of(X, Y), model_of("poly:7"), "add 3 more"),
        (sample_of([0.1] * 5, Y), model_of(), "same x"),
        (sample_of([0.1] * 5, Y), model_of(noise="laplace"), "same x"),
        (sample_of([0] * 5, Y), model_of("origin"), "same x"),
        (sample_of([1, 1, 2, 2, 3], Y), model_of("poly:3"), "4 different"),
        (sample_of([X, X**2, 1e6 + 0.1 * X], Y), model_of(), "width and height are collinear"),
        (sample_of([X, X**2], Y), model_of("poly:2"), "one x column"),
        (sample_of(X, Y, [1, 1, 0, 1, 1]), model_of(), "row 3 is zero"),
        (sample_of(X, [0, 1, 2, 1, 0]), model_of(noise="bernoulli"), "0 or 1, but row 3"),
        (sample_of(X, [0, 1.5, 2, 1, 0]), model_of(noise="poisson"), "count"),
        (sample_of(X, [0, 0, 1, 1, 1]), model_of(noise="bernoulli"), "separated"),
        (sample_of(X, [0, 0, 0, 0, 7]), model_of(noise="poisson"), "zero counts"),
        (sample_of(X, [0] * 5), model_of(noise="poisson"), "every count is zero"),
        (sample_of(X, Y), model_of(noise="poisson", sigma=1.0), "takes no"),
        (sample_of(X, Y), model_of(sigma=0.0), "positive"),
        (sample_of(X, X * 1e200), model_of(), "too large"),
        (sample_of(X, X * 1e-200), model_of(), "too small"),
        (sample_of(X * 1e-40, Y), model_of("a*b*x"), "a and b"),
        (sample_of(X, Y), model_of(height=1.0), "no parameter called height"),
        (sample_of(X, Y), model_of(intercept=1.0, slope=1.0), "nothing left"),
        (sample_of(X, Y), model_of(noise="laplace", prior="ridge:1"), "needs Gaussian noise"),
        (sample_of(X, Y), model_of(DECAY, prior="ridge:1"), "line or polynomial"),
        (sample_of(X, Y), model_of("origin", prior="lasso:1"), "intercept"),
        (sample_of([2] * 5, Y), model_of(prior="ridge:1"), "same at every point"),
        (sample_of(X, Y), model_of(prior="normal:1,1"), "given σ"),
        (sample_of(X, Y), model_of(sigma=1.0, prior="normal:1,1,1"), "2 coefficients"),
    ],
)
def test_each_impossible_fit_names_its_cause(sample, model, words):
    assert words in fit(sample, model).text


@pytest.mark.parametrize("noise", CONTINUOUS)
@pytest.mark.parametrize(
    ("x", "y"), [(X / 10, X * 0.3), (1000 + X / 10, X), ([1, 3], [0.1, 0.7]), (X, 0 * X)]
)
def test_an_exact_fit_has_a_likelihood_only_at_a_given_sigma(noise, x, y):
    found = fitted(sample_of(x, y), "line", noise)
    assert found.exact
    assert found.best(found.data.x) == pytest.approx(y)
    assert (found.log_likelihood, found.aic, found.bic, found.scale, found.std_errors) == (None,) * 5
    assert "no maximum" in found.notes[0]
    known = fitted(sample_of(x, y), "line", noise, 2.0)
    assert known.log_likelihood == pytest.approx(len(y) * known.noise.log_density(0.0, 0.0, 2.0))


def test_small_real_noise_is_not_mistaken_for_rounding():
    assert not fitted(sample_of(X, X + 1e-12 * np.array(Y))).exact
    assert not fitted(sample_of(1.7e12 + X, X + 1e-6 * np.array(Y))).exact


@pytest.mark.parametrize("n", [5, 50_000])
def test_equal_y_gives_a_level_line_and_no_r_squared(n):
    found = fitted(sample_of(np.arange(n) / 7, np.full(n, 7.2)))
    assert found.parameters.tolist() == [7.2, 0]
    assert found.r2 is None


@pytest.mark.parametrize(("strays", "collapses"), [(1, True), (3, False)])
def test_student_t_collapses_only_when_enough_points_line_up(strays, collapses):
    x = np.arange(10.0)
    found = fitted(
        sample_of(x, 0.1 + 0.3 * x + np.r_[[5, -4, 6][:strays], np.zeros(10 - strays)]), "line", "student-t:4"
    )
    assert found.exact is collapses
    assert (found.log_likelihood is None) is collapses
    assert (found.parameters == pytest.approx([0.1, 0.3])) is collapses


def test_student_t_with_exactly_the_limiting_share_on_a_line_claims_no_tiny_errors():
    found = fitted(sample_of([1, 2, 3, 4], [2, 4.3, 5, 4.1]), "line", "student-t:1")
    assert found.exact
    assert found.std_errors is None
    assert found.parameters == pytest.approx([4.5, -0.1], rel=1e-12)
