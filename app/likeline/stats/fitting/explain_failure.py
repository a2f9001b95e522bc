"""Why a formula has no fit, where the data shows a plainer cause than the solver's failure."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Failure
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.curves.named import origin_near, shifted_x
from likeline.stats.expression.autodiff import Tape
from likeline.stats.expression.printer import as_text
from likeline.stats.expression.tree import Node
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import row_number
from likeline.stats.model.model import Model, parameters_from


def plainer_cause(
    data: Dataset, model: Model, fit: Callable[[Dataset, Model], Fit | Failure]
) -> Failure | None:
    curve = model.curve.bind(data, model.fixed)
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


def _undefined(tree: Node, data: Dataset) -> Failure | None:
    """Names the first row at which no values of the parameters can help."""
    for node in tree.walk():
        needs = {"/": "a division by zero", "^": "a power of a negative number"}
        part = node.args[node.op == "/"] if node.op in needs and node.parameters else node
        if part.parameters or not part.has_x:
            continue
        values = Tape(part, ()).values(np.empty(0), data.x)
        wrong = np.isnan(values)
        what = as_text(part, {leaf.name: leaf.name for leaf in part.walk()})
        if part is not node and not wrong.any():
            wrong = values == 0 if node.op == "/" else (values < 0) & bool(node.args[1].parameters)
            what = needs[node.op]
        if wrong.any():
            row = row_number(data, int(wrong.argmax()))
            return Failure(
                f"The formula is undefined in row {row}, because of {what}. "
                "Leave out such rows, or choose another curve."
            )
    return None
