import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.ui.driver import points

X, Y = np.arange(1, 6), np.array([2, 4, 5, 4, 5])


def mine(app):
    return app.editor.analysis.my_line.parameters


def curves(app):
    return app.window.tabs.panels["curves"]


def test_my_line_starts_flat_with_its_scores_beside_the_best(app):
    app.type(app.control("scale").slider.box, "1")
    app.push("My line")
    card = app.text("myLineCard")
    assert "6.000" in card and "best 2.400" in card and "−7.595" in card and "best −5.795" in card


def test_a_handle_turns_my_line_about_the_other(app):
    app.keys("M")
    left, right = app.plot.handle_places()
    app.drag(app.pixel(right, 4), app.pixel(right, 5.5))
    intercept, slope = mine(app)
    assert (intercept + slope * left, intercept + slope * right) == pytest.approx((4, 5.5))
    assert f"{((Y - intercept - slope * X) ** 2).sum():#.4g}" in app.text("myLineCard")
    assert app.drawn_near(app.editor.style.mine, app.pixel(2.6, intercept + slope * 2.6), radius=1)
    assert curves(app).curves.likelihood.cursor[0] == pytest.approx(slope)


def test_dragging_its_body_slides_my_line(app):
    app.keys("M")
    app.drag(app.pixel(3, 4), app.pixel(3, 3))
    assert mine(app) == pytest.approx([3, 0], abs=1e-9)


def test_arrow_keys_raise_and_tilt_it_as_one_undo_step(app):
    app.keys("M", "Up", "Up")
    assert mine(app)[0] > 4 and mine(app)[1] == pytest.approx(0, abs=1e-12)
    app.keys("Right")
    assert mine(app)[1] > 0
    app.keys("Ctrl+Z")
    assert mine(app) == pytest.approx([4, 0], abs=1e-12)


def test_the_valley_sits_over_the_peak(app):
    plot, style = curves(app).curves, app.editor.style
    valley, peak = app.pixel(0.6, 2.4, plot.sse_pane), app.pixel(0.6, -5.2598, plot.likelihood_pane)
    assert valley.x() == peak.x()
    assert app.drawn_near(style.least_squares, valley, plot, 1) and app.drawn_near(
        style.likelihood, peak, plot, 1
    )
    assert plot.sse.heights == pytest.approx(2.4 + 10 * (plot.sse.values - 0.6) ** 2)


def test_the_cursor_moves_my_line_with_the_intercept_refitted_or_held(app):
    panel = curves(app)
    pane = panel.curves.likelihood_pane
    assert "intercept refitted" in panel.others.currentText()
    app.drag(app.pixel(0.6, -6, pane), app.pixel(1.0, -6, pane), panel.curves)
    assert mine(app) == pytest.approx([1, 1])
    app.choose(panel.others, "intercept held")
    app.click(app.pixel(0.8, -6, pane), panel.curves)
    assert mine(app) == pytest.approx([1, 0.8])
    assert panel.curves.sse.best[0] == pytest.approx((X @ (Y - 1)) / (X @ X))


def test_tried_lines_leave_a_trail_on_the_exact_relation(app):
    app.keys("M")
    right = app.plot.handle_places()[1]
    app.drag(app.pixel(right, 4), app.pixel(right, 5.5), steps=8)
    tried, plot = app.editor.analysis.trail_scores, curves(app).relation
    assert len(tried.sse) == 8
    assert tried.log_likelihood == pytest.approx(-2.5 * (np.log(2 * np.pi * tried.sse / 5) + 1))
    assert app.drawn_near(
        app.editor.style.muted, app.pixel(7, -2.5 * (np.log(2 * np.pi * 7 / 5) + 1), plot.pane), plot, 1
    )


def test_fixing_sigma_changes_the_bells_and_l_but_not_the_line(app):
    slider, before = app.control("scale").slider, app.picture()
    for sigma, level in (("0.5", "−5.929"), ("2", "−8.360")):
        app.type(slider.box, sigma)
        assert level in app.text("likelihoodCard") and "y = 2.200 + 0.6000x" in app.text("likelihoodCard")
    assert (app.picture() != before).any()
    steps = app.editor.undo_stack.count()
    app.slide(slider, 0.3)
    assert app.fit.scale < 0.5 and app.editor.undo_stack.count() == steps + 1
    app.push("estimate", app.control("scale"))
    assert "−5.260" in app.text("likelihoodCard")


def test_l_over_sigma_peaks_at_sigma_hat_and_its_cursor_fixes_sigma(app):
    panel = curves(app)
    app.choose(panel.over, "noise scale")
    pane = panel.curves.likelihood_pane
    assert panel.curves.likelihood.best[0] == pytest.approx(0.48**0.5)
    s = QPointF(pane.x.pixel(0.8**0.5), pane.rect.center().y() + 20)
    assert app.drawn_near(app.editor.style.least_squares, s, panel.curves, 3)
    app.click(app.pixel(1, -7, pane), panel.curves)
    assert app.editor.document.model.scale == 1 and "−5.795" in app.text("likelihoodCard")


def test_a_hidden_best_fit_shows_nowhere_and_is_revealed_from_my_line(app):
    from likeline.ui.pages.registry import PAGES

    app.keys("F")
    assert not app.drawn(app.editor.style.least_squares).any()
    assert not app.drawn(app.editor.style.least_squares, curves(app).curves, 8).any()
    for tab in PAGES:
        app.panel(tab.name)
        assert not any(secret in app.text() for secret in ("0.60", "2.400", "5.260")), tab.name
    app.keys("F")
    assert app.plot.reveal.share < 0.9 and app.plot.reveal.origin.parameters == pytest.approx(
        [4, 0], abs=1e-9
    )
    app.wait_until(lambda: app.plot.reveal is None)
    assert "y = 2.200 + 0.6000x" in app.text()


def test_my_line_keeps_its_place_when_the_points_change(launch):
    app = launch(points(1.7e12 + X, Y))
    app.keys("M", "Right", "Right")
    before = app.editor.analysis.my_line((1.7e12 + X,))
    app.click(app.pixel(1.7e12 + 5, 5))
    app.keys("Del")
    assert app.editor.analysis.my_line((1.7e12 + X,)) == pytest.approx(before, rel=1e-9)


def test_the_derivation_has_the_datas_numbers_and_highlights_its_subject(app):
    panel = app.panel("derivation")
    text = app.text(panel)
    assert (
        "independent Gaussian noise" in text
        and "SSE = 2.400, σ = 0.6928" in text
        and "2.400 / 5 = 0.4800" in text
    )
    assert dict(panel.matrices.cells)["XᵀX"] == [["5.000", "15.00"], ["15.00", "55.00"]]
    assert dict(panel.matrices.cells)["Xᵀy"] == [["20.00"], ["66.00"]]
    assert all(app.drawn(app.editor.style.foreground, card.formula, 60).any() for card in panel.cards)
    squares = app.editor.style.tint(app.editor.style.least_squares, 0.42)
    app.keys("PgDown")
    assert app.drawn(squares, tolerance=3).sum() < 300
    app.keys("PgDown", "PgDown", "PgDown")
    assert app.drawn(squares, tolerance=3).sum() > 5000
    app.hover(app.pixel(3, 5))
    assert "row 3: 5.000 − 4.000 = 1.00" in app.text(panel)
