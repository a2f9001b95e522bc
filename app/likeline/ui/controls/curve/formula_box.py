"""The box in which a formula is typed. It wraps and grows, so that a long one is seen whole."""

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QResizeEvent, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

_MOST_LINES = 8


class FormulaBox(QPlainTextEdit):
    editingFinished = Signal()  # as a QLineEdit's: on Return, or when the focus leaves

    def __init__(self, example: str) -> None:
        super().__init__(placeholderText=example, tabChangesFocus=True)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(3)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self._fit_height()

    def text(self) -> str:
        return self.toPlainText()

    def _fit_height(self) -> None:
        lines = round(self.document().size().height())  # a plain-text layout measures in lines
        self.setVerticalScrollBarPolicy(
            Qt.ScrollBarPolicy.ScrollBarAlwaysOn
            if lines > _MOST_LINES
            else Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        )
        margins = 2 * (self.frameWidth() + round(self.document().documentMargin())) + 1
        self.setFixedHeight(
            min(max(lines, 1), _MOST_LINES) * (self.fontMetrics().lineSpacing() + 1) + margins
        )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_height()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(" ".join(source.text().split()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.editingFinished.emit()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.editingFinished.emit()
