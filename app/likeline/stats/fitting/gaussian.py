"""Fits under Gaussian noise: least squares and the climbed likelihood side by side, and any prior."""

import math
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure
from likeline.stats.curves.linear import BoundPlane
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import NOT_CONVERGED, OUT_OF_RANGE, dependence, has_full_rank
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model
from likeline.stats.noise.gaussian import Gaussian
from likeline.stats.numerics.newton import Ending
from likeline.stats.solvers.maximise import Climber, Peak
from likeline.stats.solvers.qr import QRFactor, reduce
from likeline.stats.solvers.reference import LeastSquaresReference

GAUSSIAN = Gaussian()
EXACT = "The curve passes exactly through every point."
NO_ERRORS = "An exact fit has no standard errors."
NO_MAXIMUM = "ℓ has no maximum: it keeps rising as the scale shrinks."


def _stand_ins(sums: QRFactor) -> Design:
    """p made-up points whose SSE differs from the data's by a constant, in θ − origin."""
    size = len(sums.origin)
    form = BoundPlane(((0.0, 1.0),) * size, ("",) * size, intercept=False)
    return Design(form, tuple(sums.factor.T), sums.target)


def _climbed(
    summary: LeastSquaresReference, sigma: float, near: Fit | None, cancel: CancelCheck
) -> FittedCurve | None:
    """The likelihood's own answer. Where it peaks does not depend on σ, so σ is held for the climb."""
    form, sums = summary.form, summary.weighted
    assert sums.inverse is not None
    points, shift = summary.points, np.zeros(len(form.names))
    if summary.sample_lags or (form.linear and len(points) > BLOCK):
        points, shift = _stand_ins(sums), sums.origin
    starts: list[Array] = []
    if near and near.maximum_likelihood and near.best.link is points.link:
        starts.append(form.adopt(near.maximum_likelihood.theta, near.form.frame))
    if form.linear:
        starts.append(summary.flat)
    else:
        # Most curves have no flat member, so the climb starts about a standard error off the optimum.
        starts += [sums.origin + share * sigma * sums.inverse.sum(axis=1) for share in (0.5, -0.05, 1e-4)]
    climber = Climber(GAUSSIAN, sigma, summary.rounding, cancel, quick=near is not None)
    directions = sums.inverse * sigma if sums.condition > 1e4 or not (form.linear or near) else None
    for start in starts:
        peak = climber.climb(points, Peak(start - shift, sigma, GAUSSIAN), directions)
        # A climb that ends on a lower hill than least squares found has not reached the maximum.
        if (
            peak.ending is Ending.CONVERGED
            and sums.sse_at(peak.theta + shift) <= sums.floor + 0.01 * sigma**2
        ):
            return FittedCurve(form, peak.theta + shift)
    return None


def _error_method(summary: LeastSquaresReference, model: Model) -> str:
    if summary.exact and model.estimates_scale:
        return NO_ERRORS
    curve = "" if summary.form.linear else ", with the curve replaced by its tangent at the fit"
    if model.estimates_scale:
        rescaled = "" if summary.sample.spread is None else ", which rescales the error bars or weights"
        return f"Standard errors use the residual standard deviation (s){rescaled}{curve}."
    known = "the given σ" if summary.sample.spread is None else "the error bars as given"
    return f"Standard errors use {known}{curve}."


def gaussian_fit(
    summary: LeastSquaresReference, model: Model, near: Fit | None, cancel: CancelCheck
) -> Fit | Failure:
    form, weighted, n = summary.form, summary.weighted, summary.totals.n
    solved = has_full_rank(summary.plain, form) and weighted.inverse is not None and n >= len(form.names)
    if not solved and (model.prior is None or model.prior.strength == 0):
        return dependence(summary)
    climbed = None
    if solved:
        sigma = summary.totals.nominal_scale if summary.exact else math.sqrt(summary.least_sse / n)
        climbed = _climbed(summary, sigma, near, cancel)
    notes = ["Climbing the likelihood did not converge; the fit is from least squares."] * (
        solved and not climbed and not near
    )
    mode, factor = None, None
    if model.prior is None:
        assert weighted.inverse is not None
        best, root, exact = summary.weighted_optimum, weighted.inverse, summary.exact
        sse, method = 0.0 if exact else summary.least_sse, _error_method(summary, model)
        factor = 1.0 if model.sigma else None if exact else math.sqrt(n / (n - len(form.names)))
    else:
        found = model.prior.mode(form, summary.plain, weighted, model.sigma, near.mode if near else None)
        if isinstance(found, Failure):
            return found
        mode, best, root = found, FittedCurve(form, found.theta, refined=found.parameters), found.root
        sse, method = weighted.sse_at(best.theta), model.prior.error_method
        exact = n > 0 and sse <= n * summary.rounding**2
        sse, factor = 0.0 if exact else sse, None if mode.log_volume is None else 1.0
    if not math.isfinite(sse + best.parameters.sum()):
        return OUT_OF_RANGE
    local = summary.plain
    if not form.linear and weighted is not local and not summary.sample_lags:
        about_best = reduce(summary.points.unweighted(), best.theta, cancel)
        if about_best is None:
            return NOT_CONVERGED
        local = about_best
    scale = model.sigma or (None if exact else math.sqrt(sse / n))
    if exact:
        notes.append(EXACT if scale else f"{EXACT} {NO_MAXIMUM}")
    if n > 1 and not summary.totals.variation and not form.through_origin:
        notes.append(f"Every {summary.sample.y_name} is the same, so R² is undefined.")
    return Fit(
        summary=summary,
        model=model,
        noise=GAUSSIAN,
        best=best,
        least_squares=summary.plain_optimum if solved else None,
        maximum_likelihood=climbed,
        sse=sse,
        local=local,
        scale=scale,
        ceiling=n * GAUSSIAN.peak(0.0) - summary.totals.log_spread,
        loss=0.5 * sse / scale / scale if scale else 0.0,
        covariance_root=root * (scale or summary.totals.nominal_scale),
        error_factor=factor,
        error_method=method,
        mode=mode,
        exact=exact,
        provisional=summary.provisional,
        notes=tuple(notes),
    )


def with_note(found: Fit | Failure, note: str) -> Fit | Failure:
    return found if isinstance(found, Failure) else replace(found, notes=(*found.notes, note))
