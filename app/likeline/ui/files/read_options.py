"""The preview's controls for how a file is read: the questions that it leaves open, and the overrides."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QGridLayout, QRadioButton, QSpinBox, QWidget

from likeline.tables.table import Question, ReadOptions
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.widgets.layouts import column, label, paint, row

Change = Callable[[str, Any], None]  # an option's name and its new value

_OPTIONS: dict[str, tuple[str, dict[str, str]]] = {
    "separator": ("Separator", {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}),
    "decimal": ("Decimal mark", {".": "point", ",": "comma"}),
    "dates": ("Dates", {"day-first": "day first", "month-first": "month first"}),
    "encoding": (
        "Encoding",
        {
            "utf-8": "UTF-8",
            "utf-16": "UTF-16",
            "cp1252": "Western European",
            "cp1250": "Central European",
            "cp1251": "Cyrillic",
            "cp1253": "Greek",
            "cp1254": "Turkish",
            "cp1255": "Hebrew",
            "cp1256": "Arabic",
            "cp1257": "Baltic",
            "cp850": "Western, DOS",
            "mac-roman": "Western, Mac",
            "cp932": "Japanese",
            "gb18030": "Simplified Chinese",
            "big5": "Traditional Chinese",
            "cp949": "Korean",
        },
    ),
}
_ANSWERS = {
    "unnamed": {"first": "the first column has no name", "last": "the last has none"},
    "times": {"h:mm": "hours and minutes", "m:ss": "minutes and seconds"},
} | {option: names for option, (_, names) in _OPTIONS.items()}
_AUTOMATIC_LINE = -1


class Overrides(QWidget):
    def __init__(self, change: Change) -> None:
        super().__init__()
        self.choices = {
            option: ComboBox(name, partial(change, option), width=13)
            for option, (name, _) in _OPTIONS.items()
        }
        self.header = QSpinBox(minimum=_AUTOMATIC_LINE, maximum=20_000_000)
        self.header.setKeyboardTracking(False)
        self.header.setAccessibleName("Header line")
        self.header.setToolTip("The line that holds the columns’ names, or 0 if there is none")
        self.header.setValue(_AUTOMATIC_LINE)
        self.header.valueChanged.connect(lambda line: change("header_line", None if line < 0 else line))
        grid = QGridLayout(self)
        grid.setVerticalSpacing(2)
        grid.setContentsMargins(0, 0, 0, 0)
        controls: list[QWidget] = [*self.choices.values(), self.header]
        for place, control in enumerate(controls):
            grid.addWidget(label(control.accessibleName(), muted=True), 0, place)
            grid.addWidget(control, 1, place)
            grid.setColumnStretch(place, 1)

    def show_options(self, given: ReadOptions, found: ReadOptions, *, pasted: bool) -> None:
        for option, choice in self.choices.items():
            names, value = _OPTIONS[option][1], getattr(given, option)
            seen = None if value else getattr(found, option)
            seen = seen and names.get(seen.replace("_", "-").removesuffix("-sig"), seen)
            choice.offer([(None, f"{seen} (found)" if seen else "automatic"), *names.items()], value)
        in_workbook = found.sheet is not None
        self.choices["separator"].setEnabled(not in_workbook)
        self.choices["encoding"].setEnabled(not (in_workbook or pasted))
        line = found.header_line if given.header_line is None else None
        self.header.setSpecialValueText("automatic" if line is None else f"{line or 'none'} (found)")
        self.header.setValue(_AUTOMATIC_LINE if given.header_line is None else given.header_line)


class QuestionBox(QWidget):
    """No answer is chosen for the user. The box stays once answered, so that they can change their mind."""

    def __init__(self, question: Question, style: Style, change: Change) -> None:
        super().__init__(autoFillBackground=True)
        paint(self, style.tint(style.least_squares, 0.24), QPalette.ColorRole.Window)
        names = _ANSWERS.get(question.option, {})
        self.answers = {
            value: QRadioButton((f"{reads} ({names[value]})" if names else reads).replace("&", "&&"))
            for value, reads in question.answers
        }
        for value, answer in self.answers.items():
            answer.setAutoExclusive(False)  # or merely moving the focus with an arrow key would answer
            answer.clicked.connect(lambda _=False, value=value: change(question.option, value))
        text = label(f"{question.text} Which is it?", wrap=True)
        self.setLayout(column(text, row(*self.answers.values(), None, spacing=18), margin=9))

    def show_answer(self, given: str | None) -> None:
        for value, answer in self.answers.items():
            answer.setChecked(value == given)
