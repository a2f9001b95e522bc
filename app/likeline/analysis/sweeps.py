"""SSE and ℓ along one parameter or the noise scale, and against each other."""

import math
import random
from dataclasses import replace

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.document import Span
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure
from likeline.stats.fitting.fit import Fit, refit
from likeline.stats.fitting.fit import fit as fit_data
from likeline.stats.inference.slices import LikelihoodSlices, ParameterSweep, Scores
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import RHO, Model, parameters_from
from likeline.stats.noise.registry import GAUSSIAN

_STEPS = np.linspace(0, 1, 61)
_CLOUD = 120


def spaced(span: Span) -> Array:
    return span[0] + _STEPS * (span[1] - span[0])


def fit_and_slices(analysis: Analysis) -> tuple[Fit, LikelihoodSlices] | Failure:
    if analysis.fit is None or analysis.cache.slices is None:
        return Failure("Searching…" if analysis.pending else "This appears as soon as there is a fit.")
    return analysis.fit, analysis.cache.slices


def one_optimum(fit: Fit) -> bool:
    """Whether the best fit is the least-squares one."""
    return fit.routes_coincide and not fit.penalised


def sse_name(analysis: Analysis) -> str:
    """Return the short name of what least squares minimises here."""
    if analysis.points.data.y_error is None:
        return "GLS sum" if analysis.cache.model.nuisance_named(RHO) else "SSE"
    in_bars = analysis.document.variables.errors_are != "weights" and analysis.cache.model.scale in (None, 1)
    return "χ²" if in_bars else "weighted SSE"


def sse_title(analysis: Analysis) -> str:
    """Return `sse_name` after its plain words."""
    name = sse_name(analysis)
    if name == "GLS sum":
        return "Generalised squares (GLS sum)"
    if name == "weighted SSE":
        return "Weighted sum of squares (SSE)"
    return "Sum of squared errors (SSE)" if name == "SSE" else "Squares in error bars (χ²)"


def route_name(fit: Fit) -> str:
    """Return the name of the least-squares route."""
    words = fit.problem.words
    return (words and words.route) or (
        "Least squares" if fit.data.y_error is None else "Weighted least squares"
    )


def unweighted_fit(analysis: Analysis) -> FittedCurve | None:
    """Return the least-squares curve that ignores any error bars, weights or shared noise; else None."""
    fit = analysis.fit
    if fit is None or fit.least_squares is None:
        return None
    if fit.data.y_error is None and not fit.problem.generalised_squares:
        return None
    start = fit.least_squares
    return start.with_theta(fit.plain.optimum) if fit.curve.linear else _unweighted(analysis, fit, start)


@part(Cost.PER_POINT, depends=lambda analysis: analysis.draft)
def _unweighted(analysis: Analysis, fit: Fit, start: FittedCurve) -> FittedCurve | None:
    named = dict(zip(fit.names, start.parameters.tolist(), strict=True))
    model = Model(fit.model.curve, GAUSSIAN, parameters=parameters_from(named, fit.model.fixed))
    data = replace(fit.data, y_error=None, extra={})
    found = refit(fit, data, model) if analysis.draft else fit_data(data, model, analysis.cancel)
    return found.best if isinstance(found, Fit) else None


def comparable_reference(fit: Fit) -> FittedCurve | None:
    """The least-squares fit, unless a link makes its parameters mean something else."""
    return fit.least_squares if fit.least_squares and fit.least_squares.link == fit.best.link else None


def parameter_index(analysis: Analysis) -> int:
    count = len(analysis.template.curve.names) if analysis.template else 1
    return min(analysis.pages.parameter, count - 1)


def over_scale(analysis: Analysis) -> bool:
    return analysis.pages.over_scale and has_own_scale(analysis) and not analysis.document.squares_only


def has_own_scale(analysis: Analysis) -> bool:
    """Error bars take the place of a noise scale that the user can set."""
    document = analysis.document
    return analysis.noise.has_scale and (
        document.variables.errors is None or document.model.scale is not None
    )


def scale_ratio(analysis: Analysis) -> float | None:
    """Return the scale that the user has fixed, over the likeliest one; None where it is estimated."""
    given = analysis.document.model.scale
    natural = natural_scale(analysis) if given else None
    return given / natural if given and natural else None


