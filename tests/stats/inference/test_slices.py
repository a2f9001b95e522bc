import numpy as np
import pytest
from scipy.optimize import minimize_scalar

from likeline.stats.inference.intervals import likelihood_drop, profile_intervals
from likeline.stats.inference.slices import LikelihoodSlices
from tests.stats.builders import CONTINUOUS, DECAY, NOISES, drawn, fitted, log_likelihood, sample_of

STEPS = np.linspace(-3, 3, 25)


def axis(slices, index, centred=False):
    centre = slices.coordinates(slices.fit.best.theta, centred)[index]
    return centre + slices.error_scale(index, held=False, centred=centred) * STEPS


def test_the_flat_line_by_hand():
    found = fitted(sample_of([1, 2, 3, 4, 5], [2, 4, 5, 4, 5]), sigma=1.0)
    scores = LikelihoodSlices(found).score(found.curve.from_parameters(np.array([[4.0, 0.0]])), draft=True)
    assert (scores.sse[0], scores.log_likelihood[0]) == pytest.approx((6, -3 - 2.5 * np.log(2 * np.pi)))
    assert not scores.provisional


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("n", [30, 20_000])
def test_a_score_is_the_likelihood_at_the_candidates_best_scale(noise, n):
    found = fitted(drawn(noise, n, y_error=noise in CONTINUOUS), "line", noise)
    slices, candidate = LikelihoodSlices(found), found.best.with_parameter(1, 0.9)
    scores = slices.score(candidate.theta[None], draft=False)
    best = minimize_scalar(lambda t: -log_likelihood(found, candidate.parameters, np.exp(t)), bounds=(-4, 4))
    assert scores.log_likelihood[0] == pytest.approx(-best.fun, rel=1e-8)
    assert scores.sse[0] == pytest.approx(
        np.square(found.data.per_y_error(found.data.y - candidate(found.data.x))).sum()
    )
    scales = np.array([0.3, 1.0, 4.0])
    expected = [log_likelihood(found, candidate.parameters, scale) for scale in scales]
    assert slices.over_scale(candidate, scales, draft=False) == pytest.approx(expected)


@pytest.mark.parametrize("noise", ["gaussian", "laplace", "huber", "poisson"])
@pytest.mark.parametrize("curve", ["poly:2", DECAY])
def test_a_profile_is_the_fit_with_that_parameter_held(noise, curve):
    sample = drawn(noise, 60, curve=curve, y_error=noise != "poisson")
    found = fitted(sample, curve, noise)
    slices = LikelihoodSlices(found)
    values = axis(slices, 1)[[5, 18]]
    sweep = slices.sweep(1, values, through=None, draft=False)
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
    slices, through = LikelihoodSlices(found), found.best.with_parameter(2, 0.1) if held else None
    xs, ys = axis(slices, 0, centred), axis(slices, 1, centred)[:20]
    grid = slices.grid((0, 1), xs, ys, through=through, draft=False, centred=centred)
    theta = slices.theta_at((0, 1), (xs[15], ys[10]), through=through, centred=centred)
    assert slices.coordinates(theta, centred)[:2] == pytest.approx([xs[15], ys[10]])
    expected = slices.score(theta[None], draft=False).log_likelihood[0]
    assert grid.log_likelihood[10, 15] == pytest.approx(expected, abs=0.01)
    if held:
        assert found.curve.to_parameters(theta)[2] == pytest.approx(0.1)
    if centred:
        assert found.best.with_theta(theta)((found.data.x[0].mean(keepdims=True),)) == pytest.approx(xs[15])


@pytest.mark.parametrize("noise", NOISES[1:])
@pytest.mark.parametrize("n", [30, 200, 500, 600, 3000])
def test_a_draft_maps_contours_are_within_three_tenths_of_a_standard_error_or_marked(noise, n):
    for seed in range(3):
        found = fitted(drawn(noise, n, seed), "line", noise)
        slices = LikelihoodSlices(found)
        axes = axis(slices, 0), axis(slices, 1)
        draft, exact = (slices.grid((0, 1), *axes, through=None, draft=flag) for flag in (True, False))
        assert not (exact.provisional or exact.sketchy)
        assert draft.provisional or (draft.log_likelihood == exact.log_likelihood).all()
        assert draft.sketchy == (n > 500 and bool(found.noise.check_loss or found.noise.discrete))
        # In standard errors from the peak. The 68% contour lies at 1.5, and the 99% one at 3.
        drafted, true = (
            np.sqrt(2 * np.maximum(found.log_likelihood - grid.log_likelihood, 0)) for grid in (draft, exact)
        )
        drawn_here = (true > 1.3) & (true < 3.2)
        if draft.sketchy and found.noise.check_loss:  # it is then the ellipse of the standard errors
            moves = np.stack(np.meshgrid(*axes), axis=-1) - found.parameters
            root = found.curve.parameter_map @ found.covariance_root
            true = np.linalg.norm(moves @ np.linalg.inv(root).T, axis=-1)
        assert np.abs(drafted - true)[drawn_here].max() < 0.3
        if not found.noise.discrete:
            assert draft.sse == pytest.approx(exact.sse, rel=1e-9)
        elif not draft.sketchy:
            least = exact.sse.min()
            assert draft.sse - least == pytest.approx(exact.sse - least, rel=0.03, abs=1e-3 * least)


@pytest.mark.parametrize("noise", ["bernoulli", "poisson"])
def test_a_sketchy_maps_sse_still_has_the_right_size(noise):
    slices = LikelihoodSlices(fitted(drawn(noise, 1500), "line", noise))
    axes = axis(slices, 0), axis(slices, 1)
    draft, exact = (slices.grid((0, 1), *axes, through=None, draft=flag).sse for flag in (True, False))
    assert draft - exact.min() == pytest.approx(exact - exact.min(), rel=0.3, abs=0.01 * slices.fit.sse)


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
    slices = LikelihoodSlices(found)
    axes = axis(slices, 0), axis(slices, 1)
    draft, exact = (slices.grid((0, 1), *axes, through=None, draft=flag) for flag in (True, False))
    near = exact.log_likelihood > found.log_likelihood - 6
    assert draft.log_likelihood[near] == pytest.approx(exact.log_likelihood[near], abs=0.5)
