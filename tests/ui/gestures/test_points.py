from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from likeline.storage import examples
from tests.ui.driver import RIGHT, SHIFT, points


def xy(app):
    sample = app.editor.analysis.points.data
    return sample.x[0], sample.y


def test_both_fits_and_their_figures_are_printed(app):
    least_squares, likelihood = app.text("leastSquaresCard"), app.text("likelihoodCard")
    assert "y = 2.200 + 0.6000x" in least_squares and "y = 2.200 + 0.6000x" in likelihood
    assert {"2.400", "0.4800", "0.8944", "0.6000"} <= set(least_squares.split("\n"))
    assert {"−5.260", "0.6928"} <= set(likelihood.split("\n"))
    assert "0.60 ± 0.28" in app.text("estimatesCard")
    assert "Same line" in app.text()


def test_coinciding_fits_both_stay_visible_on_the_true_line(app):
    style, along = app.editor.style, np.linspace(1.2, 1.8, 12)
    for colour in (style.least_squares, style.likelihood):
        assert any(app.drawn_near(colour, app.pixel(x, 2.2 + 0.6 * x), radius=1) for x in along)


def test_a_click_adds_a_point_where_it_lands(app):
    app.click(app.pixel(2.5, 3))
    x, y = xy(app)
    assert (x[-1], y[-1]) == pytest.approx((2.5, 3), abs=0.02)
    assert app.fit.parameters == pytest.approx(np.polyfit(x, y, 1)[::-1])
    assert app.drawn_near(app.editor.style.data, app.pixel(2.5, 3), radius=1)


def test_every_frame_of_a_drag_refits_both_routes_while_the_axes_hold_still(app):
    panes = [app.plot.pane, app.window.residual_plot.pane, *app.window.tabs.panels["curves"].curves.panes]
    spans = [pane.spans for pane in panes]
    app.press(app.pixel(5, 5))
    for y in (4.5, 3.5, 2.5, 9.0):
        app.move(app.pixel(5, y))
        expected = np.polyfit(*xy(app), 1)[::-1]
        assert xy(app)[1][-1] == pytest.approx(y, abs=0.02)
        assert app.fit.least_squares.parameters == pytest.approx(expected)
        assert app.fit.maximum_likelihood.parameters == pytest.approx(expected)
        assert f"{abs(expected[1]):#.4g}x" in app.text("likelihoodCard")
        assert [pane.spans for pane in panes] == spans
    app.release(app.pixel(5, 9))
    assert app.plot.pane.spans[1][1] > 9


def test_a_drag_is_one_undo_step(app):
    app.drag(app.pixel(3, 5), app.pixel(3.5, 2), steps=10)
    moved = app.fit.parameters
    app.keys("Ctrl+Z")
    assert app.fit.parameters == pytest.approx([2.2, 0.6]) and not app.editor.undo_stack.canUndo()
    app.keys("Ctrl+Shift+Z")
    assert app.fit.parameters == pytest.approx(moved)


def test_escape_abandons_a_drag(app):
    app.press(app.pixel(3, 5))
    app.move(app.pixel(3, 2))
    app.keys("Esc")
    app.move(app.pixel(3, 3))
    app.release(app.pixel(3, 3))
    assert app.fit.parameters == pytest.approx([2.2, 0.6]) and not app.editor.undo_stack.canUndo()


def test_right_click_and_delete_remove(app):
    app.click(app.pixel(1, 2), button=RIGHT)
    app.click(app.pixel(5, 5))
    app.keys("Del")
    assert list(xy(app)[0]) == [2, 3, 4]


def test_a_box_selects_and_excluded_points_are_hollow(app):
    app.drag(app.pixel(3.5, 3.5), app.pixel(5.3, 5.3), modifiers=SHIFT)
    app.keys("X", "Esc")
    assert app.fit.parameters == pytest.approx([2 / 3, 1.5])
    style = app.editor.style
    assert app.drawn_near(style.paper, app.pixel(4, 4), radius=0) and app.drawn_near(
        style.muted, app.pixel(4, 4), radius=6
    )
    assert "2 left out" in app.text()
    app.click(app.pixel(4, 4))
    app.keys("X")
    assert app.fit.n == 4


