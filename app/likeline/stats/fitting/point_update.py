"""Taking one point out of large data, or putting one in, without touching the others.

Sums change exactly. Any other likelihood is taken as a quadratic bowl for the many points, at a fixed scale,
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
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.qr import QRFactor
from likeline.stats.solvers.reference import LeastSquaresReference

_FIRST_TRIES = np.append(0.0, np.geomspace(1e-18, 1.0, 63))
_LATER_TRIES = np.linspace(0.0, 1.0, 64)


def _row(point: Design, sums: QRFactor) -> Array:
    return point.linearised(sums.origin)[:, 0]


def summary_without(reference: LeastSquaresReference, index: int) -> LeastSquaresReference | None:
    """None where the point is too large a part of the sums to subtract."""
    point = reference.points.take(slice(index, index + 1))
    weighted = reference.weighted.removing(_row(point, reference.weighted))
    plain = (
        weighted
        if point.y_error is None
        else reference.plain.removing(_row(point.unweighted(), reference.plain))
    )
    part = Moments.of(point, never_cancel)
    if plain is None or weighted is None or part.weight > 0.9 * reference.moments.weight:
        return None
    moments = reference.moments.merged(part, -1)
    if moments.variation < 0.01 * reference.moments.variation:
        return None
    return LeastSquaresReference(reference.data, reference.points, moments, plain, weighted, lagging=True)


def _added(sums: QRFactor, point: Design) -> QRFactor:
    row = _row(point, sums)
    added = sums.adding(row)
    if point.curve.straight and sums.inverse is not None and np.abs(row[:-1] @ sums.inverse).max() > 1e3:
        # So distant a point all but cancels the old slope, and what is left has few good digits.
        return sums.stacking(_row(point, added), added.origin)
    return added


def summary_with(rest: LeastSquaresReference, point: Design) -> LeastSquaresReference:
    weighted = _added(rest.weighted, point)
    plain = weighted if point.y_error is None else _added(rest.plain, point.unweighted())
    moments = rest.moments.merged(Moments.of(point, never_cancel))
    return LeastSquaresReference(rest.data, rest.points, moments, plain, weighted, lagging=True)


def slopes_at(fit: Fit, point: Design, eta: Array) -> tuple[Array, Array, Array]:
    """One point's loss at each η, its pull on η, and the curvature."""
    scale = fit.working_scale
    loss, pull, curvature = fit.noise.slopes(point.standardised(eta, scale), point.y, eta, point.link)
    unit = point.per_y_error(np.array([1 / scale]))
    return loss, pull * unit, curvature * unit**2


def _saturated(fit: Fit, point: Design) -> float:
    return float(np.sum(fit.noise.log_normaliser(point.y))) - Moments.of(point, never_cancel).log_y_error


def fit_without(fit: Fit, index: int) -> Fit | None:
    """Only what `fit_with` reads is brought up to date. None where `summary_without` gives none."""
    point, theta = fit.design.take(slice(index, index + 1)), fit.best.theta
    reference = summary_without(fit.reference, index)
    local = fit.tangent.removing(_row(point.unweighted(), fit.tangent))
    if reference is None or local is None:
        return None
    loss, pull, _ = slopes_at(fit, point, point.eta(theta))
    release = -(point.rows(theta)[:, 0] @ fit.covariance_root) * pull[0]
    return replace(
        fit,
        reference=reference,
        best=fit.best.with_theta(theta + fit.covariance_root @ release),
        tangent=local,
        saturated_log_likelihood=fit.saturated_log_likelihood - _saturated(fit, point),
        loss=fit.loss - float(loss[0] + 0.5 * release @ release),
    )


def _balance(rest: Fit, point: Design, eta: Array, give: float) -> float:
    """The force at which the bowl, giving way at the point, resists as hard as the point pulls."""
    pull = float(slopes_at(rest, point, eta)[1][0])
    low, span = 0.0, pull
    for tries in (_FIRST_TRIES, _LATER_TRIES, _LATER_TRIES):
        forces = low + span * tries
        crossed = (forces - slopes_at(rest, point, eta + give * forces)[1]) * pull >= 0
        past = max(int(crossed.argmax()), 1) if crossed.any() else len(tries) - 1
        low, span = float(forces[past - 1]), float(forces[past] - forces[past - 1])
    return low + span


def fit_with(rest: Fit, point: Design) -> Fit | Failure:
    noise, eta = rest.noise, point.eta(rest.best.theta)
    lever = point.rows(rest.best.theta)[:, 0] @ rest.covariance_root
    give = float(lever @ lever)
    force = _balance(rest, point, eta, give)
    theta = rest.best.theta + rest.covariance_root @ lever * force
    loss = max(
        rest.loss + 0.5 * give * force * force + float(slopes_at(rest, point, eta + give * force)[0][0]), 0.0
    )
    reference = summary_with(rest.reference, replace(point, link=IDENTITY))
    n, scale, stretch = reference.moments.n, rest.scale, 1.0
    if noise.power and rest.model.estimates_scale and loss > 0:
        stretch, loss = (noise.power * loss / n) ** (1 / noise.power), n / noise.power
        scale = rest.working_scale * stretch
    row = point.unweighted().linearised(theta)[:, 0]
    row[-1] += row[:-1] @ (theta - rest.tangent.origin)
    local = rest.tangent.adding(row)
    sse = (local if point.y_error is None else reference.weighted).sse_at(theta)
    if not math.isfinite(loss + sse + local.floor + reference.plain.floor):
        return NOT_CONVERGED
    best = rest.best.with_theta(theta)
    return replace(
        rest,
        reference=reference,
        best=best,
        least_squares=rest.least_squares and reference.plain_optimum,
        maximum_likelihood=best,
        sse=2 * loss * scale * scale if noise.quadratic and scale else sse,
        tangent=local,
        scale=scale,
        saturated_log_likelihood=rest.saturated_log_likelihood + _saturated(rest, point),
        loss=loss,
        covariance_root=rest.covariance_root * stretch ** ((noise.power or 0) / 2),
        exact=False,
        provisional=True,
        notes=(),
    )
