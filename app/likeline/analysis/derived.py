"""Quantities worked out from the fit: those that its curve offers, then the user's own."""

from dataclasses import replace

from likeline.analysis import uncertainty
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.categories import categorical_predictors
from likeline.document.document import Document
from likeline.stats.curves.grouped import common_name, in_group
from likeline.stats.expression.parser import quoted
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.derived import Quantity, define, derive, name_of, parameter_values, profiled
from likeline.stats.inference.intervals import IntervalMethod, interval_method

# Of the two that an exponential offers, only the positive one means anything.
_DURATIONS = ("half_life", "doubling_time")
_UNDONE = {"none": "{}", "log": "exp({})", "log10": "10^({})", "sqrt": "({})^2", "reciprocal": "1/({})"}


def offered(document: Document) -> tuple[str, ...]:
    """Return the definitions that come with the curve, but for any whose name the user has taken."""
    curve, undone = document.model.curve, _UNDONE.get(document.variables.x_transform)
    texts: tuple[str, ...] = getattr(curve, "quantities", ())
    one_x = len(document.variables.x) == 1 and not categorical_predictors(document.table, document.variables)
    if curve.spec == "line" and document.model.noise.link.name == "logit" and one_x and undone:
        texts = ("LD50 = " + undone.format("-intercept/slope"),)
    taken = set(map(name_of, document.pages.derived))
    return tuple(text for text in texts if name_of(text) not in taken)


def definitions(document: Document) -> tuple[str, ...]:
    """Return every definition, in the order in which they are worked out."""
    return (*offered(document), *document.pages.derived)


@part(Cost.CHEAP, depends=lambda analysis: (analysis.pages.derived, analysis.pages.level))
def quantities(analysis: Analysis) -> tuple[Quantity, ...]:
    """Return each derived quantity. One of the user's that cannot be worked out has a `problem`."""
    if analysis.fit is None:
        return ()
    return tuple(
        one
        for one in derive(analysis.fit, definitions(analysis.document), analysis.pages.level)
        if one.text in analysis.pages.derived
        or (one.estimate is not None and (one.estimate > 0 or not one.name.startswith(_DURATIONS)))
    )


def profile_intervals(analysis: Analysis) -> dict[str, tuple[float, float] | None]:
    """Return the intervals that follow from one parameter's profile, by name. A draft gets None for each."""
    fit, texts = analysis.fit, definitions(analysis.document)
    if fit is None or fit.std_errors is None or interval_method(fit) is not IntervalMethod.PROFILE:
        return {}
    pending = profiled(fit, texts, None) if texts else {}
    limits = uncertainty.profile_limits(analysis) if pending else None
    return pending if limits is None else profiled(fit, texts, limits)


def reported(analysis: Analysis) -> list[Quantity]:
    """Return the quantities with the intervals to show: from the profile, where there is one."""
    better = profile_intervals(analysis)
    return [replace(one, interval=better.get(one.name, one.interval)) for one in quantities(analysis)]


def mistake(fit: Fit, document: Document, text: str) -> str:
    """Return what is wrong with one of a document's definitions; nothing if it is sound."""
    every = define(definitions(document), tuple(parameter_values(fit)), fit.data.groups)
    return next((str(one.mistake) for one in every if one.text == text and one.mistake), "")


def example(fit: Fit) -> str:
    """Return a definition in this fit's own names, to show how one is typed."""
    names, groups = list(fit.estimates), fit.data.groups
    first = common_name(names[0], groups)
    if len(groups) > 1 and first != names[0]:
        return f"r = {in_group(first, groups[0])}/{in_group(first, groups[1])}"
    return "g = 4*pi^2/slope" if "slope" in names else f"r = 1/{quoted(names[-1])}"
