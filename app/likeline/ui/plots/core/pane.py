"""One pair of axes inside a plot: a pyqtgraph view box, its axes, and a canvas that paints in pixels."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEasingCurve, QRectF, QVariantAnimation
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem, QGraphicsScene

from likeline.document.document import Span
from likeline.ui.base.style import Style
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.plots.core.ticks import AxisKind, Ticks, padded, ticks

TICK_SIZE = 0.86
_SETTLE_MS = 220


@dataclass(frozen=True)
class Labels:
    title: str = ""  # above the pane; in small panes it names the y axis
    colour: str | None = None
    x: str = ""
    y: str = ""
    x_kind: AxisKind = "linear"
    y_kind: AxisKind = "linear"


class Canvas(QGraphicsRectItem):
    """One item paints a whole layer: an item for each mark would cost more than the painting does."""

    def __init__(self, draw: Callable[[QPainter], None]) -> None:
        super().__init__()
        self._draw = draw
        self.setPen(pg.mkPen(None))

    def paint(self, qt_painter: QPainter, *_: Any) -> None:
        # Marks far off screen or outside a curve's domain are clipped or skipped, not errors.
        with np.errstate(all="ignore"):
            try:
                self._draw(qt_painter)
            except Exception as error:
                # Left pending while Qt paints the next item, an exception crashes PySide.
                sys.excepthook(type(error), error, error.__traceback__)


class Axis(pg.AxisItem):
    """Every repaint asks each item for its bounds, and pyqtgraph works them out afresh."""

    bounds = QRectF()

    def boundingRect(self) -> QRectF:
        return self.bounds

    def place(self, rect: QRectF) -> None:
        self.setWidth(rect.width()) if self.orientation == "left" else self.setHeight(rect.height())
        self.setGeometry(rect)
        self.prepareGeometryChange()
        self.bounds = super().boundingRect()


class Pane:
    def __init__(
        self,
        scene: QGraphicsScene,
        style: Style,
        draw: Callable[[PlotPainter], None],
        moved: Callable[[], None],
    ) -> None:
        self.style = style
        self.labels = Labels()
        self.titled = True
        self.show_x_ticks = True
        self.show_y_ticks = True
        self.target: tuple[Span, Span] | None = None
        self.x_ticks = self.y_ticks = Ticks()
        self._draw, self._moved = draw, moved
        self._rect = QRectF(0, 0, 100, 100)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
        # In SVG its clip would stay in force, and cut off the axis names.
        self.box.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape, False)
        self._axes = {side: Axis(side) for side in ("left", "bottom")}
        for axis in self._axes.values():
            axis.enableAutoSIPrefix(False)
        self.canvas = Canvas(self._paint)
        for item in (self.box, *self._axes.values(), self.canvas):
            scene.addItem(item)
        self._glide = QVariantAnimation(scene, duration=_SETTLE_MS, startValue=0.0, endValue=1.0)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self._step)
        self._departure = self.spans
        self._measure()

    @property
    def spans(self) -> tuple[Span, Span]:
        (left, right), (bottom, top) = self.box.state["viewRange"]
        return (left, right), (bottom, top)

    @property
    def rect(self) -> QRectF:
        return self._rect

    @property
    def gliding(self) -> bool:
        return self._glide.state() == QVariantAnimation.State.Running

    def place(self, rect: QRectF, style: Style) -> None:
        self._rect, self.style = rect, style
        self.box.setGeometry(rect)
        self.canvas.setRect(rect)
        room = 5 * style.em
        for axis in self._axes.values():
            axis.setPen(pg.mkPen(None))
            axis.setTextPen(style.muted)
            axis.setStyle(
                tickFont=style.font(TICK_SIZE), tickLength=0, tickTextOffset=2, hideOverlappingLabels=40
            )
            axis.setStyle(textFillLimits=[(0, 9.0)], autoExpandTextSpace=False)
            axis.setCacheMode(
                QGraphicsItem.CacheMode.NoCache
                if style.for_print
                else QGraphicsItem.CacheMode.DeviceCoordinateCache
            )
        self._axes["left"].place(QRectF(rect.left() - room - 3, rect.top(), room, rect.height()))
        self._axes["bottom"].place(QRectF(rect.left(), rect.bottom() + 3, rect.width(), 2 * style.em))
        self._measure()

    def name(self, labels: Labels) -> None:
        if labels != self.labels:
            self.labels = labels
            self._measure()

    def aim(self, x: Span, y: Span, *, glide: bool = True) -> None:
        """Go to these spans: smoothly if they are near, as when axes settle after a drag."""
        target = (_usable(x), _usable(y))
        if target == self.target and (glide or not self.gliding):
            return
        near = self.target is not None and all(map(_overlap, self.spans, target))
        self._glide.stop()
        self._departure, self.target = self.spans, target
        if glide and near and not self.style.for_print:
            self._glide.start()
        else:
            self._show(*target)

    def follow_x(self, span: Span) -> None:
        """Take another pane's x axis, without disturbing y."""
        if self.target:
            self._departure, self.target = (span, self._departure[1]), (span, self.target[1])
            self._show(span, self.spans[1])

    def blank(self) -> None:
        """Show no axes, because there is nothing to measure."""
        if self.target:
            self._glide.stop()
            self.target = None
            self._measure()

    def hold(self) -> None:
        """Stop moving, because a gesture has begun."""
        if self.gliding and self.target:
            self.aim(*self.target, glide=False)

    def _step(self, share: float) -> None:
        if self.target:
            between = np.array(self._departure) * (1 - share) + np.array(self.target) * share
            self._show(*between.tolist())

    def _show(self, x: Span, y: Span) -> None:
        self.box.setRange(xRange=x, yRange=y, padding=0)
        self._measure()

    def _measure(self) -> None:
        (x_span, y_span), rect, em, labels = self.spans, self._rect, self.style.em, self.labels
        self.x = AxisScale(x_span, rect.left(), rect.right(), labels.x_kind == "log")
        self.y = AxisScale(y_span, rect.bottom(), rect.top(), labels.y_kind == "log")
        self.x_ticks = ticks(x_span, rect.width() / (4.6 * em), labels.x_kind)
        self.y_ticks = ticks(
            y_span, rect.height() / (2.7 * em), "linear" if labels.y_kind == "date" else labels.y_kind
        )
        for side, span, marks, shown in (
            ("bottom", x_span, self.x_ticks.marks, self.show_x_ticks),
            ("left", y_span, self.y_ticks.marks, self.show_y_ticks),
        ):
            # Never hidden: pyqtgraph gives a hidden axis no size, and does not give it back.
            marks = marks if shown and self.target else ()
            self._axes[side].setRange(*span)
            self._axes[side].setTicks([list(marks)])
        self._grid = (
            AxisScale(x_span, rect.left(), rect.right()).pixel(
                np.array([at for at, _ in self.x_ticks.marks])
            ),
            AxisScale(y_span, rect.bottom(), rect.top()).pixel(
                np.array([at for at, _ in self.y_ticks.marks])
            ),
        )
        self.canvas.update()
        self._moved()

    def draw_grid(self, painter: PlotPainter) -> None:
        """It moves only with the axes, so the plot keeps it in a cached layer."""
        rect, style = self._rect, self.style
        if self.target:
            painter.boxes([self._grid[0], rect.top(), 1, rect.height()], style.grid)
            if self.show_y_ticks:
                painter.boxes([rect.left(), self._grid[1], rect.width(), 1], style.grid)
            length = round(0.35 * style.em)
            if self.x_ticks.minor:
                x = AxisScale(self.x.span, rect.left(), rect.right()).pixel(np.array(self.x_ticks.minor))
                painter.boxes([x, rect.bottom() - length, 1, length], style.muted, 0.7)
            if self.y_ticks.minor and self.show_y_ticks:
                y = AxisScale(self.y.span, rect.bottom(), rect.top()).pixel(np.array(self.y_ticks.minor))
                painter.boxes([rect.left(), y, length, 1], style.muted, 0.7)
            painter.boxes([rect.left(), rect.top(), 1, rect.height()], style.rule)
            painter.boxes([rect.left(), rect.bottom() - 1, rect.width(), 1], style.rule)
            if style.for_print:  # a faint grid may not survive a printer
                painter.boxes([self._grid[0] - 0.5, rect.bottom(), 1, 3], style.rule)
                painter.boxes([rect.left() - 3, self._grid[1] - 0.5, 3 * self.show_y_ticks, 1], style.rule)

    def _paint(self, qt_painter: QPainter) -> None:
        qt_painter.setClipRect(self._rect)
        painter = PlotPainter(qt_painter, self.style, self.x, self.y)
        self._draw(painter)
        painter.write_labels()


def _usable(span: Span) -> Span:
    low, high = float(span[0]), float(span[1])
    if not (abs(low) < 1e300 and abs(high) < 1e300):
        return 0.0, 1.0
    wide_enough = high - low > max(abs(high) * 1e-14, 1e-290)
    return (low, high) if wide_enough else padded((low, low))


def _overlap(one: Span, other: Span) -> bool:
    whole = max(one[1], other[1]) - min(one[0], other[0])
    return math.isfinite(whole) and min(one[1] - one[0], other[1] - other[0]) > whole / 12
