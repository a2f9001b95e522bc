"""The sentences for data that allows no fit."""

import math

import numpy as np

from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Failure
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.linear import BoundPolynomial
from likeline.stats.model.model import Model
from likeline.stats.model.priors import Normal
from likeline.stats.noise.base import Discrete
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.qr import EPSILON, QRFactor, lengths
from likeline.stats.solvers.reference import LeastSquaresReference

NOT_CONVERGED = Failure("The solver did not converge, so there is no fit to show.", vague=True)
NO_OPTIMUM = Failure(
    "The search did not converge on a best curve. Try other starting values or another curve.", vague=True
)
OUT_OF_RANGE = Failure("These numbers are too large or too small to fit. Change the units of x or y.")


def row_number(sample: Dataset, index: int) -> int:
    return index + 1 if sample.lines is None else int(sample.lines[index])


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def unusable_values(sample: Dataset, model: Model) -> Failure | None:
    noise = model.noise
    if model.sigma is not None and not 1e-100 <= model.sigma <= 1e100:
        return Failure("σ must be a positive number, between 10⁻¹⁰⁰ and 10¹⁰⁰.")
    if isinstance(noise, Discrete):
        name = noise.family.capitalize()
        if sample.spread is not None or model.sigma is not None:
            return Failure(f"{name} noise sets its own spread, so it takes no error bars, weights or σ.")
        if not (allowed := noise.permits(sample.y)).all():
            index = int(allowed.argmin())
            found = f"row {row_number(sample, index)} has {sample.y[index]:.15g}"
            return Failure(f"{name} noise needs {sample.y_name} to be {noise.allowed}, but {found}.")
    if (
        sample.spread is not None
        and len(sample)
        and not 0 < sample.spread.min() <= sample.spread.max() < np.inf
    ):
        row = row_number(sample, int(((sample.spread > 0) & (sample.spread < np.inf)).argmin()))
        return Failure(f"The error bar or weight in row {row} is zero or negative; each must be positive.")
    return None


def unusable_model(model: Model, form: BoundCurve, n: int) -> Failure | None:
    size, prior = len(form.names), model.prior
    if not size:
        return Failure("This curve has no free parameter, so there is nothing to fit.")
    if prior and not (model.noise.quadratic and form.linear):
        return Failure("A prior needs Gaussian noise and a line or polynomial with no parameter held.")
    needed = 0 if isinstance(prior, Normal) else min(2, size) if prior and prior.strength else size
    if n < needed:
        return Failure(
            f"This curve needs at least {needed} point{'s' * (needed > 1)}: add {needed - n} more."
        )
    return None


def out_of_range(totals: Moments, form: BoundCurve) -> bool:
    """Whether squares of y, or the raw coefficients, would leave the range of a float."""
    if totals.n and not (
        1e-220 < totals.weight < 1e220
        and (1e-220 < totals.squares < 1e220 or not (totals.mean or totals.variation))
    ):
        return True
    if not math.isfinite(totals.variation):
        return True
    degree = len(form.names) - 1 if isinstance(form, BoundPolynomial) else 1
    sizes = (abs(math.log10(half)) + math.log10(1 + abs(centre) / half) for centre, half in form.frame)
    return degree * max(sizes, default=0.0) > 280


def has_full_rank(sums: QRFactor, form: BoundCurve) -> bool:
    if sums.inverse is None or len(form.frame) < 2:
        return sums.inverse is not None
    # Predictors far from zero are rounded, which hides some of their dependence.
    offset = max(abs(centre) / half for centre, half in form.frame)
    return sums.condition < min(max(0.1 / (EPSILON * (1 + offset)), 1e4), 1e11)


def dependence(summary: LeastSquaresReference) -> Failure:
    """Why the data does not settle every coefficient."""
    sample, form, factor = summary.sample, summary.form, summary.plain.factor
    sizes = lengths(factor.T)
    if not summary.sample_lags:
        for name, column in zip(sample.x_names, sample.x, strict=True):
            if column.min() == column.max() and not (form.through_origin and column[0]):
                return Failure(f"Every point has the same {name}, so there is no slope to find.")
    if len(sample.x) == 1 and form.linear:
        different = len(np.unique(sample.x[0])) if not summary.sample_lags else 1
        if different < len(form.names):
            return Failure(
                f"Too many points share the same {sample.x_names[0]}: "
                f"this curve needs {len(form.names)} different values."
            )
        return Failure(
            f"The values of {sample.x_names[0]} are too bunched together for this degree. Try a lower one."
        )
    loose = np.abs(np.linalg.svd(factor / np.where(sizes > 0, sizes, 1.0))[2][-1])
    names = [name for name, share in zip(form.names, loose, strict=True) if share > 1e-4]
    if form.linear:
        columns = _listed([name for name in names if name in sample.x_names] or names)
        return Failure(
            f"The columns {columns} are collinear, so their slopes cannot be told apart. Leave one out."
        )
    return Failure(f"These points do not settle {_listed(names)}: other values fit just as well.", vague=True)
