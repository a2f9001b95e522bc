"""Lessons on paper: a worksheet, its key, and a hand-in. Only the pictures need the window's thread."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from html import escape

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QImage, QPainter, QPalette, QTextDocument

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.lessons.homework.hand_in import HandIn
from likeline.lessons.lesson import Lesson
from likeline.lessons.worked import WorkedStep
from likeline.text.escaping import one_line
from likeline.text.numbers import number
from likeline.ui.base.style import PRINT
from likeline.ui.export.figure import Figure, FigurePanel
from likeline.ui.export.formats import Size, pdf, picture
from likeline.ui.export.paged import Illustration, paginate
from likeline.ui.lessons.cover import about
from likeline.ui.lessons.rich_text import as_html
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.plots.data.residual_plot import ResidualPlot

PRINTED_PIXELS = 900
_PLOT = Size(100, 72)
_WORDS_WIDTH, _PLOT_WIDTH, _GAP = 345, 330, 16  # in the style's units
_MOST_LISTED = 16  # points
_BLANK = "_" * 44


def scene_picture(analysis: Analysis, width: int, *, residuals: bool = False) -> QImage:
    """Return a step's plot, this many pixels wide, with no numbers in its legend."""
    figure = replace(analysis.display.figure, teaching_marks=True, title="")
    shown = Analysis(edits.with_display(analysis.document, figure=figure), analysis.cache)
    panel = FigurePanel(lambda _: ResidualPlot(None) if residuals else DataPlot(), QRectF(0, 0, 1, 1))
    with Figure([panel], shown) as drawn:
        drawn.plots[0].show_analysis(shown, False)  # takes the equations out again: they may be the answer
        return picture(drawn.drawing(_PLOT), QSize(width, round(width * _PLOT.height_mm / _PLOT.width_mm)))


def _typeset(text: str) -> str:
    return f"<p>{as_html(one_line(text), PRINT.font(), PRINT.foreground, 5.0)}</p>" * bool(text)


def _plain(text: str, *, muted: bool = False) -> str:
    colour = PRINT.muted if muted else PRINT.foreground
    return f"<p style='color: {colour}'>{escape(one_line(text))}</p>" * bool(text)


def _block(step: int, html: str, plot: QImage | None) -> Illustration:
    """Return a step's words with its plot beside them, as one piece that no page break parts."""
    text = QTextDocument(documentMargin=0)
    text.setUseDesignMetrics(True)
    text.setDefaultFont(PRINT.font())
    text.setDefaultStyleSheet("p { margin: 5px 0 0 0; }")
    text.setHtml(f"<p><b>Step {step}</b></p>{html}")
    text.setTextWidth(_WORDS_WIDTH + (0 if plot else _PLOT_WIDTH))
    plot_height = _PLOT_WIDTH * _PLOT.height_mm / _PLOT.width_mm

    def paint(painter: QPainter, room: QRectF) -> None:
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, QColor(PRINT.foreground))
        painter.save()
        painter.translate(room.left(), room.top() + _GAP)
        painter.fillRect(QRectF(0, -_GAP / 2, room.width(), 0.5), PRINT.rule)
        text.documentLayout().draw(painter, context)
        if plot:
            painter.drawImage(QRectF(room.width() - _PLOT_WIDTH, 0, _PLOT_WIDTH, plot_height), plot)
        painter.restore()

    return Illustration(max(text.size().height(), plot_height if plot else 0) + _GAP + 2, paint)


def _sheets(title: str, under: str, blocks: Iterable[Illustration], last: str = "") -> bytes:
    title = one_line(title)
    return pdf(*paginate(title, [f"<h1>{escape(title)}</h1>{under}", *blocks, last]))


def _data(worked: WorkedStep) -> str:
    """Return the points in words, for a question whose number can be worked out by hand."""
    data = worked.before.points.data
    if len(data.x) != 1 or len(data) > _MOST_LISTED:
        return ""
    pairs = (
        f"({number(x, 5, trim=True)},\u00a0{number(y, 5, trim=True)})"
        for x, y in zip(data.x[0], data.y, strict=True)
    )
    return _plain("Points: " + " ".join(pairs), muted=True)


def _room_to_answer(worked: WorkedStep) -> str:
    ask, lines = worked.step.ask, f"<p><br>{_BLANK}</p>" * 3
    if worked.choices:
        on_screen = "tabs" not in worked.step.hide and "panel" in worked.step.start.view
        return _plain("This step goes with a page in Likeline." * on_screen, muted=True) + "".join(
            _plain(f"○  {choice}") for choice in worked.choices
        )
    if ask and ask.kind == "number":
        return f"{_data(worked)}<p><br>Answer: {_BLANK[:18]} {escape(one_line(ask.unit))}</p>"
    if ask and ask.kind == "line":
        return _plain("On paper, rule your line on the plot.", muted=True)
    if worked.step.goal:
        return _plain("Do this in Likeline, and write down what happens.", muted=True) + lines
    return lines * bool(ask)


def worksheet_pdf(
    lesson: Lesson, steps: Sequence[WorkedStep], student: str, plots: Sequence[QImage | None]
) -> bytes:
    under = _plain(about(lesson), muted=True) + f"<p><br>Name: {escape(one_line(student)) or _BLANK}</p>"
    blocks = (
        _block(place, _typeset(worked.question) + _room_to_answer(worked), plot)
        for place, (worked, plot) in enumerate(zip(steps, plots, strict=True), 1)
    )
    return _sheets(lesson.title or "Lesson", under, blocks)


def _key(worked: WorkedStep) -> str:
    right = f"<p><b>{escape(one_line(worked.right))}</b></p>" * bool(worked.right)
    return f"<i>{_typeset(worked.question)}</i>" + right + _typeset(worked.answer)


def key_pdf(
    lesson: Lesson, steps: Sequence[WorkedStep], student: str, plots: Sequence[QImage | None]
) -> bytes:
    pairs = enumerate(zip(steps, plots, strict=True), 1)
    blocks = (_block(place, _key(worked), plot) for place, (worked, plot) in pairs)
    recap = "<h4>Recap</h4>" * bool(lesson.recap) + "".join(_typeset(f"•  {point}") for point in lesson.recap)
    whose = _plain(student and f"For the data of {student}.", muted=True)
    return _sheets(f"{lesson.title or 'Lesson'}: answers", whose, blocks, recap)


def hand_in_pdf(work: HandIn, plots: Sequence[QImage | None]) -> bytes:
    under = _plain(f"{work.student}  ·  {work.time:%Y-%m-%d %H:%M}") + _plain(work.score, muted=True)
    blocks = (
        _block(
            one.step,
            _typeset(one.question) + "".join(f"<b>{_plain(line)}</b>" for line in one.tries_in_words()),
            plot,
        )
        for one, plot in zip(work.answers, plots, strict=True)
    )
    return _sheets(work.lesson or "Lesson", under, blocks)
