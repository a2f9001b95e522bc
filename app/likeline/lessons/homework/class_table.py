"""A class's hand-ins, by student and by question."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from likeline.lessons import hand_ins_in
from likeline.lessons.homework import hand_in
from likeline.lessons.homework.hand_in import Answer, HandIn, Mark
from likeline.lessons.homework.personal import name_key
from likeline.lessons.lesson import LessonError
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.text.escaping import csv_cell

MOST_FILES = 2000


@dataclass(frozen=True)
class ClassTable:
    """The hand-ins of one lesson, in order of name and then of time. Each has the same questions."""

    rows: tuple[tuple[Path, HandIn], ...]

    @property
    def title(self) -> str:
        return self.rows[0][1].lesson or "Untitled lesson"

    @property
    def questions(self) -> tuple[Answer, ...]:
        """As they were put to whoever got furthest: a step that was never reached has no numbers."""
        return min((work for _, work in self.rows), key=lambda work: work.count(Mark.BLANK)).answers

    def marks(self, question: int) -> Counter[Mark]:
        return Counter(work.answers[question].mark for _, work in self.rows)

    def commonest_mistake(self, question: int) -> tuple[str, int] | None:
        """Return the wrong first try that most students made, and how many; None unless two share one."""
        firsts = (work.answers[question].tries[:1] for _, work in self.rows)
        wrong = Counter(one.text for first in firsts for one in first if one.right is False)
        return next((found for found in wrong.most_common(1) if found[1] > 1), None)

    def repeated_names(self) -> list[str]:
        """Return the names on more than one hand-in. All are kept: two students can share a name."""
        counts = Counter(name_key(work.student) for _, work in self.rows)
        spelt = {name_key(work.student): work.student for _, work in self.rows}
        return [spelt[key] for key, count in counts.items() if count > 1]

    def csv(self) -> bytes:
        """Return a row for each hand-in, with the byte-order mark that makes Excel read UTF-8."""
        header = ["Student", "Handed in", "File", "Right at first try", "Right in the end", "Out of"]
        for one in self.questions:
            header += [f"Step {one.step} {part}" for part in ("mark", "first try", "last try")]
        lines = [header, *(list(_cells(*row)) for row in self.rows)]
        return "".join(",".join(line) + "\r\n" for line in lines).encode("utf-8-sig", errors="replace")


def _written(text: str) -> str:
    """Return a cell that is a number where the student typed one, and otherwise stays text."""
    return text if text.removeprefix("-").replace(".", "", 1).isdecimal() else csv_cell(text)


def _cells(path: Path, work: HandIn) -> Iterator[str]:
    yield from map(csv_cell, (work.student, work.time.isoformat(" ", "minutes"), path.name))
    yield from map(str, (work.count(Mark.RIGHT), work.count(Mark.RIGHT, Mark.SECOND_TRY), work.judged))
    for answer in work.answers:
        given = answer.given or [""]
        yield from (answer.mark.value, _written(given[0]), _written(given[-1]))


@dataclass(frozen=True)
class Collection:
    tables: tuple[ClassTable, ...]  # one a lesson, the largest first
    skipped: tuple[tuple[Path, str], ...]  # each with its cause


def collect(places: Iterable[Path], cancel: CancelCheck = never_cancel) -> Collection:
    """Return the tables of the hand-ins in these files and folders. Raises LessonError past the limit."""
    paths: dict[Path, None] = {}
    for path in (path for place in places for path in hand_ins_in(place)):
        paths[path] = None
        if len(paths) > MOST_FILES:
            raise LessonError(f"There are more than {MOST_FILES:,} hand-ins. Choose one class’s folder.")
    by_lesson: dict[object, list[tuple[Path, HandIn]]] = defaultdict(list)
    skipped = []
    for path in sorted(paths):
        cancel()
        try:
            work = hand_in.load(path)
        except LessonError as error:
            skipped.append((path, str(error)))
        else:
            by_lesson[work.lesson_id, tuple(one.step for one in work.answers)].append((path, work))
    tables = (
        ClassTable(tuple(sorted(rows, key=lambda row: (name_key(row[1].student), row[1].time))))
        for rows in sorted(by_lesson.values(), key=len, reverse=True)
    )
    return Collection(tuple(tables), tuple(skipped))
