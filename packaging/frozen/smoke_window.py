"""The window's half of the smoke test: each example, tab, lesson and export, and a saved document."""

import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QFileDialog, QLineEdit, QPlainTextEdit
from smoke import expect

from likeline.lessons.course import BUNDLED, bundled
from likeline.storage import examples
from likeline.ui.base.commands import listed
from likeline.ui.base.workers import Worker
from likeline.ui.pages.registry import PAGES
from likeline.ui.shell.window import Window
from likeline.ui.widgets.math_label import typeset

_PATIENCE = 120  # seconds


class _User:
    def __init__(self) -> None:
        self._errors: list[BaseException] = []
        sys.excepthook = lambda _, error, __: self._errors.append(error)  # Qt reports a slot's error here
        self.window = Window()
        self.window.resize(1280, 720)
        self.window.show()
        self.window.files.start(None)
        self.settle()

    def wait_until(self, condition: Callable[[], object], what: str) -> None:
        deadline = time.monotonic() + _PATIENCE
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if self._errors:
                raise self._errors[0]
            expect(self.window.banner.isHidden(), f"the window says: {self.window.banner.text.text()}")
            if condition():
                return
            expect(time.monotonic() < deadline, f"gave up waiting for {what}")
            time.sleep(0.005)

    def settle(self) -> None:
        for _ in range(2):
            self.wait_until(lambda: not any(one.busy for one in self.window.findChildren(Worker)), "a worker")
            self.window.repaint()

    def choose(self, command: str) -> None:
        action = self.window.commands[command]
        expect(action.isEnabled(), f"{command} is not enabled")
        action.trigger()
        self.settle()

    def accept_dialogs(self, folder: Path) -> None:
        while dialog := QApplication.activeModalWidget():
            if isinstance(dialog, QFileDialog):
                suggested = Path(dialog.selectedFiles()[0]).name
                dialog.findChildren(QLineEdit, "fileNameEdit")[0].setText(str(folder / suggested))
                dialog.accept()
            else:
                box = dialog.findChildren(QDialogButtonBox)[0]
                next(one for one in box.buttons() if box.buttonRole(one) == box.ButtonRole.AcceptRole).click()
            self.settle()
            expect(QApplication.activeModalWidget() is not dialog, "a dialog would not close")


def _export_everything(user: _User, folder: Path) -> None:
    clipboard = QApplication.clipboard()
    for command in listed([user.window.exports.menu()]):
        (place := folder / "exports" / command.name).mkdir(parents=True)
        clipboard.setText("")
        user.choose(command.name)
        user.accept_dialogs(place)
        written = any(path.stat().st_size for path in place.iterdir())
        expect(written or clipboard.text() or not clipboard.image().isNull(), f"{command.name} gave nothing")
    clipboard.clear()


def _save_and_open(user: _User, path: Path) -> None:
    from likeline.storage import disk

    editor = user.window.editor
    disk.save(examples.example("pendulum").document(), path)
    user.window.files.open_path(path)
    user.wait_until(lambda: editor.work.path == path, "the saved document")
    user.settle()


def use_the_window(folder: Path, table: Path, line: tuple[float, float]) -> None:
    gc.disable()  # as in the application: a Qt object must not be freed on a worker
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    user = _User()
    window, editor = user.window, user.window.editor
    expect(not window.windowIcon().pixmap(32).isNull(), "the window has no icon")
    expect(b"<path" in typeset(r"\sum_i \frac{r_i^2}{\sigma}", "#000000", 16)[0], "nothing was typeset")
    for tab in PAGES:
        user.choose(tab.command)
        expect(window.tabs.panels[tab.name].isVisible(), f"the {tab.title} tab is not shown")
        window.grab().save(str(folder / f"tab-{tab.name}.png"))
    user.choose("showPageCurves")
    _export_everything(user, folder)

    for name in filter(None, examples.MENU):
        window.replace("Open an example", examples.example(name).document())
        user.settle()
        expect(editor.analysis.fit, f"the example {name} has no fit")
        user.choose("showPageMap")  # where the likelihood is not Gaussian, contourpy draws it
    expect("contourpy" in sys.modules, "no map needed contourpy")
    for name in BUNDLED:
        window.lessons.session.try_out(bundled(name), 0)
        user.settle()
        window.lessons.step(1)
        user.settle()
        expect(window.lessons.isVisible(), f"the lesson {name} is not shown")
        editor.end_lesson()

    _save_and_open(user, folder / "pendulum.likeline")
    window.files.open_path(table)
    user.wait_until(lambda: editor.document.table.title == table.stem, "the large table")
    user.settle()
    fit = editor.analysis.fit
    expect(fit and max(abs(fit.parameters - line)) < 1e-9, "the window did not fit the large table")

    user.choose("about")
    notices = window.findChildren(QPlainTextEdit, "notices")[0].toPlainText()
    expect("GNU LESSER GENERAL PUBLIC LICENSE" in notices, "About does not show Qt's licence")
    expect(window.close(), "the window would not close")
