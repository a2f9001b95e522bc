"""The sentences for data that allows no fit."""

import math

import numpy as np

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.linear import BoundPolynomial
from likeline.stats.model.model import Model
from likeline.stats.model.priors import Normal
from likeline.stats.model.registry import problem_type, undefined_combination
from likeline.stats.numerics.linalg import EPSILON, lengths
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.reference import LeastSquaresReference
from likeline.text.words import listed, plural

NOT_CONVERGED = Failure("The solver did not converge, so there is no fit to show.", FailureCode.NOT_CONVERGED)
NO_OPTIMUM = Failure(
    "The search did not converge on a best curve. Try other starting values or another curve.",
    FailureCode.NOT_CONVERGED,
)
OUT_OF_RANGE = Failure(
    "These numbers are too large or too small to fit. Change the units of x or y.", FailureCode.OUT_OF_RANGE
)


def unusable_values(data: Dataset, model: Model) -> Failure | None:
    """Return why the model cannot take these values, if it cannot."""
    noise = model.noise
    if model.scale is not None and not 1e-100 <= model.scale <= 1e100:
        return Failure("σ must be a positive number, between 10⁻¹⁰⁰ and 10¹⁰⁰.")
    if reason := undefined_combination(data, model):
        return reason
    if not noise.has_scale and (data.y_error is not None or model.scale is not None):
        return Failure(f"{noise.name} noise sets its own spread, so it takes no error bars, weights or σ.")
    if reason := noise.refusal(data):
        return reason
    if data.y_error is not None and len(data) and not 0 < data.y_error.min() <= data.y_error.max() < np.inf:
        row = data.line_of(int(((data.y_error > 0) & (data.y_error < np.inf)).argmin()))
        return Failure(
            f"The error bar or weight in row {row} is zero or negative; each must be positive.",
            FailureCode.BAD_VALUE,
        )
    return problem_type(data, model).refusal(data, model)


def unusable_model(data: Dataset, model: Model, curve: BoundCurve) -> Failure | None:
    """Return why this curve cannot be fitted to these points under the model, if it cannot."""
    n, size, prior = len(data), len(curve.names), model.prior
    if not size:
        return Failure("This curve has no free parameter, so there is nothing to fit.")
    if prior and (words := problem_type(data, model).words):
        return Failure(f"A prior is worked out for plain least squares, so it cannot go with {words.title}.")
    if prior and data.groups:
        return Failure("A prior cannot go with groups.")
    if prior and not (problem_type(data, model).is_least_squares(model) and curve.linear):
        return Failure("A prior needs Gaussian noise and a line or polynomial with no parameter held.")
    needed = 0 if isinstance(prior, Normal) else min(2, size) if prior and prior.strength else size
    if n < needed:
        return Failure(
            f"This curve needs at least {plural(needed, 'point')}: add {needed - n} more.",
            FailureCode.TOO_FEW_POINTS,
        )
    return None


def out_of_range(moments: Moments, curve: BoundCurve) -> bool:
    """Return whether squares of y, or the raw coefficients, would leave the range of a float."""
    if moments.n and not (
        1e-220 < moments.weight < 1e220
        and (1e-220 < moments.squares < 1e220 or not (moments.mean or moments.variation))
    ):
        return True
    if not math.isfinite(moments.variation):
        return True
    degree = len(curve.names) - 1 if isinstance(curve, BoundPolynomial) else 1
    sizes = (abs(math.log10(half)) + math.log10(1 + abs(centre) / half) for centre, half in curve.scaling)
    return degree * max(sizes, default=0.0) > 280


def has_full_rank(sums: QRFactor, curve: BoundCurve) -> bool:
    """Return whether the data settle every coefficient, beyond rounding."""
    if sums.inverse is None or len(curve.scaling) < 2:
        return sums.inverse is not None
    # Predictors far from zero are rounded, which hides some of their dependence.
    offset = max(abs(centre) / half for centre, half in curve.scaling)
    return sums.condition < min(max(0.1 / (EPSILON * (1 + offset)), 1e4), 1e11)


def dependence(reference: LeastSquaresReference) -> Failure:
    """Return why the data do not settle every coefficient."""
    data, curve, factor = reference.data, reference.curve, reference.plain.factor
    sizes = lengths(factor.T)
    if not reference.lagging:
        for name, column in zip(data.x_names, data.predictors, strict=False):
            if column.min() == column.max() and not (curve.through_origin and column[0]):
                return Failure(
                    f"Every point has the same {name}, so there is no slope to find.",
                    FailureCode.RANK_DEFICIENT,
                )
    if len(data.x) == 1 and curve.linear:
        different = len(np.unique(data.x[0])) if not reference.lagging else 1
        if different < len(curve.names):
            return Failure(
                f"Too many points share the same {data.x_names[0]}: "
                f"this curve needs {len(curve.names)} different values.",
                FailureCode.RANK_DEFICIENT,
            )
        return Failure(
            f"The values of {data.x_names[0]} are too bunched together for this degree. Try a lower one.",
            FailureCode.RANK_DEFICIENT,
        )
    loose = np.abs(np.linalg.svd(factor / np.where(sizes > 0, sizes, 1.0))[2][-1])
    names = [name for name, share in zip(curve.names, loose, strict=True) if share > 1e-4]
    if curve.linear and not data.groups:
        columns = listed([name for name in names if name in data.x_names] or names)
        return Failure(
            f"The columns {columns} are collinear, so their slopes cannot be told apart. Leave one out.",
            FailureCode.RANK_DEFICIENT,
        )
    return Failure(
        f"These points do not settle {listed(names)}: other values fit just as well.",
        FailureCode.UNIDENTIFIED,
    )
