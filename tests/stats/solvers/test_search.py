import numpy as np
import pytest
from scipy.optimize import least_squares

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Cancelled, never_cancel
from likeline.stats.curves.formula import parse_formula
from likeline.stats.curves.named import NAMED_CURVES
from likeline.stats.fitting.fit import fit
from likeline.stats.model.design import Design
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.qr import reduce
from likeline.stats.solvers.search.descent import descend_quickly
from likeline.stats.solvers.search.optima import descend, find_optima, started_optimum
from tests.stats.random_curves import TWO_GAUSSIANS, Case, clean, reached_by_scipy, sum_of_peaks

# Each curve's true parameters, for x from `low` over a `span`.
ANYWHERE = {
    "exponential": lambda low, span: [2, 5 / span],
    "decay": lambda low, span: [-3, span / 6, 10],
    "logistic": lambda low, span: [4, -15 / span, low + 0.4 * span],
    "gaussian-peak": lambda low, span: [-2, low + 0.7 * span, span / 30, 5],
    "sinusoid": lambda low, span: [2, span / 17, -2.5, 1],
    "damped-oscillation": lambda low, span: [2, span / 2, span / 9, 3, 1],
    "a*cos(w*(x - t)) + c": lambda low, span: [2, 40 / span, low, 1],
    "a/(1 + ((x - m)/g)^2) + c": lambda low, span: [2, low + 0.3 * span, span / 25, 1],
}
FROM_ZERO = {
    "power": lambda low, span: [span**-1.7, 1.7],
    "logarithm": lambda low, span: [1, 2],
    "michaelis-menten": lambda low, span: [3, span / 10],
    "a*exp(-x/s) + b*exp(-x/t)": lambda low, span: [2, span / 20, 1, span / 2],
    "d + (a - d)/(1 + (x/c)^b)": lambda low, span: [1, 5, span / 3, 3],
    "a/sqrt((w^2 - x^2)^2 + (g*x)^2)": lambda low, span: [span**2, span / 2, span / 10],
    "a*sin(w*x + p) + b*sin(v*x + q)": lambda low, span: [2, 30 / span, 1, 1, 70 / span, 2],
}
CASES = [(spec, 0, span) for spec in ANYWHERE | FROM_ZERO for span in (1e-9, 1e6)]
CASES += [(spec, *axis) for spec in ANYWHERE for axis in ((19000, 90), (1.7e9, 3600))]


def bind(spec, x, y, y_error=None, **held):
    sample = Dataset((x,), y, y_error)
    return (NAMED_CURVES.get(spec) or parse_formula(spec)).bind(sample, held), sample


def refine(form, sample, theta):
    found = descend(form, sample, theta, 200, damping=1e-30)
    assert found.converged[0]
    return found.thetas[0]


def starts(spec, x, y, **given):
    form, sample = bind(spec, x, y)
    return find_optima(form, sample, given, never_cancel)


@pytest.mark.parametrize(("spec", "low", "span"), CASES)
def test_does_as_well_as_scipy_started_from_the_truth(spec, low, span):
    rng = np.random.default_rng(3)
    x = low + span * rng.uniform(0.01, 1, 80)
    form, _ = bind(spec, x, x)
    truth = np.array((ANYWHERE | FROM_ZERO)[spec](low, span), dtype=float)
    mean = form.values(truth, (x,))
    y_error = 0.03 * mean.std() * rng.uniform(0.5, 2, 80)
    y = rng.normal(mean, y_error)

    def misses(theta):
        return (form.values(theta, (x,)) - y) / y_error

    oracle = least_squares(
        misses, truth, lambda t: form.jacobian(t, (x,)) / y_error[:, None], x_scale="jac", xtol=None
    )
    found = find_optima(form, Dataset((x,), y, y_error), {}, never_cancel)[0]
    assert (misses(found) ** 2).sum() <= 2 * oracle.cost * (1 + 1e-9)
    if spec in NAMED_CURVES:
        assert found == pytest.approx(oracle.x, rel=1e-3, abs=0)


@pytest.mark.parametrize("unit", [1e-100, 1.0, 1e100])
def test_recovers_exact_data_to_full_precision(unit):
    x = np.linspace(0, 5, 30)
    found = starts("decay", x, unit * (3 * np.exp(-x / 1.5) + 1))[0]
    assert found == pytest.approx([3 * unit, 1.5, unit], rel=1e-12, abs=0)


def test_is_repeatable_and_can_be_cancelled():
    x = np.arange(40.0)
    form, sample = bind("sinusoid", x, np.random.default_rng(0).normal(np.sin(x)))
    np.testing.assert_array_equal(
        find_optima(form, sample, {}, never_cancel), find_optima(form, sample, {}, never_cancel)
    )

    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        find_optima(form, sample, {}, cancel)


def test_starts_choose_between_optima():
    x = np.linspace(0, 10, 100)
    y = 3 * np.exp(-((x - 2) ** 2) * 4) + np.exp(-((x - 8) ** 2) * 4)
    peak = "a*exp(-((x - m)/w)^2)"
    assert starts(peak, x, y)[0] == pytest.approx([3, 2, 0.5])
    assert starts(peak, x, y, a=2, m=7.7, w=-1)[0] == pytest.approx([1, 8, -0.5])
    assert starts(peak, x, y, m=7.9)[0] == pytest.approx([1, 8, 0.5])


