"""Taking one point out of large data, or putting one in, without touching the others.

Sums change exactly. Any other likelihood is taken as a quadratic in θ for the many points, at a fixed scale,
plus the exact loss of the one.
"""

import math
from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure, never_cancel
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import NOT_CONVERGED
from likeline.stats.model.design import Design
from likeline.stats.noise.links import IDENTITY
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.reference import LeastSquaresReference, keeps_plain_sums

_FIRST_TRIES = np.append(0.0, np.geomspace(1e-18, 1.0, 63))
_LATER_TRIES = np.linspace(0.0, 1.0, 64)


def _row(point: Design, sums: QRFactor) -> Array:
    return point.linearised(sums.origin)[:, 0]


def reference_without(reference: LeastSquaresReference, index: int) -> LeastSquaresReference | None:
    """Return the reference less one point, by a rank-one downdate; None if it is too large a part."""
    point = reference.design.take(slice(index, index + 1))
    weighted = reference.weighted.removing(_row(point, reference.weighted))
    plain = weighted
    if keeps_plain_sums(point):
        plain = reference.plain.removing(_row(point.unweighted(), reference.plain))
    part = Moments.of(point, never_cancel)
    if plain is None or weighted is None or part.weight > 0.9 * reference.moments.weight:
        return None
    moments = reference.moments.merged(part, -1)
    if moments.variation < 0.01 * reference.moments.variation:
        return None
    return LeastSquaresReference(reference.design, moments, plain, weighted, lagging=True)


def _added(sums: QRFactor, point: Design) -> QRFactor:
    row = _row(point, sums)
    added = sums.adding(row)
    if point.curve.straight and sums.inverse is not None and np.abs(row[:-1] @ sums.inverse).max() > 1e3:
        # So distant a point all but cancels the old slope, and what is left has few good digits.
        return sums.stacking(_row(point, added), added.origin)
    return added


def reference_with(rest: LeastSquaresReference, point: Design) -> LeastSquaresReference:
    """Return the reference with one more point, by a rank-one update of its QR factors."""
    weighted = _added(rest.weighted, point)
    plain = _added(rest.plain, point.unweighted()) if keeps_plain_sums(point) else weighted
    moments = rest.moments.merged(Moments.of(point, never_cancel))
    return LeastSquaresReference(rest.design, moments, plain, weighted, lagging=True)


def point_derivatives(fit: Fit, point: Design, eta: Array) -> tuple[Array, Array, Array]:
    """Return one point's loss, score and curvature in η, each shaped as η, at the fit's scale."""
    scale = fit.working_scale
    loss, score, curvature, _ = fit.noise.derivatives(point.data, eta, point.link, scale)
    unit = point.data.per_y_error(np.array([1 / scale]))
    return loss, score * unit, curvature * unit**2


def _saturated(fit: Fit, point: Design) -> float:
    return (
        float(np.sum(fit.noise.given(point.data).log_normaliser(point.data.y)))
        - Moments.of(point, never_cancel).log_y_error
    )


def fit_without(fit: Fit, index: int) -> Fit | None:
    """Return the fit less one point, as far as `fit_with` reads it; None as for `reference_without`."""
    point, theta = fit.design.take(slice(index, index + 1)), fit.best.theta
    reference = reference_without(fit.reference, index)
    tangent = fit.tangent.removing(_row(point, fit.tangent))
    if reference is None or tangent is None:
        return None
    loss, score, _ = point_derivatives(fit, point, point.eta(theta))
    move = -(point.rows(theta)[:, 0] @ fit.covariance_root) * score[0]
    return replace(
        fit,
        reference=reference,
        best=fit.best.with_theta(theta + fit.covariance_root @ move),
        tangent=tangent,
        saturated_log_likelihood=fit.saturated_log_likelihood - _saturated(fit, point),
        loss=fit.loss - float(loss[0] + 0.5 * move @ move),
    )


def _solve_score(rest: Fit, point: Design, eta: Array, variance: float) -> float:
    """Solve f = ψ(η + h·f) for the point's score f, where h is the variance of η under the others' fit."""
    score = float(point_derivatives(rest, point, eta)[1][0])
    low, span = 0.0, score
    for tries in (_FIRST_TRIES, _LATER_TRIES, _LATER_TRIES):
        tried = low + span * tries
        crossed = (tried - point_derivatives(rest, point, eta + variance * tried)[1]) * score >= 0
        past = max(int(crossed.argmax()), 1) if crossed.any() else len(tries) - 1
        low, span = float(tried[past - 1]), float(tried[past] - tried[past - 1])
    return low + span


