"""The bundled lessons without a window: their numbers against independent ones, and their claims."""

import re
from functools import cache

import numpy as np
import pytest
from scipy import optimize, stats

from likeline.analysis.analysis import analyse
from likeline.lessons import lesson_file
from likeline.lessons.course import BUNDLED, bundled
from likeline.lessons.values import VALUES
from likeline.lessons.worked import worked_steps
from likeline.storage import examples


def walk(lesson):
    return [(one.question, one.answer, one.slips) for one in worked_steps(lesson)]


@cache
def walked(name):
    return walk(bundled(name))


def answer(name, step):
    return walked(name)[step - 1][1]


def columns(name):
    return [np.array(values, float) for values in examples.example(name).columns.values()]


@pytest.mark.parametrize("name", BUNDLED)
def test_every_step_is_complete(name):
    lesson = bundled(name)
    assert not any(slips for *_, slips in walk(lesson))


def test_a_bundled_lesson_can_be_handed_out_as_one_file():
    raw = lesson_file.encode(bundled("anscombe"))
    assert b"anscombe-" not in raw
    assert walk(lesson_file.decode(raw)) == walked("anscombe")


def test_squares_and_bells():
    x, y = columns("study")
    line = stats.linregress(x, y)
    misses = y - line.intercept - line.slope * x
    assert "The total is 0:" in answer("beat-the-line", 2)
    assert f"orange line scores {misses @ misses:.1f}" in answer("beat-the-line", 3)
    worst = abs(misses[5])
    assert worst == np.abs(misses).max() and x[5] == 7
    assert (
        f"{worst:.2f} to {2 * worst:.1f}, and its square from {worst**2:.1f} to {4 * worst**2:.0f}"
        in answer("beat-the-line", 5)
    )
    assert f"here −{-stats.norm.logpdf(y, 37 + 4.4 * x, 6).sum():.2f}" in answer("bells-to-squares", 2)
    assert f"ℓ = −{-8 * stats.norm.logpdf(0, 0, 6):.2f} − SSE/72" in answer("bells-to-squares", 4)


def test_the_variance_is_a_quarter_too_small_until_corrected():
    assert float(re.search(r"averages ([\d.]+\d)", answer("sigma", 3))[1]) == pytest.approx(27, abs=0.5)
    assert "SSE is 0:" in answer("sigma", 4)
    assert float(re.search(r"averages ([\d.]+\d)", answer("sigma", 5))[1]) == pytest.approx(36, abs=0.7)


def test_the_laplace_line_ignores_how_far_the_outlier_is():
    x, y = columns("outlier")
    equalities = np.hstack([np.vander(x, 2), np.eye(10), -np.eye(10)])
    bounds = [(None, None)] * 2 + [(0, None)] * 20
    slope = optimize.linprog([0, 0, *[1] * 20], A_eq=equalities, b_eq=y, bounds=bounds).x[0]
    assert f"was {slope:.3f} and is still {slope:.3f}" in answer("outlier", 4)
    assert float(re.search(r"are ([\d.]+) times", answer("outlier", 5))[1]) > 1.5


def test_the_pendulum_ends_at_g():
    assert f"χ² = 1.55, and chance alone gives that much or more {stats.chi2.sf(1.554, 3):.0%}" in answer(
        "pendulum", 3
    )
    assert "4.028 ± 0.045" in walked("pendulum")[4][0]
    assert answer("pendulum", 5).endswith("g = 9.80 ± 0.11 m/s².")


def test_curvature_and_repetition_give_the_same_error():
    x, _ = columns("study")
    error = 7 / np.sqrt(((x - x.mean()) ** 2).sum())
    assert f"is {error:.2f} from the best" in answer("error-bars", 1)
    assert f"± {error:.2f}" in answer("error-bars", 1)
    assert f"slopes is {error:.2f}" in answer("error-bars", 4)
    assert float(re.search(r"([\d.]+)% of them", answer("error-bars", 5))[1]) == pytest.approx(95, abs=0.7)


def test_every_criterion_chooses_the_cubic():
    x, y = columns("wavy")
    others = np.arange(16) != 14
    miss = abs(np.polyval(np.polyfit(x[others], y[others], 12), x[14]) - y[14])
    assert f"hollow point by {miss:.0f}." in answer("overfitting", 3)
    analysis = analyse(examples.example("wavy").document())
    assert {VALUES[f"best_degree_{by}"].of(analysis) for by in ("aic", "aicc", "bic", "left_out")} == {3}


def test_counts_and_the_optimiser_and_the_posterior():
    assert f"predicts −{-np.polyval(np.polyfit(*columns('decay-counts'), 1), 7):.1f} " in answer("counts", 1)
    assert f"multiplied by {np.exp(-0.5355):.2f}" in answer("counts", 2)
    assert "Above a rate of 0.0845" in answer("optimiser", 3)
    row = np.array([1.0, 5.0])
    covariance = np.linalg.inv(np.outer(row, row) / 1.5**2 + np.diag([1 / 16, 1]))
    slope = (covariance @ row * 5 / 1.5**2)[1]
    assert f"from {slope:.2f} ± {np.sqrt(covariance[1, 1]):.2f} to" in answer("priors", 5)
