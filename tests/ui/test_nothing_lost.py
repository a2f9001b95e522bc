"""Ordinary actions that must never lose or change a user's work, done with the mouse and the keyboard."""

import threading
from codecs import BOM_UTF8
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QLocale
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document, MyLine
from likeline.lessons.lesson import Change, Goal, Lesson, LessonTable, Step
from likeline.storage import disk
from likeline.storage.format import encode
from likeline.ui.files.import_dialog import ImportDialog
from likeline.ui.session import scheduler
from likeline.ui.shell.make_up import GeneratorDialog
from likeline.ui.widgets.number_box import NumberBox
from tests.ui.answers import answering
from tests.ui.driver import points
from tests.ui.files.test_files import opened, saved_as, ys
from tests.ui.pages.test_table import Sheet

FIVE = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]


@pytest.fixture
def comma_locale():
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(before)


def box(app, name):
    return next(one for one in app.window.findChildren(NumberBox) if name in one.accessibleName())


def test_reading_again_keeps_the_whole_model(app, tmp_path):
    (path := tmp_path / "w.csv").write_text("x,z,y,w\n1,3,2,9\n2,1,4,1\n3,4,5,7\n4,1,4,2\n5,5,9,1\n6,9,8,4\n")
    app.push("Open", opened(app, path))
    chosen = {"x": (0, 1), "y": 2, "errors": 3, "errors_are": "weights", "y_transform": "log"}
    app.editor.apply("", edits.set_model(edits.with_variables(app.editor.document, **chosen), noise="huber"))
    app.settle()
    before, estimates = app.editor.document, app.fit.parameters
    app.menu("File", "Read again")
    (preview,) = [one for one in app.window.findChildren(ImportDialog) if one.isVisible()]
    with answering(app, "Discard"):
        app.push("Open", preview)
    after = app.editor.document
    assert after.table is not before.table and (after.variables, after.model) == (
        before.variables,
        before.model,
    )
    assert list(app.fit.parameters) == list(estimates)


def test_points_that_replace_an_examples_are_the_users_own(launch):
    app = launch()
    assert "Made up" in app.text()
    Sheet(app).paste("\n".join(f"{x}\t{x * x}" for x in range(8)), 0, 0)
    assert "Made up" not in app.text() and len(app.window.files.saving.unsaved()) == 1
    with answering(app, "Cancel", "Cancel") as asked:
        app.menu("Examples", "One outlier")
        assert not app.window.close()
    assert len(asked) == 2 and ys(app)[-1] == 49


def test_saving_takes_the_cell_that_is_being_typed(app, tmp_path):
    path, sheet = saved_as(app, tmp_path / "a.likeline"), Sheet(app)
    sheet.click(0, 1)
    sheet.type("7.5")
    app.keys("Ctrl+S")
    assert disk.load(path).table.columns[1].value(0) == 7.5


def test_a_lesson_goes_on_after_saving_and_after_a_cancelled_close(app, tmp_path):
    app.click(app.pixel(2.5, 3))
    app.window.lessons.play(Lesson("L", "", (Step(Change(LessonTable(points([1, 2], [8, 9]))), "Look."),)))
    app.settle()
    with answering(app, tmp_path / "scene.likeline", "Cancel") as asked:
        app.keys("Ctrl+S")
        assert not app.window.close()
    assert app.editor.in_lesson and ys(app) == [8, 9] and "Untitled" in asked[1]
    with answering(app, "Save", tmp_path / "own.likeline"):
        assert app.window.close()
    assert [disk.load(tmp_path / f"{name}.likeline").table.size for name in ("scene", "own")] == [2, 6]


@pytest.mark.parametrize("pasted", [False, True])
def test_typed_points_are_locked_against_a_stray_click(launch, tmp_path, pasted):
    app = launch(Document())
    sheet = Sheet(app)
    if pasted:
        sheet.paste("1\t2\n2\t4\n3\t5", 0, 0)
    else:
        sheet.click(0, 0)
        sheet.type("1\t2\t2\t4\t3\t5\n")
    app.click(app.pixel(2.5, 3))
    assert ys(app) == [2, 4, 5] and "Edit points" in app.text()
    assert not launch(disk.load(saved_as(app, tmp_path / "typed.likeline"))).editor.editable
    app.window.activateWindow()
    app.settle()
    app.keys("Ctrl+L")
    app.click(app.pixel(2.5, 3))
    assert len(ys(app)) == 4


def test_a_new_point_gets_no_invented_error_bar(launch):
    app = launch(points(*FIVE, errors=[0.1, 0.2, 0.1, 0.3, 0.2]))
    before = list(app.fit.parameters)
    app.click(app.pixel(2.5, 3))
    assert np.isnan(app.editor.document.table.columns[2].value(5)) and list(app.fit.parameters) == before
    assert "until you type its error bar" in app.text()


