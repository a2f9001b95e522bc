"""Locks that tell one window's files from those that a closed window left behind."""

from pathlib import Path

from PySide6.QtCore import QLockFile


def try_lock(path: Path) -> QLockFile | None:
    """Return the lock, or None if a living window has it.

    On a disk too full for a lock file it comes back unlocked: that is no reason to hold work back.
    """
    lock = QLockFile(str(path))
    # Any age counts as stale: what keeps others out is the system's lock, which ends with its process.
    lock.setStaleLockTime(1)
    return lock if lock.tryLock(0) or lock.error() != QLockFile.LockError.LockFailedError else None
