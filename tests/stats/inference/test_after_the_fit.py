from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.integrate import quad
from scipy.optimize import brentq, curve_fit

from likeline.stats.curves.registry import curve_choices, parse_curve
from likeline.stats.fitting.fit import fit
from likeline.stats.inference.derived import derive
from likeline.stats.inference.inverse import Calibration
from likeline.stats.model.model import parameters_from
from tests.stats.builders import DECAY, design, drawn, fitted, model_of, sample_of
from tests.stats.curves.test_grouped import fit_groups, lines

NAMED = [curve.spec for curve in curve_choices() if getattr(curve, "example", ())]


def named(found, *texts):
    return {one.name: one for one in derive(found, texts)}


def test_a_linear_combination_has_the_error_and_interval_of_a_contrast():
    data = drawn("gaussian", 12)
    expected = sm.OLS(data.y, design(data)).fit().t_test([1, 7])
    found = named(fitted(data), "step = 7*slope", "at7 = intercept + step")["at7"]
    assert (found.estimate, found.std_error) == pytest.approx((expected.effect[0], expected.sd[0, 0]))
    assert found.interval == pytest.approx(expected.conf_int()[0])


def test_a_derived_error_is_that_of_the_same_curve_written_in_it():
    data = drawn("gaussian", 30, curve=DECAY)
    rewritten = fitted(data, "(top - c)*2^(-x/half) + c")
    for one in derive(fitted(data, DECAY), ("half = tau*ln(2)", "top = a + c")):
        index = rewritten.names.index(one.name)
        assert (one.estimate, one.std_error) == pytest.approx(
            (rewritten.parameters[index], rewritten.std_errors[index])
        )


def test_a_formula_is_worked_out_for_each_group_or_across_them():
    found = fit_groups(lines(), shared=("intercept",))
    every = named(found, "root = -intercept/slope", "gap = root[b] - {root[a]}", "r = slope[c]/slope[a]")
    assert list(every) == ["root[a]", "root[b]", "root[c]", "gap", "r"]
    assert every["gap"].estimate == pytest.approx(every["root[b]"].estimate - every["root[a]"].estimate)
    assert every["r"].estimate == pytest.approx(found.parameters[3] / found.parameters[1])


def test_a_held_parameter_is_exact():
    every = named(
        fitted(drawn("gaussian", 12), intercept=2.0), "a = 3*intercept", "b = intercept*slope", "c = slope"
    )
    assert (every["a"].estimate, every["a"].std_error) == (6, None)
    assert every["b"].std_error == pytest.approx(2 * every["c"].std_error)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("g = 1/slop", "Did you mean slope?"),
        ("slope = 2*slope", "already something called slope"),
        ("= slope", "needs a name"),
        ("g =", "is empty"),
        ("g = sqrt(-slope)", "undefined at the fitted values"),
    ],
)
def test_a_mistake_spoils_only_its_own_quantity(text, problem):
    wrong, sound = derive(fitted(drawn("gaussian", 12)), (text, "2*slope"))
    assert problem in wrong.problem
    assert (wrong.estimate, sound.name, sound.problem) == (None, "2*slope", "")


def test_quantities_cannot_be_made_to_grow_for_ever():
    texts = ("q0 = slope", *(f"q{n + 1} = q{n} + q{n}" for n in range(45)))
    assert any("too long" in one.problem for one in derive(fitted(drawn("gaussian", 12)), texts))


@pytest.mark.parametrize("spec", [*NAMED, "peaks:3,lorentzian,sloping"])
def test_a_named_curve_recovers_its_own_example(spec):
    curve, x = parse_curve(spec), np.linspace(0.1, 10, 120)
    truth = curve.bind(sample_of(x, x), {}).values(np.array(curve.example, float), (x,))
    found = fitted(sample_of(x, truth + np.random.default_rng(0).normal(0, 0.004 * np.ptp(truth), 120)), spec)
    assert (np.abs(found.parameters - curve.example) < 4 * found.std_errors).all()
    assert all(one.std_error for one in derive(found, curve.quantities))


@pytest.mark.parametrize("spec", ["peaks:1", "peaks:1,lorentzian", "gaussian-peak", "lorentzian-peak"])
def test_a_peaks_area_and_width_are_those_of_its_shape(spec):
    x = np.linspace(-10, 10, 80)
    found = fitted(sample_of(x, 2 + 3 / np.cosh(x - 1)), spec)
    width, area = (one.estimate for one in derive(found, parse_curve(spec).quantities))
    height, centre, _, base = found.parameters
    assert found.best((np.array([centre + width / 2]),))[0] == pytest.approx(base + height / 2)
    assert quad(lambda at: found.best((np.array([at]),))[0] - base, -np.inf, np.inf)[0] == pytest.approx(area)


@pytest.mark.parametrize("hill", [1.3, -0.8])
@pytest.mark.parametrize("unit", [1e-9, 1.0])
def test_a_dose_response_has_its_top_above_its_bottom_and_takes_a_zero_dose(hill, unit):
    dose = np.repeat([0, *np.geomspace(0.1, 1000, 9)], 2)
    with np.errstate(divide="ignore"):
        y = 5 + 90 / (1 + (dose / 12) ** -hill) + np.random.default_rng(0).normal(0, 1, 20)
    found = fitted(sample_of(dose * unit, y), "dose-response").estimates
    assert found == pytest.approx({"bottom": 5, "top": 95, "EC50": 12 * unit, "hill": hill}, rel=0.3)


