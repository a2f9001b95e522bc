import numpy as np
import pytest

from likeline.stats.fitting.drag import SMALL, DragUpdater
from likeline.stats.fitting.fit import fit
from likeline.stats.inference.slices import LikelihoodSlices
from tests.stats.builders import DECAY, NOISES, drawn, fitted, model_of, sample_of

LARGE = 2 * SMALL


def moved(sample, x, y, y_error=None, index=3):
    columns = [
        None if values is None else values.copy() for values in (sample.x[0], sample.y, sample.y_error)
    ]
    for column, value in zip(columns, (x, y, y_error), strict=True):
        if value is not None:
            column[index] = value
    return sample_of(*columns)


def grabbed(sample, model, index=3):
    return DragUpdater(fit(sample, model), sample, model, index)


def assert_same(live, fresh, rel=1e-8):
    for name in ("parameters", "std_errors", "sse", "log_likelihood", "r2", "log_evidence"):
        expected = getattr(fresh, name)
        assert getattr(live, name) == (expected if expected is None else pytest.approx(expected, rel=rel)), (
            name
        )
    for route in ("least_squares", "maximum_likelihood"):
        assert getattr(live, route).parameters == pytest.approx(getattr(fresh, route).parameters, rel=rel), (
            route
        )


@pytest.mark.parametrize("n", [30, LARGE])
@pytest.mark.parametrize(
    ("model", "y_error"),
    [
        (model_of(), False),
        (model_of("poly:5", sigma=1.0), True),
        (model_of("poly:3", prior="lasso:2"), False),
        (model_of(sigma=1.0, prior="normal:1,1"), True),
    ],
)
def test_a_long_drag_out_to_1e12_and_back_ends_at_the_fresh_fit(n, model, y_error):
    sample, rng = drawn("gaussian", n, y_error=y_error), np.random.default_rng(0)
    live = grabbed(sample, model)
    for step in range(2000 if model == model_of() else 200):
        x, y = rng.choice([1.0, 1e12], 2, p=[0.9, 0.1]) * rng.uniform(0, 5, 2)
        live.moved((x,), y, None)
        if step % 100 == 99:
            place = *rng.uniform(-1, 6, 2), 0.3 if y_error else None
            found = live.moved(place[:1], *place[1:])
            assert_same(found, fit(moved(sample, *place), model))
            assert not found.provisional


@pytest.mark.parametrize("n", [30, LARGE])
@pytest.mark.parametrize("far", [(1e12, 1.0), (1.0, 1e12), (1e12, 1e12)])
def test_a_point_at_1e12_is_fitted_there_and_can_be_fetched_back(n, far):
    sample = drawn("gaussian", n)
    there, fresh = grabbed(sample, model_of()).moved(far[:1], far[1], None), fitted(moved(sample, *far))
    for name in ("parameters", "std_errors", "sse"):
        assert getattr(there, name) == pytest.approx(getattr(fresh, name), rel=1e-12, abs=0), name
    back = grabbed(moved(sample, *far), model_of()).moved((2.0,), 1.0, None)
    assert_same(back, fitted(moved(sample, 2.0, 1.0)))


@pytest.mark.parametrize("n", [6, LARGE])
def test_a_drag_can_start_in_and_pass_through_degenerate_states(n):
    sample = sample_of(np.full(n, 2.0), np.arange(n) % 3)
    live = grabbed(sample, model_of())
    for x in (3.0, 2.0, 1.0):
        found = live.moved((x,), 4.0, None)
        if x == 2:
            assert "same x" in found.text
        else:
            assert_same(found, fitted(moved(sample, x, 4.0)))
    straight = grabbed(sample_of(np.arange(n), 2 * np.arange(n)), model_of())
    assert [straight.moved((3.0,), y, None).exact for y in (7.0, 6.0, 5.0)] == [False, True, False]


def test_a_drag_passes_through_separation():
    live = grabbed(sample_of(range(8), [0, 0, 0, 1, 0, 1, 1, 1]), model_of(noise="bernoulli"))
    before = live.moved((3.0,), 1.0, None).parameters
    assert "separated" in live.moved((4.5,), 1.0, None).text
    assert live.moved((3.0,), 1.0, None).parameters == pytest.approx(before, rel=1e-5)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize(("curve", "n"), [("line", 100), (DECAY, 150), ("line", LARGE), (DECAY, LARGE)])
def test_provisional_frames_stay_near_the_fresh_fit(noise, curve, n):
    sample, model = drawn(noise, n, seed=1, curve=curve), model_of(curve, noise)
    live = grabbed(sample, model)
    for share in np.linspace(0, 1, 6):
        y = model.noise.snap(sample.y[3] + 4 * share)
        found = live.moved((sample.x[0][3] + share,), y, None)
        landscape = LikelihoodSlices(found)
    fresh = fit(moved(sample, sample.x[0][3] + 1, y), model)
    assert (np.abs(found.parameters - fresh.parameters) < 0.3 * fresh.std_errors).all()
    assert found.log_likelihood == pytest.approx(fresh.log_likelihood, abs=0.2)
    assert found.sse == pytest.approx(fresh.sse, rel=2e-3)
    assert found.least_squares.parameters == pytest.approx(fresh.least_squares.parameters, rel=2e-3)
    assert landscape.score(found.best.theta[None], draft=True).log_likelihood == pytest.approx(
        found.log_likelihood
    )


@pytest.mark.parametrize("noise", ["laplace", "student-t:4"])
def test_an_outlier_in_large_data_drags_least_squares_but_not_a_robust_fit(noise):
    sample, model = drawn(noise, LARGE), model_of("line", noise)
    found = grabbed(sample, model).moved((4.0,), 1e12, None)
    assert found.parameters == pytest.approx(fit(sample, model).parameters, abs=0.01)
    assert found.least_squares.parameters == pytest.approx(fitted(moved(sample, 4.0, 1e12)).parameters)
    assert found.provisional
    back = grabbed(moved(sample, 4.0, 1e12), model).moved((4.0,), 1.0, None)
    fresh = fit(moved(sample, 4.0, 1.0), model)
    assert back.least_squares.parameters == pytest.approx(fresh.least_squares.parameters)
    assert back.log_likelihood == pytest.approx(fresh.log_likelihood, abs=0.1)
