"""Polynomials and planes, in a centred basis whose columns all lie between −1 and 1."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.curves.base import BoundCurve, Scaling
from likeline.stats.numerics.double_double import DoubleDouble
from likeline.stats.numerics.linalg import invert

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def _raised(name: str, power: int) -> str:
    if power == 1:
        return name
    return (name if name.isalnum() and name.isascii() else f"({name})") + str(power).translate(_SUPERSCRIPTS)


def _signed_sum(terms: Sequence[str], minus: str) -> str:
    rest = (f" {minus} {term[1:]}" if term.startswith(("-", "−")) else f" + {term}" for term in terms[1:])
    return terms[0] + "".join(rest)


class BoundLinear(BoundCurve):
    """A sum of terms, each a parameter times a power of one predictor."""

    linear = True
    takes_link = True
    terms: tuple[tuple[int, int], ...]  # (predictor, power), one for each parameter

    @abstractmethod
    def basis(self, x: Predictors) -> Array:
        """The basis functions at x, of shape (p, n)."""

    @abstractmethod
    def twofold_basis(self, x: Predictors) -> DoubleDouble:
        """The same in twice the precision."""

    @abstractmethod
    def exact_parameters(self, theta: Sequence[Fraction]) -> list[Fraction]:
        """`to_parameters` without rounding."""

    @abstractmethod
    def with_scaling(self, scaling: Scaling) -> "BoundLinear":
        """The same terms, measured against another frame."""

    def about(self, origins: Sequence[float]) -> "BoundLinear":
        """Return the curve that has the same θ, with each predictor measured from its origin."""
        return self.with_scaling(
            tuple((c - at, half) for (c, half), at in zip(self.scaling, origins, strict=True))
        )

    def values(self, theta: Array, x: Predictors) -> Array:
        return theta @ self.basis(x)

    def jacobian(self, theta: Array, x: Predictors) -> Array:
        return self.basis(x).T

    def raw_design(self, x: Predictors) -> Array:
        return np.column_stack([x[predictor] ** power for predictor, power in self.terms])

    def to_parameters(self, theta: Array) -> Array:
        return theta @ self.parameter_map.T

    def from_parameters(self, parameters: Array) -> Array:
        return parameters @ self.inverse_map.T

    def text(self, values: Sequence[str], x_names: Sequence[str]) -> str:
        pieces = []
        for value, (predictor, power) in zip(values, self.terms, strict=True):
            name = x_names[predictor]
            joint = "" if len(name) == 1 and name.isalpha() and re.fullmatch(r"[-−]?[\d.]+", value) else "·"
            pieces.append(value + joint + _raised(name, power) if power else value)
        return _signed_sum(pieces, "−")

    def latex(self, values: Sequence[str] | None, x_names: Sequence[str]) -> str:
        first = 0 if self.has_intercept else 1
        values = values or [rf"\beta_{{{first + index}}}" for index in range(len(self.terms))]
        pieces = []
        for value, (predictor, power) in zip(values, self.terms, strict=True):
            name = x_names[predictor]
            factor = name if power == 1 else f"{{{name}}}^{{{power}}}"
            pieces.append(rf"{value}\,{factor}" if power else value)
        return _signed_sum(pieces, "-")

    def _twofold_unit(self, x: Predictors, predictor: int) -> DoubleDouble:
        centre, half_width = self.scaling[predictor]
        return (DoubleDouble.of(x[predictor]) - DoubleDouble.of(centre)) / half_width


class BoundPlane(BoundLinear):
    """A slope for each predictor, with or without an intercept."""

    def __init__(
        self, scaling: Scaling, x_names: Sequence[str], *, intercept: bool, named: bool = False
    ) -> None:
        """With `named`, even a lone coefficient takes its predictor's name: a category has no slope."""
        self.scaling = scaling
        self.has_intercept, self.through_origin = intercept, not intercept
        self.straight = len(scaling) == 1
        self._first = int(intercept)
        self.names = ("intercept",) * intercept + (
            ("slope",) if self.straight and not named else tuple(x_names)
        )
        self.terms = ((0, 0),) * intercept + tuple((predictor, 1) for predictor in range(len(scaling)))

    def with_scaling(self, scaling: Scaling) -> BoundLinear:
        return BoundPlane(scaling, self.names[self._first :], intercept=self.has_intercept, named=True)

    def _substitution(self, scaling: Sequence[tuple[float, float]]) -> Array:
        """What becomes of the coefficients when each predictor is replaced by shift + stretch · itself."""
        matrix = np.eye(len(self.names))
        for index, (shift, stretch) in enumerate(scaling, self._first):
            matrix[0, index] += shift
            matrix[index, index] = stretch
        return matrix

    @cached_property
    def parameter_map(self) -> Array:
        return self._substitution([(-centre / half, 1 / half) for centre, half in self.scaling])

    @cached_property
    def inverse_map(self) -> Array:
        return self._substitution(self.scaling)

    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        pairs = zip(self.scaling, scaling, strict=True)
        return theta @ self._substitution([((c - d) / g, h / g) for (c, h), (d, g) in pairs]).T

    def basis(self, x: Predictors) -> Array:
        rows = np.empty((len(self.names), len(x[0])))
        rows[0] = 1.0
        for row, column, (centre, half_width) in zip(rows[self._first :], x, self.scaling, strict=True):
            np.subtract(column, centre, out=row)
            row *= 1 / half_width
        return rows

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        if not self.straight:
            return super().tangent(theta, x)
        centre, half_width = self.scaling[0]
        slope = theta[..., -1:] / half_width
        values = slope * (x[0] - centre) + theta[..., :1] * self._first
        return values, np.broadcast_to(slope, values.shape)

    def twofold_basis(self, x: Predictors) -> DoubleDouble:
        units = [self._twofold_unit(x, predictor) for predictor in range(len(x))]
        return DoubleDouble.stack([DoubleDouble.of(np.ones(len(x[0])))] * self._first + units)

    def exact_parameters(self, theta: Sequence[Fraction]) -> list[Fraction]:
        slopes = [t / Fraction(half) for t, (_, half) in zip(theta[self._first :], self.scaling, strict=True)]
        shift = sum(slope * Fraction(centre) for slope, (centre, _) in zip(slopes, self.scaling, strict=True))
        return [theta[0] - shift] * self._first + slopes


