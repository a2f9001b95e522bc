"""A sample and a model in; a fit, or the reason that there is none, out."""

from dataclasses import replace

import numpy as np

from likeline.stats.candidate import Candidate
from likeline.stats.curves.base import Form
from likeline.stats.gaussian_fit import gaussian_fit
from likeline.stats.general_fit import general_fit
from likeline.stats.model import Model
from likeline.stats.outcome import Checkpoint, Reason, SpecError, carry_on
from likeline.stats.result import Fit
from likeline.stats.sample import Array, Sample
from likeline.stats.screening import NO_OPTIMUM, OUT_OF_RANGE, out_of_range, unusable_model, unusable_values
from likeline.stats.solvers.points import Points
from likeline.stats.solvers.refine import refine
from likeline.stats.solvers.sums import least_squares, reduce
from likeline.stats.summary import Summary, flat_theta
from likeline.stats.totals import Totals

__all__ = ["Fit", "fit", "starting_candidate"]


def fit(
    sample: Sample, model: Model, *, checkpoint: Checkpoint = carry_on, near: Fit | None = None
) -> Fit | Reason:
    """`near` is an earlier fit to continue from, quickly and without any search."""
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
    if quick:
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
