"""Drawing in pixels, whole arrays at a time."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPixmap, QPolygonF

from likeline.stats.base.dataset import Array
from likeline.text.escaping import one_line
from likeline.text.labels import BASELINE, SUBSCRIPT, SUPERSCRIPT, runs
from likeline.ui.base.style import Style, with_hats
from likeline.ui.plots.core.scale import AxisScale

Dash = Literal["solid", "dashed", "dotted", "dash-dot"]
Shape = Literal["disc", "grip", "ring", "diamond", "square", "triangle", "wedge"]

_PATTERNS = {"dashed": [3.0, 2.4], "dotted": [1.0, 2.0], "dash-dot": [5.0, 2.0, 1.0, 2.0]}
_CORNERS = {
    "diamond": ((1.3, 0), (0, 1.3), (-1.3, 0), (0, -1.3)),
    "triangle": ((0, -1.4), (1.25, 0.85), (-1.25, 0.85)),
    "wedge": ((0, 1.4), (1.25, -0.85), (-1.25, -0.85)),
}
_DROPS = {BASELINE: 0.0, SUBSCRIPT: 0.2, SUPERSCRIPT: -0.36}  # in ems
_SMOOTH = QPainter.RenderHint.Antialiasing


@lru_cache(maxsize=512)
def colour_of(name: str, alpha: float = 1.0) -> QColor:
    colour = QColor(name)
    colour.setAlphaF(alpha)
    return colour


@lru_cache(maxsize=512)
def pen_of(name: str, width: float, alpha: float = 1.0, dash: Dash = "solid") -> QPen:
    pen = QPen(colour_of(name, alpha), width, c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.BevelJoin)
    if dash != "solid":
        pen.setDashPattern(_PATTERNS[dash])
    return pen


@lru_cache(maxsize=64)
def _capped_pen(name: str, width: float) -> QPen:
    return QPen(colour_of(name), width, c=Qt.PenCapStyle.SquareCap)


@lru_cache(maxsize=256)
def _buffer(kind: type, fields: int, count: int) -> tuple[Array, Any, Any]:
    buffer = PrimitiveArray(kind, fields)
    buffer.resize(count)
    return buffer.ndarray(), buffer.drawargs(), buffer


def _packed(kind: type, columns: Sequence[Any]) -> Any:
    """Arguments for one of QPainter's array calls, without a Python object for each shape."""
    memory, arguments, _ = _buffer(kind, len(columns), np.broadcast(*columns).size)
    for field, column in enumerate(columns):
        memory[:, field] = column
    return arguments


def _chords(x: Array, y: Array, length: float, gap: float) -> list[Array]:
    """Return the dashes along a line as x0, y0, x1, y1. Qt's own take several times as long to stroke."""
    points = x + 1j * y
    kept = np.flatnonzero(np.isfinite(points))
    if len(kept) < 2:
        return [x[:0]] * 4
    points = points[kept]
    steps, breaks = np.abs(points[1:] - points[:-1]), kept[1:] - kept[:-1] > 1
    steps[breaks] = gap
    along = np.concatenate([[0.0], steps.cumsum()])
    starts = np.arange(0.0, min(along[-1], 100_000.0), length + gap)
    ends = starts + length
    if breaks.any():  # a dash keeps to the piece in which it ends or, failing that, starts
        firsts, lasts = np.append(0.0, along[1:][breaks]), np.append(along[:-1][breaks], along[-1])
        piece = firsts.searchsorted(starts + gap, "right") - 1
        starts, ends = np.maximum(starts, firsts[piece]), np.minimum(ends, lasts[piece])
        starts, ends = starts[ends > starts], ends[ends > starts]
    first, last = np.interp(starts, along, points), np.interp(ends, along, points)
    return [first.real, first.imag, last.real, last.imag]


def polygon_of(x: Array, y: Array) -> QPolygonF:
    polygon: QPolygonF = pg.functions.create_qpolygonf(len(x))
    memory = pg.functions.ndarray_from_qpolygonf(polygon)
    memory[:, 0], memory[:, 1] = x, y
    return polygon


def draw_mark(painter: QPainter, at: QPointF, shape: Shape, radius: float, colour: str, paper: str) -> None:
    hollow = shape == "ring"
    painter.setPen(pen_of(colour if hollow else paper, max(radius * (0.36 if hollow else 0.2), 0.8)))
    if radius < 3.5 and not hollow:  # in a crowd of small dots, rims would wash them out
        painter.setPen(Qt.PenStyle.NoPen)
        radius *= 0.9
    painter.setBrush(colour_of(paper if hollow else colour))
    if shape == "grip":  # two arrowheads, to say that it slides
        painter.drawEllipse(at, radius, radius)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour_of(paper))
        for side in (-1, 1):
            corners = [QPointF(0.17 * side, -0.44), QPointF(0.72 * side, 0), QPointF(0.17 * side, 0.44)]
            painter.drawPolygon([at + corner * radius for corner in corners])
    elif shape in _CORNERS:
        corners = [QPointF(*corner) for corner in _CORNERS[shape]]
        painter.drawPolygon([at + corner * radius for corner in corners])
    elif shape == "square":
        painter.drawRect(QRectF(at.x() - radius, at.y() - radius, 2 * radius, 2 * radius))
    else:
        painter.drawEllipse(at, radius * (0.85 if hollow else 1), radius * (0.85 if hollow else 1))


