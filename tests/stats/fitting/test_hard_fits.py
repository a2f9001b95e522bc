"""Fits whose nearest optimum, or whose least-squares start, is a trap."""

from itertools import combinations

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from likeline.stats.base.failure import FailureCode
from likeline.stats.fitting.drag import DragUpdater
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.intervals import profile_intervals
from likeline.stats.model.independent import IndependentProblem
from tests.stats.builders import design, drawn, fitted, model_of, sample_of

STEPS = np.arange(24.0)
GROWTH = np.round(40 * np.exp(0.15 * STEPS + 0.15 * np.random.default_rng(1).standard_t(3, 24)))
LOGISTIC = "1/(1+exp(-(a+b*x)))"


@pytest.mark.parametrize("noise", ["gaussian", "laplace", "huber", "student-t:4", "poisson"])
@pytest.mark.parametrize("formula", ["a*exp(k*x)", "a*k^x"])
def test_growth_over_years_is_the_fit_from_year_zero(formula, noise):
    far, near = (fitted(sample_of(STEPS + start, GROWTH), formula, noise) for start in (1950, 0))
    assert far.log_likelihood == pytest.approx(near.log_likelihood, rel=1e-9)
    assert far.best((STEPS + 1950,)) == pytest.approx(near.best((STEPS,)), rel=1e-5)
    assert far.std_errors[1] == pytest.approx(near.std_errors[1], rel=1e-3)
    assert far.maximum_likelihood.parameters == pytest.approx(far.parameters, rel=1e-3, abs=0)


def test_the_error_of_a_distant_amplitude_is_that_of_the_linked_line():
    found = fitted(sample := sample_of(STEPS + 1950, GROWTH), "a*exp(k*x)", "poisson")
    line = sm.GLM(GROWTH, design(sample), sm.families.Poisson()).fit(tol=1e-13)
    assert found.std_errors / [found.parameters[0], 1] == pytest.approx(line.bse, rel=1e-5)


def test_both_routes_reach_an_amplitude_whose_square_underflows():
    found = fitted(sample_of(0.7 * STEPS + 2000, GROWTH), "a*exp(k*x)")
    assert found.parameters[0] < 1e-200
    assert found.agreement_digits > 5


@pytest.mark.parametrize(
    ("x", "formula", "cause"),
    [
        (STEPS + 19_000, "a*exp(k*x)", "write (x - 19000)"),
        (1000 * STEPS + 1.7e12, "a*exp(k*x)+c", "write (x - 1700000000000)"),
        (STEPS + 19_000, "a*b*x", "do not settle a and b"),
        (STEPS, "logarithm", "row 1, because of ln(x)"),
        (STEPS - 2, "a+b/x", "row 3, because of a division by zero"),
        (20.5 - STEPS, "power", "row 22, because of a power of a negative"),
        (0 * STEPS + 2, "a*x+b", "same x"),
    ],
)
def test_a_formula_with_no_fit_names_the_cause(x, formula, cause):
    assert cause in fit(sample_of(x, GROWTH), model_of(formula)).text


