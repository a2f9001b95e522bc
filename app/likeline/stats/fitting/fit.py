"""A sample and a model in; a fit, or the reason that there is none, out."""

from dataclasses import replace
from functools import partial

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode, never_cancel
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.registry import parse_curve
from likeline.stats.fitting.bounds import bounded_fit
from likeline.stats.fitting.gaussian import gaussian_fit
from likeline.stats.fitting.least_squares import least_squares_reference
from likeline.stats.fitting.likelihood import likelihood_fit
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import (
    unusable_model,
    unusable_values,
)
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.model.registry import problem_type
from likeline.stats.solvers.qr import least_squares
from likeline.stats.solvers.reference import LeastSquaresReference

__all__ = ["Fit", "fit", "refit", "starting_curve"]


@np.errstate(all="ignore")
def fit(
    data: Dataset, model: Model, cancel: CancelCheck = never_cancel, *, second_route: bool = True
) -> Fit | Failure:
    """Return the maximum-likelihood fit from a cold start, which is the same on every run.

    The least-squares optima are the first starts. A formula under any other likelihood has more.
    Where least squares is the fit, `second_route=False` saves climbing ℓ to the same curve.
    """
    if model.bounds:
        return bounded_fit(data, model, partial(fit, cancel=cancel, second_route=second_route), cancel)
    if reason := unusable_values(data, model):
        return reason
    reference = least_squares_reference(data, model, None, cancel)
    if not problem_type(data, model).is_least_squares(model):
        found = _from_cold(reference, data, model, cancel)
    elif isinstance(reference, Failure):
        found = reference
    else:
        found = gaussian_fit(reference, model, None, cancel, second_route=second_route)
    if isinstance(found, Fit) or not found.vague:
        return found
    from likeline.stats.fitting.explain_failure import plainer_cause  # loads the formula language

    return plainer_cause(data, model, partial(_attempt, previous=None, cancel=cancel)) or found


@np.errstate(all="ignore")
def refit(previous: Fit, data: Dataset, model: Model, cancel: CancelCheck = never_cancel) -> Fit | Failure:
    """Return the fit that a warm start from `previous` reaches: quick, local, and with no search."""
    if not model.bounds:
        return _refit(previous, data, model, cancel)
    same = (previous.model.curve, previous.model.bounds) == (model.curve, model.bounds)
    held = model.with_at_bounds(previous.model.at_bounds if same else {})
    warm = _refit(previous, data, held.unbounded(), cancel)
    warm = warm if isinstance(warm, Failure) else replace(warm, model=held)
    return bounded_fit(data, model, partial(fit, cancel=cancel), cancel, warm)


def _refit(previous: Fit, data: Dataset, model: Model, cancel: CancelCheck) -> Fit | Failure:
    before = previous.model
    same_curve = (before.curve, [*before.fixed.items()]) == (model.curve, [*model.fixed.items()])
    suits = previous.reference.at_optimum or model.noise.discrete or model.noise == before.noise
    warm = same_curve and suits and len(previous.data.x) == len(data.x)
    found = _attempt(data, model, previous if warm else None, cancel)
    stuck = warm and isinstance(found, Failure) and found.vague and not previous.curve.takes_link
    if stuck and previous.reference.at_optimum and not previous.is_least_squares:
        # A wild point can break least squares and leave the likelihood's own maximum where it was.
        alone = replace(previous, reference=replace(previous.reference, at_optimum=False, lagging=True))
        return _attempt(data, model, alone, cancel)
    return found


def _attempt(data: Dataset, model: Model, previous: Fit | None, cancel: CancelCheck) -> Fit | Failure:
    if reason := unusable_values(data, model):
        return reason
    if (
        previous
        and previous.data is data
        and not previous.reference.lagging
        and previous.model.starts == model.starts
    ):
        reference = unusable_model(data, model, previous.curve) or previous.reference
    else:
        reference = least_squares_reference(data, model, previous, cancel)
    return reference if isinstance(reference, Failure) else likelihood_fit(reference, model, previous, cancel)


def _from_cold(
    reference: LeastSquaresReference | Failure, data: Dataset, model: Model, cancel: CancelCheck
) -> Fit | Failure:
    """Return the maximum of ℓ where that is not least squares; for a formula, the best from any start."""
    if isinstance(reference, Failure):
        curve = model.curve.bind(data, model.fixed) if reference.vague else reference
        if isinstance(curve, Failure) or curve.takes_link:
            return reference
    elif (curve := reference.curve).takes_link or (reference.exact and model.estimates_scale):
        return likelihood_fit(reference, model, None, cancel)
    from likeline.stats.fitting.starts import best_of_starts

    found = best_of_starts(reference, Design(data, curve), model, cancel)
    if model.noise.discrete and (isinstance(found, Failure) or found.std_errors is None):
        line = _attempt(data.pooled(), Model(parse_curve("line"), model.noise), None, cancel)
        if isinstance(line, Failure) and line.code is FailureCode.UNBOUNDED:
            return line
    return found


def _nearly_flat(curve: BoundCurve, data: Dataset, model: Model, level: float) -> Array:
    """The given starts, or else ones bent as far towards a level line as the curve allows."""
    given = model.starts
    theta = curve.from_parameters(np.array([given.get(name, 1.0) for name in curve.names]))
    if given or not len(data) or not curve.names:
        return theta
    few = Design(data.unweighted(), curve).thinned(100)
    sums = least_squares(few.with_y(np.full(len(few), level)), theta, never_cancel, steps=10)
    return theta if sums is None else sums.origin


def starting_curve(data: Dataset, model: Model) -> FittedCurve | Failure:
    """Return the flat curve through the data, which exists even where there is no fit."""
    curve = model.curve.bind(data, model.fixed)
    if isinstance(curve, Failure):
        return curve
    link = model.link_for(curve)
    with np.errstate(all="ignore"):
        mean = data.y.mean(keepdims=True) if len(data) else link.mean(np.zeros(1))
        level = float(np.nan_to_num(link.eta(mean))[0])
        level = min(max(level, -5.0), 5.0) if model.noise.discrete and abs(level) > 100 else level
        theta = curve.flat(level) if curve.linear else _nearly_flat(curve, data, model, level)
    return FittedCurve(curve, theta, link)
