"""A sample and a model in; a fit, or the reason that there is none, out."""

from dataclasses import replace
from functools import partial

import numpy as np

from likeline.stats.candidate import Candidate
from likeline.stats.curves.base import Form
from likeline.stats.curves.registry import LinearCurve, parse_curve
from likeline.stats.gaussian_fit import gaussian_fit, with_note
from likeline.stats.general_fit import general_fit
from likeline.stats.model import Model
from likeline.stats.noises.base import Discrete
from likeline.stats.outcome import Checkpoint, Reason, SpecError, carry_on
from likeline.stats.result import Fit
from likeline.stats.sample import Array, Sample
from likeline.stats.screening import NO_OPTIMUM, OUT_OF_RANGE, out_of_range, unusable_model, unusable_values
from likeline.stats.solvers.points import BLOCK, Points
from likeline.stats.solvers.refine import refine
from likeline.stats.solvers.sums import least_squares, reduce
from likeline.stats.summary import Summary, flat_theta
from likeline.stats.totals import Totals

__all__ = ["Fit", "fit", "starting_candidate"]


def fit(
    sample: Sample, model: Model, *, checkpoint: Checkpoint = carry_on, near: Fit | None = None
) -> Fit | Reason:
    """`near` is an earlier fit to continue from, quickly and without any search."""
    found = _attempt(sample, model, near, checkpoint)
    if near or not (
        found.vague if isinstance(found, Reason) else found.noise.discrete and found.std_errors is None
    ):
        return found
    with np.errstate(all="ignore"):
        found = _from_smoothed(found, sample, model, checkpoint)
    if isinstance(found, Fit) or not found.vague:
        return found
    from likeline.stats.causes import plainer_cause  # loads the formula language

    with np.errstate(all="ignore"):
        return plainer_cause(sample, model, partial(_attempt, near=None, checkpoint=checkpoint)) or found


def _from_smoothed(first: Fit | Reason, sample: Sample, model: Model, checkpoint: Checkpoint) -> Fit | Reason:
    """Least squares can sharpen a curve through 0s and 1s into a step where the likelihood does not.

    So a formula gets a second start, from the y values drawn towards a linked line.
    """
    if not isinstance(model.noise, Discrete) or isinstance(model.curve, LinearCurve):
        return first
    line = _attempt(sample, Model(parse_curve("line"), model.noise), None, checkpoint)
    if isinstance(line, Reason):
        return line if line.text == model.noise.unbounded else first
    smoothed = replace(sample, y=0.25 * sample.y + 0.75 * line.best(sample.x))
    guide = summarise(smoothed, model, None, checkpoint)
    if isinstance(guide, Reason):
        return first
    summary = _about(guide.weighted.origin, sample, guide.form, checkpoint)
    second = summary if isinstance(summary, Reason) else general_fit(summary, model, None, checkpoint)
    if isinstance(second, Reason) or second.std_errors is None:
        return first
    if isinstance(first, Reason):
        return with_note(second, "Least squares has no best curve of this kind, but the likelihood has.")
    return second if second.loss < first.loss + 1e-6 else first


def _about(theta: Array, sample: Sample, form: Form, checkpoint: Checkpoint) -> Summary | Reason:
    points = Points.of(sample, form)
    if (sums := reduce(points, theta, checkpoint)) is None:
        return NO_OPTIMUM
    return Summary(sample, points, Totals.of(points, checkpoint), sums, sums, at_optimum=False)


def _attempt(sample: Sample, model: Model, near: Fit | None, checkpoint: Checkpoint) -> Fit | Reason:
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
            summary = summarise(sample, model, near, checkpoint)
        if isinstance(summary, Reason):
            return summary
        return (gaussian_fit if model.noise.quadratic else general_fit)(summary, model, near, checkpoint)


