"""The ends of the fit range, between the x column's own values and their places on the plot."""

import math

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.document.document import Document, Limits
from likeline.document.transforms import TRANSFORMS

CHANGE_RANGE = "Change the fit range"


def is_on(document: Document) -> bool:
    """Return whether a range is set, or its handles are out and waiting to be dragged."""
    return document.display.range_handles or document.variables.fit_range != (None, None)


def _is_mirrored(analysis: Analysis) -> bool:
    """Return whether the x column is negative where a square has hidden that."""
    variables = analysis.document.variables
    rows = np.append(analysis.points.rows[:1], analysis.points.excluded.rows[:1])
    return variables.x_transform == "square" and bool(
        (analysis.document.table.columns[variables.x[0]].at(rows) < 0).any()
    )


def _runs_backwards(analysis: Analysis) -> bool:
    return analysis.document.variables.x_transform == "reciprocal" or _is_mirrored(analysis)


def plotted_ends(analysis: Analysis) -> Limits | None:
    """Return the range's left and right ends on the x axis (None where open), or None if it has no place.

    It has none among categories or several predictors, or where a transform folds the axis within it.
    """
    variables = analysis.document.variables
    if not is_on(analysis.document) or not analysis.one_predictor or analysis.points.categories:
        return None
    given = np.array(variables.fit_range, float)
    if variables.x_transform in ("square", "reciprocal") and given[0] < 0 < given[1]:
        return None
    with np.errstate(all="ignore"):
        ends = TRANSFORMS[variables.x_transform].forward(given)[:: -1 if _runs_backwards(analysis) else 1]
    left, right = (end if math.isfinite(end) else None for end in ends.tolist())
    return left, right


def with_end_at(analysis: Analysis, limits: Limits, side: int, plotted: float, step: float) -> Limits:
    """Return the limits with their left (0) or right (1) end moved to a place on the axis.

    The value is rounded to about `step` on the axis. Past every point the end is open. Ends never cross.
    """
    extent, inverse = (
        residuals.data_extent(analysis)[0],
        TRANSFORMS[analysis.document.variables.x_transform].inverse,
    )
    end, value = side ^ _runs_backwards(analysis), None
    if extent is not None and (plotted < extent[1] if side else plotted > extent[0]):
        with np.errstate(all="ignore"):
            value, beside = (
                inverse(np.array([plotted, plotted + step])) * (-1 if _is_mirrored(analysis) else 1)
            ).tolist()
        if not 0 < abs(beside - value) < math.inf:
            return limits
        value = round(value, -math.floor(math.log10(abs(beside - value)))) + 0.0
        if (other := limits[1 - end]) is not None:
            value = max(value, other) if end else min(value, other)
    return (limits[0], value) if end else (value, limits[1])
