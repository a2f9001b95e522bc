"""What every curve offers. Curves know nothing of noise."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from likeline.stats.base.dataset import Array, Dataset, Predictors
from likeline.stats.base.failure import Failure

# The centre and half-width of each predictor that a form's coordinates are measured against.
Scaling = tuple[tuple[float, float], ...]


class BoundCurve(ABC):
    """A curve bound to data, in well-conditioned coordinates θ.

    The parameters that people read are a linear map of θ. Computing in θ is what lets x sit near
    1e12, or a polynomial have degree 15, without losing digits.
    """

    names: tuple[str, ...]  # of the free parameters, in reporting order
    scaling: Scaling
    linear: bool  # values(θ) is jacobian · θ
    takes_link: bool  # False where the curve is the mean itself
    straight: bool = False  # one predictor, and values that are linear in it
    has_intercept: bool = False  # θ₀ and the first parameter both add a constant
    through_origin: bool = False
    start: Array | None = None  # a θ to descend from, in place of any search

    @property
    def parameter_map(self) -> Array:
        """∂parameters/∂θ, of shape (p, p)."""
        return self.to_parameters(np.eye(len(self.names))).T

    @property
    def inverse_map(self) -> Array:
        """∂θ/∂parameters."""
        return self.from_parameters(np.eye(len(self.names))).T

    def flat(self, level: float) -> Array:
        """Return the θ of a linear curve's level line; of the x axis, for one without an intercept."""
        theta = np.zeros(len(self.names))
        theta[0] = level * self.has_intercept
        return theta

    def raw_design(self, x: Predictors) -> Array:
        """The textbook X of a linear form, of shape (n, p): values are X · parameters."""
        return self.jacobian(np.zeros(len(self.names)), x) @ self.inverse_map

    @abstractmethod
    def values(self, theta: Array, x: Predictors) -> Array:
        """The curve at x, for θ of shape (p,) or (k, p): shape (n,) or (k, n). NaN outside its domain."""

    @abstractmethod
    def jacobian(self, theta: Array, x: Predictors) -> Array:
        """∂values/∂θ, of shape (n, p)."""

    def linearise(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        """Return the values (n,) and ∂values/∂θ (p, n) together."""
        return self.values(theta, x), self.jacobian(theta, x).T

    def stacked(self, theta: Array, x: Predictors) -> Array:
        """Return ∂values/∂θ above a last row of values, in new memory: (p + 1, n) or (p + 1, k, n)."""
        if theta.ndim > 1:
            return np.stack([self.stacked(one, x) for one in theta], axis=1)
        values, slopes = self.linearise(theta, x)
        return np.concatenate([slopes, values[None]])

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        """Return the values and their slope in the first predictor, each (n,), or (k, n) for θ (k, p).

        With k curves, x may be (k, n) as well. By default the slope is a central difference.
        """
        if x[0].ndim > 1:
            curves = zip(theta, *np.broadcast_arrays(*x), strict=True)
            pairs = [self.tangent(one, tuple(columns)) for one, *columns in curves]
            return np.array([pair[0] for pair in pairs]), np.array([pair[1] for pair in pairs])
        step = 1e-6 * (self.scaling[0][1] if self.scaling else np.abs(x[0]) + 1e-100)
        ahead, behind = x[0] + step, x[0] - step
        rise = self.values(theta, (ahead, *x[1:])) - self.values(theta, (behind, *x[1:]))
        return self.values(theta, x), rise / (ahead - behind)

    @abstractmethod
    def to_parameters(self, theta: Array) -> Array:
        """The parameters as people read them, for θ of shape (p,) or (k, p)."""

    @abstractmethod
    def from_parameters(self, parameters: Array) -> Array:
        """The inverse of `to_parameters`."""

    @abstractmethod
    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        """This form's θ for the same curve given in another frame."""

    @abstractmethod
    def text(self, values: Sequence[str], x_names: Sequence[str]) -> str:
        """The right-hand side with these texts in place of the parameters: `2.2 + 0.6x`."""

    @abstractmethod
    def latex(self, values: Sequence[str] | None, x_names: Sequence[str]) -> str:
        """The same in LaTeX, from LaTeX pieces; with no values, the parameters' own symbols."""


class Curve(ABC):
    """A family of functions. Immutable, and equal when their specs are."""

    spec: str  # as `--model` takes it
    title: str

    @abstractmethod
    def bind(self, data: Dataset, held: Mapping[str, float]) -> BoundCurve | Failure:
        """The form for this data, with `held` parameters as constants. An empty sample is allowed."""
