"""What a student answers with: choices, a number, a sentence, or a button that offers my line."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence, QPalette, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from likeline.lessons.lesson import MOST_CHOICES, SENTENCE_LETTERS, Step
from likeline.lessons.playback import Playback
from likeline.ui.base.style import Style
from likeline.ui.widgets.layouts import button, label, named, paint

_SUBMIT = {"number": "Check", "sentence": "Submit", "line": "Check my line"}
_NUMBER_LETTERS = 30


class Responses(QObject):
    chosen = Signal(int)
    submitted = Signal()

    def __init__(self, bar: QWidget) -> None:
        super().__init__(bar)
        self.choices = [button("", partial(self.chosen.emit, place)) for place in range(MOST_CHOICES)]
        self.box = named(QLineEdit(), "Your answer", "lessonAnswer")
        self.unit, self.submit = label(), button("", self.submitted.emit)
        self.box.returnPressed.connect(self.submitted)
        self.widgets: list[QWidget] = [*self.choices, self.box, self.unit, self.submit]
        for widget in self.widgets:
            widget.setParent(bar)
        for place, made in enumerate(self.choices):
            QShortcut(QKeySequence(str(place + 1)), made).activated.connect(made.click)

    def parts(
        self, step: Step, style: Style, room: float, written: Callable[[str], str]
    ) -> list[tuple[QWidget, float]]:
        """Return the widgets that a step needs, each with its width. A sentence gets all the room.

        `written` fills in a choice's live values.
        """
        advance: Callable[[str], float] = style.metrics().horizontalAdvance
        parts: list[tuple[QWidget, float]] = [
            (made, advance(written(choice.text)) + 2.7 * style.em)
            for made, choice in zip(self.choices, step.choices, strict=False)
        ]
        if (ask := step.ask) is None:
            return parts
        submit = advance(_SUBMIT[ask.kind]) + 1.8 * style.em
        if ask.kind != "line":
            parts.append((self.box, 8 * style.em if ask.kind == "number" else room - submit - style.em))
        if ask.kind == "number" and ask.unit:
            parts.append((self.unit, advance(ask.unit) + 2))
        return [*parts, (self.submit, submit)]

    def begin(self, playing: Playback, typing: str = "") -> None:
        """Set the box up for a step, holding what was last typed in it."""
        ask, visit = playing.step.ask, playing.visit
        is_sentence = ask is not None and ask.kind == "sentence"
        self.box.setMaxLength(SENTENCE_LETTERS if is_sentence else _NUMBER_LETTERS)
        self.box.setPlaceholderText("Answer in your own words" if is_sentence else "A number")
        given = [one.text for one in (visit.record if is_sentence else visit.tries) if one.text]
        self.box.setText(typing or "".join(given[-1:]))

    def show_state(self, playing: Playback, style: Style, *, trusted: bool) -> None:
        """Mark the tries. Unless the scene is `trusted`, nothing is ticked and nothing can be answered."""
        step, visit = playing.step, playing.visit
        tried, open_ = {one.choice for one in visit.tries}, playing.asking and trusted
        for place, (made, choice) in enumerate(zip(self.choices, step.choices, strict=False)):
            marked = trusted and (place in tried or (visit.answered and choice.right))
            mark = ("✓" if choice.right else "✗" if step.judged else "●") if marked else "①②③④"[place]
            made.setText(f"{mark} {playing.as_asked(choice.text)}".replace("&", "&&"))
            made.setEnabled(marked or open_)
            colour = style.warning if step.judged and not choice.right else style.truth
            paint(made, style.tint(colour, 0.3 * marked), QPalette.ColorRole.Button)
        if step.ask:
            self.submit.setText(_SUBMIT[step.ask.kind])
            self.unit.setText(step.ask.unit)
            self.submit.setEnabled(open_)
            self.box.setReadOnly(not playing.asking)
