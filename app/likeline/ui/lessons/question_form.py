"""The form for what a step asks of the student."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from likeline.analysis.exploring.priors import FAMILIES
from likeline.lessons import lesson
from likeline.lessons.goals import GOALS
from likeline.lessons.lesson import Ask, Goal, Step
from likeline.stats.curves.registry import HIGHEST_DEGREE, curve_choices
from likeline.stats.noise.registry import noise_choices
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.lessons.fields import VALUE_TITLES, line_box, narrow_form
from likeline.ui.widgets.layouts import boxed, check_box, column, label, named, row
from likeline.ui.widgets.number_box import NumberBox

_USUAL_NUMBER = 10.0
_WAYS = {
    "": "Nothing: they read, and go on",
    "choices": "A choice",
    "number": "A typed number",
    "sentence": "A sentence",
    "line": "A line that they place",
    "goal": "Something done in the window",
}
_FIRST_ASKS = {
    "number": Ask("number", "slope", 2.0, percent=True),
    "sentence": Ask("sentence"),
    "line": Ask("line", tolerance=_USUAL_NUMBER),
}


def _names_for(kind: str) -> list[tuple[str, str]]:
    """Return what a goal of this kind can name."""
    curves = [(one.spec, one.title) for one in curve_choices() if not one.spec.startswith("poly")]
    degrees = [
        (f"poly:{degree}", f"Polynomial of degree {degree}") for degree in range(2, HIGHEST_DEGREE + 1)
    ]
    return {
        "value": VALUE_TITLES,
        "curve": curves + degrees,
        "noise": [(one.spec if one.shape is None else one.family, one.title) for one in noise_choices()],
        "prior": [(family, title) for family, title in FAMILIES.items() if family],
    }.get(GOALS[kind].names, [])


class QuestionForm(QWidget):
    def __init__(self, change: Callable[..., None]) -> None:
        super().__init__()
        self._change, self._step, self._way = change, Step(), ""
        self.way = ComboBox("Students answer with", self._choose_way)
        self.kind = ComboBox("Wait until", self._choose_kind)
        self.name = ComboBox("What the goal names", lambda name: self._set("goal", name=name))
        self.number = NumberBox("The goal’s number", lambda number: self._set("goal", number=number or 0.0))
        self.value = line_box(
            "Right number", "9.81, or 2*slope", lambda text: self._set("ask", value=text), 200
        )
        self.unit = line_box("Unit", "unit", lambda text: self._set("ask", unit=text), 20)
        self.tolerance = NumberBox(
            "Tolerance", lambda number: self._set("ask", tolerance=number or 0.0), limits=(0, 1e300)
        )
        self.percent = check_box("per cent", lambda ticked: self._set("ask", percent=ticked))
        self._above = label("% above the least SSE")
        self.hint = line_box(
            "Hint",
            "Shown after a wrong try",
            lambda text: self._set("ask", hint=text),
            lesson.FEEDBACK_LETTERS,
        )
        form = self._form = narrow_form()
        form.addRow("Answer with", self.way)
        # Each further row, with the ways of answering that need it.
        self._rows = [
            (boxed(column(*map(self._choice_row, range(lesson.MOST_CHOICES)))), "", ("choices",)),
            (boxed(column(self.kind, row(self.name, self.number))), "Wait until", ("goal",)),
            (boxed(row(self.value, self.unit)), "Right number", ("number",)),
            (boxed(row(self.tolerance, self.percent, self._above, None)), "Within", ("number", "line")),
            (self.hint, "Hint", ("number", "line")),
        ]
        for widget, caption, _ in self._rows:
            form.addRow(caption, widget) if caption else form.addRow(widget)
        self.setLayout(form)

    choices: tuple[tuple[QLineEdit, QLineEdit, QCheckBox], ...] = ()

    def _choice_row(self, place: int) -> QWidget:
        name = f"Choice {place + 1}"
        text = line_box(name, name, self._read_choices, lesson.CHOICE_LETTERS)
        reason = line_box(
            f"Reason for {name}", "Why it is wrong", self._read_choices, lesson.FEEDBACK_LETTERS
        )
        right = named(check_box("right", self._read_choices), f"{name} is right")
        self.choices += ((text, reason, right),)
        return boxed(column(row(text, right), reason, spacing=1))

    def _typed_choices(self) -> tuple[lesson.Choice, ...]:
        return tuple(
            lesson.Choice(text.text(), reason.text(), right.isChecked())
            for text, reason, right in self.choices
            if text.text().strip()
        )

    def _read_choices(self, _: object) -> None:
        self._change(choices=self._typed_choices())

    def _choose_way(self, way: str) -> None:
        if way != self._way:
            self._way = way
            choices = self._typed_choices() if way == "choices" else ()
            # The window’s own numbers would give most answers away.
            hide = self._step.hide or ("tabs", "readouts", "equations") * (
                way in ("choices", "number", "line")
            )
            self._change(
                hide=hide,
                choices=choices,
                ask=_FIRST_ASKS.get(way),
                goal=Goal("my_line_moved") if way == "goal" else None,
            )

    def _choose_kind(self, kind: str) -> None:
        name = next((name for name, _ in _names_for(kind)), "")
        self._change(goal=Goal(kind, name, _USUAL_NUMBER * GOALS[kind].has_number))

    def _set(self, field: str, **changes: Any) -> None:
        if record := getattr(self._step, field):
            self._change(**{field: replace(record, **changes)})

    def show_step(self, step: Step) -> None:
        """Show another step, replacing whatever is typed."""
        self._way = step.ask.kind if step.ask else "choices" if step.choices else "goal" if step.goal else ""
        for place, (text, reason, right) in enumerate(self.choices):
            choice = step.choices[place] if place < len(step.choices) else lesson.Choice("")
            text.setText(choice.text)
            reason.setText(choice.feedback)
            right.setChecked(choice.right)
        self.follow(step)

    def follow(self, step: Step) -> None:
        """Show the same step after an edit."""
        self._step, ask = step, step.ask or Ask("sentence")
        self.way.offer(list(_WAYS.items()), self._way)
        for widget, _, ways in self._rows:
            self._form.setRowVisible(widget, self._way in ways or ("goal" in ways and step.goal is not None))
        for box, text in ((self.value, ask.value), (self.unit, ask.unit), (self.hint, ask.hint)):
            if box.text() != text:
                box.setText(text)
        self.tolerance.show_number(ask.tolerance, 6)
        self.percent.setChecked(ask.percent)
        self.percent.setVisible(ask.kind == "number")
        self._above.setVisible(ask.kind == "line")
        if goal := step.goal:
            self.kind.offer([(name, kind.title) for name, kind in GOALS.items()], goal.kind)
            names = _names_for(goal.kind)
            self.name.offer(names + [(goal.name, goal.name)] * (goal.name not in dict(names)), goal.name)
            self.name.setVisible(bool(names))
            self.number.show_number(goal.number, 6)
            self.number.setVisible(GOALS[goal.kind].has_number)
