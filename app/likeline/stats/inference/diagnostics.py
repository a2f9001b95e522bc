"""What each point contributes to a fit, and whether the residuals look as they were assumed to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.dataset import Array, Indices, stratified_rows
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.drag import SMALL
from likeline.stats.fitting.fit import refit
from likeline.stats.fitting.point_update import point_derivatives, theta_without
from likeline.stats.fitting.result import Fit
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.noise.families import Discrete
from likeline.stats.noise.links import IDENTITY
from likeline.stats.solvers.qr import reduce_rows

# A point with a leverage this close to 1 settles a parameter alone, so nothing can be said without it.
_ALONE = 1e-10


@dataclass(frozen=True, eq=False)
class Influence:
    """NaN where a point's value is undefined."""

    leverage: Array
    cooks_distance: Array
    studentized: Array  # against the scatter of the other points


@dataclass(frozen=True, eq=False)
class Terms:
    mean: Array
    residual: Array
    standardised: Array  # in scales; for counts and classes, in standard deviations
    square: Array  # weighted by any error bar
    loss: Array
    log_density: Array


@np.errstate(all="ignore")
def terms(
    fit: Fit, candidate: FittedCurve, scale: float | None, indices: Indices | slice = slice(None)
) -> Terms:
    """Return each point's share of SSE and ℓ, each (n,). Without a scale, the fit's own is used."""
    problem, at = fit.problem, scale or fit.working_scale
    data = fit.data.take(indices)
    own = Design(data, candidate.curve, candidate.link)
    found = problem.terms_at(indices, own, at, replace(fit.solution, theta=candidate.theta))
    mean = candidate(data.x) if problem.generalised_squares else found.mean
    residual, standardised = data.y - mean, (data.y - found.mean) / found.unit
    square = 2 * at * at * found.loss if problem.generalised_squares else data.per_y_error(residual) ** 2
    return Terms(mean, residual, standardised, square, found.loss, found.log_density)


def _leverages(fit: Fit, cancel: CancelCheck) -> tuple[Array, Array] | None:
    """Return the hat values and the whitened residuals, each (n,): for discrete noise, Pearson's."""
    theta, problem = fit.best.theta, replace(fit.problem, cancel=cancel)
    if fit.penalised or fit.weighted.inverse is None or fit.reference.lagging:
        return None
    inverse: Array | None = fit.weighted.inverse
    systems: Iterable[Array] = (block.linearised(theta) for block in fit.design.blocks(cancel))
    if not problem.location_scale:
        sums, systems = reduce_rows(theta, problem.whitened(fit.solution)), problem.whitened(fit.solution)
        inverse = sums.inverse if sums else None
    if inverse is None:
        return None
    leverage, residuals, start = np.empty(fit.n), np.empty(fit.n), 0
    for rows in systems:
        whitened, part = inverse.T @ rows[:-1], slice(start, start + rows.shape[1])
        leverage[part], residuals[part], start = (
            np.einsum("ij,ij->j", whitened, whitened),
            rows[-1],
            part.stop,
        )
    return np.minimum(leverage, 1.0, out=leverage), residuals


@np.errstate(all="ignore")
def influence(fit: Fit, cancel: CancelCheck = never_cancel) -> Influence | None:
    """Return leverage, Cook's distance and studentised residuals, each (n,), from the hat matrix.

    The last two are NaN unless the noise is Gaussian or discrete.
    """
    found = _leverages(fit, cancel)
    if found is None:
        return None
    leverage, residuals = found
    noise, df = fit.noise, fit.residual_df
    if not (noise.quadratic or noise.discrete) or (fit.exact and fit.scale is None):
        return Influence(leverage, np.full(fit.n, np.nan), np.full(fit.n, np.nan))
    free = np.where(leverage < 1 - _ALONE, 1 - leverage, np.nan)
    squares = residuals * residuals / free
    variance = fit.sse / df if fit.uses_t else fit.working_scale**2
    cooks = squares * leverage / (free * len(fit.names) * variance)
    if isinstance(noise, Discrete):
        deviances = 2 * np.maximum(terms(fit, fit.best, None).loss, 0.0)
        return Influence(leverage, cooks, np.sign(residuals) * np.sqrt(deviances + leverage * squares))
    others = np.full(1, variance)
    if fit.uses_t:
        others = np.where((df > 1) & (fit.sse - squares > 1e-13 * fit.sse), fit.sse - squares, np.nan) / (
            df - 1
        )
    return Influence(leverage, cooks, residuals / np.sqrt(free * others))


