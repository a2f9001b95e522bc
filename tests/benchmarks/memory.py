"""Resident memory over 20,000 mixed edits through the window. Linux only.

python packaging/dev.py bench memory [EDITS]
"""

import gc
import re
import sys
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent

from likeline.analysis.residuals import sample_across
from tests.benchmarks.frames import application, made_up
from tests.ui.driver import RIGHT, Driver


def resident_megabytes():
    application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    # Without the libraries' own pages, which the system may drop at any time.
    return int(re.search(r"RssAnon:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3


def main(edits="20000"):
    gc.disable()
    app, rng = Driver(made_up(30), (900, 600)), np.random.default_rng(0)

    def anywhere():
        return app.pixel(rng.uniform(0, 10), rng.uniform(2, 7))

    def a_point():
        analysis = app.editor.analysis
        index = rng.integers(len(analysis.points.data))
        return app.pixel(sample_across(analysis)[index], analysis.points.data.y[index])

    moves = [
        lambda: app.drag(a_point(), anywhere(), steps=1),
        lambda: app.click(anywhere()) if app.fit.n < 30 else app.click(a_point(), button=RIGHT),
        lambda: app.keys(str(rng.choice(["M", "S", "B", "Up", "Esc", "Ctrl+Z"]))),
    ]
    for done in range(1, int(edits) + 1):
        moves[rng.integers(len(moves))]()
        if done % 100 == 0:
            gc.collect(0)
        if done % (int(edits) // 10) == 0:
            print(f"{done:6,} edits {resident_megabytes():7.1f} MB", flush=True)
    app.discard()


if __name__ == "__main__":
    main(*sys.argv[1:])
