"""The least-squares line derived with sums and no matrices, with the current numbers."""

from dataclasses import replace

import numpy as np

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.reports.teaching.derivation import Derivation, DerivationStep, signed
from likeline.stats.inference.anova import LineSums, line_sums
from likeline.text.numbers import number

_ROUNDING = 1e-9


def sums_for(analysis: Analysis) -> LineSums | None:
    """Return the line's sums, if the fit is one that they derive."""
    fit = analysis.fit
    return line_sums(fit) if fit and fit.is_least_squares and not fit.penalised else None


def _pulls(analysis: Analysis, sums: LineSums) -> tuple[str, str]:
    """Return Σr and Σ(x − x̄)r as text, for my line or else the best one; blank if neither is shown."""
    line, fit = analysis.subject, analysis.fit
    if line is None or fit is None:
        return "", ""
    lift = fit.moments.weight * (sums.y_mean - float(line((np.array([sums.x_mean]),))[0]))
    twist = sums.sxy - float(line.parameters[1]) * sums.sxx
    sizes = (fit.moments.weight * fit.moments.squares) ** 0.5, (sums.sxx * sums.syy) ** 0.5
    first, second = (
        "Here the sum is 0."
        if abs(value) <= _ROUNDING * size or not analysis.my_line
        else f"My sum is {number(value, 3)}."
        for value, size in zip((lift, twist), sizes, strict=True)
    )
    return first, second


def with_sums(derivation: Derivation, analysis: Analysis, sums: LineSums) -> Derivation:
    """Return the derivation with every step that uses matrices written in sums instead."""
    weighted, shown = analysis.points.data.y_error is not None, analysis.shown_fit is not None
    w, name = r"w_i\," * weighted, sweeps.sse_name(analysis).removeprefix("weighted ")
    symbol = r"\textcolor{LOSS}{" + (r"\chi^2" if name == "χ²" else r"\mathrm{SSE}") + "}"
    lift, twist = _pulls(analysis, sums)
    loss = (
        replace(derivation.loss[0], latex=r"r_i=y_i-(a+b\,x_i)"),
        DerivationStep(
            "Add up the squares", rf"{symbol}=\sum {w}r_i^2", "squares", derivation.loss[2].numbers
        ),
        DerivationStep(
            "At its least, it is level in a",
            rf"\frac{{\partial\,{symbol}}}{{\partial a}}=-2\sum {w}r_i=0",
            "residuals",
            lift,
        ),
        DerivationStep(
            f"So it meets the {'weighted ' * weighted}means",
            r"a=\bar y-b\,\bar x",
            "means",
            f"({number(sums.x_mean, 3)}, {number(sums.y_mean, 3)})",
        ),
        DerivationStep("Turning there, it is level in b", rf"\sum {w}(x_i-\bar x)\,r_i=0", "means", twist),
        DerivationStep(
            "Put in the misses, and expand",
            r"S_{xy}-b\,S_{xx}=0",
            "means",
            f"Sxy {number(sums.sxy, 3)}, Sxx {number(sums.sxx, 3)}" * shown,
        ),
    )
    top = DerivationStep(
        "At the top, ℓ is level", rf"\sum {w}r_i=\sum {w}x_i\,r_i=0", "fit", "…in a, and in b."
    )
    worked = (
        f"b = {number(sums.sxy)} / {number(sums.sxx)} = {number(sums.slope)}\n"
        f"a = {number(sums.y_mean)} − {signed(sums.slope)} × {signed(sums.x_mean)} = {number(sums.intercept)}"
    )
    ending = DerivationStep(
        "The least-squares line" if analysis.document.squares_only else derivation.ending.title,
        r"b=\frac{S_{xy}}{S_{xx}}="
        rf"\frac{{\sum {w}(x_i-\bar x)(y_i-\bar y)}}{{\sum {w}(x_i-\bar x)^2}}",
        "fit",
        worked * shown,
    )
    weights = " Each weight w is 1/σ², for that point’s σ." * weighted
    return replace(
        derivation,
        loss_assumes=f"Seek the line y = a + bx whose squared misses add up to the least.{weights}",
        likelihood=(*derivation.likelihood[:-1], top),
        loss=loss,
        ending=ending,
    )


def without_likelihood(derivation: Derivation) -> Derivation:
    """Return the derivation of any curve, worded for a class that has met only least squares."""
    return replace(
        derivation,
        loss_assumes="Seek the curve whose squared misses add up to the least.",
        ending=replace(derivation.ending, title="The least-squares fit"),
    )
