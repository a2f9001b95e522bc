"""The two routes to the best line, step by step, with the current numbers."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from likeline.analysis import residuals, sweeps
from likeline.analysis.analysis import Analysis
from likeline.stats.base.dataset import Array
from likeline.stats.curves.linear import BoundLinear
from likeline.stats.noise.links import IDENTITY
from likeline.text.numbers import likelihood, number

# What a step is talking about, for the plots to show.
Topic = Literal["", "residuals", "squares", "bells", "densities", "fit", "means"]

_T = r"^{\mathsf{T}}"
_SHOWN_ROWS = 3
_ROUNDING = 1e-12


@dataclass(frozen=True)
class DerivationStep:
    title: str
    latex: str
    topic: Topic
    numbers: str = ""


@dataclass(frozen=True)
class Derivation:
    likelihood_assumes: str
    loss_assumes: str
    likelihood: tuple[DerivationStep, ...]
    loss: tuple[DerivationStep, ...]
    ending: DerivationStep


@dataclass(frozen=True)
class _Facts:
    """The current line's numbers as text; blank where there is no line."""

    residual: str = ""
    square: str = ""
    density: str = ""
    sse: str = ""
    mse: str = ""
    level: float | None = None
    loss_sse: str = ""


def example_row(analysis: Analysis, row: int | None) -> int:
    """The one asked for, or else an early one that the line does not happen to pass through."""
    points, subject = analysis.points, analysis.subject
    if subject is None or (row is not None and points.index_of(row) is not None):
        return row or 0
    y = points.data.y[:20]
    misses = np.abs(y - subject(tuple(x[:20] for x in points.data.x))) > _ROUNDING * np.abs(y)
    return int(points.rows[np.argmax(misses)])


def _miss(y: float, mean: float) -> float:
    return 0.0 if abs(y - mean) <= _ROUNDING * abs(y) else y - mean


def _facts(analysis: Analysis, row: int | None) -> _Facts:
    """Each route speaks of its own best line, or both of my line."""
    fit, scores = analysis.fit, analysis.subject_scores
    if fit is None or scores is None or not fit.n:
        return _Facts()
    point = analysis.point(example_row(analysis, row))
    one, (sse, level) = residuals.of_point(analysis, point), scores
    assert one is not None
    which, mean, least = f"row {analysis.document.table.line_of(point.row)}", float(one.mean[0]), sse
    density = (
        ""
        if one.log_density is None
        else f"{which}: r = {number(_miss(point.y, mean), 3)}, p = {likelihood(float(one.log_density[0]))}"
    )
    if analysis.my_line is None and fit.least_squares:
        mean, least = (
            float(fit.least_squares(tuple(np.array([x]) for x in point.x))[0]),
            sweeps.least_sse(fit) or 0.0,
        )
    miss, bar = _miss(point.y, mean), point.y_error or 1.0
    base = f"({number(miss, 3)} / {number(bar, 3)})" if point.y_error else signed(miss, 3)
    return _Facts(
        residual=f"{which}: {number(point.y)} − {signed(mean)} = {number(miss, 3)}",
        square=f"{which}: {base}² = {number((miss / bar) ** 2, 3)}",
        density=density,
        sse=number(sse),
        loss_sse=number(least),
        mse=f"{number(least)} / {fit.n:,} = {number(least / fit.n)}",
        level=level,
    )


def signed(value: float, digits: int = 4) -> str:
    text = number(value, digits)
    return f"({text})" if value < 0 or "×" in text else text


def rest_ignores_the_line(loss: str, numbers: str = "") -> DerivationStep:
    """Return the step at which the greatest ℓ becomes the least of this loss, which is given in LaTeX."""
    latex = rf"\max_\beta\,\ell\;\Leftrightarrow\;\min_\beta\,{loss}"
    return DerivationStep("The rest ignores the line", latex, "squares", numbers)


def routes_part(why: str) -> DerivationStep:
    """Return the ending of a derivation whose two routes give different curves."""
    latex = r"\hat\beta_{\mathrm{likelihood}}\neq\hat\beta_{\mathrm{squares}}"
    return DerivationStep("Here the routes part", latex, "fit", why)


