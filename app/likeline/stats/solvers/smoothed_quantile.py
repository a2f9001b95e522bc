"""The least check loss of a nonlinear curve that passes through fewer points than it has parameters.

Such an optimum lies along a crease of the loss, not at a corner, and fits to the tangent zigzag past it.
"""

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.model.design import Design
from likeline.stats.noise.laplace import AsymmetricLaplace
from likeline.stats.solvers.qr import reduce

_ROUNDINGS = 10.0 ** -np.arange(2, 14)  # in mean absolute residuals
_STALLED = 1e-7  # a fall per point that is promised but cannot be had is no optimum
_STEPS, _HALVINGS, _PROBE = 60, 40, 1e-5


def along_crease(points: Design, theta: Array, noise: AsymmetricLaplace, cancel: CancelCheck) -> Array | None:
    """Newton's method on the loss with its kink rounded off, less and less."""
    sums, size = reduce(points, theta, cancel), len(theta)
    if sums is None or sums.inverse is None:
        return None
    scale, whitener = float(np.abs(points.residuals(theta)).mean()), sums.inverse
    above, below = noise.bend(np.array([1.0, -1.0]))[0]
    steepness, tilt = (above - below) / 2, (above + below) / 2

    def standardised(place: Array) -> tuple[Array, Array]:
        system = points.linearised(theta + whitener @ place * scale)
        return system[-1] / scale, -system[:-1].T @ whitener

    def loss(place: Array, rounding: float) -> float:
        z = points.residuals(theta + whitener @ place * scale) / scale
        return float((steepness * np.hypot(z, rounding) + tilt * z).sum())

    def newton_step(place: Array, rounding: float) -> tuple[Array, float]:
        """The step, and the fall in loss that its slope promises."""
        z, slopes = standardised(place)
        length = np.hypot(z, rounding)
        pull = steepness * z / length + tilt
        gradient = pull @ slopes
        # Along the crease, only the curve's own bending gives the loss any curvature.
        bending = np.array(
            [pull @ standardised(place + _PROBE * unit)[1] - gradient for unit in np.eye(size)]
        )
        hessian = (slopes.T * (steepness * rounding**2 / length**3)) @ slopes + (bending + bending.T) / (
            2 * _PROBE
        )
        if not np.isfinite(hessian).all():
            return np.zeros(size), np.inf
        curvatures, directions = np.linalg.eigh(hessian)
        step = -directions @ (gradient @ directions / np.maximum(np.abs(curvatures), 1e-9))
        return step, float(-gradient @ step)

    place = np.zeros(size)
    for rounding in _ROUNDINGS:
        for _ in range(_STEPS):
            cancel()
            (step, promise), now = newton_step(place, rounding), loss(place, rounding)
            if not promise > 1e-3 * rounding:
                break
            shares = (0.5**count for count in range(_HALVINGS))
            share = next(
                (
                    share
                    for share in shares
                    if loss(place + share * step, rounding) < now - share * promise / 10
                ),
                0.0,
            )
            if not share and promise > _STALLED * len(points):
                return None
            if not share:
                break
            place = place + share * step
        else:
            return None
    return np.asarray(theta + whitener @ place * scale)
