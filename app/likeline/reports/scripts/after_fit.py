"""The part of a script that works out derived quantities, and x from y."""

import numpy as np

from likeline.analysis import derived, unknowns
from likeline.analysis.analysis import Analysis
from likeline.reports.after_fit import unknown_name
from likeline.reports.scripts.snippets import Code
from likeline.reports.scripts.writer import Writer
from likeline.stats.expression.printer import as_source
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.derived import define, parameter_values
from likeline.text.escaping import string_literal

_DELTA = Code(
    """def delta_errors(function):
    # The delta method: how far each result moves along each independent direction of the covariance.
    sizes = np.sqrt(np.diag(cov))
    moves = 1e-4 * (sizes[:, None] * np.linalg.cholesky(cov / np.outer(sizes, sizes))).T
    return np.linalg.norm([function(p + move) - function(p - move) for move in moves], axis=0) / 2e-4
""",
    """delta_errors <- function(f) {
  # The delta method: how far each result moves along each independent direction of the covariance.
  moves <- 1e-4 * sqrt(diag(cov)) * t(chol(cov2cor(cov)))
  sqrt(rowSums(matrix(apply(moves, 2, function(move) f(p + move) - f(p - move)), ncol = length(p))^2)) / 2e-4
}""",
)
_DERIVED = Code(
    "def derive(p):\n    b = §estimates\n    return np.array([\n§lines\n    ])\n\nderived = derive(p)",
    "derive <- function(p) {\n  b <- §estimates\n  c(\n§lines\n  )\n}\nderived <- derive(p)",
)
_INVERSE = Code(
    """def slope_at(at):
    left, right = at - nudge, at + nudge
    return (curve_at(p, right§group) - curve_at(p, left§group)) / (right - left)

for _ in range(20):  # Newton's method
    unknown = unknown - (curve_at(p, unknown§group) - readings) / slope_at(unknown)""",
    """slope_at <- function(at, left = at - nudge, right = at + nudge)
  (curve_at(p, right§group) - curve_at(p, left§group)) / (right - left)
for (round in 1:20) {  # Newton's method
  unknown <- unknown - (curve_at(p, unknown§group) - readings) / slope_at(unknown)
}""",
)
_INVERSE_ERRORS = Code(
    "curve_errors = delta_errors(lambda p: curve_at(p, unknown§group))\n"
    "unknown_errors = np.sqrt(reading_sd**2 / repeats + curve_errors**2) / abs(slope_at(unknown))",
    "curve_errors <- delta_errors(function(p) curve_at(p, unknown§group))\n"
    "unknown_errors <- sqrt(reading_sd^2 / repeats + curve_errors^2) / abs(slope_at(unknown))",
)
_RESIDUAL_SD = Code(
    "np.sqrt(np.sum((y - mean_at(p)) ** 2) / (len(y) - len(p)))",
    "sqrt(sum((y - mean_at(p))^2) / (length(y) - length(p)))",
)
# Each transform undone, and the size of that step's slope, in the x that it gives.
_UNDONE = {
    "log": (Code("np.exp(unknown)", "exp(unknown)"), "unknown"),
    "log10": (Code("10**unknown", "10^unknown"), "unknown * 2.302585092994046"),
    "sqrt": (Code("unknown**2", "unknown^2"), "2 * unknown**0.5"),
    "square": (Code("unknown**0.5", "unknown^0.5"), "0.5 / unknown"),
    "reciprocal": (Code("1 / unknown", "1 / unknown"), "unknown**2"),
}
_PRINT = Code(
    'for row in zip([§names], §columns):\n    print(*row, sep="\\t")',
    "print(data.frame(name = c(§names), §columns), digits = 10)",
)


def write_after_fit(out: Writer, analysis: Analysis, estimates: str, has_errors: bool) -> None:
    """Add the lines for derived quantities and unknowns. `estimates` is the code that gives those from p."""
    fit = analysis.fit
    assert fit is not None
    names = [one.name for one in derived.quantities(analysis) if one.estimate is not None]
    asked = [one for one in unknowns.unknowns(analysis) if one.x is not None]
    if has_errors and (names or asked):
        out.paragraph()
        out.add(_DELTA)
    if names:
        _derived(out, analysis, fit, names, estimates, has_errors)
    if asked:
        _inverse(out, analysis, fit, asked, has_errors)


def _print(out: Writer, names: list[str], values: str, has_errors: bool) -> None:
    columns = f"{values}, {values}_errors" if has_errors else values
    out.add(_PRINT, names=", ".join(map(string_literal, names)), columns=columns)


def _derived(
    out: Writer, analysis: Analysis, fit: Fit, names: list[str], estimates: str, has_errors: bool
) -> None:
    values = parameter_values(fit)
    leaves = {name: f"({value!r})" for name, value in values.items()}
    leaves |= {name: out.item("b", index) for index, name in enumerate(fit.names)}
    trees = {
        one.name: one.tree
        for one in define(derived.definitions(analysis.document), tuple(values), fit.data.groups)
        if one.tree
    }
    indent = " " * (8 if out.python else 4)
    lines = ",\n".join(indent + as_source(trees[name], leaves, out.language) for name in names)
    out.paragraph()
    out.remark("Derived quantities")
    out.add(_DERIVED, estimates=estimates, lines=lines)
    if has_errors:
        out.assign("derived_errors", "delta_errors(derive)")
    _print(out, names, "derived", has_errors)


def _inverse(
    out: Writer, analysis: Analysis, fit: Fit, asked: list[unknowns.Unknown], has_errors: bool
) -> None:
    group, x = "", fit.data.x[0]
    out.paragraph()
    out.remark("x from y. Each reading is an unknown's mean, and its x starts near Likeline's.")
    out.assign("readings", out.vector(one.height for one in asked))
    out.assign("repeats", out.vector(len(one.readings) for one in asked))
    out.assign("unknown", out.vector(float(f"{one.plotted.x:.12g}") for one in asked))
    sizes = [min(float(np.ptp(x)), abs(one.plotted.x or np.inf)) for one in asked]
    out.assign("nudge", out.vector(float(f"{1e-5 * size:.1g}") for size in sizes))
    if fit.data.groups:
        codes = out.vector(fit.data.groups.index(one.group or "") for one in asked)
        out.assign("unknown_group", codes + ".astype(int)" * out.python)
        group = ", unknown_group"
    out.add(_INVERSE, group=group)
    if has_errors:
        plain = fit.uses_t and fit.is_least_squares and fit.data.y_error is None
        out.assign(
            "reading_sd",
            out.code(_RESIDUAL_SD) if plain else out.vector(one.plotted.reading_sd for one in asked),
        )
        out.add(_INVERSE_ERRORS, group=group)
    if undone := _UNDONE.get(analysis.document.variables.x_transform):
        out.assign("unknown", out.code(undone[0]))
        if has_errors:
            out.assign("unknown_errors", f"unknown_errors * {undone[1]}")
    _print(out, [unknown_name(analysis, one) for one in asked], "unknown", has_errors)
