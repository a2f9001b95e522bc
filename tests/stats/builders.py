"""Samples and models for the tests of the statistics core."""

import numpy as np

from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.model.model import Model, parameters_from
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import noise_choices, parse_noise

# Every registered noise that needs only x and y: at its usual shape, and with any shape estimated.
_SPECS = [(one.spec, one.with_shape(None).spec) for one in noise_choices() if not one.needs_trials]
# At τ = 0.5 quantile noise would only repeat Laplace.
NOISES = tuple(
    dict.fromkeys(spec.replace("quantile:0.5", "quantile:0.8") for pair in _SPECS for spec in pair)
)
CONTINUOUS = tuple(spec for spec in NOISES if not parse_noise(spec).discrete)
DECAY = "a*exp(-x/tau)+c"


def sample_of(x, y, y_error=None):
    columns = tuple(np.atleast_2d(np.asarray(x, dtype=float)))
    names = ("x",) if len(columns) == 1 else ("width", "depth", "height")[: len(columns)]
    y_error = None if y_error is None else np.asarray(y_error, dtype=float)
    return Dataset(columns, np.asarray(y, dtype=float), y_error, x_names=names)


def model_of(curve="line", noise="gaussian", sigma=None, prior=None, **held):
    return Model(
        parse_curve(curve), parse_noise(noise), sigma, prior and parse_prior(prior), parameters_from({}, held)
    )


def fitted(sample, *arguments, **options):
    found = fit(sample, model_of(*arguments, **options))
    assert isinstance(found, Fit), found
    return found


def drawn(noise, n, seed=0, curve="line", y_error=False):
    """Points that really do follow this curve and noise."""
    rng, noise = np.random.default_rng(seed), parse_noise(noise)
    x = rng.uniform(0, 5, n)
    mean = noise.link.mean(0.6 * x - 1)
    if curve == DECAY:
        mean = (0.15 + 0.7 * np.exp(-x)) * (1 if noise.family == "bernoulli" else 20)
    spreads = rng.uniform(0.5, 2, n) if y_error else None
    return sample_of(x, noise.draw(rng, mean, 0.5 * spreads if y_error else 0.5), spreads)


def awkward(seed):
    """Small data that is plain, tied, integer-valued or heavy-tailed, in turn."""
    rng = np.random.default_rng(seed)
    n, kind = rng.integers(8, 30), seed % 4
    x = rng.uniform(0, 6, n) if kind in (0, 3) else rng.permutation(np.arange(n) % 6)
    y = 1 + x + (rng.standard_cauchy(n) if kind == 3 else 2 * rng.normal(size=n))
    return sample_of(x, y.round() if kind == 2 else y)


def design(sample, degree=1):
    return np.vander(sample.x[0], degree + 1, increasing=True)


def log_likelihood(found, parameters, scale):
    """From the noise's density alone."""
    sample = found.data
    mean = found.best.with_theta(found.curve.from_parameters(np.asarray(parameters)))(sample.x)
    scales = scale if sample.y_error is None else scale * sample.y_error
    return found.noise.log_density(sample.y, mean, scales).sum()
