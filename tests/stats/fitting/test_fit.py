import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import curve_fit

from likeline.stats.base.failure import Cancelled
from likeline.stats.fitting.fit import fit, refit, starting_curve
from tests.stats.builders import (
    CONTINUOUS,
    DECAY,
    NOISES,
    awkward,
    design,
    drawn,
    fitted,
    model_of,
    sample_of,
)

FIVE = sample_of([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])


def test_five_points_by_hand():
    found = fitted(FIVE)
    assert found.parameters.tolist() == [2.2, 0.6]
    assert (found.sse, found.r2, found.k) == pytest.approx((2.4, 0.6, 3))
    assert (found.scale, found.residual_sd) == pytest.approx((0.48**0.5, 0.8**0.5))
    assert found.aicc == pytest.approx(found.aic + 24)
    known = fitted(FIVE, sigma=2.0)
    assert (known.k, known.chi2, known.std_errors[1]) == pytest.approx((2, 0.6, 0.4**0.5))


@pytest.mark.parametrize("n", [25, 40_000])
@pytest.mark.parametrize("y_error", [False, True])
def test_least_squares_matches_statsmodels(n, y_error):
    sample = drawn("gaussian", n, y_error=y_error)
    found = fitted(sample, "poly:3")
    peer = sm.WLS(sample.y, design(sample, 3), sample.y_error**-2 if y_error else 1.0).fit()
    assert found.parameters == pytest.approx(peer.params, rel=1e-8)
    assert found.maximum_likelihood.parameters == pytest.approx(peer.params, rel=1e-8)
    assert found.least_squares.parameters == pytest.approx(peer.params, rel=1e-8)
    assert found.std_errors == pytest.approx(peer.bse, rel=1e-9)
    ours = (found.sse, found.log_likelihood, found.r2, found.adj_r2)
    assert ours == pytest.approx((peer.ssr, peer.llf, peer.rsquared, peer.rsquared_adj), rel=1e-10)
    assert found.routes_coincide
    assert found.correlation == pytest.approx(peer.cov_params() / np.outer(peer.bse, peer.bse))


def test_one_curve_has_one_r2_however_it_is_written():
    sample = drawn("gaussian", 20)
    peer = sm.OLS(sample.y, sample.x[0]).fit()
    for found in (fitted(sample, "origin"), fitted(sample, "b*x"), fitted(sample, intercept=0.0)):
        assert found.r2 == pytest.approx(1 - peer.ssr / peer.centered_tss)
        assert found.r2_uncentred == pytest.approx(peer.rsquared)
        assert found.r2 < fitted(sample).r2
    for other in (fitted(sample), fitted(sample, intercept=1.0), fitted(sample, "b*x^2")):
        assert other.r2_uncentred is None


@pytest.mark.parametrize("seed", range(24))
def test_the_two_routes_agree(seed):
    found = fitted(awkward(seed), ("line", "origin", "poly:4")[seed % 3])
    assert found.maximum_likelihood.theta is not found.least_squares.theta
    assert found.agreement_digits > 10


def test_the_routes_part_under_other_noise():
    found = fitted(sample_of(range(1, 8), [1.1, 1.9, 3.2, 3.9, 5.1, 6, 17]), "line", "laplace")
    assert found.parameters == pytest.approx([0.1, 1.0])
    assert found.least_squares.parameters == pytest.approx([-2.8, 57.8 / 28])
    assert found.agreement_digits < 1


@pytest.mark.parametrize("noise", CONTINUOUS)
@pytest.mark.parametrize(
    ("shift", "x_unit", "y_unit"), [(1.7e12, 1, 1), (0, 1e10, 1e-9), (-512, 1e-30, 1e40)]
)
def test_shifts_units_and_row_order_change_nothing(noise, shift, x_unit, y_unit):
    sample = drawn("student-t:2", 31, seed=3)
    x, order = np.round(sample.x[0] * 1024) / 1024, np.random.default_rng(0).permutation(31)
    plain = fitted(sample_of(x, sample.y), "line", noise)
    moved = fitted(sample_of((x[order] + shift) * x_unit, (sample.y[order] + 100) * y_unit), "line", noise)
    assert moved.parameters[1] * x_unit / y_unit == pytest.approx(plain.parameters[1], rel=1e-8)
    assert moved.std_errors[1] * x_unit / y_unit == pytest.approx(plain.std_errors[1], rel=1e-6)
    assert moved.log_likelihood + 31 * np.log(y_unit) == pytest.approx(plain.log_likelihood, abs=1e-8)


@pytest.mark.parametrize("y_error", [False, True])
def test_a_nonlinear_fit_matches_scipy(y_error):
    sample = drawn("gaussian", 40, curve=DECAY, y_error=y_error)
    found = fitted(sample, DECAY)

    def peer(sigma):
        return curve_fit(
            lambda x, a, tau, c: a * np.exp(-x / tau) + c, sample.x[0], sample.y, [14, 1, 3], sigma
        )

    estimates, covariance = peer(sample.y_error)
    assert found.parameters == pytest.approx(estimates, rel=1e-5)
    assert found.maximum_likelihood.parameters == pytest.approx(found.parameters, rel=1e-8)
    assert found.least_squares.parameters == pytest.approx(estimates, rel=1e-5)
    assert found.std_errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-4)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("curve", ["poly:2", DECAY])
def test_a_warm_start_lands_where_a_fresh_one_does(noise, curve):
    sample = drawn(noise, 150, seed=1, curve=curve)
    edited = sample_of(sample.x[0][2:], sample.y[2:])
    warm = refit(fitted(sample, curve, noise), edited, model_of(curve, noise))
    cold = fitted(edited, curve, noise)
    assert warm.log_likelihood == pytest.approx(cold.log_likelihood, abs=5e-3)
    assert warm.provisional is not (noise == "gaussian" and curve != DECAY)
    assert not cold.provisional


def test_the_starting_candidate_is_flat_even_without_a_fit():
    x = (np.array([-3.0, 8.0]),)
    assert starting_curve(sample_of([2, 2], [1, 5]), model_of("poly:3"))(x) == pytest.approx(3)
    assert starting_curve(sample_of([1, 2], [0, 1]), model_of(noise="bernoulli"))(x) == pytest.approx(0.5)
    assert starting_curve(sample_of([], []), model_of())(x) == pytest.approx(0)


@pytest.mark.parametrize("noise", ["gaussian", "laplace", "huber", "poisson"])
def test_a_long_fit_can_be_cancelled_midway(noise):
    calls = iter(range(7))

    def cancel():
        if next(calls, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled):
        fit(drawn("poisson", 70_000), model_of("line", noise), cancel=cancel)


def test_a_gaussian_line_loads_no_scipy():
    script = (
        "import sys; from tests.stats.builders import *;"
        "from likeline.stats.fitting import drag;"
        "from likeline.stats.inference import intervals, diagnostics;"
        "found = fitted(drawn('gaussian', 9)); found.std_errors; intervals.likelihood_drop(found, 2);"
        "found.noise.quantile(0.9); sys.exit('scipy' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=False).returncode
        == 0
    )
