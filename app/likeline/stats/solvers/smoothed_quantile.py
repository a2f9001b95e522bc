"""The least check loss of a nonlinear curve that passes through fewer points than it has parameters.

Such an optimum lies along an edge of the loss, not at a vertex, and fits to the tangent zigzag past it.
"""

from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.model.design import Design
from likeline.stats.noise.base import CheckLoss
from likeline.stats.numerics.newton import Derivatives, Objective, Status, minimise
from likeline.stats.solvers.qr import reduce

_WIDTHS = 10.0 ** -np.arange(2, 13)  # of the smoothing, in mean absolute residuals
_PROBE = 1e-5


@dataclass(frozen=True, eq=False)
class _SmoothedLoss(Objective):
    """The check loss at θ + directions · z, with |r| replaced by √(r² + width²)."""

    design: Design
    arms: CheckLoss
    theta: Array
    directions: Array
    scale: float
    width: float
    cancel: CancelCheck

    def _standardised(self, z: Array) -> tuple[Array, Array]:
        system = self.design.linearised(self.theta + self.directions @ z) / self.scale
        return system[-1], -system[:-1].T @ self.directions

    def derivatives(self, z: Array) -> Derivatives:
        self.cancel()
        (residuals, jacobian), tilt = self._standardised(z), 2 * self.arms.tau - 1
        length = np.hypot(residuals, self.width)
        psi, value = residuals / length + tilt, float((length + tilt * residuals).sum())
        gradient = psi @ jacobian
        # Along the edge, only the curve's second derivatives give the loss any curvature.
        second = np.array(
            [psi @ self._standardised(z + _PROBE * unit)[1] - gradient for unit in np.eye(len(z))]
        )
        hessian = (jacobian.T * (self.width**2 / length**3)) @ jacobian + (second + second.T) / (2 * _PROBE)
        if not np.isfinite(hessian).all():
            return Derivatives(np.inf, gradient, hessian, 0.0)
        values, vectors = np.linalg.eigh(hessian)
        values = np.maximum(np.abs(values), max(1e-9, 1e-12 * values[-1]))
        return Derivatives(value, gradient, (vectors * values) @ vectors.T, 1e-15 * value)

    def metric(self, z: Array) -> Array:
        return self.derivatives(z).hessian


def smoothed_minimum(design: Design, theta: Array, arms: CheckLoss, cancel: CancelCheck) -> Array | None:
    """Return the best θ (p,) nearby, by Newton's method on ever less smoothed losses; None if that stalls."""
    sums, z = reduce(design, theta, cancel), np.zeros(len(theta))
    if sums is None or sums.inverse is None:
        return None
    scale = float(np.abs(design.residuals(theta)).mean())
    for width in _WIDTHS:
        loss = _SmoothedLoss(design, arms, theta, sums.inverse * scale, scale, width, cancel)
        found = minimise(loss, z, 5e-4 * width, 300)
        if found.status is not Status.CONVERGED:
            return None
        z = found.z
    return np.asarray(theta + sums.inverse @ z * scale)
