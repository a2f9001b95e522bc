"""Where things are, and how they are reached."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from likeline.document import edits
from likeline.document.document import Viewport
from likeline.storage import examples
from likeline.ui.pages.registry import PAGES
from likeline.ui.shell.manual import Manual, anchor_of, pages
from tests.ui.driver import points


def test_the_stable_names_are_there(app):
    for name in ("dataPlot", "residualPlot", "curvesPlot", "likelihoodVsSsePlot", "scaleSlider"):
        assert app.window.findChild(QWidget, name).isVisible()
    names = [action.objectName() for action in app.window.findChildren(QAction)]
    assert "editPoints" in names and sum(name.startswith("showPage") for name in names) == len(PAGES)


def test_the_data_plot_is_the_largest_and_never_moves_on_a_small_screen(launch):
    app = launch(size=(1024, 700))
    assert app.window.size().toTuple() == (1024, 700)
    place = app.plot.mapTo(app.window, QPoint()), app.plot.size()
    assert app.plot.width() > max(app.window.tabs.width(), app.window.sidebar.width())
    for page in PAGES:
        app.panel(page.name)
        assert (app.plot.mapTo(app.window, QPoint()), app.plot.size()) == place, page.name


@pytest.mark.parametrize(
    ("saved", "page"),
    [("uncertainty", "results"), ("variables", "variables"), ("noise", "noise"), ("?", "curves")],
)
def test_a_saved_tab_name_opens_its_page(launch, saved, page):
    app = launch(replace(examples.example("study").document(), viewport=Viewport(panel=saved)))
    assert app.window.tabs.current.name == page and app.window.tabs.panels[page].isVisible()
    assert app.window.sidebar.sections["data"].unfolded.isVisible() == (saved == "variables")


def test_a_folded_section_says_what_is_set_inside(launch):
    app = launch(edits.set_model(examples.example("pendulum").document(), held=(("intercept", 0.0),)))
    sections = app.window.sidebar.sections
    assert "Error (s)" in sections["data"].summary.text() and "square" in sections["data"].summary.text()
    assert sections["curve"].summary.text() == "intercept held at 0"
    app.push_button(sections["curve"].heading)
    assert not sections["curve"].summary.isVisible()
    assert list(app.control("parameters").cells) == ["intercept", "slope"]


def test_tab_reaches_a_row_that_was_built_late_in_its_place(app):
    app.control("errors")
    app.control("columns").y_choice.setFocus()
    app.keys("Tab")
    assert app.window.sidebar.sections["data"].unfolded.isAncestorOf(QApplication.focusWidget())


def test_undo_works_straight_after_typing_and_typed_zeros_stay(app):
    box = app.control("scale").slider.box
    app.type(box, "0.200")
    assert box.text() == "0.200" and app.editor.document.model.scale == 0.2
    app.keys("Ctrl+Z")
    assert box.hasFocus() and app.editor.document.model.scale is None
    app.choose(app.control("curve").choice, "Type a formula")
    app.type(app.control("curve").formula.text, "a*x^b")
    app.keys("Ctrl+Z")
    assert app.control("curve").formula.text.text() == app.editor.document.model.curve.spec == "a + b*x"


def test_a_long_formula_is_shown_whole(launch):
    app = launch(points(range(1, 30), range(29, 0, -1), curve="a + b*x"))
    box = app.control("curve").formula.text
    short = box.height()
    box.setPlainText("height1*exp(-(x-centre1)^2/width1^2) + height2*exp(-(x-centre2)^2/width2^2) + base")
    app.settle()
    assert box.height() > 2 * short and box.verticalScrollBar().maximum() == 0


def test_a_results_table_copies_its_selection_under_its_headings(launch):
    app = launch(points([1, 2, 3, 4, 5], [-2, -4, -5, -4, -5]))
    table = app.block("correlations").table
    table.setFocus()
    app.keys("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text() == "\tintercept\nslope\t-0.905\n"
    assert not len(app.editor.selection.selected)
    app.plot.setFocus()
    app.keys("N", "Ctrl+C")
    assert QApplication.clipboard().text().splitlines()[1].startswith("1\t-2\t")


def test_each_pages_help_opens_at_its_own_section(app):
    for page in PAGES:
        name, _, anchor = page.manual.partition("#")
        headings = [
            anchor_of(line.lstrip("# ")) for line in pages()[name].splitlines() if line.startswith("#")
        ]
        assert anchor in headings, page.name
    app.panel("compare")
    app.push_button(app.window.tabs.help)
    manual = app.window.findChild(Manual)
    assert manual.text.textCursor().block().text() == "Compare" and manual.text.cursorRect().top() < 60
    app.window.commands["glossary"].trigger()
    assert "Reduced χ²" in manual.text.toPlainText()


def test_the_opening_example_shows_only_each_score_and_other_data_its_estimates(launch):
    app = launch(examples.example("study").document())
    app.drag(app.pixel(8.2, 73), app.pixel(8.2, 60))
    shown = app.text("readouts")
    assert "SSE" in shown and "Log-likelihood" in shown and "Same line" in shown
    assert "±" not in shown and "R²" not in shown
    shown = launch(points([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])).text("readouts")
    assert "0.60 ± 0.28" in shown and "R²" in shown


def test_the_maps_axes_hold_still_as_sigma_moves(launch):
    app = launch(examples.example("study").document())
    plot = app.panel("map").findChild(QWidget, "mapPlot")
    before, widths = plot.pane.target, []
    for sigma in ("1", "3", "7"):
        app.type(app.control("scale").slider.box, sigma)
        assert plot.pane.target == before
        slopes = plot.likelihood_contours[0][:, 0]
        widths.append(np.nanmax(slopes) - np.nanmin(slopes))
    assert np.divide(widths, widths[0]) == pytest.approx([1, 3, 7], rel=0.05)


@pytest.mark.parametrize("name", ["co2", "stack-loss", "decay-counts"])
def test_every_column_of_the_estimates_shows_in_a_small_window(launch, name):
    app = launch(examples.example(name).document())
    app.window.resize(1024, 768)
    table = app.block("estimates").table
    assert table.horizontalHeader().length() <= table.viewport().width()


def test_under_pins_in_a_small_window_the_degree_plots_do_not_overlap(launch):
    app = launch(edits.set_model(examples.example("study").document(), curve="poly:2"))
    app.window.resize(1024, 600)
    panel = app.panel("compare")
    app.push("Pin this fit")
    upper, _, lower, _ = (plot.geometry() for plot in panel.plots)
    assert upper.bottom() < lower.top()
