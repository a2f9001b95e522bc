"""Homework in the window: stopping and carrying on, handing in, the class's table, and worksheets."""

import csv

from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtTest import QTest

from likeline.lessons import HAND_IN_SUFFIX
from likeline.lessons.homework import hand_in
from likeline.lessons.homework.hand_in import Mark
from likeline.ui.base.preferences import remembered, state_folder
from likeline.ui.lessons.class_window import ClassWindow
from likeline.ui.lessons.cover import STUDENT
from tests.lessons.homework.test_homework import NAMES, homework
from tests.ui.answers import answering
from tests.ui.driver import LEFT
from tests.ui.exported import needs_poppler, pdf_text
from tests.ui.files.test_files import drop
from tests.ui.lessons.test_lessons import begin


def test_a_student_stops_in_mid_sentence_and_carries_on_after_closing(app, launch):
    strip = begin(app, "own-line")
    app.type(app.window.lessons.session.cover.name, "Ada King")
    app.keys("PgDown", "PgDown")
    app.type(strip.responses.box, "1")
    app.keys(*["PgDown"] * 4)
    QTest.keyClicks(strip.responses.box, "Older cars")
    prices = list(app.fit.data.y)
    assert app.window.close()

    later = launch()
    strip, cover = begin(later, "own-line"), later.window.lessons.session.cover
    assert cover.name.text() == "Ada King" and "step 4 of 5" in cover.text.text()
    later.push("Carry on")
    assert strip.responses.box.text() == "Older cars" and list(later.fit.data.y) == prices
    assert [one.text for one in later.window.lessons.playing.visits[1].record] == ["1", ""]
    begin(later, "own-line")
    later.type(cover.name, "Bo")
    assert strip.place.text().startswith("Step 1") and list(later.fit.data.y) != prices


def test_starting_again_forgets_and_not_now_changes_nothing(app):
    strip = begin(app, "sigma")
    app.keys("PgDown", "PgDown")
    app.push("Leave")
    begin(app, "sigma")
    app.push("Not now")
    assert not app.window.lessons.isVisible() and app.fit.n == 5
    begin(app, "sigma")
    app.push("Start again")
    assert strip.place.text().startswith("Step 1") and not app.window.lessons.playing.visit.record


def test_progress_that_cannot_be_kept_is_said_so(app):
    begin(app, "sigma")
    state_folder().mkdir(exist_ok=True)
    (state_folder() / "progress").write_text("a file where the folder should be")
    app.keys("PgDown")
    app.wait_until(lambda: "cannot be kept" in app.text("banner"))


@needs_poppler
def test_handing_in_writes_the_answers_and_a_pdf_of_them(app, tmp_path):
    strip = begin(app, "anscombe")
    app.push("Much the same")
    app.push("There is no way")
    app.keys(*["PgDown"] * 7)
    app.type(strip.responses.box, r"<b>Plot</b> it {n} \(x\)")
    app.keys("PgDown")
    with answering(app, "Ada King", tmp_path / "ada"):
        app.push("Hand in")
        app.wait_until(lambda: "to your teacher" in app.text("banner"))
    work = hand_in.load(tmp_path / f"ada{HAND_IN_SUFFIX}")
    assert [one.mark for one in work.answers] == [Mark.SECOND_TRY, *[Mark.SHOWN] * 3, Mark.GIVEN]
    assert work.student == "Ada King" and list(work.answers[2].document().table.excluded) == [2]
    text = pdf_text(tmp_path / "ada.pdf")
    assert all(words in text for words in ("Ada King", "Much the same", r"<b>Plot</b> it {n} \(x\)"))
    assert (tmp_path / "ada.pdf").read_bytes().count(b"/Subtype /Image") >= 5


@needs_poppler
def test_a_worksheet_has_no_answers_and_its_key_has_them(app, tmp_path):
    begin(app, "pendulum")
    with answering(app, tmp_path / "sheet"):
        app.menu("Lessons", "Print as a worksheet")
        app.wait_until((tmp_path / "sheet-key.pdf").exists)
    sheet, key = pdf_text(tmp_path / "sheet.pdf"), pdf_text(tmp_path / "sheet-key.pdf")
    assert "the shortest bar" in sheet and "Name:" in sheet and "9.80" not in sheet and "Recap" not in sheet
    assert "9.801 m/s², give or take 0.03" in key and "Recap" in key


def dropped(app, path):
    offered = QMimeData()
    offered.setUrls([QUrl.fromLocalFile(path)])
    drop(app, app.plot, offered)


def test_a_dropped_folder_gives_the_class_table_and_its_csv(app, tmp_path):
    (folder := tmp_path / "9b").mkdir()
    for number, student in enumerate(NAMES[-4:], 1):
        raw = hand_in.encode(homework(number, student)[0])
        (folder / f"{number}{HAND_IN_SUFFIX}").write_bytes(raw[:50] if number == 4 else raw)
    dropped(app, folder)
    window = app.window.findChild(ClassWindow)
    grid = window.grid
    rows = [[grid.item(down, across).text() for across in range(grid.columnCount())] for down in range(4)]
    assert [row[:5] for row in rows] == [
        ["Whole class", "75%", "67%", "33%", "100%"],
        ["<b>Zoë</b> 李", "4 of 4", "✓", "✓", "✓"],
        ['=SUM(A1), "Jo"', "2 of 4", "shown", "✗", "✓"],
        ["Student 26", "3 of 4", "✓", "✓ 2nd try", "✓"],
    ]
    assert f"“4{HAND_IN_SUFFIX}” was skipped" in window.remarks.text()
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualItemRect(grid.item(2, 3)).center())
    app.settle()
    assert "✗ 99" in window.detail.text() and not window.figure.pixmap().isNull()
    with answering(app, tmp_path / "marks"):
        app.push("Export CSV", window)
        app.wait_until((tmp_path / "marks.csv").exists)
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        assert [row["Right at first try"] for row in csv.DictReader(file)] == ["4", "2", "3"]
    window.close()
    dropped(app, folder / f"4{HAND_IN_SUFFIX}")
    assert "No hand-in could be read" in app.text("banner")


def test_the_next_student_at_a_computer_inherits_neither_name_nor_notice(app, tmp_path):
    begin(app, "sigma")
    app.keys("PgDown", "PgDown")
    with answering(app, "Ada King", tmp_path / "ada"):
        app.menu("Lessons", "Hand in")
        app.wait_until(lambda: "to your teacher" in app.text("banner"))
    assert remembered(STUDENT, "") == "Ada King"
    begin(app, "sigma")
    app.push("Start again")
    assert app.window.banner.isHidden() and remembered(STUDENT, "") == ""
