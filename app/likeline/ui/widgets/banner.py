"""A strip above the plots for things that need the user's eye but must not interrupt."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QPushButton, QWidget

from likeline.ui.base.style import Style
from likeline.ui.widgets.layouts import button, discard, label, paint, row

Answer = tuple[str, Callable[[], object]]


class Banner(QWidget):
    """Notices queue up, so that a later one never hides an earlier one's question."""

    def __init__(self) -> None:
        super().__init__(autoFillBackground=True)
        self.setObjectName("banner")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._row = row(margin=7)
        self._row.addWidget(self.text, 1)
        self.setLayout(self._row)
        self._notices: list[tuple[str, Sequence[Answer]]] = []
        self.hide()

    def set_style(self, style: Style) -> None:
        paint(self, style.tint(style.least_squares, 0.24), QPalette.ColorRole.Window)

    def notify(self, text: str, answers: Sequence[Answer] = ()) -> None:
        """Show this now. Any answer closes it; with none it gets a Dismiss button."""
        self._notices = [notice for notice in self._notices if notice[0] != text and notice[1]]
        self._notices.append((text, answers))
        self._show_newest()

    def withdraw(self, text: str) -> None:
        """Take back a notice that no longer holds."""
        self._notices = [notice for notice in self._notices if notice[0] != text]
        self._show_newest()

    def _answer(self, run: Callable[[], object]) -> None:
        self._notices.pop()
        self._show_newest()
        run()

    def _show_newest(self) -> None:
        discard(*self.buttons)
        self.buttons = []
        if self._notices:
            text, answers = self._notices[-1]
            self.text.setText(text)
            for caption, run in answers or [("Dismiss", lambda: None)]:
                self.buttons.append(button(caption, partial(self._answer, run)))
                self._row.addWidget(self.buttons[-1])
        self.setVisible(bool(self._notices))
