"""The few dialogs: making up data, the shortcut sheet, and About."""

from collections.abc import Sequence
from functools import partial
from html import escape
from importlib.resources import files
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QPlainTextEdit,
    QTextBrowser,
    QWidget,
)

from likeline import __version__
from likeline.document.document import Document
from likeline.storage import examples
from likeline.ui.base.commands import Actions, Menu, listed
from likeline.ui.widgets.layouts import column, label, named, say
from likeline.ui.widgets.number_box import NumberBox

_Button = QDialogButtonBox.StandardButton
_ON_PLOTS = (
    ("Move the selected points; with none, my line", "Arrow keys"),
    ("Move the cursor on the curves or the map", "Arrow keys"),
    ("Move in finer steps", "Shift+Arrow keys"),
    ("Let go of the selection, or abandon a drag", "Esc"),
    ("Go to the next plot or control", "Tab"),
    ("Select the points in a box", "Shift+Drag"),
)


# Each argument of `examples.generated`: its caption, its first value and its limits.
_GENERATOR = {
    "intercept": ("True &intercept", 2.0, (-1e6, 1e6)),
    "slope": ("True &slope", 0.5, (-1e6, 1e6)),
    "sigma": ("Noise s&cale (σ)", 1.0, (0, 1e6)),
    "n": ("&Points (n)", 30, (2, 10_000_000)),
    "seed": ("See&d", 1, (0, 999_999)),
}


class GeneratorDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Make up data")
        self.boxes: dict[str, NumberBox] = {}
        self._values: dict[str, Any] = {}
        self.problem = label(wrap=True)
        form = QFormLayout()
        for name, (caption, value, limits) in _GENERATOR.items():
            title, whole = caption.replace("&", ""), isinstance(value, int)
            box = NumberBox(title, partial(self._enter, name), letters=12, limits=limits, whole=whole)
            box.refused.connect(partial(say, self.problem))
            self.boxes[name] = box
            self._enter(name, value)
            form.addRow(caption, box)
        buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        about = label(
            "Points scattered around a true line by Gaussian noise. The same seed gives the same points.",
            wrap=True,
        )
        self.setLayout(column(about, form, self.problem, buttons, margin=14, spacing=12))

    def _enter(self, name: str, value: float | None) -> None:
        if value is not None:
            self._values[name] = round(value) if self.boxes[name].whole else value
            self.boxes[name].show_number(value, 15)
            say(self.problem, "")

    def accept(self) -> None:
        if all(box.finish() for box in self.boxes.values()):
            super().accept()

    def document(self) -> Document:
        return examples.generated(**self._values)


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
