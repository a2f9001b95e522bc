"""Answers modal dialogs with real clicks and keys, from inside their own event loops."""

import time
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QInputDialog, QLineEdit, QMessageBox


def _has_the_keyboard(dialog):
    """Qt's file dialog takes each folder that is typed into an unfocused box for the user's selection."""
    if isinstance(dialog, QMessageBox):
        return True
    dialog.activateWindow()
    box = dialog.findChild(QLineEdit)
    box.setFocus()
    return box.hasFocus()


@contextmanager
def answering(app, *answers, max_evaluations=15):
    """Each answer is a button's text, or what to type. Yields the questions.

    Any other dialog fails, and so does one that is still open after `patience` seconds.
    """
    waiting, asked, unexpected, stuck, answered, deadlines = list(answers), [], [], [], [], {}

    def answer():
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, QMessageBox | QFileDialog | QInputDialog):
            return None
        question = dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle()
        if time.monotonic() > deadlines.setdefault(dialog, time.monotonic() + max_evaluations):
            stuck.append(question)
            return dialog.reject()
        if dialog in answered or not _has_the_keyboard(dialog):
            return None
        answered.append(dialog)
        asked.append(question)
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
        unexpected.append(question)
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
    assert not stuck, f"stayed open: {stuck}"
    assert not unexpected and not waiting, (unexpected, waiting)
