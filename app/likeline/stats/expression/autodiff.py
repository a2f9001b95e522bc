"""A formula as a flat list of array operations, with exact derivatives by a backward pass."""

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
    "neg": np.negative,
    "square": np.square,
    **{name: function.apply for name, function in FUNCTIONS.items()},
}


def _chain(slope: Callable[[Array, Array], Array]) -> Callable[..., Any]:
    return lambda g, f, u: g * slope(u, f)


# For each argument u, v: what reaches it of the derivative g with respect to the result f.
_BACKWARD: dict[str, tuple[Callable[..., Any], ...]] = {
    "+": (lambda g, f, u, v: g, lambda g, f, u, v: g),
    "-": (lambda g, f, u, v: g, lambda g, f, u, v: -g),
    "*": (lambda g, f, u, v: g * v, lambda g, f, u, v: g * u),
    "/": (lambda g, f, u, v: g / v, lambda g, f, u, v: g * f / -v),
    "^": (lambda g, f, u, v: g * v * np.power(u, v - 1), lambda g, f, u, v: g * f * np.log(u)),
    "neg": (lambda g, f, u: -g,),
    "square": (lambda g, f, u: 2 * g * u,),
    **{name: (_chain(function.slope),) for name, function in FUNCTIONS.items()},
}


class Tape:
    """Evaluates a tree for θ of shape (p,) or (k, p). Whatever is not finite comes out as NaN."""

    def __init__(self, tree: Node, names: Sequence[str]) -> None:
        self._count = len(names)
        self._slots: dict[object, int] = {name: slot for slot, name in enumerate(names)}
        self._initial: list[Any] = [None] * len(names)
        self._needs = [frozenset([slot]) for slot in range(len(names))]
        self._variables: list[tuple[int, int]] = []
        self._steps: list[tuple[int, str, tuple[int, ...]]] = []
        self._with_x: set[int] = set()
        self._result = self._record(tree)
        self._spare = self._spare_operands()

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
            self._needs.append(frozenset().union(*(self._needs[operand] for operand in operands)))
            if node.has_x:
                self._with_x.add(slot)
            if op == "x":
                self._variables.append((slot, int(node.value)))
            elif operands:
                self._steps.append((slot, op, operands))
        return self._slots[key]

    def _spare_operands(self) -> dict[int, int]:
        """For each step, a full-sized operand that no later step reads, if it has one."""
        last_read = {operand: slot for slot, _, operands in self._steps for operand in operands}
        full = [slot for slot, _, _ in self._steps if self._needs[slot] and slot in self._with_x]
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
            values = np.empty((*theta.shape[:-1], len(x[0])))
            values[...] = slots[self._result]
        values[np.isinf(values)] = np.nan
        return values, slots

    def values(self, theta: Array, x: Predictors) -> Array:
        with np.errstate(all="ignore"):
            # For many θ, fresh memory for each step would cost more than the arithmetic.
            return self._forward(theta, x, self._spare)[0]

    def linearise(self, theta: Array, x: Predictors, wanted: Sequence[int]) -> tuple[Array, Array]:
        """The values, and their derivatives by the wanted parameters, of shape (…, wanted, n)."""
        with np.errstate(all="ignore"):
            values, slots = self._forward(theta, x, {})
            slopes = np.empty((*values.shape[:-1], len(wanted), values.shape[-1]))
            self._backward(slots, wanted, slopes, at_limits=False)
            if np.isnan(slopes.sum()):
                self._backward(slots, wanted, slopes, at_limits=True)
                np.copyto(slopes, np.nan, where=np.isnan(values)[..., None, :])
        return values, slopes

    def _backward(self, slots: list[Any], wanted: Sequence[int], slopes: Array, at_limits: bool) -> None:
        reaching: dict[int, Any] = {self._result: 1.0}
        for slot, op, operands in reversed(self._steps):
            if slot not in reaching:
                continue
            arguments = (reaching.pop(slot), slots[slot], *[slots[operand] for operand in operands])
            for operand, rule in zip(operands, _BACKWARD[op], strict=True):
                if self._needs[operand].isdisjoint(wanted):
                    continue
                share = rule(*arguments)
                if at_limits:
                    # 0·∞ arises where the curve is flat in the parameter: x^b at 0, a logistic's far tail.
                    share = np.where(np.isnan(share), 0.0, share)
                reaching[operand] = reaching[operand] + share if operand in reaching else share
        for row, slot in enumerate(wanted):
            slopes[..., row, :] = reaching.get(slot, 0.0)
