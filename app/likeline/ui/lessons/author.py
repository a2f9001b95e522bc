"""Writing a lesson beside the live window: set a scene there, capture it here, and say what it shows."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QDockWidget, QListWidget, QMainWindow, QWidget

from likeline.lessons import FILE_KIND, SUFFIX, lesson_file
from likeline.lessons.changes import capture
from likeline.lessons.drafts import LessonDraft
from likeline.lessons.lesson import MOST_STEPS, TITLE_LETTERS, Change, Lesson, LessonError, Step
from likeline.text.escaping import one_line
from likeline.ui.base.locks import try_lock
from likeline.ui.base.preferences import state_folder
from likeline.ui.controls.panel import scrolling
from likeline.ui.lessons.fields import line_box
from likeline.ui.lessons.lesson_form import LessonForm
from likeline.ui.lessons.preview import StepPreview
from likeline.ui.lessons.step_form import StepForm
from likeline.ui.session.editor import Editor
from likeline.ui.widgets import recent
from likeline.ui.widgets.layouts import boxed, button, check_box, column, label, named, row, say, shared
from likeline.ui.widgets.prompts import Role, ask, file_to_open, file_to_save

_DRAFT_MS = 1500
_HOW = "Set a scene on the plot, then capture it. Only its plotted columns go into the lesson."


class LessonEditor(QDockWidget):
    def __init__(self, editor: Editor, play: Callable[[Lesson, int], None], window: QWidget) -> None:
        super().__init__(window)
        self.setObjectName("lessonEditor")
        self._editor, self._play = editor, play
        self.lesson = self._kept = Lesson()  # and as it was last opened or saved
        self._path: Path | None = None
        self._deleted: list[tuple[int, Step]] = []
        self._draft = LessonDraft(state_folder() / "lessons", try_lock)
        self._draft_soon = QTimer(self, singleShot=True, interval=_DRAFT_MS)
        self._draft_soon.timeout.connect(self.keep_draft)
        self._build()
        cast(QMainWindow, window).addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
        editor.closing.connect(self._shut_down)
        resumed = self._draft.resume()
        self._put(resumed or self.lesson, 0)
        if resumed:
            say(self.status, "This is the lesson that you were writing. It is not saved to a file yet.")

    def _build(self) -> None:
        self.title = line_box(
            "Title", "The lesson’s title", lambda text: self._change(title=text), TITLE_LETTERS
        )
        self.steps = named(QListWidget(), "Steps")
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.steps.currentRowChanged.connect(lambda place: self._put(self.lesson, place))
        self.add = button("&Capture the scene as a step", self._add, "What the plot shows now.")
        self.up, self.down = button("Up", partial(self._shift, -1)), button("Down", partial(self._shift, 1))
        self.delete = button("Delete", self._delete)
        self.restore = button("Restore", self._restore, "Bring back the step that was deleted last.")
        self.carry_on = check_box("Carry on from the step before", self._carry_on, "As the student left it.")
        self.has_action = check_box(
            "The answer has a finished scene",
            self._set_action,
            "Set that scene, then tick this to capture it.",
        )
        recapture = button("Capture the step’s scene again", partial(self._carry_on, False))
        self.form = StepForm(self._edited, column(recapture, self.carry_on, self.has_action, spacing=2))
        self.about = LessonForm(self._change)
        self.form.addTab(scrolling(self.about), "Lesson")
        self.preview = StepPreview(self._editor)
        self.status = label(wrap=True, muted=True)
        self.try_it = button("&Try it", self._try, "Play the lesson from this step.")
        self.save = button("&Save…", self._save)
        others = (button("New", lambda: self.take(Lesson(), None)), button("Open…", self._open))
        order = row(self.up, self.down, self.delete, self.restore, spacing=2)
        parts = (self.title, self.add, self.steps, order, self.form, scrolling(self.preview), self.status)
        layout = column(*parts, row(*others, self.try_it, self.save, spacing=2), margin=6, spacing=4)
        self.setWidget(boxed(shared(layout, 0, 0, 0, 0, 5, 3)))
        em = self._editor.style.em
        self.steps.setFixedHeight(round(6 * em))
        self.setMinimumWidth(round(29 * em))

    # The lesson

    @property
    def _place(self) -> int:
        return self.steps.currentRow()

    @property
    def modified(self) -> bool:
        return self.lesson != self._kept

    def _set(self, lesson: Lesson) -> None:
        self.lesson = lesson
        if not self._draft_soon.isActive():  # steady typing must not put it off
            self._draft_soon.start()
        self._show_state()

    def _change(self, **changes: Any) -> None:
        self._set(replace(self.lesson, **changes))

    def _put(self, lesson: Lesson, place: int) -> None:
        """Show a lesson afresh, at one of its steps."""
        place = min(place, len(lesson.steps) - 1)
        with QSignalBlocker(self.steps):
            if self.steps.count() != len(lesson.steps):
                self.steps.clear()
                self.steps.addItems([""] * len(lesson.steps))
            self.steps.setCurrentRow(place)
        self.title.setText(lesson.title)
        self.about.show_lesson(lesson)
        self.form.show_step(lesson.steps[place] if place >= 0 else Step())
        self._set(lesson)

    def _with_steps(self, first: int, count: int, steps: Sequence[Step]) -> Lesson:
        old = self.lesson.steps
        return replace(self.lesson, steps=(*old[:first], *steps, *old[first + count :]))

    def _edited(self, step: Step) -> None:
        self._set(self._with_steps(self._place, 1, [step]))

    def _splice(self, first: int, count: int, steps: Sequence[Step], select: int = 0) -> bool:
        """Nothing is let in that could not be saved and opened again."""
        lesson = self._with_steps(first, count, steps)
        try:
            lesson_file.encode(lesson)
            lesson_file.check(lesson, draft=True)
        except LessonError as error:
            self._refuse(error)
            return False
        self._put(lesson, first + select)
        return True

    def _delete(self) -> None:
        place, step = self._place, self.lesson.steps[self._place]
        if self._splice(place, 1, []):
            self._deleted.append((place, step))
            self._show_state()

    def _restore(self) -> None:
        place, step = self._deleted[-1]
        if self._splice(min(place, len(self.lesson.steps)), 0, [step]):
            self._deleted.pop()
            self._show_state()

    def _refuse(self, error: LessonError) -> None:
        self._show_state()
        say(self.status, str(error))

    def _with_scene(self, use: Callable[[Change], object]) -> None:
        try:
            use(capture(self._editor.document))
        except LessonError as error:
            self._refuse(error)

    def _add(self) -> None:
        self._with_scene(lambda scene: self._splice(self._place + 1, 0, [Step(scene, lock=("data",))]))
        self.form.setCurrentIndex(0)
        self.form.text.setFocus()

    def _shift(self, direction: int) -> None:
        first = min(self._place, self._place + direction)
        self._splice(first, 2, self.lesson.steps[first : first + 2][::-1], int(direction > 0))

    def _replace_scene(self, field: str, scene: Change | None) -> None:
        self._splice(self._place, 1, [replace(self.lesson.steps[self._place], **{field: scene})])

    def _carry_on(self, carry_on: bool) -> None:
        put = partial(self._replace_scene, "start")
        put(Change()) if carry_on else self._with_scene(put)

    def _set_action(self, wanted: bool) -> None:
        put = partial(self._replace_scene, "action")
        self._with_scene(put) if wanted else put(None)

    def _show_state(self) -> None:
        steps, place = self.lesson.steps, self._place
        for number, step in enumerate(steps):
            self.steps.item(number).setText(f"{number + 1}. {one_line(step.text[:60]) or '(no text yet)'}")
        for part, usable in (
            *((one, bool(steps)) for one in (self.form, self.delete, self.try_it, self.save)),
            (self.add, len(steps) < MOST_STEPS),
            (self.up, place > 0),
            (self.down, 0 <= place < len(steps) - 1),
            (self.restore, bool(self._deleted) and len(steps) < MOST_STEPS),
        ):
            part.setEnabled(usable)
        step = steps[place] if steps else Step()
        self.carry_on.setChecked(step.start.data is None)
        self.has_action.setChecked(step.action is not None)
        self.setWindowTitle(f"Write a lesson{' (not saved)' * self.modified}")
        say(self.status, "" if steps else _HOW)
        self.preview.show_step(self.lesson, place)

    # Trying, opening and saving

    def _try(self) -> None:
        self._play(self.lesson, self._place)

    def take(self, lesson: Lesson, path: Path | None) -> None:
        """Write this lesson in place of the present one."""
        if self.modified and self.lesson.steps:
            answers = {"Save": Role.AcceptRole, "Discard": Role.DestructiveRole}
            answer = ask(self, "The lesson that you are writing is not saved.", answers)
            if answer is None or (answer == "Save" and not self._save()):
                return
        self._kept, self._path, self._deleted = lesson, path, []
        self._put(lesson, 0)

    def _open(self) -> None:
        if path := file_to_open(self, self._path.parent if self._path else recent.folder(), FILE_KIND):
            try:
                self.take(lesson_file.load(path), path)
            except LessonError as error:
                self._refuse(error)

    def _save(self) -> bool:
        name = "".join(mark for mark in self.lesson.title if mark.isalnum() or mark in " -").strip()
        path = file_to_save(self, self._path or recent.folder() / f"{name or 'Lesson'}{SUFFIX}", "Lessons")
        if path is None:
            return False
        try:
            lesson_file.check(self.lesson)
            lesson_file.save(self.lesson, path)
        except LessonError as error:
            self._refuse(error)
            return False
        self._path = path
        recent.add(path)
        self.forget_changes()
        say(self.status, f"Saved “{path.name}”. That one file is all that students need.")
        return True

    def forget_changes(self) -> None:
        self._kept = self.lesson
        self.keep_draft()
        self._show_state()

    def _shut_down(self) -> None:
        self.preview.shut_down()
        self._draft_soon.stop()
        self._draft.release()

    def keep_draft(self) -> bool:
        """Whether everything that has been written is now on disk."""
        self._draft_soon.stop()
        try:
            self._draft.keep(self.lesson) if self.modified else self._draft.discard()
        except LessonError as error:
            say(self.status, f"No draft could be kept. {error}")
            return False
        return True