def summarise(sample: Sample, model: Model, near: Fit | None, checkpoint: Checkpoint) -> Summary | Reason:
    """The least-squares side of every fit."""
    form = model.curve.bind(sample, dict(model.held))
    if isinstance(form, Reason):
        return form
    if reason := unusable_model(model, form, len(sample)):
        return reason
    if near and not near.summary.at_optimum:
        return _about(form.adopt(near.best.theta, near.form.frame), sample, form, checkpoint)
    points = Points.of(sample, form)
    totals = Totals.of(points, checkpoint)
    if out_of_range(totals, form):
        return OUT_OF_RANGE
    if form.linear:
        return _linear_summary(sample, points, totals, checkpoint, quick=near is not None)
    rivals: list[Array] = []
    if near:
        start = form.adopt(near.weighted.origin, near.form.frame)
        weighted = least_squares(points, start, checkpoint, tolerance=1e-6 / len(sample), steps=8)
    else:
        try:
            rivals = form.starts(sample, dict(model.starts), checkpoint)
        except SpecError as error:
            return Reason(str(error))
        weighted = reduce(points, rivals[0], checkpoint) if rivals else None
    plain = weighted
    if weighted and sample.spread is not None:
        if near:
            start = form.adopt(near.plain.origin, near.form.frame)
            plain = least_squares(
                points.unweighted(), start, checkpoint, tolerance=1e-6 / len(sample), steps=8
            )
        else:
            given = dict(zip(form.names, map(float, form.to_parameters(weighted.origin)), strict=True))
            optima = form.starts(replace(sample, spread=None), given, checkpoint) or rivals
            plain = least_squares(points.unweighted(), optima[0], checkpoint)
    if plain is None or weighted is None:
        return NO_OPTIMUM
    return Summary(
        sample, points, totals, plain, weighted, provisional=near is not None, rivals=tuple(rivals[1:3])
    )


def _linear_summary(
    sample: Sample, points: Points, totals: Totals, checkpoint: Checkpoint, *, quick: bool
) -> Summary | Reason:
    flat, unweighted = flat_theta(points.form, totals.mean), points.unweighted()
    weighted = least_squares(points, flat, checkpoint)
    plain = weighted if unweighted is points else least_squares(unweighted, flat, checkpoint)
    if plain is None or weighted is None:
        return OUT_OF_RANGE
    # Residuals far smaller than y are lost to rounding, so then even a frame of a drag is refined.
    if quick and (weighted.floor > 1e-14 * totals.variation or len(points) > BLOCK):
        return Summary(sample, points, totals, plain, weighted, provisional=weighted.condition > 1e5)
    refined = refine(points, weighted, checkpoint)
    plain_refined = refined if plain is weighted else refine(unweighted, plain, checkpoint)
    return Summary(sample, points, totals, plain, weighted, plain_refined, refined)


def _nearly_flat(form: Form, sample: Sample, model: Model, level: float) -> Array:
    """The given starts, or else ones bent as far towards a level line as the curve allows."""
    given = dict(model.starts)
    theta = form.from_parameters(np.array([given.get(name, 1.0) for name in form.names]))
    if given or not len(sample) or not form.names:
        return theta
    few = Points(form, sample.x, sample.y).thinned(100)
    sums = least_squares(replace(few, y=np.full(len(few), level)), theta, carry_on, steps=10)
    return theta if sums is None else sums.origin


def starting_candidate(sample: Sample, model: Model) -> Candidate | Reason:
    """The flat curve through the data, which exists even where there is no fit."""
    form = model.curve.bind(sample, dict(model.held))
    if isinstance(form, Reason):
        return form
    link = model.link_for(form)
    with np.errstate(all="ignore"):
        mean = sample.y.mean(keepdims=True) if len(sample) else link.mean(np.zeros(1))
        level = float(np.nan_to_num(link.eta(mean))[0])
        level = min(max(level, -5.0), 5.0) if model.noise.discrete and abs(level) > 100 else level
        theta = flat_theta(form, level) if form.linear else _nearly_flat(form, sample, model, level)
    return Candidate(form, theta, link)
