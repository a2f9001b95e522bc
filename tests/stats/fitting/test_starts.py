"""Formulas under noise that is not Gaussian, where least squares is a poor start."""

from dataclasses import replace

import numpy as np
import pytest

from likeline.stats.fitting.drag import DragUpdater
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.model.model import parameters_from
from tests.stats.builders import fitted, model_of, sample_of
from tests.stats.random_curves import clean, reached_by_scipy, with_outliers

X = np.linspace(0, 10, 40)
PEAK = {"A": 10, "mu": 4, "w": 1, "c": 2}


def peak_with_wild_point(height):
    y = np.random.default_rng(0).normal(10 * np.exp(-((X - 4) ** 2) / 2) + 2, 0.2)
    y[33] += height
    return sample_of(X, y)


@pytest.mark.parametrize("seed", [0, 2, 5, 6, 14, 15, 19, 32])
def test_reaches_what_scipy_reaches_from_the_truth(seed):
    case = with_outliers(seed)
    floor = reached_by_scipy(case) - 1e-3
    for starts in (None, case.truth):
        assert fit(case.data, case.model(starts)).log_likelihood >= floor


@pytest.mark.parametrize("noise", ["student-t:4", "student-t", "huber", "laplace", "quantile:0.6"])
@pytest.mark.parametrize("starts", [{}, PEAK])
def test_one_wild_point_does_not_capture_a_peak(noise, starts):
    model = replace(model_of("gaussian-peak", noise), parameters=parameters_from(starts, {}))
    assert fit(peak_with_wild_point(150), model).parameters[:3] == pytest.approx([10, 4, 1], rel=0.1)


def test_a_wild_point_among_many_with_error_bars():
    rng = np.random.default_rng(0)
    x, bars = rng.uniform(0, 10, 9000), rng.uniform(0.1, 0.4, 9000)
    y = rng.normal(2 * np.sin(2.5 * x + 1) + 5, bars)
    y[::300] += 1e4
    found = fitted(sample_of(x, y, bars), "sinusoid", "student-t:4")
    assert found.parameters == pytest.approx([2, 2 * np.pi / 2.5, 1, 5], rel=0.02)


def test_wild_points_among_several_predictors():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, (2, 150))
    y = rng.normal(8 * np.exp(-((x[0] - 4) ** 2 + (x[1] - 6) ** 2) / 9), 0.1)
    y[:3] += 300
    found = fitted(sample_of(x, y), "a*exp(-((x1 - u)^2 + (x2 - v)^2)/w^2)", "student-t:4")
    assert found.parameters == pytest.approx([8, 4, 6, 3], rel=0.03)


@pytest.mark.parametrize(("noise", "n"), [("poisson", 60), ("bernoulli", 300)])
def test_counts_and_classes_find_a_peak(noise, n):
    case = clean(1, "gaussian-peak", n, noise)
    assert fit(case.data, case.model()).log_likelihood >= reached_by_scipy(case) - 1e-3


def test_counts_find_the_slow_decay_that_least_squares_overlooks():
    x = np.linspace(0, 40, 80)
    y = np.random.default_rng(3).poisson(1e6 * np.exp(-x / 0.8) + 30 * np.exp(-x / 12))
    found = fitted(sample_of(x, y), "a*exp(-x/s) + b*exp(-x/t)", "poisson")
    assert sorted(found.parameters) == pytest.approx([0.8, 12, 30, 1e6], rel=0.2)


def test_the_fit_holds_while_a_point_is_dragged_far_away():
    start = fitted(sample := peak_with_wild_point(0), "gaussian-peak", "student-t:4")
    live = DragUpdater(start, sample, start.model, 33)
    for height in np.geomspace(2, 2000, 40):
        frame = live.moved((X[33],), height)
        assert isinstance(frame, Fit)
        assert frame.parameters == pytest.approx([*PEAK.values()], rel=0.1)


def test_a_student_t_line_through_many_points_is_at_its_peak_with_the_curvature_there():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 400_000)
    found = fitted(sample_of(x, 0.5 + x + rng.standard_t(4, len(x))), "line", "student-t:4")
    rows = np.array([x**0, x, z := (found.data.y - found.best((x,))) / found.scale])
    pull, bend = 5 * z / (4 + z * z), 5 * (4 - z * z) / (4 + z * z) ** 2
    hessian = (rows * bend) @ rows.T
    hessian[2] += rows @ pull
    hessian[:2, 2] = hessian[2, :2]
    errors = np.sqrt(np.linalg.inv(hessian).diagonal())
    assert np.linalg.solve(hessian, rows @ pull - [0, 0, len(x)]) / errors == pytest.approx(0, abs=1e-5)
    assert found.std_errors == pytest.approx(errors[:2] * found.scale, rel=1e-6)


@pytest.mark.parametrize("seed", [581, 621])
def test_huber_converges_where_wild_points_make_the_curves_own_curvature_count(seed):
    case = with_outliers(seed)
    found = fit(case.data, case.model())
    assert found.log_likelihood >= reached_by_scipy(case) - 1e-3
    assert all(found.estimates[width] > 0 for width in "st" if width in found.estimates)


@pytest.mark.parametrize("jitter", [0, 2e-16, -2e-16, 5e-16])
def test_a_curve_that_wild_points_pull_without_end_is_refused_for_that_reason(jitter):
    case = with_outliers(651)
    jittered = replace(case.data, x=(case.data.x[0] * (1 + jitter),))
    assert "Wild points" in fit(jittered, case.model()).text
    case.noise = "student-t:4"
    assert fit(case.data, case.model()).estimates == pytest.approx(case.truth, rel=0.2)


def test_a_burst_of_wild_points_is_not_taken_for_a_peak():
    case = with_outliers(20116, kinds=(2, 4))
    assert fit(case.data, case.model()).log_likelihood >= reached_by_scipy(case) - 1e-3


def test_a_spike_through_a_wild_point_does_not_discredit_the_fit():
    case = with_outliers(10169)
    assert fit(case.data, case.model()).log_likelihood >= reached_by_scipy(case) - 1e-3
