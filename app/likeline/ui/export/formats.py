"""One drawing as a picture, an SVG or a PDF."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from likeline import __version__
from likeline.text.escaping import one_line
from likeline.ui.base.style import PRINT

FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
MOST_PIXELS = 8000
_VECTOR_DPI = 96
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


@dataclass(frozen=True)
class Size:
    """A sheet as it measures on paper."""

    width_mm: float
    height_mm: float
    resolution: float = 300  # of a PNG, in dots an inch
    type_points: float = 9  # marks and lines keep in proportion to the type

    @property
    def inches(self) -> QSizeF:
        return QSizeF(self.width_mm, self.height_mm) / 25.4

    @property
    def pixels(self) -> QSize:
        """Of a PNG, whose resolution gives way to MOST_PIXELS."""
        return (
            self.inches * min(self.resolution, MOST_PIXELS * 25.4 / max(self.width_mm, self.height_mm))
        ).toSize()

    @property
    def extent(self) -> QSizeF:
        """In the style's units, which are what is painted."""
        return self.inches * (72 * PRINT.em / self.type_points)


@dataclass(frozen=True)
class Drawing:
    title: str
    size: Size
    paint: Callable[[QPainter], None]  # over the size's `extent`


def paint_sheet(drawing: Drawing, painter: QPainter, width: float) -> None:
    """Paint the drawing this wide in the device's own units."""
    hints, extent = QPainter.RenderHint, drawing.size.extent
    painter.save()
    painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform | hints.LosslessImageRendering)
    painter.scale(width / extent.width(), width / extent.width())
    painter.fillRect(QRectF(-1, -1, extent.width() + 2, extent.height() + 2), PRINT.paper)
    drawing.paint(painter)
    painter.restore()


def picture(drawing: Drawing, pixels: QSize | None = None) -> QImage:
    image = QImage((pixels or drawing.size.pixels).expandedTo(QSize(1, 1)), QImage.Format.Format_RGB32)
    image.fill(PRINT.paper)
    with QPainter(image) as painter:
        paint_sheet(drawing, painter, image.width())
    image.setDotsPerMeterX(per_metre := round(1000 * image.width() / drawing.size.width_mm))
    image.setDotsPerMeterY(per_metre)
    return image


def png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    generator.setOutputDevice(buffer)
    generator.setResolution(_VECTOR_DPI)
    generator.setSize((drawing.size.inches * _VECTOR_DPI).toSize())
    generator.setViewBox(QRectF(QPointF(), drawing.size.extent))
    generator.setTitle(one_line(drawing.title))
    generator.setDescription(f"Drawn by Likeline {__version__}")
    with QPainter(generator) as painter:
        paint_sheet(drawing, painter, drawing.size.extent.width())
    text = _NOT_IN_XML.sub("\ufffd", bytes(buffer.data().data()).decode())
    # Qt rounds the size to the screen's pixels.
    exact = f'<svg width="{drawing.size.width_mm:g}mm" height="{drawing.size.height_mm:g}mm"'
    text = re.sub(r'<svg width="[^"]*" height="[^"]*"', exact, text, count=1)
    return re.sub(r'(?<=font-family=")[^"<>]*(?="[^<>]*>)', _css_families, text).encode()


def _css_families(found: re.Match[str]) -> str:
    """Return a font's name as CSS wants it, with a fallback: a reader who lacks it would get a serif."""
    name = found[0]
    plain = re.fullmatch(r"[A-Za-z][\w-]*( [A-Za-z][\w-]*)*", name)
    return (name if plain else "'" + name.replace("'", "\\'") + "'") + ", sans-serif"


def pdf(*pages: Drawing) -> bytes:
    """Return a PDF with the title and the size of its first page."""
    buffer, drawing = QBuffer(), pages[0]
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(one_line(drawing.title))
    writer.setCreator(f"Likeline {__version__}")
    writer.setResolution(_VECTOR_DPI)
    writer.setPageSize(
        QPageSize(drawing.size.inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        for page in pages:
            if page is not drawing:
                writer.newPage()
            paint_sheet(page, painter, page.size.inches.width() * _VECTOR_DPI)
    return bytes(buffer.data().data())


def encoder(drawing: Drawing, suffix: str) -> Callable[[], bytes]:
    """Paints now, as plots belong to the window's thread. The rest of the work may go to a worker."""
    if suffix.lower() == ".png":
        image = picture(drawing)
        return lambda: png(image)
    content = svg(drawing) if suffix.lower() == ".svg" else pdf(drawing)
    return lambda: content
