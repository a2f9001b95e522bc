"""A fit as one JSON object, at full precision. msgspec writes an undefined number as null."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from likeline.document.analysis import Analysis
from likeline.stats import diagnostics, inference
from likeline.stats.candidate import Candidate
from likeline.stats.result import Fit
from likeline.stats.sample import Array, Indices


@dataclass(frozen=True)
class Extras:
    """What a report adds when asked."""

    points: bool = False
    profile: bool = False
    predict_at: tuple[float, ...] | None = None  # after any transform


def json_report(analysis: Analysis, extras: Extras) -> bytes:
    """Of an analysis that has a fit."""
    fit = analysis.fit
    assert fit is not None
    record = {
        "x": [analysis.document.data.columns[index].name for index in analysis.document.variables.x],
        "y": analysis.document.data.columns[analysis.document.variables.y].name,
        "model": fit.model.curve.spec,
        "noise": fit.model.noise.spec,
        **_settings(analysis),
        "n": fit.n,
        "n_dropped": len(analysis.points.dropped),
        "parameters": _parameters(fit, extras.profile),
        "routes": {
            "least_squares": _route(fit.least_squares),
            "maximum_likelihood": _route(fit.maximum_likelihood),
        },
        **statistics(fit),
        "notes": analysis.notes,
    }
    if extras.points:
        record["points"] = point_values(analysis)
    if extras.predict_at is not None:
        record["prediction"] = prediction(fit, extras.predict_at)
    return msgspec.json.encode(record, enc_hook=lambda array: array.tolist()) + b"\n"


def _settings(analysis: Analysis) -> dict[str, Any]:
    """Those that differ from the defaults."""
    variables, model, fit = analysis.document.variables, analysis.fitted.model, analysis.fit
    settings = {
        "formula": fit and getattr(getattr(fit.form, "curve", None), "formula", None),
        "x_transform": variables.x_transform != "none" and variables.x_transform,
        "y_transform": variables.y_transform != "none" and variables.y_transform,
        "errors_are": variables.errors is not None and variables.errors_are,
        "prior": model.prior and model.prior.spec,
        "held": dict(model.held),
    }
    return {key: value for key, value in settings.items() if value}


def _route(candidate: Candidate | None) -> Array | None:
    return None if candidate is None else candidate.parameters


def _parameters(fit: Fit, profile: bool) -> list[dict[str, Any]]:
    columns = {
        "name": fit.names,
        "estimate": fit.parameters,
        "std_error": fit.std_errors,
        "p_value": inference.p_values(fit),
        "interval": inference.intervals(fit),
    }
    if profile:
        columns["profile_interval"] = inference.profile_intervals(fit)
    return [
        {key: None if values is None else values[index] for key, values in columns.items()}
        for index in range(len(fit.names))
    ]


def statistics(fit: Fit) -> dict[str, float | None]:
    """Those that apply to this kind of fit; None where the data leaves one undefined."""
    model, squares, plain = fit.model, fit.noise.quadratic, not fit.penalised
    groups: list[tuple[bool, dict[str, float | None]]] = [
        (True, {"sse": fit.sse}),
        (fit.noise.has_scale, {"scale": model.sigma or fit.scale}),
        (squares and plain, {"residual_sd": fit.residual_sd}),
        (True, {"log_likelihood": fit.log_likelihood}),
        (plain, {"k": fit.k, "aic": fit.aic, "bic": fit.bic}),
        (squares, {"r2": fit.r2}),
        (squares and plain, {"adj_r2": fit.adj_r2}),
        (fit.from_sums and plain, {"loocv_mse": diagnostics.loocv_mse(fit)}),
        (fit.chi2 is not None, {"chi2": fit.chi2, "chi2_p_value": inference.chi2_p_value(fit)}),
        (model.noise.family == "student-t", {"df": fit.df}),
        (fit.noise.discrete, {"deviance": fit.deviance}),
        (fit.log_evidence is not None, {"log_evidence": fit.log_evidence}),
    ]
    return {key: value for applies, group in groups if applies for key, value in group.items()}


def point_values(analysis: Analysis) -> dict[str, Array | Indices]:
    """For each fitted point; NaN where undefined."""
    fit = analysis.fit
    assert fit is not None
    terms, undefined = diagnostics.terms(fit, fit.best, None), np.full(fit.n, np.nan)
    influence = diagnostics.influence(fit, analysis.checkpoint) or diagnostics.Influence(*[undefined] * 3)
    return {
        "row": analysis.document.data.lines_of(analysis.points.rows),
        "fitted": terms.mean,
        "residual": terms.residual,
        "log_density": undefined if fit.log_likelihood is None else terms.log_density,
        "leverage": influence.leverage,
        "cooks_distance": influence.cooks_distance,
        "studentized": influence.studentized,
    }


def prediction(fit: Fit, place: tuple[float, ...]) -> dict[str, Any]:
    bands = inference.bands(fit, tuple(np.array([value]) for value in place))
    return {
        "fit": float(bands.fit[0]),
        "confidence_interval": None if bands.confidence is None else bands.confidence[:, 0],
        "prediction_interval": None if bands.prediction is None else bands.prediction[:, 0],
    }
