"""Too many points to draw one by one: a density image, in which lone points stay as dots."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QObject, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.ui.base.style import Style
from likeline.ui.base.workers import Worker
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.scale import AxisScale

# Given a slice of the points, their positions.
Source = Callable[[slice], tuple[Array, Array]]

_CHUNK = 1 << 16  # stays in cache, and lets the window have the interpreter between chunks
_AT_ONCE = 60_000
_DOT = [(row, column) for row in range(-2, 3) for column in range(-2, 3) if row * row + column * column <= 5]


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: np.ndarray  # premultiplied ARGB, top row first
    x: AxisScale
    y: AxisScale
    tag: object = None  # whatever the owner needs to know about how it was made


def render(
    source: Source, count: int, x: AxisScale, y: AxisScale, style: Style, cancel: CancelCheck
) -> Picture:
    cell = style.scale / (2 if style.for_print else 1)
    width, height = max(round(x.length / cell), 1), max(round(y.length / cell), 1)
    x, y = AxisScale(x.span, 0, width, x.log), AxisScale(y.span, height, 0, y.log)
    counts = np.zeros((height + 2) * (width + 2), np.int32)
    for start in range(0, count, _CHUNK):
        cancel()
        with np.errstate(all="ignore"):
            across, up = source(slice(start, start + _CHUNK))
            # Whatever is off the picture, or undefined, lands in a border that is then cut away.
            columns = np.fmin(np.fmax(x.exact_pixel(across) + 1, 0), width + 1).astype(np.int32)
            rows = np.fmin(np.fmax(y.exact_pixel(up) + 1, 0), height + 1).astype(np.int32)
        np.add.at(counts, rows * (width + 2) + columns, np.int32(1))
    padded = np.pad(counts.reshape(height + 2, width + 2)[1:-1, 1:-1], 2)
    covering = np.zeros((height, width), np.int32)
    for row, column in _DOT:
        covering += padded[2 + row : 2 + row + height, 2 + column : 2 + column + width]
    most = max(int(covering.max()), 4)
    # Even a single point is clearly visible; crowding only darkens it.
    opacity = np.append(0, 0.42 + 0.3 * (np.log(np.arange(1, most + 1)) / np.log(most)) ** 2)
    colour = QColor(style.data)
    shades = sum(
        (opacity * value).astype(np.uint32) << shift
        for value, shift in zip(
            (255, colour.red(), colour.green(), colour.blue()), (24, 16, 8, 0), strict=True
        )
    )
    return Picture(np.asarray(shades, np.uint32)[covering], x, y)


def draw_pixels(painter: PlotPainter, pixels: np.ndarray, x: AxisScale, y: AxisScale) -> None:
    """An image made for these scales, wherever its data now falls."""
    across, up = (
        AxisScale(painter.x.span, painter.x.start, painter.x.end),
        AxisScale(painter.y.span, painter.y.start, painter.y.end),
    )
    left, right = map(across.exact_pixel, x.span)
    bottom, top = map(up.exact_pixel, y.span)
    if max(right - left, bottom - top) > 50_000:
        return
    height, width = pixels.shape
    image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_ARGB32_Premultiplied)
    painter.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.painter.setBrush(QColor(painter.style.data))  # in a PDF, an image takes the brush's opacity
    place = QRectF(left, top, right - left, bottom - top)
    if painter.style.for_print:
        painter.painter.drawImage(place, image.copy())
    else:  # on whole pixels, an image of the right size is blended without being resampled
        painter.painter.drawImage(place.toRect(), image)
    painter.painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class DensityImage:
    """Keeps a picture of the points up to date. While a new one is made, the old one is stretched to fit."""

    def __init__(self, owner: QObject, ready: Callable[[], None]) -> None:
        self.picture: Picture | None = None
        self.worker = Worker(owner)
        self._ready = ready
        self._wanted: Hashable = None

    def want(
        self,
        key: Hashable,
        source: Source,
        count: int,
        scales: tuple[AxisScale, AxisScale],
        style: Style,
        tag: object = None,
    ) -> None:
        if (key, scales, style) == self._wanted:
            return
        self._wanted = (key, scales, style)

        def job(cancel: CancelCheck) -> Picture:
            made = render(source, count, *scales, style, cancel)
            return Picture(made.pixels, made.x, made.y, tag)

        if count <= _AT_ONCE or style.for_print:
            self.worker.cancel()
            self.picture = job(never_cancel)
        else:
            self.worker.submit(job, self._take, interrupt=False)

    def forget(self) -> None:
        self.worker.cancel()
        self.picture = self._wanted = None

    def _take(self, picture: Picture) -> None:
        self.picture = picture
        self._ready()
