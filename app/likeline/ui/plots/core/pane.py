"""One pair of axes in a plot: a pyqtgraph view box for its ranges, and a callback that paints in pixels."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEasingCurve, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsScene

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


class Pane:
    def __init__(
        self,
        scene: QGraphicsScene,
        style: Style,
        draw: Callable[[PlotPainter], None],
        moved: Callable[[], None],
    ) -> None:
        """`moved` is called whenever the axes or their labels change."""
        self.style = style
        self.labels = Labels()
        self.titled = True
        self.show_x_ticks = True
        self.show_y_ticks = True
        self.gridded = True  # else it is a picture with no axes
        self.target: tuple[Span, Span] | None = None
        self.x_ticks = self.y_ticks = Ticks()
        self._draw, self._moved = draw, moved
        self._rect = QRectF(0, 0, 100, 100)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        scene.addItem(self.box)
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

    def _ticks(self, span: Span, count: float, kind: AxisKind) -> Ticks:
        """Return an axis's ticks. Paper cannot be zoomed, so there two give way to closer ones."""
        found = ticks(span, count, kind)
        is_sparse = self.style.for_print and kind == "linear" and len(found.marks) < 3
        return ticks(span, 1.5 * count, kind) if is_sparse else found

    def _measure(self) -> None:
        (x_span, y_span), rect, em, labels = self.spans, self._rect, self.style.em, self.labels
        self.x = AxisScale(x_span, rect.left(), rect.right(), labels.x_kind == "log")
        self.y = AxisScale(y_span, rect.bottom(), rect.top(), labels.y_kind == "log")
        self.x_ticks = self._ticks(x_span, rect.width() / (4.6 * em), labels.x_kind)
        self.y_ticks = self._ticks(
            y_span, rect.height() / (2.7 * em), "linear" if labels.y_kind == "date" else labels.y_kind
        )
        self._grid = (
            AxisScale(x_span, rect.left(), rect.right()).pixel(
                np.array([at for at, _ in self.x_ticks.marks])
            ),
            AxisScale(y_span, rect.bottom(), rect.top()).pixel(
                np.array([at for at, _ in self.y_ticks.marks])
            ),
        )
        self._moved()

    def draw_grid(self, painter: PlotPainter) -> None:
        """It moves only with the axes, so the plot keeps it in a cached layer."""
        if not self.gridded:
            return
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

    def draw_tick_labels(self, painter: PlotPainter) -> None:
        if not self.target:
            return
        rect, style = self._rect, self.style
        metrics = style.metrics(TICK_SIZE)
        if self.show_y_ticks:
            last = math.inf
            for y, (_, text) in zip(self._grid[1].tolist(), self.y_ticks.marks, strict=True):
                if last - y > 1.3 * metrics.capHeight():
                    left, last = rect.left() - 0.45 * style.em - metrics.horizontalAdvance(text), y
                    painter.text(left, y + metrics.capHeight() / 2, text, None, TICK_SIZE)
        taken = -math.inf
        for x, (_, text) in zip(self._grid[0].tolist(), self.x_ticks.marks, strict=True):
            width = metrics.horizontalAdvance(text)
            left = min(x - width / 2, painter.x.end - width - 1)
            if self.show_x_ticks and left > taken:
                painter.text(left, rect.bottom() + 0.35 * style.em + metrics.ascent(), text, None, TICK_SIZE)
                taken = left + width + 0.4 * style.em

    def paint(self, qt_painter: QPainter) -> None:
        """Paint what lies within the axes."""
        qt_painter.save()
        try:
            qt_painter.setClipRect(self._rect, Qt.ClipOperation.IntersectClip)
            painter = PlotPainter(qt_painter, self.style, self.x, self.y)
            # Marks far off screen or outside a curve's domain are clipped or skipped, not errors.
            with np.errstate(all="ignore"):
                self._draw(painter)
                painter.write_labels()
        finally:
            qt_painter.restore()


def _usable(span: Span) -> Span:
    low, high = float(span[0]), float(span[1])
    if not (abs(low) < 1e300 and abs(high) < 1e300):
        return 0.0, 1.0
    wide_enough = high - low > max(abs(high) * 1e-14, 1e-290)
    return (low, high) if wide_enough else padded((low, low))


def _overlap(one: Span, other: Span) -> bool:
    whole = max(one[1], other[1]) - min(one[0], other[0])
    return math.isfinite(whole) and min(one[1] - one[0], other[1] - other[0]) > whole / 12
