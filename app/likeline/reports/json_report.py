"""A fit as one JSON object. An undefined number is null; a key that does not apply is left out."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from likeline.analysis.analysis import Analysis
from likeline.reports.content import comparison_problem
from likeline.reports.equation import equation
from likeline.reports.options import NO_EXTRAS, Extras, point_values, predict
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import diagnostics, intervals

Json = dict[str, Any]

_VALUES_A_PIECE = 4096


def json_report(analysis: Analysis, extras: Extras = NO_EXTRAS) -> Iterator[str]:
    """In pieces, for an analysis that has a fit."""
    fit, points = analysis.fit, analysis.points
    assert fit is not None
    routes = {"least_squares": fit.least_squares, "maximum_likelihood": fit.maximum_likelihood}
    report = {
        **_model(analysis, fit),
        "n": fit.n,
        "n_dropped": len(points.dropped),
        **({"n_altered": len(points.altered)} if len(points.altered) else {}),
        "equation": equation(fit.best, fit.data),
        "parameters": _parameters(analysis, fit, extras.profile),
        "correlation": fit.correlation,
        "error_method": fit.error_method,
        "routes": {name: curve and curve.parameters for name, curve in routes.items()},
        **_statistics(analysis, fit),
    }
    if extras.predict_at is not None:
        prediction = vars(predict(fit, extras.predict_at))
        report["prediction"] = {key: value for key, value in prediction.items() if _predicts(fit, key)}
    if analysis.document.pins:
        report["pins"] = _pins(analysis)
    report["notes"] = analysis.notes
    yield "{\n" + ",\n".join(f'  "{key}": {_json(value)}' for key, value in report.items())
    if extras.points:
        yield from _points(analysis, fit)
    yield "\n}\n"


def _points(analysis: Analysis, fit: Fit) -> Iterator[str]:
    yield ',\n  "points": {'
    columns: Json = {"row": fit.data.lines, **point_values(fit, analysis.cancel)}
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
        "prior": asked.prior and asked.prior.spec,
        "held": asked.fixed or None,
    }
    return model | {key: value for key, value in optional.items() if value is not None}


def _parameters(analysis: Analysis, fit: Fit, profile: bool) -> list[Json]:
    columns: Json = {"name": fit.names, "estimate": fit.parameters}
    if not fit.penalised or fit.std_errors is not None:
        columns["std_error"] = fit.std_errors
        if not fit.penalised:
            columns["p_value"] = intervals.p_values(fit)
        columns["interval"] = intervals.intervals(fit)
    if profile:
        columns["profile_interval"] = intervals.profile_intervals(fit, analysis.cancel)
    return [
        {key: None if values is None else values[index] for key, values in columns.items()}
        for index in range(len(fit.names))
    ]


def _statistics(analysis: Analysis, fit: Fit) -> Json:
    noise, classical, shape = fit.noise, not fit.penalised, analysis.cache.model.noise.shape
    groups: list[tuple[bool, Json]] = [
        (True, {"sse": fit.sse}),
        (noise.has_scale, {"scale": 0.0 if fit.exact and fit.scale is None else fit.scale}),
        (noise.quadratic and classical, {"residual_sd": fit.residual_sd}),
        (shape is not None and shape.estimable, {"df": fit.df}),
        (True, {"log_likelihood": fit.log_likelihood}),
        (classical, {"k": fit.k, "aic": fit.aic, "aicc": fit.aicc, "bic": fit.bic}),
        (noise.quadratic, {"r2": fit.r2}),
        (fit.r2_uncentred is not None, {"r2_uncentred": fit.r2_uncentred}),
        (noise.quadratic and classical, {"adj_r2": fit.adj_r2}),
        (fit.closed_form and classical, {"loocv_mse": diagnostics.loocv_mse(fit, analysis.cancel)}),
        (fit.chi2 is not None, {"chi2": fit.chi2, "chi2_df": fit.residual_df}),
        (
            fit.chi2 is not None,
            {"chi2_reduced": fit.reduced_chi2, "chi2_p_value": intervals.chi2_p_value(fit)},
        ),
        (noise.discrete, {"deviance": fit.deviance}),
        (fit.log_evidence is not None, {"log_evidence": fit.log_evidence}),
    ]
    return {key: value for applies, group in groups if applies for key, value in group.items()}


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
