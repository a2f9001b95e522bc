"""What a report says about a fit, in lists and grids of text, for the text report and the PDF to lay out."""

from collections.abc import Iterator
from dataclasses import dataclass

from likeline.analysis import checks, uncertainty
from likeline.analysis.analysis import Analysis
from likeline.analysis.units import result_units, with_unit
from likeline.document.document import Pin
from likeline.reports import after_fit
from likeline.reports.equation import equation, printed_parameters
from likeline.reports.methods import methods_paragraph
from likeline.reports.options import NO_EXTRAS, Extras, predictions
from likeline.reports.preparation import preparation
from likeline.reports.results import correlation_rows
from likeline.reports.rows import row_sentences
from likeline.reports.statistics import STATISTICS, report_rows, score_text
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.checks.base import Finding
from likeline.stats.inference.checks.registry import most_serious
from likeline.stats.inference.intervals import IntervalMethod, interval_method
from likeline.text.escaping import one_line
from likeline.text.numbers import (
    UNDEFINED,
    digits_to_resolve,
    interval_text,
    number,
    number_text,
    p_statement,
    p_value,
    with_error,
)

Labelled = tuple[tuple[str, str], ...]

_DIGITS = 6
_MOST_CORRELATED = 9  # parameters, which is what fits across a page


@dataclass(frozen=True)
class ReportTable:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class ReportContent:
    """Every text is one line of plain text, never markup."""

    title: str
    equation: str
    model: Labelled
    assumptions: tuple[str, ...]
    estimates: ReportTable
    error_method: str
    statistics: Labelled
    prediction: Labelled  # empty unless one was asked for
    rows: tuple[str, ...]  # how many were used, then those left out and altered
    notes: tuple[str, ...]
    pins: ReportTable | None
    warning: str  # the most serious finding, if there is one
    checks: tuple[str, ...]
    correlations: ReportTable | None
    methods: str
    further: tuple[after_fit.ReportSection, ...]


def summarise(analysis: Analysis, extras: Extras = NO_EXTRAS) -> ReportContent:
    """For an analysis that has a fit."""
    fit, data = analysis.fit, analysis.document.table
    assert fit is not None
    sample, found = fit.data, checks.findings(analysis) or ()
    against = f"{analysis.points.y_label} against {', '.join(analysis.points.x_labels)}"
    notes = (
        *analysis.formula_notes,
        *fit.notes,
        *data.notes,
        *_pin_notes(analysis),
        *([f"Source: {data.credit}"] if data.credit else []),
    )
    return ReportContent(
        one_line(f"{data.title}: {against}" if data.title else against),
        equation(fit.best, sample),
        tuple((label, one_line(text)) for label, text in _model(analysis, fit)),
        assumptions := tuple(map(one_line, _assumptions(analysis, fit))),
        _estimates(analysis, fit, extras.profile),
        _method(fit),
        tuple(_statistics(analysis, fit)),
        () if extras.predict_at is None else tuple(_prediction(analysis, fit, extras.predict_at)),
        tuple(map(one_line, row_sentences(analysis.points))),
        tuple(one_line(note) for note in notes if note != fit.error_method),
        _pins(analysis, fit) if analysis.document.pins else None,
        one_line(worst.text) if (worst := most_serious(found)) else "",
        tuple(one_line(_finding(one)) for one in found),
        _correlations(fit),
        methods_paragraph(analysis, fit, assumptions),
        after_fit.sections(analysis),
    )


def comparison_problem(analysis: Analysis, pin: Pin) -> str | None:
    """Why a pin's ℓ, AIC and BIC cannot be set against those of the present fit."""
    variables = analysis.document.variables
    if pin.variables.y != variables.y:
        return "It was fitted to another y column."
    if pin.variables.y_transform != variables.y_transform:
        return "It has another y transform, so its likelihood is of other numbers."
    if (pin.variables.x_errors is None) != (variables.x_errors is None):
        return "With errors in x the likelihood is of x and y, and without them of y alone."
    if pin.variables.trials != variables.trials:
        return "It counts y out of other trials, so its likelihood is of other numbers."
    if pin.responses != analysis.points.checksum:
        values = "y" if variables.x_errors is None else "x or y"
        return f"It was fitted to other rows, or before some {values} values changed."
    if pin.model.noise.discrete != analysis.noise.discrete:
        return "One likelihood is a probability and the other a density."
    if pin.model.prior or analysis.document.model.prior:
        return "A fit with a prior does not maximise the likelihood."
    if pin.log_likelihood is None or (analysis.fit and analysis.fit.log_likelihood is None):
        return "The likelihood of an exact fit has no maximum."
    return None


