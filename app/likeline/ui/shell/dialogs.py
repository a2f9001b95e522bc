"""The shortcut sheet, and About."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QTextBrowser,
    QWidget,
)

from likeline import __version__
from likeline.ui.base.commands import Actions, Menu, listed
from likeline.ui.widgets.layouts import column, label, named

_Button = QDialogButtonBox.StandardButton
_ON_PLOTS = (
    ("Move the selected points; with none, my line", "Arrow keys"),
    ("Move the cursor on the curves or the map", "Arrow keys"),
    ("Move in finer steps", "Shift+Arrow keys"),
    ("Let go of the selection, or abandon a drag", "Esc"),
    ("Go to the next plot or control", "Tab"),
    ("Select the points in a box", "Shift+Drag"),
)


def _show_sheet(parent: QWidget, title: str, *parts: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    buttons = QDialogButtonBox(_Button.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, buttons, margin=14, spacing=10))
    dialog.resize(46 * parent.fontMetrics().averageCharWidth() * 2, round(parent.height() * 0.85))
    dialog.show()


def show_shortcuts(parent: QWidget, menus: Sequence[Menu], actions: Actions) -> None:
    def keys(name: str) -> str:
        first, *others = actions[name].shortcuts() or [QKeySequence()]
        # The platform also binds keys that few keyboards have, such as Undo and F14.
        usual = [first, *(key for key in others if len(key.toString().rpartition("+")[2]) == 1)][:2]
        return ", ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in usual)

    sections = [("On a plot", list(_ON_PLOTS))]
    sections += [
        (menu.title, [(one.text, keys(one.name)) for one in listed([menu]) if keys(one.name)])
        for menu in menus
    ]
    rows = []
    for title, entries in sections:
        rows += [f"<tr><td colspan=2><br><b>{escape(title.replace('&', ''))}</b></td></tr>"] * bool(entries)
        rows += [
            f"<tr><td>{escape(text.replace('&', ''))}</td><td>{escape(key)}</td></tr>"
            for text, key in entries
        ]
    sheet = named(QTextBrowser(), "Keyboard shortcuts", "shortcuts")
    sheet.setHtml(f"<table width=100% cellpadding=2>{''.join(rows)}</table>")
    _show_sheet(parent, "Keyboard shortcuts", sheet)


def show_about(parent: QWidget) -> None:
    about = label(
        f"Likeline {__version__}\nLeast squares and maximum likelihood, side by side and live.\n"
        "Free software under the MIT licence. It never uses the network.",
        wrap=True,
    )
    notices = named(QPlainTextEdit(readOnly=True), "Third-party licences", "notices")
    notices.setPlainText((files("likeline.resources") / "notices.txt").read_text(encoding="utf-8"))
    _show_sheet(parent, "About Likeline", about, notices)