@lru_cache(maxsize=128)
def _stamp(shape: Shape, radius: float, colour: str, paper: str, ratio: float) -> QPixmap:
    side = 2 * int(radius * 1.5 * ratio + 2)
    stamp = QPixmap(side, side)
    stamp.fill(Qt.GlobalColor.transparent)
    with QPainter(stamp) as painter:
        painter.setRenderHint(_SMOOTH)
        draw_mark(painter, QPointF(side / 2, side / 2), shape, radius * ratio, colour, paper)
    return stamp


class _Label(NamedTuple):
    x: float
    y: float
    text: str
    colour: str | None
    anchors: Sequence[tuple[float, float]]
    size: float
    bold: bool


class PlotPainter:
    """Positions are pixels, as `x.pixel` and `y.pixel` give them. Widths and radii grow with the style."""

    def __init__(self, painter: QPainter, style: Style, x: AxisScale, y: AxisScale) -> None:
        self.painter, self.style, self.x, self.y = painter, style, x, y
        self.rect = QRectF(x.start, y.end, x.length, y.length)
        self._ratio = round(painter.deviceTransform().m11(), 2) or 1.0
        self._labels: list[_Label] = []
        self._taken: list[QRectF] = []
        painter.setRenderHint(_SMOOTH)

    def pixels(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Return where data values fall, across and down."""
        return self.x.pixel(x), self.y.pixel(y)

    def pen(self, colour: str, width: float, alpha: float = 1.0, dash: Dash = "solid") -> QPen:
        return pen_of(colour, width * self.style.scale * self.style.weight, alpha, dash)

    def curve(
        self, x: Array, y: Array, colour: str, width: float = 2.0, alpha: float = 1.0, dash: Dash = "solid"
    ) -> None:
        """A line through the points, broken where one is not finite."""
        painter, pen = self.painter, self.pen(colour, width, alpha, dash)
        painter.setPen(pen)
        if len(x) == 2:
            self.line((float(x[0]), float(y[0])), (float(x[1]), float(y[1])), colour, width, alpha, dash)
            return
        if dash in ("dashed", "dotted") and not self.style.for_print:
            dashes = _chords(x, y, *(length * pen.widthF() for length in _PATTERNS[dash]))
            self.segments(dashes, colour, width, alpha)
            return
        finite = np.isfinite(x + y)
        if dash == "solid" and alpha == 1 and pen.widthF() > 1 and not self.style.for_print:
            # Separate segments skip Qt's slow stroker; square caps hide the joints.
            ends = [x[:-1], y[:-1], x[1:], y[1:]]
            if not finite.all():
                joined = finite[1:] & finite[:-1]
                ends = [values[joined] for values in ends]
            if len(ends[0]):
                painter.setPen(_capped_pen(colour, pen.widthF()))
                painter.drawLines(*_packed(QLineF, ends))
            return
        gaps = np.flatnonzero(~finite).tolist()
        for first, last in zip([-1, *gaps], [*gaps, len(x)], strict=True):
            if last - first > 2:
                painter.drawPolyline(polygon_of(x[first + 1 : last], y[first + 1 : last]))

    def line(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        colour: str,
        width: float = 1.0,
        alpha: float = 1.0,
        dash: Dash = "solid",
    ) -> None:
        if math.isfinite(sum(start) + sum(end)):
            self.painter.setPen(self.pen(colour, width, alpha, dash))
            self.painter.drawLine(QLineF(*start, *end))

    def vertical(
        self, x: float, colour: str, width: float = 1.0, alpha: float = 1.0, dash: Dash = "solid"
    ) -> None:
        self.line((x, self.y.start), (x, self.y.end), colour, width, alpha, dash)

    def horizontal(
        self, y: float, colour: str, width: float = 1.0, alpha: float = 1.0, dash: Dash = "solid"
    ) -> None:
        self.line((self.x.start, y), (self.x.end, y), colour, width, alpha, dash)

    def segments(
        self, ends: Sequence[Any], colour: str, width: float = 1.0, alpha: float = 1.0, dash: Dash = "solid"
    ) -> None:
        """Many lines, from x0, y0, x1, y1."""
        if np.broadcast(*ends).size:
            self.painter.setPen(self.pen(colour, width, alpha, dash))
            self.painter.drawLines(*_packed(QLineF, ends))

    def sticks(self, x: Array, y0: Any, y1: Any, colour: str, width: float = 1.0, alpha: float = 1.0) -> None:
        """Vertical lines, as boxes on whole pixels: crisp, and far quicker than stroking."""
        thickness = max(round(width * self.style.scale * self.style.weight), 1)
        self.boxes([x - thickness / 2, np.minimum(y0, y1), thickness, np.abs(y1 - y0)], colour, alpha)

    def boxes(self, frames: Sequence[Any], colour: str, alpha: float = 1.0, edge: float = 0.0) -> None:
        """Rectangles, from left, top, width and height. `edge` is the opacity of their outline."""
        if not np.broadcast(*frames).size:
            return
        painter = self.painter
        painter.setRenderHint(_SMOOTH, self.style.for_print)
        painter.setPen(
            pen_of(colour, max(round(self.style.scale * self.style.weight), 1), edge)
            if edge
            else Qt.PenStyle.NoPen
        )
        painter.setBrush(colour_of(colour, alpha) if alpha else Qt.BrushStyle.NoBrush)
        if self.style.for_print:  # a PDF would join them in one path, with holes where they overlap
            for frame in np.broadcast(*frames):
                if abs(frame[2] * frame[3]) > 0:
                    painter.drawRect(QRectF(*map(float, frame)))
        else:
            painter.drawRects(*_packed(QRectF, frames))
        painter.setRenderHint(_SMOOTH)

    def fill(self, x: Array, y: Array, colour: str, alpha: float) -> None:
        """A polygon with hard edges, for shapes that are faint or get an outline."""
        finite = np.isfinite(x + y)
        if not finite.any():
            return
        painter = self.painter
        painter.setRenderHint(_SMOOTH, self.style.for_print)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour_of(colour, alpha))
        painter.drawPolygon(polygon_of(x[finite], y[finite]))
        painter.setRenderHint(_SMOOTH)

    def shapes(self, x: Array, y: Array, colour: str, alpha: float, edge: str, width: float) -> None:
        """Fill each row's polygon, and outline all of it but its first and last corners."""
        painter, pen = self.painter, self.pen(edge, width)
        whole = np.isfinite((x + y).sum(axis=1)).tolist()
        painter.setBrush(colour_of(colour, alpha))
        for one_x, one_y in itertools.compress(zip(x, y, strict=True), whole):
            painter.setRenderHint(_SMOOTH, self.style.for_print)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.drawPolygon(polygon_of(one_x, one_y))
            painter.setRenderHint(_SMOOTH)
            if pen.widthF() > 1:
                self.curve(one_x[1:-1], one_y[1:-1], edge, width)
            else:
                painter.setPen(pen)
                painter.drawPolyline(polygon_of(one_x[1:-1], one_y[1:-1]))

    def band(self, x: Array, low: Any, high: Any, colour: str, alpha: float) -> None:
        low, high = np.broadcast_to(low, x.shape), np.broadcast_to(high, x.shape)
        self.fill(np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]), colour, alpha)

    def mark(self, x: float, y: float, colour: str, radius: float = 5.0, shape: Shape = "disc") -> None:
        if math.isfinite(x + y):
            radius *= self.style.scale
            if self.style.for_print:
                draw_mark(self.painter, QPointF(x, y), shape, radius, colour, self.style.paper)
            else:
                stamp = _stamp(shape, radius, colour, self.style.paper, self._ratio)
                half = stamp.width() / self._ratio / 2
                self.painter.drawPixmap(
                    QRectF(x - half, y - half, 2 * half, 2 * half), stamp, QRectF(stamp.rect())
                )
            self._taken.append(QRectF(x - 0.7 * radius, y - 0.7 * radius, 1.4 * radius, 1.4 * radius))

    def marks(
        self, x: Array, y: Array, colour: str, radius: float = 5.0, shape: Shape = "disc", alpha: Any = 1.0
    ) -> None:
        seen = self.x.shows(x, 20) & self.y.shows(y, 20)
        x, y, painter = x[seen], y[seen], self.painter
        alpha = alpha[seen] if isinstance(alpha, np.ndarray) else alpha
        if self.style.for_print:
            radius = min(radius, 3.2) if self.style.plain else radius  # a reader needs no grip on a point
            for one_x, one_y, opacity in np.broadcast(x, y, alpha):
                painter.setOpacity(opacity)
                draw_mark(
                    painter, QPointF(one_x, one_y), shape, radius * self.style.scale, colour, self.style.paper
                )
            painter.setOpacity(1.0)
        elif len(x):
            ratio = self._ratio
            stamp = _stamp(shape, radius * self.style.scale, colour, self.style.paper, ratio)
            fields = [x, y, 0, 0, stamp.width(), stamp.height(), 1 / ratio, 1 / ratio, 0, alpha]
            first, count = _packed(QPainter.PixmapFragment, fields)
            painter.drawPixmapFragments(first, count, stamp)

    def halo(self, x: float, y: float, radius: float = 12.0) -> None:
        """The glow of the point under the pointer."""
        if not math.isfinite(x + y):
            return
        self.painter.setPen(self.pen(self.style.foreground, 1.2))
        self.painter.setBrush(colour_of(self.style.glow, 0.45 if self.style.dark else 0.75))
        self.painter.drawEllipse(QPointF(x, y), radius * self.style.scale, radius * self.style.scale)

    def glowing_line(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        """That point's share of a total."""
        self.line(start, end, self.style.foreground, 6)
        self.line(start, end, self.style.glow, 4)

    def label(
        self,
        x: float,
        y: float,
        text: str,
        colour: str | None = None,
        anchors: Sequence[tuple[float, float]] = ((0.5, 1.0), (0.5, 0.0)),
        size: float = 0.9,
        bold: bool = False,
    ) -> None:
        """Text on a patch of paper, which `write_labels` puts at the first of its anchors that is free.

        An anchor is the place in the label that goes beside (x, y): (0, 0) is its top left corner.
        """
        if math.isfinite(x + y):
            self._labels.append(_Label(x, y, with_hats(text), colour, anchors, size, bold))

    def write_labels(self) -> None:
        """On top of everything, bold ones first. One that would cover a mark or another label is left out."""
        style, inside, gap = self.style, self.rect, 0.65 * self.style.em
        for x, y, text, colour, anchors, size, bold in sorted(self._labels, key=lambda label: not label.bold):
            metrics = style.metrics(size, bold=bold)
            width, height = style.width(text, size, bold=bold) + 6, metrics.height()
            for across, down in anchors:
                left, top = (
                    x - across * width + (1 - 2 * across) * gap,
                    y - down * height + (1 - 2 * down) * gap,
                )
                box = QRectF(max(min(left, inside.right() - width), inside.left()), top, width, height)
                fits = inside.top() <= top <= inside.bottom() - height and (
                    across == 0.5 or box.left() == left
                )
                if fits and not any(map(box.intersects, self._taken)):
                    self._taken.append(box)
                    self.painter.fillRect(box, colour_of(style.paper, 0.82))
                    self.text(box.left() + 3, top + metrics.ascent(), text, colour, size, bold)
                    break
        self._labels.clear()

    def text(
        self,
        x: float,
        baseline: float,
        text: str,
        colour: str | None = None,
        size: float = 1.0,
        bold: bool = False,
    ) -> None:
        self.painter.setFont(self.style.font(size, bold=bold))
        self.painter.setPen(colour_of(self.style.legible(colour) if colour else self.style.muted))
        if text.isprintable():
            self.painter.drawText(QPointF(x, baseline), text)
            return
        style = self.style
        for level, run in runs(one_line(text)):
            font = (style.font if level == BASELINE else style.small_font)(size, bold=bold)
            self.painter.setFont(font)
            self.painter.drawText(QPointF(x, baseline + _DROPS[level] * size * style.em), run)
            x += QFontMetricsF(font).horizontalAdvance(run)

    def message(self, text: str, *, at_top: bool = False) -> None:
        """A sentence where the picture would be."""
        style, painter = self.style, self.painter
        room = self.rect.adjusted(1.5 * style.em, style.em, -1.5 * style.em, -style.em)
        place = Qt.AlignmentFlag.AlignTop if at_top else Qt.AlignmentFlag.AlignVCenter
        flags = (Qt.AlignmentFlag.AlignHCenter | place).value | Qt.TextFlag.TextWordWrap.value
        painter.setFont(style.font(1.05))
        patch = painter.boundingRect(room, flags, text).adjusted(-8, -5, 8, 5)
        painter.fillRect(patch, colour_of(style.paper, 0.88))
        painter.setPen(colour_of(style.muted))
        painter.drawText(room, flags, text)


AROUND = ((0.0, 1.0), (1.0, 1.0), (0.0, 0.0), (1.0, 0.0), (0.5, 1.0), (0.5, 0.0))
BELOW = ((0.5, 0.0), (0.0, 0.0), (1.0, 0.0), (0.5, 1.0), (0.0, 1.0), (1.0, 1.0))
ABOVE = ((0.5, 1.0), (0.0, 1.0), (1.0, 1.0), (0.5, 0.0), (0.0, 0.0), (1.0, 0.0))
