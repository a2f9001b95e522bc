import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from likeline.stats.inference.intervals import likelihood_drop, profile_intervals
from likeline.stats.inference.slices import LikelihoodSlices
from tests.stats.builders import DECAY, NOISES, drawn, fitted, log_likelihood, sample_of

STEPS = np.linspace(-3, 3, 25)


def axis(landscape, index, centred=False):
    centre = landscape.coordinates(landscape.fit.best.theta, centred)[index]
    return centre + landscape.error_scale(index, held=False, centred=centred) * STEPS


def test_the_flat_line_by_hand():
    found = fitted(sample_of([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]), sigma=1.0)
    scores = LikelihoodSlices(found).score(found.curve.from_parameters(np.array([[4.0, 0.0]])), draft=True)
    assert (scores.sse[0], scores.log_likelihood[0]) == pytest.approx((6, -3 - 2.5 * np.log(2 * np.pi)))
    assert not scores.provisional


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("n", [30, 20_000])
def test_a_score_is_the_likelihood_at_the_candidates_best_scale(noise, n):
    found = fitted(drawn(noise, n, y_error=noise not in ("bernoulli", "poisson")), "line", noise)
    landscape, candidate = LikelihoodSlices(found), found.best.with_parameter(1, 0.9)
    scores = landscape.score(candidate.theta[None], draft=False)
    best = minimize_scalar(lambda t: -log_likelihood(found, candidate.parameters, np.exp(t)), bounds=(-4, 4))
    assert scores.log_likelihood[0] == pytest.approx(-best.fun, rel=1e-8)
    assert scores.sse[0] == pytest.approx(
        np.square(found.data.per_y_error(found.data.y - candidate(found.data.x))).sum()
    )
    scales = np.array([0.3, 1.0, 4.0])
    expected = [log_likelihood(found, candidate.parameters, scale) for scale in scales]
    assert landscape.over_scale(candidate, scales, draft=False) == pytest.approx(expected)


@pytest.mark.parametrize("noise", ["gaussian", "laplace", "huber", "poisson"])
@pytest.mark.parametrize("curve", ["poly:2", DECAY])
def test_a_profile_is_the_fit_with_that_parameter_held(noise, curve):
    sample = drawn(noise, 60, curve=curve, y_error=noise != "poisson")
    found = fitted(sample, curve, noise)
    landscape = LikelihoodSlices(found)
    values = axis(landscape, 1)[[5, 18]]
    sweep = landscape.sweep(1, values, through=None, draft=False)
    held = [fitted(sample, curve, noise, **{found.names[1]: value}) for value in values]
    assert sweep.log_likelihood == pytest.approx([one.log_likelihood for one in held], abs=2e-3)
    assert found.curve.to_parameters(sweep.thetas)[:, 1] == pytest.approx(values)
    if found.best.link.name == "identity":
        expected = [
            np.square(sample.per_y_error(sample.y - one.least_squares(sample.x))).sum() for one in held
        ]
        assert sweep.sse == pytest.approx(expected, rel=1e-6)


def test_a_profile_meets_the_drop_at_the_profile_interval():
    found = fitted(drawn("bernoulli", 30), "line", "bernoulli")
    sweep = LikelihoodSlices(found).sweep(1, profile_intervals(found)[1], through=None, draft=False)
    assert found.log_likelihood - sweep.log_likelihood == pytest.approx(likelihood_drop(found, 1), abs=1e-5)


@pytest.mark.parametrize("noise", ["gaussian", "student-t:4"])
@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("held", [False, True])
def test_each_cell_of_the_map_is_the_score_of_the_place_under_it(noise, centred, held):
    found = fitted(drawn(noise, 40), "poly:2", noise)
    landscape, through = LikelihoodSlices(found), found.best.with_parameter(2, 0.1) if held else None
    xs, ys = axis(landscape, 0, centred), axis(landscape, 1, centred)[:20]
    grid = landscape.grid((0, 1), xs, ys, through=through, draft=False, centred=centred)
    theta = landscape.theta_at((0, 1), (xs[15], ys[10]), through=through, centred=centred)
    assert landscape.coordinates(theta, centred)[:2] == pytest.approx([xs[15], ys[10]])
    expected = landscape.score(theta[None], draft=False).log_likelihood[0]
    assert grid.log_likelihood[10, 15] == pytest.approx(expected, abs=0.01)
    if held:
        assert found.curve.to_parameters(theta)[2] == pytest.approx(0.1)
    if centred:
        assert found.best.with_theta(theta)((found.data.x[0].mean(keepdims=True),)) == pytest.approx(xs[15])


