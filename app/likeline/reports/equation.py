"""A curve as an equation. This runs in every frame of a drag, so its cost must not grow with the data."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Dataset, Indices
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.text.escaping import latex_text, one_line
from likeline.text.numbers import as_latex, digits_to_resolve, number, with_error

_PROBES = 24
# Rounding may move the printed curve by about this share of the plot's height.
_SLACK = 0.005
_ROUNDING_NOISE = 1e-14
_LEFT_SIDES = {"identity": "{}", "log": "log(mean {})", "logit": "logit(P)"}
_LATEX_LEFT_SIDES = {"identity": "{}", "log": r"\log(\text{mean }{})", "logit": r"\mathrm{logit}(P)"}


def equation(candidate: FittedCurve, sample: Dataset) -> str:
    """`y = 2.200 + 0.6000x`, with more digits where the curve needs them."""
    return _text(candidate, sample, printed_parameters(candidate, sample))


def equation_with_errors(fit: Fit) -> str:
    """`y = (2.20 ± 0.94) + (0.60 ± 0.28)·x`; the plain equation where there are no errors."""
    return _text(fit.best, fit.data, _with_errors(fit))


def equation_latex(fit: Fit, errors: bool) -> str:
    values = _with_errors(fit) if errors else printed_parameters(fit.best, fit.data)
    left = _LATEX_LEFT_SIDES[fit.best.link.name].replace("{}", latex_text(fit.data.y_name))
    right = fit.curve.latex(list(map(as_latex, values)), list(map(latex_text, fit.data.x_names)))
    return f"{left} = {right}"


@lru_cache(maxsize=8)
def _probes(count: int) -> Indices:
    return np.linspace(0, count - 1, min(count, _PROBES)).astype(np.int64)


def printed_parameters(candidate: FittedCurve, sample: Dataset) -> list[str]:
    """Each parameter to four digits, or to as many as it takes to reproduce the curve over the data."""
    form, theta = candidate.curve, candidate.theta
    parameters = candidate.parameters
    if not len(sample) or not len(theta):
        return [number(value) for value in parameters.tolist()]
    probes = _probes(len(sample))
    x = tuple(values[probes] for values in sample.x)
    with np.errstate(all="ignore"):
        curve = form.values(theta, x)
        reach = np.abs(form.jacobian(theta, x) @ form.inverse_map).max(axis=0)
        height = max(np.ptp(curve), 1.0 if candidate.link.name != "identity" else np.ptp(sample.y[probes]))
        steps = _SLACK * height / (len(theta) * reach)
        is_noise = form.linear & (np.abs(parameters) * reach < _ROUNDING_NOISE * np.abs(curve).max())
    return [
        number(value, digits_to_resolve(value, step))
        for value, step in zip(np.where(is_noise, 0.0, parameters).tolist(), steps.tolist(), strict=True)
    ]


def _with_errors(fit: Fit) -> list[str]:
    if fit.std_errors is None:
        return printed_parameters(fit.best, fit.data)
    texts = map(with_error, fit.parameters.tolist(), fit.std_errors.tolist())
    return [f"({text})" if "±" in text and not text.startswith("(") else text for text in texts]


def _text(candidate: FittedCurve, sample: Dataset, values: Sequence[str]) -> str:
    y, x = one_line(sample.y_name), [one_line(name) for name in sample.x_names]
    return with_left_side(candidate, y, candidate.curve.text(values, x))


def with_left_side(candidate: FittedCurve, y_name: str, right: str) -> str:
    """Return an equation whose left side is y, or the link of its mean."""
    return f"{_LEFT_SIDES[candidate.link.name].replace('{}', y_name)} = {right}"
