"""A lesson played through by nobody: for its worksheet and key, and for finding its author's slips."""

from collections.abc import Iterator
from dataclasses import dataclass

from likeline.analysis.analysis import Analysis
from likeline.lessons.lesson import Lesson, Step
from likeline.lessons.playback import Playback, action_of, ready
from likeline.lessons.values import PENDING
from likeline.lessons.wording import Comparison, LiveValues, mistakes_in, names_in, texts_of, without_maths
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.text.numbers import UNDEFINED, number


@dataclass(frozen=True)
class WorkedStep:
    step: Step
    before: Analysis
    after: Analysis
    question: str
    choices: tuple[str, ...]
    right: str  # the right choice, number or line, in a few words
    answer: str
    slips: tuple[str, ...]  # of the author's, a sentence each


def right_answer(playing: Playback) -> str:
    """Return the right choice, number or line of the present step, in a few words."""
    step, ask = playing.step, playing.step.ask
    if ask and (value := playing.right_number()) is not None:
        tolerance = number(ask.tolerance, trim=True) + "%" * ask.percent
        return f"{number(value, trim=True)} {ask.unit}".strip() + f", give or take {tolerance}" * bool(
            ask.tolerance
        )
    if ask and ask.kind == "line":
        return f"A line whose SSE is within {ask.tolerance:g}% of the least"
    return " or ".join(playing.as_asked(choice.text) for choice in step.choices if choice.right)


def _slips(playing: Playback, before: Analysis, after: Analysis) -> Iterator[str]:
    step = playing.step
    for text in texts_of(step):
        yield from mistakes_in(text)
        reading = LiveValues(after if text is step.answer else before, before)
        for name in names_in(text):
            if reading.text(name) in (UNDEFINED, PENDING):
                yield f"{{{name}}} has no value in this scene."
            elif reading.value(name) is None and f"{{{name}}}" not in text:
                yield f"Each group has its own {name}, so it cannot go into arithmetic."
    if any(without_maths(choice.text) != choice.text for choice in step.choices):
        yield "A choice’s button cannot typeset a formula. Write it plainly, as in T² or g/k."
    if step.ask and step.ask.kind == "number" and playing.right_number() is None:
        yield "The right number has no value in this scene."
    if step.ask and step.ask.kind == "line" and before.my_line is None:
        yield "Students cannot place a line: show My line, and capture the scene again."
    elif step.ask and step.ask.kind == "line" and before.shown_fit:
        yield "The best fit gives the line away: hide it, and capture the scene again."
    if step.goal and playing.goal_met(before):
        yield "The goal is met before the student has done anything."
    elif step.goal and action_of(step) is None:
        yield "So that Show me can do this step, capture the finished scene under Scene."
    elif step.goal and not playing.goal_met(after):
        yield "The finished scene does not meet the goal."
    for text in step.holds:
        if not Comparison.read(text).holds(LiveValues(after, before)):
            yield f"“{text}” does not hold in the finished scene."


def work_out(playing: Playback, cancel: CancelCheck = never_cancel) -> tuple[WorkedStep, Playback]:
    """Return the present step as asked and as answered, and the playback that has answered it."""
    step, before = playing.step, playing.visit.start
    answered = playing.show_answer() if playing.asking else playing
    after = ready(answered.document, step, cancel)
    worked = WorkedStep(
        step,
        before,
        after,
        playing.as_asked(step.text),
        tuple(playing.as_asked(choice.text) for choice in step.choices),
        right_answer(playing),
        answered.reply(after) if step.answer else "",
        tuple(dict.fromkeys(_slips(playing, before, after))),
    )
    return worked, answered


def worked_steps(lesson: Lesson, cancel: CancelCheck = never_cancel) -> Iterator[WorkedStep]:
    """Yield each step as asked and as answered. Raises LessonError."""
    playing = Playback.begin(lesson, cancel=cancel)
    while not playing.at_recap:
        worked, playing = work_out(playing, cancel)
        yield worked
        playing = playing.forward(playing.document, cancel)
