import errno
import os
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from likeline.storage.disk import is_document, load, save, write_atomically
from likeline.storage.format import DocumentError
from tests.document.documents import bits, random_document

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "work.likeline"
    path.write_bytes(b"old")
    return path


def assert_untouched(path):
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_saved_document_loads(path):
    save(random_document(3), path)
    assert bits(load(path)) == bits(random_document(3))
    assert list(path.parent.iterdir()) == [path]


def test_damaged_and_missing_files_give_a_message(path):
    with pytest.raises(DocumentError, match="not a Likeline document"):
        load(path)
    with pytest.raises(DocumentError, match="cannot be read"):
        load(path.with_name("gone.likeline"))
    assert_untouched(path)


def test_a_document_is_known_by_its_suffix():
    assert is_document(Path("a.LikeLine"))
    assert not is_document(Path("likeline.csv"))


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize(("step", "code"), [("fsync", errno.ENOSPC), ("replace", errno.EACCES)])
def test_failure_leaves_the_old_file_and_no_litter(path, monkeypatch, step, code):
    monkeypatch.setattr(os, step, failing(code))
    with pytest.raises(OSError, match=os.strerror(code)):
        write_atomically(path, b"new")
    assert_untouched(path)


def test_cancelling_midway_leaves_the_old_file(path):
    def chunks():
        yield b"half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_atomically(path, chunks())
    assert_untouched(path)


@posix
def test_permissions_and_links_are_kept(path):
    path.chmod(0o640)
    link = path.with_name("link")
    link.symlink_to(path.name)
    write_atomically(link, [b"n", b"ew"])
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (True, b"new", 0o640)


@pytest.fixture
def own_file():
    """A file of an ordinary user's, who is taken on for the test, since root may write anywhere."""
    if root := os.geteuid() == 0:
        os.setresuid(65534, 65534, 0)
    try:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            (path := Path(folder, "work.likeline")).write_bytes(b"old")
            yield path
    finally:
        if root:
            os.setresuid(0, 0, 0)


@posix
@pytest.mark.parametrize("folder", [True, False])
def test_read_only_folder_or_file_is_refused(own_file, folder):
    locked = own_file.parent if folder else own_file
    locked.chmod(0o500)
    with pytest.raises(PermissionError):
        write_atomically(own_file, b"new")
    locked.chmod(0o700)
    assert_untouched(own_file)


@pytest.mark.parametrize(
    ("step", "code"), [("chmod", errno.ENOTSUP), ("chmod", errno.EPERM), ("fsync", errno.ENOTSUP)]
)
def test_a_share_that_lacks_a_feature_can_be_saved_to_again(path, monkeypatch, step, code):
    path.chmod(0o600)
    mode = path.stat().st_mode
    monkeypatch.setattr(os, step, failing(code))
    write_atomically(path, b"new")
    assert (path.read_bytes(), path.stat().st_mode) == (b"new", mode)


@pytest.mark.parametrize("supported", [True, False])
def test_on_macos_the_drive_is_flushed_before_the_old_file_goes(path, monkeypatch, supported):
    calls = []

    def fcntl(_, command):
        calls.append((command, path.read_bytes()))
        if not supported:
            failing(errno.ENOTSUP)()

    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(F_FULLFSYNC="full", fcntl=fcntl))
    monkeypatch.setattr(os, "fsync", lambda _: calls.append(("plain", path.read_bytes())))
    monkeypatch.setattr(sys, "platform", "darwin")
    write_atomically(path, b"new")
    assert [kind for kind, held in calls if held == b"old"] == (["full"] if supported else ["full", "plain"])


def windows_error(number):
    error = PermissionError(errno.EACCES, "Access is denied")
    error.winerror = number
    return error


@pytest.fixture
def held(path, monkeypatch):
    """The file, open in another program. On other systems, Windows's refusals are imitated."""
    file = path.open("rb")

    def refusing(rename, number):
        def renamed(*paths):
            if not file.closed:
                raise windows_error(number)
            rename(*paths)

        return renamed

    if os.name != "nt":
        monkeypatch.setattr(os, "replace", refusing(os.replace, 5))
        monkeypatch.setattr(os, "rename", refusing(os.rename, 32))
    with file:
        yield file


def test_saving_waits_for_a_scanner_to_let_go(path, held):
    (timer := threading.Timer(0.05, held.close)).start()
    write_atomically(path, b"new")
    timer.join()
    assert path.read_bytes() == b"new"


def test_a_file_that_stays_open_elsewhere_is_said_to_be(path, held, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with pytest.raises(PermissionError, match="open in another program"):
        write_atomically(path, b"new")
    assert_untouched(path)


def test_a_file_that_windows_forbids_is_not_blamed_on_another_program(path, monkeypatch):
    def deny(*_):
        raise windows_error(5)

    monkeypatch.setattr(os, "replace", deny)
    monkeypatch.setattr(os, "rename", deny)
    with pytest.raises(PermissionError, match="Access is denied"):
        write_atomically(path, b"new")
    assert_untouched(path)


@posix
def test_only_a_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PermissionError):
        write_atomically(tmp_path / "pipe", b"new")
    assert (tmp_path / "pipe").is_fifo()
