import numpy as np
import pytest

from likeline.stats.inference.checks.registry import most_serious, run_checks
from likeline.stats.simulation.made_up import SHAPES, Recipe, made_up
from tests.stats.builders import fitted, sample_of


@pytest.mark.parametrize("r", [-1, -0.35, 0, 0.9, 1])
@pytest.mark.parametrize("n", [3, 50])
def test_a_chosen_r_is_met_exactly(r, n):
    assert np.corrcoef(*made_up(Recipe("correlated", r=r, n=n)))[0, 1] == pytest.approx(r, abs=1e-12)


@pytest.mark.parametrize(
    ("shape", "fault"),
    [("line", None), ("curved", "pattern"), ("fanning", "spread"), ("outlier", "outliers")],
)
def test_each_shape_has_the_fault_that_it_is_named_for(shape, fault):
    worst = most_serious(run_checks(fitted(sample_of(*made_up(Recipe(shape, n=100))))))
    assert (worst and worst.check.name) == fault


def test_clusters_are_correlated_together_but_not_apart():
    x, y = made_up(Recipe("clustered", n=2000))
    assert np.corrcoef(x, y)[0, 1] > 0.7
    assert abs(np.corrcoef(x[x < 5], y[x < 5])[0, 1]) < 0.1


@pytest.mark.parametrize("shape", SHAPES)
def test_the_least_recipe_gives_finite_seeded_points(shape):
    recipe = Recipe(shape, slope=0, sigma=0, n=SHAPES[shape].least_points)
    assert np.isfinite(made_up(recipe)).all()
    assert np.array_equal(made_up(recipe), made_up(recipe))
