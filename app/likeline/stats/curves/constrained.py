"""A form confined to a flat subspace of its coordinates: how parameters are held."""

from collections.abc import Mapping, Sequence

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.curves.base import BoundCurve, Scaling
from likeline.stats.curves.linear import BoundLinear
from likeline.text.numbers import number_text


def free_directions(rows: Array) -> Array:
    """Return an orthonormal basis, (p, p − q), of the moves that leave rows · θ alone, for rows (q, p)."""
    units = rows / np.abs(rows).max(axis=1, keepdims=True)
    return np.linalg.qr(units.T, mode="complete")[0][:, len(rows) :]


class ConstrainedCurve(BoundCurve):
    """The parent's curve at base + directions · θ. `held` maps a parent's index to its fixed value."""

    linear = False  # the base adds an offset

    def __init__(self, parent: BoundCurve, base: Array, directions: Array, held: Mapping[int, float]) -> None:
        self._parent, self._base, self._directions, self._held = parent, base, directions, held
        self._free = [index for index in range(len(parent.names)) if index not in held]
        self.names = tuple(parent.names[index] for index in self._free)
        self.scaling, self.takes_link, self.straight = parent.scaling, parent.takes_link, parent.straight

    @staticmethod
    def holding(parent: BoundCurve, held: Mapping[int, float]) -> "ConstrainedCurve":
        rows = parent.parameter_map[list(held)]
        sizes = np.abs(rows).max(axis=1)
        base = np.linalg.lstsq(rows / sizes[:, None], np.array(list(held.values())) / sizes)[0]
        return ConstrainedCurve(parent, base, free_directions(rows), held)

    def lift(self, theta: Array) -> Array:
        """The parent's θ."""
        return self._base + theta @ self._directions.T

    @cached_property
    def parameter_map(self) -> Array:
        return self._parent.parameter_map[self._free] @ self._directions

    @cached_property
    def inverse_map(self) -> Array:
        return self._directions.T @ self._parent.inverse_map[:, self._free]

    def values(self, theta: Array, x: Predictors) -> Array:
        return self._parent.values(self.lift(theta), x)

    def jacobian(self, theta: Array, x: Predictors) -> Array:
        return (self._directions.T @ self._parent.jacobian(self.lift(theta), x).T).T

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        return self._parent.tangent(self.lift(theta), x)

    def linearise(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        values, slopes = self._parent.linearise(self.lift(theta), x)
        return values, self._directions.T @ slopes

    def stacked(self, theta: Array, x: Predictors) -> Array:
        stack = self._parent.stacked(self.lift(theta), x)
        return np.asarray(self._onto_directions @ stack.reshape(len(stack), -1)).reshape(-1, *stack.shape[1:])

    @cached_property
    def _onto_directions(self) -> Array:
        """The matrix (q + 1, p + 1) that makes this curve's `stacked` of the parent's."""
        matrix = np.zeros((self._directions.shape[1] + 1, len(self._directions) + 1))
        matrix[:-1, :-1], matrix[-1, -1] = self._directions.T, 1.0
        return matrix

    def to_parameters(self, theta: Array) -> Array:
        return self._parent.to_parameters(self.lift(theta))[..., self._free]

    def from_parameters(self, parameters: Array) -> Array:
        return (parameters - self.to_parameters(np.zeros(len(self.names)))) @ self.inverse_map.T

    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        if scaling == self.scaling:
            return theta
        earlier = ConstrainedCurve.holding(self._with_scaling(scaling), self._held)
        return (self._parent.adopt(earlier.lift(theta), scaling) - self._base) @ self._directions

    def _with_scaling(self, scaling: Scaling) -> BoundCurve:
        assert isinstance(self._parent, BoundLinear)  # other curves hold their own parameters
        return self._parent.with_scaling(scaling)

    def _with_held(self, values: Sequence[str], minus: str) -> list[str]:
        pieces = dict(zip(self._free, values, strict=True))
        pieces |= {index: number_text(value).replace("-", minus) for index, value in self._held.items()}
        return [pieces[index] for index in sorted(pieces)]

    def text(self, values: Sequence[str], x_names: Sequence[str]) -> str:
        return self._parent.text(self._with_held(values, "−"), x_names)

    def latex(self, values: Sequence[str] | None, x_names: Sequence[str]) -> str:
        symbols = [rf"\beta_{{{index + self._parent.through_origin}}}" for index in self._free]
        return self._parent.latex(self._with_held(values or symbols, "-"), x_names)
