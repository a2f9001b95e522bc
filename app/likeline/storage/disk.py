"""Documents on disk. A file is replaced whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from likeline.document.document import Document
from likeline.storage.format import DocumentError, decode, encode_chunks

SUFFIX = ".likeline"
MOST_BYTES = 8 << 30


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
    try:
        with draft.open("xb") as file:
            if replacing:
                with suppress(PermissionError):  # some file systems have no permissions to set
                    shutil.copymode(target, draft)
            for chunk in [content] if isinstance(content, bytes) else content:
                file.write(chunk)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    """Make the rename last through a power cut, where the system allows it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
