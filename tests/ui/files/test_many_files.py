"""A folder of runs, fitted alike, and then rate against temperature."""

import csv
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, Qt, QUrl
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QApplication

from likeline.document import edits
from likeline.ui.files import batch
from likeline.ui.files.batch import BatchDialog
from tests.ui.answers import answering
from tests.ui.driver import LEFT, QTest
from tests.ui.files.test_files import cells, drop, opened

TEMPERATURES = [5, 10, 20, 30, 40]


def rate(temperature):
    return 0.1 + 0.02 * temperature


@pytest.fixture
def runs(tmp_path):
    folder, t, rng = tmp_path / "runs", np.arange(12.0), np.random.default_rng(0)
    folder.mkdir()
    for temperature in TEMPERATURES:
        y = 2 + rate(temperature) * t + 0.02 * rng.normal(size=12)
        np.savetxt(folder / f"run-{temperature}C.csv", np.c_[t, y], "%.4f", ",", header="t,y", comments="")
    (folder / "run-15C.csv").write_text("t,y\n1,2\n")
    (folder / "photo.jpg").write_bytes(b"\xff\xd8")
    (folder / "~$run-5C.xlsx").write_bytes(b"lock")
    return folder


def urls(*paths):
    offered = QMimeData()
    offered.setUrls([QUrl.fromLocalFile(path) for path in paths])
    return offered


def dialog_of(app):
    (dialog,) = app.window.findChildren(BatchDialog)
    return dialog


def click_row(app, table, row):
    QTest.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())
    app.settle()


def test_a_folder_dropped_on_a_fit_becomes_a_table_and_then_a_fit_of_its_own(launch, runs, tmp_path):
    app = launch()
    opened(app, runs / "run-5C.csv")
    assert drop(app, app.plot, urls(runs))
    dialog = dialog_of(app)
    rows = cells(dialog.table)
    assert [row[0] for row in rows] == [f"run-{t}C.csv" for t in (5, 10, 15, 20, 30, 40)]
    assert "6 files done" in app.text(dialog) and "1 with no fit" in app.text(dialog)
    assert "point" in rows[2][-1] and rows[2][1:-1] == ["no fit", "", "", ""]

    click_row(app, dialog.table, 4)
    assert app.window.windowTitle().startswith("run-30C")
    assert (
        app.fit.parameters[1] == dialog.fits[4].estimates["slope"].value == pytest.approx(rate(30), abs=0.01)
    )

    with answering(app, tmp_path / "all.csv"):
        app.push("Save as CSV", dialog)
    saved = list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    assert float(saved[4]["slope"]) == app.fit.parameters[1] and saved[2]["error"]

    app.push("Open as data", dialog)
    assert app.fit.data.x[0].tolist() == TEMPERATURES and app.fit.data.y_name == "slope"
    assert app.fit.data.y_error[3] == float(saved[4]["slope_std_error"])
    assert app.fit.parameters == pytest.approx([0.1, 0.02], rel=0.05)
    assert app.window.isWindowModified()


def test_the_focus_coming_back_opens_no_file_and_the_estimates_get_the_window(launch, runs):
    app = launch()
    opened(app, runs / "run-20C.csv")
    drop(app, app.plot, urls(runs))
    dialog = dialog_of(app)
    QApplication.sendEvent(dialog.table, QFocusEvent(QEvent.Type.FocusIn, Qt.FocusReason.TabFocusReason))
    app.settle()
    assert app.window.windowTitle().startswith("run-20C")
    app.push("Open as data", dialog)
    assert not any(one.isVisible() for one in app.window.findChildren(BatchDialog))


def test_with_no_fit_of_ones_own_the_first_file_opens_and_the_rest_can_follow(launch, runs):
    app = launch()
    drop(app, app.plot, urls(runs / "run-5C.csv", runs / "run-10C.csv"))
    assert app.window.windowTitle().startswith("run-5C") and not app.window.findChildren(BatchDialog)
    app.editor.apply("Change the curve", edits.set_model(app.editor.document, curve="a + k*x"))
    app.settle()
    app.push("Fit all 2 like this")
    assert [list(one.estimates) for one in dialog_of(app).fits] == [["a", "k"]] * 2


def test_looking_at_a_row_never_loses_unsaved_work(launch, runs):
    app = launch()
    opened(app, runs / "run-5C.csv")
    changed = edits.exclude_rows(app.editor.document, np.array([3]))
    app.editor.apply("Exclude", changed)
    app.settle()
    drop(app, app.plot, urls(runs))
    assert dialog_of(app).fits[1].statistics["n"] == 12  # the exclusion was of that file's row
    with answering(app, "Cancel"):
        click_row(app, dialog_of(app).table, 1)
    assert app.editor.document.table is changed.table


def test_cancelling_keeps_the_fits_so_far_and_the_rest_can_follow(launch, runs, monkeypatch):
    app, go, analyse = launch(), threading.Event(), batch.analyse
    opened(app, runs / "run-5C.csv")

    def slow(document, cancel):
        while document.table.title == "run-20C" and not go.wait(0.001):
            cancel()
        return analyse(document, cancel=cancel)

    monkeypatch.setattr(batch, "analyse", slow)
    monkeypatch.setattr(batch, "_STRETCH_SECONDS", -1)
    app.window.files.many.fit_all(sorted(runs.glob("run*.csv")))
    dialog = dialog_of(app)
    app.wait_until(lambda: len(dialog.fits) == 3)
    QApplication.processEvents()
    assert (dialog.bar.value(), dialog.bar.maximum()) == (3, 6) and dialog.bar.isVisible()
    app.push("Cancel", dialog)
    assert len(cells(dialog.table)) == 3 and "3 of 6 files" in app.text(dialog)
    go.set()
    app.push("Fit the rest", dialog)
    assert len(cells(dialog.table)) == 6 and not dialog.bar.isVisible()


def test_a_folder_with_no_tables_says_so(app, tmp_path):
    (tmp_path / "empty").mkdir()
    drop(app, app.plot, urls(tmp_path / "empty"))
    assert "holds no tables" in app.text("banner")
