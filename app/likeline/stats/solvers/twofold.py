"""Arrays in twice the precision of a float, each value held as an unevaluated sum of two."""

from dataclasses import dataclass

import numpy as np

from likeline.stats.sample import Array

_SPLITTER = 2.0**27 + 1


def _halves(value: Array) -> tuple[Array, Array]:
    """Two numbers of 26 bits each, whose products are therefore exact."""
    lifted = _SPLITTER * value
    high = lifted - (lifted - value)
    return high, value - high


@dataclass(frozen=True, slots=True)
class Twofold:
    high: Array
    low: Array

    @staticmethod
    def of(value: Array | float) -> "Twofold":
        high = np.asarray(value, dtype=float)
        return Twofold(high, np.zeros_like(high))

    @staticmethod
    def stack(rows: list["Twofold"]) -> "Twofold":
        return Twofold(np.array([row.high for row in rows]), np.array([row.low for row in rows]))

    @staticmethod
    def _tidy(high: Array, low: Array) -> "Twofold":
        total = high + low
        return Twofold(total, low - (total - high))

    def __add__(self, other: "Twofold") -> "Twofold":
        total = self.high + other.high
        part = total - self.high
        error = (self.high - (total - part)) + (other.high - part)
        return self._tidy(total, error + self.low + other.low)

    def __sub__(self, other: "Twofold") -> "Twofold":
        return self + Twofold(-other.high, -other.low)

    def __mul__(self, other: "Twofold") -> "Twofold":
        product = self.high * other.high
        (a, b), (c, d) = _halves(self.high), _halves(other.high)
        error = ((a * c - product) + a * d + b * c) + b * d
        return self._tidy(product, error + self.high * other.low + self.low * other.high)

    def __truediv__(self, divisor: Array | float) -> "Twofold":
        quotient = self.high / divisor
        remainder = self - Twofold.of(quotient) * Twofold.of(divisor)
        return self._tidy(quotient, remainder.high / divisor)

    def sum(self, axis: int) -> "Twofold":
        # Rounded to a common grid, the leading parts add up without error.
        largest = np.abs(self.high).max(axis=axis, keepdims=True)
        grid = np.ldexp(1.0, np.frexp(largest * (self.high.shape[axis] + 2))[1])
        leading = (grid + self.high) - grid
        trailing = (self.high - leading) + self.low
        return Twofold.of(leading.sum(axis=axis)) + Twofold.of(trailing.sum(axis=axis))
