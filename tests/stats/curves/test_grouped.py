from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.optimize import curve_fit
from scipy.stats import chi2, t

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import never_cancel
from likeline.stats.curves.grouped import GroupedCurve
from likeline.stats.fitting.drag import DragUpdater
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.groups import group_tests, separate_profiles
from likeline.stats.inference.intervals import profile_intervals
from likeline.stats.inference.profile_intervals import profile_intervals as whole_profiles
from likeline.stats.model.model import RHO, SIGMA_POWER, Parameter, parameters_from
from likeline.stats.simulation.sources import Bootstrap
from tests.stats.builders import DECAY, NOISES, drawn, fitted, model_of


def in_groups(x, y, codes):
    labels = tuple("abcdefghi"[: int(max(codes)) + 1])
    return Dataset(
        (np.asarray(x, float), np.asarray(codes, float)),
        np.asarray(y, float),
        x_names=("x", "g"),
        groups=labels,
    )


def grouped(curve="line", noise="gaussian", shared=(), held=None, bounds=(), starts=None):
    model = model_of(curve, noise)
    parameters = parameters_from(starts or {}, held or {}, bounds, shared)
    return replace(model, curve=GroupedCurve(model.curve, tuple(sorted(shared))), parameters=parameters)


def fit_groups(data, *arguments, **options):
    found = fit(data, grouped(*arguments, **options))
    assert isinstance(found, Fit), found
    return found


def lines(n=36):
    rng = np.random.default_rng(2)
    x, codes = rng.uniform(1, 9, n), np.arange(n) % 3
    return in_groups(x, 1 + 0.4 * codes + (0.5 + 0.05 * codes) * x + rng.normal(0, 0.5, n), codes)


def frame(data):
    return pd.DataFrame({"x": data.x[0], "g": data.codes.astype(str), "y": data.y})


@pytest.mark.parametrize("curve", ["line", "intercept + slope*x"])
@pytest.mark.parametrize(
    ("shared", "formula"),
    [((), "0 + g + g:x"), (("slope",), "0 + g + x"), (("intercept",), "g:x"), (("intercept", "slope"), "x")],
)
def test_lines_and_their_tests_match_statsmodels(curve, shared, formula):
    data = lines()
    found, (expected, one, apart) = (
        fit_groups(data, curve, shared=shared),
        (smf.ols(f"y ~ {terms}", frame(data)).fit() for terms in (formula, "x", "g * x")),
    )
    np.testing.assert_allclose(
        [found.parameters, found.std_errors], [expected.params, expected.bse], rtol=1e-8
    )
    assert found.log_likelihood == pytest.approx(expected.llf)
    tests = group_tests(found)
    assert (tests.one_curve and tests.one_curve.p_value) == (
        pytest.approx(expected.compare_f_test(one)[1]) if len(shared) < 2 else None
    )
    assert (tests.separate_curves and tests.separate_curves.p_value) == (
        pytest.approx(apart.compare_f_test(expected)[1]) if shared else None
    )


@pytest.mark.parametrize("curve", ["poly:2", "intercept + slope*x + c*x^2"])
def test_one_group_can_be_held_while_another_parameter_is_shared(curve):
    data = lines()
    found, (x, codes) = fit_groups(data, curve, shared=("intercept",), held={"slope[b]": 0.3}), data.x
    terms = [x**0, x * (codes == 0), x * (codes == 2), *(x**2 * (codes == code) for code in range(3))]
    expected = sm.OLS(data.y - 0.3 * x * (codes == 1), np.column_stack(terms)).fit()
    assert found.names[:3] == ("intercept", "slope[a]", "slope[c]")
    np.testing.assert_allclose(
        [found.parameters, found.std_errors], [expected.params, expected.bse], rtol=1e-8
    )
    np.testing.assert_allclose(found.curve.from_parameters(found.parameters), found.best.theta, atol=1e-10)


def test_a_shared_slope_keeps_its_digits_far_from_zero():
    data = lines()
    near = replace(data, x=(np.round(data.x[0] * 1000), data.x[1]))
    far = replace(near, x=(near.x[0] + 1.7e12, data.x[1]))
    one, other = (fit_groups(each, shared=("slope",)) for each in (near, far))
    assert other.estimates["slope"] == pytest.approx(one.estimates["slope"], rel=1e-11)
    assert other.std_errors[-1] == pytest.approx(one.std_errors[-1], rel=1e-9)


