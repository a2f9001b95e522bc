"""Every number that describes a fit as a whole. One entry here reaches the window, reports and lessons."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from likeline.analysis.analysis import Analysis
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import anova, diagnostics
from likeline.text.numbers import digits_to_resolve, number, p_value

Formatter = Callable[[float | None], str]
Text = str | Callable[[Fit], str]

_SIX_DIGITS = partial(number, digits=6)


def score_text(value: float | None) -> str:
    """Return ℓ or a criterion as text. Their differences matter at about 1, however large they are."""
    return number(value, digits_to_resolve(value or 0.0, 0.01, 5))


def r2_text(value: float | None) -> str:
    """Return R² with places enough to show two digits of its gap from 1."""
    return number(value, min(digits_to_resolve(value or 0.0, (1 - (value or 0.0)) / 10), 12))


def _chi2_p_value(_: Analysis, fit: Fit) -> float | None:
    from likeline.stats.inference.intervals import chi2_p_value  # not at launch

    return chi2_p_value(fit)


@dataclass(frozen=True)
class Statistic:
    key: str  # in the JSON report and in a lesson's text
    label: str  # in the window and in lessons
    meaning: str  # its tooltip, which follows the label; {fit.k} and the like are filled in
    report_label: Text | None = None  # in the text and PDF reports, which go without it if this is None
    applies: Callable[[Fit], bool] | None = None  # if not given, wherever it has a value
    compute: Callable[[Analysis, Fit], float | None] | None = None  # if not given, the Fit's attribute `key`
    written: Formatter = number
    report_written: Formatter = _SIX_DIGITS
    fit_label: Callable[[Fit], str] | None = None  # where the window can say more than `label`
    page_rank: int | None = None  # where it stands on the results page, if it does

    def value(self, analysis: Analysis, fit: Fit) -> float | None:
        """Return the number, or None where it is undefined."""
        return self.compute(analysis, fit) if self.compute else getattr(fit, self.key)

    def readout(self, analysis: Analysis, fit: Fit) -> tuple[str, str, str]:
        """Return its label, value and meaning, as the window shows them."""
        label = self.fit_label(fit) if self.fit_label else self.label
        return label, self.written(self.value(analysis, fit)), self.meaning.format(fit=fit)

    def holds(self, analysis: Analysis, fit: Fit) -> bool:
        """Return whether it means anything for this kind of fit. It may still be undefined for these data."""
        return self.applies(fit) if self.applies else self.value(analysis, fit) is not None


def _unpenalised(fit: Fit) -> bool:
    return not fit.penalised


def _classical(fit: Fit) -> bool:
    return fit.routes_coincide and not fit.penalised


def _sse_label(fit: Fit) -> str:
    if fit.problem.generalised_squares:
        return (
            "Generalised sum of squares"
            if fit.data.x_error is None
            else "Sum of squared distances, in error bars"
        )
    return f"{'Sum' if fit.data.y_error is None else 'Weighted sum'} of squared errors (SSE)"


def _has_shape(fit: Fit, key: str) -> bool:
    shape = fit.model.noise.shape
    return shape is not None and shape.estimable and shape.key == key


_TABLE = (
    Statistic(
        "sse",
        "Sum of squared errors (SSE)",
        "each point’s vertical distance from the line, squared, and added up. Smaller is better.",
        _sse_label,
    ),
    Statistic(
        "scale",
        "Noise scale (σ)",
        "the size of the noise, given or estimated.",
        lambda fit: (
            f"Noise scale, {'maximum-likelihood' if fit.model.scale is None else 'given'} "
            f"({fit.noise.scale_symbol})"
        ),
        applies=lambda fit: fit.noise.has_scale,
    ),
    Statistic(
        "residual_sd",
        "Residual SD (s)",
        "√(SSE/(n − p)) for p parameters. Standard errors use it.",
        "Residual standard deviation (s)",
        applies=_classical,
        page_rank=2,
    ),
    Statistic(
        "df",
        "Degrees of freedom (ν)",
        "estimated with the line. Smaller means heavier tails.",
        applies=lambda fit: _has_shape(fit, "df"),
        written=lambda value: number(value, 3) if value else "∞",
    ),
    Statistic(
        "shape",
        "Shape (θ)",
        "a count of mean μ has variance μ + μ²/θ. Smaller means more clumped; ∞ is Poisson.",
        applies=lambda fit: _has_shape(fit, "shape"),
        compute=lambda _, fit: fit.assumed.get("shape"),
        written=lambda value: number(value, 3) if value else "∞",
        page_rank=1,
    ),
    Statistic(
        "sigma_power",
        "Power of σ (P)",
        "the noise at a point is σ·|curve|^P. 0 is one size, ½ like counts, 1 a constant percentage.",
        "Power by which σ grows (P)",
        compute=lambda _, fit: fit.assumed.get("sigma_power"),
        written=partial(number, digits=3),
        page_rank=1,
    ),
    Statistic(
        "rho",
        "Neighbours’ correlation (ρ)",
        "between the noise of two points that are one median step apart in x.",
        "Correlation of neighbours (ρ)",
        compute=lambda _, fit: fit.assumed.get("rho"),
        written=partial(number, digits=3),
        page_rank=1,
    ),
    Statistic(
        "r",
        "Correlation (r)",
        "from −1 to 1: how closely the points follow a straight line, and whether it rises or falls.",
        "Correlation (r)",
        applies=lambda fit: fit.noise.has_scale and anova.line_sums(fit) is not None,
        compute=lambda _, fit: sums.r if (sums := anova.line_sums(fit)) else None,
    ),
    Statistic(
        "r2",
        "Variation explained (R²)",
        "the share of y’s squared variation about its mean that the fit explains.",
        "Variance explained (R²)",
        applies=lambda fit: fit.is_least_squares,
        written=r2_text,
        page_rank=2,
    ),
    Statistic(
        "r2_uncentred",
        "Uncentred R²",
        "R² about zero instead of the mean of y, as R and spreadsheets give for a line through the origin.",
        "Squares explained about zero (uncentred R²)",
        written=r2_text,
        page_rank=2,
    ),
    Statistic(
        "adj_r2",
        "Adjusted R²",
        "R², less an allowance for the number of parameters.",
        "Adjusted for the parameters (adjusted R²)",
        written=r2_text,
        applies=lambda fit: fit.is_least_squares and not fit.penalised,
        page_rank=2,
    ),
    Statistic(
        "f_statistic",
        "F statistic",
        "the variation explained by each slope, as a multiple of the variation left in each residual.",
        lambda fit: f"F on {len(fit.names) - 1} and {fit.residual_df:,} degrees of freedom",
        compute=lambda _, fit: table.f if (table := anova.anova(fit)) else None,
    ),
    Statistic(
        "f_p_value",
        "p-value of F",
        "how often F would be this large if y did not depend on x.",
        "Chance of a larger F (p)",
        compute=lambda _, fit: table.p_value if (table := anova.anova(fit)) else None,
        written=p_value,
        report_written=p_value,
    ),
    Statistic(
        "loocv_mse",
        "Leave-one-out error",
        "the mean squared miss at each point of the fit that was made without it.",
        "Leave-one-out mean squared error",
        applies=lambda fit: fit.closed_form and not fit.penalised,
        compute=lambda analysis, fit: diagnostics.loocv_mse(fit, analysis.cancel),
    ),
    Statistic("deviance", "Deviance", "twice the fall in ℓ from a curve that hits every point.", "Deviance"),
    Statistic(
        "chi2",
        "Misfit (χ²)",
        "each residual in units of its known error, squared, and added up. Expect about n − p.",
        lambda fit: f"Chi-squared on {fit.residual_df:,} degrees of freedom (χ²)",
        fit_label=lambda fit: f"Misfit (χ²) on {max(fit.residual_df, 0):,} degrees of freedom",
        page_rank=1,
    ),
    Statistic(
        "chi2_df",
        "Its degrees of freedom",
        "the number of points less the number of fitted parameters, n − p.",
        compute=lambda _, fit: None if fit.chi2 is None else fit.residual_df,
        written=str,
    ),
    Statistic(
        "chi2_reduced",
        "Reduced χ²",
        "χ² divided by its degrees of freedom. It is near 1 if the curve and the errors are right.",
        "Reduced χ²",
        applies=lambda fit: fit.chi2 is not None,
        compute=lambda _, fit: fit.reduced_chi2,
        page_rank=1,
    ),
    Statistic(
        "chi2_p_value",
        "Its p-value",
        "how often χ² would be this large if the curve and the errors were right.",
        "Chance of a larger χ² (p)",
        applies=lambda fit: fit.chi2 is not None,
        compute=_chi2_p_value,
        written=p_value,
        report_written=p_value,
        page_rank=1,
    ),
    Statistic(
        "log_likelihood",
        "Log-likelihood (ℓ)",
        "the natural log of how probable the data are if this line is true. Greater is better.",
        "Log-likelihood (ℓ)",
        applies=lambda _: True,
        report_written=score_text,
        page_rank=3,
    ),
    Statistic(
        "log_evidence",
        "Log evidence",
        "the log probability of the data, averaged over the prior.",
        "Log evidence",
        report_written=score_text,
        page_rank=2,
    ),
    Statistic(
        "k",
        "Estimated parameters (k)",
        "the curve’s parameters, and any of the noise’s that were estimated.",
        "Estimated parameters (k)",
        written=str,
        report_written=str,
    ),
    Statistic(
        "aic",
        "Akaike’s criterion (AIC)",
        "−2ℓ + 2k, with k = {fit.k} estimated numbers. Smaller is better.",
        "Akaike criterion (AIC)",
        applies=_unpenalised,
        report_written=score_text,
        page_rank=3,
    ),
    Statistic("aicc", "Corrected AIC (AICc)", "AIC, corrected for a small sample.", applies=_unpenalised),
    Statistic(
        "bic",
        "Bayesian criterion (BIC)",
        "−2ℓ + k·log n. Smaller is better.",
        "Bayesian criterion (BIC)",
        applies=_unpenalised,
        report_written=score_text,
        page_rank=3,
    ),
)
_OF_LIKELIHOOD = ("log_likelihood", "k", "aic", "aicc", "bic")
STATISTICS = {one.key: one for one in _TABLE}


def statistic_values(analysis: Analysis, fit: Fit) -> dict[str, float | None]:
    """Return every statistic that applies to this fit, by key."""
    return {key: one.value(analysis, fit) for key, one in STATISTICS.items() if one.holds(analysis, fit)}


def report_rows(analysis: Analysis, fit: Fit) -> Iterator[tuple[str, str]]:
    """Yield the labels and values for a report. Of undefined ones, only ℓ and the criteria keep a row."""
    for key, value in statistic_values(analysis, fit).items():
        one = STATISTICS[key]
        if (label := one.report_label) and (value is not None or one.report_written is score_text):
            yield label if isinstance(label, str) else label(fit), one.report_written(value)


def page_rows(analysis: Analysis, fit: Fit) -> list[tuple[str, str, str]]:
    """Return the label, value and meaning of each statistic that the results page shows."""
    ranked = sorted((one for one in _TABLE if one.page_rank), key=lambda one: one.page_rank or 0)
    hidden = _OF_LIKELIHOOD if analysis.document.squares_only else ()
    return [
        one.readout(analysis, fit) for one in ranked if one.key not in hidden and one.holds(analysis, fit)
    ]
