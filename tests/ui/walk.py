"""A seeded random walk of what users do, through the real window."""

import re

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QCheckBox, QPushButton

from likeline.analysis.analysis import analyse
from likeline.analysis.residuals import sample_across
from likeline.storage import disk, examples
from likeline.ui.controls.inputs import ComboBox, Slider
from likeline.ui.pages.registry import PAGES
from likeline.ui.plots.core.plot import Plot
from tests.ui.driver import RIGHT, SHIFT

KEYS = [
    "M",
    "F",
    "S",
    "B",
    "R",
    "N",
    "A",
    "X",
    "K",
    "Z",
    "E",
    "Del",
    "Esc",
    "Up",
    "Left",
    "Ctrl+Z",
    "Ctrl+Z",
    "Ctrl+Shift+Z",
    "Ctrl+L",
]


class Walk:
    def __init__(self, app, seed, folder):
        self.app, self.rng, self.folder, self.log = app, np.random.default_rng(seed), folder, []
        app.window.files.may_replace = lambda **_: True

    def pick(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))] if options else None

    def shown(self, kind):
        return self.pick(w for w in self.app.window.findChildren(kind) if w.isVisible() and w.isEnabled())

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

    def choose(self):
        if (choice := self.shown(ComboBox)) and choice.count():
            self.log.append(text := choice.itemText(int(self.rng.integers(choice.count()))))
            self.app.choose(choice, text)

    def slide(self):
        if slider := self.shown(Slider):
            self.log.append(slider.name)
            self.app.slide(slider, self.rng.uniform())

    def push(self):
        button = self.shown(QCheckBox if self.rng.uniform() < 0.5 else QPushButton)
        if button and "…" not in button.text() and not re.search(r"\d,\d{3}", button.text()):
            self.log.append(button.text())
            self.app.push_button(button)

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
            entries = [
                action.text() for action in self.app.entries("Lessons") if re.match(r"&?\d", action.text())
            ]
            self.app.menu("Lessons", self.pick(entries).replace("&", ""))

    def save_and_reopen(self):
        path = self.folder / "walk.likeline"
        disk.save(self.app.editor.document, path)
        self.app.window.files.open_path(path)
        self.app.settle()

    def run(self, steps):
        actions = [
            self.click,
            self.remove,
            self.hover,
            self.select,
            self.zoom,
            self.example,
            self.lesson,
            self.save_and_reopen,
        ]
        actions += 2 * [self.drag_point, self.drag_on_a_plot, self.slide, self.push, self.tab] + 4 * [
            self.key,
            self.choose,
        ]
        for _ in range(steps):
            action = self.pick(actions)
            self.log.append(action.__name__)
            action()
            assert QApplication.activeModalWidget() is None, self.log[-12:]
            assert not re.search(r"\b(nan|inf)\b", self.app.text()), self.log[-12:]
        self.check()

    def check(self):
        """What is shown is what a fresh start gives."""
        app = self.app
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
