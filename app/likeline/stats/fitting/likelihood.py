"""From a Problem to a Fit: starts, the maximum, its errors, and what to say of it."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure, FailureCode
from likeline.stats.fitting.errors import StandardErrors, standard_errors
from likeline.stats.fitting.gaussian import EXACT, NO_ERRORS, NO_MAXIMUM, gaussian_fit
from likeline.stats.fitting.least_squares import linearised_at
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import NO_OPTIMUM, NOT_CONVERGED, dependence, has_full_rank
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.model.problem import Problem
from likeline.stats.model.registry import problem_type
from likeline.stats.model.solution import Solution
from likeline.stats.noise.families import Discrete
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.newton import Status
from likeline.stats.solvers.base import DRAFT, Budget
from likeline.stats.solvers.multistart import (
    cold_starts,
    collapse,
    collapse_after,
    multistart,
)
from likeline.stats.solvers.qr import reduce, reduce_rows
from likeline.stats.solvers.reference import LeastSquaresReference
from likeline.stats.solvers.registry import maximise

_NOT_UNIQUE = "The best curve is not unique: others fit exactly as well, and this is one of them."
_COLLAPSED = "So many points lie exactly on one curve that it counts as an exact fit."
_BRIEF = Budget(12, draft=True)


def with_note(found: Fit | Failure, note: str) -> Fit | Failure:
    """Return the fit with one more note, or the failure as it is."""
    return found if isinstance(found, Failure) else replace(found, notes=(*found.notes, note))


def likelihood_fit(
    reference: LeastSquaresReference, model: Model, previous: Fit | None, cancel: CancelCheck
) -> Fit | Failure:
    """Return the maximum of ℓ: in closed form if it has one, else from `previous` or by multistart.

    Of the reference this needs only a linearisation, at any θ, for a first start and for well-scaled axes.
    """
    kind, curve, noise = problem_type(reference.data, model), reference.curve, model.noise
    if kind.is_least_squares(model):
        return gaussian_fit(reference, model, previous, cancel) if reference.at_optimum else NO_OPTIMUM
    if not has_full_rank(reference.plain, curve) or reference.weighted.inverse is None:
        return dependence(reference)
    link, guess = model.link_for(curve), reference.weighted_optimum.theta
    warm = previous is not None and previous.best.link is link and not (previous.exact and curve.linear)
    if not (warm or curve.takes_link) and (rescaled := _rescaled_fit(reference, model, cancel)):
        return rescaled
    design = reference.design if link is IDENTITY else replace(reference.design, link=link)
    # An outlier can dwarf the other points, so their rounding is judged from a middling y.
    few = design.thinned(101).data
    middling = float(np.sort(np.abs(few.per_y_error(few.y)))[len(few) // 2])
    rounding = min(reference.rounding, max(1e-15 * middling, 1e-6 * reference.rounding))
    problem = kind(design, model, rounding, cancel)
    well_scaled = reference.weighted.condition < 1e4 and (curve.linear or warm)
    directions = None if well_scaled else reference.weighted.inverse

    def finished(found: Solution, exact_note: str = "") -> Fit | Failure:
        return _assemble(problem, found, reference, directions, exact_note, draft=warm)

    if reference.exact and model.estimates_scale and link is IDENTITY:
        return finished(problem.start(guess), EXACT)
    if warm and previous:
        found = _continued(problem, previous, directions)
        if not found.converged and curve.linear:
            return likelihood_fit(reference, model, None, cancel)
    elif not reference.local_optima and (quick := problem.shortcut(guess)):
        return _assemble(problem, quick[0], reference, directions, "", draft=False, whitened=quick[1])
    else:
        starts = cold_starts(problem, [guess, *reference.local_optima], reference.moments.mean)
        if (theta := collapse(problem, starts)) is not None:
            return finished(problem.start(theta), _COLLAPSED)
        found = multistart(problem, starts, directions)
    if (theta := collapse_after(problem, found)) is not None:
        return finished(problem.start(theta), _COLLAPSED)
    if isinstance(noise, Discrete) and found.status is Status.DIVERGED and curve.takes_link:
        return Failure(noise.unbounded, FailureCode.UNBOUNDED)
    if reason := problem.explain(found):
        return reason
    if not found.converged:
        return NOT_CONVERGED
    shape = found.noise.shape
    if (
        noise.estimates_shape
        and noise.limiting
        and shape
        and shape.limits
        and (shape.value or 0) >= 0.999 * shape.limits[1]
    ):
        limit = _at_limit(reference, model, previous, cancel)
        return replace(limit, provisional=True) if warm and isinstance(limit, Fit) else limit
    return finished(found)


def _at_limit(
    reference: LeastSquaresReference, model: Model, previous: Fit | None, cancel: CancelCheck
) -> Fit | Failure:
    """Return the fit under the noise that the model's own tends to as its shape grows."""
    assert model.noise.limiting and model.noise.shape
    found = likelihood_fit(reference, replace(model, noise=model.noise.limiting), previous, cancel)
    note = model.noise.shape.limit_notes[1]
    return found if isinstance(found, Failure) else replace(found, model=model, notes=(*found.notes, note))