@pytest.mark.parametrize("noise", NOISES[1:])
@pytest.mark.parametrize("n", [200, 1500])
def test_a_draft_map_is_close_to_the_exact_one_and_says_that_it_is_a_draft(noise, n):
    found = fitted(drawn(noise, n), "line", noise)
    landscape = LikelihoodSlices(found)
    axes = axis(landscape, 0), axis(landscape, 1)
    draft, exact = (landscape.grid((0, 1), *axes, through=None, draft=flag) for flag in (True, False))
    drops = [found.log_likelihood - grid.log_likelihood for grid in (draft, exact)]
    # A draft smooths over the facets of a loss with a kink, and sees only a subsample of large data.
    kind = "kinked" if found.noise.power == 1 else "discrete" if found.noise.discrete else "smooth"
    near, far = {
        200: {"smooth": (0.01, 0.002), "discrete": (0.01, 0.002), "kinked": (0.3, 0.04)},
        1500: {"smooth": (0.06, 0.08), "discrete": (0.3, 0.15), "kinked": (1.3, 0.3)},
    }[n][kind]
    assert drops[0] == pytest.approx(drops[1], abs=near, rel=far)
    rises = [grid.sse - exact.sse.min() for grid in (draft, exact)]
    assert rises[0] == pytest.approx(
        rises[1],
        rel=0.3 if kind == "discrete" else 1e-9,
        abs=0.01 * found.sse if kind == "discrete" else 1e-9,
    )
    assert (draft.provisional, exact.provisional) == (True, False)


@pytest.mark.parametrize("noise", NOISES[1:])
def test_a_draft_score_of_large_data_holds_up_far_from_the_optimum(noise):
    found = fitted(drawn(noise, 20_000), "line", noise)
    thetas = found.best.theta + np.outer([0.01, 0.1, 0.5, -2.0], [1.0, 0.5])
    draft, exact = (LikelihoodSlices(found).score(thetas, draft=flag) for flag in (True, False))
    drops = [found.log_likelihood - scores.log_likelihood for scores in (draft, exact)]
    assert drops[0] == pytest.approx(drops[1], rel=0.25, abs=0.5)
    assert draft.sse == pytest.approx(exact.sse, rel=0.15)


def test_reach_is_the_standard_error_and_is_usable_without_one():
    found = fitted(drawn("gaussian", 20))
    assert LikelihoodSlices(found).error_scale(1, held=False) == pytest.approx(found.std_errors[1])
    assert LikelihoodSlices(found).error_scale(0, held=True) == pytest.approx(found.residual_sd / 20**0.5)
    assert 0.01 < LikelihoodSlices(fitted(sample_of([1, 2], [3, 5]))).error_scale(1, held=False) < 1
    assert LikelihoodSlices(fitted(sample_of([], []), sigma=1.0, prior="normal:3,2")).error_scale(
        1, held=True
    ) == pytest.approx(2)


@pytest.mark.parametrize("noise", ["huber", "student-t:4"])
def test_a_draft_map_keeps_a_valley_that_is_thinner_than_its_knots(noise):
    sample = drawn(noise, 200)
    found = fitted(sample_of(sample.x[0] + 15, sample.y), "line", noise)
    landscape = LikelihoodSlices(found)
    axes = axis(landscape, 0), axis(landscape, 1)
    draft, exact = (landscape.grid((0, 1), *axes, through=None, draft=flag) for flag in (True, False))
    near = exact.log_likelihood > found.log_likelihood - 6
    assert draft.log_likelihood[near] == pytest.approx(exact.log_likelihood[near], abs=0.5)
