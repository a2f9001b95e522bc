"""Profile intervals, against SciPy's refits at their ends."""

import numpy as np
import pytest
from scipy import optimize, special

from likeline.stats.base.failure import never_cancel
from likeline.stats.fitting.fit import fit
from likeline.stats.inference import profile_intervals as tracing
from likeline.stats.inference.critical import likelihood_drop
from likeline.stats.inference.intervals import profile_intervals
from likeline.stats.inference.profile_ends import direct_ends
from tests.stats.builders import drawn, fitted, sample_of
from tests.stats.random_curves import TWO_LORENTZIANS, clean, evaluator


def cases():
    for spec in ("decay", "damped-oscillation", TWO_LORENTZIANS):
        case = clean(3, spec, 80)
        yield fit(case.data, case.model(case.truth))
    case = clean(3, "logistic", 40)
    yield fitted(sample_of(case.x, case.y, np.linspace(1, 2, 40)), "logistic", sigma=1.0)
    yield fitted(case.data, "logistic", "student-t:4")
    case = clean(3, "decay", 80, "poisson")
    yield fit(case.data, case.model(case.truth))
    yield fitted(drawn("bernoulli", 60), "line", "bernoulli")


@pytest.mark.parametrize("number", range(7))
def test_direct_ends_are_those_that_tracing_finds(number, monkeypatch):
    found = next(one for index, one in enumerate(cases()) if index == number)
    ends = direct_ends(found, np.sqrt(2 * likelihood_drop(found, 1)), never_cancel)
    monkeypatch.setattr(tracing, "direct_ends", lambda *_: np.full(ends.shape, np.nan))
    assert ends == pytest.approx(profile_intervals(found) - found.parameters[:, None], rel=1e-6)


def test_an_end_on_a_plateau_is_left_to_tracing():
    x = np.linspace(0, 2, 10)
    found = fitted(sample_of(x, np.random.default_rng(4).normal(5 * np.exp(-x / 2), 0.3)), "decay")
    assert profile_intervals(found)[1, 1] == np.inf
    assert np.isnan(direct_ends(found, np.sqrt(2 * likelihood_drop(found, 1)), never_cancel)[1, 1])


@pytest.mark.parametrize(("noise", "seed"), [("bernoulli", 16), ("bernoulli", 10), ("poisson", 46)])
def test_a_curve_along_the_edge_of_its_range_has_the_intervals_that_slsqp_finds(noise, seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.uniform(0.1, 5, rng.choice([20, 30, 60, 150])))
    mean = 0.05 + 0.8 * np.exp(-((x - 2.5) ** 2))
    counts, classes = rng.poisson(3 * mean), rng.random(len(x)) < mean
    y = (counts if noise == "poisson" else classes) * 1.0
    found = fitted(sample_of(x, y), "gaussian-peak", noise)
    assert found.at_edge
    curve, top = evaluator("gaussian-peak", found.names), 1 if noise == "bernoulli" else 1e3

    def least_loss(lift, start):
        def loss(free):
            mean = curve(x, *lift(free)).clip(1e-12, top - 1e-12)
            rest = mean if noise == "poisson" else -special.xlog1py(1 - y, -mean)
            return (rest - special.xlogy(y, mean)).mean()  # on the sum, SLSQP can stall outside the range

        inside = optimize.NonlinearConstraint(lambda free: curve(x, *lift(free)), 0, top)
        return optimize.minimize(loss, start, method="SLSQP", constraints=inside, tol=1e-11)

    best = least_loss(lambda free: free, found.parameters).fun
    for index, limits in enumerate(profile_intervals(found)):
        for limit in limits:
            others = np.delete(found.parameters, index)
            for value in np.linspace(found.parameters[index], limit, 4)[1:]:
                held = least_loss(lambda free, i=index, v=value: np.insert(free, i, v), others)
                others = held.x
            assert len(x) * (held.fun - best) == pytest.approx(likelihood_drop(found, 1), abs=1e-3)
