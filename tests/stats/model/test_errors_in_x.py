from dataclasses import replace

import numpy as np
import pytest
from odrpack import odr_fit

from likeline.document.model_spec import changed_model
from likeline.stats.base.failure import Failure
from likeline.stats.curves.projection import project
from likeline.stats.fitting.fit import fit
from likeline.stats.inference.intervals import profile_intervals
from likeline.stats.model.errors_in_x import ErrorsInX
from tests.stats.builders import fitted, model_of, sample_of

CURVES = {
    "line": (lambda x, b: b[0] + b[1] * x, [1.0, 2.0]),
    "origin": (lambda x, b: b[0] * x, [2.0]),
    "poly:2": (lambda x, b: b[0] + b[1] * x + b[2] * x * x, [1.0, 2.0, 0.5]),
    "a*exp(-x/tau)+c": (lambda x, b: b[0] * np.exp(-x / b[1]) + b[2], [20.0, 2.0, 1.0]),
    "a*x/(k+x)": (lambda x, b: b[0] * x / (b[1] + x), [20.0, 2.0]),
}


def with_bars(x, y, x_error, y_error):
    ones = np.ones(len(x))
    return replace(sample_of(x, y, y_error * ones), extra={"x_error": x_error * ones})


def measured(curve, n=25, seed=0):
    (function, truth), rng = CURVES[curve], np.random.default_rng(seed)
    x, x_error, y_error = np.linspace(1, 6, n), rng.uniform(0.05, 0.2, n), rng.uniform(0.1, 0.4, n)
    return with_bars(rng.normal(x, x_error), rng.normal(function(x, truth), y_error), x_error, y_error)


@pytest.mark.parametrize("sigma", [1.0, None])
@pytest.mark.parametrize(("curve", "n"), [*((curve, 25) for curve in CURVES), ("a*x/(k+x)", 20_000)])
def test_it_matches_odrpack(curve, n, sigma):
    data, (function, truth) = measured(curve, n), CURVES[curve]
    weights = {"weight_x": data.x_error**-2, "weight_y": data.y_error**-2}
    tight = {"sstol": 1e-15, "partol": 1e-15, "maxit": 500, "diff_scheme": "central"}
    oracle = odr_fit(function, data.x[0], data.y, np.array(truth), **weights, **tight)
    found = fitted(data, curve, sigma=sigma)
    errors = oracle.sd_beta if sigma is None else np.sqrt(np.diag(oracle.cov_beta))
    assert (np.abs(found.parameters - oracle.beta) < 1e-4 * errors).all()
    assert found.std_errors == pytest.approx(errors, rel=1e-4)
    assert found.sse == pytest.approx(oracle.sum_square, rel=1e-9)
    assert found.routes_coincide and found.agreement_digits > 7


def test_pearson_and_yorks_line():
    x = np.array([0, 0.9, 1.8, 2.6, 3.3, 4.4, 5.2, 6.1, 6.5, 7.4])
    y = [5.9, 5.4, 4.4, 4.6, 3.5, 3.7, 2.8, 2.8, 2.4, 1.5]
    x_error = np.array([1000, 1000, 500, 800, 200, 80, 60, 20, 1.8, 1]) ** -0.5
    y_error = np.array([1, 1.8, 4, 8, 20, 20, 70, 70, 100, 500]) ** -0.5
    found = fitted(with_bars(x, y, x_error, y_error), sigma=1.0)
    assert [*found.parameters, *found.std_errors] == pytest.approx(
        [5.4799, -0.4805, 0.2950, 0.0580], abs=5e-5
    )
    assert found.log_likelihood == pytest.approx(
        -found.chi2 / 2 - np.log(2 * np.pi * x_error * y_error).sum()
    )


def test_swapping_the_axes_inverts_the_slope_and_its_profile_interval():
    data = measured("line")
    swapped = with_bars(data.y, data.x[0], data.y_error, data.x_error)
    one, other = fitted(data, sigma=1.0), fitted(swapped, sigma=1.0)
    assert one.parameters[1] * other.parameters[1] == pytest.approx(1, rel=1e-10)
    assert profile_intervals(one)[1] * profile_intervals(other)[1, ::-1] == pytest.approx([1, 1], rel=1e-6)


@pytest.mark.parametrize("curve", ["line", "a*x/(k+x)"])
def test_exact_x_gives_weighted_least_squares(curve):
    data = measured(curve)
    found = fitted(replace(data, extra={"x_error": 0 * data.x_error}), curve, sigma=1.0)
    plain = fitted(replace(data, extra={}), curve, sigma=1.0)
    assert found.parameters == pytest.approx(plain.parameters, rel=1e-8)
    assert (found.log_likelihood, *found.std_errors) == pytest.approx(
        (plain.log_likelihood, *plain.std_errors)
    )


