"""One person's way through a lesson: where they are, what they tried, and what each step looked like."""

from dataclasses import dataclass, replace
from typing import Any

import msgspec
import numpy as np

from likeline.analysis.analysis import Analysis, analyse
from likeline.analysis.exploring import sampling
from likeline.document.document import Document
from likeline.lessons import straying
from likeline.lessons.changes import changed
from likeline.lessons.goals import GOALS
from likeline.lessons.lesson import MOST_TRIES, Change, Lesson, LessonError, Step
from likeline.lessons.values import PENDING, VALUES
from likeline.lessons.wording import Comparison, Expression, LiveValues, claims_of, filled, names_in, texts_of
from likeline.stats.base.dataset import Indices
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.text.numbers import number

_SLACK = 1 + 1e-9  # so that a number typed at the very edge of its tolerance is within it
_NO_LONGER = "so this step’s words may no longer be true."
UNTRUE = "This step’s answer does not hold for what is on screen."


class Try(msgspec.Struct, frozen=True, omit_defaults=True):
    """One answer of a student's. With no text, they asked to be shown."""

    text: str = ""
    right: bool | None = None  # None where nothing is judged
    choice: int | None = None


@dataclass(frozen=True, eq=False)
class Visit:
    opening: Document
    start: Analysis  # of the opening: a draft whose parts are ready, so it is safe on any thread
    free: frozenset[str]  # what the student may change without straying
    answered: bool = False
    scene: Document | None = None  # as the answer left it
    left: Document | None = None  # as the student left it
    tries: tuple[Try, ...] = ()  # since the question was last put
    record: tuple[Try, ...] = ()  # until the answer was first seen; going back does not wipe it

    @property
    def reference(self) -> Document:
        """The scene that the words on screen were written for."""
        return self.scene if self.answered and self.scene else self.opening


def action_of(step: Step) -> Change | None:
    """Return what is done for a student who asks to be shown."""
    if step.action or not step.goal:
        return step.action or (Change(my_line="best") if step.ask and step.ask.kind == "line" else None)
    shortcut = GOALS[step.goal.kind].shortcut
    return shortcut(step.goal) if shortcut else None


def _usual_ending(step: Step) -> Change | None:
    return Change(scene={"best_fit": True}) if step.ask and step.ask.kind == "line" else None


def with_samples(analysis: Analysis) -> Analysis:
    """Return the analysis, having drawn the samples that its document asks for. The window draws its own."""
    document = analysis.document
    if analysis.fit and sampling.finished(analysis) is None:
        run = sampling.begin(analysis.fit, document.pages.sampling, document.pages.level)
        count = sampling.wanted(document)
        if not isinstance(run, Failure):
            while len(run.results) < count:
                run = sampling.advance(run, count, analysis.cancel)
            sampling.keep(analysis, run)
    return analysis


def ready(document: Document, step: Step, cancel: CancelCheck = never_cancel) -> Analysis:
    """Return a draft analysis in which every value that this step names has been worked out."""
    exact = analyse(document, cancel=cancel)
    named = [*(name for text in texts_of(step) for name in names_in(text)), *claims_of(step), *step.watch]
    if PENDING in [LiveValues(exact, exact).text(name) for name in named]:
        with_samples(exact)
    return Analysis(document, exact.cache, draft=True)


def _freedoms(step: Step, opening: Document, start: Analysis) -> frozenset[str]:
    """Return what the step names as free, and whatever has to change for its goal to be reached."""
    free = set(step.free)
    if step.ask and step.ask.kind == "line":
        free.add("my_line.place")
    if step.goal:
        action = action_of(step)
        free |= straying.differences(opening, changed(action, opening, start)) if action else {"anything"}
        free |= {*step.controls, *GOALS[step.goal.kind].frees}
    return frozenset(free)


def arrival(step: Step, before: Document, cancel: CancelCheck = never_cancel) -> Visit:
    """Return a first visit to a step, coming from this scene. Raises LessonError."""
    opening = changed(step.start, before)
    if step.start.data:  # line numbers of its own make it a new table, so the axes are framed afresh
        opening = _numbered(opening, opening.table.lines.copy())
    start = ready(opening, step, cancel)
    return Visit(opening, start, _freedoms(step, opening, start))


