import numpy as np
import pytest
from scipy import integrate, stats

from likeline.stats.base.failure import SpecError
from likeline.stats.noise.registry import noise_choices, parse_noise
from tests.stats.builders import CONTINUOUS, NOISES

Y = np.array([0.0, 1.0, 3.0, 127.0, 129.0, 5000.0])


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("gaussian", stats.norm.logpdf(Y, 2.5, 1.5)),
        ("laplace", -np.abs(Y - 2.5) / 1.5 - np.log(3)),
        ("student-t:3", stats.t.logpdf(Y, 3, 2.5, 1.5)),
        ("quantile:0.2", stats.laplace_asymmetric.logpdf(Y, 0.5, 2.5, 1.5 / 0.4)),
        ("poisson", stats.poisson.logpmf(Y, 2.5)),
    ],
)
def test_densities_match_scipy(spec, expected):
    assert parse_noise(spec).log_density(Y, 2.5, 1.5) == pytest.approx(expected, rel=1e-12)


def test_bernoulli_probabilities():
    found = parse_noise("bernoulli").log_density(np.array([0.0, 1.0]), 0.2, None)
    assert np.exp(found) == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize("spec", [*CONTINUOUS, "huber:0.4"])
@pytest.mark.parametrize("share", [0.01, 0.3, 0.5, 0.93])
def test_quantiles_cut_off_their_share_of_the_density(spec, share):
    noise = parse_noise(spec)
    cut = float(noise.quantile(share))
    ends = [(-np.inf, min(cut, 0)), (min(cut, 0), cut)]
    area = sum(integrate.quad(lambda y: np.exp(noise.log_density(y, 0.0, 1.0)), *end)[0] for end in ends)
    assert area == pytest.approx(share, abs=1e-6)


@pytest.mark.parametrize("spec", CONTINUOUS)
def test_draws_follow_the_quantiles(spec):
    noise, shares = parse_noise(spec), np.array([0.1, 0.5, 0.9])
    draws = noise.draw(np.random.default_rng(0), np.full(20_000, 3.0), 2.0)
    assert (draws[:, None] < 3 + 2 * noise.quantile(shares)).mean(axis=0) == pytest.approx(shares, abs=0.012)


@pytest.mark.parametrize("spec", NOISES)
def test_a_perfect_prediction_has_no_loss(spec):
    y = np.array([0.0, 1.0])
    assert parse_noise(spec).loss(y, y, 1.0).tolist() == [0, 0]


def test_specs_read_back_as_the_same_noise():
    for noise in (*noise_choices(), *map(parse_noise, ["student-t", "huber:2", "quantile:0.123456789"])):
        assert parse_noise(noise.spec) == noise


@pytest.mark.parametrize(
    "spec", ["", "cauchy", "gaussian:2", "quantile:1", "quantile:nan", "student-t:0", "huber:x", "huber:inf"]
)
def test_bad_specs_are_refused(spec):
    with pytest.raises(SpecError, match="noise"):
        parse_noise(spec)


@pytest.mark.parametrize("mean", [0.01, 4.0, 1e6])
def test_poisson_bars_are_few_and_surround_the_mean(mean):
    bars = parse_noise("poisson").outcomes(mean)
    assert len(bars) <= 41
    assert 0 <= bars[0] < mean < bars[-1]
    assert (bars == bars.round()).all()


@pytest.mark.parametrize("mean", [25.0, 33.3, 42.0])
def test_poisson_bars_skip_no_count_while_the_likely_ones_fit(mean):
    bars = parse_noise("poisson").outcomes(mean)
    assert (np.diff(bars) == 1).all() and stats.poisson.pmf(bars, mean).sum() > 0.997
