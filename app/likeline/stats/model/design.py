"""A curve and its link at the data's x, served in blocks that fit the processor's cache."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices, stratified_rows
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.base import BoundCurve
from likeline.stats.noise.links import IDENTITY, Link

BLOCK = 16_000


@dataclass(frozen=True, eq=False)
class Design:
    data: Dataset
    curve: BoundCurve
    link: Link = IDENTITY

    def __len__(self) -> int:
        return len(self.data.y)

    def take(self, rows: Indices | slice) -> "Design":
        """Return the design at these rows."""
        return Design(self.data.take(rows), self.curve, self.link)

    def thinned(self, count: int) -> "Design":
        """Return a repeatable, stratified subsample of at most `count` rows."""
        return self if len(self) <= count else self.take(stratified_rows(len(self), count))

    def unweighted(self) -> "Design":
        """Return the design without error bars or weights."""
        return self if self.data.y_error is None else Design(self.data.unweighted(), self.curve, self.link)

    def with_y(self, y: Array) -> "Design":
        """Return the design with another response, of shape (n,)."""
        return Design(replace(self.data, y=y), self.curve, self.link)

    def blocks(self, cancel: CancelCheck, size: int = BLOCK) -> Iterator["Design"]:
        """Yield consecutive runs of at most `size` rows, checking for cancellation before each."""
        for start in range(0, len(self), size):
            cancel()
            yield self if len(self) <= size else self.take(slice(start, start + size))

    @cached_property
    def _basis(self) -> Array:
        return self.curve.jacobian(np.zeros(len(self.curve.names)), self.data.x).T

    def eta(self, theta: Array) -> Array:
        """Return the curve before its link: shape (n,) for θ of shape (p,), or (k, n) for (k, p)."""
        return theta @ self._basis if self.curve.linear else self.curve.values(theta, self.data.x)

    def rows(self, theta: Array) -> Array:
        """Return ∂η/∂θ, of shape (p, n). It is shared, so never change it in place."""
        return self._basis if self.curve.linear else self.curve.jacobian(theta, self.data.x).T

    def residuals(self, theta: Array) -> Array:
        """Return y − mean in units of each point's error bar, shaped as `eta`."""
        return self.data.per_y_error(self.data.y - self.link.mean(self.eta(theta)))

    def linearised(self, theta: Array) -> Array:
        """Return ∂mean/∂θ above a last row of residuals, (p + 1, n), in units of each error bar."""
        rows, mean = self.rows(theta), self.link.mean(self.eta(theta))
        system = np.empty((len(rows) + 1, len(self)))
        system[:-1] = rows if self.link is IDENTITY else rows * self.link.slope(mean)
        np.subtract(self.data.y, mean, out=system[-1])
        return self.data.per_y_error(system)