def test_zoom_pan_and_fit_move_both_x_axes_and_are_no_undo_steps(app):
    whole, at = app.plot.pane.spans, app.pixel(2, 4.5)
    app.wheel(at, 3)
    assert np.ptp(app.plot.pane.spans[0]) < 0.7 * np.ptp(whole[0])
    assert (app.pixel(2, 4.5) - at).manhattanLength() < 0.01
    app.drag(at, at + QPointF(50, 20))
    assert (app.pixel(2, 4.5) - at - QPointF(50, 20)).manhattanLength() < 0.01
    assert app.window.residual_plot.pane.x == app.plot.pane.x
    app.keys("Z")
    assert app.plot.pane.spans == whole and not app.editor.undo_stack.canUndo() and app.fit.n == 5


def test_measurements_change_only_with_the_switch_on_and_are_then_marked(launch):
    document = points([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
    app = launch(replace(document, table=replace(document.table, measured=True)))
    app.click(app.pixel(2.5, 3))
    app.drag(app.pixel(3, 5), app.pixel(3, 2))
    app.click(app.pixel(1, 2), button=RIGHT)
    assert not app.editor.undo_stack.canUndo() and "Edit points" in app.text()
    app.push("Edit points")
    assert app.window.findChild(QAction, "editPoints").isChecked()
    app.drag(app.pixel(3, 5), app.pixel(3, 2.5))
    assert app.drawn_near(app.editor.style.warning, app.pixel(3, 2.5), radius=1)
    assert "1 row moved or added by hand" in app.text()


def test_squares_are_square_on_screen_at_any_zoom(launch):
    app = launch(points([0, 10, 20], [0, 3, 0]))
    app.keys("B")
    app.wheel(QPointF(app.plot.pane.rect.center().x(), app.plot.pane.rect.bottom() + 10), -2)
    style = app.editor.style
    filled = app.drawn(style.tint(style.least_squares, 0.2), tolerance=9)[: round(app.pixel(10, 1).y()) - 3]
    side = app.pixel(10, 1).y() - app.pixel(10, 3).y()
    rows, columns = np.nonzero(filled[round(app.plot.pane.rect.top()) :])
    assert np.ptp(columns) == pytest.approx(side, abs=4) and np.ptp(rows) == pytest.approx(side, abs=7)


def test_a_hovered_point_lights_up_in_every_view(app):
    curves = app.window.tabs.panels["curves"]
    plots = [app.plot, app.window.residual_plot, curves.curves, curves.relation]

    def glowing():
        style = app.editor.style
        return [app.drawn(style.tint(style.glow, 0.87), plot, 28).sum() > 15 for plot in plots]

    assert not any(glowing())
    app.hover(app.pixel(3, 5))
    assert all(glowing())
    app.hover(app.pixel(1, -0.8, app.window.residual_plot.pane), app.window.residual_plot)
    assert app.editor.selection.hovered == 0


def test_the_story_of_a_point_has_its_own_numbers(app):
    from likeline.ui.plots.core import markers
    from likeline.ui.plots.data import hover_card

    app.hover(app.pixel(3, 5))
    analysis, selection = app.editor.analysis, app.editor.selection
    lines = hover_card.lines(
        analysis,
        markers.hovered_point(analysis, selection),
        markers.hovered_terms(analysis, selection),
        app.editor.style,
    )
    density = np.exp(-1 / 0.96) / np.sqrt(2 * np.pi * 0.48)
    assert [value for _, value, _ in lines] == ["1.00", "1.00", f"{density:.3f}", f"−{-np.log(density):.2f}"]


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (points([], []), "2 more"),
        (points([1], [2]), "1 more"),
        (points([2, 2, 2], [1, 3, 5]), "same|equal"),
        (points([1, 2, 3], [3, 6, 9]), "exact"),
        (points([1, 2, 3], [7, 7, 7]), "R²"),
        (points([1, 2, 3], [1, 3, 2], errors=[1, 0, 1]), "row 2"),
        (points([1, 2, 3, 4], [0, 0, 1, 1], noise="bernoulli"), "separat"),
        (points([1, 2, 3], [1, -1, 2], noise="poisson"), "count"),
        (points([1, 2, 3, 4], [0, 1, 1, 0], noise="laplace"), "unique"),
    ],
)
def test_degenerate_data_gets_a_sentence_in_every_tab(launch, document, words):
    import re

    from likeline.ui.pages.registry import PAGES

    app = launch(document)
    assert re.search(words, app.text("readouts"))
    app.keys("M")
    for tab in PAGES:
        app.panel(tab.name)
        assert not re.search(r"\b(nan|inf)\b", app.text())


