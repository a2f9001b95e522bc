"""What stands before a lesson's first step, where it needs a name or has been begun before."""

from collections.abc import Callable

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QLineEdit, QWidget

from likeline.lessons.course import Outline
from likeline.lessons.homework import progress
from likeline.lessons.homework.hand_in import NAME_LETTERS
from likeline.lessons.homework.progress import Progress
from likeline.lessons.lesson import Lesson
from likeline.text.escaping import one_line
from likeline.text.words import listed
from likeline.ui.base.preferences import remembered, settings, state_folder
from likeline.ui.base.style import Style
from likeline.ui.widgets.layouts import button, column, label, named, paint, row

STUDENT = "lessons/student"  # the setting that holds the name last given


def about(lesson: Lesson | Outline) -> str:
    """Return “Ages 14 and up · 10 min · after “Beat the line””, or as much of it as is known."""
    before = listed(f"“{title}”" for title in lesson.after)
    parts = (lesson.level, f"{lesson.minutes} min" * bool(lesson.minutes), before and f"after {before}")
    return one_line("  ·  ".join(filter(None, parts)))


def kept_progress(lesson: Lesson, student: str) -> Progress | None:
    return progress.find(progress.progress_path(state_folder() / "progress", lesson, student))


class LessonCover(QWidget):
    """`begin` gets the lesson, the student's name, and the progress to carry on from."""

    def __init__(self, begin: Callable[[Lesson, str, Progress | None], None]) -> None:
        super().__init__(autoFillBackground=True)
        self._begin, self._lesson = begin, Lesson()
        self._kept: Progress | None = None
        self.title, self.about, self.text = label(), label(muted=True), label(wrap=True)
        self.name = named(QLineEdit(maxLength=NAME_LETTERS, placeholderText="Your full name"), "Your name")
        self.name.textChanged.connect(self._refresh)
        self.name.returnPressed.connect(self.go_on)
        self.start = button("", self.go_on, "Page Down")
        self.again = button("Start again", lambda: self._go(None), "Forget the answers that were given.")
        self.cancel = button("Not now", self.hide)
        buttons = row(self.name, self.start, self.again, self.cancel, None)
        self.setLayout(column(row(self.title, self.about, None, spacing=14), self.text, buttons, margin=10))

    def offer(self, lesson: Lesson, style: Style) -> None:
        self._lesson = lesson
        paint(self, style.tint(style.likelihood, 0.12), QPalette.ColorRole.Window)
        paint(self.title, style.legible(style.likelihood))
        self.title.setFont(style.font(bold=True))
        self.title.setText(one_line(lesson.title) or "Lesson")
        self.about.setText(about(lesson))
        self.name.setFixedWidth(round(18 * style.em))
        self.name.setVisible(lesson.personal)
        self.name.setText(remembered(STUDENT, ""))
        self._refresh()
        self.show()
        self.name.selectAll()
        (self.name if lesson.personal else self.start).setFocus()

    @property
    def _student(self) -> str:
        return " ".join(self.name.text().split()) * self._lesson.personal

    def _refresh(self) -> None:
        lesson = self._lesson
        self._kept = kept = kept_progress(lesson, self._student)
        words = "Everyone gets data of their own, made from their name. The same name gives the same data."
        if kept:
            place = "the end" if kept.at_recap else f"step {kept.index + 1} of {len(lesson.steps)}"
            words = f"You reached {place} last time, and your answers have been kept."
        self.text.setText(words)
        self.start.setText("Carry on ▶" if kept else "Start ▶")
        self.start.setEnabled(bool(self._student) or not lesson.personal)
        self.again.setVisible(kept is not None)

    def go_on(self) -> None:
        if self.start.isEnabled():
            self._go(self._kept)

    def _go(self, kept: Progress | None) -> None:
        if self._student:
            settings().setValue(STUDENT, self._student)
        elif kept is None:  # on a shared computer, whoever starts again may be someone else
            settings().remove(STUDENT)
        self.hide()
        self._begin(self._lesson, self._student, kept)
