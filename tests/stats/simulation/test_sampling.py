from dataclasses import astuple, replace

import numpy as np
import pytest
import statsmodels.api as sm

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Cancelled
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.fit import fit
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.noise.links import IDENTITY
from likeline.stats.noise.registry import parse_noise
from likeline.stats.simulation.sources import Bootstrap, Experiment, Results
from likeline.stats.simulation.summary import _theory, summarise

X = np.linspace(0, 3, 30)
SPREAD = np.linspace(0.5, 3, 30)


def experiment(noise="gaussian", curve="line", parameters=(1, 0.5), x=X, y_error=None, sigma=None):
    model = Model(parse_curve(curve), parse_noise(noise), sigma)
    form = model.curve.bind(Dataset((x,), x), {})
    truth = FittedCurve(form, form.from_parameters(np.array(parameters, dtype=float)), model.link_for(form))
    return Experiment(truth, model, 0.2, (x,), 7, y_error)


def bootstrap(source):
    return Bootstrap(fit(source.sample(0), source.model), 7)


@pytest.mark.parametrize("resample", [lambda source: source, bootstrap])
@pytest.mark.parametrize("y_error", [None, SPREAD])
def test_each_result_is_the_fit_of_its_own_sample(resample, y_error):
    source = resample(experiment(y_error=y_error))
    results, to_parameters = source.run(1200), source.target.curve.to_parameters
    for index in (0, 1065, 1066, 1199):
        sample = source.sample(index)
        design = sm.add_constant(sample.x[0])
        oracle = sm.WLS(sample.y, design, 1.0 if y_error is None else sample.y_error**-2).fit()
        assert to_parameters(results.maximum_likelihood[index]) == pytest.approx(oracle.params)
        assert to_parameters(results.least_squares[index]) == pytest.approx(oracle.params)
        np.testing.assert_allclose([results.lower[index], results.upper[index]], oracle.conf_int().T)
        assert results.scale_squared[index] == pytest.approx(oracle.ssr / 30)
        assert results.residual_variance[index] == pytest.approx(oracle.scale)


@pytest.mark.parametrize(("noise", "count"), [("gaussian", 1100), ("student-t:3", 20)])
def test_batches_do_not_change_the_samples(noise, count):
    source = experiment(noise)
    pieces = Results.joined([*source.batches(9, size=1), *source.batches(count, start=9, size=7)])
    for one, other in zip(astuple(pieces), astuple(source.run(count)), strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-12)
    assert not np.array_equal(replace(source, seed=8).sample(0).y, source.sample(0).y)


@pytest.mark.parametrize("sigma", [None, 0.2])
def test_gaussian_samples_agree_with_theory(sigma):
    source = experiment(x=X[:5], y_error=SPREAD[::6], sigma=sigma)
    summary = summarise(source, source.run(40_000))
    assert summary.coverage == pytest.approx(0.95, abs=0.005)
    for route in (summary.maximum_likelihood, summary.least_squares):
        assert route.sd == pytest.approx(route.theory_sd, rel=0.02)
    assert summary.expected_scale_squared == pytest.approx(0.04 * 3 / 5)
    assert summary.mean_scale_squared == pytest.approx(0.04 * 3 / 5, rel=0.02)
    assert summary.mean_residual_variance == pytest.approx(0.04, rel=0.02)


@pytest.mark.parametrize(
    ("noise", "variance", "information"),
    [
        ("laplace", 2, 1),
        ("student-t:3", 3, 4 / 6),
        ("student-t:2", np.inf, 3 / 5),
        ("quantile:0.2", 26.5625, 0.16),
    ],
)
def test_theory_follows_each_noise_s_variance_and_information(noise, variance, information):
    source = experiment(noise)
    summary = summarise(source, source.run(0))
    unit = 0.2 / np.sqrt(((X - X.mean()) ** 2).sum())
    assert summary.least_squares.theory_sd[1] == pytest.approx(unit * np.sqrt(variance))
    assert summary.maximum_likelihood.theory_sd[1] == pytest.approx(unit / np.sqrt(information))


def test_theory_holds_over_several_blocks_of_rows():
    x = np.linspace(0, 3, 40_001)
    source = experiment("poisson", x=x)
    source = replace(source, truth=replace(source.truth, link=IDENTITY))
    design, variances = sm.add_constant(x), 1 + 0.5 * x
    plain, best = _theory(source)
    assert plain == pytest.approx(np.sqrt(np.linalg.pinv(design) ** 2 @ variances), rel=1e-10)
    assert best == pytest.approx(np.sqrt(np.linalg.inv(design.T / variances @ design).diagonal()), rel=1e-10)


def test_likelihood_wins_the_race_under_heavy_tails():
    source = experiment("student-t:1.5")
    assert (summarise(source, source.run(300)).spread_ratio > 2).all()


def test_estimated_degrees_of_freedom_are_fitted_in_every_sample():
    source = replace(experiment("student-t"), shape=30.0)
    for seed in range(4):
        results = replace(source, seed=seed).run(30)
        assert np.abs(results.maximum_likelihood - results.least_squares).max() > 1e-3


def test_counts_match_statsmodels():
    source = experiment("poisson")
    results = source.run(3)
    oracle = sm.GLM(source.sample(2).y, sm.add_constant(X), sm.families.Poisson()).fit()
    assert source.target.curve.to_parameters(results.maximum_likelihood[2]) == pytest.approx(
        oracle.params, abs=1e-4
    )
    assert summarise(source, results).least_squares is None


def test_a_phase_near_its_limit_stays_beside_the_truth():
    source = experiment(curve="sinusoid", parameters=(-2, 1.1, 3.14, 0))
    summary = summarise(source, source.run(200))
    assert summary.maximum_likelihood.sd == pytest.approx(summary.maximum_likelihood.theory_sd, rel=0.2)
    assert (summary.coverage > 0.88).all()


def test_failed_fits_are_counted_and_left_out():
    source = bootstrap(experiment(x=X[:3]))
    summary = summarise(source, source.run(300))
    assert summary.failed == sum(np.ptp(source.sample(index).x[0]) == 0 for index in range(300)) > 0
    assert np.isfinite(summary.maximum_likelihood.percentiles).all()


def test_bootstrap_percentiles_are_near_the_classical_interval():
    source = bootstrap(experiment(x=np.linspace(0, 3, 400)))
    classical = sm.OLS(source.fit.data.y, sm.add_constant(source.fit.data.x[0])).fit().conf_int()
    percentiles = summarise(source, source.run(2000)).maximum_likelihood.percentiles
    np.testing.assert_allclose(percentiles, classical, atol=0.006)


def test_can_be_cancelled():
    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        experiment().run(10, cancel)


def test_impossible_experiments_say_why():
    assert experiment().problem is None
    assert "scale" in replace(experiment(), scale=0.0).problem.text
    assert "seed" in replace(experiment(), seed=-1).problem.text
    assert "add 1 more" in experiment(x=X[:1]).problem.text
    assert "undefined" in experiment(curve="logarithm").problem.text
    assert "range" in experiment("bernoulli", "exponential").problem.text
