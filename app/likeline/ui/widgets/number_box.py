"""The one box in which numbers are typed."""

import math
from collections.abc import Callable

from PySide6.QtCore import QEvent, QLocale, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPalette, QStatusTipEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QToolTip

from likeline.tables.table import Kind
from likeline.ui.base.focus import is_being_typed_in
from likeline.ui.widgets.layouts import tooltip


def decimal_mark() -> str:
    """Return the user's decimal mark: a comma, or else a point."""
    return "," if QLocale().decimalPoint() == "," else "."


def not_taken(text: str, cause: object) -> str:
    """Return the sentence that refuses typed text."""
    return f"“{text.strip()[:40]}” was not taken: {cause}"


def commit_typing() -> None:
    """Enter what is being typed in any box or cell, as moving the focus away would."""
    if (box := QApplication.focusWidget()) and is_being_typed_in(box):
        box.clearFocus()
        # A cell's editor has closed by now.
        if focus := box if box.isVisible() else box.parentWidget():
            focus.setFocus()


def _as_typed(value: float, digits: int) -> str:
    """Return the value rounded, and written as one would type it: 1310, not 1.31e+03."""
    return f"{float(f'{value:.{digits}g}'):.{max(digits, 9)}g}".replace(".", decimal_mark())


def _as_date(days: float) -> str:
    from likeline.tables.cells.cells import format_date  # not at launch: it compiles many patterns

    return format_date(days)


class NumberBox(QLineEdit):
    """`entered` gets the number, or None for a box left blank. Other text is refused with its cause."""

    refused = Signal(str)

    def __init__(
        self,
        name: str,
        entered: Callable[[float | None], object],
        *,
        letters: int = 7,
        limits: tuple[float, float] = (-math.inf, math.inf),
        whole: bool = False,
    ) -> None:
        super().__init__(alignment=Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(name)
        self.setAutoFillBackground(True)  # so that a changing number repaints none of its parents
        self.setBackgroundRole(QPalette.ColorRole.Window)
        self._entered, self._letters, self._shown = entered, letters, ""
        self.limits, self.whole, self.dates = limits, whole, False
        self._needed = 0
        self._last_typed: tuple[float | None, str] = (None, "")
        self.editingFinished.connect(self.finish)
        self._resize()

    def _resize(self) -> None:
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * max(self._letters, self._needed)) + 12)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._resize()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Keep a refused Return from pressing a dialog's OK."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.finish():
            event.accept()
        else:
            super().keyPressEvent(event)

    def show_number(self, value: float | None, digits: int = 4) -> None:
        digits = 15 if self.whole else digits
        self._shown = "" if value is None else _as_date(value) if self.dates else _as_typed(value, digits)
        if value is not None and value == self._last_typed[0]:
            self._shown = self._last_typed[1]  # 0.200 stays 0.200
        if self._shown != self.text() and not (self.hasFocus() and self.isModified()):
            self.setText(self._shown)
            self.setCursorPosition(0)
            # A number cut short is a wrong number. In a drag the box only grows, so that it does not jitter.
            dragging = QApplication.mouseButtons() != Qt.MouseButton.NoButton
            if (needed := max(len(self._shown) - 1, self._needed * dragging)) != self._needed:
                self._needed = needed
                self._resize()

    def finish(self) -> bool:
        """Enter what has been typed. Return False if it was refused."""
        from likeline.tables.cells.typed import TypedValueError, read_typed

        text, typed = self.text(), self.isModified()
        if not typed:
            return True
        kind: Kind = "date" if self.dates else "number"
        try:
            value = read_typed(text, kind, decimal_mark()) if text.strip() else None
        except TypedValueError as cause:
            return self.refuse(not_taken(text, cause))
        if value is not None and (wanted := self._wanted(value)):
            return self.refuse(not_taken(text, f"it needs {wanted}."))
        self._last_typed = value, text.strip()
        self.setText(self._shown)
        self._entered(value)
        return True

    def _wanted(self, value: float) -> str:
        """Return what the value should be instead; nothing if it will do."""
        low, high = self.limits
        if low <= value <= high and (value.is_integer() or not self.whole):
            return ""
        noun = "a whole number" if self.whole else "a number"
        if value <= 0 < low < 1e-30:
            return "a positive number"
        if math.isinf(high):
            return noun if math.isinf(low) else f"{noun} of at least {_as_typed(low, 15)}"
        return f"{noun} from {_as_typed(low, 15)} to {_as_typed(high, 15)}"

    def refuse(self, sentence: str) -> bool:
        """Say why what was typed is not taken, and return False."""
        self.refused.emit(sentence)
        if self.window().isModal():
            return False  # the dialog shows the cause, and the text stays so that its OK is refused too
        self.setText(self._shown)
        QApplication.sendEvent(self, QStatusTipEvent(sentence))
        QToolTip.showText(self.mapToGlobal(self.rect().center()), tooltip(sentence), self)
        return False
