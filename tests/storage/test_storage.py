import errno
import os
from pathlib import Path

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
    def fail(*_):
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


@posix
@pytest.mark.skipif(os.name == "posix" and os.geteuid() == 0, reason="root may write anywhere")
@pytest.mark.parametrize("folder", [True, False])
def test_read_only_folder_or_file_is_refused(path, folder):
    locked = path.parent if folder else path
    locked.chmod(0o500)
    with pytest.raises(PermissionError):
        write_atomically(path, b"new")
    locked.chmod(0o700)
    assert_untouched(path)


@posix
def test_only_a_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PermissionError):
        write_atomically(tmp_path / "pipe", b"new")
    assert (tmp_path / "pipe").is_fifo()
