"""The form for one step of a lesson that is being written."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QLayout, QTabWidget, QWidget

from likeline.lessons import lesson
from likeline.lessons.lesson import Step
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.panel import scrolling
from likeline.ui.lessons.fields import VALUE_TITLES, Paragraph, line_box, narrow_form, parted
from likeline.ui.lessons.question_form import QuestionForm
from likeline.ui.widgets.layouts import boxed, check_box, column, grid, label, tooltip

_ON_RULES = (
    "A student who changes anything else is told so, sees no answer, and gets one click back. "
    "What the question asks them to change is always theirs to change."
)


class StepForm(QTabWidget):
    def __init__(self, edited: Callable[[Step], None], scene_buttons: QLayout) -> None:
        super().__init__()
        self.step, self._edited = Step(), edited
        self.ticks: dict[tuple[str, str], QCheckBox] = {}
        self.question = QuestionForm(self._set)
        self.tabBar().setAccessibleName("Parts of the step")
        self.addTab(scrolling(self._words_page()), "Words")
        self.addTab(scrolling(self.question), "Question")
        self.addTab(scrolling(self._scene_page(scene_buttons)), "Scene")
        self.addTab(scrolling(self._rules_page()), "Rules")

    def _words_page(self) -> QWidget:
        asks = r"What to look at, and what to answer. {slope} is a live value, and \(y = a + bx\) a formula."
        self.text = Paragraph("Text", asks, lambda text: self._set(text=text), lesson.TEXT_LETTERS)
        shown = "The explanation, shown once they have answered."
        self.answer = Paragraph("Answer", shown, lambda text: self._set(answer=text), lesson.TEXT_LETTERS)
        self.inserters = [
            ComboBox(f"Insert a live value in the {where}", partial(self._insert, place))
            for place, where in enumerate(("text", "answer"))
        ]
        for inserter in self.inserters:
            inserter.setPlaceholderText("Insert a live value…")
            inserter.offer(VALUE_TITLES, None)
        form = narrow_form()
        form.addRow("Text", column(self.text, self.inserters[0], spacing=2))
        form.addRow("Explain", column(self.answer, self.inserters[1], spacing=2))
        return boxed(form)

    def _scene_page(self, scene_buttons: QLayout) -> QWidget:
        self.watches = [
            ComboBox(f"Live value {place + 1} to display", partial(self._watch, place))
            for place in range(lesson.MOST_WATCHED)
        ]
        form = narrow_form()
        form.addRow(scene_buttons)
        form.addRow("Hide", self._tick_boxes("hide", lesson.PARTS))
        form.addRow("Offer", self._tick_boxes("controls", lesson.CONTROLS))
        form.addRow("Display", column(*self.watches, spacing=2))
        return boxed(form)

    def _rules_page(self) -> QWidget:
        self.holds = line_box(
            "The answer is true only if",
            "slope < start.slope; r2 > 0.9",
            lambda text: self._set(holds=parted(text, ";", 100)),
            200,
        )
        self.holds.setToolTip(
            tooltip("The answer is shown only while these hold. Part them with semicolons.")
        )
        form = narrow_form()
        form.addRow("Only if", self.holds)
        form.addRow("Lock", self._tick_boxes("lock", lesson.LOCKS))
        form.addRow("May change", self._tick_boxes("free", lesson.FREEDOMS))
        form.addRow(label(_ON_RULES, wrap=True, muted=True))
        return boxed(form)

    def _tick_boxes(self, field: str, titles: Mapping[str, str]) -> QLayout:
        boxes = grid(10, 1)
        for place, (name, title) in enumerate(titles.items()):
            self.ticks[field, name] = check_box(title, partial(self._tick, field, name))
            boxes.addWidget(self.ticks[field, name], *divmod(place, 2))
        return boxes

    def _set(self, **changes: Any) -> None:
        self.step = replace(self.step, **changes)
        self._edited(self.step)
        self.question.follow(self.step)
        self._show_settings()

    def _insert(self, place: int, name: str) -> None:
        box = (self.text, self.answer)[place]
        box.insertPlainText(f"{{{name}}}")
        box.setFocus()
        self.inserters[place].setCurrentIndex(-1)

    def _tick(self, field: str, name: str, ticked: bool) -> None:
        others = tuple(one for one in getattr(self.step, field) if one != name)
        self._set(**{field: others + (name,) * ticked})

    def _watch(self, place: int, name: str) -> None:
        watched = self.step.watch
        self._set(watch=(*watched[:place], *[name] * bool(name), *watched[place + 1 :]))

    def show_step(self, step: Step) -> None:
        self.step = step
        self.text.show_text(step.text)
        self.answer.show_text(step.answer)
        self.holds.setText("; ".join(step.holds))
        self.question.show_step(step)
        self._show_settings()

    def _show_settings(self) -> None:
        step = self.step
        for place, choice in enumerate(self.watches):
            choice.offer(
                [("", "No value"), *VALUE_TITLES], step.watch[place] if place < len(step.watch) else ""
            )
        for (field, name), box in self.ticks.items():
            box.setChecked(name in getattr(step, field))
