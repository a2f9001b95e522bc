"""Fitting many samples of one size, each as an ordinary fit would be."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure
from likeline.stats.curves.base import BoundCurve, Curve
from likeline.stats.curves.constrained import ConstrainedCurve
from likeline.stats.curves.grouped import BoundGroups
from likeline.stats.fitting.bounds import limits_of
from likeline.stats.fitting.fit import fit as fit_sample
from likeline.stats.fitting.fit import refit
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.intervals import critical_value, intervals
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model, parameters_from
from likeline.stats.numerics.linalg import lengths


@dataclass(frozen=True, eq=False)
class Results:
    """One row for each sample; NaN where its fit failed or has no such figure."""

    least_squares: Array  # θ of the source's form, without any link
    maximum_likelihood: Array  # θ; under a prior, the posterior's mode
    lower: Array  # limits of each parameter’s interval; for a formula, Wald’s
    upper: Array
    scale_squared: Array  # σ̂² = SSE/n, or another noise's estimated scale squared
    residual_variance: Array  # s² = SSE/(n − p), for Gaussian noise

    def __len__(self) -> int:
        return len(self.scale_squared)

    @property
    def failed(self) -> NDArray[np.bool_]:
        return np.isnan(self.maximum_likelihood[:, 0])

    def covers(self, parameters: Array) -> NDArray[np.bool_]:
        return (self.lower <= parameters) & (parameters <= self.upper)

    @staticmethod
    def blank(count: int, size: int) -> "Results":
        return Results(*np.full((4, count, size), np.nan), *np.full((2, count), np.nan))

    @staticmethod
    def joined(parts: Sequence["Results"]) -> "Results":
        return Results(*(np.concatenate([getattr(part, f.name) for part in parts]) for f in fields(Results)))


def pick(drawn: Dataset, samples: int | slice) -> Dataset:
    """Return one sample or several of many, whose columns are (k, n), or (1, n) where they are shared."""
    shared = 0 if isinstance(samples, int) else slice(None)
    return drawn.map(lambda column: column[shared if len(column) == 1 else samples])


@dataclass(frozen=True, eq=False)
class BatchCurve(Curve):
    """Gives every sample the same coordinates, so that their θ can be compared."""

    target: FittedCurve

    def bind(self, sample: Dataset, held: Mapping[str, float]) -> BoundCurve:
        curve, size = self.target.curve, len(self.target.theta)
        if not curve.linear:
            # Every fit descends from the target: a search might return a twin, such as a phase 2π away.
            curve = ConstrainedCurve(curve, np.zeros(size), np.eye(size), {})
            curve.start = self.target.theta
        at_bounds = {index: held[name] for index, name in enumerate(curve.names) if name in held}
        if at_bounds:
            curve = ConstrainedCurve.holding(self.target.curve, at_bounds)
            curve.start = curve.from_parameters(np.delete(self.target.parameters, list(at_bounds)))
        return curve


def batch_model(model: Model, target: FittedCurve) -> Model:
    """Return the model that samples are fitted with. A parameter that the target has at a bound is held."""
    names, curve = target.curve.names, target.curve
    limits = limits_of(model, names, curve.layout.labels if isinstance(curve, BoundGroups) else ())
    ends = ([end if math.isfinite(end) else None for end in side.tolist()] for side in limits)
    bounds = zip(names, *ends, strict=True)
    return replace(model, curve=BatchCurve(target), parameters=parameters_from({}, {}, bounds))


def _target_theta(found: Fit, curve: FittedCurve, target: BoundCurve) -> Array:
    """Return a sample's curve in the target's θ, which has any parameter that reached a bound as well."""
    if not (at_bounds := found.model.at_bounds):
        return curve.theta
    values = dict(zip(found.names, curve.parameters, strict=True)) | at_bounds
    return target.from_parameters(np.array([values[name] for name in target.names]))


def fit_each(drawn: Dataset, pilot: Fit, level: float, cancel: CancelCheck) -> Results:
    """Return the results of fitting the drawn samples one at a time."""
    assert isinstance(pilot.model.curve, BatchCurve)
    target = pilot.model.curve.target.curve
    results = Results.blank(len(drawn.y), len(target.names))
    for row in range(len(results)):
        sample = pick(drawn, row)
        found = refit(pilot, sample, pilot.model, cancel)
        if isinstance(found, Failure) or not _settled(found):
            found = fit_sample(sample, pilot.model, cancel=cancel)
        if isinstance(found, Failure):
            continue
        results.maximum_likelihood[row] = _target_theta(found, found.best, target)
        if found.least_squares:
            # Where least squares is generalised, it is the ordinary kind that makes a contrast.
            plain = (
                found.reference.weighted_optimum if found.problem.generalised_squares else found.least_squares
            )
            results.least_squares[row] = _target_theta(found, plain, target)
        if (limits := intervals(found, level)) is not None:
            free = (
                [target.names.index(name) for name in found.names] if found.model.at_bounds else slice(None)
            )
            results.lower[row, free], results.upper[row, free] = limits.T
        if found.is_least_squares:
            results.scale_squared[row] = found.sse / pilot.n
        elif found.model.estimates_scale:
            results.scale_squared[row] = (found.scale or 0.0) ** 2
        if found.residual_sd is not None:
            results.residual_variance[row] = found.residual_sd**2
    return results


def fit_together(drawn: Dataset, pilot: Fit, level: float) -> Results:
    """Return the results of Gaussian linear fits, with one factorisation for each different x."""
    curve, theta, groups = pilot.curve, pilot.best.theta, len(drawn.x[0])
    design = curve.jacobian(theta, tuple(x.ravel() for x in np.broadcast_arrays(*drawn.x))).reshape(
        groups, pilot.n, -1
    )
    errors = drawn.y.reshape(groups, -1, pilot.n) - (design @ theta)[:, None]
    if drawn.y_error is not None:
        design, errors = design / drawn.y_error[:, :, None], errors / drawn.y_error[:, None]
    shift, sse, root = _solve(design, errors)
    variance = sse / pilot.residual_df if pilot.residual_df else sse * np.nan
    sigma = pilot.model.scale or np.sqrt(variance)[:, None]
    reach = critical_value(pilot, level) * sigma * lengths(curve.parameter_map @ root)
    parameters = curve.to_parameters(theta + shift)
    return Results(
        theta + shift, theta + shift, parameters - reach, parameters + reach, sse / pilot.n, variance
    )


def _settled(found: Fit) -> bool:
    """A warm start takes only a few least-squares steps, which a bending curve may need more of."""
    sums = found.weighted
    return found.curve.linear or bool(sums.target @ sums.target <= 1e-5 * sums.floor / found.n)


def _solve(design: Array, y: Array) -> tuple[Array, Array, Array]:
    """For designs (g, n, p) and responses (g, m, n): coefficients (g·m, p), SSE (g·m,) and each R⁻¹."""
    basis, upper = np.linalg.qr(design)
    pivots = np.abs(upper.diagonal(axis1=1, axis2=2))
    dependent = pivots.min(axis=1) <= 1e-12 * pivots.max(axis=1)
    upper[dependent] = np.eye(design.shape[2])
    inverse, along = np.linalg.inv(upper), y @ basis
    inverse[dependent], along[dependent] = np.nan, np.nan
    residuals = along @ basis.mT
    residuals -= y
    return (along @ inverse.mT).reshape(-1, design.shape[2]), np.vecdot(residuals, residuals).ravel(), inverse