def derive(analysis: Analysis, row: int | None = None) -> Derivation:
    """`row` is the point to use as the example."""
    noise, facts = analysis.noise, _facts(analysis, row)
    template, prior = analysis.template, analysis.cache.model.prior
    linear = template is None or template.curve.linear
    weighted = analysis.points.data.y_error is not None
    assumes = noise.story.assumption
    if weighted:
        assumes = f"Each y is the curve plus independent {noise.title} noise, scaled by its own error bar."
    steps = [
        *_shared_steps(analysis, facts),
        *(_gaussian_steps if noise.quadratic else _other_steps)(analysis, facts, linear),
    ]
    if prior:
        steps[-1] = DerivationStep(
            "Add the log of the prior: it is a penalty",
            rf"\log p(\beta)=\mathrm{{const}}{prior.log_prior_latex}",
            "fit",
            prior.title,
        )
    return Derivation(
        f"Assume: {assumes[0].lower()}{assumes[1:]} x is exact.",
        "Assume nothing about the noise. Just pick a price for missing: the square"
        + ", in units of each error bar" * weighted
        + ".",
        tuple(steps),
        _loss_steps(analysis, facts, linear, weighted),
        _ending(analysis, linear, weighted),
    )


def _shared_steps(analysis: Analysis, facts: _Facts) -> list[DerivationStep]:
    noise, count = analysis.noise, len(analysis.points.data)
    density, log_density = noise.story.density_latex, noise.story.log_density_latex
    if analysis.points.data.y_error is not None:
        density, log_density = (_own_scale(latex, noise.scale_symbol) for latex in (density, log_density))
    known = facts.level is not None
    return [
        DerivationStep(
            f"Each point has a {'probability' if noise.discrete else 'density'}",
            f"p_i={density}",
            "bells",
            facts.density,
        ),
        DerivationStep(
            "Independent, so multiply",
            r"L=p_1\,p_2\cdots p_n",
            "densities",
            f"{count:,} factors: L = {likelihood(facts.level)}" * known,
        ),
        DerivationStep(
            "A log turns it into a sum",
            rf"\ell=\sum_i\left[{log_density}\right]",
            "densities",
            f"ℓ = log L = {number(facts.level)}" * known,
        ),
    ]


def _own_scale(latex: str, symbol: str) -> str:
    """The formula with a scale for each point."""
    return (
        latex.replace(r"\sigma", r"\sigma_i")
        if symbol == "σ"
        else re.sub(rf"(?<![a-zA-Z]){symbol}(?![a-zA-Z])", f"{symbol}_i", latex)
    )


def _gaussian_steps(analysis: Analysis, facts: _Facts, linear: bool) -> list[DerivationStep]:
    gradient = rf"X{_T}{{}}(y-X\beta)" if linear else rf"D{_T}{{}}\,r"
    scale, known = analysis.subject_scale, facts.level is not None
    if analysis.points.data.y_error is not None:
        rescaled = analysis.cache.model.scale != 1
        return [
            DerivationStep(
                "χ² appears",
                r"\chi^2=\sum_i\frac{r_i^2}{\sigma_i^2}",
                "squares",
                f"χ² = {facts.sse}" * known,
            ),
            DerivationStep(
                "The rest ignores the line",
                r"\ell=\mathrm{constant}-\frac{\chi^2}{2" + "c^2" * rescaled + "}",
                "squares",
                f"Every σᵢ is multiplied by c = {number(scale, 3)}."
                if rescaled and known
                else "The greatest ℓ is the least χ².",
            ),
            DerivationStep(
                "At the top, ℓ is level",
                rf"\frac{{\partial\ell}}{{\partial\beta}}={gradient.replace('{}', 'W')}=0",
                "fit",
                "W holds the weights 1/σᵢ².",
            ),
        ]
    return [
        DerivationStep(
            "SSE appears",
            r"\ell=-\frac{\textcolor{LOSS}{\mathrm{SSE}}}{2\sigma^2}-\frac{n}{2}\log(2\pi\sigma^2)",
            "squares",
            f"SSE = {facts.sse}, σ = {number(scale)}" * known,
        ),
        rest_ignores_the_line(r"\textcolor{LOSS}{\mathrm{SSE}}", "…whatever σ is."),
        DerivationStep(
            "At the top, ℓ is level",
            rf"\frac{{\partial\ell}}{{\partial\beta}}=\frac{{{gradient.replace('{}', '')}}}{{\sigma^2}}=0",
            "fit",
            "X has a row for each point." if linear else "D holds each ∂fᵢ/∂β.",
        ),
    ]


def _other_steps(analysis: Analysis, facts: _Facts, linear: bool) -> list[DerivationStep]:
    noise = analysis.noise
    return [
        DerivationStep(
            f"A loss appears: {noise.loss_name}",
            rf"\mathrm{{loss}}={noise.story.loss_latex}",
            "squares",
            "It is not the SSE.",
        ),
        rest_ignores_the_line(r"\mathrm{loss}"),
        DerivationStep(
            "Climb to the top",
            r"\hat\beta=\arg\max_\beta\,\ell",
            "fit",
            "No formula gives it, so a solver does.",
        ),
    ]


