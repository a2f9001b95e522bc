"""The form for one step of a lesson that is being written."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLayout, QLineEdit, QPlainTextEdit, QTabWidget, QWidget

from likeline.analysis.priors import FAMILIES
from likeline.lessons import lesson
from likeline.lessons.goals import GOALS
from likeline.lessons.lesson import Goal, Step
from likeline.lessons.values import VALUES
from likeline.stats.curves.registry import HIGHEST_DEGREE, curve_choices
from likeline.stats.noise.registry import noise_choices
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.widgets.layouts import boxed, check_box, column, grid, label, named, row
from likeline.ui.widgets.number_box import NumberBox

_VALUES = [(name, value.title) for name, value in VALUES.items()]
_USUAL_NUMBER = 10.0


def _names_for(kind: str) -> list[tuple[str, str]]:
    """What a goal of this kind can name."""
    curves = [(one.spec, one.title) for one in curve_choices() if not one.spec.startswith("poly")]
    degrees = [
        (f"poly:{degree}", f"Polynomial of degree {degree}") for degree in range(2, HIGHEST_DEGREE + 1)
    ]
    return {
        "value": _VALUES,
        "curve": curves + degrees,
        "noise": [(one.spec if one.shape is None else one.family, one.title) for one in noise_choices()],
        "prior": [(family, title) for family, title in FAMILIES.items() if family],
    }.get(GOALS[kind].names if kind else "", [])


class _Text(QPlainTextEdit):
    """A paragraph that takes no more than a lesson can show."""

    def __init__(self, name: str, hint: str, typed: Callable[[str], object]) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        named(self, name)
        self._typed = typed
        self.textChanged.connect(self._changed)

    def _changed(self) -> None:
        cursor, excess = self.textCursor(), len(self.toPlainText()) - lesson.TEXT_LETTERS
        if excess > 0:  # drop the end of what was just typed or pasted
            cursor.movePosition(QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, excess)
            cursor.removeSelectedText()
        self._typed(self.toPlainText()[: lesson.TEXT_LETTERS])

    def show_text(self, text: str) -> None:
        with QSignalBlocker(self):
            self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)


class StepForm(QTabWidget):
    def __init__(self, edited: Callable[[Step], None], scene_buttons: QLayout) -> None:
        super().__init__()
        self.step, self._edited = Step(), edited
        self.tabBar().setAccessibleName("Parts of the step")
        self.addTab(self._words_page(), "Words")
        self.addTab(self._prediction_page(), "Prediction")
        self.addTab(self._scene_page(scene_buttons), "Scene")

    def _words_page(self) -> QWidget:
        limit = f"Up to {lesson.TEXT_LETTERS} characters."
        self.text = _Text(
            "Text",
            f"Two or three sentences that ask for something. {limit}",
            lambda text: self._set(text=text),
        )
        self.answer = _Text("Answer", f"Shown once it is done. {limit}", lambda text: self._set(answer=text))
        self.kind = ComboBox("Wait until", self._choose_kind)
        self.name = ComboBox("What the goal names", lambda name: self._set_goal(name=name))
        self.number = NumberBox("The goal’s number", lambda number: self._set_goal(number=number or 0.0))
        self.inserters = [
            ComboBox(f"Insert a live value in the {where}", partial(self._insert, place))
            for place, where in enumerate(("text", "answer"))
        ]
        for inserter in self.inserters:
            inserter.setPlaceholderText("Insert a live value…")
            inserter.offer(_VALUES, None)
        form = QFormLayout()
        form.addRow("Text", column(self.text, self.inserters[0], spacing=2))
        form.addRow("Wait until", row(self.kind, self.name, self.number))
        form.addRow("Answer", column(self.answer, self.inserters[1], spacing=2))
        return boxed(form)

    def _prediction_page(self) -> QWidget:
        self.choices: list[tuple[QLineEdit, QLineEdit, QCheckBox]] = []
        table = grid(6, 6)
        for place in range(lesson.MOST_CHOICES):
            text = QLineEdit(maxLength=lesson.CHOICE_LETTERS, placeholderText=f"Choice {place + 1}")
            feedback = QLineEdit(maxLength=lesson.FEEDBACK_LETTERS, placeholderText="What to say to it")
            right = check_box("right", lambda _: self._read_choices())
            for across, (part, spoken) in enumerate(
                ((text, "Choice"), (feedback, "Feedback on choice"), (right, "The right choice is"))
            ):
                table.addWidget(named(part, f"{spoken} {place + 1}"), place, across)
            for box in (text, feedback):
                box.textEdited.connect(self._read_choices)
            self.choices.append((text, feedback, right))
        table.setColumnStretch(0, 2)
        table.setColumnStretch(1, 3)
        about = label("Fill these in to ask for a prediction. Choosing one shows the answer.", wrap=True)
        return boxed(column(about, table, None, margin=9))

    def _scene_page(self, scene_buttons: QLayout) -> QWidget:
        self.ticks: dict[tuple[str, str], QCheckBox] = {}
        self.watches = [
            ComboBox(f"Live value {place + 1} to display", partial(self._watch, place))
            for place in range(lesson.MOST_WATCHED)
        ]
        form = QFormLayout()
        form.addRow(scene_buttons)
        form.addRow("Display", row(*self.watches))
        form.addRow("Offer", self._tick_boxes("controls", lesson.CONTROLS))
        form.addRow("Hide", self._tick_boxes("hide", lesson.PARTS))
        return boxed(form)

    def _tick_boxes(self, field: str, titles: Mapping[str, str]) -> QLayout:
        boxes = grid(10, 2)
        for place, (name, title) in enumerate(titles.items()):
            self.ticks[field, name] = check_box(title, partial(self._tick, field, name))
            boxes.addWidget(self.ticks[field, name], *divmod(place, 3))
        return boxes

    def _set(self, **changes: Any) -> None:
        self.step = replace(self.step, **changes)
        self._edited(self.step)
        self._show_settings()

    def _insert(self, place: int, name: str) -> None:
        box = (self.text, self.answer)[place]
        box.insertPlainText(f"{{{name}}}")
        box.setFocus()
        self.inserters[place].setCurrentIndex(-1)

    def _choose_kind(self, kind: str) -> None:
        name = next((name for name, _ in _names_for(kind)), "")
        self._set(goal=Goal(kind, name, _USUAL_NUMBER * GOALS[kind].has_number) if kind else None)

    def _set_goal(self, **changes: Any) -> None:
        if self.step.goal:
            self._set(goal=replace(self.step.goal, **changes))

    def _read_choices(self) -> None:
        self._set(
            choices=tuple(
                lesson.Choice(text.text(), feedback.text(), right.isChecked())
                for text, feedback, right in self.choices
                if text.text().strip()
            )
        )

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
        for place, (text, feedback, right) in enumerate(self.choices):
            choice = step.choices[place] if place < len(step.choices) else lesson.Choice("")
            text.setText(choice.text)
            feedback.setText(choice.feedback)
            right.setChecked(choice.right)
        self._show_settings()

    def _show_settings(self) -> None:
        step, goal = self.step, self.step.goal or Goal("")
        kinds = [(name, kind.title) for name, kind in GOALS.items()]
        self.kind.offer([("", "A choice is made, or Next is pressed"), *kinds], goal.kind)
        names = _names_for(goal.kind)
        self.name.offer(names + [(goal.name, goal.name)] * (goal.name not in dict(names)), goal.name)
        self.name.setVisible(bool(names))
        self.number.show_number(goal.number, 6)
        self.number.setVisible(bool(goal.kind) and GOALS[goal.kind].has_number)
        for place, choice in enumerate(self.watches):
            choice.offer([("", "No value"), *_VALUES], step.watch[place] if place < len(step.watch) else "")
        for (field, name), box in self.ticks.items():
            box.setChecked(name in getattr(step, field))
