"""One person's way through a lesson: where they are, what they chose, and what each step looked like."""

from dataclasses import dataclass, replace

import numpy as np

from likeline.analysis.analysis import Analysis, analyse
from likeline.document.document import Document
from likeline.lessons.changes import changed
from likeline.lessons.goals import GOALS
from likeline.lessons.lesson import Change, Lesson, Step
from likeline.lessons.values import Value, filled
from likeline.stats.base.dataset import Indices


@dataclass
class Visit:
    opening: Document
    answered: bool = False
    chosen: int | None = None
    reached: bool = False  # by the student's own hand
    left: Document | None = None
    start: Analysis | None = None  # of the opening, once a text has asked for it


def action_of(step: Step) -> Change | None:
    shortcut = GOALS[step.goal.kind].shortcut if step.goal else None
    return step.action or (shortcut(step.goal) if shortcut and step.goal else None)


def answer_text(step: Step, chosen: int | None, reached: bool) -> str:
    remarks = ["✓"] * reached
    if chosen is not None:
        choice = step.choices[chosen]
        remarks = ["✓ Right." if choice.right else "✗ Not quite." * step.judged, choice.feedback]
    return " ".join(filter(None, [*remarks, step.answer or step.text]))


class Playback:
    """Each move returns the document to show. Moves raise LessonError, and then nothing has moved."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._visits = [Visit(self._opening(0, Document()))]

    @property
    def index(self) -> int:
        return len(self._visits) - 1

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def visit(self) -> Visit:
        return self._visits[-1]

    @property
    def asking(self) -> bool:
        return self.step.has_answer and not self.visit.answered

    @property
    def at_start(self) -> bool:
        return not self.index and not self.visit.answered

    @property
    def at_end(self) -> bool:
        return self.index + 1 == len(self.lesson.steps) and not self.asking

    def _opening(self, index: int, document: Document, previous: Analysis | None = None) -> Document:
        start = self.lesson.steps[index].start
        document = changed(start, document, previous)
        # With line numbers of its own it counts as a new table, so the axes are framed afresh.
        return _numbered(document, document.table.lines.copy()) if start.data else document

    def goal_met(self, now: Analysis) -> bool:
        goal = self.step.goal
        return goal is not None and GOALS[goal.kind].met(goal, now, self.visit.opening)

    def answer(self, document: Document, now: Analysis, chosen: int | None = None) -> Document:
        """Do what the student has not, and show the answer."""
        reached, lines = self.goal_met(now), document.table.lines
        for change in (None if reached else action_of(self.step), self.step.then):
            document = changed(change, document, now) if change else document
        self.visit.answered, self.visit.chosen, self.visit.reached = True, chosen, reached
        # An answer with as many rows is the same table moved, so the axes stay where they can.
        same_rows = document.table.lines is not lines and np.array_equal(document.table.lines, lines)
        return _numbered(document, lines) if same_rows else document

    def forward(self, document: Document, now: Analysis | None = None) -> Document:
        opening = self._opening(self.index + 1, document, now)
        self.visit.left = document
        self._visits.append(Visit(opening))
        return opening

    def back(self) -> Document:
        """From an answer to its question; from a question to the step before, as it was left."""
        if self.visit.answered or not self.index:
            self._visits[-1] = Visit(self.visit.opening)
            return self.visit.opening
        self._visits.pop()
        return self.visit.left or self.visit.opening

    def skip_to(self, index: int) -> Document:
        document = self.visit.opening
        while self.index < index:
            if not self.lesson.steps[self.index + 1].start.data:
                document = self.answer(document, analyse(document))
            document = self.forward(document)
        return document

    def fill(self, text: str, now: Analysis) -> str:
        visit = self.visit

        def value(named: Value, at_start: bool) -> str:
            if at_start and visit.start is None:
                visit.start = analyse(visit.opening, now)
            return named.text(visit.start if at_start and visit.start else now)

        return filled(text, value)

    def text(self, now: Analysis) -> str:
        step, visit = self.step, self.visit
        return self.fill(answer_text(step, visit.chosen, visit.reached) if visit.answered else step.text, now)


def _numbered(document: Document, lines: Indices) -> Document:
    return replace(document, table=replace(document.table, lines=lines))
