"""One drawing as a picture, an SVG or a PDF."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator

from likeline import __version__
from likeline.text.escaping import one_line
from likeline.ui.base.style import PRINT

FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
_INCHES_PER_METRE = 1 / 0.0254
_NOT_IN_XML = re.compile("[\ufffe\uffff]")


@dataclass(frozen=True)
class Size:
    """In pixels at this resolution, which also settles the size on paper."""

    width: int
    height: int
    dpi: int
    text: int = 100  # the size of type, marks and lines, in per cent of the usual

    @property
    def inches(self) -> QSizeF:
        return QSizeF(self.width, self.height) / self.dpi


@dataclass(frozen=True)
class Drawing:
    """`paint` works in the style's units, of which the sheet measures `extent`."""

    title: str
    size: Size
    extent: QSizeF
    paint: Callable[[QPainter], None]


def _paint(drawing: Drawing, painter: QPainter, width: float) -> None:
    hints = QPainter.RenderHint
    painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform | hints.LosslessImageRendering)
    painter.scale(width / drawing.extent.width(), width / drawing.extent.width())
    painter.fillRect(QRectF(-1, -1, drawing.extent.width() + 2, drawing.extent.height() + 2), PRINT.paper)
    drawing.paint(painter)


def _screen_dpi() -> int:
    """The axes replay a QPicture, which would rescale itself on a device of any other resolution."""
    return QPicture().logicalDpiX()


def picture(drawing: Drawing, shrink: float = 1.0) -> QImage:
    size = drawing.size
    image = QImage(
        max(round(size.width * shrink), 1), max(round(size.height * shrink), 1), QImage.Format.Format_RGB32
    )
    image.fill(PRINT.paper)
    with QPainter(image) as painter:
        _paint(drawing, painter, image.width())
    image.setDotsPerMeterX(round(size.dpi * _INCHES_PER_METRE))
    image.setDotsPerMeterY(round(size.dpi * _INCHES_PER_METRE))
    return image


def png(image: QImage) -> bytes:
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def svg(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default version cannot clip
    generator.setOutputDevice(buffer)
    generator.setResolution(_screen_dpi())
    generator.setSize((drawing.size.inches * _screen_dpi()).toSize())
    generator.setViewBox(QRectF(0, 0, drawing.extent.width(), drawing.extent.height()))
    generator.setTitle(one_line(drawing.title))
    generator.setDescription(f"Drawn by Likeline {__version__}")
    with QPainter(generator) as painter:
        _paint(drawing, painter, drawing.extent.width())
    text = _NOT_IN_XML.sub("\ufffd", bytes(buffer.data().data()).decode())
    return re.sub(r'(?<=font-family=")[^"<>]*(?="[^<>]*>)', _css_families, text).encode()


def _css_families(found: re.Match[str]) -> str:
    """Return a font's name as CSS wants it, with a fallback: a reader who lacks it would get a serif."""
    name = found[0]
    plain = re.fullmatch(r"[A-Za-z][\w-]*( [A-Za-z][\w-]*)*", name)
    return (name if plain else "'" + name.replace("'", "\\'") + "'") + ", sans-serif"


def pdf(drawing: Drawing) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setTitle(one_line(drawing.title))
    writer.setCreator(f"Likeline {__version__}")
    writer.setResolution(_screen_dpi())
    writer.setPageSize(
        QPageSize(drawing.size.inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    with QPainter(writer) as painter:
        _paint(drawing, painter, drawing.size.inches.width() * _screen_dpi())
    return bytes(buffer.data().data())


def encoder(drawing: Drawing, suffix: str) -> Callable[[], bytes]:
    """Paints now, as plots belong to the window's thread. The rest of the work may go to a worker."""
    if suffix.lower() == ".png":
        image = picture(drawing)
        return lambda: png(image)
    content = svg(drawing) if suffix.lower() == ".svg" else pdf(drawing)
    return lambda: content