def peak_levels(analysis: Analysis) -> tuple[float, float] | None:
    """Return the peak of ℓ at the user's fixed scale, and at the likeliest one.

    Moving σ moves that peak by far more than the curve's own height, so plots then measure ℓ from it.
    None where they show ℓ itself.
    """
    fit, slices = analysis.shown_fit, analysis.cache.slices
    if fit is None or slices is None or fit.log_likelihood is None or scale_ratio(analysis) is None:
        return None
    return fit.log_likelihood, _likeliest_level(analysis, fit, slices)


@part(Cost.DRAFTED)
def _likeliest_level(analysis: Analysis, fit: Fit, slices: LikelihoodSlices) -> float:
    return float(slices.over_scale(fit.best, np.array([natural_scale(analysis)]), draft=analysis.draft)[0])


def off_centre(analysis: Analysis, span: Span, axis: int = 0) -> Span:
    """Return the span; with the best fit hidden, stretched to one side so that its middle is no answer."""
    fit, (low, high) = analysis.fit, span
    if analysis.display.best_fit or fit is None:
        return span
    # Arbitrary, but the same for as long as the points are.
    chance = random.Random(f"{fit.n} {fit.sse:.1g} {axis}")
    room = chance.uniform(0.35, 1.0) * (high - low)
    return (low - room, high) if chance.random() < 0.5 else (low, high + room)


def held_line(analysis: Analysis) -> FittedCurve | None:
    """The line whose other parameters stay put along the sweep; None where they are refitted."""
    if not analysis.pages.others_held or analysis.fit is None:
        return None
    return analysis.my_line or analysis.fit.best


def parameter_span(analysis: Analysis, fit: Fit, slices: LikelihoodSlices) -> Span:
    """Wide enough that the ends are visibly worse lines, and that my line and the valley are both inside."""
    index, through = parameter_index(analysis), held_line(analysis)
    # One standard error shrinks with n; what the eye can see on the data plot does not.
    error = slices.error_scale(index, held=through is not None)
    if (ratio := scale_ratio(analysis)) and not fit.penalised:
        # As if the scale were estimated, so that moving it changes the curve and not the axis.
        error *= (math.sqrt(fit.n / max(fit.residual_df, 1)) if fit.is_least_squares else 1.0) / ratio
    half = error * max(math.sqrt(fit.n) * 1.6, 4.0)
    if not fit.curve.linear:
        half = min(half, max(4 * error, abs(fit.parameters[index]) / 2))
    centre = float(fit.parameters[index])
    wanted = [analysis.my_line.parameters[index]] if analysis.my_line else []
    if through is not None and analysis.my_line:
        centre = _valley(slices, index, through, half)
    elif reference := comparable_reference(fit):
        wanted.append(reference.parameters[index])
    furthest = max((abs(value - centre) for value in wanted), default=0.0) * 1.1
    if furthest > half > 0:
        half *= 1.5 ** math.ceil(math.log(furthest / half, 1.5))
    return off_centre(analysis, (centre - half, centre + half))


def slider_span(analysis: Analysis, line: FittedCurve, index: int) -> Span:
    """A range for a parameter of my line. The best value is off centre, so as not to give it away."""
    value, fit, slices = float(line.parameters[index]), analysis.fit, analysis.cache.slices
    if fit is None or slices is None:
        return value - (abs(value) or 1.0), value + (abs(value) or 1.0)
    best = float(fit.parameters[index])
    room = _held_error(analysis, slices, index) * 4 * math.sqrt(fit.n + 4)
    room = max(room, abs(best) / 2) if math.isfinite(room) else abs(best) or 1.0
    return min(best - 1.3 * room, value), max(best + room, value)


@part()
def _held_error(_: Analysis, slices: LikelihoodSlices, index: int) -> float:
    return slices.error_scale(index, held=True)


def _valley(slices: LikelihoodSlices, index: int, through: FittedCurve, half: float) -> float:
    centre = float(through.parameters[index])
    for _ in range(12):
        values = spaced((centre - half, centre + half))
        sse = slices.sweep(index, values, through=through, draft=True).sse
        lowest = int(np.argmin(np.nan_to_num(sse, nan=np.inf)))
        if 0 < lowest < len(values) - 1:
            return float(values[lowest])
        half *= 4
    return centre


