"""Other curves fitted to the same points."""

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.stats.base.failure import Failure
from likeline.stats.inference.selection import DegreeTable, compare_degrees


@part(Cost.SLOW)
def degrees(analysis: Analysis) -> DegreeTable | Failure:
    """Return the measures of fit of a polynomial of each degree, under the present noise."""
    return compare_degrees(analysis.points.data, analysis.cache.model, analysis.cancel)
