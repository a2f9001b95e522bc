"""The least-squares route: the fit under Gaussian noise, and otherwise a contrast and a first start."""

from collections.abc import Mapping

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure, SpecError
from likeline.stats.curves.grouped import BoundGroups
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import (
    NO_OPTIMUM,
    OUT_OF_RANGE,
    out_of_range,
    unusable_model,
)
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.model.model import Model
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.qr import least_squares, reduce
from likeline.stats.solvers.reference import LeastSquaresReference, keeps_plain_sums
from likeline.stats.solvers.refinement import refine


def optima_of(design: Design, given: Mapping[str, float], cancel: CancelCheck) -> list[Array]:
    """Return the optima, each (p,) and best first, of a curve that is not linear in θ."""
    curve = design.curve
    if curve.takes_link and curve.start is None:  # linear, but for the offset of a held parameter
        sums = least_squares(design, np.zeros(len(curve.names)), cancel)
        return [] if sums is None else [sums.origin]
    # These load the formula language.
    from likeline.stats.curves.formula import BoundFormula
    from likeline.stats.solvers.search.groups import group_optima
    from likeline.stats.solvers.search.optima import find_optima

    if isinstance(curve, BoundGroups) and curve.start is None:
        return group_optima(curve, design.data, given, cancel)
    optima = find_optima(curve, design.data, given, cancel)
    return (
        [curve.conventional(theta, given) for theta in optima] if isinstance(curve, BoundFormula) else optima
    )


def _from_starts(
    design: Design, given: Mapping[str, float], moments: Moments, cancel: CancelCheck
) -> QRFactor | None:
    if design.curve.takes_link or not given:
        return None
    from likeline.stats.solvers.search.optima import started_optimum  # loads the formula language

    return started_optimum(design, given, moments, cancel)


def linearised_at(
    theta: Array, design: Design, cancel: CancelCheck, moments: Moments | None = None
) -> LeastSquaresReference | Failure:
    """Return the sums about any θ, which are all that a likelihood fit needs of least squares."""
    weighted = reduce(design, theta, cancel)
    plain = reduce(design.unweighted(), theta, cancel) if keeps_plain_sums(design) else weighted
    if plain is None or weighted is None:
        return NO_OPTIMUM
    return LeastSquaresReference(
        design, moments or Moments.of(design, cancel), plain, weighted, at_optimum=False
    )


def least_squares_reference(
    data: Dataset, model: Model, previous: Fit | None, cancel: CancelCheck
) -> LeastSquaresReference | Failure:
    """Return the least-squares fit, weighted by any error bars: by QR, by a search or from a warm start."""
    curve = model.curve.bind(data, model.fixed)
    if isinstance(curve, Failure):
        return curve
    if reason := unusable_model(data, model, curve):
        return reason
    if previous and not previous.reference.at_optimum:
        return linearised_at(
            curve.adopt(previous.best.theta, previous.curve.scaling), Design(data, curve), cancel
        )
    design = Design(data, curve)
    moments = Moments.of(design, cancel)
    if out_of_range(moments, curve):
        return OUT_OF_RANGE
    if curve.linear:
        return _linear_reference(design, moments, cancel, quick=previous is not None)
    local_optima: list[Array] = []
    if previous:
        start = curve.adopt(previous.weighted.origin, previous.curve.scaling)
        weighted = least_squares(design, start, cancel, tolerance=1e-6 / len(data), steps=8)
    elif (weighted := _from_starts(design, model.starts, moments, cancel)) is None:
        try:
            local_optima = optima_of(design, model.starts, cancel)
        except SpecError as error:
            return Failure(str(error))
        weighted = reduce(design, local_optima[0], cancel) if local_optima else None
    if weighted is None:
        return NO_OPTIMUM
    return LeastSquaresReference(
        design,
        moments,
        weighted,
        weighted,
        provisional=previous is not None,
        local_optima=tuple(local_optima[1:3]),
    )


def _linear_reference(
    design: Design, moments: Moments, cancel: CancelCheck, *, quick: bool
) -> LeastSquaresReference | Failure:
    flat, unweighted = design.curve.flat(moments.mean), design.unweighted()
    weighted = least_squares(design, flat, cancel)
    plain = weighted if unweighted is design else least_squares(unweighted, flat, cancel)
    if plain is None or weighted is None:
        return OUT_OF_RANGE
    # Residuals far smaller than y are lost to rounding, so then even a frame of a drag is refined.
    if quick and (weighted.floor > 1e-14 * moments.variation or len(design) > BLOCK):
        return LeastSquaresReference(design, moments, plain, weighted, provisional=weighted.condition > 1e5)
    return LeastSquaresReference(design, moments, plain, weighted, refine(design, weighted, cancel))
