"""A lesson file. It is checked in full before any of it is shown."""

from codecs import BOM_UTF8
from pathlib import Path
from typing import Annotated

import msgspec

from likeline.document.document import Document
from likeline.lessons.changes import MOST_ROWS, with_settings
from likeline.lessons.goals import GOALS
from likeline.lessons.lesson import (
    CONTROLS,
    FREEDOMS,
    LOCKS,
    MOST_STEPS,
    PARTS,
    Change,
    Lesson,
    LessonError,
    LessonRecord,
    LessonTable,
    Step,
)
from likeline.lessons.playback import action_of
from likeline.lessons.values import VALUES
from likeline.lessons.wording import claims_of
from likeline.storage import disk, examples
from likeline.storage import format as file_format
from likeline.storage.migrations import VERSION, migrated
from likeline.text.escaping import one_line

MOST_BYTES = 32 << 20
_NAME = "likeline-lesson"
_TOO_LARGE = f"A lesson can be at most {MOST_BYTES >> 20} MiB."


class _LessonFile(LessonRecord, frozen=True):
    format: str
    version: int
    lesson: msgspec.Raw
    tables: Annotated[tuple[msgspec.Raw, ...], msgspec.Meta(max_length=3 * MOST_STEPS)] = ()


def encode(lesson: Lesson) -> bytes:
    """A file that needs nothing else: even a bundled example is written out. Raises LessonError."""
    places: dict[bytes, int] = {}
    body = msgspec.json.encode(lesson, enc_hook=lambda table: places.setdefault(table.encoded, len(places)))
    readable = msgspec.Raw(msgspec.json.format(body, indent=1))
    raw = msgspec.json.encode(_LessonFile(_NAME, VERSION, readable, tuple(map(msgspec.Raw, places)))) + b"\n"
    if len(raw) > MOST_BYTES:
        raise LessonError(_TOO_LARGE)
    return raw


def decode(raw: bytes, *, draft: bool = False) -> Lesson:
    """Return the lesson of a file in any format. Raises LessonError."""
    raw = raw.removeprefix(BOM_UTF8)
    try:
        _check_header(msgspec.json.decode(raw, type=file_format.FileHeader))
        file = msgspec.json.decode(raw, type=_LessonFile)
        tables = [LessonTable(file_format.decode(bytes(table))) for table in file.tables]
        if any(table.document.table.size > MOST_ROWS for table in tables):
            raise ValueError(f"a table has more than {MOST_ROWS:,} rows")
        lesson = msgspec.json.decode(file.lesson, type=Lesson, dec_hook=lambda _, name: _table(name, tables))
    except (msgspec.DecodeError, file_format.DocumentError, ValueError, RecursionError) as error:
        if _NAME.encode() not in raw:
            raise LessonError("This is not a Likeline lesson.") from error
        raise LessonError(f"The lesson is damaged: {one_line(str(error)[:200]).rstrip('.')}.") from error
    steps = tuple(_migrated_step(step, file.version) for step in lesson.steps)
    lesson = msgspec.structs.replace(lesson, steps=steps)
    check(lesson, draft=draft)
    return lesson


def _migrated_step(step: Step, version: int) -> Step:
    def upgraded(change: Change) -> Change:
        parts = {part: getattr(change, part) for part in ("variables", "setup", "scene", "view")}
        return msgspec.structs.replace(change, **migrated(parts, version))

    goal = step.goal
    if goal and goal.kind == "curve_is":
        goal = msgspec.structs.replace(goal, name=upgraded(Change(setup={"curve": goal.name})).setup["curve"])
    changes = {name: upgraded(one) for name in ("start", "action", "then") if (one := getattr(step, name))}
    # In format 1, a step that asks nothing was the way to say “try anything”.
    free = ("anything",) if version == 1 and not step.has_answer else step.free
    return msgspec.structs.replace(step, goal=goal, free=free, **changes)


def _check_header(header: file_format.FileHeader) -> None:
    if header.format != _NAME or type(header.version) is not int or header.version < 1:
        raise LessonError("This is not a Likeline lesson.")
    if header.version > VERSION:
        raise LessonError("A newer Likeline made this lesson. Update Likeline to play it.")


def _table(name: object, tables: list[LessonTable]) -> LessonTable:
    if type(name) is int and 0 <= name < len(tables):
        return tables[name]
    if isinstance(name, str) and name and name in examples.MENU:
        return LessonTable(examples.example(name).document())
    raise ValueError("`data` names neither one of its tables nor an example")


def check(lesson: Lesson, *, draft: bool = False) -> None:
    """Walk through every step's settings, without fitting anything. Raises LessonError.

    A draft may have expressions that are half typed.
    """
    document = Document()
    for number, step in enumerate(lesson.steps, 1):
        try:
            _check_names(step)
            if not draft:
                claims_of(step)
            for change in (step.start, action_of(step), step.then):
                document = with_settings(change, document) if change else document
        except LessonError as error:
            raise LessonError(f"Step {number} of the lesson cannot be used. {error}") from error


def _check_names(step: Step) -> None:
    goal = step.goal
    compares = goal is not None and goal.kind in GOALS and GOALS[goal.kind].names == "value"
    for kind, names, known in (
        ("goal", [goal.kind] if goal else [], GOALS),
        ("live value", [*step.watch, *([goal.name] if goal and compares else [])], VALUES),
        ("control", step.controls, CONTROLS),
        ("part to hide", step.hide, PARTS),
        ("thing to leave free", step.free, FREEDOMS),
        ("thing to lock", step.lock, LOCKS),
    ):
        for name in names:
            if name not in known:
                raise LessonError(f"There is no {kind} called “{one_line(name)}”.")
    if step.ask and (step.choices or step.goal):
        raise LessonError("It asks for an answer in two ways at once.")


def load(path: Path, *, draft: bool = False) -> Lesson:
    """Raises LessonError, also for a file that cannot be read."""
    try:
        with path.open("rb") as file:
            raw = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise LessonError(f"The lesson cannot be read: {error.strerror}.") from error
    if len(raw) > MOST_BYTES:
        raise LessonError(_TOO_LARGE)
    return decode(raw, draft=draft)


def save(lesson: Lesson, path: Path) -> None:
    """Raises LessonError, and then any earlier file is as it was."""
    try:
        disk.write_atomically(path, encode(lesson))
    except OSError as error:
        raise LessonError(f"The lesson cannot be saved: {error.strerror}.") from error
