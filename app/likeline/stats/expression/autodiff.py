"""A formula's values and exact derivatives, by reverse-mode differentiation that is worked out once."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.expression.program import Operation, Program, Recorder
from likeline.stats.expression.tree import FUNCTIONS, Node

OPERATIONS: dict[str, Operation] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "min": lambda u, v: np.minimum(u, v),  # these two ufuncs take no positional `out`
    "max": lambda u, v: np.maximum(u, v),
    "neg": np.negative,
    "square": np.square,
    **{name: function.apply for name, function in FUNCTIONS.items()},
}
_NAMES = {operation: name for name, operation in OPERATIONS.items()}


def _log_of_base(u: Array) -> Array:
    return np.asarray(np.log(u + (u == 0)))  # 0^v is flat in v


def _at_most(u: Array, v: Array) -> Array:
    return np.asarray(u <= v, dtype=float)


def _at_limit(adjoint: Array) -> Array:
    return np.where(np.isnan(adjoint), 0.0, adjoint)


class _Adjoint(NamedTuple):
    """number · small · large: the factors that are free of x are kept apart, so that they cost no pass."""

    number: float = 1.0
    small: int | None = None
    large: int | None = None

    def times(self, number: float) -> "_Adjoint":
        return self._replace(number=self.number * number)


class _Sweep:
    """Records the derivatives of one result, from the result back to its inputs.

    With `at_limits`, 0·∞ counts as 0. It arises where the curve is flat, as in a logistic's far tail.
    """

    def __init__(self, recorder: Recorder, result: int, wanted: Sequence[int], at_limits: bool) -> None:
        self._recorder, self._at_limits, self._adjoints = recorder, at_limits, {result: _Adjoint()}
        steps, live = [step for step in recorder.steps.items() if step[0] <= result], set(wanted)
        for slot, (_, operands) in steps:
            if not live.isdisjoint(operands):
                live.add(slot)
        for slot, (operation, operands) in reversed(steps):
            for side, operand in enumerate(operands if slot in self._adjoints else ()):
                if operand in live:
                    self._add(operand, self._passed(_NAMES[operation], side, slot, *operands))
        self.slots = [self._whole(self._adjoints.get(slot, _Adjoint(0.0))) for slot in wanted]

    def _passed(self, op: str, side: int, f: int, u: int, v: int = -1) -> _Adjoint:
        """Return the adjoint of one argument of f = op(u, v). At a tie, min and max follow u."""
        g, apply, by, constant = self._adjoints[f], self._recorder.apply, self._by, self._recorder.constant
        match op, side:
            case ("+", _) | ("-", 0):
                return g
            case ("-", 1) | ("neg", _):
                return g.times(-1)
            case "*", _:
                return by(g, u if side else v)
            case "/", _:
                return by(by(g.times(-1), f) if side else g, v, np.divide)
            case "square", _:
                return by(g.times(2), u)
            case "exp", _:
                return by(g, f)
            case "^", 0:
                return by(by(g, v), apply(np.power, u, apply(np.subtract, v, constant(1))))
            case "^", 1:
                return by(by(g, f), apply(np.log if self._at_limits else _log_of_base, u))
            case "min" | "max", _:
                first = apply(_at_most, u, v) if op == "min" else apply(_at_most, v, u)
                return by(g, apply(np.subtract, constant(1), first) if side else first)
        return by(g, apply(FUNCTIONS[op].derivative, u, f))

    def _by(self, g: _Adjoint, slot: int, operation: Operation = np.multiply) -> _Adjoint:
        large = self._at_limits or slot in self._recorder.with_x
        if (factor := g.large if large else g.small) is not None:
            slot = self._recorder.apply(operation, factor, slot)
        elif operation is np.divide:
            slot = self._recorder.apply(operation, self._recorder.constant(1), slot)
        return g._replace(large=slot) if large else g._replace(small=slot)

    def _whole(self, g: _Adjoint) -> int:
        """Return the slot of the product."""
        number = self._recorder.constant(g.number)
        first, *others = [slot for slot in (g.small, g.large) if slot is not None] or [number]
        for slot in [number] * (g.number != 1 and first != number) + others:
            first = self._recorder.apply(np.multiply, first, slot)
        return first

    def _add(self, slot: int, g: _Adjoint) -> None:
        apply = self._recorder.apply
        if self._at_limits:
            g = _Adjoint(large=apply(_at_limit, self._whole(g)))
        if other := self._adjoints.get(slot):
            g = self._by(_Adjoint(), apply(np.add, self._whole(other), self._whole(g)))
        self._adjoints[slot] = g


class Tape:
    """Evaluates a tree for θ of shape (p,) or (k, p). Whatever is not finite comes out as NaN."""

    def __init__(self, tree: Node, names: Sequence[str]) -> None:
        self._tree, self._names = tree, tuple(names)
        self._programs: dict[tuple[tuple[int, ...] | None, bool], Program] = {}

    def _record(self, node: Node, recorder: Recorder) -> int:
        if node.op == "parameter":
            return self._names.index(node.name)
        if not node.args:
            return recorder.variable(int(node.value)) if node.op == "x" else recorder.constant(node.value)
        squared = node.op == "^" and node.args[1].literal() == 2
        op, args = ("square", node.args[:1]) if squared else (node.op, node.args)
        return recorder.apply(OPERATIONS[op], *(self._record(arg, recorder) for arg in args))

    def _program(self, wanted: tuple[int, ...] | None, at_limits: bool) -> Program:
        """Return the steps for the derivatives by these parameters, or by x for None, and then the values."""
        if (program := self._programs.get((wanted, at_limits))) is None:
            recorder = Recorder(len(self._names))
            result = self._record(self._tree, recorder)
            sweep = _Sweep(recorder, result, [recorder.variable(0)] if wanted is None else wanted, at_limits)
            program = self._programs[wanted, at_limits] = Program(recorder, [*sweep.slots, result])
        return program

    @np.errstate(all="ignore")
    def stacked(self, theta: Array, x: Predictors, wanted: tuple[int, ...] | None) -> Array:
        """Return the derivatives by the wanted parameters above a last row of values: (wanted + 1, …, n)."""
        stack = self._program(wanted, False).run(theta, x)
        if not math.isfinite(np.vdot(stack, stack)):
            undefined = ~np.isfinite(stack[-1])
            if not (np.isfinite(stack[:-1]) | undefined).all():
                stack = self._program(wanted, True).run(theta, x)
            np.copyto(stack, np.nan, where=undefined)
        return stack

    def values(self, theta: Array, x: Predictors) -> Array:
        """Return the values, of shape (n,) or (k, n)."""
        return np.asarray(self.stacked(theta, x, ())[0])

    def linearise(self, theta: Array, x: Predictors, wanted: Sequence[int]) -> tuple[Array, Array]:
        """Return the values (…, n) and their derivatives by the wanted parameters (…, wanted, n)."""
        stack = self.stacked(theta, x, tuple(wanted))
        return stack[-1], stack[:-1].swapaxes(0, -2)

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        """Return the values (…, n) and their derivatives by the first predictor, which may be (…, n) too."""
        slopes, values = self.stacked(theta, x, None)
        return values, slopes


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
