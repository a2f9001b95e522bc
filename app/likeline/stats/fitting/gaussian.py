"""Fits under Gaussian noise: least squares in closed form, beside the maximised ℓ, and any prior."""

import math
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure
from likeline.stats.curves.linear import BoundPlane
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import OUT_OF_RANGE, dependence, has_full_rank
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.independent import IndependentProblem
from likeline.stats.model.model import Model
from likeline.stats.model.solution import Solution
from likeline.stats.noise.registry import GAUSSIAN
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.base import FINAL
from likeline.stats.solvers.reference import LeastSquaresReference
from likeline.stats.solvers.registry import maximise

_WARM = replace(FINAL, draft=True)
EXACT = "The curve passes exactly through every point."
NO_ERRORS = "An exact fit has no standard errors."
NO_MAXIMUM = "ℓ has no maximum: it keeps rising as the scale shrinks."


def _stand_ins(sums: QRFactor) -> Design:
    """p made-up points whose SSE differs from the data's by a constant, in θ − origin."""
    size = len(sums.origin)
    curve = BoundPlane(((0.0, 1.0),) * size, ("",) * size, intercept=False)
    return Design(Dataset(tuple(sums.factor.T), sums.target), curve)


def _by_newton(
    reference: LeastSquaresReference, model: Model, sigma: float, previous: Fit | None, cancel: CancelCheck
) -> FittedCurve | None:
    """The likelihood's own answer. It does not depend on σ, so σ is held."""
    curve, sums = reference.curve, reference.weighted
    assert sums.inverse is not None
    design, shift = reference.design, np.zeros(len(curve.names))
    if reference.lagging or (curve.linear and len(design) > BLOCK):
        design, shift = _stand_ins(sums), sums.origin
    starts: list[Array] = []
    if previous and previous.maximum_likelihood and previous.best.link is design.link:
        starts.append(curve.adopt(previous.maximum_likelihood.theta, previous.curve.scaling))
    if curve.linear:
        starts.append(reference.flat)
    else:
        # Most curves have no flat member, so Newton's method starts about a standard error off the optimum.
        starts += [sums.origin + share * sigma * sums.inverse.sum(axis=1) for share in (0.5, -0.05, 1e-4)]
    problem = IndependentProblem(design, Model(model.curve, GAUSSIAN, sigma), reference.rounding, cancel)
    directions = sums.inverse * sigma if sums.condition > 1e4 or not (curve.linear or previous) else None
    for start in starts:
        found = maximise(
            problem, Solution(start - shift, sigma, GAUSSIAN), _WARM if previous else FINAL, directions
        )
        # A lower maximum than the one that least squares found does not count.
        if found.converged and sums.sse_at(found.theta + shift) <= sums.floor + 0.01 * sigma**2:
            return FittedCurve(curve, found.theta + shift)
    return None


def _error_method(reference: LeastSquaresReference, model: Model) -> str:
    if reference.exact and model.estimates_scale:
        return NO_ERRORS
    tangent = "" if reference.curve.linear else ", with the curve replaced by its tangent at the fit"
    if model.estimates_scale:
        rescaled = "" if reference.data.y_error is None else ", which rescales the error bars or weights"
        return f"Standard errors use the residual standard deviation (s){rescaled}{tangent}."
    known = "the given σ" if reference.data.y_error is None else "the error bars as given"
    return f"Standard errors use {known}{tangent}."


def gaussian_fit(
    reference: LeastSquaresReference,
    model: Model,
    previous: Fit | None,
    cancel: CancelCheck,
    *,
    second_route: bool = True,
) -> Fit | Failure:
    """Return the fit that the sums give. Without `second_route`, its `maximum_likelihood` is None."""
    curve, weighted, n = reference.curve, reference.weighted, reference.moments.n
    solved = has_full_rank(reference.plain, curve) and weighted.inverse is not None and n >= len(curve.names)
    if not solved and (model.prior is None or model.prior.strength == 0):
        return dependence(reference)
    by_newton = None
    if solved and second_route:
        sigma = reference.moments.nominal_scale if reference.exact else math.sqrt(reference.least_sse / n)
        by_newton = _by_newton(reference, model, sigma, previous, cancel)
    notes = ["Climbing the likelihood did not converge; the fit is from least squares."] * (
        solved and second_route and not by_newton and not previous
    )
    mode, factor = None, None
    if model.prior is None:
        assert weighted.inverse is not None
        best, root, exact = reference.weighted_optimum, weighted.inverse, reference.exact
        sse, method = 0.0 if exact else reference.least_sse, _error_method(reference, model)
        factor = 1.0 if model.scale else None if exact else math.sqrt(n / (n - len(curve.names)))
    else:
        found = model.prior.mode(
            curve, reference.plain, weighted, model.scale, previous.mode if previous else None
        )
        if isinstance(found, Failure):
            return found
        mode, best, root = found, FittedCurve(curve, found.theta, refined=found.parameters), found.root
        sse, method = weighted.sse_at(best.theta), model.prior.error_method
        exact = n > 0 and sse <= n * reference.rounding**2
        sse, factor = 0.0 if exact else sse, None if mode.log_volume is None else 1.0
    if not math.isfinite(sse + best.parameters.sum()):
        return OUT_OF_RANGE
    scale = model.scale or (None if exact else math.sqrt(sse / n))
    if exact:
        notes.append(EXACT if scale else f"{EXACT} {NO_MAXIMUM}")
    if n > 1 and not reference.moments.variation:
        notes.append(f"Every {reference.data.y_name} is the same, so R² is undefined.")
    return Fit(
        reference=reference,
        model=model,
        noise=GAUSSIAN,
        best=best,
        least_squares=reference.weighted_optimum if solved else None,
        maximum_likelihood=by_newton,
        sse=sse,
        tangent=weighted,
        scale=scale,
        saturated_log_likelihood=n * GAUSSIAN.log_normaliser(0.0) - reference.moments.log_y_error,
        loss=0.5 * sse / scale / scale if scale else 0.0,
        covariance_root=root * (scale or reference.moments.nominal_scale),
        error_factor=factor,
        error_method=method,
        mode=mode,
        exact=exact,
        provisional=reference.provisional,
        notes=tuple(notes),
    )