def test_counts_are_compared_by_the_likelihood_ratio():
    data = lines()
    data = replace(data, y=np.random.default_rng(0).poisson(np.exp(0.3 * data.x[0] + 0.2 * data.x[1])) + 0.0)
    found = fit_groups(data, noise="poisson", shared=("slope",))
    expected, apart = (
        smf.poisson(f"y ~ {terms}", frame(data)).fit(disp=0) for terms in ("0 + g + x", "g * x")
    )
    np.testing.assert_allclose(
        [found.parameters, found.std_errors], [expected.params, expected.bse], rtol=1e-6
    )
    assert group_tests(found).separate_curves.p_value == pytest.approx(
        chi2.sf(2 * (apart.llf - expected.llf), 2)
    )


@pytest.mark.parametrize("curve", ["line", DECAY])
@pytest.mark.parametrize("noise", NOISES)
def test_two_copies_of_one_series_each_get_its_curve(noise, curve):
    one = drawn(noise, 120, curve=curve)
    alone = fitted(one, curve, noise)
    found = fit_groups(
        in_groups(np.tile(one.x[0], 2), np.tile(one.y, 2), np.repeat([0, 1], 120)), curve, noise
    )
    assert found.log_likelihood == pytest.approx(2 * alone.log_likelihood, abs=1e-5)


@pytest.mark.parametrize("nuisance", [RHO, SIGMA_POWER, "x errors"])
def test_groups_go_with_every_likelihood(nuisance):
    one = drawn("gaussian", 30, curve=DECAY)
    both, extra = in_groups(np.tile(one.x[0], 2), np.tile(one.y, 2), np.repeat([0, 1], 30)), {}
    if nuisance == "x errors":
        one, both = (
            replace(d, y_error=np.ones(len(d)), extra={"x_error": np.full(len(d), 0.1)}) for d in (one, both)
        )
    else:
        extra = {"nuisance": (Parameter(nuisance),)}
    alone, found = (
        fit(one, replace(model_of(DECAY), **extra)),
        fit(both, replace(grouped(DECAY, shared=("tau",)), **extra)),
    )
    assert found.log_likelihood == pytest.approx(2 * alone.log_likelihood, abs=1e-5)
    assert group_tests(found).separate_curves.p_value == pytest.approx(1, abs=0.01)


def test_each_group_finds_its_own_optimum():
    x, codes = np.tile(np.linspace(0, 20, 60), 3), np.repeat([0, 1, 2], 60)
    periods = np.array([2.1, 5.3, 9.0])
    y = 2 * np.sin(2 * np.pi * x / periods[codes] + codes) + np.random.default_rng(0).normal(0, 0.2, 180)
    found = fit_groups(in_groups(x, y, codes), "sinusoid", shared=("A", "c")).estimates
    np.testing.assert_allclose([found[f"T[{label}]"] for label in "abc"], periods, rtol=0.02)


def test_sharing_fits_a_group_that_is_too_small_alone():
    x, codes = np.array([0.5, 1, 2, 4, 8, 16, 3]), np.array([0, 0, 0, 0, 0, 0, 1])
    y = np.where(codes, 5, 10) * x / (2 + x) + np.random.default_rng(0).normal(0, 0.1, 7)
    data = in_groups(x, y, codes)
    assert "“b” has 1 point, but its curve needs 2" in fit(data, grouped("michaelis-menten")).text
    found = fit_groups(data, "michaelis-menten", shared=("K_m",))
    expected, covariance = curve_fit(lambda x, a, b, k: np.where(codes, b, a) * x / (k + x), x, y)
    np.testing.assert_allclose(
        [found.parameters, found.std_errors], [expected, covariance.diagonal() ** 0.5], rtol=1e-5
    )
    assert "has 1 point" in group_tests(found).separate_curves.text