@np.errstate(all="ignore")
def loocv_mse(fit: Fit, cancel: CancelCheck = never_cancel) -> float | None:
    """Return the mean squared deleted residual of linear least squares, weighted as the SSE is."""
    found = _leverages(fit, cancel) if fit.closed_form else None
    if found is None or found[0].max() >= 1 - _ALONE:
        return None
    leverage, residuals = found
    residuals /= 1 - leverage
    return 0.0 if fit.exact else float(residuals @ residuals) / fit.n


@np.errstate(all="ignore")
def without_point(fit: Fit, index: int) -> FittedCurve | None:
    """Return the best curve without this point: refitted on small data, by one Newton step on large."""
    theta = fit.best.theta
    if fit.n <= SMALL:
        found = refit(fit, fit.data.without(index), fit.model)
        return found.best if isinstance(found, Fit) else None
    point = fit.design.take(slice(index, index + 1))
    if not fit.problem.independent:
        return fit.best.with_theta(theta_without(fit, index))
    _, score, curvature = point_derivatives(fit, point, point.eta(theta))
    whitened = point.rows(theta)[:, 0] @ fit.covariance_root
    free = 1 - float(curvature[0] * (whitened @ whitened))
    return (
        fit.best.with_theta(theta - fit.covariance_root @ whitened * (score[0] / free))
        if free > _ALONE
        else None
    )


@np.errstate(all="ignore")
def qq(fit: Fit, most: int = 500) -> tuple[Array, Array]:
    """Return the noise's quantiles and the sorted standardised residuals, each (≤ most,); empty without ℓ."""
    noise = fit.noise
    if not fit.n or fit.log_likelihood is None:
        return np.empty(0), np.empty(0)
    if isinstance(noise, Discrete):
        design = fit.design.thinned(100_000)
        observed = noise.quantile_residuals(design.data, fit.best(design.data.x))
    elif not fit.problem.location_scale:
        observed = terms(fit, fit.best, None).standardised
    else:
        parts = [block.residuals(fit.best.theta) for block in fit.design.blocks(never_cancel)]
        observed = np.concatenate(parts) / fit.working_scale
    observed.sort()
    n = len(observed)
    ranks = np.arange(n)
    if n > most:
        # Crowded towards the ends, where single points matter.
        shares = 1 / (1 + np.exp(np.linspace(1, -1, most) * np.log(2 * n)))
        ranks = np.unique((shares * n).astype(np.int64).clip(0, n - 1))
    return noise.quantile((ranks + 0.5) / n), observed[ranks]


@np.errstate(all="ignore")
def added_variable(fit: Fit, predictor: int, most: int | None = None) -> tuple[Array, Array] | None:
    """Return what least squares on the others leaves of one predictor and of y, each (m,).

    Their slope is its coefficient, by the Frisch–Waugh theorem.
    """
    curve, sums = fit.curve, fit.weighted
    column = predictor + curve.has_intercept
    if not curve.linear or sums.inverse is None or column >= len(fit.names) or fit.best.link is not IDENTITY:
        return None
    row = curve.parameter_map[column]
    whitened = row @ sums.inverse
    part = sums.inverse @ whitened / (whitened @ whitened)
    design = fit.design if most is None else fit.design.take(stratified_rows(fit.n, most))
    thetas = np.array([part, sums.optimum - (row @ sums.optimum) * part])
    left, explained = np.hstack([block.eta(thetas) for block in design.blocks(never_cancel)])
    return left, design.data.y - explained