def _model(analysis: Analysis, fit: Fit) -> Iterator[tuple[str, str]]:
    model, variables, shape = analysis.cache.model, analysis.document.variables, fit.noise.shape
    yield "Curve", f"{model.curve.title} ({model.curve.spec})".replace(f" ({model.curve.title.lower()})", "")
    if model.fixed:
        yield "Held", ", ".join(f"{name} = {number_text(value)}" for name, value in model.fixed.items())
    yield from after_fit.model_rows(analysis)
    yield "Noise", fit.noise.title
    if shape:
        yield (
            shape.name,
            number(shape.value, trim=True) + (", estimated" if model.noise.estimates_shape else ""),
        )
    yield from preparation(analysis.points)
    if variables.errors is not None:
        bars = analysis.document.table.columns[variables.errors]
        name = bars.name
        if bars.error_rule and bars.error_rule.kind == "propagated":
            name += " (propagated to first order from independent errors)"
        kinds = {"known": "taken as known", "rescaled": "rescaled to fit", "weights": "relative"}
        label = "Weights" if variables.errors_are == "weights" else "Error bars"
        yield label, f"{name}, {kinds[variables.errors_are]}"
    for label, index in (("Error bars on x", variables.x_errors), ("Trials", variables.trials)):
        if index is not None:
            yield label, analysis.document.table.columns[index].name
    for one in model.nuisance:
        value = number(fit.assumed[one.name], trim=True)
        yield STATISTICS[one.name].label, value + ", estimated" * (one.fixed is None)
    if model.prior:
        yield "Prior", f"{model.prior.title}, {model.prior.spec}"


def _assumptions(analysis: Analysis, fit: Fit) -> Iterator[str]:
    variables, story = analysis.document.variables, fit.noise.story.assumption
    if fit.problem.words:
        story = fit.problem.words.assumption
    if variables.x_errors is not None:
        yield story
        if fit.model.scale != 1:
            yield "Both error bars are multiplied by one common scale."
    elif variables.errors is None:
        yield story
    else:
        yield story.replace(fit.noise.story.equal_scales, "")
        y_error = (
            "divided by the root of its weight"
            if variables.errors_are == "weights"
            else "times its error bar"
        )
        yield f"The noise scale at each point is the common scale {y_error}."
    if variables.x_errors is None:
        yield "The x values have no error."
    if variables.y_transform != "none":
        carried = variables.errors is not None and variables.errors_are != "weights"
        yield (
            f"The noise, the residuals and the likelihood are those of {fit.data.y_name}"
            f"{'; error bars are carried through the transform to first order' if carried else ''}."
        )
    columns = (analysis.document.table.columns[index] for index in (*variables.x, variables.y))
    for name in dict.fromkeys(column.name for column in columns if column.kind == "date"):
        yield f"{name} is counted in days since 1970-01-01."


def _method(fit: Fit) -> str:
    method = interval_method(fit)
    lopsided = method in (IntervalMethod.PROFILE, IntervalMethod.RANKS) and fit.std_errors is not None
    return f"{fit.error_method} {method.value}" if lopsided else fit.error_method


def _finding(finding: Finding) -> str:
    chance = "" if finding.p_value is None else f" ({p_statement(finding.p_value)})"
    return f"{finding.check.title}, {'passed' if finding.passed else 'failed'}{chance}. {finding.text}"


