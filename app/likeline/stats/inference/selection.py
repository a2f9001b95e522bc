"""Choosing a polynomial's degree: measures that always improve, beside those that turn round."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.curves.registry import HIGHEST_DEGREE, parse_curve
from likeline.stats.fitting.fit import fit
from likeline.stats.fitting.gaussian import gaussian_fit
from likeline.stats.fitting.result import Fit
from likeline.stats.fitting.validation import out_of_range
from likeline.stats.model.design import Design
from likeline.stats.model.model import Model
from likeline.stats.model.priors import Shrinkage
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.qr import least_squares
from likeline.stats.solvers.reference import LeastSquaresReference

MEASURES = ("sse", "log_likelihood", "aic", "aicc", "bic", "loocv_mse")


@dataclass(frozen=True, eq=False)
class DegreeTable:
    """Each array is indexed by degree, with NaN where its measure is undefined."""

    sse: Array
    log_likelihood: Array
    aic: Array
    aicc: Array
    bic: Array
    loocv_mse: Array
    best: dict[str, int | None]  # the degree that each of MEASURES prefers
    notes: tuple[str, ...]

    @property
    def degrees(self) -> range:
        return range(len(self.sse))


@np.errstate(all="ignore")
def compare_degrees(data: Dataset, model: Model, cancel: CancelCheck = never_cancel) -> DegreeTable | Failure:
    """Return each degree's measures of fit, for polynomials under the model's noise."""
    if len(data.x) > 1:
        return Failure("A polynomial's degree applies to one x column, and several are chosen.")
    if model.prior is not None:
        return Failure(
            "A prior holds the coefficients back, so counting them overstates a curve's freedom "
            "and AIC and BIC do not apply. Remove the prior to compare degrees."
        )
    models = [
        replace(model, curve=parse_curve(f"poly:{degree}"), parameters=())
        for degree in range(_different_values(data.x[0]))
    ]
    if len(models) < 2:
        return Failure(f"Comparing degrees needs points at two or more values of {data.x_names[0]}.")
    level = fit(data, models[0], cancel=cancel)
    if isinstance(level, Failure):
        return level
    if level.is_least_squares and model.noise.quadratic:
        nested = list(_nested_fits(level, models, cancel)) or [level]
        return _table(nested, _deleted_errors(nested, cancel))
    fits = [level, *(fit(data, each, cancel=cancel) for each in models[1:])]
    return _table(fits, None)


def _different_values(x: Array) -> int:
    """Counted only as far as the highest degree needs."""
    most = HIGHEST_DEGREE + 1
    return most if len(np.unique(x[:1000])) >= most else min(len(np.unique(x)), most)


def _nested_fits(level: Fit, models: list[Model], cancel: CancelCheck) -> Iterator[Fit]:
    """Every degree from one factorisation: a lower degree's triangle is a corner of the highest's."""
    data = level.data
    curves = [each.curve.bind(data, {}) for each in models]
    designs = [Design(data, curve) for curve in curves if not isinstance(curve, Failure)]
    flat = np.zeros(len(designs))
    flat[0] = level.moments.mean
    whole = least_squares(designs[-1], flat, cancel)
    if whole is None:
        return
    explained = whole.factor @ (whole.origin - flat) + whole.target
    for size, (each, model) in enumerate(zip(designs, models, strict=True), 1):
        corner = np.zeros((size + 1, size + 1))
        corner[:size, :size], corner[:size, size] = whole.factor[:size, :size], explained[:size]
        corner[size, size] = math.sqrt(whole.floor + explained[size:] @ explained[size:])
        sums = QRFactor.from_triangle(flat[:size], corner)
        found = gaussian_fit(LeastSquaresReference(each, level.moments, sums, sums), model, None, cancel)
        if isinstance(found, Failure) or out_of_range(level.moments, each.curve):
            return
        yield found


def _deleted_errors(fits: list[Fit], cancel: CancelCheck) -> Array:
    """PRESS/n for every degree in one pass: each degree adds a term to the leverages and fitted values."""
    sums, press = fits[-1].weighted, np.zeros(len(fits))
    assert sums.inverse is not None
    for block in fits[-1].design.blocks(cancel):
        system = block.linearised(sums.origin)
        residuals, free = system[-1], np.ones(len(block))
        for degree, direction in enumerate(sums.inverse.T @ system[:-1]):
            residuals -= sums.target[degree] * direction
            free -= direction * direction
            deleted = residuals / free
            # A point that settles a coefficient alone cannot be predicted from the others.
            press[degree] += deleted @ deleted if free.min() > 1e-10 else np.nan
    return press * [not each.exact for each in fits] / fits[0].n


def _table(fits: Sequence[Fit | Failure], deleted: Array | None) -> DegreeTable:
    columns = {
        name: np.array(
            [None if isinstance(each, Failure) else getattr(each, name) for each in fits], dtype=float
        )
        for name in MEASURES[:-1]
    }
    columns["loocv_mse"] = np.full(len(fits), np.nan) if deleted is None else deleted
    best = {
        name: None
        if np.isnan(values).all()
        else int(np.nanargmin(-values if name == "log_likelihood" else values))
        for name, values in columns.items()
    }
    notes = ["Leave-one-out error is given for Gaussian noise only."] * (deleted is None)
    for degree, each in enumerate(fits):
        if isinstance(each, Failure):
            notes.append(f"Degree {degree} has no fit. {each.text}")
            break
        if each.log_likelihood is None:
            notes.append(f"Degree {degree} is an exact fit, so its ℓ has no maximum.")
            # With points to spare, an exact fit is no accident, and beats every finite score.
            beaten = ("log_likelihood", "aic", "aicc", "bic")[: 4 if each.sse == 0 < each.residual_df else 1]
            best |= dict.fromkeys(beaten, degree)
            break
    return DegreeTable(**columns, best=best, notes=tuple(notes))


def coefficient_path(fit: Fit, strengths: Array) -> Array:
    """Return the standardised slopes at each strength, (strengths, p − 1); no columns without a λ."""
    if not isinstance(prior := fit.model.prior, Shrinkage):
        return np.empty((len(strengths), 0))
    return prior.path(fit.curve, fit.plain, fit.weighted, strengths)
