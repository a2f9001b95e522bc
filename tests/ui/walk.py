"""A seeded random walk of what users do, through the real window."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialogButtonBox,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QToolButton,
)
from shiboken6 import isValid

from likeline.analysis.analysis import analyse
from likeline.analysis.residuals import sample_across
from likeline.lessons.course import BUNDLED, bundled
from likeline.storage import disk, examples
from likeline.ui.base.commands import listed
from likeline.ui.controls.inputs import Slider
from likeline.ui.controls.registry import SECTIONS
from likeline.ui.pages.registry import PAGES
from likeline.ui.plots.core.plot import Plot
from likeline.ui.shell import menus
from likeline.ui.widgets.results_table import ResultsTable
from tests.ui.driver import LEFT, RIGHT, SHIFT, mouse

KEYS = [*"MFSBRNAXKZE", "Del", "Esc", "Up", "Left", "Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+L"]
NUMBERS = ("", "0", "1", "2", "-1", "0.5", "3", "7", "40", "1e-3", "1e9", "-2.5", "5%", "1, 2", "abc", "2:8")
# {c} is a column and {p} a parameter.
FORMULAS = (
    *(
        "{c}",
        "{c}^2",
        "2*{c}",
        "log({c})",
        "{c}/{d}",
        "new = {c} - 1",
        "q = 1/{p}",
        "z = {p}^2",
        "w = log({p})",
    ),
    *("a*x+b", "a*exp(-x/tau)+c", "A*sin(k*x)", "a*x^b", "a/(x-b)", "a*", "<b>", r"\tau_1"),
)
# These end the walk's window, start another program, or ask for a screen.
NOT_PRESSED = re.compile("quit|close$|newWindow|present$", re.IGNORECASE)


class Walk:
    def __init__(self, app, seed, folder):
        self.app, self.rng, self.folder, self.log = app, np.random.default_rng(seed), folder, []
        app.window.files.may_replace = lambda **_: True
        self._canceller = QTimer(app.window, interval=20)
        self._canceller.timeout.connect(self._cancel_prompt)
        self._canceller.start()

    @staticmethod
    def _cancel_prompt():
        """Cancel it, as it could write anywhere, or runs an event loop of its own."""
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QMessageBox | QFileDialog | QInputDialog | QPrintDialog):
            dialog.reject()

    def pick(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))] if options else None

    def shown(self, *kinds):
        surface = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.app.window
        found = (widget for kind in kinds for widget in surface.findChildren(kind))
        return self.pick(widget for widget in found if widget.isVisible() and widget.isEnabled())

    def anywhere(self, plot):
        return QPointF(self.rng.uniform(0, plot.width()), self.rng.uniform(0, plot.height()))

    def a_point(self):
        analysis = self.app.editor.analysis
        if not len(analysis.points.data):
            return self.anywhere(self.app.plot)
        index = self.rng.integers(len(analysis.points.data))
        return self.app.pixel(sample_across(analysis)[index], analysis.points.data.y[index])

    def click(self):
        self.app.click(self.anywhere(self.app.plot))

    def drag_point(self):
        self.app.drag(self.a_point(), self.anywhere(self.app.plot), steps=2)

    def remove(self):
        self.app.click(self.a_point(), button=RIGHT)

    def hover(self):
        self.app.hover(self.a_point())

    def select(self):
        self.app.drag(self.anywhere(self.app.plot), self.anywhere(self.app.plot), steps=1, modifiers=SHIFT)

    def zoom(self):
        self.app.wheel(self.anywhere(self.app.plot), int(self.rng.integers(-6, 7)))

    def drag_on_a_plot(self):
        if plot := self.shown(Plot):
            self.app.drag(self.anywhere(plot), self.anywhere(plot), plot, steps=2)

    def key(self):
        self.app.plot.setFocus()
        self.log.append(key := self.pick(KEYS))
        self.app.keys(key)

    def double_click(self):
        at = self.anywhere(self.app.plot)
        mouse(self.app.plot, QEvent.Type.MouseButtonDblClick, at)
        self.app.release(at)

    def choose(self):
        choice = self.shown(QComboBox)
        if choice and (text := choice.itemText(int(self.rng.integers(max(choice.count(), 1))))):
            self.log.append(f"{choice.accessibleName()}: {text}")
            self.app.choose(choice, text)

    def some_text(self):
        document, fit = self.app.editor.document, self.app.fit
        c, d = ("{" + self.pick(document.table.columns).name + "}" for _ in range(2))
        text = self.pick(NUMBERS if self.rng.uniform() < 0.6 else FORMULAS)
        return text.format(c=c, d=d, p=self.pick(fit.names if fit else ()) or "slope")

    def type_in(self, box):
        self.log.append(f"{box.accessibleName()} ← {(text := self.some_text())}")
        box.setFocus()
        box.selectAll()
        QTest.keyClick(box, Qt.Key.Key_Delete)
        for letter in text:
            QTest.sendKeyEvent(QTest.KeyAction.Click, box, Qt.Key.Key_unknown, letter, Qt.KeyboardModifier(0))
        QTest.keyClick(box, Qt.Key.Key_Return)
        self.app.settle()

    def type(self):
        if (box := self.shown(QLineEdit, QPlainTextEdit)) and not box.isReadOnly():
            self.type_in(box)

    def cell(self):
        if view := self.shown(QAbstractItemView):
            at = QPoint(*(int(self.rng.uniform() * side) for side in view.viewport().size().toTuple()))
            QTest.mouseClick(view.viewport(), LEFT, pos=at)
            QTest.mouseDClick(view.viewport(), LEFT, pos=at)
            self.app.settle()
            if isinstance(box := QApplication.focusWidget(), QLineEdit):
                self.type_in(box)

    def command(self):
        names = (one.name for one in listed(menus.table(self.app.window)) if not NOT_PRESSED.search(one.name))
        self.log.append(name := self.pick(names))
        if self.app.window.commands[name].isEnabled():
            self.app.window.commands[name].trigger()
            self.app.settle()

    def unfold(self):
        self.app.window.sidebar.unfold(self.pick(SECTIONS).name)
        self.app.settle()

    def slide(self):
        if slider := self.shown(Slider):
            self.log.append(slider.name)
            self.app.slide(slider, self.rng.uniform())

    def push(self):
        button = self.shown(QAbstractButton)
        opens_menu = isinstance(button, QToolButton) and button.menu() is not None
        if button and not opens_menu and not re.search(r"\d,\d{3}|^Present$", button.text()):
            self.log.append(button.text() or button.accessibleName())
            self.app.push_button(button)

    def finish_dialogs(self):
        """Try a few things in whatever has opened, then accept it if it can be, and else close it."""
        for _ in range(4):
            self._cancel_prompt()
            surface = QApplication.activePopupWidget() or QApplication.activeModalWidget()
            if surface is None:
                break
            for action in (self.type, self.choose, self.type, self.cell, self.type):
                self._cancel_prompt()
                if isValid(surface) and surface.isVisible() and self.rng.uniform() < 0.7:
                    action()
            for box in surface.findChildren(QDialogButtonBox) if isValid(surface) else ():
                for button in box.buttons():
                    if box.buttonRole(button) == box.ButtonRole.AcceptRole and button.isVisible():
                        self.app.push_button(button)
                        break
                break
            if isValid(surface):
                surface.close()
            self.app.settle()
        for other in QApplication.topLevelWidgets():
            if other is not self.app.window and other.isVisible():
                other.close()
        self.app.window.activateWindow()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.app.settle()

    def tab(self):
        self.log.append(name := self.pick(PAGES).name)
        self.app.panel(name)

    def example(self):
        self.log.append(name := self.pick(name for name in examples.MENU if name))
        self.app.menu("Examples", examples.example(name).title)

    def lesson(self):
        if self.app.editor.in_lesson:
            self.app.keys(self.pick(["PgDown", "PgDown", "PgUp"]))
        elif self.rng.uniform() < 0.3:
            self.log.append(name := self.pick(BUNDLED))
            self.app.window.lessons.play(bundled(name))
            self.app.settle()

    def save_and_reopen(self):
        path = self.folder / "walk.likeline"
        disk.save(self.app.editor.document, path)
        self.app.window.files.open_path(path)
        self.app.settle()

    def run(self, steps):
        actions = [self.click, self.remove, self.hover, self.select, self.zoom, self.double_click, self.cell]
        actions += [self.example, self.example, self.lesson, self.save_and_reopen]
        actions += 2 * [self.drag_point, self.drag_on_a_plot, self.slide, self.command, self.unfold]
        actions += 3 * [self.key, self.tab] + 5 * [self.choose, self.type, self.push]
        for _ in range(steps):
            action = self.pick(actions)
            self.log.append(action.__name__)
            try:
                action()
                self.finish_dialogs()
            except Exception as error:
                error.add_note(f"after {self.log[-12:]}")
                raise
            assert QApplication.activeModalWidget() is None, self.log[-12:]
            assert not re.search(r"\b(nan|inf)\b", self.app.text()), self.log[-12:]
        self.check()

    def check(self):
        """What is shown is what a fresh start gives."""
        app = self.app
        app.plot.setFocus()
        app.keys("F", "F")  # stops anything that is playing
        shown, fresh = app.editor.analysis, analyse(app.editor.document)
        assert shown.failure == fresh.failure, self.log[-12:]
        if fresh.fit:
            assert list(shown.fit.parameters) == list(fresh.fit.parameters) and not shown.provisional, (
                self.log[-12:]
            )
            assert shown.fit.log_likelihood == fresh.fit.log_likelihood
        if fresh.my_score:
            assert shown.my_score.sse == pytest.approx(fresh.my_score.sse, nan_ok=True)
        assert all(
            plot.analysis is shown
            for plot in app.window.findChildren(Plot)
            if plot.isVisible() and plot.analysis
        )

    def check_against(self, launch):
        """The Results page says what it says in a new window on the document, saved and opened again."""
        self.app.editor.end_lesson()
        disk.save(self.app.editor.document, path := self.folder / "end.likeline")

        def results(app):
            app.panel("results")
            tables = app.window.findChildren(ResultsTable)
            return sorted(table.texts() for table in tables if table.isVisible())

        walked = results(self.app)
        assert walked == results(launch(disk.load(path))), self.log[-12:]
