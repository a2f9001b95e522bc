"""Opening, pasting, dropping and saving, as a person does them."""

import errno
import os
import sys
import threading
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QApplication

from likeline.storage import disk
from likeline.tables import reader
from likeline.ui.files.import_dialog import ImportDialog
from likeline.ui.files.left_out import LeftOut
from tests.ui.answers import answering
from tests.ui.driver import LEFT, PLAIN, points

FIVE = "x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n"


@pytest.fixture
def write(tmp_path):
    def written(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return written


def opened(app, path):
    app.window.files.open_path(path)
    app.settle()
    return next((one for one in app.window.findChildren(ImportDialog) if one.isVisible()), None)


def cells(listing):
    model = listing.model()
    return [[model.index(r, c).data() for c in range(model.columnCount())] for r in range(model.rowCount())]


def ys(app):
    return app.editor.analysis.points.data.y.tolist()


def add_point(app):
    app.click(app.pixel(2.5, 3))


def saved_as(app, path):
    with answering(app, path):
        app.keys("Ctrl+Shift+S")
    return path


def test_a_plain_file_goes_straight_to_the_plot_and_into_the_recent_list(launch, write):
    app = launch()
    with answering(app, write(FIVE, "a&b.csv")):
        app.keys("Ctrl+O")
    assert app.fit.parameters == pytest.approx([2.2, 0.6])
    assert not app.editor.editable and not app.window.findChildren(ImportDialog)
    other = launch()
    other.menu("Open recent", "ab.csv")
    assert ys(other) == [2, 4, 5, 4, 5] and other.window.windowTitle().startswith("a&b")


def test_the_preview_chooses_columns_and_error_bars(app, write):
    preview = opened(app, write("Run 7\n\nname,t,u,v,dv\na,1,9,2,1\nb,2,7,4,1\nc,3,8,5,2\nTotal,6,24,11,4\n"))
    assert cells(preview.rows)[0] == ["a", "1", "9", "2", "1", ""]
    assert "total" in cells(preview.rows)[3][-1] and cells(preview.skipped)[0][1] == "Run 7"
    app.choose(preview.axes["y"], "v")
    app.choose(preview.axes["errors"], "dv")
    app.push("Open", preview)
    assert ys(app) == [2, 4, 5] and app.fit.data.y_error.tolist() == [1, 1, 2]


@pytest.mark.parametrize(("answer", "first_day"), [("day first", 19754), ("month first", 19724)])
def test_a_question_has_no_default_and_must_be_answered(app, write, answer, first_day):
    preview = opened(app, write("day,y\n01/02/2024,1\n02/03/2024,2\n03/04/2024,4\n"))
    assert not any(one.isChecked() for one in preview.questions["dates"].answers.values())
    assert cells(preview.rows)[0] == ["?", "1"]
    app.push("Open", preview)
    assert preview.isVisible() and len(ys(app)) == 5
    app.push("day first", preview)
    app.push(answer, preview)
    app.push("Open", preview)
    assert app.fit.data.x[0][0] == first_day


def test_a_question_waits_until_its_column_is_used(app, write):
    preview = opened(app, write("a;b;c\n1;2;1,200\n2;4;2,300\n3;5;3,100\n"))
    app.push("Open", preview)
    document = app.editor.document
    app.editor.apply("Choose y", replace(document, variables=replace(document.variables, y=2)))
    with answering(app, "Discard"):
        app.push("Say which")
        (again,) = [one for one in app.window.findChildren(ImportDialog) if one.isVisible()]
        app.push("(comma)", again)
        app.push("Open", again)
    assert ys(app) == [1.2, 2.3, 3.1]


def test_the_preview_switches_sheets(app, tmp_path):
    book = openpyxl.Workbook()
    for sheet, factor in ((book.active, 1), (book.create_sheet("Second"), 10)):
        for line in [("x", "y"), (1, 2 * factor), (2, 3 * factor), (3, 7 * factor)]:
            sheet.append(line)
    book.save(tmp_path / "book.xlsx")
    preview = opened(app, tmp_path / "book.xlsx")
    app.choose(preview.sheet, "Second")
    app.push("Open", preview)
    assert ys(app) == [20, 30, 70]


def test_reading_again_overrides_the_encoding_and_the_header(app, write):
    opened(app, write("время,путь\n1,2\n2,4\n3,5\n".encode("cp1251")))
    app.menu("File", "Read again")
    (preview,) = [one for one in app.window.findChildren(ImportDialog) if one.isVisible()]
    app.choose(preview.overrides.choices["encoding"], "Cyrillic")
    assert preview.axes["y"].currentText() == "путь"
    preview.activateWindow()
    app.settle()
    app.type(preview.overrides.header, "2")
    assert preview.isVisible() and cells(preview.rows) == [["2", "4"], ["3", "5"]]
    app.push("Open", preview)
    assert ys(app) == [4, 5]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", "", "empty.csv"),
        ("cut.likeline", '{"format": "likeline", "version": 1, "da', "damaged"),
        ("new.likeline", '{"format": "likeline", "version": 99}', "newer"),
        ("gone.csv", None, "does not exist"),
    ],
)
def test_a_bad_file_is_a_sentence_and_costs_nothing(app, write, tmp_path, name, content, cause):
    add_point(app)
    before = app.editor.document
    opened(app, tmp_path / name if content is None else write(content, name))
    assert cause in app.text("banner") and app.editor.document is before
    assert content is None or (tmp_path / name).read_text() == content


