import numpy as np
import pytest

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.fit import fit
from likeline.stats.model.model import Model
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import parse_noise
from likeline.stats.simulation.teaching_optimiser import optimise, stability_limit

X, Y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])


def fitted(curve="line", noise="gaussian", x=X, y=Y, y_error=None, **settings):
    return fit(Dataset((x,), y, y_error), Model(parse_curve(curve), parse_noise(noise), **settings))


def at(found, *parameters):
    return found.best.with_theta(found.curve.from_parameters(np.array(parameters, dtype=float)))


@pytest.mark.parametrize("centred", [False, True])
def test_descent_takes_the_textbook_steps(centred):
    x = np.array([0.0, 0.2, 0.5, 1.1, 2.0])
    found = fitted("poly:2", x=x)
    design, beta = np.vander(x - centred * x.mean(), 3, increasing=True), np.zeros(3)
    path = optimise(found, at(found, 0, 0, 0), "descent", 0.05, centred, 20)
    assert (path.outcome, len(path.thetas)) == ("running", 21)
    for theta in path.thetas:
        assert found.curve.values(theta, (x,)) == pytest.approx(design @ beta)
        beta += 0.05 * 2 / 5 * design.T @ (Y - design @ beta)


def test_the_stability_limit_divides_convergence_from_divergence():
    found = fitted()
    limit = stability_limit(found, "descent", False)
    assert limit == pytest.approx(0.0845, abs=5e-5)
    assert stability_limit(found, "descent", True) == pytest.approx(0.5)
    slower, faster = (
        optimise(found, at(found, 0, 0), "descent", s * limit, False, 5000) for s in (0.99, 1.01)
    )
    assert slower.outcome == "converged"
    assert found.curve.to_parameters(slower.thetas[-1]) == pytest.approx([2.2, 0.6], abs=2e-3)
    assert faster.outcome == "diverged"
    assert "0.0845" in faster.explanation
    assert np.isfinite(optimise(found, at(found, 0, 0), "descent", 1e300, False, 9).thetas).all()


@pytest.mark.parametrize("y_error", [None, np.full(5, 3.0)])
def test_a_matched_ascent_retraces_the_descent(y_error):
    found = fitted(scale=0.7, y_error=y_error)
    variance = 0.7**2
    down = optimise(found, at(found, 5, -1), "descent", 0.05, False, 2000)
    up = optimise(found, at(found, 5, -1), "ascent", 0.05 * 2 * variance / 5, False, 2000)
    np.testing.assert_allclose(up.thetas, down.thetas, atol=1e-12)


@pytest.mark.parametrize("y", [Y, 2 * X])
def test_newton_lands_in_one_step(y):
    found = fitted(y=y)
    path = optimise(found, at(found, 50, -7), "newton", 0.0, False, 10)
    assert (path.outcome, len(path.thetas)) == ("converged", 2)
    assert found.curve.to_parameters(path.thetas[1]) == pytest.approx(np.polyfit(X, y, 1)[::-1], abs=1e-10)


@pytest.mark.parametrize("method", ["ascent", "newton"])
@pytest.mark.parametrize(
    ("curve", "noise"),
    [("line", "gaussian"), ("line", "poisson"), ("line", "student-t:4"), ("power", "gaussian")],
)
def test_climbs_reach_the_maximum_likelihood_fit(curve, noise, method):
    found = fitted(curve, noise)
    start = at(found, *(found.parameters * 1.05))
    path = optimise(found, start, method, stability_limit(found, "ascent", True) / 2, True, 5000)
    assert path.outcome == "converged"
    assert found.curve.to_parameters(path.thetas[-1]) == pytest.approx(found.parameters, abs=2e-3)


def test_an_ascent_that_cannot_settle_says_why():
    found = fitted()
    path = optimise(
        found, at(found, 2, 1), "ascent", 1.5 * stability_limit(found, "ascent", False), False, 500
    )
    assert "stability limit" in path.explanation


def test_unsupported_combinations_give_reasons():
    def refusal(found, method="ascent", rate=0.01):
        return optimise(found, found.best, method, rate, False, 5).text

    assert "Laplace" in refusal(fitted(noise="laplace"))
    assert "prior" in refusal(fitted(prior=parse_prior("ridge:1")))
    assert "exact" in refusal(fitted(y=2 * X))
    assert "positive" in refusal(fitted(), rate=0.0)
    assert "no learning rate" in stability_limit(fitted(), "newton", False).text
