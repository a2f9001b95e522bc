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

    def eta_and_rows(self, theta: Array) -> tuple[Array, Array]:
        """Return `eta` and `rows` for one θ, which for a formula is quicker than each alone."""
        if self.curve.linear:
            return theta @ self._basis, self._basis
        return self.curve.linearise(theta, self.data.x)

    def second_derivatives(self, theta: Array, rows: Array, weights: Array, probes: Array) -> Array:
        """Return Σ weight · ∂²η/∂θ², (p, p), from the change of `rows` over `probes`; 0 if undefined."""
        moved = self.curve.stacked(theta + np.diag(probes), self.data.x)[:-1]
        second = (moved - rows[:, None]) @ weights / probes
        return (second + second.T) / 2 if np.isfinite(second).all() else np.zeros(second.shape)

    def residuals(self, theta: Array) -> Array:
        """Return y − mean in units of each point's error bar, shaped as `eta`."""
        return self.data.per_y_error(self.data.y - self.link.mean(self.eta(theta)))

    def linearised(self, theta: Array) -> Array:
        """Return ∂mean/∂θ above a last row of residuals, (p + 1, n), in units of each error bar.

        For θ of shape (k, p), it is (p + 1, k, n).
        """
        if self.curve.linear and theta.ndim == 1:
            system = np.empty((len(theta) + 1, len(self)))
            system[:-1], mean = self._basis, theta @ self._basis
        else:
            system = self.curve.stacked(theta, self.data.x)
            mean = system[-1]
        if self.link is not IDENTITY:
            mean = self.link.mean(mean)
            system[:-1] *= self.link.slope(mean)
        np.subtract(self.data.y, mean, out=system[-1])
        if self.data.y_error is not None:
            system /= self.data.y_error
        return system
