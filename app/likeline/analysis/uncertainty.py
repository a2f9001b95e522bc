"""The fit's intervals, at the document's confidence level."""

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.stats.base.dataset import Array
from likeline.stats.inference import intervals
from likeline.stats.inference.intervals import IntervalMethod


def level_text(analysis: Analysis) -> str:
    """Return the confidence level as a percentage, such as 95%."""
    return f"{100 * analysis.pages.level:.6g}%"


@part(Cost.SLOW, depends=lambda analysis: analysis.pages.level)
def profile_limits(analysis: Analysis) -> Array | None:
    """Return each parameter's profile interval, (p, 2)."""
    fit = analysis.fit
    return intervals.profile_intervals(fit, analysis.cancel, analysis.pages.level) if fit else None


@part(Cost.SLOW, depends=lambda analysis: analysis.pages.level)
def _rank_limits(analysis: Analysis) -> Array | None:
    fit = analysis.fit
    return intervals.intervals(fit, analysis.pages.level, analysis.cancel) if fit else None


def parameter_intervals(analysis: Analysis) -> Array | None:
    """Return `reported_intervals`, (p, 2). A draft gets None for those that need refits."""
    if (fit := analysis.fit) is None:
        return None
    method = intervals.interval_method(fit)
    if method is IntervalMethod.PROFILE:
        return profile_limits(analysis)
    if method is IntervalMethod.RANKS:
        return _rank_limits(analysis)
    return intervals.intervals(fit, analysis.pages.level)


@part(Cost.SLOW)
def _rank_p_values(analysis: Analysis) -> Array | None:
    return intervals.p_values(analysis.fit) if analysis.fit else None


def p_values(analysis: Analysis) -> Array | None:
    """Return each parameter's p-value, (p,). A draft gets None for those that need refits."""
    if (fit := analysis.fit) is None:
        return None
    by_ranks = intervals.interval_method(fit) is IntervalMethod.RANKS
    return _rank_p_values(analysis) if by_ranks else intervals.p_values(fit)
