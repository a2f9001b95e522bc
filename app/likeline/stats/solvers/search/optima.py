"""A formula's least-squares optima, from whatever starting values are given."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, SpecError, never_cancel
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.formula import BoundFormula, unknown_parameters
from likeline.stats.model.design import Design
from likeline.stats.numerics.levenberg_marquardt import (
    FULL_PRECISION,
    MarquardtResult,
    levenberg_marquardt,
    unit_weights,
)
from likeline.stats.numerics.linalg import EPSILON
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.search.descent import descend_quickly, is_beyond_doubt
from likeline.stats.solvers.search.peaks import peak_starts
from likeline.stats.solvers.search.search import beats, least_squares_optima
from likeline.stats.solvers.search.variable_projection import ProjectedProblem, separated

_JUDGED_POINTS = 4000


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


def _usable(curve: BoundFormula, given: Mapping[str, float]) -> dict[str, float]:
    return {name: abs(v) if name in curve.positive else v for name, v in given.items() if name in curve.names}


def started_optimum(
    design: Design, given: Mapping[str, float], moments: Moments, cancel: CancelCheck
) -> QRFactor | None:
    """Return the sums at the optimum near a formula's full start; None leaves the fit to `find_optima`.

    A descent that leaves anything but noise may have been trapped, so variable projection gets a try too.
    """
    curve = design.curve
    if not isinstance(curve, BoundFormula) or curve.start is not None or len(design) < len(curve.names):
        return None
    if not set(curve.names) <= given.keys() <= set(curve.family.parameter_names):
        return None
    given, rounding = _usable(curve, given), moments.rounding(curve.scaling)
    start, separation = np.array([given[name] for name in curve.names], float), separated(curve)
    sums = descend_quickly(design, start, rounding, cancel)
    if sums is not None and (turned := with_signs_of(start, sums.origin, design)) is not sums.origin:
        sums = descend_quickly(design, turned, rounding, cancel)
    if sums is None or (curve.positive and not _has_usual_signs(curve, sums.origin)):
        return None
    if curve.positive:
        sums = replace(sums, origin=separation.wrapped(sums.origin))
    if is_beyond_doubt(design, sums, moments, separation.amplitudes):
        return sums
    few = design.thinned(_JUDGED_POINTS)
    ours = sums if few is design else descend_quickly(few, sums.origin, rounding, cancel)
    if ours is None:
        return None
    misses = (
        few.residuals(theta) for theta in least_squares_optima(curve, few.data, given, cancel, glance=False)
    )
    return None if any(beats(float(each @ each), ours.at_origin, rounding) for each in misses) else sums


def with_signs_of(start: Array, theta: Array, design: Design) -> Array:
    """Return θ with the start's sign back on each parameter, such as a width, whose sign changes nothing."""
    for index in (start * theta < 0).nonzero()[0]:
        turned = theta.copy()
        turned[index] *= -1
        few = design.thinned(_JUDGED_POINTS)
        if np.array_equal(few.eta(turned), few.eta(theta)):
            theta = turned
    return theta


def _has_usual_signs(curve: BoundFormula, theta: Array) -> bool:
    positive = (value > 0 for name, value in zip(curve.names, theta, strict=True) if name in curve.positive)
    return all(positive) and separated(curve).has_positive_waves(theta)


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
    given = _usable(curve, given)
    for start in peak_starts(curve, data, given, cancel):
        if (found := descend(curve, data, start, 200, cancel=cancel)).converged[0]:
            return [
                np.where(
                    [name in curve.positive for name in curve.names], np.abs(found.thetas[0]), found.thetas[0]
                )
            ]
    projected = least_squares_optima(curve, data, given, cancel, glance=len(given) < len(curve.names))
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
    separation = separated(curve, curve.names[index])
    problem, z, held = (
        ProjectedProblem(separation, data),
        theta[None, separation.nonlinear],
        separation.nonlinear.index(index),
    )

    def linearise(free: Array) -> tuple[Array, Array, Array]:
        residuals, jacobian, rounding = problem.linearise(np.insert(free, held, theta[index], axis=1))
        return residuals, np.delete(jacobian, held, axis=1), rounding

    if z.size > 1:
        free = levenberg_marquardt(linearise, np.delete(z, held, axis=1), 100, 1e-6, cancel=cancel).thetas
        z = np.insert(free, held, theta[index], axis=1)
    return np.asarray(separation.as_typed(problem.thetas(z), theta)[0])