def _estimates(analysis: Analysis, fit: Fit, profile: bool) -> ReportTable:
    level = uncertainty.level_text(analysis)
    per_day = " (per day)" if analysis.points.x_is_date else ""
    headings = {name: one_line(with_unit(name, result_units(analysis).get(name))) for name in fit.estimates}
    columns = {"Parameter": [headings[name] + per_day * (name == "slope") for name in fit.names]}
    errors, limits = fit.std_errors, uncertainty.parameter_intervals(analysis)
    if errors is None or limits is None:
        columns["Estimate"] = printed_parameters(fit.best, fit.data)
    else:
        error, kind = ("posterior SD", "credible") if fit.penalised else ("standard error", "confidence")
        columns[f"Estimate ± {error}"] = list(map(with_error, fit.parameters.tolist(), errors.tolist()))
        columns[f"{level} {kind} interval"] = list(map(interval_text, limits.tolist()))
    if (chances := uncertainty.p_values(analysis)) is not None:
        columns["p-value"] = list(map(p_value, chances.tolist()))
    if profile and interval_method(fit) is not IntervalMethod.PROFILE:
        limits = uncertainty.profile_limits(analysis)
        found = [None] * len(fit.names) if limits is None else limits.tolist()
        columns[f"{level} profile interval"] = list(map(interval_text, found))
    rows = dict(zip(fit.names, zip(*columns.values(), strict=True), strict=True))
    for name, value in fit.model.at_bounds.items():
        rows[name] = (
            headings[name],
            f"{number_text(value)} (at its bound)",
            *[UNDEFINED] * (len(columns) - 2),
        )
    return ReportTable(tuple(columns), tuple(rows[name] for name in fit.estimates))


def _correlations(fit: Fit) -> ReportTable | None:
    rows = tuple(tuple(map(one_line, row)) for row in correlation_rows(fit, _MOST_CORRELATED))
    return ReportTable(("", *map(one_line, fit.names[:-1])), rows) if rows else None


def _statistics(analysis: Analysis, fit: Fit) -> Iterator[tuple[str, str]]:
    yield from report_rows(analysis, fit)
    if fit.routes_coincide and fit.agreement_digits is not None:
        yield "Least squares and maximum likelihood agree to", f"{int(fit.agreement_digits)} digits"
    elif fit.least_squares:
        yield (
            f"{'Plain' if fit.data.y_error is None else 'Weighted'} least squares gives",
            equation(fit.least_squares, fit.data),
        )


def _prediction(analysis: Analysis, fit: Fit, at: tuple[float, ...]) -> Iterator[tuple[str, str]]:
    level, names = uncertainty.level_text(analysis), fit.data.pooled().x_names
    yield (
        "At",
        one_line(
            ", ".join(f"{name} = {number(x, 12, trim=True)}" for name, x in zip(names, at, strict=True))
        ),
    )
    for group, prediction in predictions(fit, at, analysis.pages.level).items():
        low, high = prediction.confidence_interval or (0.0, 0.0)
        digits = digits_to_resolve(prediction.fit, (high - low) / 100, _DIGITS)
        yield one_line(f"Fitted {after_fit.labelled(fit.data.y_name, group)}"), number(prediction.fit, digits)
        if prediction.confidence_interval:
            yield f"{level} interval for the curve", interval_text(prediction.confidence_interval)
        if prediction.prediction_interval:
            yield f"{level} interval for a new point", interval_text(prediction.prediction_interval)


def _pins(analysis: Analysis, fit: Fit) -> ReportTable:
    def row(label: str, one: Fit | Pin) -> tuple[str, ...]:
        scores = map(score_text, (one.log_likelihood, one.aic, one.bic))
        return one_line(label), UNDEFINED if one.k is None else str(one.k), *scores

    pinned = (
        row(pin.label + (" *" if comparison_problem(analysis, pin) else ""), pin)
        for pin in analysis.document.pins
    )
    return ReportTable(
        ("Fit", "Parameters (k)", "Log-likelihood (ℓ)", "AIC", "BIC"), (row("This fit", fit), *pinned)
    )


def _pin_notes(analysis: Analysis) -> Iterator[str]:
    for pin in analysis.document.pins:
        if problem := comparison_problem(analysis, pin):
            yield f"* “{pin.label}” cannot be compared with this fit. {problem}"