@part(Cost.DRAFTED, depends=lambda analysis: (parameter_index(analysis), held_line(analysis)))
def sweep(analysis: Analysis, fit: Fit, slices: LikelihoodSlices, span: Span) -> ParameterSweep:
    index, through = parameter_index(analysis), held_line(analysis)
    # With the optimum among the values, a sharp peak is drawn where it is.
    best, values = float(np.clip(fit.parameters[index], *span)), spaced(span)
    if (ratio := scale_ratio(analysis) or 1.0) < 0.5:  # a narrow peak needs values of its own
        near = best + (values[1::2] - values[30]) * ratio
        values = np.append(values[::2], near[(near > span[0]) & (near < span[1])])
    values = np.sort(np.append(values, best))
    return slices.sweep(index, values, through=through, draft=analysis.draft, cancel=analysis.cancel)


def line_at(analysis: Analysis, along: ParameterSweep, value: float) -> FittedCurve | None:
    """The line that the sweep has at this value of its parameter."""
    if analysis.template is None:
        return None
    theta = np.array([np.interp(value, along.values, column) for column in along.thetas.T])
    return analysis.template.with_theta(theta) if np.isfinite(theta).all() else None


def natural_scale(analysis: Analysis) -> float | None:
    """The scale that suits the best fit, whether or not another was given."""
    found = fit_and_slices(analysis)
    if isinstance(found, Failure) or not found[0].noise.has_scale:
        return None
    fit, slices = found
    if fit.model.scale is None:
        return None if fit.exact else fit.scale
    return _best_scale(analysis, fit, slices)


@part(Cost.DRAFTED)
def _best_scale(analysis: Analysis, fit: Fit, slices: LikelihoodSlices) -> float | None:
    if fit.exact or not fit.sse > 0:
        return None
    centre, width = math.sqrt(fit.sse / fit.n), 5.0
    for _ in range(0 if fit.noise.quadratic else 6):
        scales = centre * np.exp(np.linspace(-width, width, 21))
        levels = slices.over_scale(fit.best, scales, draft=analysis.draft)
        centre, width = scales[np.nanargmax(levels)], width / 10
    return float(centre)


def scale_span(analysis: Analysis) -> Span:
    given, natural = analysis.cache.model.scale, analysis.shown_fit and natural_scale(analysis)
    scales = [scale for scale in (natural, given, analysis.subject_scale) if scale] or [1.0]
    return 0.0, max(3 * scales[0], 1.2 * max(scales))


@part(Cost.DRAFTED)
def scale_sweep(
    analysis: Analysis, slices: LikelihoodSlices, line: FittedCurve, span: Span
) -> tuple[Array, Array]:
    scales = span[1] * (0.03 + 0.97 * _STEPS**1.6)
    return scales, slices.over_scale(line, scales, draft=analysis.draft)


@part(Cost.DRAFTED)
def scale_sweep_near(
    analysis: Analysis, slices: LikelihoodSlices, line: FittedCurve, scale: float
) -> tuple[Array, Array]:
    """Return scales within 1% of this one, and ℓ at each: close enough to place a peak to five digits."""
    scales = scale * np.linspace(0.99, 1.01, 7)
    return scales, slices.over_scale(line, scales, draft=analysis.draft)


def relation(fit: Fit, sse: Array) -> Array | None:
    """Return ℓ as a function of the SSE, where it is one."""
    if not fit.routes_coincide:
        return None
    with np.errstate(all="ignore"):
        variance = sse / fit.n if fit.model.scale is None else np.float64(fit.model.scale) ** 2
        values: Array = fit.saturated_log_likelihood - sse / (2 * variance) - fit.n / 2 * np.log(variance)
    return values


@part()
def cloud(analysis: Analysis, slices: LikelihoodSlices) -> Scores:
    """Many lines around the best one, for when ℓ is no function of SSE."""
    best, reach = slices.fit.best.theta, max(1.0, math.sqrt(slices.fit.n / 30))  # as far as the eye can see
    return slices.score(best + reach * (slices.candidates(_CLOUD) - best), draft=True)


def least_sse(fit: Fit) -> float | None:
    """The SSE of the least-squares reference."""
    if one_optimum(fit):
        return fit.sse
    sse = None if fit.least_squares is None else fit.weighted.sse_at(fit.least_squares.theta)
    return 0.0 if sse is not None and sse <= fit.n * fit.reference.rounding**2 else sse


def reference_score(analysis: Analysis) -> Scores | None:
    """How the least-squares line fares under the chosen noise, if it is a curve of the same kind."""
    reference = comparable_reference(analysis.fit) if analysis.fit else None
    return analysis.score(reference.theta[None]) if reference else None
