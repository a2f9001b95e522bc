"""The results as a table to paste: cells for a spreadsheet or a word processor, LaTeX, or Markdown."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator
from html import escape

from likeline.analysis.analysis import Analysis
from likeline.analysis.uncertainty import level_text
from likeline.analysis.units import with_unit
from likeline.reports.content import ReportTable
from likeline.reports.results import ResultRow, estimates
from likeline.reports.statistics import STATISTICS
from likeline.stats.expression.printer import symbol
from likeline.text.escaping import latex_text, markdown_text, one_line, sheet_text
from likeline.text.numbers import UNDEFINED, as_latex, digits_to_resolve, interval_text, number, with_error

# The statistics that follow the estimates, where they apply: each one's key, text and LaTeX.
_STATISTICS = (
    ("chi2", "χ²", r"\chi^2"),
    ("chi2_df", "Degrees of freedom", r"\mathrm{dof}"),
    ("chi2_reduced", "Reduced χ²", r"\chi^2/\mathrm{dof}"),
    ("deviance", "Deviance", r"\mathrm{deviance}"),
    ("r2", "R²", "R^2"),
)
_UNIT_SIGNS = {"\u00b5": r"\mu", "\u03bc": r"\mu", "\u03a9": r"\Omega", "\u2126": r"\Omega", "·": r"\cdot"}
_UNIT_PARTS = re.compile(rf"([{''.join(_UNIT_SIGNS)}]|[⁰¹²³⁴-⁹⁻]+|\^-?\d+|\^\([-\d/]+\))")


def _statistics(analysis: Analysis) -> Iterator[tuple[str, str, float, int]]:
    """Yield each statistic's name, its LaTeX, its value, and how many digits that needs."""
    fit = analysis.fit
    assert fit is not None
    for key, name, latex in _STATISTICS:
        if (
            STATISTICS[key].holds(analysis, fit)
            and (value := STATISTICS[key].value(analysis, fit)) is not None
        ):
            digits = min(digits_to_resolve(value, (1 - value) / 10), 10) if key == "r2" else 4
            yield name, latex, value, 15 if isinstance(value, int) else digits
    yield "Points", "n", fit.n, 15


def _name(row: ResultRow) -> str:
    return with_unit(row.name, row.unit) + f" ({row.remark})" * bool(row.remark)


def results_cells(analysis: Analysis, decimal_mark: str) -> ReportTable:
    """Return one number a cell, spelt as a spreadsheet reads it, to the third digit of its error."""

    def cell(value: float | None, digits: int) -> str:
        if value is None or not math.isfinite(value):
            return "unbounded" if value and math.isinf(value) else ""
        rounded = float(f"{value:.{digits}g}")
        return f"{rounded:.{max(digits, 7)}G}".replace(".", decimal_mark)

    def cells(row: ResultRow) -> tuple[str, ...]:
        step = (row.error or 0.0) / 100
        value, low, high = (
            cell(one, digits_to_resolve(one or 0.0, step, 3 if step else 7))
            for one in (row.value, *(row.interval or (None, None)))
        )
        return sheet_text(_name(row)), value, cell(row.error, 3), low, high

    level = level_text(analysis).replace(".", decimal_mark)
    statistics = [(name, cell(value, digits), "", "", "") for name, _, value, digits in _statistics(analysis)]
    return ReportTable(
        ("Quantity", "Value", "Standard error", f"Lower {level}", f"Upper {level}"),
        (*map(cells, estimates(analysis, intervals=True)), *statistics),
    )


def as_tabs(table: ReportTable) -> str:
    """Return tab-separated lines."""
    lines = io.StringIO()
    csv.writer(lines, "excel-tab", lineterminator="\n").writerows((table.header, *table.rows))
    return lines.getvalue()


def as_html(table: ReportTable) -> str:
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for tag, row in (("th", table.header), *(("td", row) for row in table.rows))
    )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<meta charset="utf-8"><table border="1" cellspacing="0" cellpadding="4">{body}</table>'


def _rounded(analysis: Analysis) -> ReportTable:
    rows = [
        (
            one_line(_name(row)),
            with_error(row.value, row.error),
            interval_text(row.interval) if row.interval else "",
        )
        for row in estimates(analysis, intervals=True)
    ]
    rows += [(name, number(value, digits, trim=True), "") for name, _, value, digits in _statistics(analysis)]
    return ReportTable(("Quantity", "Value", f"{level_text(analysis)} interval"), tuple(rows))


def results_html(analysis: Analysis) -> str:
    """Return an HTML table of the results, rounded to their errors."""
    return as_html(_rounded(analysis))


def results_markdown(analysis: Analysis) -> str:
    """Return a pipe table of the results, rounded to their errors."""
    table = _rounded(analysis)
    rows = [table.header, ("---",) * 3, *((markdown_text(name), *rest) for name, *rest in table.rows)]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _unit_latex(unit: str) -> str:
    """Return a unit in brackets, with its powers and Greek letters as pdfLaTeX takes them."""

    def spelt(part: str) -> str:
        if part in _UNIT_SIGNS:
            return _UNIT_SIGNS[part]
        if _UNIT_PARTS.fullmatch(part):
            return "{}^{" + unicodedata.normalize("NFKC", part).strip("^()").replace("−", "-") + "}"
        return rf"\text{{{part}}}" if part.isalpha() else latex_text(part)

    return unit and f" (${''.join(map(spelt, filter(None, _UNIT_PARTS.split(unit))))}$)"


def results_latex(analysis: Analysis) -> str:
    """Return a tabular of the results, rounded to their errors. It needs no package but amsmath."""

    def interval(row: ResultRow) -> str:
        text = interval_text(row.interval).replace(UNDEFINED, "")
        return re.sub(r"−?\d[^ ,]*", lambda found: f"${as_latex(found[0])}$", text)

    level = level_text(analysis).replace("%", r"\%")
    rows = [
        (
            f"${symbol(row.bare_name)}$" + _unit_latex(row.unit) + f" ({row.remark})" * bool(row.remark),
            with_error(row.value, row.error),
            interval(row),
        )
        for row in estimates(analysis, intervals=True)
    ]
    rows += [
        (f"${latex}$", number(value, digits, trim=True), "")
        for _, latex, value, digits in _statistics(analysis)
    ]
    body = [rf"{name} & ${as_latex(value)}$ & {limits} \\" for name, value, limits in rows]
    head = [r"\begin{tabular}{lll}", r"\hline", rf"Quantity & Value & {level} interval \\", r"\hline"]
    return "\n".join([*head, *body, r"\hline", r"\end{tabular}", ""])
