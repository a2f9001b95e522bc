"""A σ that grows with the curve, and noise that neighbours share, against dense likelihoods from SciPy."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from likeline.document.model_spec import changed_model
from likeline.stats.base.failure import Failure
from likeline.stats.curves.grouped import GroupedCurve
from likeline.stats.fitting.drag import DragUpdater
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference import diagnostics
from likeline.stats.inference.intervals import bands, intervals, profile_intervals
from likeline.stats.inference.nested import is_nested, nested_test
from likeline.stats.numerics.linalg import central_differences
from likeline.stats.simulation.teaching_optimiser import optimise, stability_limit
from tests.stats.builders import design, model_of, sample_of


def fitted(data, curve="line", **spec):
    found = fit(data, changed_model(model_of(curve), **spec))
    assert isinstance(found, Fit), found
    return found


def correlation(x, rho):
    return rho ** (np.abs(x - x[:, None]) / np.median(np.diff(np.sort(x))))


def drifting(n=40, seed=0, rho=0.7, even=False):
    rng = np.random.default_rng(seed)
    x = rng.permutation(np.linspace(0, 5, n)) if even else rng.uniform(0, 5, n)
    return sample_of(x, 2 + x + 0.3 * np.linalg.cholesky(correlation(x, rho)) @ rng.normal(size=n))


def fanning(n=40, seed=0, size=1.0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 5, n)
    return sample_of(x, size * (1 + 4 * x) * rng.normal(1, 0.15, n))


def best(cost, start):
    options = {"xatol": 1e-9, "fatol": 1e-12, "maxiter": 20_000, "maxfev": 20_000}
    return optimize.minimize(cost, start, method="Nelder-Mead", options=options)


@pytest.mark.parametrize("size", [1.0, 1e9])
@pytest.mark.parametrize("power", ["fit", 1.0, 0.5])
def test_growing_scale_maximises_the_full_likelihood(power, size):
    data = fanning()
    x, y = data.x[0], data.y

    def cost(z):
        mean = z[0] + z[1] * x
        return -stats.norm.logpdf(
            y, mean, np.exp(z[2]) * np.abs(mean) ** (z[3] if power == "fit" else power)
        ).sum()

    oracle, found = (
        best(cost, [1, 4, -2, 1][: 3 + (power == "fit")]),
        fitted(fanning(size=size), sigma_power=power),
    )
    errors = np.sqrt(np.diag(np.linalg.inv(sm.tools.numdiff.approx_hess(oracle.x, cost))))
    assert found.parameters / size == pytest.approx(oracle.x[:2], rel=1e-6)
    assert found.std_errors / size == pytest.approx(errors[:2], rel=1e-4)
    assert found.log_likelihood + 40 * np.log(size) == pytest.approx(-oracle.fun)
    assert (found.k, found.routes_coincide) == (len(oracle.x), False)


def test_a_percentage_is_found_where_least_squares_goes_below_zero():
    x = np.arange(1.0, 13)
    data = sample_of(x, x**1.6)
    assert fitted(data).best(data.x).min() < 0
    assert fitted(data, sigma_power=1.0).best(data.x).min() > 0


def test_the_prediction_band_widens_with_the_curve():
    found = fitted(fanning(400), sigma_power=1.0)
    band = bands(found, (np.array([1.0, 4.0]),))
    assert np.ptp(band.prediction, axis=0) / band.fit == pytest.approx(2 * 1.96 * found.scale, rel=0.02)


@pytest.mark.parametrize("seed", range(6))
def test_shared_noise_is_gls_at_the_likeliest_rho(seed):
    data = drifting(seed=seed, even=seed % 2, rho=0.2 + 0.13 * seed)
    found = fitted(data, rho="fit")

    def gls(rho):
        return sm.GLS(data.y, design(data), correlation(data.x[0], rho)).fit()

    oracle = gls(found.assumed["rho"])
    assert [*found.parameters, *found.std_errors] == pytest.approx([*oracle.params, *oracle.bse], rel=1e-8)
    assert found.log_likelihood == pytest.approx(oracle.llf)
    assert found.log_likelihood >= max(gls(rho).llf for rho in np.linspace(0, 0.99, 34)) - 1e-9
    assert found.routes_coincide and found.agreement_digits > 8 and found.k == 4
    assert profile_intervals(found) == pytest.approx(intervals(found), rel=1e-5)


def test_alternating_residuals_give_a_rho_of_zero_and_least_squares():
    data = sample_of(np.arange(20), np.arange(20) + (-1) ** np.arange(20))
    found, plain = fitted(data, rho="fit"), fitted(data)
    assert found.assumed == {"rho": 0.0} and "ρ is 0" in found.notes[0]
    assert [*found.parameters, found.log_likelihood] == pytest.approx(
        [*plain.parameters, plain.log_likelihood]
    )


def test_each_group_starts_its_noise_afresh():
    one, other = drifting(even=True), drifting(seed=1, even=True)
    both = sample_of([np.append(one.x[0], other.x[0]), np.repeat([0, 1], 40)], np.append(one.y, other.y))
    model = changed_model(model_of(), rho=0.6, sigma=0.3)
    found = fit(replace(both, groups=("a", "b")), replace(model, curve=GroupedCurve(model.curve)))
    assert found.log_likelihood == pytest.approx(
        sum(fit(data, model).log_likelihood for data in (one, other))
    )


def test_intervals_allow_for_an_uncertain_rho():
    found = [fitted(drifting(30, seed, 0.7, even=True), rho="fit") for seed in range(150)]
    limits = np.array([intervals(one)[1] for one in found])
    assert 0.92 < np.mean((limits[:, 0] < 1) & (limits[:, 1] > 1)) < 0.995
    assert np.mean([abs(one.parameters[1] - 1) < 2.05 * one.std_errors[1] for one in found]) < 0.88


def with_x_errors(data):
    return replace(data, y_error=np.full(len(data), 0.3), extra={"x_error": np.full(len(data), 0.1)})


MODELS = {
    "power": (lambda n: fanning(n), {"sigma_power": "fit"}),
    "rho": (lambda n: drifting(n), {"rho": "fit"}),
    "x errors": (lambda n: with_x_errors(fanning(n)), {}),
}


@pytest.mark.parametrize("curve", ["line", "poly:2"])
@pytest.mark.parametrize("name", MODELS)
def test_derivatives_are_those_of_the_terms(name, curve):
    make, spec = MODELS[name]
    found = fitted(make(30), curve, **spec)
    problem = found.problem
    z = problem.pack(found.solution) + 0.02

    def negated(move):
        at = problem.unpack(z + move)
        return -problem.log_likelihood(at.theta, at.scale, at)

    _, gradient, hessian = central_differences(negated, np.full(len(z), 1e-4))
    exact = problem.derivatives(z)
    assert exact.gradient == pytest.approx(gradient, rel=1e-5, abs=1e-5)
    assert exact.hessian == pytest.approx(hessian, rel=2e-3, abs=2e-3)
    assert diagnostics.terms(found, found.best, None).log_density.sum() == pytest.approx(found.log_likelihood)
    assert diagnostics.influence(found).leverage.sum() == pytest.approx(len(found.names))


@pytest.mark.parametrize("n", [30, 800])
@pytest.mark.parametrize("name", MODELS)
def test_a_drag_follows_a_fresh_fit(name, n):
    make, spec = MODELS[name]
    data = make(n)
    start = fitted(data, **spec)
    index = int(data.x[0].argmax())
    x, y = (data.x[0][index],), data.y[index] + 0.5 * np.std(data.y - start.best(data.x))
    moved, fresh = (
        DragUpdater(start, data, start.model, index).moved(x, y),
        fitted(data.moved(index, x, y, None), **spec),
    )
    change = np.abs(fresh.parameters - start.parameters).max()
    assert np.abs(moved.parameters - fresh.parameters).max() < (0.01 if n == 30 else 0.35) * change
    assert moved.log_likelihood == pytest.approx(fresh.log_likelihood, abs=0.05)
    without = diagnostics.without_point(start, index).parameters - start.parameters
    assert without[1] == pytest.approx(
        fitted(data.without(index), **spec).parameters[1] - start.parameters[1],
        rel=0.4,
        abs=0.01 * start.std_errors[1],
    )


@pytest.mark.parametrize("method", ["descent", "newton"])
@pytest.mark.parametrize("name", ["rho", "x errors"])
def test_the_optimiser_ends_where_the_routes_meet(name, method):
    make, spec = MODELS[name]
    found = fitted(make(30), **spec)
    start = found.best.with_theta(found.best.theta + found.covariance_root.sum(axis=1))
    rate = 0.5 * stability_limit(found, "descent", True)
    path = optimise(found, start, method, rate, True, 500)
    assert path.outcome == "converged"
    assert (
        np.abs(found.curve.to_parameters(path.thetas[-1]) - found.parameters) < 0.05 * found.std_errors
    ).all()


def test_only_a_freed_number_makes_a_larger_model():
    data = fanning()
    plain, given, free = (fitted(data, sigma_power=power) for power in (None, 1.0, "fit"))
    assert is_nested(plain, free) and is_nested(given, free)
    assert not is_nested(plain, fitted(data, "poly:2", sigma_power=1.0))
    plain, shared = fitted(drifting()), fitted(drifting(), rho="fit")
    test = nested_test(plain, shared)
    assert test.p_value == pytest.approx(stats.chi2.sf(test.statistic, 1) / 2)


def test_what_has_no_fit_says_why():
    x = np.arange(6.0)
    for data, spec, cause in [
        (sample_of([1, 2, 3, 2, 5], [1, 2, 3, 4, 4]), {"rho": "fit"}, "Rows 2 and 4 have the same x (2)"),
        (drifting(), {"rho": 1.0}, "less than 1"),
        (drifting(), {"rho": "fit", "sigma_power": 1.0}, "has both"),
        (with_x_errors(drifting()), {"rho": "fit"}, "has both errors in x"),
        (fanning(), {"sigma_power": 9.0}, "between −4 and 4"),
        (replace(fanning(), y_error=np.ones(40)), {"sigma_power": 1.0, "sigma": 1.0}, "Known error bars"),
        (
            sample_of(x, x + np.sin(x) ** 2 + 0.1),
            {"sigma_power": 1.0, "curve": "origin"},
            "In row 1 the curve is 0",
        ),
        (sample_of(x, x + np.sin(x) ** 2), {"sigma_power": 1.0}, "In row 1 the curve can pass through 0"),
    ]:
        found = fit(data, changed_model(model_of(), **spec))
        assert isinstance(found, Failure) and cause in found.text, (cause, found)


@pytest.mark.parametrize("seed", [37, 53, 317, 325, 343, 488, 523, 539, 712])
def test_shared_noise_reaches_the_highest_peak_in_rho(seed):
    """These samples have a second, lower peak, or their peak just above ρ = 0."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([8, 12, 20, 35, 80]))
    x, noise = np.sort(rng.uniform(0, 10, n)), rng.normal(size=n)
    links = np.diag(correlation(x, rng.choice([0, 0.3, 0.6, 0.9, 0.98])), 1)
    for i, link in enumerate(links):
        noise[i + 1] = link * noise[i] + np.sqrt(1 - link**2) * noise[i + 1]
    bars = rng.uniform(0.2, 0.8, n) if seed % 2 else np.ones(n)
    y = 3 + 2 * x + noise + (seed % 5 == 0) * 5 * (x / x.max()) ** 2
    rhos = [0, *np.geomspace(1e-30, 0.02, 15), *np.linspace(0.03, 0.99, 49)]
    peak = max(
        sm.GLS(y, sm.add_constant(x), correlation(x, rho) * np.outer(bars, bars)).fit().llf for rho in rhos
    )
    assert peak - 1e-6 < fitted(sample_of(x, y, bars), rho="fit").log_likelihood < peak + 0.02
