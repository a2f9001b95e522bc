"""A message for when there is no window to show it in. A double-clicked program has no console either."""

import os
import shutil
import subprocess
import sys

from likeline.text.escaping import one_line

_TITLE = "Likeline"
_ERROR_ICON = 0x10  # MB_ICONERROR
_APPLESCRIPT = ("on run argv", f'display alert "{_TITLE}" message (item 1 of argv)', "end run")
_LINUX_DIALOGS = (
    ("zenity", "--error", "--no-markup", f"--title={_TITLE}", "--text"),
    ("kdialog", "--title", _TITLE, "--error"),
    ("xmessage", "-center"),
)


def alert(message: str) -> None:
    """Print the message, and show it in a box unless it has reached a terminal."""
    if sys.stderr:
        print(f"likeline: {one_line(message)}", file=sys.stderr, flush=True)
    if not (sys.stderr and sys.stderr.isatty()) and os.environ.get("QT_QPA_PLATFORM") != "offscreen":
        _show_box(message[:1].upper() + message[1:])


def _show_box(message: str) -> None:
    """Use Qt if it has started, and otherwise the system's own means."""
    widgets = sys.modules.get("PySide6.QtWidgets")
    if widgets and widgets.QApplication.primaryScreen():
        from PySide6.QtCore import Qt
        from PySide6.QtWidgets import QMessageBox

        QMessageBox(QMessageBox.Icon.Critical, _TITLE, message, textFormat=Qt.TextFormat.PlainText).exec()
    elif sys.platform == "win32":
        import ctypes

        ctypes.windll.user32.MessageBoxW(None, message, _TITLE, _ERROR_ICON)
    elif sys.platform == "darwin":
        subprocess.run(["osascript", *(word for line in _APPLESCRIPT for word in ("-e", line)), message])
    elif os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        for command in _LINUX_DIALOGS:
            if shutil.which(command[0]):
                subprocess.run([*command, message], capture_output=True)
                return
