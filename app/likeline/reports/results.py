"""The results of a fit as one list of named numbers, for figures, the clipboard and reports."""

from dataclasses import dataclass, replace

from likeline.analysis import uncertainty
from likeline.analysis.analysis import Analysis
from likeline.stats.fitting.fit import Fit
from likeline.text.numbers import digits_to_resolve, number


@dataclass(frozen=True)
class ResultRow:
    name: str
    value: float
    error: float | None = None
    interval: tuple[float, float] | None = None
    remark: str = ""  # why it has no error, as “held”


def estimates(analysis: Analysis, *, intervals: bool = False) -> list[ResultRow]:
    """Return the parameters, fitted and held, then what is worked out from them. Intervals may be slow."""
    fit = analysis.fit
    assert fit is not None
    errors = [None] * len(fit.names) if fit.std_errors is None else fit.std_errors.tolist()
    rows = list(map(ResultRow, fit.names, fit.parameters.tolist(), errors))
    if intervals and (limits := uncertainty.parameter_intervals(analysis)) is not None:
        rows = [replace(row, interval=tuple(ends)) for row, ends in zip(rows, limits.tolist(), strict=True)]
    return rows + [ResultRow(name, value, remark="held") for name, value in fit.model.fixed.items()]


def r2_text(r2: float) -> str:
    """Return R² with enough places to show where it leaves 1."""
    return number(r2, min(digits_to_resolve(r2, (1 - r2) / 10, 3), 8))


def goodness(fit: Fit) -> str:
    """Return the one measure of fit that suits the noise, as an equation."""
    for name, total in (("χ²", fit.chi2), ("deviance", fit.deviance)):
        if total is not None and fit.residual_df > 0:
            return (
                f"{name}/dof = {number(total, 3)}/{fit.residual_df:,} = {number(total / fit.residual_df, 3)}"
            )
    if fit.noise.quadratic and fit.r2 is not None:
        return f"R² = {r2_text(fit.r2)}"
    return f"{fit.noise.title} noise, n = {fit.n:,}"
