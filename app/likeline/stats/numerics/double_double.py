"""Arrays in twice the precision of a float, each value held as an unevaluated sum of two."""

from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array

_SPLITTER = 2.0**27 + 1


def _halves(value: Array) -> tuple[Array, Array]:
    """Two numbers of 26 bits each, whose products are therefore exact."""
    lifted = _SPLITTER * value
    high = lifted - (lifted - value)
    return high, value - high


@dataclass(frozen=True, slots=True)
class DoubleDouble:
    high: Array
    low: Array

    @staticmethod
    def of(value: Array | float) -> "DoubleDouble":
        high = np.asarray(value, dtype=float)
        return DoubleDouble(high, np.zeros_like(high))

    @staticmethod
    def stack(rows: list["DoubleDouble"]) -> "DoubleDouble":
        return DoubleDouble(np.array([row.high for row in rows]), np.array([row.low for row in rows]))

    @staticmethod
    def _tidy(high: Array, low: Array) -> "DoubleDouble":
        total = high + low
        return DoubleDouble(total, low - (total - high))

    def __add__(self, other: "DoubleDouble") -> "DoubleDouble":
        total = self.high + other.high
        part = total - self.high
        error = (self.high - (total - part)) + (other.high - part)
        return self._tidy(total, error + self.low + other.low)

    def __sub__(self, other: "DoubleDouble") -> "DoubleDouble":
        return self + DoubleDouble(-other.high, -other.low)

    def __mul__(self, other: "DoubleDouble") -> "DoubleDouble":
        product = self.high * other.high
        (a, b), (c, d) = _halves(self.high), _halves(other.high)
        error = ((a * c - product) + a * d + b * c) + b * d
        return self._tidy(product, error + self.high * other.low + self.low * other.high)

    def __truediv__(self, divisor: Array | float) -> "DoubleDouble":
        quotient = self.high / divisor
        remainder = self - DoubleDouble.of(quotient) * DoubleDouble.of(divisor)
        return self._tidy(quotient, remainder.high / divisor)

    def sum(self, axis: int) -> "DoubleDouble":
        # Rounded to a common grid, the leading parts add up without error.
        largest = np.abs(self.high).max(axis=axis, keepdims=True)
        grid = np.ldexp(1.0, np.frexp(largest * (self.high.shape[axis] + 2))[1])
        leading = (grid + self.high) - grid
        trailing = (self.high - leading) + self.low
        return DoubleDouble.of(leading.sum(axis=axis)) + DoubleDouble.of(trailing.sum(axis=axis))