def test_a_bound_holds_in_every_group():
    free = fit_groups(lines()).estimates
    limit = float(np.median([free[f"slope[{label}]"] for label in "abc"])) + 1e-3
    found = fit_groups(lines(), bounds=[("slope", None, limit)]).estimates
    assert [found[f"slope[{g}]"] for g in "abc"] == pytest.approx(
        [min(free[f"slope[{g}]"], limit) for g in "abc"]
    )


@pytest.mark.parametrize("n", [36, 900])
@pytest.mark.parametrize("options", [{}, {"shared": ("intercept",)}, {"held": {"slope[a]": 0.4}}])
def test_a_drag_ends_where_a_fresh_fit_does(n, options):
    data, model = lines(n), grouped(**options)
    frame_fit = DragUpdater(fit(data, model), data, model, 4).moved((9.5, data.x[1][4]), 7.0)
    cold = fit(data.moved(4, (9.5, data.x[1][4]), 7.0, None), model)
    np.testing.assert_allclose(
        frame_fit.parameters, cold.parameters, rtol=1e-3 if n > 500 and "held" in options else 1e-9
    )


def test_the_bootstrap_resamples_groups_too():
    found = fit_groups(lines(90), shared=("slope",))
    slopes = found.curve.to_parameters(Bootstrap(found, 1).run(300).maximum_likelihood)[:, -1]
    assert slopes.std() == pytest.approx(found.std_errors[-1], rel=0.25)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"shared": ("slop",)}, "no parameter slop to share: it has intercept and slope"),
        ({"held": {"slope[z]": 1}}, "no parameter slope[z] to hold"),
        (
            {"shared": ("slope",), "held": {"slope[a]": 1}},
            "slope is shared, so it cannot be held for one group",
        ),
        ({"curve": "a*x", "starts": {"b": 1}}, "no parameter b to start"),
    ],
)
def test_wrong_names_are_refused(options, cause):
    assert cause in fit(lines(), grouped(**options)).text


def test_among_many_groups_an_odd_one_is_still_searched_for():
    x, codes = np.tile(np.linspace(0, 20, 40), 9), np.repeat(np.arange(9), 40)
    periods = np.append(np.linspace(6, 6.3, 8), 2.2)
    y = np.sin(2 * np.pi * x / periods[codes]) + np.random.default_rng(0).normal(0, 0.1, 360)
    found = fit_groups(in_groups(x, y, codes), "sinusoid").estimates
    np.testing.assert_allclose([found[f"T[{label}]"] for label in "abcdefghi"], periods, rtol=0.02)


def test_a_group_with_no_best_curve_is_named():
    x, codes = np.tile(np.arange(1.0, 9), 2), np.repeat([0, 1], 8)
    y = np.where(codes, x + 0.05 * x * x, 9 * x / (2 + x)) + np.random.default_rng(0).normal(0, 0.05, 16)
    assert fit(in_groups(-x, y, codes), grouped("power")).text.startswith(
        "The group “a” has no fit. Whatever"
    )
    flat = fit(in_groups(x, np.where(codes, 0, y), codes), grouped("michaelis-menten"))
    assert flat.text.startswith("The group “b” has no fit.")


def test_a_shared_parameters_profile_interval_ends_where_holding_it_costs_the_f_tests_rise():
    one = drawn("gaussian", 30, curve=DECAY)
    data = in_groups(one.x[0], one.y + np.arange(30) % 2, np.arange(30) % 2)
    found = fit_groups(data, DECAY, shared=("tau",))
    for end in profile_intervals(found)[found.names.index("tau")]:
        rise = fit_groups(data, DECAY, held={"tau": end}).sse / found.sse - 1
        assert rise == pytest.approx(t.ppf(0.975, 25) ** 2 / 25, rel=1e-5)


@pytest.mark.parametrize("held", [{}, {"c": 3.0}, {"c[b]": 3.0}])
def test_many_groups_profiled_one_by_one_match_the_whole(held):
    one = drawn("gaussian", 100, curve=DECAY)
    found = fit_groups(in_groups(one.x[0] + 5000, one.y, np.arange(100) % 5), "decay", held=held)
    by_group = separate_profiles(found, never_cancel, 0.9)
    np.testing.assert_allclose(by_group, whole_profiles(found, level=0.9), rtol=1e-5)