def fit_with(rest: Fit, point: Design) -> Fit | Failure:
    """Return the fit with one more point, taking the other points' ℓ to be quadratic."""
    noise, eta = rest.noise, point.eta(rest.best.theta)
    whitened = point.rows(rest.best.theta)[:, 0] @ rest.covariance_root
    variance = float(whitened @ whitened)
    f = _solve_score(rest, point, eta, variance)
    theta = rest.best.theta + rest.covariance_root @ whitened * f
    loss = max(
        rest.loss + 0.5 * variance * f * f + float(point_derivatives(rest, point, eta + variance * f)[0][0]),
        0.0,
    )
    reference = reference_with(rest.reference, replace(point, link=IDENTITY))
    n, scale, stretch = reference.moments.n, rest.scale, 1.0
    if noise.power and rest.model.estimates_scale and loss > 0:
        stretch, loss = (noise.power * loss / n) ** (1 / noise.power), n / noise.power
        scale = rest.working_scale * stretch
    row = point.linearised(theta)[:, 0]
    row[-1] += row[:-1] @ (theta - rest.tangent.origin)
    tangent = rest.tangent.adding(row)
    sse = tangent.sse_at(theta)
    if not math.isfinite(loss + sse + tangent.floor + reference.plain.floor):
        return NOT_CONVERGED
    best = rest.best.with_theta(theta)
    return replace(
        rest,
        reference=reference,
        best=best,
        least_squares=rest.least_squares and reference.weighted_optimum,
        maximum_likelihood=best,
        sse=2 * loss * scale * scale if noise.quadratic and scale else sse,
        tangent=tangent,
        scale=scale,
        saturated_log_likelihood=rest.saturated_log_likelihood + _saturated(rest, point),
        loss=loss,
        covariance_root=rest.covariance_root * stretch ** ((noise.power or 0) / 2),
        exact=False,
        provisional=True,
        notes=(),
    )


def _whitened(fit: Fit, columns: Array) -> tuple[Array, Array]:
    """Return whitened slopes (p, m) and residuals (m,), scaled to make the information the identity."""
    return fit.covariance_root.T @ columns[:-1] / fit.working_scale, columns[-1] / fit.working_scale


def theta_without(fit: Fit, index: int) -> Array:
    """Return θ without one point's y, by a linear update of the whitened rows that it enters."""
    point = fit.data.take(slice(index, index + 1))
    nudged = replace(point, y=point.y + point.times_y_error(1e-3 * fit.working_scale))
    before, after = fit.problem.whitened_near(fit.solution, index, nudged)
    (slopes, residuals), own = _whitened(fit, before), after[-1] - before[-1]
    own /= np.linalg.norm(own) or 1.0
    pull = slopes @ own
    move: Array = fit.covariance_root @ pull * (residuals @ own / max(1 - pull @ pull, 1e-10))
    return fit.best.theta - move


def fit_moved(fit: Fit, rest: LeastSquaresReference, index: int, point: Design) -> Fit | Failure:
    """Return the fit with one point moved, for any Problem: one Gauss–Newton step on the rows that change.

    `rest` holds the least-squares sums of the other points. Nuisance values stay as they were.
    """
    columns = fit.problem.whitened_near(fit.solution, index, point.data)
    (old, old_misses), (new, new_misses) = (_whitened(fit, part) for part in columns)
    pull = new @ new_misses - old @ old_misses
    information = np.eye(len(pull)) + new @ new.T - old @ old.T
    if not np.isfinite(information.sum() + pull.sum()):
        return NOT_CONVERGED
    move = np.linalg.lstsq(information, pull)[0]
    rise = 0.5 * float(new_misses @ new_misses - old_misses @ old_misses - pull @ move)
    best, scale = fit.best.with_theta(fit.best.theta + fit.covariance_root @ move), fit.working_scale
    stretch = math.sqrt(max(1 + 2 * rise / fit.n, 1e-12)) if fit.model.estimates_scale else 1.0
    reference, meets = reference_with(rest, point), fit.routes_coincide
    reference = replace(reference, moments=replace(reference.moments, n=fit.n))
    tangent = reference.weighted
    if meets:
        floor = max(fit.sse + 2 * rise * scale * scale, 0.0)
        tangent = replace(fit.tangent, origin=best.theta, target=np.zeros(len(pull)), floor=floor)
    return replace(
        fit,
        reference=reference,
        best=best,
        least_squares=best if meets else fit.least_squares and reference.weighted_optimum,
        maximum_likelihood=best,
        sse=tangent.sse_at(best.theta),
        tangent=tangent,
        scale=scale * stretch,
        loss=fit.loss + rise * (not fit.model.estimates_scale),
        covariance_root=fit.covariance_root * stretch,
        provisional=True,
    )
