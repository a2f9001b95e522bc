"""Readings at the same x, summed up for the picture. The fit always uses every point."""

from typing import NamedTuple

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.table import DataTable, union
from likeline.stats.base.dataset import Array, Indices

TITLES = {"points": "every point", "sd": "mean ± SD", "sem": "mean ± SEM"}
_GLANCED_ROWS = 400


class Replicates(NamedTuple):
    """One entry for each distinct x of each group."""

    first: Indices  # the place in the sample of one of its points
    mean: Array
    error: Array  # the SD (with n − 1) or the SEM; NaN for a lone reading


def repeats(table: DataTable, index: int) -> bool:
    """Return whether a column's numbers come again, going by its first rows and a spread of the others."""
    opening = np.arange(min(table.size, _GLANCED_ROWS))
    rows = union(opening, opening * max(table.size // _GLANCED_ROWS, 1))
    values = table.columns[index].at(rows)
    values = values[np.isfinite(values)]
    return 1 < len(set(values.tolist())) <= 0.8 * len(values)


def replicates(analysis: Analysis) -> Replicates | None:
    """Return the means and their bars, if those are to be drawn and can be had in time."""
    how = analysis.display.replicates
    is_drawn = how != "points" and analysis.one_predictor and len(analysis.points.data)
    return _replicates(analysis, how) if is_drawn else None


@part(Cost.PER_POINT)
def _replicates(analysis: Analysis, how: str) -> Replicates:
    sample = analysis.points.data
    order = np.lexsort(sample.x)
    is_new = np.append(True, np.any([np.diff(values[order]) != 0 for values in sample.x], axis=0))
    starts, y = np.flatnonzero(is_new), sample.y[order]
    counts = np.diff(starts, append=len(y))
    mean = np.add.reduceat(y, starts) / counts
    with np.errstate(all="ignore"):
        variance = np.add.reduceat((y - mean.repeat(counts)) ** 2, starts) / (counts - 1)
    return Replicates(order[starts], mean, np.sqrt(variance / counts if how == "sem" else variance))
