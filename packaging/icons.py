"""Draws the icon in every size and format, from the two drawings in resources/icons."""

import struct
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QRectF, Qt
from PySide6.QtGui import QImage, QImageWriter, QPainter
from PySide6.QtSvg import QSvgRenderer

FOLDER = Path(__file__).resolve().parent.parent / "resources" / "icons"
SIZES = (16, 24, 32, 48, 64, 128, 256)
_MAC_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}
_MAC_MARGIN = 0.07  # macOS leaves this much room around every icon in the Dock


def png(size: int, margin: float = 0.0) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    drawing = QSvgRenderer(str(FOLDER / ("likeline-small.svg" if size <= 24 else "likeline.svg")))
    edge = size * margin
    with QPainter(image) as painter:
        drawing.render(painter, QRectF(edge, edge, size - 2 * edge, size - 2 * edge))
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    return bytes(buffer.data().data())


def ico(sizes: Sequence[int]) -> bytes:
    """Qt's writers for Windows and macOS icons hold only one size a file."""
    pictures = [png(size) for size in sizes]
    directory, offset = struct.pack("<3H", 0, 1, len(sizes)), 6 + 16 * len(sizes)
    for size, picture in zip(sizes, pictures, strict=True):
        directory += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        offset += len(picture)
    return directory + b"".join(pictures)


def icns() -> bytes:
    def block(kind: bytes, body: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(body)) + body

    return block(b"icns", b"".join(block(kind, png(size, _MAC_MARGIN)) for kind, size in _MAC_SIZES.items()))


def banner() -> QImage:
    """The side of the Windows installer's last page, at twice its nominal size."""
    image = QImage(328, 628, QImage.Format.Format_RGB32)
    image.fill("#DCEEF9")
    with QPainter(image) as painter:
        painter.drawImage(52, 90, QImage.fromData(png(224)))
    return image


def draw_all(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for size in SIZES:
        (folder / f"{size}.png").write_bytes(png(size))
    (folder / "likeline.ico").write_bytes(ico(SIZES))
    (folder / "likeline.icns").write_bytes(icns())
    banner().save(str(folder / "banner.bmp"))


if __name__ == "__main__":
    draw_all(Path(sys.argv[1]))
