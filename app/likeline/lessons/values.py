"""The live values that a lesson's text can name, as {best_sse}, or as {start.best_sse} for its first one."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from likeline.analysis import comparison, derived, residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import optimiser_path, sampling
from likeline.reports.statistics import STATISTICS
from likeline.reports.teaching.sampling import percent
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import intervals
from likeline.stats.inference.anova import anova, line_sums, slope_test
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.simulation.summary import SamplingSummary
from likeline.text.escaping import one_line
from likeline.text.numbers import UNDEFINED, likelihood, number, p_value, with_error
from likeline.text.words import listed

PENDING = "…"  # stands for a value that is on its way
_ROUNDING_NOISE = 1e-9
Measure = Callable[[Analysis, Fit], float | None]


@dataclass(frozen=True)
class Value:
    title: str
    measure: Measure
    written: Callable[[float], str] = number
    error: Measure | None = None  # written after a ±
    absent: str = UNDEFINED
    by_group: Callable[[Analysis, Fit], list[float]] | None = None  # where each group has its own

    def of(self, analysis: Analysis) -> float | None:
        with np.errstate(all="ignore"):
            value = self.measure(analysis, analysis.fit) if analysis.fit else None
        return float(value) if value is not None and math.isfinite(value) else None

    def text(self, analysis: Analysis) -> str:
        fit = analysis.fit
        if fit and fit.data.groups and self.by_group and (values := self.by_group(analysis, fit)):
            labels = (one_line(label).replace("\\(", "(") for label in fit.data.groups)  # never a formula
            return listed(f"{self.written(one)} for {name}" for one, name in zip(values, labels, strict=True))
        if (value := self.of(analysis)) is None or analysis.fit is None:
            return self.absent
        return with_error(value, self.error(analysis, analysis.fit)) if self.error else self.written(value)


def _whole(value: float) -> str:
    return f"{value:,.0f}"


def _whole_percent(share: float) -> str:
    return f"{100 * share:,.0f}%"


_TWO, _THREE, _SHORT = (
    partial(number, digits=2),
    partial(number, digits=3),
    partial(number, trim=True, digits=3),
)


def _ratio(top: float | None, bottom: float | None) -> float | None:
    return top / bottom if top is not None and bottom else None


def _named(line: FittedCurve | None, name: str) -> float | None:
    return line.parameters[line.curve.names.index(name)] if line and name in line.curve.names else None


def _slope(_: Analysis, fit: Fit) -> float | None:
    return _named(fit.best, "slope")


def _slope_error(_: Analysis, fit: Fit) -> float | None:
    return (
        None
        if fit.std_errors is None or "slope" not in fit.names
        else fit.std_errors[fit.names.index("slope")]
    )


def _nth(values: Array | None, place: int) -> float | None:
    return None if values is None or place >= len(values) else values[place]


def _by_place(place: int) -> dict[str, Value]:
    """Return the values of a curve's first, second or later parameter, whatever it is called."""

    def of(line: FittedCurve | None) -> float | None:
        return _nth(line.parameters if line else None, place)

    def estimate(_: Analysis, fit: Fit) -> float | None:
        return of(fit.best)

    def error(_: Analysis, fit: Fit) -> float | None:
        return _nth(fit.std_errors, place)

    name, title = f"parameter_{place + 1}", f"Parameter {place + 1}"
    return {
        name: Value(title, estimate, _THREE),
        f"{name}_error": Value(f"{title}’s standard error", error, _TWO),
        f"my_{name}": Value(f"{title} of my line", lambda a, _: of(a.my_line), _THREE),
        f"squares_{name}": Value(f"{title} by least squares", lambda _, fit: of(fit.least_squares), _THREE),
    }


def _slope_limit(end: int, analysis: Analysis, fit: Fit) -> float | None:
    limits = intervals.intervals(fit, analysis.pages.level) if fit.closed_form else None
    return None if limits is None or "slope" not in fit.names else limits[fit.names.index("slope"), end]


def _derived(analysis: Analysis, field: str) -> float | None:
    """Return the estimate or the error of the last quantity that the user has defined."""
    quantities = derived.quantities(analysis) if analysis.pages.derived else ()
    return getattr(quantities[-1], field) if quantities else None