@pytest.mark.parametrize("seed", range(12))
def test_no_nearby_curve_has_shorter_lengths(seed):
    x = np.geomspace(0.3, 24, 11)
    y = 11 * (np.exp(-0.09 * x) - np.exp(-1.2 * x)) + np.random.default_rng(seed).normal(size=11)
    found = fitted(sample_of(x, y), "A*(exp(-k*x)-exp(-m*x))", "laplace")

    def length(b):
        return np.abs(y - b[0] * (np.exp(-b[1] * x) - np.exp(-b[2] * x))).mean()

    rival = optimize.minimize(length, found.parameters, method="Nelder-Mead", tol=1e-12)
    assert found.scale == pytest.approx(rival.fun, rel=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_student_t_finds_the_highest_maximum_among_points_of_great_leverage(seed):
    rng = np.random.default_rng(seed)
    x = np.exp(2.5 * rng.normal(size=40))
    sample = sample_of(x, y := x**0.7 * np.exp(0.5 * rng.normal(size=40)))
    slope, intercept = np.transpose(
        [np.polyfit(x[[*pair]], y[[*pair]], 1) for pair in combinations(range(40), 2)]
    )
    squares = np.square(y - intercept[:, None] - slope[:, None] * x)
    scales = np.sqrt(np.median(squares, axis=1, keepdims=True))
    local_optima = stats.t.logpdf(np.sqrt(squares), 2, scale=scales).sum(axis=1)

    def depth(b):
        return -stats.t.logpdf(y, 2, b[0] + b[1] * x, np.exp(b[2])).sum()

    starts = np.column_stack([intercept, slope, np.log(scales)])[local_optima.argsort()[-3:]]
    best = -min(optimize.minimize(depth, start).fun for start in starts)
    assert fitted(sample, "line", "student-t:2").log_likelihood >= best - 1e-8


def test_a_typed_logistic_is_the_logit_line_even_where_least_squares_makes_a_step():
    sample = drawn("bernoulli", 16, seed=10)
    found, line = fitted(sample, LOGISTIC, "bernoulli"), sm.Logit(sample.y, design(sample)).fit(disp=0)
    assert found.least_squares is None
    assert found.parameters == pytest.approx(line.params)
    assert found.std_errors == pytest.approx(line.bse)
    frame = DragUpdater(found, sample, found.model, 2).moved((sample.x[0][2],), sample.y[2])
    assert frame.parameters == pytest.approx(line.params, rel=1e-4)
    for separated in (sample_of(STEPS, STEPS > 9), drawn("bernoulli", 16, seed=29)):
        assert "separated" in fit(separated, found.model).text


@pytest.mark.parametrize(
    ("curve", "n", "seed"), [("decay", 20, 0), ("exponential", 30, 1), ("logistic", 30, 1)]
)
def test_a_probability_at_its_edge_follows_a_drag_in_few_steps(curve, n, seed, monkeypatch):
    start = fitted(sample := drawn("bernoulli", n, seed), curve, "bernoulli")
    live, steps, at = DragUpdater(start, sample, start.model, 3), [], IndependentProblem.derivatives
    monkeypatch.setattr(
        IndependentProblem, "derivatives", lambda *arguments: steps.append(0) or at(*arguments)
    )
    frames = [live.moved((sample.x[0][3] + shift,), sample.y[3]) for shift in np.linspace(0, 1, 20)]
    assert all(isinstance(frame, Fit) for frame in frames)
    assert len(steps) < 30 * len(frames)
    assert frames[-1].log_likelihood == pytest.approx(
        fit(frames[-1].data, start.model).log_likelihood, abs=0.2
    )


def test_a_profile_interval_ends_at_the_first_crossing():
    x = np.linspace(50, 330, 30)
    y = 400 * x**-0.65 + 3 + 3 * np.random.default_rng(2).normal(size=30)
    found = fitted(sample_of(x, y), "a*x^b+c")
    lowest = profile_intervals(found)[0, 0]
    assert 0 < lowest < found.parameters[0]
    least = min(np.var(y - lowest * x**b) for b in np.linspace(-2, 0, 4001)) * 30
    assert least == pytest.approx(found.sse * (1 + stats.f.ppf(0.95, 1, 27) / 27), rel=1e-5)


def test_a_line_is_exact_up_to_the_rounding_of_a_fractional_timestamp():
    assert fitted(sample_of(1.7e9 + 0.1 * STEPS, 3 + 0.2 * STEPS)).exact
    assert not fitted(sample_of(1.7e12 + STEPS, STEPS + 1e-6 * (STEPS % 2))).exact


def test_a_probability_that_rounds_to_one_leaves_the_errors_alone():
    near = drawn("bernoulli", 40)
    sample = sample_of(np.append(near.x[0], 900.0), np.append(near.y, 1.0))
    found = fitted(sample, LOGISTIC, "bernoulli")
    assert found.best(sample.x)[-1] == 1
    assert found.std_errors == pytest.approx(sm.Logit(near.y, design(near)).fit(disp=0).bse)


@pytest.mark.parametrize("jitter", [0, 1e-15, -1e-15, 3e-15])
def test_a_maximum_on_the_edge_is_found_where_least_squares_runs_away(jitter):
    data = drawn("bernoulli", 30, 1)
    x, y = data.x[0] + jitter * np.arange(30), data.y

    def loss(k):
        shape = x / (k + x)
        return -stats.bernoulli.logpmf(y, shape / shape.max()).sum()

    best = optimize.minimize_scalar(loss, bounds=(3, 100), method="bounded")
    found = fitted(sample_of(x, y), "michaelis-menten", "bernoulli")
    assert found.at_edge and best.fun < loss(1e9) - 0.1
    assert (found.parameters[1], found.log_likelihood) == pytest.approx((best.x, -best.fun), rel=1e-5)


def test_a_poor_local_optimum_is_not_passed_off_while_a_better_curve_runs_away():
    x = np.array([1.625, 3.305, 3.324, 3.528, 8.629, 8.85, 9.155, 9.373])
    y = np.array([0.389, 0.961, 1.98, 1.091, 5.304, 5.85, 5.937, 6.802])
    sample = sample_of(x, y)
    rising = [
        fitted(sample, "logistic", "quantile:0.8", L=top).log_likelihood for top in (7, 10, 1e2, 1e3, 1e5)
    ]
    assert (np.diff(rising) > 0).all()  # towards an exponential, which no logistic curve reaches
    assert fit(sample, model_of("logistic", "quantile:0.8")).code is FailureCode.NOT_CONVERGED
