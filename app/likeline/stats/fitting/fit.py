"""A sample and a model in; a fit, or the reason that there is none, out."""

from dataclasses import replace
from functools import partial

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode, SpecError, never_cancel
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.registry import LinearCurve, parse_curve
from likeline.stats.fitting.gaussian import gaussian_fit, with_note
from likeline.stats.fitting.likelihood import general_fit
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import (
    NO_OPTIMUM,
    OUT_OF_RANGE,
    out_of_range,
    unusable_model,
    unusable_values,
)
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.noise.base import Discrete
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.qr import least_squares, reduce
from likeline.stats.solvers.reference import LeastSquaresReference, flat_theta
from likeline.stats.solvers.refinement import refine

__all__ = ["Fit", "fit", "refit", "starting_curve"]


def refit(previous: Fit, data: Dataset, model: Model, cancel: CancelCheck = never_cancel) -> Fit | Failure:
    """Return the fit that a warm start from `previous` reaches: quick, local, and with no search."""
    return _attempt(data, model, previous, cancel)


def fit(data: Dataset, model: Model, cancel: CancelCheck = never_cancel) -> Fit | Failure:
    """Return the maximum-likelihood fit from a cold start, which is the same on every run."""
    found = _attempt(data, model, None, cancel)
    if not (found.vague if isinstance(found, Failure) else found.noise.discrete and found.std_errors is None):
        return found
    with np.errstate(all="ignore"):
        found = _from_smoothed(found, data, model, cancel)
    if isinstance(found, Fit) or not found.vague:
        return found
    from likeline.stats.fitting.explain_failure import plainer_cause  # loads the formula language

    with np.errstate(all="ignore"):
        return plainer_cause(data, model, partial(_attempt, near=None, cancel=cancel)) or found


def _from_smoothed(first: Fit | Failure, data: Dataset, model: Model, cancel: CancelCheck) -> Fit | Failure:
    """Least squares can sharpen a curve through 0s and 1s into a step where the likelihood does not.

    So a formula gets a second start, from the y values drawn towards a linked line.
    """
    if not isinstance(model.noise, Discrete) or isinstance(model.curve, LinearCurve):
        return first
    line = _attempt(data, Model(parse_curve("line"), model.noise), None, cancel)
    if isinstance(line, Failure):
        return line if line.code is FailureCode.UNBOUNDED else first
    smoothed = replace(data, y=0.25 * data.y + 0.75 * line.best(data.x))
    guide = summarise(smoothed, model, None, cancel)
    if isinstance(guide, Failure):
        return first
    reference = _about(guide.weighted.origin, data, guide.curve, cancel)
    second = reference if isinstance(reference, Failure) else general_fit(reference, model, None, cancel)
    if isinstance(second, Failure) or second.std_errors is None:
        return first
    if isinstance(first, Failure):
        return with_note(second, "Least squares has no best curve of this kind, but the likelihood has.")
    return second if second.loss < first.loss + 1e-6 else first


def _about(
    theta: Array, data: Dataset, curve: BoundCurve, cancel: CancelCheck
) -> LeastSquaresReference | Failure:
    points = Design.of(data, curve)
    if (sums := reduce(points, theta, cancel)) is None:
        return NO_OPTIMUM
    return LeastSquaresReference(data, points, Moments.of(points, cancel), sums, sums, at_optimum=False)


def _attempt(data: Dataset, model: Model, near: Fit | None, cancel: CancelCheck) -> Fit | Failure:
    if near and not near.reference.at_optimum and not model.noise.discrete:
        near = None
    if near and (near.model.curve, list(near.model.fixed.items()), len(near.data.x)) != (
        model.curve,
        list(model.fixed.items()),
        len(data.x),
    ):
        near = None
    same_data = near is not None and near.data is data and not near.reference.lagging
    with np.errstate(all="ignore"):
        if reason := unusable_values(data, model):
            return reason
        if near and same_data and near.model.starts == model.starts:
            reference = unusable_model(model, near.curve, len(data)) or near.reference
        else:
            reference = summarise(data, model, near, cancel)
        if isinstance(reference, Failure):
            return reference
        return (gaussian_fit if model.noise.quadratic else general_fit)(reference, model, near, cancel)


