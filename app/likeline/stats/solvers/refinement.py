"""The last digits of a linear least-squares fit.

Raw coefficients are small differences of large terms in θ, so θ is corrected in twice the precision
and then mapped in exact rational arithmetic.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.linear import BoundLinear
from likeline.stats.model.design import Design
from likeline.stats.numerics.double_double import DoubleDouble
from likeline.stats.numerics.linalg import EPSILON
from likeline.stats.numerics.qr_factor import QRFactor

# Up to this many points refining costs too little to be worth deciding about.
_ALWAYS_BELOW = 16_000
_TOLERATED_ERROR = 1e-10


@dataclass(frozen=True)
class Refined:
    theta: Array
    parameters: Array
    sse: float


def _worthwhile(curve: BoundLinear, sums: QRFactor, n: int) -> bool:
    theta = sums.optimum
    blur = EPSILON * np.abs(theta).max()
    errors = np.abs(curve.parameter_map).sum(axis=1) * blur * max(sums.condition / n**0.5, 1.0)
    return n < _ALWAYS_BELOW or bool((errors > _TOLERATED_ERROR * np.abs(curve.to_parameters(theta))).any())


def refine(design: Design, sums: QRFactor, cancel: CancelCheck) -> Refined | None:
    """Return the optimum after iterative refinement; None where the plain answer is as good."""
    curve = design.curve
    if (
        not isinstance(curve, BoundLinear)
        or sums.inverse is None
        or not _worthwhile(curve, sums, len(design))
    ):
        return None
    theta, sse = DoubleDouble.of(sums.optimum), sums.floor
    for _ in range(1 if sums.condition < 1e3 else 3 if sums.condition < 1e9 else 8):
        gradient, sse = DoubleDouble.of(np.zeros(len(curve.names))), 0.0
        column = DoubleDouble(theta.high[:, None], theta.low[:, None])
        for block in design.blocks(cancel, 4000):
            basis = curve.twofold_basis(block.data.x)
            residuals = DoubleDouble.of(block.data.y) - (basis * column).sum(axis=0)
            sse += float(np.square(block.data.per_y_error(residuals.high)).sum())
            if block.data.y_error is not None:
                residuals = residuals / block.data.y_error / block.data.y_error
            gradient += (basis * residuals).sum(axis=1)
        whitened = gradient.high @ sums.inverse
        theta += DoubleDouble.of(sums.inverse @ whitened)
        sse = max(sse - float(whitened @ whitened), 0.0)
    if not np.isfinite(theta.high).all():
        return None
    exact = [Fraction(high) + Fraction(low) for high, low in zip(theta.high, theta.low, strict=True)]
    try:
        parameters = np.array([float(value) for value in curve.exact_parameters(exact)])
    except OverflowError:
        return None
    # What is left of a coefficient that is truly zero lies below even the doubled precision.
    dust = np.abs(curve.parameter_map).sum(axis=1) * np.abs(theta.high).max() * 100 * EPSILON**2
    return Refined(theta.high, np.where(np.abs(parameters) <= dust, 0.0, parameters), sse)
