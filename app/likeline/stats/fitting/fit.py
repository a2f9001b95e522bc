"""A sample and a model in; a fit, or the reason that there is none, out."""

from dataclasses import replace
from functools import partial

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure, SpecError, never_cancel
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

__all__ = ["Fit", "fit", "starting_curve"]


def fit(
    sample: Dataset, model: Model, *, cancel: CancelCheck = never_cancel, near: Fit | None = None
) -> Fit | Failure:
    """`near` is an earlier fit to continue from, quickly and without any search."""
    found = _attempt(sample, model, near, cancel)
    if near or not (
        found.vague if isinstance(found, Failure) else found.noise.discrete and found.std_errors is None
    ):
        return found
    with np.errstate(all="ignore"):
        found = _from_smoothed(found, sample, model, cancel)
    if isinstance(found, Fit) or not found.vague:
        return found
    from likeline.stats.fitting.explain_failure import plainer_cause  # loads the formula language

    with np.errstate(all="ignore"):
        return plainer_cause(sample, model, partial(_attempt, near=None, cancel=cancel)) or found


def _from_smoothed(first: Fit | Failure, sample: Dataset, model: Model, cancel: CancelCheck) -> Fit | Failure:
    """Least squares can sharpen a curve through 0s and 1s into a step where the likelihood does not.

    So a formula gets a second start, from the y values drawn towards a linked line.
    """
    if not isinstance(model.noise, Discrete) or isinstance(model.curve, LinearCurve):
        return first
    line = _attempt(sample, Model(parse_curve("line"), model.noise), None, cancel)
    if isinstance(line, Failure):
        return line if line.text == model.noise.unbounded else first
    smoothed = replace(sample, y=0.25 * sample.y + 0.75 * line.best(sample.x))
    guide = summarise(smoothed, model, None, cancel)
    if isinstance(guide, Failure):
        return first
    summary = _about(guide.weighted.origin, sample, guide.form, cancel)
    second = summary if isinstance(summary, Failure) else general_fit(summary, model, None, cancel)
    if isinstance(second, Failure) or second.std_errors is None:
        return first
    if isinstance(first, Failure):
        return with_note(second, "Least squares has no best curve of this kind, but the likelihood has.")
    return second if second.loss < first.loss + 1e-6 else first


def _about(
    theta: Array, sample: Dataset, form: BoundCurve, cancel: CancelCheck
) -> LeastSquaresReference | Failure:
    points = Design.of(sample, form)
    if (sums := reduce(points, theta, cancel)) is None:
        return NO_OPTIMUM
    return LeastSquaresReference(sample, points, Moments.of(points, cancel), sums, sums, at_optimum=False)


def _attempt(sample: Dataset, model: Model, near: Fit | None, cancel: CancelCheck) -> Fit | Failure:
    if near and not near.summary.at_optimum and not model.noise.discrete:
        near = None
    if near and (near.model.curve, near.model.held, len(near.sample.x)) != (
        model.curve,
        model.held,
        len(sample.x),
    ):
        near = None
    same_data = near is not None and near.sample is sample and not near.summary.sample_lags
    with np.errstate(all="ignore"):
        if reason := unusable_values(sample, model):
            return reason
        if near and same_data and near.model.starts == model.starts:
            summary = unusable_model(model, near.form, len(sample)) or near.summary
        else:
            summary = summarise(sample, model, near, cancel)
        if isinstance(summary, Failure):
            return summary
        return (gaussian_fit if model.noise.quadratic else general_fit)(summary, model, near, cancel)


def summarise(
    sample: Dataset, model: Model, near: Fit | None, cancel: CancelCheck
) -> LeastSquaresReference | Failure:
    """The least-squares side of every fit."""
    form = model.curve.bind(sample, dict(model.held))
    if isinstance(form, Failure):
        return form
    if reason := unusable_model(model, form, len(sample)):
        return reason
    if near and not near.summary.at_optimum:
        return _about(form.adopt(near.best.theta, near.form.frame), sample, form, cancel)
    points = Design.of(sample, form)
    totals = Moments.of(points, cancel)
    if out_of_range(totals, form):
        return OUT_OF_RANGE
    if form.linear:
        return _linear_summary(sample, points, totals, cancel, quick=near is not None)
    local_optima: list[Array] = []
    if near:
        start = form.adopt(near.weighted.origin, near.form.frame)
        weighted = least_squares(points, start, cancel, tolerance=1e-6 / len(sample), steps=8)
    else:
        try:
            local_optima = form.starts(sample, dict(model.starts), cancel)
        except SpecError as error:
            return Failure(str(error))
        weighted = reduce(points, local_optima[0], cancel) if local_optima else None
    plain = weighted
    if weighted and sample.spread is not None:
        if near:
            start = form.adopt(near.plain.origin, near.form.frame)
            plain = least_squares(points.unweighted(), start, cancel, tolerance=1e-6 / len(sample), steps=8)
        else:
            given = dict(zip(form.names, map(float, form.to_parameters(weighted.origin)), strict=True))
            optima = form.starts(replace(sample, spread=None), given, cancel) or local_optima
            plain = least_squares(points.unweighted(), optima[0], cancel)
    if plain is None or weighted is None:
        return NO_OPTIMUM
    return LeastSquaresReference(
        sample,
        points,
        totals,
        plain,
        weighted,
        provisional=near is not None,
        local_optima=tuple(local_optima[1:3]),
    )


def _linear_summary(
    sample: Dataset, points: Design, totals: Moments, cancel: CancelCheck, *, quick: bool
) -> LeastSquaresReference | Failure:
    flat, unweighted = flat_theta(points.form, totals.mean), points.unweighted()
    weighted = least_squares(points, flat, cancel)
    plain = weighted if unweighted is points else least_squares(unweighted, flat, cancel)
    if plain is None or weighted is None:
        return OUT_OF_RANGE
    # Residuals far smaller than y are lost to rounding, so then even a frame of a drag is refined.
    if quick and (weighted.floor > 1e-14 * totals.variation or len(points) > BLOCK):
        return LeastSquaresReference(
            sample, points, totals, plain, weighted, provisional=weighted.condition > 1e5
        )
    refined = refine(points, weighted, cancel)
    plain_refined = refined if plain is weighted else refine(unweighted, plain, cancel)
    return LeastSquaresReference(sample, points, totals, plain, weighted, plain_refined, refined)


def _nearly_flat(form: BoundCurve, sample: Dataset, model: Model, level: float) -> Array:
    """The given starts, or else ones bent as far towards a level line as the curve allows."""
    given = dict(model.starts)
    theta = form.from_parameters(np.array([given.get(name, 1.0) for name in form.names]))
    if given or not len(sample) or not form.names:
        return theta
    few = Design(form, sample.x, sample.y).thinned(100)
    sums = least_squares(replace(few, y=np.full(len(few), level)), theta, never_cancel, steps=10)
    return theta if sums is None else sums.origin


def starting_curve(sample: Dataset, model: Model) -> FittedCurve | Failure:
    """The flat curve through the data, which exists even where there is no fit."""
    form = model.curve.bind(sample, dict(model.held))
    if isinstance(form, Failure):
        return form
    link = model.link_for(form)
    with np.errstate(all="ignore"):
        mean = sample.y.mean(keepdims=True) if len(sample) else link.mean(np.zeros(1))
        level = float(np.nan_to_num(link.eta(mean))[0])
        level = min(max(level, -5.0), 5.0) if model.noise.discrete and abs(level) > 100 else level
        theta = flat_theta(form, level) if form.linear else _nearly_flat(form, sample, model, level)
    return FittedCurve(form, theta, link)
