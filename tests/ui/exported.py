"""Names an export's file, and reads it back."""

import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler-utils")


def save_as(app, path):
    (dialog,) = [one for one in app.window.findChildren(QFileDialog) if one.isVisible()]
    box = dialog.findChild(QLineEdit, "fileNameEdit")
    dialog.activateWindow()
    box.setFocus()
    app.wait_until(box.hasFocus)
    box.selectAll()
    QTest.keyClicks(box, str(path))
    QTest.keyClick(box, Qt.Key.Key_Return)
    app.window.activateWindow()
    app.settle()
    return path


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(np.int16)


def coloured(drawn, colour, tolerance=24):
    near = np.abs(drawn - np.array(QColor(colour).getRgb()[:3], np.int16)) <= tolerance
    return near[..., 0] & near[..., 1] & near[..., 2]


def svg_text(content):
    return " ".join(text.text or "" for text in ElementTree.fromstring(content).findall(".//{*}text"))


def _poppler(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, check=True)
    assert not done.stderr
    return done.stdout


def pdf_text(path):
    """On one line, with a form feed after each page."""
    pages = _poppler("pdftotext", "-layout", path, "-").decode().split("\f")
    return "\f".join(" ".join(page.split()) for page in pages)


def pdf_pixels(path, width, height):
    return pixels(QImage.fromData(_poppler("pdftoppm", "-scale-to-x", width, "-scale-to-y", height, path)))
