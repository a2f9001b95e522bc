import numpy as np
import pytest
import statsmodels.api as sm

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.inference.selection import compare_degrees
from likeline.stats.model.model import Model
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import parse_noise


def compare(x, y, noise="gaussian", y_error=None, **settings):
    return compare_degrees(
        Dataset((x,), y, y_error), Model(parse_curve("line"), parse_noise(noise), **settings)
    )


@pytest.mark.parametrize(("n", "weighted"), [(40, False), (40, True), (17_000, True)])
def test_matches_statsmodels_at_every_degree(n, weighted):
    rng = np.random.default_rng(0)
    u = np.linspace(-1, 1, n)
    y_error = rng.uniform(0.5, 2, n) if weighted else np.ones(n)
    y = rng.normal(1000 + 20 * u**3, y_error)
    table = compare(2000 + 25 * u, y, y_error=y_error if weighted else None)
    assert table.degrees == range(16)
    bics = []
    for degree in table.degrees:
        design = np.polynomial.legendre.legvander(u, degree)
        oracle, k = sm.WLS(y, design, weights=y_error**-2).fit(), degree + 2
        bics.append(oracle.bic)
        leverage = (np.linalg.qr(design / y_error[:, None])[0] ** 2).sum(axis=1)
        found = [
            getattr(table, name)[degree]
            for name in ("sse", "log_likelihood", "aic", "aicc", "bic", "loocv_mse")
        ]
        aic, deleted = oracle.aic + 2, oracle.wresid / (1 - leverage)
        expected = [oracle.ssr, oracle.llf, aic, aic + 2 * k * (k + 1) / (n - k - 1), oracle.bic + np.log(n)]
        assert found == pytest.approx([*expected, np.mean(deleted**2)], rel=1e-8)
    assert (table.best["sse"], table.best["log_likelihood"], table.best["bic"]) == (15, 15, np.argmin(bics))


def test_interpolation_has_no_criteria_and_does_not_win_them():
    table = compare(np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5]))
    assert table.sse[[0, 1, 4]] == pytest.approx([6, 2.4, 0])
    assert np.isnan([table.aic[4], table.loocv_mse[4], table.aicc[2]]).all()
    assert table.best["log_likelihood"] == 4
    assert table.best["aic"] < 4


def test_an_exact_curve_with_points_to_spare_wins():
    x = np.arange(10.0)
    assert set(compare(x, 0.1 * x**2 - 3).best.values()) == {2}


def test_degrees_stop_where_the_values_of_x_run_out():
    x = np.repeat([1.0, 2, 3], 700)
    assert compare(x, np.random.default_rng(0).normal(x)).degrees == range(3)


def test_other_noise_uses_its_own_likelihood():
    x = np.linspace(-1, 1, 60)
    y = np.random.default_rng(0).poisson(np.exp(3 - 2 * x**2)).astype(float)
    table = compare(x, y, "poisson")
    assert table.aic[2] == pytest.approx(sm.GLM(y, np.vander(x, 3), sm.families.Poisson()).fit().aic)
    assert (table.best["bic"], table.best["loocv_mse"]) == (2, None)


def test_refuses_what_cannot_be_compared():
    x = np.arange(9.0)
    assert "prior" in compare(x, x**2, prior=parse_prior("ridge:1")).text
    assert "two or more" in compare(x * 0, x).text
    assert "count" in compare(x, -x, "poisson").text
    several = compare_degrees(Dataset((x, x**2), x), Model(parse_curve("line"), parse_noise("gaussian")))
    assert "several" in several.text
