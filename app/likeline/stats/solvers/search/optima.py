"""A formula's least-squares optima, from whatever starting values are given."""

from collections.abc import Mapping

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, SpecError, never_cancel
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.formula import BoundFormula, unknown_parameters
from likeline.stats.expression.tree import number, parameter
from likeline.stats.numerics.levenberg_marquardt import (
    FULL_PRECISION,
    MarquardtResult,
    levenberg_marquardt,
    unit_weights,
)
from likeline.stats.numerics.linalg import EPSILON
from likeline.stats.solvers.search.search import beats, least_squares_optima
from likeline.stats.solvers.search.variable_projection import Projection, Separation


def descend(
    curve: BoundCurve,
    data: Dataset,
    theta: Array,
    iterations: int,
    tolerance: float = FULL_PRECISION,
    damping: float = 1e-3,
    cancel: CancelCheck = never_cancel,
) -> MarquardtResult:
    """Return where Levenberg–Marquardt steps on the weighted SSE lead from one θ, of shape (p,)."""
    weights = unit_weights(data)

    def linearise(thetas: Array) -> tuple[Array, Array, Array]:
        values, jacobian = curve.linearise(thetas[0], data.x)
        return ((data.y - values) * weights)[None], (jacobian * weights)[None], np.array([EPSILON])

    return levenberg_marquardt(linearise, theta[None], iterations, tolerance, damping, cancel)


def find_optima(
    curve: BoundCurve, data: Dataset, given: Mapping[str, float], cancel: CancelCheck
) -> list[Array]:
    """Return distinct least-squares optima, each (p,), best first; none if no descent converged.

    Raises SpecError if `given` names a parameter that the formula lacks.
    """
    if curve.start is not None:
        found = descend(curve, data, curve.start, 200, 1e-9, 1e-30, cancel)
        return list(found.thetas[found.converged])
    assert isinstance(curve, BoundFormula)
    if unknown := unknown_parameters(given, curve.family.parameter_names, "start"):
        raise SpecError(unknown)
    if not curve.names:
        return [np.empty(0)]
    given = {
        name: abs(v) if name in curve.positive else v for name, v in given.items() if name in curve.names
    }
    projected = least_squares_optima(curve.tree, curve.names, data, given, cancel)
    if curve.positive or min(len(given), len(data)) < len(curve.names):
        return projected
    # Plain descent keeps the signs and roles that the start implies; projection copes with worse starts.
    plain = descend(curve, data, np.array([given[name] for name in curve.names]), 500, cancel=cancel)
    if projected:
        rival = descend(curve, data, projected[0], 0)
        if not plain.converged[0] or beats(rival.sse[0], plain.sse[0], rival.rounding[0]):
            return projected
    return list(plain.thetas[plain.converged])


def refit_others(
    curve: BoundCurve, data: Dataset, theta: Array, index: int, cancel: CancelCheck
) -> Array | None:
    """Return θ after variable projection on all coordinates but one; None unless the curve is a formula."""
    if not isinstance(curve, BoundFormula):
        return None
    tree = curve.tree.substitute({parameter(curve.names[index]): number(theta[index])})
    separation, others = (
        Separation(tree, curve.names[:index] + curve.names[index + 1 :]),
        np.delete(theta, index),
    )
    problem, z = Projection(separation, data), others[None, separation.nonlinear]
    if z.size:
        z = levenberg_marquardt(problem.linearise, z, 100, 1e-7, cancel=cancel).thetas
    return np.insert(separation.as_typed(problem.thetas(z), others)[0], index, theta[index])