def test_a_long_load_shows_progress_and_can_be_cancelled(app, write, monkeypatch):
    def endless(path, options, progress):
        while True:
            progress(0.4)
            threading.Event().wait(0.005)

    monkeypatch.setattr(reader, "read_table", endless)
    loading = app.window.files.loading
    app.window.files.open_path(write(FIVE))
    app.wait_until(loading.isVisible)
    assert loading.bar.value() == 40 and "table.csv" in app.text(loading)
    app.push("Cancel", loading)
    assert not loading.isVisible() and not app.editor.document.table.measured


def test_a_load_that_ends_in_a_drag_waits_for_it(app, write):
    app.press(app.pixel(3, 5))
    app.move(app.pixel(3, 3))
    opened(app, write("a,b\n1,7\n2,8\n3,6\n"))
    assert app.editor.in_gesture
    with answering(app, "Discard"):
        app.release(app.pixel(3, 3))
        app.wait_until(lambda: app.editor.document.table.measured)
    assert ys(app) == [7, 8, 6]


def test_a_pasted_table_counts_as_unsaved(app):
    QApplication.clipboard().setText("a\tb\n1\t2,5\n2\t3,5\n3\t5\n")
    app.keys("Ctrl+V")
    assert ys(app) == [2.5, 3.5, 5] and app.window.isWindowModified()


def drop(app, widget, offered):
    at, actions = widget.mapTo(app.window, QPoint(9, 9)), Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
    for event in (
        QDragEnterEvent(at, actions, offered, LEFT, PLAIN),
        QDropEvent(QPointF(at), actions, offered, LEFT, PLAIN),
    ):
        QApplication.sendEvent(app.window.windowHandle(), event)
    app.settle()
    return event.isAccepted() and event.dropAction()


def test_files_and_text_can_be_dropped_anywhere_but_links_cannot(app, write):
    link, file, text = QMimeData(), QMimeData(), QMimeData()
    link.setUrls([QUrl("mailto:nobody")])
    file.setUrls([QUrl.fromLocalFile(write("a,b\n1,7\n2,8\n3,6\n"))])
    text.setText("1 1\n2 3\n3 2\n")
    assert not drop(app, app.plot, link)
    assert drop(app, app.plot, file) == Qt.DropAction.CopyAction and ys(app) == [7, 8, 6]
    assert drop(app, app.window.sidebar, text) and ys(app) == [1, 3, 2]


def test_the_system_can_hand_over_a_file(app, write):
    app.window.files.start(None)
    QApplication.sendEvent(QApplication.instance(), QFileOpenEvent(str(write("a,b\n1,7\n2,8\n3,6\n"))))
    app.settle()
    assert ys(app) == [7, 8, 6]


def test_rows_left_out_are_listed_with_their_reasons(app, write):
    app.push("Open", opened(app, write("# by hand\nx,y\n1,2\n2,\n3,oops\n4,4\n5,5\n6,7\n")))
    app.menu("Data", "Rows left out")
    listed = app.window.findChild(LeftOut)
    assert cells(listed.rows) == [["y is blank", "2", ""], ["y holds “oops”, not a number", "3", "oops"]]
    assert listed.rows.model().headerData(0, Qt.Orientation.Vertical) == "4"
    assert "by hand" in cells(listed.lines)[0][1]


def test_a_document_comes_back_with_its_view(app, launch, tmp_path):
    add_point(app)
    app.wheel(app.pixel(3, 4), 2)
    app.panel("table")
    saved_as(app, tmp_path / "work")
    assert not app.window.isWindowModified() and app.window.windowTitle().startswith("work")
    other = launch()
    opened(other, tmp_path / "work.likeline")
    assert ys(other) == ys(app) and other.window.tabs.current.name == "table"
    assert (
        other.editor.document.viewport == app.editor.document.viewport
        and app.editor.document.viewport.x_range
    )


def test_saving_never_writes_over_the_table(app, write):
    opened(app, path := write(FIVE))
    with answering(app, path, "Yes"):
        app.keys("Ctrl+S")
    assert path.read_text() == FIVE
    assert disk.load(path.with_name("table.csv.likeline")).table.size == 5


