import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from likeline.document import edits
from likeline.storage.format import DocumentError
from likeline.storage.recovery import RecoveryStore
from tests.document.documents import bits, random_document


@pytest.fixture
def store(tmp_path):
    return RecoveryStore(tmp_path / "autosaves")


def test_two_windows_keep_their_own_work(store):
    assert store.slots() == []
    work = {Path("a.likeline"): random_document(1), None: random_document(2)}
    for path, document in work.items():
        slot = store.new_slot()
        slot.lock_path.touch()
        slot.save(document, path)
    found = {slot.describe().path: bits(slot.load()) for slot in store.slots()}
    assert found == {path: bits(document) for path, document in work.items()}


def test_base_is_written_once(store):
    slot, document = store.new_slot(), random_document(1, n=20_000)
    slot.save(document)
    (base,) = slot.folder.glob("base-*")
    written = base.stat()
    document = edits.rename_column(edits.add_point(document, 1.0, 2.0), 1, "height")
    slot.save(document)
    (again,) = store.slots()
    assert bits(again.load()) == bits(document)
    again.save(edits.add_point(again.load(), 3.0, 4.0))
    assert (base.stat().st_ino, base.stat().st_mtime_ns) == (written.st_ino, written.st_mtime_ns)
    assert (slot.folder / "state").stat().st_size < written.st_size / 2


def test_a_crash_at_any_step_leaves_the_old_work_or_the_new(store, tmp_path, monkeypatch):
    slot, before = store.new_slot(), random_document(1, n=9)
    after = edits.add_column(before, "more", 1.0)
    slot.save(before)
    moments = []

    def copying(step):
        def run(*arguments, **keywords):
            moments.append(shutil.copytree(store.folder, tmp_path / str(len(moments))))
            return step(*arguments, **keywords)

        return run

    with monkeypatch.context() as patch:
        for name in ("fsync", "replace", "unlink", "rmdir"):
            patch.setattr(os, name, copying(getattr(os, name)))
        slot.save(after)
        slot.discard()
    slots = [RecoveryStore(moment).slots()[0] for moment in moments]
    order = [[bits(before), bits(after), None].index(one.describe() and bits(one.load())) for one in slots]
    assert order == sorted(order)
    assert set(order) == {0, 1, 2}
    assert store.slots() == []


def test_work_survives_a_kill(store):
    program = """if True:
        import pathlib, sys
        from likeline.document import document, edits
        from likeline.storage import recovery
        slot, work = recovery.RecoveryStore(pathlib.Path(sys.argv[1])).new_slot(), document.Document()
        for step in range(5000):
            work = edits.add_point(work, step, 2.0 * step)
            slot.save(work)
            print(flush=True)
    """
    with subprocess.Popen([sys.executable, "-c", program, store.folder], stdout=subprocess.PIPE) as window:
        for _ in range(10):
            window.stdout.readline()
        window.kill()
    data = store.slots()[0].load().table
    assert data.size >= 10
    assert data.columns[1].values(data.size).tolist() == [2.0 * step for step in range(data.size)]


def test_a_full_disk_keeps_the_last_autosave(store, monkeypatch):
    slot = store.new_slot()
    slot.save(random_document(1))

    def full(_):
        raise OSError(errno.ENOSPC, "No space")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", full)
        slot.save(random_document(2))
    assert bits(store.slots()[0].load()) == bits(random_document(1))


@pytest.mark.parametrize("pattern", ["state", "base-*"])
@pytest.mark.parametrize("kept", [20, 300])
def test_a_damaged_slot_is_reported_and_kept(store, pattern, kept):
    store.new_slot().save(random_document(1))
    (slot,) = store.slots()
    (file,) = slot.folder.glob(pattern)
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(DocumentError):
        slot.load()
    assert len(list(slot.folder.iterdir())) == 2


def test_a_discarded_slot_can_be_used_again(store):
    slot, document = store.new_slot(), random_document(1)
    slot.save(document)
    slot.discard()
    assert slot.describe() is None
    slot.save(document, Path("caf\udce9.likeline"))
    assert (slot.describe().title, slot.describe().path.stem) == ("run.csv", "caf\udce9")
    assert bits(slot.load()) == bits(document)
