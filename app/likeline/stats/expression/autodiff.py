"""A formula as a flat list of array operations, with exact derivatives by reverse-mode differentiation."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.expression.tree import FUNCTIONS, Node

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "min": np.minimum,
    "max": np.maximum,
    "neg": np.negative,
    "square": np.square,
    **{name: function.apply for name, function in FUNCTIONS.items()},
}


def _chain_rule(derivative: Callable[[Array, Array], Array]) -> Callable[..., Any]:
    return lambda g, f, u: g * derivative(u, f)


# The adjoint of each argument u, v, from the adjoint g of the result f. At a tie, min and max follow u.
_ADJOINT_RULES: dict[str, tuple[Callable[..., Any], ...]] = {
    "+": (lambda g, f, u, v: g, lambda g, f, u, v: g),
    "-": (lambda g, f, u, v: g, lambda g, f, u, v: -g),
    "*": (lambda g, f, u, v: g * v, lambda g, f, u, v: g * u),
    "/": (lambda g, f, u, v: g / v, lambda g, f, u, v: g * f / -v),
    "^": (lambda g, f, u, v: g * v * np.power(u, v - 1), lambda g, f, u, v: g * f * np.log(u)),
    "min": (lambda g, f, u, v: g * (u <= v), lambda g, f, u, v: g * (u > v)),
    "max": (lambda g, f, u, v: g * (u >= v), lambda g, f, u, v: g * (u < v)),
    "neg": (lambda g, f, u: -g,),
    "square": (lambda g, f, u: 2 * g * u,),
    **{name: (_chain_rule(function.derivative),) for name, function in FUNCTIONS.items()},
}


class Tape:
    """Evaluates a tree for θ of shape (p,) or (k, p). Whatever is not finite comes out as NaN."""

    def __init__(self, tree: Node, names: Sequence[str]) -> None:
        self._count = len(names)
        self._slots: dict[object, int] = {name: slot for slot, name in enumerate(names)}
        self._initial: list[Any] = [None] * len(names)
        self._depends_on = [frozenset([slot]) for slot in range(len(names))]
        self._variables: list[tuple[int, int]] = []
        self._steps: list[tuple[int, str, tuple[int, ...]]] = []
        self._with_x: set[int] = set()
        self._result = self._record(tree)
        self._reusable = self._reusable_buffers()

    def __len__(self) -> int:
        return len(self._steps)

    def _record(self, node: Node) -> int:
        if node.op == "parameter":
            return self._slots[node.name]
        squared = node.op == "^" and node.args[1].literal() == 2
        op, args = ("square", node.args[:1]) if squared else (node.op, node.args)
        operands = tuple(map(self._record, args))
        key = (op, operands, node.value)
        if key not in self._slots:
            slot = self._slots[key] = len(self._initial)
            self._initial.append(np.float64(node.value))
            self._depends_on.append(frozenset().union(*(self._depends_on[operand] for operand in operands)))
            if node.has_x:
                self._with_x.add(slot)
            if op == "x":
                self._variables.append((slot, int(node.value)))
            elif operands:
                self._steps.append((slot, op, operands))
        return self._slots[key]

    def _reusable_buffers(self) -> dict[int, int]:
        """Return, for each step, a full-sized operand that no later step reads, if it has one."""
        last_read = {operand: slot for slot, _, operands in self._steps for operand in operands}
        full = [slot for slot, _, _ in self._steps if self._depends_on[slot] and slot in self._with_x]
        return {last_read[slot]: slot for slot in full if slot in last_read}

    def _forward(self, theta: Array, x: Predictors, overwrite: Mapping[int, int]) -> tuple[Array, list[Any]]:
        slots = self._initial.copy()
        slots[: self._count] = theta if theta.ndim == 1 else theta.T[:, :, None]
        for slot, index in self._variables:
            slots[slot] = x[index]
        for slot, op, operands in self._steps:
            out = slots[overwrite[slot]] if slot in overwrite else None
            slots[slot] = OPERATIONS[op](*[slots[operand] for operand in operands], out=out)
        values = slots[self._result]
        if not overwrite:
            values = np.empty((*theta.shape[:-1], x[0].shape[-1]))
            values[...] = slots[self._result]
        values[np.isinf(values)] = np.nan
        return values, slots

    def values(self, theta: Array, x: Predictors) -> Array:
        """Return the values, of shape (n,) or (k, n)."""
        with np.errstate(all="ignore"):
            # For many θ, fresh memory for each step would cost more than the arithmetic.
            return self._forward(theta, x, self._reusable)[0]

    def linearise(self, theta: Array, x: Predictors, wanted: Sequence[int]) -> tuple[Array, Array]:
        """Return the values (…, n) and their derivatives by the wanted parameters (…, wanted, n)."""
        with np.errstate(all="ignore"):
            values, slots = self._forward(theta, x, {})
            jacobian = np.empty((*values.shape[:-1], len(wanted), values.shape[-1]))
            self._backward(slots, wanted, jacobian, at_limits=False)
            if np.isnan(jacobian.sum()):
                self._backward(slots, wanted, jacobian, at_limits=True)
                np.copyto(jacobian, np.nan, where=np.isnan(values)[..., None, :])
        return values, jacobian

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        """Return the values (…, n) and their derivatives by the first predictor, which may be (…, n) too."""
        with np.errstate(all="ignore"):
            values, slots = self._forward(theta, x, {})
            slopes = np.empty((*values.shape[:-1], 1, values.shape[-1]))
            wanted = [slot for slot, index in self._variables if not index] or [-1]
            self._backward(slots, wanted, slopes, at_limits=False, by_x=True)
            if np.isnan(slopes.sum()):
                self._backward(slots, wanted, slopes, at_limits=True, by_x=True)
        return values, slopes[..., 0, :]

    def _backward(
        self, slots: list[Any], wanted: Sequence[int], jacobian: Array, at_limits: bool, by_x: bool = False
    ) -> None:
        adjoints: dict[int, Any] = {self._result: 1.0}
        for slot, op, operands in reversed(self._steps):
            if slot not in adjoints:
                continue
            arguments = (adjoints.pop(slot), slots[slot], *[slots[operand] for operand in operands])
            for operand, rule in zip(operands, _ADJOINT_RULES[op], strict=True):
                if operand not in self._with_x if by_x else self._depends_on[operand].isdisjoint(wanted):
                    continue
                adjoint = rule(*arguments)
                if at_limits:
                    # 0·∞ arises where the curve is flat in the parameter: x^b at 0, a logistic's far tail.
                    adjoint = np.where(np.isnan(adjoint), 0.0, adjoint)
                adjoints[operand] = adjoints[operand] + adjoint if operand in adjoints else adjoint
        for row, slot in enumerate(wanted):
            jacobian[..., row, :] = adjoints.get(slot, 0.0)


def differentiate(tree: Node, values: Mapping[str, Array | float]) -> tuple[Array, dict[str, Array]]:
    """Return the value of an expression, and its partial derivative by each name that it uses.

    The names' values are broadcast together, and every result has their shape: columns give columns.
    """
    names = tuple(tree.parameters)
    shape = np.broadcast_shapes(*map(np.shape, values.values()))
    theta = np.empty((len(names), *shape))
    for row, name in enumerate(names):
        theta[row] = values[name]
    points = theta.reshape(len(names), math.prod(shape)).T
    result, jacobian = Tape(tree, names).linearise(points, (np.zeros(1),), range(len(names)))
    return result.reshape(shape), {name: jacobian[:, row].reshape(shape) for row, name in enumerate(names)}