def _my_sse(analysis: Analysis, _: Fit) -> float | None:
    return analysis.my_score.sse[0] if analysis.my_score else None


def _my_level(analysis: Analysis, _: Fit) -> float | None:
    return analysis.my_score.log_likelihood[0] if analysis.my_score else None


def _my_excess(analysis: Analysis, fit: Fit) -> float | None:
    ratio = _ratio(_my_sse(analysis, fit), sweeps.least_sse(fit))
    return None if ratio is None else max(ratio - 1, 0.0)


def _my_drop(analysis: Analysis, fit: Fit) -> float | None:
    mine, top = _my_level(analysis, fit), fit.log_likelihood
    return None if mine is None or top is None else (top - mine) * (abs(top - mine) > _ROUNDING_NOISE)


def _my_gap(analysis: Analysis, fit: Fit) -> float | None:
    mine, best = _named(analysis.my_line, "slope"), _slope(analysis, fit)
    return None if mine is None or best is None else abs(mine - best)


def _misses(analysis: Analysis, fit: Fit) -> Array:
    sample = analysis.points.data
    return sample.y - (analysis.my_line or fit.best)(sample.x)


def _sum_of_misses(analysis: Analysis, fit: Fit) -> float:
    misses = _misses(analysis, fit)
    return float(misses.sum() * (abs(misses.sum()) > _ROUNDING_NOISE * np.abs(misses).sum()))


def _largest(analysis: Analysis, fit: Fit) -> float:
    return float(np.abs(_misses(analysis, fit)).max(initial=0.0))


def _largest_square(analysis: Analysis, fit: Fit) -> float:
    return float(np.square(_largest(analysis, fit)))


def _constant(analysis: Analysis, fit: Fit) -> float | None:
    """What is left of ℓ without its loss."""
    return None if fit.log_likelihood is None else fit.log_likelihood + fit.loss


def _gravity(analysis: Analysis, fit: Fit) -> float | None:
    """From a pendulum's period squared against its length."""
    return _ratio(4 * math.pi**2, _slope(analysis, fit))


def _slope_share(analysis: Analysis, fit: Fit) -> float | None:
    return _ratio(_slope_error(analysis, fit), abs(_slope(analysis, fit) or 0.0))


def _gravity_error(analysis: Analysis, fit: Fit) -> float:
    return abs(_gravity(analysis, fit) or 0.0) * (_slope_share(analysis, fit) or 0.0)


def _factor(analysis: Analysis, fit: Fit) -> float | None:
    slope = _slope(analysis, fit)
    return None if slope is None else float(np.exp(slope))


def _predictions(analysis: Analysis, fit: Fit) -> list[float]:
    """Return each group's prediction; nothing until there is an x to predict at."""
    at = analysis.display.predict_at
    if at is None or len(at) != len(fit.data.predictors):
        return []
    return [line(tuple(np.array([x]) for x in at))[0] for line in fit.best.members()]


def _prediction(analysis: Analysis, fit: Fit) -> float | None:
    found = _predictions(analysis, fit)
    return found[0] if len(found) == 1 else None


def _last_fitted(analysis: Analysis, fit: Fit) -> float | None:
    x = analysis.points.data.x
    return fit.best((x[0].max(keepdims=True),))[0] if len(x) == 1 and len(x[0]) else None


def _left_out_miss(analysis: Analysis, fit: Fit) -> float | None:
    left_out = analysis.points.excluded
    span = residuals.extent(np.abs(left_out.y - fit.best(left_out.x))) if len(left_out.rows) else None
    return span[1] if span else None


def _best_degree(measure: str, analysis: Analysis, fit: Fit) -> float | None:
    table = comparison.degrees(analysis)
    return None if table is None or isinstance(table, Failure) else table.best[measure]


def _rate_limit(analysis: Analysis, _: Fit) -> float | None:
    limit = optimiser_path.limit(analysis, analysis.pages.descent.method, analysis.pages.centred)
    return None if isinstance(limit, Failure) else limit


def _steps(analysis: Analysis, _: Fit) -> float | None:
    walk = optimiser_path.walk(analysis)
    return None if isinstance(walk, Failure) else len(walk.thetas) - 1


