"""Documents on disk. A file is replaced whole or not at all."""

import errno
import os
import secrets
import stat
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from likeline.document.document import Document
from likeline.storage.format import DocumentError, decode, encode_chunks

SUFFIX = ".likeline"
MOST_BYTES = 8 << 30
_RETRY_SECONDS = (0.01, 0.03, 0.1, 0.3, 0.6)
_ACCESS_DENIED = 5  # Windows's ERROR_ACCESS_DENIED


def is_document(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save(document: Document, path: Path) -> None:
    """Raises OSError, and then any earlier file is as it was."""
    write_atomically(path, encode_chunks(document))


def load(path: Path) -> Document:
    """Raises DocumentError, also for a file that cannot be read."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise DocumentError(f"The document is larger than the limit of {MOST_BYTES >> 30} GiB.")
        return decode(path.read_bytes())
    except OSError as error:
        raise DocumentError(f"The document cannot be read: {error.strerror}.") from error


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Raises OSError, and then any earlier file is as it was and nothing else is left."""
    target = Path(os.path.realpath(path))
    replacing = target.exists()
    # Renaming would go through where writing is forbidden, or put a file in place of a device.
    if replacing and not (target.is_file() and os.access(target, os.W_OK)):
        code = errno.EISDIR if target.is_dir() else errno.EACCES
        raise OSError(code, os.strerror(code), str(path))
    draft = target.with_name(f".likeline-{secrets.token_hex(8)}.tmp")
    mode = stat.S_IMODE(target.stat().st_mode) if replacing else 0o666
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            if replacing:
                with suppress(OSError):  # it undoes the umask; a share may have no permissions to set
                    draft.chmod(mode)
            for chunk in [content] if isinstance(content, bytes) else content:
                file.write(chunk)
            file.flush()
            _sync(file.fileno())
        _replace(draft, target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    _sync_folder(target.parent)


def _replace(draft: Path, target: Path) -> None:
    """Rename the draft. Windows refuses while a virus scanner or a sync client has either file open."""
    for pause in (*_RETRY_SECONDS, 0):
        try:
            draft.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) is None or _is_forbidden(target):
                raise
            time.sleep(pause)
    raise PermissionError(errno.EACCES, "It is open in another program", str(target))


def _is_forbidden(path: Path) -> bool:
    """Return whether Windows denies the right to rename a file.

    Replacing a file gives "access denied" also when it is merely open. Renaming it to its own name does not.
    """
    try:
        path.rename(path)
    except OSError as error:
        return getattr(error, "winerror", None) == _ACCESS_DENIED
    return False


def _sync(descriptor: int) -> None:
    """Put a file's data on the disk itself. On macOS, fsync leaves it in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # not every file system has it
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # a share that cannot be asked to
            raise


def _sync_folder(folder: Path) -> None:
    """Make the rename last through a power cut, where the system allows it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)
