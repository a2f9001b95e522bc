"""The form for what belongs to a lesson as a whole."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from likeline.lessons.lesson import MOST_RECAP, TITLE_LETTERS, Lesson
from likeline.ui.lessons.fields import Paragraph, line_box, narrow_form, parted
from likeline.ui.widgets.layouts import check_box, label, row
from likeline.ui.widgets.number_box import NumberBox

_POINT_LETTERS = 200


class LessonForm(QWidget):
    def __init__(self, change: Callable[..., None]) -> None:
        super().__init__()

        def recap(text: str) -> None:
            change(recap=tuple(point[:_POINT_LETTERS] for point in parted(text, "\n", MOST_RECAP)))

        def minutes(count: float | None) -> None:
            change(minutes=round(count or 0))
            self.minutes.show_number(count or None)

        self.recap = Paragraph(
            "Recap", f"Up to {MOST_RECAP} points to end with, one a line.", recap, MOST_RECAP * _POINT_LETTERS
        )
        self.level = line_box("Level", "Year 10", lambda text: change(level=text), TITLE_LETTERS)
        self.minutes = NumberBox("Minutes", minutes, letters=4, limits=(0, 600), whole=True)
        self.after = line_box(
            "After", "Lessons to take first", lambda text: change(after=parted(text, ";", 5)), _POINT_LETTERS
        )
        self.personal = check_box(
            "Give each student their own data",
            lambda ticked: change(personal=ticked),
            "New y values are drawn around the fit, seeded from the student’s name. "
            "Use live values, not fixed numbers, in the words and for right answers.",
        )
        form = narrow_form()
        form.addRow(self.personal)
        form.addRow("Recap", self.recap)
        form.addRow("Level", row(self.level, self.minutes, label("min")))
        form.addRow("After", self.after)
        self.setLayout(form)

    def show_lesson(self, lesson: Lesson) -> None:
        self.recap.show_text("\n".join(lesson.recap))
        self.level.setText(lesson.level)
        self.minutes.show_number(lesson.minutes or None)
        self.after.setText("; ".join(lesson.after))
        self.personal.setChecked(lesson.personal)
