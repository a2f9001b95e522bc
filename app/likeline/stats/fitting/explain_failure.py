"""Why a formula has no fit, where the data shows a plainer cause than the solver's failure."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.curves.grouped import GroupedCurve, common_name
from likeline.stats.curves.named import origin_near, shifted_x
from likeline.stats.expression.autodiff import OPERATIONS, Tape
from likeline.stats.expression.printer import as_text
from likeline.stats.expression.tree import Node
from likeline.stats.fitting.result import Fit
from likeline.stats.model.model import Model, parameters_from
from likeline.text.numbers import number_text
from likeline.text.words import plural

Mask = NDArray[np.bool_]
_MOST_TRIED = 200  # rows


def plainer_cause(
    data: Dataset, model: Model, fit: Callable[[Dataset, Model], Fit | Failure]
) -> Failure | None:
    """Return a failure that names undefined rows or an x far from zero, or None if neither is the cause."""
    curve = model.curve.bind(data, model.fixed)
    if isinstance(model.curve, GroupedCurve) and not isinstance(curve, Failure):
        return _failing_group(data, replace(model, curve=model.curve.member), fit)
    if not isinstance(curve, BoundFormula):
        return None
    if reason := _undefined(curve.tree, data):
        return reason
    if len(data.x) == 1 and (origin := origin_near(data.x[0], spans=3)):
        nearer = replace(data, x=(data.x[0] - origin,))
        if isinstance(fit(nearer, replace(model, parameters=parameters_from({}, model.fixed))), Fit):
            return Failure(
                f"The values of {data.x_names[0]} lie too far from zero for this formula. "
                f"Shift them: write {shifted_x(origin)} in place of x."
            )
    return None


def _failing_group(
    data: Dataset, model: Model, fit: Callable[[Dataset, Model], Fit | Failure]
) -> Failure | None:
    """Return the failure of the first group that has no fit by itself, under that group's name."""
    common = tuple(one for one in model.parameters if common_name(one.name, data.groups) == one.name)
    model = replace(model, parameters=common)
    for code, label in enumerate(data.groups):
        own = data.pooled().take(np.flatnonzero(data.codes == code))
        if isinstance(found := fit(own, model), Failure) and found.vague:
            cause = plainer_cause(own, model, fit)
            advice = "" if cause else " Sharing or bounding a parameter may help."
            return replace(
                cause or found, text=f"The group “{label}” has no fit. {(cause or found).text}{advice}"
            )
    return None


def _undefined(tree: Node, data: Dataset) -> Failure | None:
    """Return a failure that names the rows at which no values of the parameters can help, if any."""
    suspects: list[tuple[Mask, str]] = []
    _fixed_values(tree, data, suspects)
    # An infinity on the way can still give a value, as in exp(-a/x) at 0, so each suspect is tried.
    names = tuple(tree.parameters)
    rng = np.random.default_rng(0)
    thetas = rng.choice([-1.0, 1.0], (256, len(names))) * 10 ** rng.uniform(-3, 3, (256, len(names)))
    tape = Tape(tree, names)
    for wrong, cause in suspects:
        rows = np.flatnonzero(wrong)[:_MOST_TRIED]
        rows = rows[np.isnan(tape.values(thetas, tuple(column[rows] for column in data.x))).all(axis=0)]
        if len(rows):
            at = f" where {data.x_names[0]} is {number_text(data.x[0][rows[0]])}" * (len(data.x) == 1)
            others = f" So it is in {plural(int(wrong.sum()) - 1, 'other row')}." * (len(rows) > 1)
            return Failure(
                f"Whatever its parameters, the formula is undefined in row {data.line_of(int(rows[0]))}, "
                f"because of {cause}{at}.{others} Leave out such rows, or choose another curve.",
                FailureCode.BAD_VALUE,
            )
    return None


def _fixed_values(node: Node, data: Dataset, suspects: list[tuple[Mask, str]]) -> Array:
    """Return the node's value (n,) where it is the same for all parameters, and NaN elsewhere.

    This is constant propagation, row by row: b·x is 0 where x is 0. Each operation that it finds
    undefined is appended to `suspects`, with its rows and its cause.
    """
    if node.op == "x":
        return data.x[int(node.value)]
    if not node.args:
        return np.broadcast_to(node.value if node.op == "number" else np.nan, len(data))
    arguments = [_fixed_values(argument, data, suspects) for argument in node.args]
    left, right = arguments[0], arguments[-1]
    values = np.array(OPERATIONS[node.op](*arguments))  # NumPy knows that NaN⁰ and 1^NaN are 1
    wrong = ~np.isfinite(values) & ~np.isnan(left) & ~np.isnan(right)
    cause = as_text(node, {leaf.name: leaf.name for leaf in node.walk()})
    if node.op == "*":
        values[(left == 0) | (right == 0)] = 0.0
    elif node.op == "/":
        values[left == 0] = 0.0
        wrong, cause = right == 0, "a division by zero"
    elif node.op == "^" and node.args[1].parameters:
        wrong, cause = (left < 0) & np.isnan(right), "a power of a negative number"
    if wrong.any():
        suspects.append((wrong, cause))
    values[wrong] = np.nan
    return values