def summarise(
    data: Dataset, model: Model, near: Fit | None, cancel: CancelCheck
) -> LeastSquaresReference | Failure:
    """The least-squares side of every fit."""
    curve = model.curve.bind(data, model.fixed)
    if isinstance(curve, Failure):
        return curve
    if reason := unusable_model(model, curve, len(data)):
        return reason
    if near and not near.reference.at_optimum:
        return _about(curve.adopt(near.best.theta, near.curve.scaling), data, curve, cancel)
    points = Design.of(data, curve)
    moments = Moments.of(points, cancel)
    if out_of_range(moments, curve):
        return OUT_OF_RANGE
    if curve.linear:
        return _linear_summary(data, points, moments, cancel, quick=near is not None)
    local_optima: list[Array] = []
    if near:
        start = curve.adopt(near.weighted.origin, near.curve.scaling)
        weighted = least_squares(points, start, cancel, tolerance=1e-6 / len(data), steps=8)
    else:
        try:
            local_optima = curve.starts(data, model.starts, cancel)
        except SpecError as error:
            return Failure(str(error))
        weighted = reduce(points, local_optima[0], cancel) if local_optima else None
    plain = weighted
    if weighted and data.y_error is not None:
        if near:
            start = curve.adopt(near.plain.origin, near.curve.scaling)
            plain = least_squares(points.unweighted(), start, cancel, tolerance=1e-6 / len(data), steps=8)
        else:
            given = dict(zip(curve.names, map(float, curve.to_parameters(weighted.origin)), strict=True))
            optima = curve.starts(replace(data, y_error=None), given, cancel) or local_optima
            plain = least_squares(points.unweighted(), optima[0], cancel)
    if plain is None or weighted is None:
        return NO_OPTIMUM
    return LeastSquaresReference(
        data,
        points,
        moments,
        plain,
        weighted,
        provisional=near is not None,
        local_optima=tuple(local_optima[1:3]),
    )


def _linear_summary(
    data: Dataset, points: Design, moments: Moments, cancel: CancelCheck, *, quick: bool
) -> LeastSquaresReference | Failure:
    flat, unweighted = flat_theta(points.curve, moments.mean), points.unweighted()
    weighted = least_squares(points, flat, cancel)
    plain = weighted if unweighted is points else least_squares(unweighted, flat, cancel)
    if plain is None or weighted is None:
        return OUT_OF_RANGE
    # Residuals far smaller than y are lost to rounding, so then even a frame of a drag is refined.
    if quick and (weighted.floor > 1e-14 * moments.variation or len(points) > BLOCK):
        return LeastSquaresReference(
            data, points, moments, plain, weighted, provisional=weighted.condition > 1e5
        )
    refined = refine(points, weighted, cancel)
    plain_refined = refined if plain is weighted else refine(unweighted, plain, cancel)
    return LeastSquaresReference(data, points, moments, plain, weighted, plain_refined, refined)


def _nearly_flat(curve: BoundCurve, data: Dataset, model: Model, level: float) -> Array:
    """The given starts, or else ones bent as far towards a level line as the curve allows."""
    given = model.starts
    theta = curve.from_parameters(np.array([given.get(name, 1.0) for name in curve.names]))
    if given or not len(data) or not curve.names:
        return theta
    few = Design(curve, data.x, data.y).thinned(100)
    sums = least_squares(replace(few, y=np.full(len(few), level)), theta, never_cancel, steps=10)
    return theta if sums is None else sums.origin


def starting_curve(data: Dataset, model: Model) -> FittedCurve | Failure:
    """The flat curve through the data, which exists even where there is no fit."""
    curve = model.curve.bind(data, model.fixed)
    if isinstance(curve, Failure):
        return curve
    link = model.link_for(curve)
    with np.errstate(all="ignore"):
        mean = data.y.mean(keepdims=True) if len(data) else link.mean(np.zeros(1))
        level = float(np.nan_to_num(link.eta(mean))[0])
        level = min(max(level, -5.0), 5.0) if model.noise.discrete and abs(level) > 100 else level
        theta = flat_theta(curve, level) if curve.linear else _nearly_flat(curve, data, model, level)
    return FittedCurve(curve, theta, link)
