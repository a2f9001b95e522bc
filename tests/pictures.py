"""Regenerates docs/images from the real window: python packaging/dev.py pictures"""

import os
import subprocess
import tempfile
from pathlib import Path

os.environ["LIKELINE_HOME"] = tempfile.mkdtemp()

import numpy as np

from likeline.document import edits
from likeline.storage import examples
from likeline.ui.shell.application import start_qt
from tests.ui.driver import Driver

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def window(example="study", **setup):
    app = Driver(edits.set_model(examples.example(example).document(), **setup))
    app.window.prefer("theme", "light")
    app.settle()
    return app


def keep(app, name):
    app.window.grab().save(str(IMAGES / f"{name}.png"))
    app.discard()


def animate_a_drag(app):
    with tempfile.TemporaryDirectory() as folder:
        app.press(app.pixel(8.2, 73))
        for frame, turn in enumerate(np.linspace(0, 2 * np.pi, 32)):
            app.move(app.pixel(8.2 + 0.5 * np.sin(turn), 73 - 11 * (1 - np.cos(turn))))
            app.window.grab().save(f"{folder}/{frame:02}.png")
        frames = sorted(Path(folder).iterdir())
        options = ["-delay", "9", *frames, "+dither", "-colors", "96", "-layers", "optimize"]
        subprocess.run(["convert", *options, IMAGES / "drag.gif"], check=True)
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
