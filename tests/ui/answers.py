"""Answers modal dialogs with real clicks and keys, from inside their own event loops."""

from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMessageBox


@contextmanager
def answering(app, *answers):
    """Each answer is a button's text, or what to type. Yields the questions; any other dialog fails."""
    waiting, asked, unexpected, seen = list(answers), [], [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, QMessageBox | QFileDialog | QInputDialog) or dialog in seen:
            return None
        seen.append(dialog)
        asked.append(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())
        given = waiting.pop(0) if waiting else None
        if isinstance(dialog, QMessageBox):
            for button in dialog.buttons():
                if button.text().replace("&", "") == given:
                    return QTest.mouseClick(button, Qt.MouseButton.LeftButton)
        elif given is not None and isinstance(given, Path) == isinstance(dialog, QFileDialog):
            box = dialog.findChild(QLineEdit)
            box.selectAll()
            QTest.keyClicks(box, str(given))
            return QTest.keyClick(box, Qt.Key.Key_Return)
        unexpected.append(asked[-1])
        return dialog.reject()

    # A timer cannot fire inside its own slot, and an answer may bring up a further question.
    timer = QTimer(interval=5)
    timer.timeout.connect(lambda: QTimer.singleShot(0, timer, answer))
    timer.start()
    try:
        yield asked
    finally:
        timer.stop()
    app.window.activateWindow()  # as a window manager would
    QApplication.processEvents()
    assert not unexpected and not waiting, (unexpected, waiting)