def test_a_drag_passes_through_a_degenerate_state(launch):
    app = launch(points([2, 2, 4], [1, 3, 2]))
    app.press(app.pixel(4, 2))
    app.move(app.pixel(2, 2))
    assert app.fit is None and "y =" not in app.text("readouts")
    app.move(app.pixel(3, 2.5))
    assert app.fit.parameters[1] == pytest.approx(0.5, abs=0.02)


def test_clear_then_click_builds_a_new_plot(app):
    app.push("Clear")
    for x, y in ((2, 2), (5, 6), (8, 7)):
        app.click(app.pixel(x, y))
    assert app.fit.parameters == pytest.approx([5 / 6, 5 / 6], abs=0.03)


def test_every_example_opens_with_a_fit_and_its_source(launch):
    app = launch()
    for example in (examples.example(name) for name in examples.MENU if name):
        app.menu("Examples", example.title)
        assert app.fit.n == sum(not isinstance(x, str) for x in next(iter(example.columns.values())))
        assert example.source in app.window.statusBar().credit.toolTip()


def test_made_up_data_repeats_with_its_seed_and_shows_the_true_line(launch):
    from likeline.ui.shell.make_up import GeneratorDialog

    app = launch()
    app.menu("Examples", "Make up")
    dialog = app.window.findChild(GeneratorDialog)
    dialog.boxes["n"].selectAll()
    QTest.keyClicks(dialog.boxes["n"], "4000")
    app.push("OK", dialog)
    assert app.fit.parameters == pytest.approx([2, 0.5], abs=0.1) and app.fit.scale == pytest.approx(
        1, abs=0.05
    )
    assert list(xy(app)[1]) == list(examples.generated(examples.Recipe(n=4000)).table.columns[1].base)
    assert all(app.drawn_near(app.editor.style.foreground, app.pixel(x, 2 + 0.5 * x)) for x in (2, 5, 8))


def test_an_unexpected_exception_is_logged_and_shown_and_the_points_survive(app, monkeypatch, tmp_path):
    import sys

    from likeline.document import edits
    from likeline.ui.shell import error_log

    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    error_log.report_to(app.window)
    monkeypatch.setattr(edits, "clear", lambda document: 1 / 0)
    app.push("Clear")
    assert "ZeroDivisionError" in app.text("banner") and app.fit.n == 5
    assert "ZeroDivisionError" in (tmp_path / "home" / "likeline.log").read_text()


def test_an_exception_while_painting_is_reported_and_the_window_lives_on(app, monkeypatch, qtbot):
    from likeline.ui.plots.core.painter import PlotPainter

    with monkeypatch.context() as patch, qtbot.capture_exceptions() as caught:
        patch.setattr(PlotPainter, "write_labels", lambda painter: 1 / 0)
        app.window.resize(1200, 700)
        app.settle()
    assert {kind for kind, _, _ in caught} == {ZeroDivisionError}
    assert app.drawn_near(app.editor.style.data, app.pixel(3, 5))
