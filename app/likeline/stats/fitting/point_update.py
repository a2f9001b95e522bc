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


def summary_without(summary: LeastSquaresReference, index: int) -> LeastSquaresReference | None:
    """None where the point is too large a part of the sums to subtract."""
    point = summary.points.take(slice(index, index + 1))
    weighted = summary.weighted.removing(_row(point, summary.weighted))
    plain = (
        weighted if point.spread is None else summary.plain.removing(_row(point.unweighted(), summary.plain))
    )
    part = Moments.of(point, never_cancel)
    if plain is None or weighted is None or part.weight > 0.9 * summary.totals.weight:
        return None
    totals = summary.totals.merged(part, -1)
    if totals.variation < 0.01 * summary.totals.variation:
        return None
    return LeastSquaresReference(summary.sample, summary.points, totals, plain, weighted, sample_lags=True)


def _added(sums: QRFactor, point: Design) -> QRFactor:
    row = _row(point, sums)
    added = sums.adding(row)
    if point.form.straight and sums.inverse is not None and np.abs(row[:-1] @ sums.inverse).max() > 1e3:
        # So distant a point all but cancels the old slope, and what is left has few good digits.
        return sums.stacking(_row(point, added), added.origin)
    return added


def summary_with(rest: LeastSquaresReference, point: Design) -> LeastSquaresReference:
    weighted = _added(rest.weighted, point)
    plain = weighted if point.spread is None else _added(rest.plain, point.unweighted())
    totals = rest.totals.merged(Moments.of(point, never_cancel))
    return LeastSquaresReference(rest.sample, rest.points, totals, plain, weighted, sample_lags=True)


def slopes_at(fit: Fit, point: Design, eta: Array) -> tuple[Array, Array, Array]:
    """One point's loss at each η, its pull on η, and the curvature."""
    scale = fit.working_scale
    loss, pull, curvature = fit.noise.slopes(point.standardised(eta, scale), point.y, eta, point.link)
    unit = point.per_spread(np.array([1 / scale]))
    return loss, pull * unit, curvature * unit**2


def _ceiling(fit: Fit, point: Design) -> float:
    return float(np.sum(fit.noise.peak(point.y))) - Moments.of(point, never_cancel).log_spread


def fit_without(fit: Fit, index: int) -> Fit | None:
    """Only what `fit_with` reads is brought up to date. None where `summary_without` gives none."""
    point, theta = fit.points.take(slice(index, index + 1)), fit.best.theta
    summary = summary_without(fit.summary, index)
    local = fit.local.removing(_row(point.unweighted(), fit.local))
    if summary is None or local is None:
        return None
    loss, pull, _ = slopes_at(fit, point, point.eta(theta))
    release = -(point.rows(theta)[:, 0] @ fit.covariance_root) * pull[0]
    return replace(
        fit,
        summary=summary,
        best=fit.best.with_theta(theta + fit.covariance_root @ release),
        local=local,
        ceiling=fit.ceiling - _ceiling(fit, point),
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
    summary = summary_with(rest.summary, replace(point, link=IDENTITY))
    n, scale, stretch = summary.totals.n, rest.scale, 1.0
    if noise.power and rest.model.estimates_scale and loss > 0:
        stretch, loss = (noise.power * loss / n) ** (1 / noise.power), n / noise.power
        scale = rest.working_scale * stretch
    row = point.unweighted().linearised(theta)[:, 0]
    row[-1] += row[:-1] @ (theta - rest.local.origin)
    local = rest.local.adding(row)
    sse = (local if point.spread is None else summary.weighted).sse_at(theta)
    if not math.isfinite(loss + sse + local.floor + summary.plain.floor):
        return NOT_CONVERGED
    best = rest.best.with_theta(theta)
    return replace(
        rest,
        summary=summary,
        best=best,
        least_squares=rest.least_squares and summary.plain_optimum,
        maximum_likelihood=best,
        sse=2 * loss * scale * scale if noise.quadratic and scale else sse,
        local=local,
        scale=scale,
        ceiling=rest.ceiling + _ceiling(rest, point),
        loss=loss,
        covariance_root=rest.covariance_root * stretch ** ((noise.power or 0) / 2),
        exact=False,
        provisional=True,
        notes=(),
    )