def _continued(problem: Problem, previous: Fit, directions: Array | None) -> Solution:
    """Return the draft maximum that is reached from an earlier fit."""
    model, design = problem.model, problem.design
    theta = design.curve.adopt(previous.best.theta, previous.curve.scaling)
    if (previous.model.noise.family, len(previous.nuisance)) != (model.noise.family, len(problem.nuisance)):
        return maximise(problem, problem.start(theta), DRAFT, directions)
    start = Solution(theta, model.scale or previous.working_scale, previous.noise, previous.nuisance)
    if model.noise.discrete and design.link is IDENTITY:
        return maximise(problem, replace(start, at_edge=previous.at_edge), _BRIEF, directions)
    return maximise(problem, start, DRAFT, directions)


def _assemble(
    problem: Problem,
    found: Solution,
    reference: LeastSquaresReference,
    directions: Array | None,
    exact_note: str,
    *,
    draft: bool,
    whitened: list[Array] | None = None,
) -> Fit | Failure:
    design, noise, cancel = problem.design, found.noise, problem.cancel
    least_squares = reference.weighted_optimum if reference.at_optimum else None
    if problem.generalised_squares and not exact_note:
        if (weighted := reduce_rows(found.theta, whitened or problem.whitened(found))) is None:
            return NOT_CONVERGED
        # The second route: a linear solve of the whitened rows, which uses no derivative of ℓ.
        least_squares = FittedCurve(design.curve, weighted.optimum)
    elif design.curve.linear and design.link is IDENTITY:
        weighted = reference.weighted
    else:
        at = linearised_at(found.theta, design, cancel, reference.moments)
        if isinstance(at, Failure) or (found.at_edge and at.plain.condition > 1e8 and not draft):
            return NOT_CONVERGED  # the parameters have run away
        weighted = at.weighted
    through_all = reference.exact and noise.has_scale and design.link is IDENTITY
    if exact_note:
        assert reference.weighted.inverse is not None
        errors = StandardErrors(reference.weighted.inverse * reference.moments.nominal_scale, None, NO_ERRORS)
        notes = [f"{exact_note} {NO_MAXIMUM}"]
    else:
        errors = standard_errors(problem, found, reference, weighted, directions, draft=draft)
        notes = (
            [EXACT] * through_all
            + [_NOT_UNIQUE] * (not found.unique)
            + [errors.method] * (errors.factor is None)
            + problem.notes(found)
        )
        if problem.model.noise.estimates_shape and (shape := noise.shape) and shape.limits:
            notes += [shape.limit_notes[0]] * (shape.value == shape.limits[0])
    best = reference.weighted_optimum if through_all else FittedCurve(design.curve, found.theta, design.link)
    return Fit(
        reference=reference,
        model=problem.model,
        noise=noise,
        nuisance=found.nuisance,
        best=best,
        least_squares=least_squares,
        maximum_likelihood=best,
        sse=0.0 if through_all else weighted.sse_at(found.theta),
        tangent=weighted,
        scale=found.scale if noise.has_scale and not exact_note else None,
        saturated_log_likelihood=problem.saturated(found) - reference.moments.log_y_error,
        loss=0.0 if exact_note else max(found.loss, 0.0) if problem.independent else found.loss,
        covariance_root=errors.root,
        error_factor=errors.factor,
        error_method=errors.method,
        exact=bool(exact_note) or through_all,
        at_edge=found.at_edge,
        provisional=draft or reference.provisional,
        notes=tuple(notes),
    )


def _rescaled_fit(
    reference: LeastSquaresReference, model: Model, cancel: CancelCheck
) -> Fit | Failure | None:
    """Return the fit with amplitudes measured at the data; None unless a formula has one that is far away."""
    from likeline.stats.curves.formula import BoundFormula
    from likeline.stats.curves.rescaled import RescaledFormula

    parent, theta = reference.curve, reference.weighted.origin
    if not isinstance(parent, BoundFormula) or isinstance(parent, RescaledFormula):
        return None
    if (curve := RescaledFormula.of(parent, theta, reference.design.thinned(1000).data.x)) is None:
        return None
    design = replace(reference.design, curve=curve)
    if (sums := reduce(design, curve.from_parent(theta), cancel)) is None:
        return None
    local_optima = tuple(map(curve.from_parent, reference.local_optima))
    inner = replace(reference, design=design, plain=sums, weighted=sums, local_optima=local_optima)
    found = likelihood_fit(inner, model, None, cancel)
    if isinstance(found, Failure):
        return found
    if found.is_least_squares:
        return _at_limit(reference, model, None, cancel)
    theta, slopes = curve.to_parent(found.best.theta)
    best, local = FittedCurve(parent, theta), reduce(reference.design, theta, cancel)
    least_squares = found.least_squares and reference.weighted_optimum
    if found.routes_coincide and found.least_squares:
        local = reduce_rows(
            theta, found.problem.on(reference.design).whitened(replace(found.solution, theta=theta))
        )
        least_squares = FittedCurve(parent, curve.to_parent(found.least_squares.theta)[0])
    if local is None:
        return NOT_CONVERGED
    return replace(
        found,
        reference=reference,
        best=best,
        tangent=local,
        covariance_root=slopes @ found.covariance_root,
        least_squares=least_squares,
        maximum_likelihood=best,
    )
