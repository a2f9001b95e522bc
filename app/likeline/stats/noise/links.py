"""How a line's value η becomes the mean."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from likeline.stats.base.dataset import Array

# Keeps e^η, and its square, finite however far a curve is dragged.
LARGEST_EXPONENT = 300.0


@dataclass(frozen=True)
class Link:
    name: str
    mean: Callable[[Array], Array] = field(compare=False, repr=False)
    eta: Callable[[Array], Array] = field(compare=False, repr=False)
    slope: Callable[[Array], Array] = field(compare=False, repr=False)  # ∂mean/∂η, from the mean


def _exp(eta: Array) -> Array:
    return np.exp(np.minimum(eta, LARGEST_EXPONENT))


def _log(mean: Array) -> Array:
    """Finite even for a mean that no η reaches, such as a handle dragged below zero."""
    return np.log(np.maximum(mean, np.exp(-LARGEST_EXPONENT)))


IDENTITY = Link("identity", lambda eta: eta, lambda mean: mean, np.ones_like)
LOG = Link("log", _exp, _log, lambda mean: mean)
LOGIT = Link(
    "logit",
    lambda eta: 1 / (1 + _exp(-eta)),
    lambda mean: _log(mean) - _log(1 - mean),
    lambda mean: mean * (1 - mean),
)
