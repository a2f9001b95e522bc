"""Lessons being written, kept on disk until they are saved, so that neither closing nor a crash loses one."""

import secrets
from contextlib import suppress
from pathlib import Path

from likeline.lessons import SUFFIX, lesson_file
from likeline.lessons.lesson import Lesson, LessonError


class LessonDraft:
    """Each window writes a file of its own."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / f"draft-{secrets.token_hex(8)}{SUFFIX}"

    def resume(self) -> Lesson | None:
        """Take over the newest draft that can be read. One that cannot is left as it is."""
        with suppress(OSError):
            found = self._path.parent.glob(f"draft-*{SUFFIX}")
            for path in sorted(found, key=lambda path: -path.stat().st_mtime):
                with suppress(LessonError):
                    lesson = lesson_file.load(path)
                    path.rename(self._path)
                    return lesson
        return None

    def keep(self, lesson: Lesson) -> None:
        """Raises LessonError."""
        with suppress(OSError):  # saving will name the cause
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        lesson_file.save(lesson, self._path)

    def discard(self) -> None:
        with suppress(OSError):
            self._path.unlink()
