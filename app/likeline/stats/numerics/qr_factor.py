"""The triangle that least squares reduces any number of points to, and its rank-one updates."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array
from likeline.stats.numerics.linalg import invert, lengths, triangle

# Beyond this condition number the columns count as dependent.
WORST_CONDITION = 1e13


@dataclass(frozen=True, eq=False)
class QRFactor:
    """SSE(θ) = |factor · (θ − origin) − target|² + floor; for a nonlinear curve, near the origin."""

    origin: Array
    factor: Array
    target: Array
    floor: float
    inverse: Array | None  # of the factor; None where its columns are dependent
    condition: float

    @staticmethod
    def from_triangle(origin: Array, upper: Array) -> "QRFactor":
        factor, target, floor = upper[:-1, :-1], upper[:-1, -1], float(upper[-1, -1] ** 2)
        if factor.diagonal().all():
            inverse = invert(factor)
            scaled = inverse * lengths(factor.T)[:, None]
            condition = math.sqrt(np.vdot(scaled, scaled))
            if condition < WORST_CONDITION:
                return QRFactor(origin, factor, target, floor, inverse, condition)
        return QRFactor(origin, factor, target, floor, None, math.inf)

    @cached_property
    def optimum(self) -> Array:
        """With dependent columns, one of the optima."""
        if self.inverse is None:
            return self.origin + np.linalg.lstsq(self.factor, self.target, rcond=1e-12)[0]
        return self.origin + self.inverse @ self.target

    @property
    def at_origin(self) -> float:
        return self.floor + float(self.target @ self.target)

    def sse(self, thetas: Array) -> Array:
        """For θ of shape (k, p)."""
        misses = self.factor @ (thetas.T - self.origin[:, None])
        misses -= self.target[:, None]
        return np.asarray(np.einsum("ij,ij->j", misses, misses) + self.floor)

    def sse_at(self, theta: Array) -> float:
        miss = self.factor @ (theta - self.origin) - self.target
        return float(miss @ miss) + self.floor

    def adding(self, row: Array) -> "QRFactor":
        """With one more point, given as a column of `Points.linearised` at the origin."""
        return (
            self.stacking(row, self.origin) if self.inverse is None else self._updated(row, self.inverse, 1.0)
        )

    def stacking(self, row: Array, origin: Array) -> "QRFactor":
        """The same by a new factorisation, with the point given at another origin."""
        stack = np.zeros((len(row) + 1, len(row)))
        stack[0], stack[1:-1, :-1] = row, self.factor
        stack[1:, -1] = np.append(self.target - self.factor @ (origin - self.origin), math.sqrt(self.floor))
        return QRFactor.from_triangle(origin, triangle(stack))

    def removing(self, row: Array) -> "QRFactor | None":
        """None where the point carries so much of the sums that taking it out would lose their digits."""
        if self.inverse is None:
            return None
        pull = row[:-1] @ self.inverse
        if pull @ pull > 0.9:
            return None
        rest = self._updated(row, self.inverse, -1.0)
        return rest if rest.floor >= 0.1 * self.floor else None

    def _updated(self, row: Array, inverse: Array, sign: float) -> "QRFactor":
        # A rank-one change in whitened coordinates stays accurate however far away the point is.
        pull = row[:-1] @ inverse
        miss = float(row[-1] - pull @ self.target)
        gain = 1 + sign * float(pull @ pull)
        root, move = math.sqrt(gain), inverse @ pull
        return QRFactor(
            self.optimum + move * (sign * miss / gain),
            self.factor + pull[:, None] * (row[:-1] * (sign / (1 + root))),
            np.zeros(len(pull)),
            self.floor + sign * miss * (miss / gain),
            inverse - move[:, None] * (pull * (sign / (root + gain))),
            self.condition,
        )
