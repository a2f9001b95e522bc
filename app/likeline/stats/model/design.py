"""A sample under a form, served in blocks that fit the processor's cache."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices, Predictors
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.base import BoundCurve
from likeline.stats.noise.links import IDENTITY, Link

BLOCK = 16_000


@lru_cache(maxsize=16)
def scattered(n: int, count: int) -> Indices:
    """A repeatable choice of `count` rows out of n, one from each equal stretch; all of them if n is less."""
    if n <= count:
        return np.arange(n)
    edges = np.arange(count + 1) * n // count
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


@dataclass(frozen=True, eq=False)
class Design:
    curve: BoundCurve
    x: Predictors
    y: Array
    y_error: Array | None = None
    link: Link = IDENTITY

    @staticmethod
    def of(data: Dataset, curve: BoundCurve, link: Link = IDENTITY) -> "Design":
        return Design(curve, data.x, data.y, data.y_error, link)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Indices | slice) -> "Design":
        y_error = None if self.y_error is None else self.y_error[rows]
        return Design(self.curve, tuple(column[rows] for column in self.x), self.y[rows], y_error, self.link)

    def thinned(self, count: int) -> "Design":
        return self if len(self) <= count else self.take(scattered(len(self), count))

    def unweighted(self) -> "Design":
        return self if self.y_error is None else Design(self.curve, self.x, self.y, None, self.link)

    def blocks(self, cancel: CancelCheck, size: int = BLOCK) -> Iterator["Design"]:
        for start in range(0, len(self), size):
            cancel()
            yield self if len(self) <= size else self.take(slice(start, start + size))

    @cached_property
    def _design(self) -> Array:
        return self.curve.jacobian(np.zeros(len(self.curve.names)), self.x).T

    def eta(self, theta: Array) -> Array:
        """The curve before its link, for θ of shape (p,) or (k, p)."""
        return theta @ self._design if self.curve.linear else self.curve.values(theta, self.x)

    def rows(self, theta: Array) -> Array:
        """∂η/∂θ, of shape (p, n). Shared, so never changed in place."""
        return self._design if self.curve.linear else self.curve.jacobian(theta, self.x).T

    def per_y_error(self, values: Array) -> Array:
        return values if self.y_error is None else values / self.y_error

    def standardised(self, eta: Array, scale: float) -> Array:
        """y − η, in units of each point's own scale."""
        z = self.y - eta
        z *= 1 / scale
        return self.per_y_error(z)

    def residuals(self, theta: Array) -> Array:
        """In units of each point's spread."""
        return self.per_y_error(self.y - self.link.mean(self.eta(theta)))

    def linearised(self, theta: Array) -> Array:
        """∂mean/∂θ with the residuals as a last row, in units of each point's spread."""
        rows, mean = self.rows(theta), self.link.mean(self.eta(theta))
        system = np.empty((len(rows) + 1, len(self)))
        system[:-1] = rows if self.link is IDENTITY else rows * self.link.slope(mean)
        np.subtract(self.y, mean, out=system[-1])
        return self.per_y_error(system)
