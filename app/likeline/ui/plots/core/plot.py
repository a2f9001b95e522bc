"""What every plot shares: stacked panes with fixed margins, names, a legend, and a way in for input."""

import math
import re
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsView, QSizePolicy

from likeline.analysis.analysis import Analysis
from likeline.ui.base.selection import Selection
from likeline.ui.base.style import BASE_PIXELS, LIGHT, Style
from likeline.ui.base.workers import pause_workers
from likeline.ui.plots.core.painter import Dash, PlotPainter, Shape, pen_of
from likeline.ui.plots.core.pane import Pane
from likeline.ui.plots.core.scale import AxisScale

_LEGEND_SIZE = 0.92
_LEAST_EMS = 23  # across a plot
_PINCH = Qt.NativeGestureType.ZoomNativeGesture


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    text: str
    colour: str
    dash: Dash = "solid"
    shape: Shape | None = None  # a mark in place of a line
    fill: float = 0.0  # or a patch of this opacity
    own_line: bool = False  # for text that changes as the user drags
    aside: str = ""  # follows the text if it fits whole
    renames: str = ""  # the automatic text, where the user has typed another
    with_line: bool = False  # through its mark


def legend_lines(text: str, style: Style, width: float) -> list[str]:
    """On screen a legend's entry is cut short. In print it wraps, so that no term of an equation is lost."""
    metrics, lines = style.metrics(_LEGEND_SIZE), [""]
    for word in re.split(r"(?<![±+−×])(?= [^±×])(?! 10[⁰¹²³⁴-⁹⁻])", text) if style.for_print else [text]:
        if lines[-1] and metrics.horizontalAdvance(lines[-1] + word) > width:
            lines.append(word.lstrip())
        else:
            lines[-1] += word
    return [metrics.elidedText(line, Qt.TextElideMode.ElideRight, width + 1) for line in lines]


def no_fit(analysis: Analysis) -> str:
    """Why a plot of the best fit has nothing to show."""
    return "The best fit is hidden." if analysis.fit else "This appears as soon as there is a fit."


class Input:
    """What a plot does with the pointer and the keyboard. By default, nothing."""

    def press(self, event: QMouseEvent) -> None: ...

    def double_click(self, event: QMouseEvent) -> None:
        self.press(event)

    def drag(self, at: QPointF) -> None: ...

    def release(self, at: QPointF) -> None: ...

    def hover(self, at: QPointF | None) -> None: ...

    def wheel(self, event: QWheelEvent) -> None:
        event.ignore()

    def pinch(self, growth: float, at: QPointF) -> None: ...

    def key(self, event: QKeyEvent) -> bool:
        return False


