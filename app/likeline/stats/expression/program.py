"""Array operations in a straight line: each recorded once, and run with as little memory as they need."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from likeline.stats.base.dataset import Array, Predictors

Operation = Callable[..., Any]

# On single numbers these take a tenth of a ufunc's time.
_ON_NUMBERS: dict[Operation, Operation] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.divide: operator.truediv,
    np.negative: operator.neg,
}


class Recorder:
    """Gives each distinct value a slot. The first `count` slots are the parameters."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.initial: list[Any] = [None] * count
        self.depends_on = [frozenset([slot]) for slot in range(count)]  # which parameters
        self.with_x: set[int] = set()
        self.variables: dict[int, int] = {}  # the slot of each predictor
        self.steps: dict[int, tuple[Operation, tuple[int, ...]]] = {}
        self._slots: dict[object, int] = {}

    def _slot(self, key: object, value: float = 0.0, operands: tuple[int, ...] = ()) -> int:
        if key not in self._slots:
            self._slots[key] = len(self.initial)
            self.initial.append(np.float64(value))
            self.depends_on.append(frozenset().union(*(self.depends_on[operand] for operand in operands)))
        return self._slots[key]

    def constant(self, value: float) -> int:
        """Return the slot of a number."""
        return self._slot(("number", value), value)

    def variable(self, index: int) -> int:
        """Return the slot of a predictor."""
        slot = self.variables[index] = self._slot(("x", index))
        self.with_x.add(slot)
        return slot

    def apply(self, operation: Operation, *operands: int) -> int:
        """Return the slot of an operation's result."""
        slot = self._slot((operation, operands), operands=operands)
        self.steps[slot] = operation, operands
        if not self.with_x.isdisjoint(operands):
            self.with_x.add(slot)
        return slot


class Program:
    """The recorded steps that some results need. Each overwrites an operand that is spent, where it can."""

    def __init__(self, recorder: Recorder, results: Sequence[int]) -> None:
        self._count, self._initial = recorder.count, recorder.initial.copy()
        self._variables, self._rows = list(recorder.variables.items()), len(results)
        last_read: dict[int, int] = dict.fromkeys(results, -1)
        for slot, (_, operands) in reversed(recorder.steps.items()):
            for operand in operands if slot in last_read else ():
                last_read.setdefault(operand, slot)
        needed = [slot for slot in recorder.steps if slot in last_read]
        full = {slot for slot in needed if slot in recorder.with_x and recorder.depends_on[slot]}
        rows = dict(
            enumerate(results, len(self._initial))
        )  # the slots of the results' rows, and their sources
        self._steps: list[tuple[int, Operation, Callable[[list[Any]], Any]]] = []
        spare: list[int] = []
        for slot in needed:
            operation, operands = recorder.steps[slot]
            spare += [one for one in dict.fromkeys(operands) if one in full and last_read[one] == slot]
            if slot not in recorder.with_x:
                operation = _ON_NUMBERS.get(operation, operation)
            elif slot in full and isinstance(operation, np.ufunc) and (slot in results or spare):
                out = len(self._initial) + results.index(slot) if slot in results else spare.pop()
                operands += (out,)
                rows.pop(out, None)
            self._add(slot, operation, operands)
        for row, slot in rows.items():
            self._add(row, _copy, (slot, row))

    def _add(self, slot: int, operation: Operation, operands: tuple[int, ...]) -> None:
        places = operands if len(operands) > 1 else (slice(operands[0], operands[0] + 1),)
        self._steps.append((slot, operation, operator.itemgetter(*places)))

    def run(self, theta: Array, x: Predictors) -> Array:
        """Return the r results: shape (r, n) for θ of shape (p,), or (r, k, n) for (k, p)."""
        results = np.empty((self._rows, *theta.shape[:-1], x[0].shape[-1]))
        # Indexing is quicker than iterating over a small array.
        slots = self._initial + [results[row] for row in range(self._rows)]
        values = theta if theta.ndim == 1 else theta.T[:, :, None]
        for slot in range(self._count):
            slots[slot] = values[slot]
        for index, slot in self._variables:
            slots[slot] = x[index]
        for slot, operation, operands in self._steps:
            slots[slot] = operation(*operands(slots))
        return results


def _copy(value: Array, row: Array) -> None:
    row[...] = value
