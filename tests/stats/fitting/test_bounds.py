from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import least_squares, linprog, lsq_linear, minimize

from likeline.stats.base.failure import Failure
from likeline.stats.fitting.drag import DragUpdater
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.intervals import profile_intervals, reported_intervals
from likeline.stats.model.model import RHO, SIGMA_POWER, Parameter, parameters_from
from likeline.stats.simulation.sources import Bootstrap
from tests.stats.builders import DECAY, NOISES, design, drawn, fitted, model_of, sample_of

PEAKS = "A1*gauss(x, m1, w1) + A2*gauss(x, m2, w2) + b"


def bounded(curve="line", noise="gaussian", starts=None, held=None, **bounds):
    limits = [(name, *ends) for name, ends in bounds.items()]
    return replace(model_of(curve, noise), parameters=parameters_from(starts or {}, held or {}, limits))


def within(data, *arguments, **bounds):
    found = fit(data, bounded(*arguments, **bounds))
    assert isinstance(found, Fit), found
    return found


def values(found):
    return np.array([*found.estimates.values()])


def two_peaks(seed=1):
    x = np.linspace(0, 20, 90)
    y = 5 * np.exp(-((x - 6) ** 2) / 2) + 3 * np.exp(-((x - 13) ** 2) / 4.5) + 1
    return sample_of(x, y + np.random.default_rng(seed).normal(0, 0.1, 90))


def random_box(seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 2, 25)
    data = sample_of(x, np.polyval(rng.normal(size=4), x) + rng.normal(size=25))
    lower = rng.normal(-0.5, 0.7, 4)
    upper = lower + rng.uniform(0.3, 2, 4)
    return (
        data,
        lower,
        upper,
        dict(zip(fitted(data, "poly:3").names, zip(lower, upper, strict=True), strict=True)),
    )


@pytest.mark.parametrize("seed", range(25))
def test_bounded_least_squares_matches_scipy(seed):
    data, lower, upper, box = random_box(seed)
    expected = lsq_linear(design(data, 3), data.y, (lower, upper), method="bvls")
    found = within(data, "poly:3", **box)
    np.testing.assert_allclose(values(found), expected.x, atol=1e-9)
    assert found.sse == pytest.approx(2 * expected.cost)


@pytest.mark.parametrize("seed", range(15))
def test_bounded_least_deviations_match_a_linear_programme(seed):
    data, lower, upper, box = random_box(seed)
    terms, n = design(data, 3), len(data)
    expected = linprog(
        np.append(np.zeros(4), np.ones(2 * n)),
        A_eq=np.hstack([terms, np.eye(n), -np.eye(n)]),
        b_eq=data.y,
        bounds=[*zip(lower, upper, strict=True), *[(0, None)] * (2 * n)],
    )
    found = values(within(data, "poly:3", "laplace", **box))
    assert ((lower <= found) & (found <= upper)).all()
    assert np.abs(data.y - terms @ found).sum() == pytest.approx(expected.fun, rel=1e-9)


@pytest.mark.parametrize("noise", NOISES)
def test_a_parameter_at_its_bound_is_as_if_held(noise):
    data = drawn(noise, 60)
    limit = round(fitted(data, "line", noise).parameters[1] - 0.15, 2)
    found, held = within(data, "line", noise, slope=(None, limit)), fitted(data, "line", noise, slope=limit)
    assert found.model.at_bounds == {"slope": limit}
    assert list(found.estimates) == ["intercept", "slope"]
    assert found.log_likelihood == pytest.approx(held.log_likelihood)
    np.testing.assert_allclose(found.std_errors, held.std_errors, rtol=1e-6)
    assert "slope is at its upper bound" in found.notes[-1]


@pytest.mark.parametrize("nuisance", [RHO, SIGMA_POWER, "x errors"])
def test_bounds_hold_under_every_likelihood(nuisance):
    data, extra = drawn("gaussian", 40, curve=DECAY, y_error=nuisance == "x errors"), {}
    if nuisance == "x errors":
        data = replace(data, extra={"x_error": np.full(40, 0.05)})
    else:
        extra = {"nuisance": (Parameter(nuisance),)}
    found = fit(data, replace(bounded(DECAY, tau=(1.2, 5)), **extra))
    held = fit(data, replace(model_of(DECAY, tau=1.2), **extra))
    assert found.model.at_bounds == {"tau": 1.2}
    assert found.log_likelihood == pytest.approx(held.log_likelihood)


def test_a_bound_that_is_not_reached_changes_nothing_but_cuts_intervals():
    data = drawn("gaussian", 30, curve=DECAY)
    free = fitted(data, DECAY)
    limit = free.estimates["tau"] - 0.5 * free.std_errors[1]
    found = within(data, DECAY, tau=(limit, None))
    np.testing.assert_array_equal(found.parameters, free.parameters)
    assert found.notes == ()
    np.testing.assert_allclose(reported_intervals(found)[1], [limit, profile_intervals(free)[1, 1]])


@pytest.mark.parametrize("noise", ["gaussian", "huber"])
def test_bounds_say_which_peak_is_which(noise):
    for first, second, centres in (((None, 10), (10, None), [6, 13]), ((10, None), (None, 10), [13, 6])):
        found = within(two_peaks(), PEAKS, noise, m1=first, m2=second, w1=(0, None), w2=(None, 0)).estimates
        np.testing.assert_allclose([found["m1"], found["m2"]], centres, atol=0.1)
        assert found["w1"] > 0 > found["w2"]


