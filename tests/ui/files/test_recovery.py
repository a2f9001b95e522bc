"""Windows that are killed, in processes of their own, and the work that is offered back."""

import errno
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from likeline.storage import disk as storage
from likeline.storage.recovery import RecoveryStore
from likeline.ui.base.preferences import state_folder
from likeline.ui.files import autosave
from likeline.ui.shell.application import start_qt
from tests.ui.answers import answering
from tests.ui.driver import Driver, points

FIVE = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]


def ys(app):
    return app.editor.analysis.points.data.y.tolist()


def rest(app):
    app.settle()
    app.wait_until(lambda: not app.window.files.autosaver.busy)
    app.settle()


def started(app, path=None):
    app.window.files.start(path)
    rest(app)
    return app


def add_point(app, step=0):
    app.click(app.pixel(1.2 + 0.3 * (step % 12), 2.3 + 0.3 * (step // 12 % 5)))
    rest(app)


def slots():
    return RecoveryStore(state_folder() / autosave.FOLDER).slots()


def be_killed(path=None):
    """Report the points after each edit. With a path, stop halfway through saving to it."""
    start_qt()
    app = started(Driver(points(*FIVE)), path and Path(path))
    for step in range(3 if path else 60):
        add_point(app, step)
        print(json.dumps(ys(app)), flush=True)
    if path:
        whole = storage.encode_chunks

        def half(document):
            yield b"".join(whole(document))[:200]
            print("saving", flush=True)
            threading.Event().wait()

        storage.encode_chunks = half
        app.keys("Ctrl+S")
    threading.Event().wait()


@pytest.fixture
def spawn():
    children = []

    def window(*arguments):
        command = [sys.executable, "-m", "tests.ui.files.test_recovery", *arguments]
        children.append(subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[3]))
        return children[-1]

    yield window
    for child in children:
        child.kill()
        child.communicate()


def test_two_windows_killed_in_an_edit_and_in_a_save_lose_nothing(launch, spawn, tmp_path):
    storage.save(points([1, 2, 3, 4, 5], [2, 3, 5, 3, 5]), path := tmp_path / "work.likeline")
    before = path.read_bytes()
    saving, editing = spawn(str(path)), spawn()
    *_, in_save = (json.loads(saving.stdout.readline()) for _ in range(3))
    assert saving.stdout.readline().strip() == b"saving"
    reports = [editing.stdout.readline() for _ in range(3)]
    assert len(slots()) == 2 and started(launch()).window.banner.isHidden()  # living windows keep theirs
    for child in (editing, saving):
        child.kill()
        child.wait()
    in_edit = json.loads([*reports, *editing.stdout.readlines()][-1])
    restored = {}
    for app in [started(launch()) for _ in range(2)]:
        app.push("Restore")
        restored[app.editor.work.path] = app
        assert app.window.isWindowModified() and app.window.banner.isHidden()
    assert len(in_edit) >= 8 and ys(restored[None])[: len(in_edit)] == in_edit
    assert len(in_save) == 8 and ys(restored[path]) == in_save and path.read_bytes() == before
    app = restored[path]
    with answering(app):
        app.window.activateWindow()
        app.settle()
        app.keys("Ctrl+S")
    rest(app)
    assert storage.load(path).table.size == 8 and len(slots()) == 1


def orphan(document):
    slot = RecoveryStore(state_folder() / autosave.FOLDER).new_slot()
    slot.save(document)
    return slot


def test_work_stays_until_it_is_discarded(launch):
    orphan(points(*FIVE))
    ignoring = started(launch())
    assert "5 rows" in ignoring.text("banner") and ignoring.window.close()
    started(launch()).push("Not now")
    started(launch()).push("Discard")
    assert not list((state_folder() / autosave.FOLDER).iterdir())


def test_each_orphan_is_offered_in_turn_and_none_replaces_another_unasked(launch):
    for size in (3, 4):
        orphan(points(range(size), range(size)))
    app = started(launch())
    app.push("Restore")
    first = ys(app)
    with answering(app, "Cancel"):
        app.push("Restore")
    rest(app)
    assert ys(app) == first and "can be restored" in app.text("banner") and len(slots()) == 2


def test_undoing_a_restore_does_not_delete_the_only_copy(launch):
    orphan(points(*FIVE))
    app = started(launch())
    app.push("Restore")
    app.keys("Ctrl+Z")
    rest(app)
    assert ys(app) != FIVE[1] and slots()[0].describe().rows == 5


def test_a_damaged_copy_is_reported_once_and_set_aside(launch):
    state = orphan(points(*FIVE)).folder / "state"
    state.write_bytes(b"\0" * 40)
    assert "set aside" in started(launch()).text("banner")
    (kept,) = state.parents[1].glob("damaged-*/state")
    assert kept.read_bytes() == b"\0" * 40
    assert started(launch()).text("banner") == ""


def test_the_copy_holds_own_and_cleared_work_and_goes_on_closing(app):
    add_point(started(app))
    app.push("Clear")
    app.keys("A")
    app.editor.begin_lesson(points(*FIVE))
    add_point(app)
    assert sorted(slot.describe().rows for slot in slots()) == [1, 6]
    with answering(app, "Discard", "Discard"):
        assert app.window.close()
    assert not list((state_folder() / autosave.FOLDER).iterdir())


def test_a_full_disk_is_reported_and_keeps_the_last_copy(app, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    add_point(started(app))
    monkeypatch.setattr(autosave, "_RETRY_MS", 20)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        app.keys("A")
        app.wait_until(app.window.banner.isVisible)
        assert os.strerror(errno.ENOSPC) in app.text("banner") and slots()[0].load().table.size == 6
    rest(app)
    assert slots()[0].load().table.size == 7


def test_an_unusable_state_folder_is_reported_and_saving_still_works(app, tmp_path):
    state_folder().mkdir(exist_ok=True)
    (state_folder() / autosave.FOLDER).write_text("in the way")
    started(app).keys("A")
    app.wait_until(app.window.banner.isVisible)
    assert "No safety copy" in app.text("banner")
    with answering(app, "Save", tmp_path / "work.likeline"):
        assert app.window.close()
    assert storage.load(tmp_path / "work.likeline").table.size == 6


if __name__ == "__main__":
    be_killed(*sys.argv[1:])