def test_x_from_a_line_matches_the_textbook():
    data, readings = drawn("gaussian", 15), [0.9, 1.1, 1.15]
    (x,), ols = data.x, sm.OLS(data.y, design(data)).fit()
    (a, b), s, t, sxx = ols.params, ols.scale**0.5, stats.t.ppf(0.975, 13), 15 * x.var()
    at, g = (np.mean(readings) - a) / b, (t * s / b) ** 2 / sxx
    reach = t * s / b * np.sqrt((at - x.mean()) ** 2 / sxx + (1 - g) * (1 / 3 + 1 / 15))
    calibration = Calibration(fitted(data))
    (found,) = calibration.invert([readings])
    assert found.x == pytest.approx(at, rel=1e-12)
    assert found.std_error == pytest.approx(s / b * np.sqrt(1 / 3 + 1 / 15 + (at - x.mean()) ** 2 / sxx))
    assert found.interval == pytest.approx(x.mean() + (at - x.mean() + np.array([-reach, reach])) / (1 - g))
    assert calibration.detection_limits() == pytest.approx((3.3 * s / b, 10 * s / b))


def test_x_from_a_curve_matches_scipy():
    data = drawn("gaussian", 25, curve=DECAY)
    (a, tau, c), covariance = curve_fit(lambda x, a, tau, c: a * np.exp(-x / tau) + c, data.x[0], data.y)
    variance = np.square(data.y - a * np.exp(-data.x[0] / tau) - c).sum() / 22

    def miss(x):
        slopes = np.array([np.exp(-x / tau), a * x / tau**2 * np.exp(-x / tau), 1])
        return abs(a * slopes[0] + c - 8) - stats.t.ppf(0.975, 22) * np.sqrt(
            variance + slopes @ covariance @ slopes
        )

    calibration, at = Calibration(fitted(data, DECAY)), -tau * np.log((8 - c) / a)
    found, low, never, beyond = calibration.invert([[8], [c + 0.3], [c - 1], [30]])
    assert (found.x, *found.interval) == pytest.approx(
        (at, brentq(miss, 0, at), brentq(miss, at, 5)), rel=1e-5
    )
    assert low.interval[1] == np.inf
    assert never.x is None
    assert (found.outside, beyond.outside) == (False, True)
    assert calibration.detection_limits() is None


def test_several_solutions_are_all_given_and_a_pole_is_none():
    x = np.linspace(-3, 3, 20)
    noise = np.random.default_rng(0).normal(0, 0.01, 20)
    (found,) = Calibration(fitted(sample_of(x, x**2 + noise), "poly:2")).invert([[4]])
    assert (found.x, *found.others) == pytest.approx((-2, 2), abs=0.01)
    (found,) = Calibration(fitted(sample_of(x, 1 / x + noise), "a/x")).invert([[2]])
    assert (found.x, *found.others) == pytest.approx((0.5,), abs=0.01)


def test_a_slope_that_may_be_zero_gives_no_bounds():
    (found,) = Calibration(fitted(sample_of([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]))).invert([[9]])
    assert found.interval == (-np.inf, np.inf)


def test_a_probability_is_read_with_no_noise_of_its_own():
    found = fitted(drawn("bernoulli", 200), noise="bernoulli")
    (half,), (ld50,) = Calibration(found).invert([[0.5]]), derive(found, ("-intercept/slope",))
    assert (half.x, half.std_error) == pytest.approx((ld50.estimate, ld50.std_error))
    assert [one.x for one in Calibration(found).invert([[1.0], [1.5]])] == [None, None]


@pytest.mark.parametrize("noise", ["gaussian", "poisson"])
def test_the_interval_holds_the_true_x_95_times_in_100(noise):
    rng, x, hits = np.random.default_rng(0), np.append(np.linspace(1, 5, 10), 3.4), 0
    for _ in range(250):
        y = rng.poisson(np.exp(2 + 0.6 * x)) if noise == "poisson" else x + rng.normal(0, 0.4, 11)
        (found,) = Calibration(fitted(sample_of(x[:-1], y[:-1]), noise=noise)).invert([[float(y[-1])]])
        hits += found.interval[0] <= 3.4 <= found.interval[1]
    assert 0.92 <= hits / 250 <= 0.98


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("spec", ["peaks:5", "peaks:4,lorentzian,sloping"])
def test_many_peaks_or_dips_are_found_and_clicked_ones_keep_their_numbers(spec, seed):
    curve, rng, x = parse_curve(spec), np.random.default_rng(seed), np.linspace(400, 700, 150)
    centres = 430 + 240 * (np.arange(curve.count) + rng.uniform(0.2, 0.8, curve.count)) / curve.count
    parts = [(-1) ** seed * rng.uniform(2, 8, curve.count), centres, rng.uniform(6, 14, curve.count)]
    truth = np.append(np.column_stack(parts), [1, 0.002][: 1 + curve.sloping])
    data = sample_of(x, curve.bind(sample_of(x, x), {}).values(truth, (x,)) + rng.normal(0, 0.06, 150))
    np.testing.assert_allclose(
        fitted(data, spec).parameters[: 3 * curve.count], truth[: 3 * curve.count], rtol=0.08
    )
    clicks = {"centre1": centres[-1] + 2, "centre2": centres[0] - 2}
    found = fit(data, replace(model_of(spec), parameters=parameters_from(clicks, {}))).estimates
    assert [found["centre1"], found["centre2"]] == pytest.approx(centres[[-1, 0]], abs=1)
