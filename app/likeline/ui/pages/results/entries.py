"""Typed lines that end in an empty one: typing there adds an entry, and clearing one removes it."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from likeline.ui.base.style import Style
from likeline.ui.widgets.layouts import column, label, paint, say


class Entries(QWidget):
    """`entered` gets an entry's place and its text, and returns why it is refused, or nothing."""

    def __init__(self, name: str, entered: Callable[[int, str], str]) -> None:
        super().__init__()
        self._name, self._entered, self._shown = name, entered, list[str]()
        self.boxes: list[QLineEdit] = []
        self.mistake = label(wrap=True)
        self._layout = column(self.mistake, spacing=3)
        self.setLayout(self._layout)
        self.mistake.hide()

    @property
    def empty(self) -> QLineEdit:
        """The box in which a new entry is typed."""
        return self.boxes[len(self._shown)]

    def set_style(self, style: Style) -> None:
        paint(self.mistake, style.legible(style.warning))

    def _finish(self, box: QLineEdit) -> None:
        if not box.isModified():
            return
        box.setModified(False)
        refusal = self._entered(self.boxes.index(box), box.text().strip())
        box.setModified(bool(refusal))  # so that the text stays to be mended
        say(self.mistake, refusal)

    def show_entries(self, texts: Sequence[str], example: str) -> None:
        changed, self._shown = list(texts) != self._shown, list(texts)
        while len(self.boxes) <= len(texts):
            box = QLineEdit()
            box.editingFinished.connect(lambda box=box: self._finish(box))
            self._layout.insertWidget(len(self.boxes), box)
            if self.boxes:
                self.setTabOrder(self.boxes[-1], box)
            self.boxes.append(box)
        for place, box in enumerate(self.boxes):
            text = texts[place] if place < len(texts) else ""
            if box.text() != text and (changed or not box.isModified()):
                box.setText(text)
            box.setVisible(place <= len(texts))
            box.setPlaceholderText(example)
            box.setAccessibleName(f"{self._name} {place + 1}" if text else f"New {self._name.lower()}")
        if changed:
            say(self.mistake, "")
