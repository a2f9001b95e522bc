"""What the dialogs that change the table share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import label, paint


class DataDialog(QDialog):
    """Its `message` says what to do, or what was wrong."""

    def __init__(self, parent: QWidget, editor: Editor, title: str, lines: int = 3) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self._editor, self.message = editor, label(wrap=True)
        self.message.setMinimumHeight(lines * self.fontMetrics().lineSpacing())
        self.message.setAlignment(Qt.AlignmentFlag.AlignTop)

    def _say(self, text: str, *, is_mistake: bool = False) -> None:
        style = self._editor.style
        self.message.setText(text)
        paint(self.message, style.legible(style.warning) if is_mistake else style.muted)
