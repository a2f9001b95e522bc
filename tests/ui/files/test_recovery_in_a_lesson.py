"""A window that is killed with unsaved work behind a lesson, and what the next window gives back."""

import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from PySide6.QtTest import QTest

from likeline.document import column_edits, edits
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.storage.format import encode
from likeline.ui.shell.application import start_qt
from tests.ui.driver import Driver
from tests.ui.files.test_recovery import rest, started
from tests.ui.lessons.test_lesson_author import add_step, texts, write
from tests.ui.lessons.test_lessons import begin

SENTENCE = "Older cars cost less than newer ones"


def edit_own_work(app):
    """Compute a column, fit it by group, and drag one of its points."""
    runs = {"t": [1, 2, 3, 4] * 2, "d": [2, 4, 5, 9, 6, 9, 13, 14], "run": [1] * 4 + [2] * 4}
    app.editor.open("Open", Document(DataTable.from_values(runs)))
    document, half = column_edits.define_column(app.editor.document, "half = d/2")
    app.editor.apply("Compute", edits.with_variables(document, y=half, group=2))
    app.settle()
    app.drag(app.pixel(3, 2.5), app.pixel(3, 3.5))
    rest(app)


def type_without_a_pause(app, box):
    for letter in SENTENCE:
        QTest.keyClicks(box, letter)
        until = time.monotonic() + 0.06
        app.wait_until(lambda until=until: time.monotonic() > until)


def be_killed(moment, own_work):
    """Work up to that moment, write the user's document there to compare with, and stop dead."""
    start_qt()
    app = started(Driver())
    edit_own_work(app)
    Path(own_work).write_bytes(encode(app.editor.document))
    if moment == "writing":
        add_step(app, author := write(app), "")
        type_without_a_pause(app, author.form.text)
    else:
        strip = begin(app, "own-line")
        app.type(app.window.lessons.session.cover.name, "Ada King")
        app.keys("PgDown", "PgDown")
        app.type(strip.responses.box, "1")
    if moment == "typing":
        app.keys(*["PgDown"] * 4)
        type_without_a_pause(app, strip.responses.box)
    app.settle()
    print("ready", flush=True)
    threading.Event().wait()


@pytest.mark.parametrize("moment", ["answered", "typing", "writing"])
def test_groups_computed_columns_and_a_lesson_all_come_back(launch, tmp_path, moment):
    command = [sys.executable, "-m", "tests.ui.files.test_recovery_in_a_lesson", moment, tmp_path / "own"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]) as child:
        try:
            assert child.stdout.readline().strip() == b"ready"
        finally:
            child.kill()

    app, own = started(launch()), (tmp_path / "own").read_bytes()
    app.push("Restore")
    columns = app.editor.document.table.columns
    assert encode(app.editor.document) == own and app.window.banner.isHidden()
    assert len(app.fit.data.groups) == 2 and columns[3].is_computed
    assert columns[1].value(2) == pytest.approx(7, abs=0.2)

    if moment == "writing":
        (kept,) = texts(write(app))
    else:
        strip = begin(app, "own-line")
        app.push("Carry on")
        assert app.window.lessons.playing.visits[1].record[0].text == "1"
        kept = strip.responses.box.text()
        app.push("Leave")
    assert moment == "answered" or (len(kept) > 10 and SENTENCE.startswith(kept))
    assert encode(app.editor.document) == own and app.window.isWindowModified()


if __name__ == "__main__":
    be_killed(*sys.argv[1:])
