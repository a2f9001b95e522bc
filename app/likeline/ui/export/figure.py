"""A figure: fresh plots, built off screen in the print style and laid out on one sheet."""

import math
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import shiboken6
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QFontDatabase, QPainter, QTransform
from PySide6.QtWidgets import QApplication

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.storage.disk import write_atomically
from likeline.ui.base.style import PRINT
from likeline.ui.export.equations import best_equation, with_equations
from likeline.ui.export.formats import FORMATS, Drawing, Size, encoder
from likeline.ui.plots.core.fit_lines import with_brief_names
from likeline.ui.plots.core.plot import Plot, legend_lines
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.plots.data.residual_plot import ResidualPlot
from likeline.ui.shell.application import start_qt

REPORT_SIZE = Size(1890, 1417, 300)  # 16 × 12 cm
# In the style's units. Every size of figure has this area, which keeps type and lines in proportion.
_AREA, _AREA_SIDE_BY_SIDE = 640 * 480, 1040 * 585
_MARGIN, _INDENT, _LINE = 6, 10, 18
_SCALES = [0.9**step for step in range(16)]
_MOST_FOR_WORDS = 0.42
_WHOLE = QRectF(0, 0, 1, 1)
_RESIDUALS_SHARE = 0.3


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


def without_squares_and_bells(analysis: Analysis) -> Analysis:
    return _with_display(analysis, residuals="none", bells=False)


def as_reported(analysis: Analysis, *, plain: bool = True) -> Analysis:
    """A report is about the best fit, never my line."""
    reported = _with_display(analysis, best_fit=True, show_my_line=False)
    return without_squares_and_bells(reported) if plain else reported


class Figure(AbstractContextManager["Figure"]):
    """Its plots are widgets without a parent, so it must be closed."""

    def __init__(self, parts: Sequence[FigurePanel], analysis: Analysis) -> None:
        self._parts, self._analysis = parts, analysis
        self.plots: list[Plot] = []
        for part in parts:
            self.plots.append(plot := part.make(self.plots))
            plot.setMinimumSize(1, 1)
            plot.set_style(PRINT)
            plot.show_analysis(analysis, False)
            if isinstance(plot, DataPlot):
                plot.set_keys(with_equations(plot.keys, analysis))
        for upper, lower in pairwise(self.plots):
            if isinstance(upper, DataPlot) and isinstance(lower, ResidualPlot) and lower.pane.target:
                upper.pane.show_x_ticks = upper.pane.labels.x != lower.pane.labels.x
        fit = analysis.shown_fit
        has_equation = any(isinstance(plot, DataPlot) for plot in self.plots)
        self._caption = (
            with_brief_names(best_equation(analysis), fit.data) if fit and not has_equation else ""
        )

    def __exit__(self, *_: object) -> None:
        for plot in reversed(self.plots):
            shiboken6.delete(plot)

    def drawing(self, size: Size) -> Drawing:
        area = _AREA_SIDE_BY_SIDE if any(part.place.left() for part in self._parts) else _AREA
        extent = QSizeF(size.width, size.height) * (
            math.sqrt(area / (size.width * size.height)) * 100 / size.text
        )
        room = QRectF(_MARGIN, _MARGIN, extent.width() - 2 * _MARGIN, extent.height() - 2 * _MARGIN)
        title = self._analysis.document.table.title or self.plots[0].title
        return Drawing(title, size, extent, partial(self.paint, room=room))

    def paint(self, painter: QPainter, room: QRectF) -> None:
        """Everything shrinks if a long equation would otherwise crowd out the plots."""
        for scale in _SCALES:
            caption, places = self._lay_out(room.size() / scale)
            first = self.plots[0].panes[0].rect
            if places[0].top() + first.top() < _MOST_FOR_WORDS * places[0].bottom():
                break
        painter.save()
        painter.translate(room.topLeft())
        painter.scale(scale, scale)
        painter.setFont(PRINT.font(0.92))
        painter.setPen(PRINT.foreground)
        for down, line in enumerate(caption, 1):
            painter.drawText(_INDENT, down * _LINE - _LINE // 4, line)
        for plot, place in zip(self.plots, places, strict=True):
            plot.scene().render(painter, place, QRectF(plot.rect()), Qt.AspectRatioMode.IgnoreAspectRatio)
        painter.restore()

    def _lay_out(self, room: QSizeF) -> tuple[list[str], list[QRectF]]:
        """The lines of the caption, and each plot's place beneath them."""
        caption = legend_lines(self._caption, PRINT, room.width() - _INDENT) if self._caption else []
        top = len(caption) * _LINE
        onto = QTransform(room.width(), 0, 0, max(room.height() - top, _LINE), 0, top)
        places = [onto.mapRect(part.place).toRect() for part in self._parts]
        for plot, place in zip(self.plots, places, strict=True):
            plot.resize(place.size())
            plot.lay_out()
        return caption, list(map(QRectF, places))


def save_figure(analysis: Analysis, path: Path, *, plain: bool = True) -> None:
    """The data and the residuals, in the format that the suffix names. Needs no display; raises OSError."""
    if path.suffix.lower() not in FORMATS:
        raise OSError("a figure’s name must end in .png, .svg or .pdf")
    # Windows and macOS always have a display, and only their own plugins find their fonts.
    if QApplication.instance() is None and sys.platform not in ("win32", "darwin"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    start_qt()
    if not QFontDatabase.families():
        raise OSError("no font is installed to draw it with")
    with Figure(with_residuals(), as_reported(analysis, plain=plain)) as figure:
        write_atomically(path, encoder(figure.drawing(REPORT_SIZE), path.suffix)())