@lru_cache
def _chebyshev(size: int) -> tuple[Array, Array, Array, Array]:
    """Chebyshev coefficients to powers, and back; then the binomials and exponents of a shift."""
    to_powers = np.eye(size)
    for order in range(2, size):
        to_powers[:, order] = 2 * np.roll(to_powers[:, order - 1], 1) - to_powers[:, order - 2]
    binomials = np.zeros((size, size))
    binomials[0] = 1.0
    for order in range(1, size):
        binomials[1:, order] = binomials[1:, order - 1] + binomials[:-1, order - 1]
    orders = np.arange(size, dtype=float)
    return to_powers, invert(to_powers), binomials, np.maximum(orders - orders[:, None], 0)


class BoundPolynomial(BoundLinear):
    """Chebyshev polynomials of the first predictor, over the range of the data."""

    has_intercept = True

    def __init__(self, scaling: Scaling, degree: int) -> None:
        self.scaling = scaling
        self.straight = degree <= 1 and len(scaling) == 1
        self.terms = tuple((0, power) for power in range(degree + 1))
        self.names = ("intercept", "slope", *(_raised("x", n) for n in range(2, degree + 1)))[: degree + 1]
        self._to_powers, self._from_powers, self._binomials, self._exponents = _chebyshev(degree + 1)

    def with_scaling(self, scaling: Scaling) -> BoundLinear:
        return BoundPolynomial(scaling, len(self.names) - 1)

    def _substitution(self, shift: float, stretch: float) -> Array:
        """What becomes of the coefficients of powers when x is replaced by shift + stretch · itself."""
        with np.errstate(all="ignore"):
            matrix: Array = self._binomials * shift**self._exponents * stretch ** self._exponents[0, :, None]
        return matrix

    @cached_property
    def parameter_map(self) -> Array:
        centre, half_width = self.scaling[0]
        return self._substitution(-centre / half_width, 1 / half_width) @ self._to_powers

    @cached_property
    def inverse_map(self) -> Array:
        return self._from_powers @ self._substitution(*self.scaling[0])

    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        if scaling == self.scaling:
            return theta
        (centre, half_width), (old_centre, old_half_width) = self.scaling[0], scaling[0]
        change = self._substitution((centre - old_centre) / old_half_width, half_width / old_half_width)
        return theta @ (self._from_powers @ change @ self._to_powers).T

    def basis(self, x: Predictors) -> Array:
        centre, half_width = self.scaling[0]
        rows = np.empty((len(self.names), len(x[0])))
        rows[0] = 1.0
        if len(rows) > 1:
            twice = (x[0] - centre) * (2 / half_width)
            np.multiply(twice, 0.5, out=rows[1])
            for order in range(2, len(rows)):
                row = np.multiply(twice, rows[order - 1], out=rows[order])
                row -= rows[order - 2]
        return rows

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        """Return the values and slopes by Clenshaw's recurrence and its derivative."""
        centre, half_width = self.scaling[0]
        unit = (x[0] - centre) / half_width
        last = before = slope = slope_before = np.zeros(())
        for order in range(len(self.names) - 1, 0, -1):
            slope, slope_before = 2 * (last + unit * slope) - slope_before, slope
            last, before = theta[..., order, None] + 2 * unit * last - before, last
        return theta[..., :1] + unit * last - before, (last + unit * slope - slope_before) / half_width

    def twofold_basis(self, x: Predictors) -> DoubleDouble:
        unit = self._twofold_unit(x, 0)
        rows, twice = [DoubleDouble.of(np.ones(len(x[0]))), unit], unit + unit
        while len(rows) < len(self.names):
            rows.append(twice * rows[-1] - rows[-2])
        return DoubleDouble.stack(rows[: len(self.names)])

    def exact_parameters(self, theta: Sequence[Fraction]) -> list[Fraction]:
        centre, half_width = map(Fraction, self.scaling[0])
        powers = [
            sum(int(count) * value for count, value in zip(row, theta, strict=True) if count)
            / half_width**order
            for order, row in enumerate(self._to_powers)
        ]
        for lowest in range(len(powers) - 1):
            for order in range(len(powers) - 2, lowest - 1, -1):
                powers[order] -= centre * powers[order + 1]
        return powers
