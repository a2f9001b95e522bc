"""The table's computed columns: each row against the curve that is being looked at, and their totals."""

import math

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.model.fitted_curve import FittedCurve

NAMES = ("Transformed y", "Fitted", "Residual", "Square", "Term of ℓ")
TRANSFORMED, FITTED, RESIDUAL, SQUARE, TERM = range(len(NAMES))
MEANINGS = (
    "This row’s y after the transform. The curve is fitted to these.",
    "The curve’s value at this row’s x (ŷ).",
    "How far y lies above the curve: y − ŷ.",
    "The miss squared, in units of any error bars. These add up to the SSE, or to χ².",
    "The logarithm of this point’s density or probability. These add up to the log-likelihood (ℓ).",
)
# What is left of a zero by rounding: a share of y, and in a sum also a share of its terms.
_ROUNDING, _CANCELLED = 4e-16, 1e-9


def square_formula(analysis: Analysis, y: str) -> str:
    """Return a few characters that say what is squared."""
    if analysis.fit is None or not analysis.fit.problem.generalised_squares:
        return f"({y} − ŷ)²"
    return "of what is new" if analysis.fit.data.x_error is None else "of distance"


def _is_exact(analysis: Analysis) -> bool:
    return analysis.fit is not None and analysis.fit.exact and not analysis.my_line


def terms(analysis: Analysis, rows: Indices, moving: int | None = None) -> Array:
    """A line of NAMES for each row, NaN where there is none. The `moving` row may be in mid-drag."""
    found = np.full((len(rows), len(NAMES)), np.nan)
    points, sample = analysis.points, analysis.points.data
    if not len(points.rows):
        return found
    places = np.minimum(points.rows.searchsorted(rows), len(points.rows) - 1)
    is_fitted = points.rows[places] == rows
    places = places[is_fitted]
    data = sample.take(places)
    if moving is not None and points.table is not analysis.document.table:
        point = analysis.point(moving)
        for index in np.flatnonzero(rows[is_fitted] == moving).tolist():
            data = data.moved(index, point.x, point.y, point.y_error)
    found[is_fitted, TRANSFORMED] = y = data.y
    if len(places) and (parts := residuals.of_points(analysis, data, places)):
        with np.errstate(all="ignore"):
            exact = _is_exact(analysis)
            residual = np.where(exact or np.abs(parts.residual) <= _ROUNDING * np.abs(y), 0.0, parts.residual)
            term = np.full(len(y), np.nan) if parts.log_density is None else parts.log_density
            square = np.where((residual == 0) & (parts.expected is None), 0.0, parts.square)
            found[is_fitted, FITTED:] = np.column_stack([parts.mean, residual, square, term])
    return found


def totals(analysis: Analysis) -> tuple[float, ...]:
    """One for each of NAMES, over every fitted row, at a cost that does not grow in a drag."""
    sse, log_likelihood = analysis.subject_scores or (None, None)
    sums = (None, None, _residual_sum(analysis), sse, log_likelihood)
    return tuple(math.nan if value is None else value for value in sums)


def _residual_sum(analysis: Analysis) -> float | None:
    current = analysis.points.table is analysis.document.table
    return _add_up(analysis, analysis.subject) if analysis.subject and current else None


@part(Cost.PER_POINT)
@np.errstate(all="ignore")
def _add_up(analysis: Analysis, subject: FittedCurve) -> float:
    sample = analysis.points.data
    residual = sample.y - subject(sample.x)
    total = float(residual.sum())
    noise = _ROUNDING * np.abs(sample.y).sum() + _CANCELLED * np.abs(residual).sum()
    return 0.0 if _is_exact(analysis) or abs(total) <= noise else total
