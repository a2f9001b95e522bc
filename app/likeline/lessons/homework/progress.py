"""How far each student has got in each lesson, kept on disk so that closing the window loses nothing."""

import hashlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from likeline.document.document import Document
from likeline.lessons.homework.personal import name_key
from likeline.lessons.lesson import Lesson, LessonError
from likeline.lessons.playback import Playback, Try, Visit, arrival
from likeline.lessons.wording import texts_of
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.storage import disk
from likeline.storage import format as file_format


class _SavedVisit(msgspec.Struct, frozen=True):
    answered: bool
    tries: tuple[Try, ...]
    record: tuple[Try, ...]
    scenes: tuple[int | None, int | None, int | None]  # the opening, the answer's and the one left


class Progress(msgspec.Struct, frozen=True):
    index: int
    at_recap: bool
    student: str
    typing: str  # an answer that was begun and not given
    visits: tuple[_SavedVisit, ...]
    documents: tuple[msgspec.Raw, ...]


def fingerprint(lesson: Lesson) -> str:
    """Return what tells lessons apart: a digest of the title and the words, which every student shares."""
    words = [lesson.title, *(texts_of(step) for step in lesson.steps)]
    return hashlib.sha256(msgspec.json.encode(words)).hexdigest()[:16]


def progress_path(folder: Path, lesson: Lesson, student: str) -> Path:
    """Return where progress is kept. Only a lesson with data of the student's own is kept by name."""
    whose = hashlib.sha256(name_key(student).encode(errors="replace")).hexdigest()[:12] * lesson.personal
    return folder / f"{fingerprint(lesson)}{whose}.json"


def keep(playing: Playback, typing: str, path: Path) -> None:
    """Write the progress. Raises OSError."""
    places: dict[bytes, int] = {}

    def place(document: Document | None) -> int | None:
        return places.setdefault(file_format.encode(document), len(places)) if document else None

    visits = tuple(
        _SavedVisit(
            one.answered, one.tries, one.record, (place(one.opening), place(one.scene), place(one.left))
        )
        for one in playing.visits
    )
    documents = tuple(map(msgspec.Raw, places))
    saved = Progress(playing.index, playing.at_recap, playing.student, typing, visits, documents)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    disk.write_atomically(path, msgspec.json.encode(saved))


def find(path: Path) -> Progress | None:
    """Return the progress that is kept there; None if there is none that can be read."""
    with suppress(OSError, msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(path.read_bytes(), type=Progress)
    return None


def resumed(lesson: Lesson, saved: Progress, cancel: CancelCheck = never_cancel) -> Playback:
    """Return the playback as it was kept. `lesson` has the student's own data. Raises LessonError."""
    try:
        documents = [file_format.decode(bytes(raw)) for raw in saved.documents]
        visits: list[Visit] = []
        for step, one in zip(lesson.steps, saved.visits, strict=False):
            opening, scene, left = (None if at is None else documents[at] for at in one.scenes)
            visit = arrival(
                msgspec.structs.replace(step, start=type(step.start)()), opening or Document(), cancel
            )
            visits.append(
                replace(
                    visit, answered=one.answered, scene=scene, left=left, tries=one.tries, record=one.record
                )
            )
        index = range(len(visits))[saved.index]
    except (file_format.DocumentError, IndexError) as error:
        raise LessonError("What was kept of your progress is damaged, so start again.") from error
    return Playback(lesson, tuple(visits), index, saved.at_recap, saved.student)
