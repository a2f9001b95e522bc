"""Regenerates docs/images from the real window: python packaging/dev.py pictures"""

import os
import tempfile
from pathlib import Path

os.environ["LIKELINE_HOME"] = tempfile.mkdtemp()

import numpy as np
from PIL import Image
from PySide6.QtGui import QImage

from likeline.document import edits
from likeline.storage import examples
from likeline.ui.controls.model_check import FindingsView
from likeline.ui.shell.application import start_qt
from tests.ui.driver import Driver

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def window(example="study", **setup):
    app = Driver(edits.set_model(examples.example(example).document(), **setup))
    app.window.prefer("theme", "light")
    app.settle()
    return app


def photograph(app):
    image = app.window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    return Image.frombytes(
        "RGB", image.size().toTuple(), bytes(image.constBits()), "raw", "RGB", image.bytesPerLine()
    )


def keep(app, name):
    app.wait_until(
        lambda: all(view.current for view in app.window.findChildren(FindingsView) if view.isVisible())
    )
    app.settle()
    photograph(app).save(IMAGES / f"{name}.png", optimize=True)
    app.discard()


def animate_a_drag(app):
    """The frames share one palette, so that what stays still is stored once."""
    app.window.resize(1040, 580)
    app.keys("C")
    app.press(app.pixel(8.2, 73))
    frames = []
    for turn in np.linspace(0, 2 * np.pi, 24, endpoint=False):
        app.move(app.pixel(8.2 + 0.5 * np.sin(turn), 72 - 8 * (1 - np.cos(turn))))
        frames.append(photograph(app))
    width, height = frames[0].size
    strip = Image.fromarray(np.vstack(frames)).quantize(
        200, Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE
    )
    first, *rest = (strip.crop((0, top, width, top + height)) for top in range(0, strip.height, height))
    first.save(IMAGES / "drag.gif", save_all=True, append_images=rest, duration=110, loop=0, optimize=True)
    app.discard()


def main():
    start_qt()
    IMAGES.mkdir(exist_ok=True)
    keep(window(), "window")
    animate_a_drag(window())

    app = window()
    app.keys("B", "F")
    for handle, height in zip(app.plot.handle_places(), (46, 71), strict=True):
        app.drag(
            app.pixel(handle, app.editor.analysis.my_line((np.array([handle]),))[0]),
            app.pixel(handle, height),
            steps=14,
        )
    keep(app, "guess")

    app = window()
    app.keys(*["PgDown"] * 4)
    keep(app, "derivation")
    keep(window("outlier", noise="laplace"), "outlier")


if __name__ == "__main__":
    main()