def _loss_steps(
    analysis: Analysis, facts: _Facts, linear: bool, weighted: bool
) -> tuple[DerivationStep, ...]:
    fit, prior = analysis.shown_fit, analysis.cache.model.prior
    name, symbol = ("χ²", r"\chi^2") if weighted else ("SSE", r"\mathrm{SSE}")
    matrix, weight = ("W", "w_i\\,") if weighted else ("", "")
    least = f"least {name} = {number(sweeps.least_sse(fit))}" if fit else ""
    if fit and fit.best.link is not IDENTITY:
        least += ", with no link"
    total = rf"J=\textcolor{{LOSS}}{{{symbol}}}=" + (
        rf"(y-X\beta){_T}{matrix}(y-X\beta)" if linear else rf"\sum_i {weight}r_i^2"
    )
    gradient = (
        rf"X{_T}{matrix}(y-X\beta)"
        if linear
        else rf"\sum_i {weight}r_i\frac{{\partial f_i}}{{\partial\beta}}"
    )
    last = DerivationStep(
        "At the bottom, J is level", rf"\frac{{\partial J}}{{\partial\beta}}=-2{gradient}=0", "fit"
    )
    if prior:
        last = DerivationStep(
            "Add a price for large coefficients", rf"\mathrm{{penalty}}={prior.penalty_latex}", "fit"
        )
    return (
        DerivationStep("Measure each miss", r"r_i=y_i-f(x_i)", "residuals", facts.residual),
        DerivationStep("Square it, in error bars", r"w_i\,r_i^2=(r_i/\sigma_i)^2", "squares", facts.square)
        if weighted
        else DerivationStep("Square it", r"r_i^2", "squares", facts.square),
        DerivationStep(
            "Add the squares up", total, "squares", f"{name} = {facts.loss_sse}" * bool(facts.loss_sse)
        ),
        DerivationStep(
            "Averaging changes nothing", rf"\mathrm{{MSE}}=\frac{{{symbol}}}{{n}}", "squares", facts.mse
        ),
        DerivationStep("Look for the least", r"\hat\beta=\arg\min_\beta\,J", "fit", least),
        last,
    )


def _ending(analysis: Analysis, linear: bool, weighted: bool) -> DerivationStep:
    noise, prior = analysis.noise, analysis.cache.model.prior
    if prior and noise.quadratic:
        return DerivationStep(
            "With weighted squares, a penalty is a prior"
            if weighted
            else "The routes meet again: a penalty is a prior",
            r"\max_\beta\,(\ell+\log p(\beta))\;\Leftrightarrow\;\min_\beta\,"
            r"(\mathrm{loss}+\mathrm{penalty})",
            "fit",
        )
    if not noise.quadratic:
        return routes_part(noise.story.moral)
    if not linear:
        return DerivationStep(
            "Both routes reach one equation",
            r"\sum_i " + "w_i" * weighted + r"\,r_i\frac{\partial f_i}{\partial\beta}=0",
            "fit",
            "It holds for any curve f, though only a line or a polynomial has a formula for it.",
        )
    if weighted:
        return DerivationStep(
            "Both routes end at the same weighted line", rf"\hat\beta=(X{_T}WX)^{{-1}}X{_T}Wy", "fit"
        )
    return DerivationStep("Both routes end at the same line", rf"\hat\beta=(X{_T}X)^{{-1}}X{_T}y", "fit")


def matrices(analysis: Analysis) -> list[tuple[str, Array]]:
    """The first rows of X, then XᵀX, Xᵀy and β̂ from cached sums, where the formula applies."""
    fit = analysis.shown_fit
    if (
        fit is None
        or not fit.closed_form
        or fit.penalised
        or not isinstance(fit.curve, BoundLinear)
        or fit.best.link is not IDENTITY
    ):
        return []
    sums, weights = fit.weighted, "" if fit.data.y_error is None else "W"
    with np.errstate(all="ignore"):
        root = sums.factor @ fit.curve.inverse_map
        design = fit.curve.raw_design(tuple(values[: _SHOWN_ROWS + 1] for values in fit.data.x))
        return [
            ("X", design),
            (f"Xᵀ{weights}X", root.T @ root),
            (f"Xᵀ{weights}y", (root.T @ (sums.factor @ sums.origin + sums.target))[:, None]),
            ("estimates", fit.parameters[:, None]),
        ]