@pytest.mark.parametrize("seed", [1, 3])
def test_bounds_pick_out_a_lesser_optimum(seed):
    assert within(two_peaks(seed), "gaussian-peak", mu=(10, None), A=(0, None)).estimates[
        "mu"
    ] == pytest.approx(13, abs=0.2)
    x = np.linspace(0, 40, 200)
    waves = sample_of(x, 3 * np.sin(2 * np.pi * x / 9) + np.sin(2 * np.pi * x / 2.3 + 1))
    assert within(waves, "sinusoid", T=(1, 4)).estimates["T"] == pytest.approx(2.3, abs=0.02)


@pytest.mark.parametrize("seed", range(8))
def test_a_bounded_formula_is_no_worse_than_scipy_from_many_starts(seed):
    data, rng = drawn("gaussian", 30, seed, DECAY), np.random.default_rng(seed)
    lower = np.array([14, 1, 3]) * rng.uniform(0.6, 1.2, 3)
    upper = lower * rng.uniform(1.1, 1.6, 3)
    best = min(
        least_squares(
            lambda p: p[0] * np.exp(-data.x[0] / p[1]) + p[2] - data.y, start, bounds=(lower, upper)
        ).cost
        for start in rng.uniform(lower, upper, (4, 3))
    )
    found = within(data, DECAY, **dict(zip(("a", "tau", "c"), zip(lower, upper, strict=True), strict=True)))
    assert ((lower <= values(found)) & (values(found) <= upper)).all()
    assert found.sse <= 2 * best * (1 + 1e-9)


def test_a_bound_gives_a_fit_where_the_likelihood_has_no_maximum():
    separated = sample_of([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1])
    assert isinstance(fit(separated, model_of(noise="bernoulli")), Failure)
    found = within(separated, "line", "bernoulli", slope=(-2, 2))
    sign = 1 - 2 * separated.y
    expected = minimize(lambda a: np.logaddexp(0, sign * (a + 2 * separated.x[0])).sum(), 0.0)
    assert found.estimates == pytest.approx({"intercept": expected.x[0], "slope": 2}, abs=1e-4)
    straight = sample_of(np.arange(10), 20 - np.arange(10) - 0.02 * np.arange(10) ** 2)
    assert within(straight, DECAY, tau=(0, 50)).model.at_bounds == {"tau": 50}


@pytest.mark.parametrize("noise", ["gaussian", "student-t", "laplace"])
def test_every_parameter_can_be_at_a_bound(noise):
    data = drawn("gaussian", 20)
    found = within(data, "origin", noise, slope=(2, None))
    assert (found.estimates, found.std_errors) == ({"slope": 2}, None)
    assert found.sse == pytest.approx(np.square(data.y - 2 * data.x[0]).sum())
    assert found.notes == ("slope is at its lower bound.",)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (bounded(slope=(2, 1)), "The lower bound of slope, 2, must be below its upper bound, 1."),
        (bounded(slope=(1, 1)), "hold it"),
        (bounded(slop=(0, 1)), "no parameter slop to bound: it has intercept and slope"),
        (bounded(held={"slope": 3}, slope=(0, 1)), "slope is held at 3, which is above its upper bound, 1."),
        (
            bounded(DECAY, starts={"tau": -1}, tau=(0, None)),
            "tau starts at -1, which is below its lower bound",
        ),
    ],
)
def test_contradictions_are_refused(model, cause):
    assert cause in fit(drawn("gaussian", 20), model).text


@pytest.mark.parametrize("curve", ["line", "a + b*x"])
def test_a_drag_meets_a_bound_and_leaves_it(curve):
    data, name = sample_of([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]), "slope" if curve == "line" else "b"
    model = bounded(curve, **{name: (0, None)})
    drag, reached = DragUpdater(fit(data, model), data, model, 4), []
    for y in (4.0, 1.0, -3.0, 1.5, 6.0):
        frame, cold = drag.moved((5.0,), y), fit(data.moved(4, (5.0,), y, None), model)
        assert frame.estimates == pytest.approx(cold.estimates, abs=1e-6)
        reached.append(bool(frame.model.at_bounds))
    assert reached == [False, True, True, True, False]


def test_a_drag_of_large_data_stays_within_the_bounds():
    data = drawn("gaussian", 600)
    model = bounded(slope=(None, 0.65))
    drag = DragUpdater(fit(data, model), data, model, 0)
    assert all(drag.moved((50.0,), y).estimates["slope"] <= 0.65 for y in (29.0, 300.0, 3000.0))


@pytest.mark.parametrize("curve", ["line", "a + b*x"])
def test_resampled_fits_keep_to_the_bounds(curve):
    data = drawn("gaussian", 20)
    limit = fitted(data).parameters[1] + 0.01
    found = within(data, curve, **{"slope" if curve == "line" else "b": (None, limit)})
    slopes = found.curve.to_parameters(Bootstrap(found, 1).run(30).maximum_likelihood)[:, 1]
    assert slopes.max() == pytest.approx(limit)
    assert 5 < np.isclose(slopes, limit).sum() < 25
