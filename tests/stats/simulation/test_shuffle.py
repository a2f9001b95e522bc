from itertools import permutations

import numpy as np
import pytest
import statsmodels.api as sm

from likeline.stats.simulation.sources import Bootstrap, Shuffle
from likeline.stats.simulation.summary import summarise
from tests.stats.builders import DECAY, design, drawn, fitted, sample_of


def summary_of(source, count):
    return summarise(source, source.run(count))


def test_the_p_value_tends_to_that_of_every_pairing_with_ties_counted():
    x, y = np.arange(1.0, 6), np.array([2.0, 4, 5, 4, 5])
    slopes = np.array([(x - 3) @ order / 10 for order in permutations(y)])
    summary = summary_of(Shuffle(fitted(sample_of(x, y)), 1), 40_000)
    assert summary.shuffle_p_value(1) == pytest.approx((np.abs(slopes) > 0.6 - 1e-9).mean(), abs=0.006)
    assert summary.maximum_likelihood.theory_sd[1] == pytest.approx(slopes.std())


@pytest.mark.parametrize(("noise", "y_error"), [("gaussian", True), ("laplace", False), ("poisson", False)])
def test_each_shuffle_keeps_the_rows_and_is_fitted_as_the_data_are(noise, y_error):
    data = drawn(noise, 20, y_error=y_error)
    source = Shuffle(fitted(data, "line", noise), 3)
    third, estimates = source.sample(2), summary_of(source, 3).maximum_likelihood.estimates
    assert sorted(third.x[0]) == sorted(data.x[0]) != list(third.x[0])
    assert list(third.y) == list(data.y)
    assert estimates[2] == pytest.approx(fitted(third, "line", noise).parameters, abs=1e-4)
    assert list(Shuffle(source.fit, 3).sample(2).x[0]) == list(third.x[0])
    assert list(Shuffle(source.fit, 4).sample(2).x[0]) != list(third.x[0])


def test_only_a_line_is_shuffled():
    assert "slope" in Shuffle(fitted(drawn("gaussian", 20, curve=DECAY), DECAY), 1).problem.text


def test_a_bootstrap_follows_the_level():
    source = Bootstrap(fitted(drawn("gaussian", 20)), 1, 0.8)
    first, scatter = source.sample(0), summary_of(source, 1000).maximum_likelihood
    assert source.run(1).upper[0] == pytest.approx(sm.OLS(first.y, design(first)).fit().conf_int(0.2)[:, 1])
    assert (scatter.estimates < scatter.percentiles[:, 0]).mean(axis=0) == pytest.approx(0.1, abs=0.002)