def _sampled(
    title: str, read: Callable[[SamplingSummary, int], float | None], written: Callable[[float], str]
) -> Value:
    def measure(analysis: Analysis, _: Fit) -> float | None:
        summary = sampling.finished(analysis)
        return None if summary is None else read(summary, sampling.shown_parameter(analysis))

    return Value(title, measure, written, absent=PENDING)


def _from(
    find: Callable[[Fit], Any], name: str, title: str, written: Callable[[float], str] = _THREE
) -> Value:
    """Return a value that is one attribute of a record, where the fit has that record."""
    return Value(title, lambda _, fit: getattr(find(fit), name, None), written)


def _statistic(key: str, title: str = "", written: Callable[[float], str] | None = None) -> Value:
    one = STATISTICS[key]
    return Value(title or one.label, one.value, written or one.written)


VALUES = {
    "n": Value("Points (n)", lambda _, fit: fit.n, _whole),
    "parameters": Value("Parameters (p)", lambda _, fit: len(fit.names), _whole),
    "spare": Value("Points less parameters", lambda _, fit: fit.residual_df, _whole),
    "degree": Value("Degree", lambda _, fit: len(fit.names) - 1, _whole),
    "slope": Value("Slope", _slope, _THREE),
    "intercept": Value("Intercept", lambda _, fit: _named(fit.best, "intercept"), _THREE),
    "slope_error": Value("Slope’s standard error", _slope_error, _TWO),
    "slope_with_error": Value("Slope ± error", _slope, error=_slope_error),
    "slope_error_share": Value("Slope’s relative error", _slope_share, percent),
    "slope_factor": Value("Factor for one unit of x", _factor, _TWO),
    "squares_slope": Value("Least-squares slope", lambda _, fit: _named(fit.least_squares, "slope"), _THREE),
    "best_sse": Value("Best SSE", lambda _, fit: sweeps.least_sse(fit)),
    "sse": _statistic("sse", "SSE", _THREE),
    "r2": _statistic("r2", "R²", lambda share: f"{share:.2f}".replace("-", "−")),
    "log_likelihood_constant": Value("ℓ without its loss", _constant),
    "aic": _statistic("aic", "AIC"),
    "sigma": _statistic("scale", written=_SHORT),
    "twice_variance": Value("2σ²", lambda _, fit: fit.scale and 2 * fit.scale * fit.scale, _SHORT),
    "best_sigma": Value("Likeliest noise scale", lambda a, _: sweeps.natural_scale(a), _THREE),
    "residual_sd": _statistic("residual_sd", written=_THREE),
    "slope_low": Value("Slope’s interval, lower end", partial(_slope_limit, 0), _THREE),
    "slope_high": Value("Slope’s interval, upper end", partial(_slope_limit, 1), _THREE),
    "agreement": Value(
        "Digits to which the routes agree",
        lambda _, fit: fit.agreement_digits and int(fit.agreement_digits),
        _whole,
    ),
    **{name: value for place in range(6) for name, value in _by_place(place).items()},
    "my_slope": Value("My slope", lambda a, _: _named(a.my_line, "slope"), _THREE),
    "my_slope_gap": Value("From the best slope", _my_gap, _TWO),
    "my_sse": Value("My SSE", _my_sse),
    "my_excess": Value("Above the best", _my_excess, _whole_percent),
    "my_likelihood": Value("My likelihood", _my_level, likelihood),
    "my_log_likelihood": Value("My log-likelihood (ℓ)", _my_level),
    "my_drop": Value("Fall in ℓ", _my_drop, _TWO),
    "sum_of_misses": Value("Sum of residuals", _sum_of_misses, _THREE),
    "largest_miss": Value("Largest residual", _largest, _THREE),
    "largest_square": Value("Largest square", _largest_square, _THREE),
    "largest_share": Value(
        "Largest square’s share",
        lambda a, fit: _ratio(_largest_square(a, fit), float((_misses(a, fit) ** 2).sum())),
        _whole_percent,
    ),
    "left_out_miss": Value("Miss at the left-out point", _left_out_miss, _TWO),
    "left_out_sigmas": Value(
        "That miss, in σ", lambda a, fit: _ratio(_left_out_miss(a, fit), fit.scale), _whole
    ),
    "prediction": Value("Prediction", _prediction, _TWO, by_group=_predictions),
    "last_fitted": Value("Fit at the largest x", _last_fitted, _TWO),
    "chi2": _statistic("chi2", written=_THREE),
    "chi2_chance": _statistic(
        "chi2_p_value",
        "Chance of so large a χ²",
        lambda chance: f"{_TWO(100 * chance)}%" if chance >= 1e-4 else "under 0.01%",
    ),
    "derived": Value(
        "Last derived quantity ± error",
        lambda a, _: _derived(a, "estimate"),
        error=lambda a, _: _derived(a, "std_error"),
    ),
    "gravity": Value("4π²/slope", _gravity, error=_gravity_error),
    "best_degree_aic": Value("Degree with least AIC", partial(_best_degree, "aic"), _whole),
    "best_degree_aicc": Value("Degree with least AICc", partial(_best_degree, "aicc"), _whole),
    "best_degree_bic": Value("Degree with least BIC", partial(_best_degree, "bic"), _whole),
    "best_degree_left_out": Value("Degree that predicts best", partial(_best_degree, "loocv_mse"), _whole),
    "rate": Value(
        "Learning rate", lambda a, _: optimiser_path.rate(a, a.pages.descent, a.pages.centred), _SHORT
    ),
    "rate_limit": Value("Stability limit", _rate_limit, _THREE),
    "optimiser_steps": Value("Steps", _steps, _whole),
    "penalty": Value(
        "Penalty (λ)", lambda _, fit: fit.model.prior.strength if fit.model.prior else None, _SHORT
    ),
    "prior_width": Value(
        "Prior’s width",
        lambda _, fit: fit.model.prior.width(fit.working_scale) if fit.model.prior else None,
        _THREE,
    ),
    "zeros": Value(
        "Coefficients at zero",
        lambda _, fit: float((fit.mode.coefficients == 0).sum()) if fit.mode else None,
        _whole,
    ),
    "r": _statistic("r", "r", lambda r: f"{r:.2f}".replace("-", "−")),
    "mean_x": _from(line_sums, "x_mean", "Mean of x"),
    "mean_y": Value("Mean of y", lambda _, fit: fit.moments.mean, _THREE),
    "sxx": _from(line_sums, "sxx", "Sum of squares of x (Sxx)"),
    "sxy": _from(line_sums, "sxy", "Sum of products (Sxy)"),
    "sst": Value("Squares about the mean (SST)", lambda _, fit: fit.moments.variation, _THREE),
    "explained": _from(anova, "explained", "Squares explained (SSR)"),
    "slope_t": _from(slope_test, "t", "Slope’s t"),
    "slope_p": _from(slope_test, "p_value", "Slope’s p-value", p_value),
    "steep_shuffles": _sampled("Shuffles as steep", lambda found, at: found.as_extreme(at).sum(), _whole),
    "shuffle_p": _sampled("Shuffle test’s p-value", lambda found, at: found.shuffle_p_value(at), _TWO),
    "samples_low": _sampled(
        "Lower percentile", lambda found, at: found.maximum_likelihood.percentiles[at, 0], _THREE
    ),
    "samples_high": _sampled(
        "Upper percentile", lambda found, at: found.maximum_likelihood.percentiles[at, 1], _THREE
    ),
    "samples": _sampled("Samples", lambda found, _: found.count, _whole),
    "samples_sd": _sampled("SD of the estimates", lambda found, at: found.maximum_likelihood.sd[at], _TWO),
    "coverage": _sampled("Coverage", lambda found, at: found.coverage[at], percent),
    "true_variance": _sampled("True σ²", lambda found, _: found.true_scale_squared, _SHORT),
    "mean_variance": _sampled("Average SSE/n", lambda found, _: found.mean_scale_squared, _THREE),
    "mean_corrected": _sampled("Average s²", lambda found, _: found.mean_residual_variance, _THREE),
    "spread_ratio": _sampled(
        "Ratio of the spreads",
        lambda found, at: None if found.spread_ratio is None else found.spread_ratio[at],
        _TWO,
    ),
}
VALUES |= {
    key: _statistic(key) for key in STATISTICS if key not in VALUES and key != "scale"
}  # it is "sigma"
