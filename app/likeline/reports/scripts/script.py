"""Short Python and R scripts that repeat a fit with the usual libraries."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from likeline import __version__
from likeline.analysis.analysis import Analysis
from likeline.reports.content import summarise
from likeline.reports.points_csv import CELLS_A_PIECE, csv_lines, number_cells
from likeline.reports.scripts import snippets
from likeline.reports.scripts.after_fit import write_after_fit
from likeline.reports.scripts.assumptions import fit_writer
from likeline.reports.scripts.columns import script_columns
from likeline.reports.scripts.figure import write_figure
from likeline.reports.scripts.writer import Writer
from likeline.stats.base.dataset import Array
from likeline.stats.expression.printer import Language
from likeline.text.escaping import comment, string_literal

MOST_INLINE_VALUES = 600
DATA_NAME = "likeline-data.csv"


@dataclass(frozen=True, eq=False)
class Script:
    text: str  # to be saved as UTF-8
    data: Iterator[bytes] | None  # pieces of the CSV to save beside it, if it needs one


def python_script(analysis: Analysis, data_name: str = DATA_NAME) -> Script:
    """For an analysis that has a fit. Large data is read from the file `data_name` beside the script."""
    return _script(analysis, "python", data_name)


def r_script(analysis: Analysis, data_name: str = DATA_NAME) -> Script:
    """As `python_script`."""
    return _script(analysis, "r", data_name)


def _script(analysis: Analysis, language: Language, data_name: str) -> Script:
    fit = analysis.fit
    assert fit is not None
    out, columns = Writer(language), script_columns(analysis.points, language)
    x_names, values = columns.x_names, columns.values
    inline = fit.n * len(values) <= MOST_INLINE_VALUES
    for name, meaning in columns.meanings.items():
        out.remark(f"{name}: {meaning}")
        if inline:
            out.assign(name, out.vector(values[name]))
    if not inline:
        out.add(snippets.READ, names=", ".join(values), file=string_literal(data_name))
    for name, formula in columns.formulas.items():
        out.assign(name, formula)
    _prepare(out, analysis, columns.transformed)
    out.paragraph()
    fitter = fit_writer(out, fit, x_names)
    has_errors = fitter.write()
    write_after_fit(out, analysis, fitter.estimates, has_errors)
    out.paragraph()
    write_figure(out, analysis, data_name.removesuffix("-data.csv") + "-figure.png")
    body = "\n".join(out.lines).rstrip()
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|#.*', "", body)  # without the user's own words
    imports = [line for sign, line in snippets.IMPORTS.items() if out.python and sign in code]
    parts = ["\n".join([*_preface(analysis), _needs(code, language)]), "\n".join(imports), body]
    return Script("\n\n".join(filter(None, parts)) + "\n", None if inline else _csv(values))


def _needs(code: str, language: Language) -> str:
    """Return the comment that says how to install what the script uses."""
    names = [name for sign, name in snippets.PACKAGES[language].items() if sign in code]
    if language == "python":
        return comment(f"It needs: pip install {' '.join(names)}")
    install = f"install.packages(c({', '.join(map(string_literal, names))}))"
    return comment(f"It needs: {install if names else 'only R itself'}")


def _preface(analysis: Analysis) -> Iterator[str]:
    summary = summarise(analysis)
    # The first two lines hold none of the user's text, which could name an encoding there.
    yield from map(comment, [f"This script repeats a fit made in Likeline {__version__}.", ""])
    model = "; ".join(f"{label}: {text}" for label, text in summary.model)
    yield from map(comment, [summary.title, summary.equation, model, *summary.rows, *summary.notes])
    for label, *scores in summary.pins.rows[1:] if summary.pins else ():
        yield comment(f"Pinned, and not repeated here: {label} (log-likelihood {scores[1]})")


def _prepare(out: Writer, analysis: Analysis, x_names: list[str]) -> None:
    """Add the lines that give each point its `y_error`, and then transform x and y."""
    variables = analysis.document.variables
    if variables.errors is None:
        if not analysis.noise.discrete:
            out.assign("y_error", f"{out.code(snippets.ONES)}  # no error bars or weights")
    elif variables.errors_are == "weights":
        out.assign("y_error", "weight**-0.5")
    elif variables.y_transform == "none":
        out.assign("y_error", "error")
    else:
        out.assign("y_error", f"error {snippets.TRANSFORMS[variables.y_transform][1]}")
    if variables.x_errors is not None and variables.x_transform != "none":
        out.assign("x_error", f"x_error {snippets.TRANSFORMS[variables.x_transform][1].replace('y', 'x')}")
    if variables.trials is not None:
        out.assign("y", "y / trials  # the proportion of successes")
    for name, transform in [
        *((name, variables.x_transform) for name in x_names),
        ("y", variables.y_transform),
    ]:
        if transform != "none":
            out.assign(name, out.code(snippets.TRANSFORMS[transform][0], v=name))


def _csv(values: dict[str, Array]) -> Iterator[bytes]:
    yield csv_lines([[name] for name in values])
    step = max(CELLS_A_PIECE // len(values), 1)
    for start in range(0, len(values["y"]), step):
        yield csv_lines([number_cells(column[start : start + step]) for column in values.values()])
