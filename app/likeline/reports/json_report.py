"""A fit as one JSON object. An undefined number is null; a key that does not apply is left out."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from likeline.analysis import checks, uncertainty
from likeline.analysis.analysis import Analysis
from likeline.document.row_filter import filter_text
from likeline.reports import after_fit
from likeline.reports.content import comparison_problem
from likeline.reports.equation import equation
from likeline.reports.options import NO_EXTRAS, Extras, point_values, predictions
from likeline.reports.preparation import formulas_used
from likeline.reports.statistics import statistic_values
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import intervals

Json = dict[str, Any]

_VALUES_A_PIECE = 4096


def json_report(analysis: Analysis, extras: Extras = NO_EXTRAS, file: str | None = None) -> Iterator[str]:
    """In pieces, for an analysis that has a fit."""
    fit, points = analysis.fit, analysis.points
    assert fit is not None
    routes = {"least_squares": fit.least_squares, "maximum_likelihood": fit.maximum_likelihood}
    report = {
        # A name may hold bytes that are no text.
        **({} if file is None else {"file": file.encode(errors="replace").decode()}),
        **_model(analysis, fit),
        "n": fit.n,
        "n_dropped": len(points.dropped),
        **({"n_altered": len(points.altered)} if len(points.altered) else {}),
        "equation": equation(fit.best, fit.data),
        "parameters": _parameters(analysis, fit, extras.profile),
        "level": analysis.pages.level,
        "reported_interval": "profile_interval" if _profiled(fit) else "interval",
        "correlation": _correlation(fit),
        "error_method": fit.error_method,
        "routes": {name: curve and _with_bounds(fit, curve.parameters) for name, curve in routes.items()},
        **_statistics(analysis, fit),
        **after_fit.as_json(analysis),
    }
    if extras.predict_at is not None:
        by_group = {
            group: {key: value for key, value in vars(prediction).items() if _predicts(fit, key)}
            for group, prediction in predictions(fit, extras.predict_at, analysis.pages.level).items()
        }
        report["prediction"] = by_group.get(None, by_group)
    if analysis.document.pins:
        report["pins"] = _pins(analysis)
    report["checks"] = _checks(analysis)
    report["notes"] = [*analysis.notes, *after_fit.remarks(analysis)]
    yield "{\n" + ",\n".join(f'  "{key}": {_json(value)}' for key, value in report.items())
    if extras.points:
        yield from _points(analysis, fit)
    yield "\n}\n"


def _points(analysis: Analysis, fit: Fit) -> Iterator[str]:
    yield ',\n  "points": {'
    columns: Json = {"row": fit.data.line_numbers, **point_values(fit, analysis.cancel)}
    for index, (key, values) in enumerate(columns.items()):
        yield f'{"," * bool(index)}\n    "{key}": ['
        for start in range(0, fit.n, _VALUES_A_PIECE):
            yield "," * bool(start) + _json(values[start : start + _VALUES_A_PIECE])[1:-1]
        yield "]"
    yield "\n  }"


def _json(value: Any) -> str:
    """Return JSON in ASCII, which no shell's code page can garble. NaN and the infinities become null."""
    text = msgspec.json.encode(value, enc_hook=lambda from_numpy: from_numpy.tolist()).decode()
    return text if text.isascii() else re.sub(r"[^\0-\x7f]+", lambda run: json.dumps(run[0])[1:-1], text)


def _predicts(fit: Fit, key: str) -> bool:
    return key != "prediction_interval" or not fit.noise.discrete


def _model(analysis: Analysis, fit: Fit) -> Json:
    document, asked = analysis.document, analysis.cache.model
    variables, names = document.variables, [column.name for column in document.table.columns]
    model: Json = {
        "x": [names[index] for index in variables.x],
        "y": names[variables.y],
        "model": asked.curve.spec,
        # A Student-t fit whose degrees of freedom run away is a Gaussian one.
        "noise": (asked.noise if asked.noise.family == fit.noise.family else fit.noise).spec,
    }
    optional = {
        "x_transform": None if variables.x_transform == "none" else variables.x_transform,
        "y_transform": None if variables.y_transform == "none" else variables.y_transform,
        "errors": None if variables.errors is None else names[variables.errors],
        "errors_are": None if variables.errors is None else variables.errors_are,
        "x_errors": None if variables.x_errors is None else names[variables.x_errors],
        "trials": None if variables.trials is None else names[variables.trials],
        "computed": {names[i]: document.table.columns[i].formula for i in formulas_used(analysis.points)}
        or None,
        "range": None if variables.fit_range == (None, None) else list(variables.fit_range),
        "where": [filter_text(document.table, test) for test in variables.filters] or None,
        "prior": asked.prior and asked.prior.spec,
        "held": asked.fixed or None,
        "bounds": asked.bounds or None,
        "group": None if variables.group is None else names[variables.group],
        "groups": fit.data.groups or None,
        "shared": None if variables.group is None else asked.shared,
    }
    return model | {key: value for key, value in optional.items() if value is not None}


def _profiled(fit: Fit) -> bool:
    return intervals.interval_method(fit) is intervals.IntervalMethod.PROFILE


def _checks(analysis: Analysis) -> list[Json]:
    return [
        {"name": one.check.name, "p_value": one.p_value, "passed": one.passed, "text": one.text}
        | ({"remedy": one.remedy.option} if one.remedy else {})
        for one in checks.findings(analysis) or ()
    ]


def _parameters(analysis: Analysis, fit: Fit, profile: bool) -> list[Json]:
    columns: Json = {"name": fit.names, "estimate": fit.parameters}
    if not fit.penalised or fit.std_errors is not None:
        columns["std_error"] = fit.std_errors
        if not fit.penalised:
            columns["p_value"] = uncertainty.p_values(analysis)
        columns["interval"] = intervals.intervals(fit, analysis.pages.level, analysis.cancel)
    if profile or _profiled(fit):
        columns["profile_interval"] = uncertainty.profile_limits(analysis)
    rows = {
        name: {key: None if values is None else values[index] for key, values in columns.items()}
        for index, name in enumerate(fit.names)
    }
    for name, value in fit.model.at_bounds.items():
        rows[name] = dict.fromkeys(columns) | {"name": name, "estimate": value, "at_bound": True}
    return [rows[name] for name in fit.estimates]


def _with_bounds(fit: Fit, values: Iterable[Any], missing: Mapping[str, Any] | None = None) -> list[Any]:
    """Return one value for each listed parameter, from the free ones. By default a bound fills a gap."""
    by_name = dict(zip(fit.names, values, strict=True))
    return [by_name.get(name, (missing or fit.estimates)[name]) for name in fit.estimates]


def _correlation(fit: Fit) -> list[Any] | None:
    if fit.correlation is None:
        return None
    rows = (_with_bounds(fit, row, dict.fromkeys(fit.estimates)) for row in fit.correlation.tolist())
    return _with_bounds(fit, rows, dict.fromkeys(fit.estimates, [None] * len(fit.estimates)))


def _statistics(analysis: Analysis, fit: Fit) -> Json:
    values = statistic_values(analysis, fit)
    return values | {"scale": 0.0} if fit.exact and values.get("scale", 0) is None else values


def _pins(analysis: Analysis) -> list[Json]:
    return [
        {
            "label": pin.label,
            "model": pin.model.curve.spec,
            "noise": pin.model.noise.spec,
            **{key: getattr(pin, key) for key in ("k", "log_likelihood", "aic", "bic")},
            "comparison_problem": comparison_problem(analysis, pin),
        }
        for pin in analysis.document.pins
    ]
