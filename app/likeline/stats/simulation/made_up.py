"""Made-up points in the shapes that teachers draw. A new shape is a function and a line of SHAPES."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.neighbours import carried
from likeline.stats.noise.links import LOG, LOGIT

WIDTH = 10.0  # x runs from 0 to this


@dataclass(frozen=True)
class Recipe:
    """With the seed, these settle every point."""

    shape: str = "line"
    intercept: float = 2.0
    slope: float = 0.5
    sigma: float = 1.0
    r: float = 0.7
    n: int = 30
    seed: int = 1
    x_sigma: float = 1.0
    percent: float = 20.0
    rho: float = 0.8
    trials: int = 20
    theta: float = 2.0


Maker = Callable[[Recipe, "np.random.Generator"], tuple[Array, Array]]


@dataclass(frozen=True)
class DataShape:
    title: str
    about: str
    make: Maker
    settings: tuple[str, ...] = ("intercept", "slope", "sigma")  # besides n and the seed
    has_true_line: bool = True
    least_points: int = 2
    columns: Mapping[str, str] = field(
        default_factory=dict
    )  # by field of Variables, the setting that fills it
    noise: str = "gaussian"  # to fit with at first
    linked_line: tuple[float, float] | None = None  # the true intercept and slope, under that noise's link


def _around_line(recipe: Recipe, x: Array, noise: Array) -> tuple[Array, Array]:
    return x, recipe.intercept + recipe.slope * x + noise


def _straight(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    return _around_line(recipe, rng.uniform(0, WIDTH, recipe.n), rng.normal(0, recipe.sigma, recipe.n))


def _visible_size(recipe: Recipe) -> float:
    """Return a height that shows beside both the noise and the line's rise."""
    return max(recipe.sigma, 0.05 * abs(recipe.slope) * WIDTH) or 1.0


def _curved(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    x, y = _straight(recipe, rng)
    return x, y + 8 * _visible_size(recipe) * np.square(2 * x / WIDTH - 1)


def _fanning(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    x = rng.uniform(0, WIDTH, recipe.n)
    return _around_line(recipe, x, rng.normal(0, recipe.sigma, recipe.n) * (0.1 + 1.8 * x / WIDTH))


def _clustered(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    centres = WIDTH * (0.2 + 0.6 * (np.arange(recipe.n) % 2))
    _, y = _around_line(recipe, centres, rng.normal(0, recipe.sigma, recipe.n))
    return centres + rng.normal(0, 0.06 * WIDTH, recipe.n), y


def _with_outlier(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    x, y = _straight(recipe, rng)
    y[x.argmax()] -= math.copysign(10 * _visible_size(recipe), recipe.slope)
    return x, y


def _with_r(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    """Mix x with noise that has been made exactly uncorrelated with it."""
    draws = np.column_stack([np.ones(recipe.n), rng.normal(size=(recipe.n, 2))])
    along, across = np.linalg.qr(draws)[0].T[1:] * (0.16 * WIDTH * math.sqrt(recipe.n - 1))
    return WIDTH / 2 + along, WIDTH / 2 + recipe.r * along + math.sqrt(1 - recipe.r**2) * across


def _with_x_errors(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    x, y = _straight(recipe, rng)
    return x + rng.normal(0, recipe.x_sigma, recipe.n), y


def _percentage(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    x, line = _around_line(recipe, rng.uniform(0, WIDTH, recipe.n), np.zeros(1))
    return x, line * rng.normal(1, recipe.percent / 100, recipe.n)


def _drifting(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    links = np.append(0.0, np.full(recipe.n - 1, recipe.rho))
    noise = carried(links, rng.normal(0, recipe.sigma, recipe.n) * np.sqrt(1 - links * links))
    return _around_line(recipe, np.linspace(0, WIDTH, recipe.n), noise)


_LOG_ODDS, _LOG_MEAN = (-4.0, 0.8), (0.5, 0.25)


def _successes(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    x = rng.uniform(0, WIDTH, recipe.n)
    return x, rng.binomial(recipe.trials, LOGIT.mean(_LOG_ODDS[0] + _LOG_ODDS[1] * x)).astype(float)


def _clumped(recipe: Recipe, rng: "np.random.Generator") -> tuple[Array, Array]:
    x = rng.uniform(0, WIDTH, recipe.n)
    rates = LOG.mean(_LOG_MEAN[0] + _LOG_MEAN[1] * x) * rng.gamma(recipe.theta, 1 / recipe.theta, recipe.n)
    return x, rng.poisson(rates).astype(float)


SHAPES = {
    "line": DataShape("Straight", "Gaussian noise of one size around a true line.", _straight),
    "curved": DataShape(
        "Curved",
        "The line with a bend added, so that its residuals show a pattern.",
        _curved,
        has_true_line=False,
    ),
    "fanning": DataShape(
        "Fanning out", "Noise that grows from left to right, and is σ in the middle.", _fanning
    ),
    "clustered": DataShape(
        "Two clusters",
        "Two clouds that sit on the line, with no trend within either.",
        _clustered,
        has_true_line=False,
    ),
    "outlier": DataShape(
        "With an outlier", "The straight data, but its last point has gone wild.", _with_outlier
    ),
    "correlated": DataShape(
        "With a chosen r", "A cloud whose correlation is exactly r.", _with_r, ("r",), False, least_points=3
    ),
    "x errors": DataShape(
        "With errors in x",
        "x is measured with noise too. Take its error bars off, and the slope flattens.",
        _with_x_errors,
        ("intercept", "slope", "sigma", "x_sigma"),
        columns={"errors": "sigma", "x_errors": "x_sigma"},
    ),
    "percentage": DataShape(
        "Percentage noise",
        "Noise that is a share of the line’s height. The first fit ignores that.",
        _percentage,
        ("intercept", "slope", "percent"),
    ),
    "drifting": DataShape(
        "Shared noise",
        "Each point keeps a share ρ of its neighbour’s noise. The first fit ignores that.",
        _drifting,
        ("intercept", "slope", "sigma", "rho"),
    ),
    "successes": DataShape(
        "Successes out of trials",
        "Binomial counts, whose log odds are −4 + 0.8x.",
        _successes,
        ("trials",),
        columns={"trials": "trials"},
        noise="binomial",
        linked_line=_LOG_ODDS,
    ),
    "clumped": DataShape(
        "Clumped counts",
        "Negative binomial counts, whose log mean is 0.5 + 0.25x. The first fit takes them for Poisson.",
        _clumped,
        ("theta",),
        noise="poisson",
        linked_line=_LOG_MEAN,
    ),
}


def made_up(recipe: Recipe) -> tuple[Array, Array]:
    """Return x and y, each (n,)."""
    return SHAPES[recipe.shape].make(recipe, np.random.default_rng(recipe.seed))
