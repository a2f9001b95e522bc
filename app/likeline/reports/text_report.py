"""A fit as a report for a terminal."""

import unicodedata
from collections.abc import Iterator, Sequence

from likeline.analysis.analysis import Analysis
from likeline.analysis.checks import findings
from likeline.reports.content import ReportTable, summarise
from likeline.reports.options import NO_EXTRAS, Extras, point_values
from likeline.stats.inference.checks.registry import most_serious
from likeline.text.numbers import UNDEFINED

_ROWS_A_PIECE = 8192
_POINT_WIDTH = 15
_POINT_TITLES = {
    "fitted": "Fitted",
    "residual": "Residual",
    "log_density": "Term of ℓ",
    "leverage": "Leverage",
    "cooks_distance": "Cook’s distance",
    "studentized": "Studentised",
}


def text_report(analysis: Analysis, extras: Extras = NO_EXTRAS) -> Iterator[str]:
    """In pieces, for an analysis that has a fit."""
    summary = summarise(analysis, extras)
    sections = {
        "Model": _aligned(summary.model),
        "Assumptions": summary.assumptions,
        "Estimates": [*_grid(summary.estimates), summary.error_method],
        **{one.title: [*_aligned(one.rows), *one.lines] for one in summary.further},
        "Correlations": _grid(summary.correlations) if summary.correlations else (),
        "Statistics": _aligned(summary.statistics),
        "Model checks": summary.checks,
        "Prediction": _aligned(summary.prediction),
        "Pinned fits": _grid(summary.pins) if summary.pins else (),
        "Rows": summary.rows,
        "Notes": summary.notes,
    }
    yield f"{summary.title}\n\n  {summary.equation}\n"
    if worst := most_serious(findings(analysis) or ()):
        remedy = f" Try {worst.remedy.option}." if worst.remedy else ""
        yield f"\nWarning: {summary.warning}{remedy}\n"
    for heading, lines in sections.items():
        if lines:
            yield f"\n{heading}\n" + "".join(f"  {line}\n" for line in lines)
    if extras.points:
        yield from _points(analysis)


def _grid(grid: ReportTable) -> list[str]:
    return _aligned([grid.header, *grid.rows])


def _width(text: str) -> int:
    """In a terminal's cells."""
    return sum(
        1 + (unicodedata.east_asian_width(mark) in "WF") for mark in text if not unicodedata.combining(mark)
    )


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(_width, column)) + 3 for column in zip(*rows, strict=True)]
    return [
        "".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in rows
    ]


def _points(analysis: Analysis) -> Iterator[str]:
    fit = analysis.fit
    assert fit is not None
    lines, values = fit.data.line_numbers, point_values(fit, analysis.cancel)
    yield (
        f"\nPoints\n{'Row':>10}" + "".join(f" {_POINT_TITLES[key]:>{_POINT_WIDTH}}" for key in values) + "\n"
    )
    pattern = "%10d" + f" %{_POINT_WIDTH}.6g" * len(values) + "\n"
    for start in range(0, fit.n, _ROWS_A_PIECE):
        columns = [cells[start : start + _ROWS_A_PIECE].tolist() for cells in (lines, *values.values())]
        yield "".join(map(pattern.__mod__, zip(*columns, strict=True))).replace("nan", f"  {UNDEFINED}")
