"""The longest that the window is kept from answering, for each action on large data.

python packaging/dev.py bench stalls [POINTS] [NOISE] [CURVE]
"""

import gc
import resource
import sys
import time

import numpy as np
from PySide6.QtCore import QPointF, QTimer

from likeline.ui.pages.registry import PAGES
from likeline.ui.shell.application import preload
from tests.benchmarks.frames import SIZE, made_up
from tests.ui.driver import SHIFT, Driver


class Heartbeat:
    """A 1 ms timer: the longest gap between its ticks is the longest stall."""

    def __init__(self):
        self.timer = QTimer(interval=1, timeout=self.tick)
        self.timer.start()
        self.last = self.longest = 0.0

    def tick(self):
        now = time.perf_counter()
        self.longest, self.last = max(self.longest, now - self.last), now

    def measure(self, action):
        self.longest, self.last = 0.0, time.perf_counter()
        began = self.last
        action()
        self.tick()
        return 1000 * self.longest, 1000 * (self.last - began)


def main(n="1000000", noise="gaussian", curve="line"):
    preload()
    gc.disable()
    app, document, heartbeat = Driver(size=SIZE), made_up(int(n), curve, noise), Heartbeat()
    x, y = (column.base for column in document.table.columns)
    middle = int(np.abs(x - 5).argmin())

    def point():
        return app.pixel(x[middle], y[middle])

    def corner():
        return app.plot.pane.rect.topLeft() + QPointF(30, 8)

    def idle(seconds):
        end = time.monotonic() + seconds
        app.wait_until(lambda: time.monotonic() > end)
        app.settle()

    def open_document():
        app.editor.open("Open", document, kept=False)
        app.settle()

    actions = {
        "open": open_document,
        "first autosave": lambda: idle(3),
        "hover": lambda: [app.hover(point() + QPointF(step, 0)) for step in range(10)],
        "hover on residuals": lambda: app.hover(
            app.window.residual_plot.pane.rect.center(), app.window.residual_plot
        ),
        "drag and release": lambda: app.drag(point(), point() + QPointF(30, -150)),
        "autosave": lambda: idle(3),
        "undo": lambda: app.keys("Ctrl+Z"),
        "zoom": lambda: app.wheel(point(), 2),
        "pan": lambda: app.drag(corner(), corner() + QPointF(80, 40)),
        "fit to data": lambda: app.keys("Z"),
        "box-select half": lambda: app.drag(
            corner(), QPointF(point().x(), app.plot.pane.rect.bottom()), modifiers=SHIFT
        ),
        "exclude them": lambda: app.keys("X"),
        "undo that": lambda: app.keys("Ctrl+Z", "Esc"),
        "next point": lambda: app.keys("N", "N", "Esc"),
        "my line": lambda: app.keys("M", "Up", "M"),
        **{f"tab: {tab.title}": lambda name=tab.name: app.panel(name) for tab in (*PAGES[1:], PAGES[0])},
    }
    print(f"{int(n):,} points, {noise}, {curve}\n{'':24} longest stall   until exact")
    for name, action in actions.items():
        print("{:24} {:8.0f} ms {:10.0f} ms".format(name, *heartbeat.measure(action)), flush=True)
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f} GB")
    app.discard()


if __name__ == "__main__":
    main(*sys.argv[1:])