def test_saving_asks_before_replacing_another_windows_changes(app, launch, tmp_path):
    path = saved_as(app, tmp_path / "work.likeline")
    disk.save(points([1, 2], [8, 9]), path)
    os.utime(path, (path.stat().st_mtime + 5,) * 2)
    add_point(app)
    with answering(app, "Cancel") as asked:
        app.keys("Ctrl+S")
    assert "changed elsewhere" in asked[0] and disk.load(path).table.size == 2
    with answering(app, "Replace"):
        app.keys("Ctrl+S")
    assert disk.load(path).table.size == 6


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failed_save_loses_nothing_and_keeps_the_window_open(app, tmp_path, monkeypatch, code):
    def refuse(_):
        raise OSError(code, os.strerror(code))

    path = saved_as(app, tmp_path / "work.likeline")
    before = path.read_bytes()
    add_point(app)
    monkeypatch.setattr(os, "fsync", refuse)
    with answering(app, "Save"):
        assert not app.window.close()
    assert os.strerror(code) in app.text("banner")
    assert path.read_bytes() == before and len(ys(app)) == 6 and app.window.isWindowModified()


def test_edits_made_during_a_save_stay_unsaved(app, tmp_path, monkeypatch):
    path = saved_as(app, tmp_path / "work.likeline")
    go_on, real = threading.Event(), disk.save
    monkeypatch.setattr(disk, "save", lambda *arguments: go_on.wait() and real(*arguments))
    app.window.commands["save"].trigger()
    app.editor.change_display("Hide the bells", bells=False)
    go_on.set()
    app.settle()
    assert disk.load(path).display.bells and app.window.isWindowModified()


def test_replacing_unsaved_work_asks(app, write, tmp_path):
    add_point(app)
    with answering(app, "Cancel"):
        opened(app, write(FIVE))
    assert len(ys(app)) == 6
    with answering(app, "Save", tmp_path / "kept.likeline"):
        opened(app, write(FIVE))
    assert len(ys(app)) == 5 and disk.load(tmp_path / "kept.likeline").table.size == 6
    with answering(app):
        assert app.window.close()


def test_reopening_a_file_after_saving_over_it_shows_what_was_saved(app, tmp_path):
    path = saved_as(app, tmp_path / "work.likeline")
    add_point(app)
    with answering(app, "Save"):
        opened(app, path)
    assert len(ys(app)) == 6


def test_an_example_that_was_poked_at_is_replaced_without_a_question(launch, write):
    app = launch()
    app.keys("A")
    assert app.window.isWindowModified()
    with answering(app):
        opened(app, write(FIVE))
        assert len(ys(app)) == 5 and app.window.close()


def test_cleared_points_are_undoable_and_asked_about_on_closing(app, tmp_path):
    add_point(app)
    with answering(app):
        app.push("Clear")
        app.keys("Ctrl+Z")
        assert len(ys(app)) == 6
        app.keys("Ctrl+Shift+Z")
    with answering(app, "Cancel") as asked:
        assert not app.window.close()
    assert "6 points" in asked[0]
    with answering(app, "Save", tmp_path / "cleared.likeline"):
        assert app.window.close()
    assert disk.load(tmp_path / "cleared.likeline").table.size == 6


def test_saving_in_a_lesson_saves_its_scene_and_leaves_the_users_own_work(app, tmp_path):
    app.editor.begin_lesson(points([1, 2], [8, 9]))
    path = saved_as(app, tmp_path / "scene.likeline")
    assert np.array_equal(disk.load(path).table.columns[1].base, [8, 9])
    assert app.editor.in_lesson and app.editor.own_work.path is None


def test_a_dialog_that_stays_open_fails_the_test(app, tmp_path):
    with pytest.raises(AssertionError, match="stayed open"), answering(app, tmp_path, max_evaluations=0.3):
        app.keys("Ctrl+O")  # a folder's name only leads into the folder


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_opens_again_from_the_recent_list(app, launch, write):
    opened(app, write(FIVE.replace("5,5", "5,9"), os.fsdecode(b"caf\xe9 50%41.csv")))
    other = launch()
    other.menu("Open recent", "caf")
    assert ys(other) == [2, 4, 5, 4, 9]


def test_the_preview_names_a_yes_or_no_column(app, write):
    preview = opened(app, write("passed,hours,mark\nyes,3,70\nno,1,40\n,2,50\nyes,4,80\n"))
    assert preview.rows.model().headerData(0, Qt.Orientation.Horizontal) == "passed\nyes or no"
    assert [line[0] for line in cells(preview.rows)] == ["1", "0", "", "1"]
    assert preview.axes["errors"].findText("passed") < 0 <= preview.axes["y"].findText("passed")


def test_a_file_with_the_same_columns_keeps_the_model(app, write):
    opened(app, write("t,v\n1,2\n2,4\n3,5\n4,4\n5,5\n", "first.csv"))
    app.choose(app.control("transforms").y_transform, "square")
    app.choose(app.control("noise").choice, "Laplace")
    app.keys("K")
    with answering(app, "Discard"):
        opened(app, write("t,v\n1,1\n2,2\n3,2\n4,3\n5,4\n", "second.csv"))
    assert ys(app) == [1, 4, 4, 9, 16] and app.fit.noise.family == "laplace"
    assert not app.editor.document.pins and "second" in app.window.windowTitle()
    opened(app, write(FIVE))
    assert ys(app) == [2, 4, 5, 4, 5] and app.fit.noise.family == "gaussian"
