"""Each solver against an independent one."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import linprog, minimize
from statsmodels.tools.numdiff import approx_hess

from likeline.stats.fitting.fit import Fit, fit
from tests.stats.builders import (
    CONTINUOUS,
    DECAY,
    NOISES,
    awkward,
    design,
    drawn,
    fitted,
    log_likelihood,
    model_of,
    sample_of,
)


def least_check_loss(matrix, y, tau):
    """By the dual linear programme."""
    return -linprog(-y, A_eq=matrix.T, b_eq=np.zeros(matrix.shape[1]), bounds=(tau - 1, tau)).fun


def spread_of_optima(matrix, y, tau, loss):
    n, p = matrix.shape
    cost = np.r_[np.zeros(p), np.full(n, tau), np.full(n, 1 - tau)]
    rules = (
        [cost],
        [loss + 1e-9],
        np.c_[matrix, np.eye(n), -np.eye(n)],
        y,
        [(None, None)] * p + [(0, None)] * 2 * n,
    )
    aim = np.r_[np.pi ** np.arange(p), np.zeros(2 * n)]
    return -linprog(aim, *rules).fun - linprog(-aim, *rules).fun


@pytest.mark.parametrize("seed", range(48))
def test_quantile_fits_are_exact_and_know_when_they_are_not_unique(seed):
    sample, tau, degree = awkward(seed), (0.5, 0.25, 0.9)[seed % 3], 1 + seed // 4 % 2
    found = fitted(sample, f"poly:{degree}", f"quantile:{tau}")
    loss = least_check_loss(design(sample, degree), sample.y, tau)
    assert found.scale * found.n == pytest.approx(loss, rel=1e-9)
    loose = spread_of_optima(design(sample, degree), sample.y, tau, loss) > 1e-4
    assert any("unique" in note for note in found.notes) == loose


@pytest.mark.parametrize("kind", ["plain", "whole numbers", "far x", "y_error"])
def test_large_quantile_fits_are_exact(kind):
    sample = drawn("student-t:2", 7000, y_error=kind == "y_error")
    x, y, y_error = sample.x[0], sample.y, 1.0 if sample.y_error is None else sample.y_error
    if kind == "whole numbers":
        x, y = x.round(), y.round()
    if kind == "far x":
        x[:3] = [200, 300, -150]
    sample = sample_of(x, y, sample.y_error)
    loss = least_check_loss((design(sample, 2).T / y_error).T, y / y_error, 0.3)
    assert fitted(sample, "poly:2", "quantile:0.3").scale * 7000 == pytest.approx(loss, rel=1e-9)


def test_a_huge_outlier_does_not_blur_a_laplace_fit():
    sample = drawn("laplace", 21)
    near, far = (fitted(sample_of(sample.x, np.r_[y, sample.y[1:]]), "line", "laplace") for y in (1e2, 1e12))
    assert far.parameters == pytest.approx(near.parameters, rel=1e-10)
    assert far.std_errors == pytest.approx(near.std_errors, rel=1e-10)


@pytest.mark.parametrize("seed", range(16))
def test_student_t_finds_the_highest_of_its_maxima(seed):
    sample, nu = awkward(seed), (1.5, 4)[seed // 4 % 2]
    matrix, y = design(sample), sample.y
    y[:2] += 15 * (seed % 3)

    def depth(place):
        z = (y - matrix @ place[:2]) * np.exp(-place[2])
        return len(y) * place[2] + (nu + 1) / 2 * np.log1p(z * z / nu).sum()

    pairs = np.random.default_rng(0).integers(len(y), size=(8, 2))
    best = min(minimize(depth, np.r_[np.linalg.lstsq(matrix[p], y[p])[0], 0]).fun for p in pairs)
    found = fitted(sample, "line", f"student-t:{nu}")
    assert found.log_likelihood >= len(y) * stats.t.logpdf(0, nu) - best - 1e-7


@pytest.mark.parametrize("curve", ["line", DECAY])
def test_student_t_errors_come_from_the_observed_hessian(curve):
    found = fitted(drawn("student-t:2", 80, curve=curve, y_error=True), curve, "student-t")
    sample = found.data

    def height(place):
        mean = found.curve.values(found.curve.from_parameters(place[:-2]), sample.x)
        return stats.t.logpdf(sample.y, place[-1], mean, place[-2] * sample.y_error).sum()

    place = np.r_[found.parameters, found.scale, found.df]
    assert found.log_likelihood == pytest.approx(height(place))
    assert -minimize(lambda at: -height(at), place).fun < found.log_likelihood + 1e-8
    errors = np.sqrt(np.linalg.inv(-approx_hess(place, height)).diagonal())
    assert found.std_errors == pytest.approx(errors[:-2], rel=1e-4)


def test_free_degrees_of_freedom_that_run_away_give_the_gaussian_fit():
    sample = sample_of(range(20), np.arange(20) + np.resize([1.0, -1.0, 0.5, -0.6], 20))
    found = fitted(sample, "line", "student-t")
    assert found.log_likelihood == fitted(sample).log_likelihood
    assert (found.df, found.k) == (None, 4)
    assert "Gaussian" in found.notes[0]


@pytest.mark.parametrize("n", [60, 90_000])
@pytest.mark.parametrize(
    ("noise", "family"), [("bernoulli", sm.families.Binomial), ("poisson", sm.families.Poisson)]
)
def test_counts_and_classes_match_statsmodels(noise, family, n):
    sample = drawn(noise, n)
    found, peer = fitted(sample, "poly:2", noise), sm.GLM(sample.y, design(sample, 2), family()).fit(tol=1e-9)
    assert found.parameters == pytest.approx(peer.params, rel=1e-7)
    assert found.std_errors == pytest.approx(peer.bse, rel=1e-6)
    assert (found.log_likelihood, found.deviance) == pytest.approx((peer.llf, peer.deviance), rel=1e-10)
    assert found.sse == pytest.approx(peer.resid_response @ peer.resid_response)


@pytest.mark.parametrize("seed", range(60))
def test_separation_is_reported_exactly_when_it_exists(seed):
    rng = np.random.default_rng(seed)
    x, degree = np.r_[0, 1, 5, rng.uniform(0, 5, rng.integers(2, 14)).round(seed % 2 * 3)], 1 + seed // 2 % 2
    sample = sample_of(x, rng.random(len(x)) < 1 / (1 + np.exp(3 - 1.5 * x)))
    signed = design(sample, degree) * (2 * sample.y - 1)[:, None]
    separable = -linprog(-signed.sum(axis=0), -signed, np.zeros(len(x)), bounds=(-1, 1)).fun > 1e-7
    found = fit(sample, model_of(f"poly:{degree}", "bernoulli"))
    assert "separated" in found.text if separable else isinstance(found, Fit)


def assert_nothing_nearby_is_higher(found):
    top, rng = log_likelihood(found, found.parameters, found.scale), np.random.default_rng(0)
    assert found.log_likelihood == pytest.approx(top, rel=1e-9)
    for size in np.repeat([1e-5, 1e-3, 0.1], 12):
        theta = found.best.theta + size * found.covariance_root @ rng.normal(size=len(found.names))
        scale = found.scale and found.scale * (
            1 + size * rng.normal() * found.model.estimates_scale / found.n
        )
        assert log_likelihood(found, found.curve.to_parameters(theta), scale) <= top + 1e-8


@pytest.mark.parametrize("seed", [*range(12), 61, 98, 446])  # the last three have level Huber optima
@pytest.mark.parametrize("noise", ["huber", "huber:0.3", "student-t:3", "laplace"])
def test_nothing_nearby_is_more_likely_on_awkward_data(noise, seed):
    assert_nothing_nearby_is_higher(fitted(awkward(seed), "line", noise, (None, 0.05, 3.0)[seed // 4 % 3]))


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("curve", "n"), [(DECAY, 120), ("poly:3", 20_000)])
def test_nothing_nearby_is_more_likely_for_any_curve(noise, curve, n):
    sample = drawn(noise, n, seed=2, curve=curve, y_error=noise in CONTINUOUS)
    assert_nothing_nearby_is_higher(fitted(sample, curve, noise))


@pytest.mark.parametrize(
    ("noise", "y", "top"),
    [("poisson", [9, 8, 3, 1, 0, 0, 0], np.inf), ("bernoulli", [1, 1, 0, 1, 0, 0, 0], 1)],
)
def test_a_typed_mean_may_come_to_rest_on_the_edge_of_its_range(noise, y, top):
    found = fitted(sample_of(range(7), y), "a + b*x", noise)

    def depth(ends):
        return -found.noise.log_density(found.data.y, np.linspace(*ends, 7), None).sum()

    peer = minimize(depth, [0.6, 0.3], bounds=[(1e-9, top - 1e-9)] * 2)
    assert found.log_likelihood == pytest.approx(-peer.fun, abs=1e-5)
    assert found.std_errors is None
    assert "edge" in found.notes[0]