@pytest.mark.parametrize("typed", ["0.5", "0,5"])
def test_either_decimal_mark_is_read_where_the_mark_is_a_comma(comma_locale, app, typed):
    app.menu("Examples", "Make up")
    dialog = app.window.findChild(GeneratorDialog)
    for name, text in (("sigma", "0"), ("slope", typed)):
        dialog.boxes[name].selectAll()
        QTest.keyClicks(dialog.boxes[name], text)
        if name == "sigma":
            dialog.boxes[name].editingFinished.emit()  # as moving to another box does
    app.push("OK", dialog)
    assert app.fit.parameters[1] == pytest.approx(0.5)


def test_a_doubtful_number_is_refused_with_its_cause(launch):
    app = launch(points(*FIVE, sigma=2.0))
    app.type(box(app, "oise scale"), "9,810")
    assert app.editor.document.model.scale == 2 and "could mean 9.810 or 9810" in app.text()
    app.type(box(app, "oise scale"), "9,81")
    assert app.editor.document.model.scale == 9.81
    sheet = Sheet(app)
    sheet.click(0, 1)
    sheet.type("0.10.500\n")
    assert ys(app) == FIVE[1] and "more than one decimal mark" in app.text()


def test_a_setting_that_a_file_cannot_hold_is_named(launch, tmp_path):
    app = launch(replace(points(*FIVE), my_line=MyLine((np.inf, 1.0), ((0.0, 1.0),))))
    assert disk.load(saved_as(app, tmp_path / "a.likeline")).table.size == 5
    assert "all else but my line" in app.text("banner")


def test_clearing_drops_the_holds_of_a_formula(launch):
    app = launch(points(*FIVE, curve="a*x+b", held=(("a", 1.0),)))
    with answering(app):
        app.push("Clear")
    for x, y in ((2, 2), (5, 6), (8, 7)):
        app.click(app.pixel(x, y))
    assert not app.editor.document.model.fixed and app.fit.n == 3


def test_a_point_grabbed_before_the_refit_lands_is_scored_rightly(launch, monkeypatch):
    x = np.linspace(0, 10, 20_000)
    y = 1 + 0.5 * x + np.random.default_rng(1).normal(0, 0.3, len(x))
    y[4000], y[16_000] = 14.0, 15.0
    app, proceed = launch(points(x, y)), threading.Event()
    monkeypatch.setattr(scheduler, "analyse", lambda *given: proceed.wait() and analyse(*given))
    app.press(app.pixel(2, 14))
    app.move(app.pixel(2, 9))
    with monkeypatch.context() as patched:
        patched.setattr(app, "settle", QApplication.processEvents)
        app.release(app.pixel(2, 9))
    app.press(app.pixel(8, 15))
    app.move(app.pixel(8, 10))
    try:
        assert "Refining" in app.text()
    finally:
        proceed.set()
    app.settle()
    assert app.fit.sse == pytest.approx(analyse(app.editor.document).fit.sse, rel=1e-9)
    app.release(app.pixel(8, 10))


def test_each_window_keeps_its_own_draft(app, launch):
    authors = []
    for window, text in ((app, "First"), (launch(), "Second")):
        window.menu("Lessons", "Write a lesson")
        authors.append(author := window.window.lessons.author)
        assert not author.lesson.steps
        window.push_button(author.add)
        QTest.keyClicks(author.form.text, text)
        assert author.keep_draft()
    authors[1].forget_changes()
    assert app.window.close()
    later = launch()
    later.menu("Lessons", "Write a lesson")
    assert [step.text for step in later.window.lessons.author.lesson.steps] == ["First"]


def test_a_byte_order_mark_opens_and_a_newer_document_says_so(app, tmp_path):
    raw = encode(points([1, 2], [8, 9]))
    (tmp_path / "new.likeline").write_bytes(raw.replace(b'"setup": {', b'"setup": {"future": 1, '))
    (tmp_path / "mark.likeline").write_bytes(BOM_UTF8 + raw)
    with answering(app, tmp_path / "new.likeline"):
        app.keys("Ctrl+O")
    assert "newer Likeline" in app.text("banner") and "damaged" not in app.text("banner")
    with answering(app, tmp_path / "mark.likeline"):
        app.keys("Ctrl+O")
    assert ys(app) == [8, 9]


def test_a_lesson_changes_the_noise_as_the_controls_would(app):
    step = Step(Change(LessonTable(points(*FIVE, sigma=2.0))), "Poisson.", goal=Goal("noise_is", "poisson"))
    app.window.lessons.play(Lesson("L", "", (step,)))
    app.settle()
    app.keys("PgDown")
    assert app.fit.noise.family == "poisson" and app.editor.document.model.scale is None


def test_one_click_takes_x_in_degrees(launch):
    angles = np.arange(0.0, 181, 15)
    app = launch(points(angles, 3 * np.sin(np.radians(angles)), curve="a*sin(x)"))
    assert "degrees" in app.text()
    app.push("Take x in degrees")
    assert app.fit.parameters == pytest.approx([3]) and "degrees" not in app.text()
