"""Under my line: boxes to type it, a name to keep it under, and the guesses that compete."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QToolButton, QWidget

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import guesses
from likeline.analysis.exploring.guesses import RankedGuess
from likeline.document.limits import MOST_GUESSES
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.text.numbers import number
from likeline.ui.base.style import Style
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import LiveLabel, button, column, label, named, paint, row, shared, tooltip
from likeline.ui.widgets.number_box import NumberBox, commit_typing

_LIMITS = (-1e100, 1e100)


def is_typed(line: FittedCurve) -> bool:
    """Say whether my line is typed as an intercept and a slope. Other curves get sliders."""
    return line.curve.names == ("intercept", "slope")


class TypedLine(Row):
    name = "typed_line"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.intercept, self.slope = (
            NumberBox(f"My line’s {name}", partial(self._set, index), letters=6, limits=_LIMITS)
            for index, name in enumerate(("intercept", "slope"))
        )
        for box in (self.intercept, self.slope):
            box.setToolTip(tooltip(f"{box.accessibleName()}. Type a value, and press Return."))
            box.refused.connect(editor.said)
        self.setLayout(
            row(label("Type"), self.intercept, label("+"), self.slope, label("x"), None, spacing=4)
        )

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.my_line is not None and is_typed(analysis.my_line)

    def _set(self, index: int, value: float | None) -> None:
        if (line := self.editor.analysis.my_line) and value is not None:
            self.editor.apply("Type my line", self.editor.with_my_line(line.with_parameter(index, value)))
        self.show_analysis(self.editor.analysis, False)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if (line := analysis.my_line) and is_typed(line):
            values = line.parameters
            for box, value in zip((self.intercept, self.slope), values.tolist(), strict=True):
                box.show_number(value * (abs(value) > 1e-14 * abs(values).max()))


class KeepGuess(Row):
    name = "keep_guess"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.box = named(
            QLineEdit(placeholderText="Whose guess?", maxLength=guesses.LONGEST_NAME), "Name of the guess"
        )
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.returnPressed.connect(self._keep)
        keep = button("Keep", self._keep, "Leave my line on the plot under this name, and try another.")
        self.setLayout(shared(row(self.box, keep, spacing=4), 1))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.my_line is not None

    def _keep(self) -> None:
        commit_typing()
        if (line := self.editor.analysis.my_line) is None:
            return
        if document := guesses.with_guess(self.editor.document, self.box.text(), line):
            self.editor.apply("Keep a guess", document)
            self.box.clear()
        else:
            self.editor.said.emit(
                f"There is room for {MOST_GUESSES} guesses. Remove one, or use its name again."
            )


class GuessEntry(QWidget):
    def __init__(self, editor: Editor) -> None:
        super().__init__()
        self._editor = editor
        self.guess: RankedGuess | None = None
        self.title, self.score, self.remove = (
            QToolButton(autoRaise=True),
            LiveLabel(muted=False),
            QToolButton(autoRaise=True),
        )
        self.remove.setText("×")
        self.title.setToolTip("Put my line here")
        self.title.clicked.connect(self._take_up)
        self.remove.clicked.connect(self._remove)
        self.score.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(shared(row(self.title, self.score, self.remove, spacing=2), 0, 1))

    def show_guess(self, rank: int, guess: RankedGuess, room: float) -> None:
        self.guess = guess
        text = self.fontMetrics().elidedText(
            f"{rank}. {guess.name}", Qt.TextElideMode.ElideRight, round(room)
        )
        self.title.setText(text.replace("&", "&&"))
        self.score.setText(number(guess.score))
        self.remove.setAccessibleName(f"Remove {guess.name}")

    def _take_up(self) -> None:
        if self.guess:
            self._editor.apply("Take up a guess", self._editor.with_my_line(self.guess.line))

    def _remove(self) -> None:
        if self.guess:
            self._editor.apply(
                "Remove a guess", guesses.without_guess(self._editor.document, self.guess.place)
            )


class GuessList(Row):
    name = "guesses"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.heading = label()
        self.entries = [GuessEntry(editor) for _ in range(MOST_GUESSES)]
        self.setLayout(column(self.heading, *self.entries, spacing=0))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return bool(analysis.display.guesses)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.heading.setFont(style.font(bold=True))
        paint(self.heading, style.legible(style.mine))
        for entry in self.entries:
            entry.setFixedHeight(round(1.6 * style.em))

    def prepare(self, analysis: Analysis) -> object:
        return guesses.ranked(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        found = guesses.ranked(analysis)
        for rank, (entry, guess) in enumerate(zip(self.entries, found, strict=False), 1):
            entry.show_guess(rank, guess, 10 * self.theme.em)
        if not steady:
            aim = "greatest ℓ" if guesses.by_likelihood(analysis) else f"least {sweeps.sse_name(analysis)}"
            self.heading.setText(f"Guesses, {aim} first")
            for place, entry in enumerate(self.entries):
                entry.setVisible(place < len(found))
