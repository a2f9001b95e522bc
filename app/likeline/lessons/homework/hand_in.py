"""The file that a student hands in: each question as it was put, every try, and the final plot."""

from codecs import BOM_UTF8
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import Annotated

import msgspec

from likeline.document.document import Document
from likeline.lessons.homework.progress import fingerprint
from likeline.lessons.lesson import MOST_STEPS, LessonError, Step
from likeline.lessons.playback import Playback, Try
from likeline.lessons.wording import filled
from likeline.lessons.worked import right_answer
from likeline.storage import format as file_format
from likeline.text.escaping import one_line

VERSION = 1
MOST_BYTES = 64 << 20
NAME_LETTERS = 80
_NAME = "likeline-hand-in"
_Words = Annotated[str, msgspec.Meta(max_length=2000)]


class Mark(Enum):
    RIGHT = "right"
    SECOND_TRY = "right at the second try"
    WRONG = "wrong"
    SHOWN = "asked to be shown"
    GIVEN = "answered"  # a sentence or a guess, which nothing judges
    BLANK = "not answered"


class Answer(msgspec.Struct, frozen=True):
    step: int  # counted from 1
    question: _Words
    judged: bool
    right: _Words = ""  # empty until the student has seen it
    tries: Annotated[tuple[Try, ...], msgspec.Meta(max_length=1000)] = ()
    scene: msgspec.Raw = msgspec.Raw(b"null")  # a document: the plot as the answer left it

    @property
    def given(self) -> list[str]:
        return [one.text for one in self.tries if one.text]

    @property
    def mark(self) -> Mark:
        verdicts = [one.right for one in self.tries if one.text]
        if not verdicts:
            return Mark.SHOWN if self.tries else Mark.BLANK
        if True in verdicts:
            return Mark.RIGHT if verdicts[0] else Mark.SECOND_TRY
        return Mark.WRONG if False in verdicts else Mark.GIVEN

    def tries_in_words(self) -> list[str]:
        """Return a line for each try, such as “✗ 4.2”."""
        signs = {True: "✓ ", False: "✗ ", None: ""}
        lines = [signs[one.right] + one.text if one.text else "Asked to be shown." for one in self.tries]
        return lines or ["Not answered."]

    def document(self) -> Document | None:
        """Return the final plot's document. Raises DocumentError."""
        return None if bytes(self.scene) == b"null" else file_format.decode(bytes(self.scene))


class HandIn(msgspec.Struct, frozen=True):
    format: str
    version: int
    lesson: _Words
    lesson_id: _Words
    student: Annotated[str, msgspec.Meta(max_length=NAME_LETTERS)]
    time: Annotated[datetime, msgspec.Meta(tz=True)]
    answers: Annotated[tuple[Answer, ...], msgspec.Meta(max_length=MOST_STEPS)]

    def count(self, *marks: Mark) -> int:
        return sum(answer.mark in marks for answer in self.answers)

    @property
    def judged(self) -> int:
        return sum(answer.judged for answer in self.answers)

    @property
    def _tried(self) -> bool:
        return self.count(Mark.RIGHT, Mark.SECOND_TRY, Mark.WRONG) > 0

    @property
    def score(self) -> str:
        """Return “4 of 6 right at the first try, and 1 at the second.”; nothing if none was tried."""
        second = self.count(Mark.SECOND_TRY)
        first = f"{self.count(Mark.RIGHT)} of {self.judged} right at the first try"
        return (first + f", and {second} at the second" * bool(second) + ".") * self._tried


def _is_judged(step: Step) -> bool:
    return step.judged or step.goal is not None or (step.ask is not None and step.ask.kind != "sentence")


def _answer(playing: Playback, index: int, with_scene: bool) -> Answer:
    step = playing.lesson.steps[index]
    if index >= len(playing.visits):
        return Answer(index + 1, filled(step.text, None, "…"), _is_judged(step))
    there = Playback(playing.lesson, playing.visits, index)
    visit = there.visit
    scene = file_format.encode(visit.scene or visit.left or visit.opening).strip() if with_scene else b"null"
    if len(scene) * (len(playing.lesson.steps) + 1) > MOST_BYTES:
        scene = b"null"  # the answers must get through, even if so large a plot cannot
    right = right_answer(there) if visit.scene else ""
    return Answer(
        index + 1, there.as_asked(step.text), _is_judged(step), right, visit.record, msgspec.Raw(scene)
    )


def collected(playing: Playback, student: str, *, with_scenes: bool = True) -> HandIn:
    """Return the hand-in of a playback, finished or not."""
    lesson, now = playing.lesson, datetime.now().astimezone().replace(microsecond=0)
    asked = (index for index, step in enumerate(lesson.steps) if step.is_question)
    answers = tuple(_answer(playing, index, with_scenes) for index in asked)
    return HandIn(_NAME, VERSION, lesson.title, fingerprint(lesson), student[:NAME_LETTERS], now, answers)


def encode(hand_in: HandIn) -> bytes:
    return msgspec.json.encode(hand_in) + b"\n"


def load(path: Path) -> HandIn:
    """Return the hand-in in a file. Raises LessonError, also for a file that cannot be read."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise LessonError(f"It is larger than the limit of {MOST_BYTES >> 20} MiB.")
        raw = path.read_bytes().removeprefix(BOM_UTF8)
        header = msgspec.json.decode(raw, type=file_format.FileHeader)
        if header.format != _NAME or type(header.version) is not int:
            raise LessonError("It is not a Likeline hand-in.")
        if header.version > VERSION:
            raise LessonError("A newer Likeline made it. Update Likeline to read it.")
        return msgspec.json.decode(raw, type=HandIn)
    except OSError as error:
        raise LessonError(f"It cannot be read: {error.strerror}.") from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise LessonError(f"It is damaged: {one_line(str(error)[:200]).rstrip('.')}.") from error
