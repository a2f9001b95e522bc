"""The two routes where x has errors, σ grows with the curve, or neighbours share noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.residuals import Residuals
from likeline.reports.teaching.derivation import (
    Derivation,
    DerivationStep,
    derive,
    example_row,
    rest_ignores_the_line,
    routes_part,
    signed,
)
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.errors_in_x import ErrorsInX
from likeline.stats.model.growing_scale import GrowingScale
from likeline.stats.model.model import RHO, SIGMA_POWER
from likeline.stats.model.problem import Problem
from likeline.stats.model.registry import problem_type
from likeline.stats.model.shared_noise import SharedNoise
from likeline.text.numbers import likelihood, number

_T = r"^{\mathsf{T}}"
_LOSS = r"\textcolor{LOSS}"


@dataclass(frozen=True, eq=False)
class _WorkedPoint:
    """The numbers of one row, and the totals, under the curve that is being looked at."""

    fit: Fit
    row: str
    terms: Residuals
    scale: float
    squares: float
    level: float

    @property
    def density(self) -> str:
        assert self.terms.log_density is not None
        return likelihood(float(self.terms.log_density[0]))

    @property
    def unit(self) -> float:
        assert self.terms.scale is not None
        return float(self.terms.scale[0])


def _example(analysis: Analysis, row: int | None) -> _WorkedPoint | None:
    fit, scores, scale = analysis.fit, analysis.subject_scores, analysis.subject_scale
    if fit is None or scores is None or scores[1] is None or not scale:
        return None
    if row is None and fit.model.nuisance_named(RHO) and fit.n > 1:
        row = int(analysis.points.rows[1])  # the first point has no neighbour to show
    point = analysis.point(example_row(analysis, row))
    terms = residuals.of_point(analysis, point)
    if terms is None or terms.log_density is None:
        return None
    return _WorkedPoint(
        fit, f"row {analysis.document.table.line_of(point.row)}", terms, scale, scores[0], scores[1]
    )


def _least(analysis: Analysis, name: str) -> str:
    return f"least {name} = {number(sweeps.least_sse(fit))}" if (fit := analysis.shown_fit) else ""


def _errors_in_x(analysis: Analysis, usual: Derivation, one: _WorkedPoint | None) -> Derivation:
    place = misses = square = total = ""
    if one and (leaning := one.terms.leaning):
        terms, nearest = one.terms, float(leaning.nearest[0])
        across = (float(terms.across[0]) - nearest) * one.scale / (float(leaning.x_scale[0]) or math.inf)
        up = float(terms.y[0] - terms.centre[0]) * one.scale / float(leaning.y_scale[0])
        place = f"{one.row}: ξ = {number(nearest, 3)}, p = {one.density}"
        misses = f"{one.row}: u = {number(across, 3)}, v = {number(up, 3)}"
        square = f"{signed(across, 3)}² + {signed(up, 3)}² = {number(float(terms.square[0]), 3)}"
        total = f"χ² = {number(one.squares)}"
    rescaled = analysis.cache.model.scale != 1
    level = r"\sum_i\frac{v_i}{\sigma_{y,i}}\frac{\partial f(\xi_i)}{\partial\beta}=0"
    straight = analysis.template is None or analysis.template.curve.straight
    return Derivation(
        "Assume: each point was truly on the curve, at an unknown ξ, and both x and y have Gaussian errors.",
        "Assume nothing about the noise. Just price each point’s distance from the curve, in its error bars.",
        (
            DerivationStep(
                "Each point has a density in x and y",
                r"p_i=\frac{\exp\left(-\frac{1}{2}(u_i^2+v_i^2)\right)}{2\pi\,\sigma_{x,i}\,\sigma_{y,i}}",
                "bells",
                place,
            ),
            usual.likelihood[1],
            replace(usual.likelihood[2], latex=r"\ell=\mathrm{constant}-\frac{1}{2}\sum_i(u_i^2+v_i^2)"),
            DerivationStep(
                "The likeliest ξ is the nearest",
                rf"{_LOSS}{{\chi^2}}=\sum_i\min_{{\xi_i}}\,(u_i^2+v_i^2)",
                "squares",
                total,
            ),
            rest_ignores_the_line(
                rf"{_LOSS}{{\chi^2}}",
                f"Both bars are multiplied by {number(one.scale, 3)}." if one and rescaled else "",
            ),
            DerivationStep("At the top, ℓ is level", level, "fit"),
        ),
        (
            DerivationStep(
                "Measure each miss both ways",
                r"u_i=\frac{x_i-\xi_i}{\sigma_{x,i}},\;v_i=\frac{y_i-f(\xi_i)}{\sigma_{y,i}}",
                "residuals",
                misses,
            ),
            DerivationStep("Square the distance", r"d_i^2=u_i^2+v_i^2", "squares", square),
            DerivationStep(
                "Slide to the nearest place",
                r"d_i^2=\frac{(y_i-f(x_i))^2}{\sigma_{y,i}^2+\beta_1^2\,\sigma_{x,i}^2}"
                if straight
                else r"u_i\,\sigma_{y,i}+v_i\,f'(\xi_i)\,\sigma_{x,i}=0",
                "residuals",
                "A steep curve needs x’s bar.",
            ),
            DerivationStep("Add the squares up", rf"J={_LOSS}{{\chi^2}}=\sum_i d_i^2", "squares", total),
            replace(usual.loss[4], numbers=_least(analysis, "χ²")),
            DerivationStep("At the bottom, J is level", level, "fit"),
        ),
        DerivationStep(
            "Both routes reach one equation",
            level,
            "fit",
            "The weights depend on the slope, so the steps are repeated until they settle.",
        ),
    )


def _growing_scale(analysis: Analysis, usual: Derivation, one: _WorkedPoint | None) -> Derivation:
    own = parts = found = ""
    if one:
        power = number(one.fit.assumed[SIGMA_POWER], 3, trim=True)
        own = f"{one.row}: σᵢ = {number(one.unit, 3)}, p = {one.density}"
        parts = f"σ = {number(one.scale, 3)}, P = {power}"
        found = "P is found along with β." if one.fit.nuisance else "No formula gives it, so a solver does."
    return Derivation(
        "Assume: each y is the curve plus independent Gaussian noise that grows with the curve. x is exact.",
        usual.loss_assumes,
        (
            DerivationStep(
                "Each point has a bell of its own width",
                r"p_i=\frac{1}{\sqrt{2\pi}\,\sigma_i}\exp\left(-\frac{r_i^2}{2\sigma_i^2}\right)",
                "bells",
                own,
            ),
            usual.likelihood[1],
            replace(
                usual.likelihood[2], latex=r"\ell=c-\sum_i\left[\frac{r_i^2}{2\sigma_i^2}+\log\sigma_i\right]"
            ),
            DerivationStep("The widths follow the curve", r"\sigma_i=\sigma\,|f(x_i)|^P", "bells", parts),
            DerivationStep(
                "So neither part ignores the line",
                r"\mathrm{loss}=\sum_i\left[\frac{r_i^2}{2\sigma^2|f_i|^{2P}}+P\log|f_i|\right]",
                "squares",
                "It is not the SSE.",
            ),
            DerivationStep("Climb to the top", r"\hat\beta=\arg\max_\beta\,\ell", "fit", found),
        ),
        usual.loss,
        routes_part(
            "A miss costs more where the curve is low, and the log charges for raising it to hide misses."
        ),
    )


def _shared_noise(analysis: Analysis, usual: Derivation, one: _WorkedPoint | None) -> Derivation:
    density = miss = news = square = total = given = ""
    name = sweeps.sse_name(analysis)
    if one:
        terms = one.terms
        residual, new = float(terms.residual[0]), float(terms.y[0] - terms.centre[0])
        density = f"{one.row}: e = {number(new, 3)}, p = {one.density}"
        miss = f"{one.row}: r = {number(residual, 3)}"
        news = f"{number(residual, 2)} − {signed(residual - new, 2)} = {number(new, 2)}"
        square = f"{one.row}: {number(float(terms.square[0]), 3)}"
        total = f"S = {number(one.squares)}"
        given = f"{total}, σ = {number(one.scale, 3)}, ρ = {number(one.fit.assumed[RHO], 3)}"
    linear = analysis.template is None or analysis.template.curve.linear
    slopes = "X" if linear else "D"
    level = rf"{slopes}{_T}C^{{-1}}r=0"
    return Derivation(
        "Assume: each y is the curve plus Gaussian noise, of which a share a is carried over from the "
        "point before: ρ for each step of x between them. x is exact.",
        "Pick a price for missing: the square of what is new in each residual"
        + ", in units of its error bar" * (analysis.points.data.y_error is not None)
        + ".",
        (
            DerivationStep(
                "Each point has a density, given the last",
                r"p_i=\frac{\exp\left(-e_i^2/2\sigma^2(1-a_i^2)\right)}{\sqrt{2\pi\sigma^2(1-a_i^2)}}",
                "bells",
                density,
            ),
            replace(usual.likelihood[1], title="Each given the last, so multiply"),
            replace(usual.likelihood[2], latex=r"\ell=\sum_i\log p_i"),
            DerivationStep(
                "A sum of squares appears",
                rf"\ell=-\frac{{{_LOSS}{{S}}}}{{2\sigma^2}}+c(\sigma,\rho)",
                "squares",
                given,
            ),
            rest_ignores_the_line(rf"{_LOSS}{{S}}", "…at any one ρ."),
            DerivationStep("At the top, ℓ is level", level, "fit", "C holds the correlations."),
        ),
        (
            replace(usual.loss[0], numbers=miss),
            DerivationStep("Take off the neighbour’s share", r"e_i=r_i-a_i\,r_{i-1}", "residuals", news),
            DerivationStep("Square it, and weigh it", r"e_i^2/(1-a_i^2)", "squares", square),
            DerivationStep("Add the squares up", rf"J={_LOSS}{{S}}=r{_T}C^{{-1}}r", "squares", total),
            replace(usual.loss[4], numbers=_least(analysis, "S" if name == "GLS sum" else name)),
            DerivationStep("At the bottom, J is level", level, "fit"),
        ),
        DerivationStep(
            "Both routes end at generalised least squares",
            rf"\hat\beta=(X{_T}C^{{-1}}X)^{{-1}}X{_T}C^{{-1}}y" if linear else level,
            "fit",
            "Only the likelihood can choose ρ." * (analysis.cache.model.nuisance_value(RHO) is None),
        ),
    )


_DERIVATIONS: dict[type[Problem], Callable[[Analysis, Derivation, _WorkedPoint | None], Derivation]] = {
    ErrorsInX: _errors_in_x,
    GrowingScale: _growing_scale,
    SharedNoise: _shared_noise,
}


def derive_for_problem(analysis: Analysis, row: int | None = None) -> Derivation:
    """Return the derivation of the document's own likelihood. `row` is the point to use as the example."""
    usual, kind = derive(analysis, row), problem_type(analysis.points.data, analysis.cache.model)
    if kind not in _DERIVATIONS or not analysis.noise.quadratic:
        return usual
    return _DERIVATIONS[kind](analysis, usual, _example(analysis, row))