def test_named_curves_are_canonical_from_any_start():
    x = np.linspace(0, 10, 50)
    found = starts("sinusoid", x, -2 * np.sin(2 * np.pi * x / 3 + 1), A=-2, T=-3.1, phi=20, c=0)[0]
    assert found == pytest.approx([2, 3, 1 - np.pi, 0], abs=1e-10)


def test_finds_a_narrow_peak_among_many_points():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 100, 30_000)
    found = starts("gaussian-peak", x, rng.normal(2 * np.exp(-((x - 33) ** 2) / 0.02), 0.2))[0]
    assert found == pytest.approx([2, 33, 0.1, 0], rel=0.05, abs=0.01)


def test_terms_that_round_y_away_do_not_pass_for_an_exact_fit():
    x = np.linspace(1959, 2025, 40)
    for seed in range(20):
        y = np.random.default_rng(seed).normal(np.exp(0.09 * x - 168) + 250, 3e4)
        assert starts("exp(a + b*x) + c", x, y)[0][1] == pytest.approx(0.09, rel=0.3)


def test_gives_nothing_where_there_is_no_optimum():
    x = np.arange(1.0, 11)
    assert starts("decay", x, 2 * x + 1) == []
    assert starts("a*log(-x) + b", x, x) == []
    assert starts("decay", x[:2], x[:2]) == []


def test_a_curve_far_from_zero_keeps_its_shape_when_its_origin_moves():
    x = 19003 + np.arange(60.0)
    (one, _), (other, _) = bind("damped-oscillation", x, x), bind("damped-oscillation", x + 25, x)
    theta = np.array([2, 30, 7, 1, 5.0])
    assert "x − 19000" in one.text(one.names, ["x"])
    assert other.scaling != one.scaling
    assert other.values(other.adopt(theta, one.scaling), (x,)) == pytest.approx(one.values(theta, (x,)))


def test_warm_refinement_reaches_what_a_fresh_search_does():
    x = np.linspace(0, 5, 30)
    y = np.random.default_rng(0).normal(3 * np.exp(-x), 0.1)
    before = starts("decay", x, y)[0]
    y[4] += 1
    assert refine(*bind("decay", x, y), before) == pytest.approx(starts("decay", x, y)[0], rel=1e-10)


def test_warm_refinement_crosses_the_thin_valley_that_timestamps_make():
    x = np.arange(12.0)
    y = np.random.default_rng(0).normal(x)
    found = refine(*bind("a*x + b", x + 1.7e12, y), np.array([1.3, -1.3 * 1.7e12]))
    assert found[0] == pytest.approx(np.polyfit(x, y, 1)[0], rel=1e-3)


@pytest.mark.parametrize("seed", [0, 1, 2, 3, 4, 20025])  # in the last, merging peaks fill the first search
def test_finds_a_sum_of_peaks(seed):
    case = sum_of_peaks(seed)
    assert fit(case.data, case.model()).log_likelihood >= reached_by_scipy(case) - 1e-3


@pytest.mark.parametrize("n", [60, 3000, 40_000])
@pytest.mark.parametrize("spec", ["decay", "damped-oscillation", TWO_GAUSSIANS])
def test_the_quick_descent_ends_where_the_careful_one_does(spec, n):
    case = clean(2, spec, n)
    design = Design(case.data, case.model().curve.bind(case.data, {}))
    given = {name: 1.02 * value for name, value in case.truth.items()}
    quick = started_optimum(design, given, Moments.of(design, never_cancel), never_cancel)
    careful = reduce(design, refine(design.curve, case.data, quick.origin * 1.001), never_cancel)
    errors = np.linalg.norm(careful.inverse, axis=1)
    assert (np.abs(quick.origin - careful.origin) < 1e-6 * errors * np.sqrt(careful.floor / n)).all()
    assert np.linalg.norm(quick.inverse, axis=1) == pytest.approx(errors, rel=1e-5)
    assert quick.floor == pytest.approx(careful.floor, rel=1e-11)


def test_a_start_that_traps_plain_descent_is_rescued():
    x = np.linspace(0, 10, 100)
    y = np.random.default_rng(0).normal(5 * np.exp(-((x - 3) ** 2)) + 2 * np.exp(-((x - 7) ** 2)), 0.1)
    case = Case("a*exp(-(x - m)^2)", "gaussian", {}, x, y)
    design = Design(case.data, bind(case.spec, x, y)[0])
    assert descend_quickly(design, np.array([-1, 3.5]), 1e-15, never_cancel).origin[1] == pytest.approx(
        7, 0.01
    )
    assert fit(case.data, case.model({"a": -1, "m": 3.5})).parameters == pytest.approx([5, 3], rel=0.01)


def test_a_started_peak_that_a_sample_would_miss_is_kept():
    x = np.linspace(0, 100, 200_000)
    y = np.random.default_rng(0).normal(5 * np.exp(-x / 30) + 3 * np.exp(-(((x - 60) / 0.005) ** 2)), 0.2)
    case = Case("a*exp(-x/t) + b*exp(-((x - m)/w)^2)", "gaussian", {}, x, y)
    found = fit(case.data, case.model({"a": 4, "t": 25, "b": 2, "m": 60.002, "w": 0.006}))
    assert found.parameters == pytest.approx([5, 30, 3, 60, 0.005], rel=0.1)
