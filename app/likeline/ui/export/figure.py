"""A figure: fresh plots, built off screen in the print style and laid out on one sheet."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QFontDatabase, QPainter, QTransform
from PySide6.QtWidgets import QApplication

from likeline.analysis.analysis import Analysis
from likeline.analysis.residuals import off_log_axes
from likeline.document import edits
from likeline.reports.labels import drawn
from likeline.storage.disk import write_atomically
from likeline.text.labels import unmarked
from likeline.text.words import plural
from likeline.ui.base.qt import start_qt
from likeline.ui.base.style import PLAIN_PRINT, PRINT
from likeline.ui.export.equations import best_equation, with_equations
from likeline.ui.export.formats import FORMATS, Drawing, Size, encoder
from likeline.ui.export.results_box import LINE, Occupancy, ResultsBox, arrangements, result_lines
from likeline.ui.plots.core.fit_lines import with_brief_names
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.plot import Plot, legend_lines
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.plots.data.labels import LabelPlace, label_places
from likeline.ui.plots.data.residual_plot import ResidualPlot

REPORT_SIZE = Size(160, 120)
_MARGIN = 4  # in the style's units
_MOST_TITLE_LINES, _MOST_FOR_RESULTS = 2, 0.38
_WHOLE = QRectF(0, 0, 1, 1)
_RESIDUALS_SHARE, _X_AXIS = 0.24, 3.2 * PRINT.em


@dataclass(frozen=True)
class FigurePanel:
    """A plot to make, and its share of the sheet. `make` gets the plots that were made before it."""

    make: Callable[[Sequence[Plot]], Plot]
    place: QRectF


def _residuals_of(earlier: Sequence[Plot]) -> Plot:
    return ResidualPlot(next((plot for plot in earlier if isinstance(plot, DataPlot)), None))


def alone(plot: Plot, place: QRectF = _WHOLE) -> FigurePanel:
    return FigurePanel(lambda _: plot.twin(), place)


def with_residuals(data_plot: Callable[[], Plot] = DataPlot, width: float = 1.0) -> list[FigurePanel]:
    return [
        FigurePanel(lambda _: data_plot(), QRectF(0, 0, width, 1 - _RESIDUALS_SHARE)),
        FigurePanel(_residuals_of, QRectF(0, 1 - _RESIDUALS_SHARE, width, _RESIDUALS_SHARE)),
    ]


def _with_display(analysis: Analysis, **changes: Any) -> Analysis:
    return Analysis(edits.with_display(analysis.document, **changes), analysis.cache, cancel=analysis.cancel)


def as_drawn(analysis: Analysis) -> Analysis:
    """Return the analysis as a figure shows it: with no teaching marks unless they are asked for."""
    if analysis.display.figure.teaching_marks:
        return analysis
    marks = {"residuals": "none", "bells": False, "show_my_line": False, "influence": False}
    return _with_display(analysis, best_fit=True, **marks)


def as_reported(analysis: Analysis, **figure: Any) -> Analysis:
    """Return the analysis with a figure of the result alone, and with these other figure settings."""
    return _with_display(analysis, figure=replace(analysis.display.figure, teaching_marks=False, **figure))


class Figure(AbstractContextManager["Figure"]):
    """Its plots are widgets without a parent, so it must be closed. Its places are those last painted."""

    def __init__(self, parts: Sequence[FigurePanel], analysis: Analysis) -> None:
        self._parts, self._analysis = parts, as_drawn(analysis)
        analysis, settings = self._analysis, analysis.display.figure
        self.plots: list[Plot] = []
        for part in parts:
            self.plots.append(plot := part.make(self.plots))
            plot.setMinimumSize(1, 1)
            plot.set_style(PRINT if settings.teaching_marks else PLAIN_PRINT)
            plot.show_analysis(analysis, False)
        for upper, lower in pairwise(self.plots):
            if isinstance(upper, DataPlot) and isinstance(lower, ResidualPlot) and lower.pane.target:
                upper.pane.show_x_ticks = upper.pane.labels.x != lower.pane.labels.x
        self.data_plot = next((plot for plot in self.plots if isinstance(plot, DataPlot)), None)
        self._title, self._caption, fit = drawn(analysis, "title"), "", analysis.shown_fit
        self._results: list[str] = []
        if not self.data_plot:
            self._caption = with_brief_names(best_equation(analysis), fit.data) if fit else ""
        elif settings.teaching_marks:
            self.data_plot.set_keys(with_equations(self.data_plot.keys, analysis))
        elif fit and settings.results_box:
            self._results = result_lines(analysis)
        if self.data_plot and (unseen := off_log_axes(analysis)):
            self._caption = f"Not shown: {plural(unseen, 'fitted point')} at or below 0"
        self.labels: list[LabelPlace] = []
        self.results: ResultsBox | None = None
        self.box = QRectF()  # of the results
        self.axes = QRectF()  # of the data

    def __exit__(self, *_: object) -> None:
        for plot in reversed(self.plots):
            shiboken6.delete(plot)

    def drawing(self, size: Size) -> Drawing:
        extent = size.extent
        room = QRectF(QPointF(), extent).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        return Drawing(unmarked(self._title) or self.plots[0].title, size, partial(self.paint, room=room))

    def paint(self, qt_painter: QPainter, room: QRectF) -> None:
        painter = PlotPainter(qt_painter, PRINT, AxisScale((0, 1), 0, 1), AxisScale((0, 1), 1, 0))
        room = room.adjusted(0, self._paint_heading(painter, room), 0, 0)
        places, box = self._lay_out(room), None
        if self._results:
            box, under = self._place_results(room)
            places = self._lay_out(room.adjusted(0, under, 0, 0)) if under else places
            if under and self.axes.left() + self.box.width() < room.right():
                self.box.moveLeft(self.axes.left())
        for plot, place in zip(self.plots, places, strict=True):
            qt_painter.save()
            qt_painter.translate(place.topLeft())
            qt_painter.scale(place.width() / plot.width(), place.height() / plot.height())
            plot.paint(qt_painter)
            qt_painter.restore()
            if isinstance(plot, DataPlot | ResidualPlot):
                self.labels += [
                    replace(one, rect=one.rect.translated(place.topLeft()))
                    for one in label_places(plot)
                    if plot is self.data_plot
                    or (one.role == "x_label" and plot.pane.labels.x == self._x_label)
                ]
        self.results = box
        if box:
            box.paint(painter, self.box.topLeft())

    @property
    def _x_label(self) -> str:
        return drawn(self._analysis, "x_label")

    def _paint_heading(self, painter: PlotPainter, room: QRectF) -> float:
        """Paint the title and any caption, and return their height."""
        width = room.width() * PRINT.width(self._title) / max(PRINT.width(self._title, bold=True), 1)
        title = legend_lines(self._title, PRINT, width) if self._title else []
        if len(title) > _MOST_TITLE_LINES:
            title = [*title[: _MOST_TITLE_LINES - 1], title[_MOST_TITLE_LINES - 1][:-2] + "…"]
        caption = legend_lines(self._caption, PRINT, room.width()) if self._caption else []
        for down, line in enumerate([*title, *caption]):
            bold = down < len(title)
            left = room.center().x() - PRINT.width(line, bold=bold) / 2
            painter.text(left, room.top() + (down + 0.8) * LINE, line, PRINT.foreground, bold=bold)
        self.labels = [LabelPlace("title", QRectF(room.topLeft(), QSizeF(room.width(), len(title) * LINE)))]
        return (len(title) + len(caption)) * LINE

    def _place_results(self, room: QRectF) -> tuple[ResultsBox, float]:
        """Set `box`. Return what goes there, and the height that the plots must give up to it."""
        assert self.data_plot
        axes, shares = self.axes, self._analysis.display.figure.box_at
        inside = arrangements(self._results, axes.size())
        if shares:
            self.box = QRectF(QPointF(), inside[0].size)
            self.box.moveCenter(axes.topLeft() + QPointF(shares[0] * axes.width(), shares[1] * axes.height()))
            self.box.moveLeft(max(min(self.box.left(), room.right() - self.box.width()), room.left()))
            self.box.moveTop(max(min(self.box.top(), room.bottom() - self.box.height()), room.top()))
            return inside[0], 0.0
        occupancy = Occupancy(self.data_plot.pane)
        for box in (box for box in inside if box.scale == 1):
            if place := occupancy.free_place(box.size):
                self.box = place.translated(axes.topLeft() - self.data_plot.pane.rect.topLeft())
                return box, 0.0
        above = arrangements(self._results, QSizeF(room.width(), _MOST_FOR_RESULTS * room.height()))
        box = min(above, key=lambda one: one.size.height())
        self.box = QRectF(QPointF(room.center().x() - box.size.width() / 2, room.top() + 3), box.size)
        return box, box.size.height() + 3

    def _lay_out(self, room: QRectF) -> list[QRectF]:
        """Size the plots to fill this room, and return their places."""
        onto = QTransform(room.width(), 0, 0, max(room.height(), LINE), room.left(), room.top())
        places = [QRectF(onto.mapRect(part.place).toRect()) for part in self._parts]
        for (upper, above), (lower, below) in pairwise(zip(self.plots, places, strict=True)):
            if isinstance(upper, DataPlot) and isinstance(lower, ResidualPlot):
                # The x axis is theirs to carry, and takes the same room in a figure of any height.
                shared = above.height() + below.height() - _X_AXIS
                below.setTop(round(below.bottom() - _X_AXIS - _RESIDUALS_SHARE * shared))
                above.setBottom(max(below.top(), above.top() + 1))
        for plot, place in zip(self.plots, places, strict=True):
            plot.resize(place.size().toSize())
            plot.lay_out()
            if plot is self.data_plot:
                self.axes = plot.panes[0].rect.translated(place.topLeft())
        return places


def figure_bytes(analysis: Analysis, suffix: str, size: Size = REPORT_SIZE) -> bytes:
    """Return the data and the residuals as a file of this suffix. It needs no display; raises OSError."""
    if suffix.lower() not in FORMATS:
        raise OSError("a figure’s name must end in .png, .svg or .pdf")
    # Windows and macOS always have a display, and only their own plugins find their fonts.
    if QApplication.instance() is None and sys.platform not in ("win32", "darwin"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    start_qt()
    if not QFontDatabase.families():
        raise OSError("no font is installed to draw it with")
    with Figure(with_residuals(), _with_display(analysis, best_fit=True, show_my_line=False)) as figure:
        return encoder(figure.drawing(size), suffix)()


def save_figure(analysis: Analysis, path: Path) -> None:
    """Write `figure_bytes` in the format that the name's suffix gives. Raises OSError."""
    write_atomically(path, figure_bytes(analysis, path.suffix))
