"""What a first course computes from sums: r, the point of means, the slope's t test and the ANOVA table.

All of it comes from the fit's cached QR factor, so it costs the same at any n. Error bars weigh every sum.
"""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.fitting.result import Fit
from likeline.stats.inference.critical import Pivot


@dataclass(frozen=True)
class LineSums:
    """The means, and the sums of squares and products about them."""

    x_mean: float
    y_mean: float
    sxx: float
    sxy: float
    syy: float

    @property
    def slope(self) -> float:
        return self.sxy / self.sxx

    @property
    def intercept(self) -> float:
        return self.y_mean - self.slope * self.x_mean

    @property
    def r(self) -> float | None:
        """Pearson's correlation."""
        if not self.syy > 0:
            return None
        return max(min(self.sxy / math.sqrt(self.sxx) / math.sqrt(self.syy), 1.0), -1.0)


def is_line(fit: Fit) -> bool:
    """Say whether the curve is an intercept and a slope in one x, both free."""
    curve = fit.curve
    return curve.linear and curve.has_intercept and len(fit.names) == 2 and len(fit.data.x) == 1


def line_sums(fit: Fit) -> LineSums | None:
    """Return the sums behind the least-squares line; None for any other curve."""
    root, line = fit.weighted.inverse, fit.least_squares
    if not is_line(fit) or root is None or line is None or fit.problem.generalised_squares:
        return None
    intercept, slope = fit.curve.parameter_map @ root
    size = math.hypot(*slope)
    sxx = 1 / size / size
    x_mean = fit.moments.x_means[0] if fit.data.y_error is None else -float(intercept @ (slope / size)) / size
    return LineSums(x_mean, fit.moments.mean, sxx, float(line.parameters[1]) * sxx, fit.moments.variation)


def point_of_means(fit: Fit) -> tuple[float, float] | None:
    """Return (x̄, ȳ) for one predictor. Weighted means are known only for a line."""
    if sums := line_sums(fit):
        return sums.x_mean, sums.y_mean
    plain = fit.data.y_error is None and len(fit.data.x) == 1 and fit.n
    return (fit.moments.x_means[0], fit.moments.mean) if plain else None


@dataclass(frozen=True)
class Anova:
    """The variation of y about its mean, split into what the curve explains and what it leaves."""

    model_df: int
    residual_df: int
    total: float
    residual: float

    @property
    def explained(self) -> float:
        return max(self.total - self.residual, 0.0)

    @property
    def f(self) -> float | None:
        if not self.residual > 0:
            return None
        return self.explained / self.model_df / (self.residual / self.residual_df)

    @property
    def p_value(self) -> float | None:
        """The chance of a larger F if y does not depend on the predictors."""
        from scipy.special import fdtrc

        return None if self.f is None else float(fdtrc(self.model_df, self.residual_df, self.f))


def anova(fit: Fit) -> Anova | None:
    """Return the table of a linear least-squares fit that has an intercept and estimates σ; else None."""
    if not (fit.closed_form and fit.uses_t and fit.curve.has_intercept) or fit.penalised:
        return None
    if len(fit.names) < 2 or not fit.moments.variation > 0:
        return None
    return Anova(len(fit.names) - 1, fit.residual_df, fit.moments.variation, fit.sse)


@dataclass(frozen=True)
class SlopeTest:
    """The test of a line's slope against zero. With a known σ it has no `df`, and t is a z."""

    slope: float
    std_error: float
    df: int | None

    @property
    def t(self) -> float:
        return self.slope / self.std_error

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return float(Pivot(self.df).p_values(np.array([abs(self.t)]))[0])


def slope_test(fit: Fit) -> SlopeTest | None:
    """Return the test for a least-squares line that has standard errors; else None."""
    if not (is_line(fit) and fit.closed_form) or fit.penalised or fit.std_errors is None:
        return None
    return SlopeTest(
        float(fit.parameters[1]), float(fit.std_errors[1]), fit.residual_df if fit.uses_t else None
    )