class Plot(pg.GraphicsView):
    """Subclasses add panes, take what they need in `read`, and paint it in each pane's callback."""

    title = ""
    slow = False
    always_has_legend = False  # keeps a line free, so that the axes stay put when the first key appears
    named_y_axis = False  # a rotated name, for plots with the width to spare

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        plot: Self = super().__new__(cls)
        plot._make_again = partial(cls, *args, **kwargs)
        return plot

    def twin(self) -> Self:
        """A new plot like this one, for an export. Override it to pass on whatever a panel has set."""
        made: Self = self._make_again()
        return made

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(self.title)
        self.theme: Style = LIGHT
        self._given_style = LIGHT
        self.analysis: Analysis | None = None
        self.steady = False  # whether a gesture is under way
        self.selection = Selection()
        self.input = Input()
        self.panes: list[Pane] = []
        self.message = ""  # stands in the first pane in place of the picture
        self.keys: Sequence[Key] = ()
        self._key_places: list[QPointF] = []
        self._header = 0.0
        self.focus_shown = False
        self._backdrop: QPixmap | None = None
        # The scene holds only the panes' view boxes: painting through it would take a tenth of a frame.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        # The backdrop is opaque and covers everything, so nothing need be painted behind it.
        self.setBackground(None)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAcceptDrops(False)
        self.setMinimumSize(180, 90)

    def add_pane(self, draw: Callable[[PlotPainter], None]) -> Pane:
        first = not self.panes

        def paint(painter: PlotPainter) -> None:
            if not self.message and self.analysis:
                draw(painter)
            elif first and self.message:
                painter.message(self.message)

        self.panes.append(Pane(self.scene(), self.theme, paint, self.renew_backdrop))
        return self.panes[-1]

    # The View protocol

    def prepare(self, analysis: Analysis) -> object:
        return None

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        """Take what will be painted and aim the panes; or return a sentence saying why there is nothing."""
        raise NotImplementedError

    def describe(self) -> str:
        """The picture in words, for screen readers."""
        raise NotImplementedError

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        self.analysis, self.steady = analysis, steady
        if steady:
            for pane in self.panes:
                pane.hold()
        with np.errstate(all="ignore"):  # an undefined stretch of a curve is a gap, not an error
            self.message = self.read(analysis, steady) or ""
        if not steady:
            for pane in self.panes if self.message else ():
                pane.blank()
            self.setAccessibleDescription(self.message or self.describe())
        self.redraw()

    def show_selection(self, selection: Selection) -> None:
        self.selection = selection
        self.redraw()

    def set_style(self, style: Style) -> None:
        self._given_style = style
        self.theme = self._fitted_style()
        self.lay_out()

    def _fitted_style(self) -> Style:
        """Return the style, less any enlargement that would leave no room for the picture."""
        style = self._given_style
        most = max(math.floor(10 * self.width() / (_LEAST_EMS * BASE_PIXELS)) / 10, 1.0)
        return style if style.for_print or style.scale <= most else replace(style, scale=most)

    def redraw(self) -> None:
        viewport = self.viewport()
        for pane in self.panes:
            viewport.update(pane.rect.toAlignedRect())

    def renew_backdrop(self) -> None:
        self._backdrop = None
        self.viewport().update()

    # Layout

    def set_keys(self, keys: Sequence[Key]) -> None:
        if keys != self.keys:
            self.keys, header = keys, self._header
            self._flow_keys()
            self.viewport().update(0, 0, self.width(), round(self._header))
            if header != self._header:
                self.lay_out()

    def _margins(self) -> tuple[float, float]:
        em = self.theme.em
        return round((5.6 if self.named_y_axis else 4.2) * em), round(1.6 * em)

    def _flow_keys(self) -> None:
        em, (left, right) = self.theme.em, self._margins()
        x, y = left, 0.5 * em
        self._key_places = []
        for key in self.keys:
            width = 3.3 * em + self.theme.metrics(_LEGEND_SIZE).horizontalAdvance(key.text)
            if x > left and (key.own_line or x + width - em > self.width() - right):
                x, y = left, y + 1.35 * em
            self._key_places.append(QPointF(x, y + 0.675 * em))
            if self.theme.for_print:
                y += 1.35 * em * (len(legend_lines(key.text, self.theme, self.width() - x - 2.3 * em)) - 1)
            x = float("inf") if key.own_line else x + width
        self._header = round(y + 1.35 * em) if self.keys or self.always_has_legend else 0

    def key_boxes(self) -> list[QRectF]:
        """Return where each entry of the legend is."""
        em, widths = self.theme.em, (self.theme.width(key.text, _LEGEND_SIZE) for key in self.keys)
        return [
            QRectF(place.x(), place.y() - 0.675 * em, 2.3 * em + width, 1.35 * em)
            for place, width in zip(self._key_places, widths, strict=True)
        ]

    def lay_out(self) -> None:
        em, (left, right) = self.theme.em, self._margins()
        self._flow_keys()
        above = [round((1.9 if pane.titled else 0.55) * em) for pane in self.panes]
        below = [round((3.1 if pane.show_x_ticks else 0.55) * em) for pane in self.panes]
        spare = self.height() - self._header - sum(above) - sum(below)
        top, height = self._header, max(spare // max(len(self.panes), 1), 10)
        for pane, over, under in zip(self.panes, above, below, strict=True):
            pane.place(QRectF(left, top + over, max(self.width() - left - right, 10), height), self.theme)
            top += over + height + under
        self.renew_backdrop()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if getattr(self, "panes", None):
            self.set_style(self._given_style)
            if self.analysis and self.isVisible():  # room for labels is measured in pixels
                self.show_analysis(self.analysis, False)

    def paint(self, qt_painter: QPainter) -> None:
        """Paint the whole plot with nothing cached, as for an export."""
        self._paint_trim(qt_painter)
        self._paint_legend(qt_painter)
        for pane in self.panes:
            pane.paint(qt_painter)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as qt_painter:
            try:
                qt_painter.drawPixmap(0, 0, self._current_backdrop())
                region = event.region()
                if region.boundingRect().top() < self._header:
                    self._paint_legend(qt_painter)
                for pane in self.panes:
                    if region.intersects(pane.rect.toAlignedRect()):
                        pane.paint(qt_painter)
            except Exception as error:
                # Left pending while Qt paints the next widget, an exception crashes PySide.
                sys.excepthook(type(error), error, error.__traceback__)

    def _current_backdrop(self) -> QPixmap:
        """Return a picture of what changes only with the axes: the grid, the ticks and the names."""
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.devicePixelRatio() != ratio:
            # A little larger, as at 125% or 150% the edges fall within pixels.
            self._backdrop = QPixmap((self.size() + QSize(2, 2)) * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(QColor(self.theme.paper))
            with QPainter(self._backdrop) as qt_painter:
                self._paint_trim(qt_painter)
                self.paint_still(qt_painter)
        return self._backdrop

    def paint_still(self, qt_painter: QPainter) -> None:
        """Paint, on screen, whatever else stays as it is until `renew_backdrop`."""

    def _plot_painter(self, qt_painter: QPainter) -> PlotPainter:
        return PlotPainter(
            qt_painter, self.theme, AxisScale((0, 1), 0, self.width()), AxisScale((0, 1), self.height(), 0)
        )

    def _paint_trim(self, qt_painter: QPainter) -> None:
        painter, style, em = self._plot_painter(qt_painter), self.theme, self.theme.em
        qt_painter.fillRect(self.rect(), QColor(style.paper))

        def fitted(name: str, remark: str, room: float, size: float, bold: bool = False) -> tuple[str, float]:
            metrics, remark = style.metrics(size, bold=bold), f"  ({remark})" if remark else ""
            text = metrics.elidedText(
                name, Qt.TextElideMode.ElideRight, room - metrics.horizontalAdvance(remark)
            )
            return text + remark, metrics.horizontalAdvance(text + remark)

        for pane in self.panes:
            pane.draw_grid(painter)
            pane.draw_tick_labels(painter)
            rect, labels = pane.rect, pane.labels
            y_remark = pane.y_ticks.remark if pane.show_y_ticks and pane.target else ""
            if pane.titled and pane.target:  # else its title may be of other data
                text, _ = fitted(
                    labels.title, "" if labels.y else y_remark, self.width() - 1.2 * em, 0.95, True
                )
                painter.text(
                    0.8 * em, rect.top() - 0.6 * em, text, labels.colour or style.foreground, 0.95, True
                )
            if pane.show_x_ticks and pane.target:
                text, width = fitted(labels.x, pane.x_ticks.remark, self.width() - em, 0.95)
                left = min(rect.center().x() - width / 2, self.width() - width - em / 2)
                painter.text(left, rect.bottom() + 2.55 * em, text, style.foreground, 0.95)
            if labels.y and pane.target:
                room = rect.height() + 2 * em
                first, *rest = legend_lines(labels.y, style, room - 2 * em) if style.for_print else [labels.y]
                lines = [(first, ""), (" ".join(rest), y_remark)] if rest else [(labels.y, y_remark)]
                for down, line in enumerate(lines):
                    text, width = fitted(*line, room, 0.95)
                    bottom = min(max(rect.center().y() + width / 2, width + 2), self.height())
                    qt_painter.save()
                    qt_painter.translate((0.8 + 1.1 * down if rest else 1.35) * em, bottom)
                    qt_painter.rotate(-90)
                    painter.text(0, 0, text, style.foreground, 0.95)
                    qt_painter.restore()
        if self.focus_shown:
            qt_painter.setPen(pen_of(style.likelihood, 2))
            qt_painter.setBrush(Qt.BrushStyle.NoBrush)
            qt_painter.drawRoundedRect(QRectF(self.rect()).adjusted(2, 2, -2, -2), 4, 4)

    def _paint_legend(self, qt_painter: QPainter) -> None:
        painter, em = self._plot_painter(qt_painter), self.theme.em
        for key, place in zip(self.keys, self._key_places, strict=True):
            x, y = place.x(), place.y()
            if key.with_line:
                painter.line((x - 0.3 * em, y), (x + 1.7 * em, y), key.colour, 1.8, dash=key.dash)
            if key.shape:
                painter.mark(x + (0.7 if key.with_line else 1.1) * em, y, key.colour, 4.5, key.shape)
            elif key.fill:
                painter.boxes([x + 0.4 * em, y - 0.35 * em, 1.3 * em, 0.7 * em], key.colour, key.fill)
            else:
                painter.line((x, y), (x + 1.75 * em, y), key.colour, 2.6, dash=key.dash)
            room, whole = self.width() - x - 2.3 * em, f"{key.text}    {key.aside}"
            fits = key.aside and self.theme.metrics(_LEGEND_SIZE).horizontalAdvance(whole) <= room
            for down, text in enumerate(legend_lines(whole if fits else key.text, self.theme, room)):
                colour = self.theme.foreground if self.theme.plain else key.colour
                painter.text(x + 2.1 * em, y + (0.33 + 1.35 * down) * em, text, colour, _LEGEND_SIZE)

    # Input goes straight to the handler: the scene's own hit testing would cost a large part of a frame.

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.input.press(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.input.double_click(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            pause_workers()
            self.input.drag(event.position())
        else:
            self.input.hover(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.input.release(event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self.input.hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.input.wheel(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == _PINCH:
            self.input.pinch(event.value(), self.mapFromGlobal(event.globalPosition()))
            event.accept()
            return True
        return bool(super().event(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.input.key(event))

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_keyboard = (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
            Qt.FocusReason.ShortcutFocusReason,
        )
        self.show_focus(event.reason() in by_keyboard)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.show_focus(False)

    def show_focus(self, shown: bool) -> None:
        if shown != self.focus_shown:
            self.focus_shown = shown
            self.renew_backdrop()
