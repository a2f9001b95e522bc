"""A million rows in the window: opening, the Table tab and saving, each with its longest stall.

python packaging/dev.py bench opening
"""

import gc
import os
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from likeline.document import edits
from likeline.ui.base.workers import Worker
from likeline.ui.shell.application import start_qt
from tests.ui.driver import Driver

ROWS = 1_000_000
application = start_qt()


def write_table(path, separator, decimal):
    rng = np.random.default_rng(1)
    x = rng.uniform(0, 100, ROWS)
    pairs = zip(x.tolist(), (2 + 3 * x + rng.normal(0, 20, ROWS)).tolist(), strict=True)
    body = "".join(f"{a:.4f}{separator}{b:.4f}\n" for a, b in pairs)
    path.write_text(f"x{separator}y\n" + body.replace(".", decimal))


def clocks():
    return time.perf_counter(), time.thread_time()


def timed(name, action, finished):
    """Prints the time until it is finished and painted, and the longest wait of a 2 ms timer meanwhile.

    On a busy machine, go by the processor time that the window's own thread spent in one wait.
    """
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [clocks()]
    timer.timeout.connect(lambda: ticks.append(clocks()) or (finished() and loop.quit()))
    timer.start()
    action()
    loop.exec()
    timer.stop()
    for _ in range(2):
        application.processEvents()
    waits = 1000 * np.diff([*ticks, clocks()], axis=0)
    total, (stall, own) = waits[:, 0].sum(), waits.max(axis=0)
    print(f"{name:40} {total:6.0f} ms   longest stall {stall:4.0f} ms, own work {own:3.0f} ms", flush=True)
    return total / 1000


def main(folder):
    gc.disable()
    os.environ["LIKELINE_HOME"] = str(folder)
    clean, commas, saved = folder / "clean.csv", folder / "commas.csv", folder / "saved.likeline"
    write_table(clean, ",", ".")
    write_table(commas, ";", ",")
    app = Driver(size=(1600, 900))
    editor, files = app.editor, app.window.files
    files.start(None)
    app.settle()

    def idle():
        workers = app.window.findChildren(Worker)
        return not (editor.busy or files.autosaver.busy or any(worker.busy for worker in workers))

    def opening(name, path):
        before = editor.document.table

        def fitted():
            return editor.analysis.document.table is not before and app.fit is not None

        total = timed(name, lambda: files.open_path(path), fitted)
        app.settle()
        return total

    def press(keys):
        return lambda: QTest.keySequence(application.focusWidget(), QKeySequence(keys))

    opening("open a CSV, the first of the run", clean)
    opening("open a CSV with decimal commas", commas)
    ours = opening("open a CSV", clean)
    timed("show the Table tab", lambda: app.window.tabs.show_panel("table"), idle)
    app.window.tabs.panels["table"].view.setFocus()
    for name, keys in (("next page", "PgDown"), ("last row", "Ctrl+End"), ("select all", "Ctrl+A")):
        timed(f"table: {name}", press(keys), idle)
    timed("table: copy all", press("Ctrl+C"), idle)
    timed("table: select none", press("Esc"), idle)
    half = edits.exclude_rows(editor.document, np.arange(0, ROWS, 2))
    timed("exclude half, with the first autosave", lambda: editor.apply("Exclude", half), idle)
    editor.mark_saved(editor.document, saved)
    timed("save", press("Ctrl+S"), idle)
    opening("open the saved document", saved)
    timed("list the rows left out", files.show_left_out, idle)
    app.discard()

    import pandas as pd

    began = time.perf_counter()
    pd.read_csv(clean)
    print(f"Open to on screen takes {ours / (time.perf_counter() - began):.1f}× pandas.read_csv alone.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
