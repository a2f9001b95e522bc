"""Uses the window as a person does: through mouse and key events, reading what is drawn and printed."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QImage, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QStyle, QStyleOptionSlider, QWidget

from likeline.document.document import Display, Document, Variables
from likeline.document.table import DataTable
from likeline.storage.records import Setup
from likeline.ui.base.workers import Worker
from likeline.ui.pages.registry import page_named
from likeline.ui.plots.core.plot import Plot
from likeline.ui.shell.present_mode import FullScreen
from likeline.ui.shell.window import Window

LEFT, RIGHT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton, Qt.MouseButton.NoButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier


def points(x, y, errors=None, display=None, **setup):
    columns = {"x": x, "y": y} | ({} if errors is None else {"error": errors})
    variables = Variables(errors=None if errors is None else 2)
    return Document(DataTable.from_values(columns), variables, Setup(**setup).model(), display or Display())


def mouse(widget, kind, at, button=LEFT, held=LEFT, modifiers=PLAIN):
    target = widget.viewport() if isinstance(widget, Plot) else widget
    at = QPointF(at)
    QApplication.sendEvent(target, QMouseEvent(kind, at, target.mapToGlobal(at), button, held, modifiers))


class Driver:
    def __init__(self, document=None, size=(1280, 720)):
        self.window = Window(document)
        self.editor, self.plot = self.window.editor, self.window.data_plot
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*size)
        self.window.show()
        self.window.activateWindow()
        QTest.qWaitForWindowExposed(self.window)
        self.settle()

    def discard(self):
        """Close without being asked about unsaved work."""
        self.window.files.may_close = self.window.lessons.may_close = lambda: True
        self.window.close()
        self.window.deleteLater()

    @property
    def fit(self):
        return self.editor.analysis.fit

    def wait_until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            QApplication.processEvents()
            time.sleep(0.001)

    def settle(self):
        """Wait for the workers, and bring the axes to rest."""
        for _ in range(2):
            QApplication.processEvents()
            self.wait_until(
                lambda: not self.editor.busy and not any(w.busy for w in self.window.findChildren(Worker))
            )
            for plot in self.window.findChildren(Plot):
                for pane in plot.panes:
                    pane.hold()
        QApplication.processEvents()

    # Input

    def pixel(self, x, y, pane=None):
        pane = pane or self.plot.pane
        return QPointF(pane.x.pixel(float(x)), pane.y.pixel(float(y)))

    def hover(self, at, widget=None):
        mouse(widget or self.plot, QEvent.Type.MouseMove, at, NO_BUTTON, NO_BUTTON)
        QApplication.processEvents()

    def press(self, at, widget=None, button=LEFT, modifiers=PLAIN):
        widget = widget or self.plot
        widget.setFocus(Qt.FocusReason.MouseFocusReason)
        mouse(widget, QEvent.Type.MouseButtonPress, at, button, button, modifiers)

    def move(self, at, widget=None):
        mouse(widget or self.plot, QEvent.Type.MouseMove, at, NO_BUTTON, LEFT)
        QApplication.processEvents()

    def release(self, at, widget=None, button=LEFT):
        mouse(widget or self.plot, QEvent.Type.MouseButtonRelease, at, button, NO_BUTTON)
        self.settle()

    def click(self, at, widget=None, button=LEFT, modifiers=PLAIN):
        self.press(at, widget, button, modifiers)
        self.release(at, widget, button)

    def drag(self, start, end, widget=None, steps=4, modifiers=PLAIN):
        start, end = QPointF(start), QPointF(end)
        self.press(start, widget, modifiers=modifiers)
        for step in range(1, steps + 1):
            self.move(start + (end - start) * (step / steps), widget)
        self.release(end, widget)

    def wheel(self, at, notches):
        target = self.plot.viewport()
        turn = QPoint(0, 120 * notches)
        event = QWheelEvent(
            at, target.mapToGlobal(at), QPoint(), turn, NO_BUTTON, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(target, event)
        self.settle()

    def keys(self, *sequences):
        for sequence in sequences:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(sequence))
            self.settle()

    def type(self, box, text):
        box.setFocus()
        box.selectAll()
        QTest.keyClicks(box, text)
        self.keys("Return")

    def push(self, text, within=None):
        """Click the visible button or check box that has this text."""
        buttons = [
            button for button in (within or self.window).findChildren(QAbstractButton) if button.isVisible()
        ]
        (found,) = [
            button
            for button in buttons
            if text in button.text().replace("&", "") or text == button.accessibleName()
        ]
        self.push_button(found)

    def push_button(self, button):
        QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        self.settle()

    def choose(self, combo, text):
        """Open a drop-down list and pick an entry with the keyboard."""
        starting = [place for place in range(combo.count()) if combo.itemText(place).startswith(text)]
        index = min(starting, key=lambda place: len(combo.itemText(place)))
        combo.showPopup()
        QTest.keyClick(combo.view(), Qt.Key.Key_Home)
        for _ in range(index):
            QTest.keyClick(combo.view(), Qt.Key.Key_Down)
        QTest.keyClick(combo.view(), Qt.Key.Key_Return)
        self.window.activateWindow()
        self.settle()

    def slider_place(self, bar, share=None):
        """Where a slider's knob is, or would be at this share of its track."""
        option = QStyleOptionSlider()
        bar.initStyleOption(option)
        if share is not None:
            option.sliderPosition = round(share * bar.maximum())
        control, part = QStyle.ComplexControl.CC_Slider, QStyle.SubControl.SC_SliderHandle
        return bar.style().subControlRect(control, option, part, bar).center()

    def slide(self, slider, share):
        self.drag(self.slider_place(slider.bar), self.slider_place(slider.bar, share), slider.bar)

    def entries(self, title):
        menu = self.window.commands.menus[title]
        menu.aboutToShow.emit()
        return menu.actions()

    def menu(self, title, text):
        """Pick an entry of a menu, or of one of its submenus, by the start of its text."""
        menu = self.window.commands.menus[title]
        menu.popup(self.window.mapToGlobal(QPoint(20, 20)))
        action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(text))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.window.activateWindow()
        self.settle()

    def panel(self, name):
        page = page_named(name)
        self.window.commands[page.command].trigger()
        self.settle()
        return self.window.tabs.panels[page.name]

    def present(self, size=(1280, 720)):
        """Present mode, on a screen of this size."""
        self.keys("F5")
        with QSignalBlocker(self.window.findChild(FullScreen)):
            self.window.showNormal()
            self.window.resize(*size)
            self.settle()

    def control(self, name):
        """A row on the left, unfolding its section if need be."""
        found = self.window.sidebar[name]
        self.settle()
        return found

    def block(self, name):
        """A block of the Results page."""
        return self.panel("results").blocks.rows[name]

    # Output

    def text(self, within=None):
        """Every visible label, one a line."""
        widget = self.window.findChild(QWidget, within) if isinstance(within, str) else within or self.window
        return "\n".join(label.text() for label in widget.findChildren(QLabel) if label.isVisible())

    def picture(self, widget=None):
        image = (widget or self.plot).grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def drawn(self, colour, widget=None, tolerance=24):
        """Which pixels have this colour."""
        return np.abs(self.picture(widget) - QColor(colour).getRgb()[:3]).max(axis=2) <= tolerance

    def drawn_near(self, colour, at, widget=None, radius=4):
        x, y = round(at.x()), round(at.y())
        return self.drawn(colour, widget)[
            max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1
        ].any()
