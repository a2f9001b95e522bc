"""Using the window with no mouse, with a screen reader, and in front of a class."""

import numpy as np
import pytest
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSlider,
    QTextBrowser,
    QWidget,
)

from likeline.ui.base.commands import listed
from likeline.ui.base.style import CONTRAST
from likeline.ui.pages.registry import PAGES
from likeline.ui.plots.core.plot import Plot
from tests.ui.driver import points


def tab_to(app, widget):
    for _ in range(80):
        if QApplication.focusWidget() is widget:
            return
        app.keys("Tab")
    raise AssertionError(f"Tab never reaches {widget}")


def test_a_whole_fit_by_keyboard(launch):
    app = launch(points([], []))
    app.keys("A", *["Down"] * 6, "A", *["Up"] * 9, "A", "Down", "A", *["Up"] * 7, "A", "Del")
    sample = app.fit.data
    assert len(sample) == 4 and app.fit.parameters == pytest.approx(
        np.polyfit(sample.x[0], sample.y, 1)[::-1]
    )
    app.keys("N", "N", "X", "Esc")
    assert list(app.fit.data.x[0]) == [sample.x[0][0], *sample.x[0][2:]]
    app.keys("M", "Right", "Right")
    assert app.editor.analysis.my_line.parameters[1] > 0
    tab_to(app, app.control("noise").choice)
    app.keys("Down")
    assert app.fit.noise.family == "laplace"
    tab_to(app, app.window.tabs.panels["curves"].curves)
    slope = app.editor.analysis.my_line.parameters[1]
    app.keys("Right")
    assert app.editor.analysis.my_line.parameters[1] > slope


def test_focus_is_visible_on_a_plot(app):
    corner = slice(1, 4), slice(20, 60)
    assert not app.drawn(app.editor.style.likelihood)[corner].any()
    app.keys("Tab", "Shift+Backtab")
    assert app.drawn(app.editor.style.likelihood)[corner].any()


def test_every_control_has_a_name_and_every_plot_a_current_description(app):
    kinds = QAbstractButton | QComboBox | QSlider | QLineEdit | QAbstractItemView | Plot
    for tab in PAGES:
        app.panel(tab.name)
        for widget in app.window.findChildren(QWidget):
            inner = isinstance(widget, QHeaderView) or widget.objectName().startswith("qt_")
            if widget.isVisible() and isinstance(widget, kinds) and not inner:
                name = widget.accessibleName() or QAccessible.queryAccessibleInterface(widget).text(
                    QAccessible.Text.Name
                )
                assert name, (tab.name, widget)
                assert not isinstance(widget, Plot) or widget.accessibleDescription().strip(), (
                    tab.name,
                    widget,
                )
    assert "5 points" in app.plot.accessibleDescription() and "0.6000" in app.plot.accessibleDescription()
    app.click(app.pixel(2.5, 3))
    assert "6 points" in app.plot.accessibleDescription()


def test_the_shortcut_sheet_lists_every_shortcut_and_none_clash(app):
    app.keys("?")
    sheet = app.window.findChild(QTextBrowser, "shortcuts").toPlainText()
    actions = [app.window.commands[command.name] for command in listed(app.window.table)]
    keys = [key.toString() for action in actions for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) > 30
    assert all(action.shortcut().toString() in sheet for action in actions)


def test_present_mode_is_large_bare_and_reversible(app):
    em = app.editor.style.em
    app.keys("F5")
    assert app.window.isFullScreen() and app.editor.style.em > 1.15 * em
    assert not app.window.sidebar.isVisible() and not app.window.menuBar().isVisible()
    app.keys("PgDown", "PgDown")
    assert app.window.tabs.panels["derivation"].current == 1
    app.keys("Esc")
    assert not app.window.isFullScreen() and app.editor.style.em == em and app.window.sidebar.isVisible()


def test_any_plot_can_be_enlarged(app):
    plot = app.window.tabs.panels["curves"].relation
    tab_to(app, plot)
    app.keys("E")
    assert plot.width() > 900 and plot.height() > 500 and not app.plot.isVisible()
    app.keys("Esc")
    assert plot.height() < 300 and app.plot.isVisible()


def test_theme_and_text_size_are_remembered(launch):
    app = launch()
    app.menu("Theme", "High contrast")
    app.menu("Text size", "Larger")
    again = launch()
    assert again.editor.style == CONTRAST.scaled(1.3)
    assert again.drawn("#000000", tolerance=0).mean() > 0.5


def test_a_column_name_stays_text(launch):
    from likeline.document import edits

    app = launch(edits.rename_column(points([1, 2, 3], [1, 3, 2]), 0, "<img src=x><b>t"))
    assert "<img src=x><b>t" in app.text(app.panel("uncertainty"))
    assert app.plot.pane.labels.x == "<img src=x><b>t"