@dataclass(frozen=True, eq=False)
class Playback:
    """Each move returns a new Playback, whose `document` is to be shown.

    Moves may fit, so they belong on a worker, and they raise LessonError. What takes an Analysis is instant.
    """

    lesson: Lesson
    visits: tuple[Visit, ...]
    index: int = 0
    at_recap: bool = False
    student: str = ""

    @staticmethod
    def begin(lesson: Lesson, student: str = "", cancel: CancelCheck = never_cancel) -> "Playback":
        return Playback(lesson, (arrival(lesson.steps[0], Document(), cancel),), student=student)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def visit(self) -> Visit:
        return self.visits[self.index]

    @property
    def document(self) -> Document:
        return self.visit.left or self.visit.reference

    @property
    def asking(self) -> bool:
        return self.step.has_answer and not self.visit.answered

    @property
    def at_start(self) -> bool:
        return not (self.index or self.visit.answered or self.at_recap)

    @property
    def begun(self) -> bool:
        """Whether there is anything to come back to."""
        return len(self.visits) > 1 or bool(self.visit.record)

    def _with_visit(self, **changes: Any) -> "Playback":
        visits = list(self.visits)
        visits[self.index] = replace(self.visit, **changes)
        return replace(self, visits=tuple(visits))

    # What is true

    def strays(self, document: Document) -> set[str]:
        """Return what has been changed that the step does not leave to the student."""
        return straying.beyond(straying.differences(self.visit.reference, document), self.visit.free)

    def strayed(self, document: Document) -> str:
        return f"You have changed {straying.described(self.strays(document))}, {_NO_LONGER}"

    def touched(self, document: Document) -> bool:
        return bool(straying.differences(self.visit.reference, document))

    def lock_against(self, before: Document, after: Document) -> str | None:
        """Return the lock, `data` or `model`, that forbids this change."""
        if self.at_recap or not self.step.lock:
            return None
        unfree = straying.differences(before, after) & self.strays(after)
        return straying.locked(unfree, self.step.lock)

    def goal_met(self, now: Analysis) -> bool:
        goal = self.step.goal
        return goal is not None and GOALS[goal.kind].met(goal, now, self.visit.opening)

    def _conditions_hold(self, now: Analysis) -> bool:
        return all(Comparison.read(text).holds(self._reading(now)) for text in self.step.holds)

    def reached(self, now: Analysis) -> bool:
        """Return whether the goal has been met in a way of which the answer is true."""
        return self.goal_met(now) and self._conditions_hold(now) and not self.strays(now.document)

    def doubt(self, now: Analysis) -> str:
        """Return why the step's words cannot be trusted for this scene; nothing if they can."""
        step, visit = self.step, self.visit
        if self.at_recap:
            return ""
        if self.strays(now.document):
            return self.strayed(now.document)
        if not visit.answered:
            astray = self.goal_met(now) and not self._conditions_hold(now)
            return "That is not quite the change that this step asks for." if astray else ""
        moved = straying.differences(visit.reference, now.document)
        if self._conditions_hold(now) and not (moved and step.goal and not self.goal_met(now)):
            return ""
        return f"You have changed {straying.described(moved)} again, {_NO_LONGER}" if moved else UNTRUE

    def waits_for_values(self, now: Analysis) -> bool:
        """Return whether a value that decides the answer's truth is still on its way."""
        return any(self._reading(now).text(name) == PENDING for name in claims_of(self.step))

    # Words

    def _reading(self, now: Analysis) -> LiveValues:
        return LiveValues(now, self.visit.start)

    def as_asked(self, text: str) -> str:
        """Return the text with the values of the step's opening."""
        return filled(text, self._reading(self.visit.start))

    def question(self, now: Analysis) -> str:
        """Return the step's text. Once it is answered, its numbers are those that it was asked with."""
        if self.visit.answered or self.strays(now.document):
            return self.as_asked(self.step.text)
        return filled(self.step.text, self._reading(now))

    def right_number(self) -> float | None:
        ask = self.step.ask
        is_number = ask is not None and ask.kind == "number"
        return (
            Expression.read(ask.value).value(self._reading(self.visit.start)) if ask and is_number else None
        )

    def reply(self, now: Analysis) -> str:
        """Return the verdict on the last try, then the answer once it is due. Check `doubt` first."""
        step, visit = self.step, self.visit
        last = visit.tries[-1] if visit.tries else Try()
        reason = step.ask.hint if step.ask and last.right is False and not visit.answered else ""
        if last.choice is not None:
            reason = step.choices[last.choice].feedback
        verdict = {True: "✓" if step.goal else "✓ Right.", False: "✗ Not quite.", None: ""}[last.right]
        then = filled(step.answer, self._reading(now)) if visit.answered else "Try again." * bool(visit.tries)
        if visit.answered and not (then or last.right) and (right := self.right_number()) is not None:
            then = f"It is {number(right, trim=True)}."
        return " ".join(filter(None, (verdict, self.as_asked(reason), then)))

    # Answering

    def choose(self, choice: int, document: Document) -> "Playback":
        chosen = self.step.choices[choice]
        right = chosen.right if self.step.judged else None
        return self._tried(Try(self.as_asked(chosen.text), right, choice), document)

    def enter_number(self, typed: str, value: float, document: Document) -> "Playback":
        ask, right = self.step.ask, self.right_number()
        if ask is None or right is None:
            raise LessonError("The right number cannot be worked out for this data.")
        tolerance = ask.tolerance * (abs(right) / 100 if ask.percent else 1)
        meant = (value, value / 100) if typed.endswith("%") else (value,)  # 82% is a right answer for 0.82
        miss = min(abs(one - right) for one in meant)
        return self._tried(Try(typed, miss <= tolerance * _SLACK + abs(right) * 1e-12), document)

    def enter_sentence(self, text: str, document: Document) -> "Playback":
        return self._tried(Try(text), document)

    def place_line(self, document: Document) -> "Playback":
        """Judge my line by how far its SSE is above the least."""
        now, ask = analyse(document, self.visit.start), self.step.ask
        excess, line = VALUES["my_excess"].of(now), now.my_line
        if ask is None or excess is None or line is None:
            raise LessonError("There is no line to judge.")
        values = zip(line.curve.names, line.parameters, strict=True)
        text = ", ".join(
            [*(f"{name} {value:.4g}" for name, value in values), f"SSE {excess:.0%} above the least"]
        )
        return self._tried(Try(text, 100 * excess <= ask.tolerance), document, own_scene=True)

    def reach_goal(self, document: Document) -> "Playback":
        return self._tried(Try("Done", True), document, own_scene=True)

    def show_answer(self) -> "Playback":
        """Do what the student has not, from the step's own scene, and give the answer."""
        visit = self.visit
        if visit.scene:
            return self._with_visit(answered=True, left=None, tries=visit.record)
        return self._tried(Try(), visit.opening)

    def _tried(self, attempt: Try, document: Document, *, own_scene: bool = False) -> "Playback":
        step, visit = self.step, self.visit
        if self.strays(document):
            raise LessonError("Put the scene back first.")
        counts = visit.scene is None or (step.ask is not None and step.ask.kind == "sentence")
        tries, record = (*visit.tries, attempt), visit.record + (attempt,) * counts
        if attempt.right is False and len(tries) < MOST_TRIES:
            return self._with_visit(tries=tries, record=record, left=document)
        lines = document.table.lines
        for change in (None if own_scene else action_of(step), step.then or _usual_ending(step)):
            document = changed(change, document, visit.start) if change else document
        # An answer with as many rows is the same table moved, so the axes stay where they can.
        if document.table.lines is not lines and np.array_equal(document.table.lines, lines):
            document = _numbered(document, lines)
        return self._with_visit(answered=True, scene=document, left=None, tries=tries, record=record)

    # Moving

    def leaving(self, document: Document) -> "Playback":
        """Return the playback with this as the scene to come back to."""
        return self if self.at_recap else self._with_visit(left=document)

    def put_back(self, document: Document) -> "Playback":
        """Return to the scene that the words are true of."""
        visit = self.visit
        if visit.answered and not self.touched(document):
            # The answer was given from a scene of the student's of which it is false, so give it afresh.
            again = self._with_visit(answered=False, scene=None)._tried(Try(), visit.opening)
            return self._with_visit(scene=again.visit.scene, left=None)
        return self._with_visit(left=None)

    def forward(self, document: Document, cancel: CancelCheck = never_cancel) -> "Playback":
        here, index = self.leaving(document), self.index + 1
        if index == len(self.lesson.steps):
            return replace(here, at_recap=True)
        if index < len(self.visits):
            there = replace(here, index=index)
            return there.show_answer() if there.visit.scene and not there.visit.answered else there
        before = self.visit.reference if self.strays(document) else document
        visit = arrival(self.lesson.steps[index], before, cancel)
        return replace(here, visits=(*here.visits, visit), index=index)

    def back(self, document: Document) -> "Playback":
        """Go from an answer to its question; from a question to the step before, as it was left."""
        if self.at_recap:
            return replace(self, at_recap=False)
        if self.visit.answered:
            return self._with_visit(answered=False, left=None, tries=())
        return replace(self.leaving(document), index=self.index - 1) if self.index else self

    def skip_to(self, index: int, cancel: CancelCheck = never_cancel) -> "Playback":
        playing = self
        while playing.index < index:
            playing = playing.show_answer() if playing.asking else playing
            playing = playing.forward(playing.document, cancel)
        return playing


def _numbered(document: Document, lines: Indices) -> Document:
    return replace(document, table=replace(document.table, lines=lines))
