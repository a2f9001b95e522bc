"""Whether the groups differ, and the sentences that say so."""

from likeline.analysis.analysis import Analysis
from likeline.analysis.comparison import nested_text
from likeline.analysis.parts import Cost, part
from likeline.stats.base.failure import Failure
from likeline.stats.fitting.drag import SMALL
from likeline.stats.inference.groups import GroupTests, group_tests
from likeline.text.numbers import p_statement
from likeline.text.words import listed

_MOST_PARAMETERS_LIVE = 24


@part(Cost.DRAFTED)
def tests(analysis: Analysis) -> GroupTests | None:
    """Return the tests against one curve and separate curves. A draft of a large fit gets None."""
    fit = analysis.fit
    if fit is None or not fit.data.groups:
        return GroupTests()
    if analysis.draft and (fit.n > SMALL or len(fit.names) > _MOST_PARAMETERS_LIVE or fit.model.bounds):
        return None
    return group_tests(fit, analysis.cancel, search=not analysis.draft)


def sentences(analysis: Analysis, found: GroupTests, *, brief: bool = False) -> list[str]:
    """Return a sentence for each test, judged at the document's confidence level. `brief` omits why."""
    model, said = analysis.document.model, []
    shared = listed(name for name in model.shared if name not in model.fixed)
    for test, untested, if_significant, if_not in (
        (
            found.separate_curves,
            f"Sharing {shared} cannot be tested, as separate curves have no fit.",
            (f"The groups do not share {shared}", "separate curves fit clearly better"),
            (f"The groups may share {shared}", "separate curves fit hardly better"),
        ),
        (
            found.one_curve,
            "One curve for all the groups has no fit to compare with.",
            ("The groups differ", "one curve for all fits clearly worse"),
            ("The groups may not differ", "one curve for all fits about as well"),
        ),
    ):
        if isinstance(test, Failure):
            said.append(untested if brief else f"{untested} {test.text}")
        elif test:
            verdict, reason = if_significant if test.p_value < 1 - analysis.pages.level else if_not
            why = f" ({p_statement(test.p_value)})" if brief else f": {reason} ({nested_text(test)})"
            said.append(f"{verdict}{why}.")
    return said
