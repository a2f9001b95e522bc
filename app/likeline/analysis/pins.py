"""Fits kept for comparison, as they were when they were pinned."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.document import Document, Estimates, Pin, model_to_fit
from likeline.stats.base.dataset import Dataset
from likeline.stats.base.failure import Failure
from likeline.stats.curves.registry import Polynomial
from likeline.stats.fitting.fit import Fit, starting_curve
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import RHO
from likeline.text.numbers import number_text
from likeline.text.words import listed


def model_title(analysis: Analysis) -> str:
    model, variables = analysis.cache.model, analysis.document.variables
    curve = model.curve
    parts = [f"Degree {curve.degree}" if isinstance(curve, Polynomial) else curve.title, model.noise.title]
    if variables.errors is not None:
        parts.append("weights" if variables.errors_are == "weights" else f"{variables.errors_are} errors")
    if variables.x_errors is not None:
        parts.append("errors in x")
    for one in model.nuisance:
        symbol = "ρ" if one.name == RHO else "P"
        parts.append(f"{symbol} fitted" if one.fixed is None else f"{symbol} = {number_text(one.fixed)}")
    if variables.group is not None:
        name = analysis.document.table.columns[variables.group].name
        parts.append(f"by {name}" + f" sharing {listed(model.shared)}" * bool(model.shared))
    if model.prior:
        parts.append(model.prior.title)
    return ", ".join(parts)


def _with_every_parameter(fit: Fit) -> FittedCurve:
    """Return the best curve in the coordinates of the document's model, where no bound holds anything."""
    asked = fit.model.with_at_bounds({})
    curve = asked.curve.bind(fit.data, asked.fixed) if fit.model.at_bounds else None
    if curve is None or isinstance(curve, Failure):
        return fit.best
    return FittedCurve(curve, curve.from_parameters(np.array([*fit.estimates.values()])), fit.best.link)


def as_pin(analysis: Analysis, label: str) -> Pin:
    fit, document = analysis.fit, analysis.document
    assert fit is not None
    line = edits.as_my_line(_with_every_parameter(fit))
    errors = {name: error for name, error in fit.errors.items() if math.isfinite(error)}
    estimates = tuple((name, value, errors.get(name)) for name, value in fit.estimates.items())
    scores = (fit.k, fit.log_likelihood, fit.aic, fit.bic, estimates)
    return Pin(
        label, document.variables, document.model, line.theta, line.frame, analysis.points.checksum, *scores
    )


def pin_fit(analysis: Analysis) -> Document:
    pins = analysis.document.pins
    letter = next(
        letter for letter in "ABCDEFGH" if not any(pin.label.startswith(f"{letter}:") for pin in pins)
    )
    return replace(analysis.document, pins=(*pins, as_pin(analysis, f"{letter}: {model_title(analysis)}")))


def unpin(document: Document, index: int) -> Document:
    pins = document.pins
    return replace(document, pins=pins[:index] + pins[index + 1 :])


def rename(document: Document, index: int, label: str) -> Document:
    pins = document.pins
    return replace(document, pins=(*pins[:index], replace(pins[index], label=label), *pins[index + 1 :]))


def estimates(pin: Pin) -> Estimates:
    """Return the pin's estimates. One saved in format 1 has only its curve, which gives no errors."""
    if pin.estimates or len(pin.variables.x) > 1 or (curve := _curve(pin)) is None:
        return pin.estimates
    return tuple(
        (name, value, None) for name, value in zip(curve.curve.names, curve.parameters.tolist(), strict=True)
    )


def drawable(analysis: Analysis) -> list[tuple[int, Pin, FittedCurve]]:
    """The pins that were made on these axes, each with its place among all pins and its curve."""

    def axes(one: Pin | Document) -> object:
        variables = one.variables
        return variables.x, variables.y, variables.x_transform, variables.y_transform

    pins = [
        (place, pin)
        for place, pin in enumerate(analysis.document.pins)
        if axes(pin) == axes(analysis.document)
    ]
    return [(place, pin, curve) for place, pin in pins if analysis.one_predictor and (curve := _curve(pin))]


@lru_cache(maxsize=32)
def _curve(pin: Pin) -> FittedCurve | None:
    if pin.variables.group is not None:
        return None
    centre, half = pin.frame[0] if pin.frame else (0.0, 1.0)
    ends = Dataset((np.array([centre - half, centre + half]),), np.array([0.0, 1.0]))
    template = starting_curve(ends, model_to_fit(pin.variables, pin.model))
    if isinstance(template, Failure) or (len(template.theta), len(template.curve.scaling)) != (
        len(pin.theta),
        len(pin.frame),
    ):
        return None
    return template.with_theta(template.curve.adopt(np.array(pin.theta), pin.frame))
