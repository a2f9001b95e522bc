"""A one-page PDF: the figure above what the summary says. Type shrinks until it all fits."""

from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtCore import QLocale, QRectF, QSizeF
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QPainter, QPalette, QTextDocument

from likeline import __version__
from likeline.analysis.analysis import Analysis
from likeline.reports.content import ReportContent, summarise
from likeline.reports.options import Extras
from likeline.stats.base.dataset import Dataset
from likeline.ui.base.style import PRINT
from likeline.ui.export.equations import best_equation, is_recentred
from likeline.ui.export.figure import Figure, as_reported, with_residuals
from likeline.ui.export.formats import Drawing, Size, pdf
from likeline.ui.plots.core.fit_lines import with_brief_names

_A4, _LETTER = Size(2480, 3508, 300), Size(2550, 3300, 300)
_USE_LETTER = (QLocale.Country.UnitedStates, QLocale.Country.Canada, QLocale.Country.Mexico)
# In the style's units, at which the figure's type is 8 pt.
_PAGE_WIDTH, _MARGIN, _GAP = 920, 64, 12
_LEAST_FIGURE, _TALLEST_FIGURE = 480, 580
_SHRINK = 0.93
_LONGEST_TITLE = 110


class _Markup:
    """Qt's rich text, with everything from the summary escaped."""

    def __init__(self, sample: Dataset) -> None:
        self._sample = sample

    def text(self, text: str) -> str:
        return escape(with_brief_names(text, self._sample))

    def lines(self, texts: Iterable[str]) -> str:
        return "".join(f"<p>{self.text(text)}</p>" for text in texts if text)

    def table(self, rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
        head = "".join(f"<th align=left>{self.text(cell)}</th>" for cell in header)
        body = ("".join(f"<td>{self.text(cell)}</td>" for cell in row) for row in rows)
        return f"<table cellspacing=0>{''.join(f'<tr>{row}</tr>' for row in (head, *body) if row)}</table>"


def _section(heading: str, content: str) -> str:
    return f"<h4>{heading}</h4>{content}" if content else ""


def _body(summary: ReportContent, equation: str, markup: _Markup) -> str:
    estimates, pins = summary.estimates, summary.pins
    left = (
        _section("Model", markup.table(summary.model))
        + _section("Assumptions", markup.lines(summary.assumptions))
        + _section("Rows", markup.lines(summary.rows[:1]) + markup.lines([" ".join(summary.rows[1:])]))
    )
    right = _section("Statistics", markup.table(summary.statistics))
    halves = f"<td class=half width=42%>{left}</td><td class=half>{right}</td>"
    return (
        _section(
            "Estimates",
            markup.table(estimates.rows, estimates.header) + markup.lines([equation, summary.error_method]),
        )
        + f"<table width=100% cellspacing=0><tr>{halves}</tr></table>"
        + _section("Prediction", markup.table(summary.prediction) if summary.prediction else "")
        + _section("Pinned fits", markup.table(pins.rows, pins.header) if pins else "")
        + _section("Notes", markup.lines(summary.notes))
    )


def _laid_out(html: str, width: float) -> QTextDocument:
    text = QTextDocument(documentMargin=0)
    text.setUseDesignMetrics(True)
    text.setDefaultFont(PRINT.font())
    text.setDefaultStyleSheet(
        f"""
        h4 {{ font-size: {round(1.1 * PRINT.em)}px; margin: 14px 0 3px 0; }}
        p {{ margin: 3px 0 0 0; }}
        td, th {{ padding: 1px 20px 1px 0; }}
        td.half {{ padding: 14px 10px 0 0; }}
        th {{ color: {PRINT.muted}; font-weight: normal; }}
        """
    )
    text.setHtml(html)
    text.setTextWidth(width)
    return text


def _draw_text(painter: QPainter, text: QTextDocument, left: float, top: float, scale: float = 1.0) -> None:
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(
        QPalette.ColorRole.Text, QColor(PRINT.foreground)
    )  # the window's may be for dark paper
    painter.save()
    painter.translate(left, top)
    painter.scale(scale, scale)
    text.documentLayout().draw(painter, context)
    painter.restore()


def prepare_report(analysis: Analysis) -> tuple[Analysis, ReportContent]:
    """The slow part, which is safe on a worker."""
    at = analysis.display.predict_at
    extras = Extras(predict_at=at if at and len(at) == len(analysis.points.data.x) else None)
    return as_reported(analysis), summarise(analysis, extras)


def report_pdf(analysis: Analysis, summary: ReportContent) -> bytes:
    size = _LETTER if QLocale.system().territory() in _USE_LETTER else _A4
    extent = QSizeF(_PAGE_WIDTH, _PAGE_WIDTH * size.height / size.width)
    width, markup = _PAGE_WIDTH - 2 * _MARGIN, _Markup(analysis.points.data)
    title = with_brief_names(summary.title, analysis.points.data)
    title = title if len(title) <= _LONGEST_TITLE else title[:_LONGEST_TITLE] + "…"
    head = _laid_out(f"<b style='font-size: {round(1.5 * PRINT.em)}px'>{escape(title)}</b>", width)
    foot = _laid_out(f"<span style='color: {PRINT.muted}'>Fitted with Likeline {__version__}</span>", width)
    top = _MARGIN + head.size().height() + _GAP
    equation = f"From within the data: {best_equation(analysis)}" if is_recentred(analysis) else ""
    room, scale, html = extent.height() - _MARGIN - _GAP - top, 1.0, _body(summary, equation, markup)
    with Figure(with_residuals(), analysis) as figure:
        while (body := _laid_out(html, width / scale)).size().height() * scale > room - _LEAST_FIGURE:
            scale *= _SHRINK
        height = min(room - body.size().height() * scale, _TALLEST_FIGURE)

        def paint(painter: QPainter) -> None:
            _draw_text(painter, head, _MARGIN, _MARGIN)
            figure.paint(painter, QRectF(_MARGIN, top, width, height))
            _draw_text(painter, body, _MARGIN, top + height + _GAP, scale)
            _draw_text(painter, foot, _MARGIN, extent.height() - _MARGIN + _GAP, 0.85)

        return pdf(Drawing(title, size, extent, paint))
