"""The test of the design: a noise is one class and one registry entry, and everything else follows."""

import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats

from likeline.cli.main import main
from likeline.stats.fitting.fit import fit
from likeline.stats.inference.intervals import profile_intervals
from likeline.stats.noise import registry
from tests.stats.builders import DECAY, design, drawn, fitted, model_of, sample_of
from tests.stats.noise.added import Cauchy, Gamma


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setattr(registry, "NOISES", [*registry.NOISES, Cauchy(), Gamma()])


def with_outliers(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(12, 40)
    x = rng.uniform(0, 10, n)
    y = 1 + 0.5 * x + 0.3 * rng.normal(size=n)
    bad = rng.integers(2, n // 3)
    x[:bad] += 15 * (seed % 2)  # in half of the sets they have leverage too
    y[:bad] = rng.normal(-20, 1 + seed % 5, bad)
    return sample_of(x, y)


def test_cauchy_noise_is_student_t_with_one_degree_of_freedom():
    for seed in range(100):
        new, old = (fitted(with_outliers(seed), "line", noise) for noise in ("cauchy", "student-t:1"))
        assert new.log_likelihood == pytest.approx(old.log_likelihood, abs=1e-8), seed
        assert [*new.parameters, new.scale] == pytest.approx([*old.parameters, old.scale], rel=1e-6), seed
        assert new.std_errors == pytest.approx(old.std_errors, rel=1e-5), seed


def test_cauchy_noise_follows_for_a_formula_and_its_profiles():
    sample = drawn("student-t:1", 60, curve=DECAY, y_error=True)
    new, old = (fitted(sample, DECAY, noise) for noise in ("cauchy", "student-t:1"))
    assert new.log_likelihood == pytest.approx(old.log_likelihood, abs=1e-8)
    assert profile_intervals(new) == pytest.approx(profile_intervals(old), rel=1e-4)


def test_gamma_noise_is_the_gamma_glm():
    for seed in range(100):
        sample = drawn("gamma", 15 + seed, seed)
        found = fitted(sample, "line", "gamma")
        glm = sm.GLM(sample.y, design(sample), sm.families.Gamma(sm.families.links.Log()))
        peer = glm.fit(tol=1e-14, tol_criterion="params")
        assert found.parameters == pytest.approx(peer.params, abs=1e-6), seed
        dispersion = optimize.minimize_scalar(
            lambda v, glm=glm, peer=peer: -glm.loglike(peer.params, v),
            bounds=(1e-3, 5),
            options={"xatol": 1e-10},
        )
        assert found.scale**2 == pytest.approx(dispersion.x, rel=1e-5), seed
        assert found.log_likelihood == pytest.approx(-dispersion.fun, abs=1e-8), seed
        errors = np.linalg.inv(-glm.hessian(peer.params, dispersion.x, observed=True)).diagonal() ** 0.5
        assert found.std_errors == pytest.approx(errors, rel=1e-4), seed


def test_gamma_noise_fits_a_formula_and_refuses_a_negative_y():
    sample = drawn("gamma", 80, curve=DECAY)
    found = fitted(sample, DECAY, "gamma")

    def depth(b):
        mean = b[0] * np.exp(-sample.x[0] / b[1]) + b[2]
        return -stats.gamma.logpdf(sample.y, b[3] ** -2, scale=mean * b[3] ** 2).sum()

    peer = optimize.minimize(
        depth, [14, 1, 3, 0.5], method="Nelder-Mead", tol=1e-10, options={"maxfev": 4000}
    )
    assert found.log_likelihood == pytest.approx(-peer.fun, abs=1e-7)
    assert "above zero" in fit(sample_of(range(5), [1, 2, -1, 3, 4]), model_of("line", "gamma")).text


@pytest.mark.parametrize("noise", [Cauchy(), Gamma()])
def test_a_new_noise_reaches_the_help_and_the_reports(noise, tmp_path, capsys):
    def printed(*arguments):
        assert main(["fit", *arguments]) == 0
        return capsys.readouterr().out

    sample, path = drawn(noise.spec, 30), tmp_path / "points.csv"
    np.savetxt(path, np.c_[sample.x[0], sample.y], delimiter=",", header="x,y", comments="")
    assert noise.family in printed("--help")
    options = str(path), "--noise", noise.family, "--profile", "--points", "--predict", "2"
    text, report = printed(*options), json.loads(printed(*options, "--json"))
    assert noise.story.assumption in text and f"({noise.scale_symbol})" in text
    assert report["noise"] == noise.family
    assert report["log_likelihood"] == pytest.approx(fitted(sample, "line", noise.spec).log_likelihood)
    assert sum(report["points"]["log_density"]) == pytest.approx(report["log_likelihood"])