@pytest.mark.parametrize("seed", range(40))
def test_a_line_through_a_shapeless_cloud_is_the_best_of_all_slopes(seed):
    rng = np.random.default_rng(seed)
    (x, y), (x_error, y_error) = rng.normal(size=(2, 7)), np.exp(rng.normal(-1, 1.3, (2, 7)))
    slopes = np.tan(np.linspace(-1.57, 1.57, 4001))[:, None]
    weights, left = 1 / (y_error**2 + (slopes * x_error) ** 2), y - slopes * x
    left -= np.average(left, axis=1, weights=weights)[:, None]
    assert (
        fitted(with_bars(x, y, x_error, y_error), sigma=1.0).chi2 <= (weights * left**2).sum(1).min() + 1e-9
    )


@pytest.mark.parametrize("curve", ["a*exp(-x^2/b)", "a*sin(3*b*x)", "a*abs(x-b)", "a*sqrt(x+2)+b"])
def test_the_nearest_place_is_found_on_any_branch(curve):
    rng = np.random.default_rng(1)
    data = with_bars(rng.uniform(-1.9, 2, 60), rng.uniform(-1, 4, 60), 0.5, 0.2)
    bound, theta = model_of(curve).curve.bind(data, {}), np.array([3.0, 0.7])
    shifts = np.linspace(-25, 25, 50_001)
    places = data.x[0][:, None] + 0.5 * shifts
    misses = (data.y[:, None] - bound.values(theta, (places.ravel(),)).reshape(places.shape)) / 0.2
    found = project(bound, theta, data).squares
    assert (found <= np.nanmin(shifts**2 + misses**2, axis=1) + 1e-6).all()
    assert project(bound, np.array([theta, theta + 1]), data).squares[0] == pytest.approx(found, abs=1e-6)


def test_timestamps_lose_no_digits():
    data = measured("line")
    near = with_bars((1000 * data.x[0]).round(), data.y, 1000 * data.x_error, data.y_error)
    far = replace(near, x=(near.x[0] + 1.7e12,))
    assert fitted(far, sigma=1.0).parameters[1] == pytest.approx(
        fitted(near, sigma=1.0).parameters[1], rel=1e-7
    )


def test_what_has_no_fit_says_why():
    data = measured("line")
    upright = with_bars([0, 0.1, 0.1, 0], [0, 1, 2, 3], 1.0, 0.01)
    for bad, model, cause in [
        (replace(data, y_error=None), model_of(), "need error bars on y"),
        (
            replace(data, extra={"x_error": data.x_error * np.sign(np.arange(25) - 0.5)}),
            model_of(),
            "in row 1 ",
        ),
        (replace(data, x=(data.x[0], data.y), x_names=("a", "b")), model_of(), "one x column"),
        (data, model_of(noise="laplace"), "cannot take Laplace noise"),
        (data, model_of(prior="ridge:1"), "cannot go with errors in x"),
        (upright, model_of(sigma=1.0), "vertical"),
    ]:
        found = fit(bad, model)
        assert isinstance(found, Failure) and cause in found.text, found


def test_the_routes_still_meet_when_the_fit_comes_from_the_users_start():
    data = measured("a*x/(k+x)")
    found = fit(data, changed_model(model_of("a*x/(k+x)", sigma=1.0), starts=(("a", 40.0), ("k", 9.0))))
    assert found.agreement_digits > 7


def test_many_points_on_a_tight_bend_reach_the_same_minimum_as_newtons_method(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 2500)
    data = with_bars(rng.normal(x, 0.15), rng.normal(3 * np.exp(-x * x / 0.7), 0.05), 0.15, 0.05)
    quick = fitted(data, "a*exp(-x^2/b)", sigma=1.0)
    monkeypatch.setattr(ErrorsInX, "shortcut", lambda *_: None)
    assert quick.chi2 == pytest.approx(fitted(data, "a*exp(-x^2/b)", sigma=1.0).chi2, rel=1e-9)


@pytest.mark.parametrize("seed", [4, 10, 18, 24, 46, 54])
def test_a_wave_keeps_its_period_and_a_phase_within_pi(seed):
    def wave(x, b):
        return b[0] * np.sin(2 * np.pi * x / b[1] + b[2]) + b[3]

    rng, n, truth = np.random.default_rng(seed), 20 if seed % 3 else 14, np.array([5, 4, 3.1, 12])
    x, x_error, y_error = np.linspace(0.5, 10, n), rng.uniform(0.05, 0.2, n), rng.uniform(0.1, 0.6, n)
    data = with_bars(rng.normal(x, x_error), rng.normal(wave(x, truth), y_error), x_error, y_error)
    expected = odr_fit(wave, data.x[0], data.y, truth, weight_x=x_error**-2, weight_y=y_error**-2).beta
    expected[2] = np.angle(np.exp(1j * expected[2]))
    assert fitted(data, "sinusoid", sigma=1.0).parameters == pytest.approx(expected, rel=1e-4)
