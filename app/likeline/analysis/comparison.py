"""Other curves fitted to the same points."""

import math

from likeline.analysis.analysis import Analysis
from likeline.analysis.cache import fit_points
from likeline.analysis.parts import Cost, part
from likeline.document.fit_rows import gather
from likeline.stats.base.failure import Failure
from likeline.stats.inference.nested import NestedTest, is_nested, nested_test
from likeline.stats.inference.selection import DegreeTable, compare_degrees
from likeline.text.numbers import number, p_statement


@part(Cost.SLOW)
def degrees(analysis: Analysis) -> DegreeTable | Failure:
    """Return the measures of fit of a polynomial of each degree, under the present noise."""
    return compare_degrees(analysis.points.data, analysis.cache.model, analysis.cancel)


@part(Cost.SLOW, depends=lambda analysis: analysis.document.pins)
def nested_tests(analysis: Analysis) -> list[tuple[int, bool, NestedTest]]:
    """Return a test for each pin that is nested with the present fit: its place, whether it is the smaller
    of the two, and the test. A pin is fitted again, and counts only if its likelihood is what it was.
    """
    document, now, found = analysis.document, analysis.fit, []
    for place, pin in enumerate(document.pins):
        if now is None or now.k is None or pin.k in (None, now.k) or pin.log_likelihood is None:
            continue
        if pin.responses != analysis.points.checksum:
            continue
        same = pin.variables == document.variables
        points = analysis.points if same else gather(document.table, pin.variables)
        then = fit_points(points, pin.model, analysis.cancel).outcome
        if isinstance(then, Failure) or not math.isclose(
            then.log_likelihood or math.nan, pin.log_likelihood, rel_tol=1e-7, abs_tol=1e-6
        ):
            continue
        pair = (then, now) if (is_smaller := (pin.k or 0) < now.k) else (now, then)
        if is_nested(*pair, analysis.cancel) and (test := nested_test(*pair)):
            found.append((place, is_smaller, test))
    return found


def nested_text(test: NestedTest) -> str:
    """Return “F(1, 20) = 4.2, p = 0.054”, or the same of a likelihood ratio."""
    extra, df = test.extra, test.residual_df
    name = f"F({extra}, {df:,})" if df else f"likelihood ratio χ²({extra})"
    return f"{name} = {number(test.statistic, 3)}, {p_statement(test.p_value)}"
