"""Lessons being written, kept on disk until they are saved, so that neither closing nor a crash loses one."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from likeline.lessons import SUFFIX, lesson_file
from likeline.lessons.lesson import Lesson, LessonError


class FileLock(Protocol):
    def unlock(self) -> None: ...


class LessonDraft:
    """Each window writes a file of its own, and locks it. `try_lock` gives None for another's lock."""

    def __init__(self, folder: Path, try_lock: Callable[[Path], FileLock | None]) -> None:
        self._path = folder / f"draft-{secrets.token_hex(8)}{SUFFIX}"
        self._try_lock = try_lock
        self._lock: FileLock | None = None

    def resume(self) -> Lesson | None:
        """Take over and return the newest readable draft that no open window is writing."""
        with suppress(OSError):
            found = self._path.parent.glob(f"draft-*{SUFFIX}")
            for path in sorted(found, key=lambda path: -path.stat().st_mtime):
                if lock := self._try_lock(path.with_suffix(".lock")):
                    with suppress(LessonError):
                        lesson = lesson_file.load(path, draft=True)
                        self._path, self._lock = path, lock
                        return lesson
                    lock.unlock()
        return None

    def keep(self, lesson: Lesson) -> None:
        """Write the draft. Raises LessonError."""
        with suppress(OSError):  # saving will name the cause
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = self._lock or self._try_lock(self._path.with_suffix(".lock"))
        lesson_file.save(lesson, self._path)

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()
        self.release()

    def release(self) -> None:
        """Leave the draft for the next window to resume."""
        if self._lock:
            self._lock.unlock()
        self._lock = None
