"""The text boxes of the authoring panel."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFormLayout, QLineEdit, QPlainTextEdit

from likeline.lessons.values import VALUES
from likeline.ui.widgets.layouts import named

VALUE_TITLES = sorted(((name, value.title) for name, value in VALUES.items()), key=lambda one: one[1])


class Paragraph(QPlainTextEdit):
    """Takes no more letters than a lesson can hold."""

    def __init__(self, name: str, hint: str, typed: Callable[[str], object], letters: int) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        named(self, name)
        self._typed, self._letters = typed, letters
        self.setFixedHeight(round(4.6 * self.fontMetrics().lineSpacing()))
        self.textChanged.connect(self._changed)

    def _changed(self) -> None:
        cursor, excess = self.textCursor(), len(self.toPlainText()) - self._letters
        if excess > 0:  # drop the end of what was just typed or pasted
            cursor.movePosition(QTextCursor.MoveOperation.Left, QTextCursor.MoveMode.KeepAnchor, excess)
            cursor.removeSelectedText()
        self._typed(self.toPlainText()[: self._letters])

    def show_text(self, text: str) -> None:
        with QSignalBlocker(self):
            self.setPlainText(text)
        self.moveCursor(QTextCursor.MoveOperation.End)


def line_box(name: str, hint: str, typed: Callable[[str], object], letters: int) -> QLineEdit:
    box = named(QLineEdit(maxLength=letters, placeholderText=hint), name)
    box.textEdited.connect(typed)
    return box


def narrow_form() -> QFormLayout:
    form = QFormLayout(verticalSpacing=4)
    form.setContentsMargins(6, 6, 6, 6)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def parted(text: str, mark: str, most: int) -> tuple[str, ...]:
    """Return the first few entries of a list that is typed with this mark between them."""
    return tuple(filter(None, map(str.strip, text.split(mark))))[:most]
