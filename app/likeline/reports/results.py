"""The results of a fit as one list of named numbers, for figures, the clipboard and reports."""

from dataclasses import dataclass, replace

from likeline.analysis import derived, uncertainty, unknowns
from likeline.analysis.analysis import Analysis
from likeline.analysis.units import result_units, x_unit
from likeline.reports.after_fit import LIMIT_NAMES, labelled, unknown_name
from likeline.reports.statistics import r2_text
from likeline.stats.fitting.fit import Fit
from likeline.text.numbers import number


@dataclass(frozen=True)
class ResultRow:
    name: str
    value: float
    error: float | None = None
    interval: tuple[float, float] | None = None
    remark: str = ""  # why it has no error, as “held”
    unit: str = ""

    @property
    def bare_name(self) -> str:
        """Return the name without any unit that was typed into it."""
        return self.name.replace(f" ({self.unit})", "")


def estimates(analysis: Analysis, *, intervals: bool = False) -> list[ResultRow]:
    """Return the parameters, fitted and held, then what is worked out from them. Intervals may be slow."""
    fit = analysis.fit
    assert fit is not None
    errors, at_bounds = fit.errors, fit.model.at_bounds
    limits = uncertainty.parameter_intervals(analysis) if intervals else None
    ends = {} if limits is None else dict(zip(fit.names, map(tuple, limits.tolist()), strict=True))
    rows = [
        ResultRow(name, value, errors.get(name), ends.get(name), "at its bound" * (name in at_bounds))
        for name, value in fit.estimates.items()
    ]
    rows += [
        ResultRow(name, v, remark="held") for name, v in fit.model.fixed.items() if name not in at_bounds
    ]
    quantities = derived.reported(analysis) if intervals else derived.quantities(analysis)
    worked = [(one.name, one.estimate, one.std_error, one.interval) for one in quantities]
    read = [
        (unknown_name(analysis, one), one.x, one.std_error, one.interval)
        for one in unknowns.unknowns(analysis)
    ]
    read += [
        (labelled(name, group), float(f"{value:.3g}"), None, None)
        for group, pair in (
            unknowns.detection_limits(analysis) if unknowns.unknowns(analysis) else {}
        ).items()
        for name, value in zip(LIMIT_NAMES, pair, strict=True)
    ]
    rows += [
        ResultRow(name, value, error, interval if intervals else None)
        for name, value, error, interval in (*worked, *read)
        if value is not None
    ]
    units = {**result_units(analysis), **{one[0]: x_unit(analysis) for one in read}}
    return [replace(row, unit=units.get(row.name, "")) for row in rows]


def _correlation_text(correlation: float) -> str:
    """Return it with places enough to show that it is not quite ±1."""
    places = next((count for count in range(3, 9) if round(abs(correlation), count) < 1), 3)
    return f"{correlation:.{places}f}".replace("-", "−")


def correlation_rows(fit: Fit, most: int) -> list[list[str]]:
    """Return the lower triangle of the correlations, each row after its name; none past `most` parameters."""
    names = fit.names
    if len(names) > most or fit.correlation is None:
        return []
    return [
        [names[down], *map(_correlation_text, row[:down]), *[""] * (len(names) - 1 - down)]
        for down, row in enumerate(fit.correlation.tolist())
        if down
    ]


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
