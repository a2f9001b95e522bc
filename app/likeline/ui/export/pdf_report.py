"""The report on paper: the figure and the results first, then how they were reached."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import zip_longest

from likeline.analysis.analysis import Analysis
from likeline.reports.content import ReportContent, ReportTable, summarise
from likeline.reports.labels import drawn
from likeline.reports.options import Extras
from likeline.stats.base.dataset import Dataset
from likeline.text.labels import unmarked
from likeline.ui.export.equations import best_equation, is_recentred
from likeline.ui.export.figure import Figure, as_reported, with_residuals
from likeline.ui.export.formats import Drawing, pdf
from likeline.ui.export.paged import Illustration, label_html, paginate
from likeline.ui.plots.core.fit_lines import with_brief_names

_FIGURE_HEIGHT = 430  # in the style's units
_LONGEST_TITLE = 160


class _Markup:
    """Qt's rich text, with everything from the summary escaped."""

    def __init__(self, data: Dataset) -> None:
        self._data = data

    def text(self, text: str) -> str:
        return label_html(with_brief_names(text, self._data))

    def lines(self, texts: Iterable[str]) -> str:
        return "".join(f"<p>{self.text(text)}</p>" for text in texts if text)

    def table(self, rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
        head = "".join(f"<th align=left>{self.text(cell)}</th>" for cell in header)
        body = ("".join(f"<td>{self.text(cell)}</td>" for cell in row) for row in rows)
        cells = "".join(f"<tr>{row}</tr>" for row in (head, *body) if row)
        return cells and f"<table cellspacing=0>{cells}</table>"

    def grid(self, table: ReportTable | None) -> str:
        return self.table(table.rows, table.header) if table else ""


def _side_by_side(rows: Sequence[tuple[str, str]]) -> list[tuple[str, ...]]:
    half = (len(rows) + 1) // 2
    return [left + right for left, right in zip_longest(rows[:half], rows[half:], fillvalue=("", ""))]


def _body(summary: ReportContent, equation: str, markup: _Markup) -> str:
    sections = {
        "Results": markup.grid(summary.estimates)
        + markup.lines([equation, summary.warning and f"Warning: {summary.warning}"]),
        **{
            one.title: markup.table(one.rows[1:], one.rows[0] if one.rows else ()) + markup.lines(one.lines)
            for one in summary.further
        },
        "Prediction": markup.table(summary.prediction),
        "Methods": markup.lines([summary.methods]),
        "Model checks": markup.lines(summary.checks),
        "Correlations of the estimates": markup.grid(summary.correlations),
        "Statistics": markup.table(_side_by_side(summary.statistics)),
        "Model": markup.table(summary.model),
        "Rows": markup.lines([" ".join(summary.rows)]),
        "Pinned fits": markup.grid(summary.pins),
        "Notes": markup.lines(summary.notes),
    }
    return "".join(f"<h4>{heading}</h4>{content}" for heading, content in sections.items() if content)


def prepare_report(analysis: Analysis) -> tuple[Analysis, ReportContent]:
    """Return what `report_pages` needs. This is the slow part, and is safe on a worker."""
    at = analysis.display.predict_at
    extras = Extras(predict_at=at if at and len(at) == len(analysis.points.data.predictors) else None)
    return analysis, summarise(analysis, extras)


@contextmanager
def report_pages(analysis: Analysis, summary: ReportContent) -> Iterator[list[Drawing]]:
    """Yield the pages, which can be painted until the context ends."""
    markup = _Markup(analysis.points.data)
    title = drawn(analysis, "title") if analysis.display.figure.title else summary.title
    title = with_brief_names(title, analysis.points.data)
    title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"
    equation = f"From within the data: {best_equation(analysis)}" if is_recentred(analysis) else ""
    with Figure(with_residuals(), as_reported(analysis, title="")) as figure:
        parts = (f"<p class=title>{label_html(title)}</p>", Illustration(_FIGURE_HEIGHT, figure.paint))
        yield paginate(unmarked(title), [*parts, _body(summary, equation, markup)])


def report_pdf(analysis: Analysis, summary: ReportContent) -> bytes:
    with report_pages(analysis, summary) as pages:
        return pdf(*pages)
