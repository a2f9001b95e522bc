"""Other noise, error bars, uncertainty and other curves, through the window."""

import numpy as np
import pytest
import statsmodels.api as sm
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from scipy import optimize, stats

from likeline.reports.statistics import score_text
from likeline.storage import examples
from tests.ui.driver import LEFT, points

OUTLIER = (range(1, 8), [1.1, 1.9, 3.2, 3.9, 5.1, 6, 17])


def test_with_laplace_noise_one_line_follows_an_outlier_and_the_other_does_not(launch):
    app = launch(points(*OUTLIER))
    app.choose(app.control("noise").choice, "Laplace")
    assert "−2.800 + 2.064x" in app.text("leastSquaresCard") and "0.1000 + 1.000x" in app.text(
        "likelihoodCard"
    )
    assert "fits differ" in app.text()
    plot = app.window.tabs.panels["curves"].curves
    assert (plot.sse.best[0], plot.likelihood.best[0]) == pytest.approx((2.0643, 1.0), abs=1e-4)
    app.press(app.pixel(7, 17))
    app.move(app.pixel(7, 12))
    assert app.fit.parameters == pytest.approx([0.1, 1.0]) and app.fit.least_squares.parameters[1] < 1.6
    app.release(app.pixel(7, 12))
    assert "lengths" in app.text(app.panel("derivation"))


def test_a_noise_slider_refits_and_ends_on_a_fresh_fit(launch):
    app = launch(examples.example("engel").document())
    control = app.control("noise")
    app.choose(control.choice, "Quantile")
    app.slide(control.shape, 0.9)
    tau, sample = app.fit.noise.tau, app.fit.data
    oracle = sm.QuantReg(sample.y, sm.add_constant(sample.x[0])).fit(q=tau, p_tol=1e-9)
    assert tau > 0.85 and not app.fit.provisional
    assert app.fit.parameters == pytest.approx(oracle.params, rel=1e-3)


def test_counts_are_placed_on_whole_numbers(launch):
    app = launch(examples.example("decay-counts").document())
    assert "log(mean y) = 3.739 − 0.5355x" in app.text("likelihoodCard")
    app.click(app.pixel(2.5, 30.3))
    assert app.fit.data.y[-1] == 30


def test_the_pendulum_from_raw_times_to_g(launch):
    app = launch(points([0.2, 0.4, 0.6, 0.8, 1.0], [9.0, 12.6, 15.6, 17.9, 20.1], errors=[0.1] * 5))
    panel = app.control("errors")
    app.choose(app.control("transforms").y_transform, "square")
    assert "402.8 ± 4.5" in app.text("estimatesCard") and "1.554" in app.text("leastSquaresCard")
    app.choose(panel.error_kind, "errors, rescaled")
    assert "402.8 ± 3.2" in app.text("estimatesCard") and "rescaled" in app.text()
    app.choose(panel.error_kind, "known")
    curve = app.control("curve")
    app.choose(curve.choice, "Type a formula")
    app.type(curve.formula.text, "100*4*pi^2*x/g + c")
    assert "9.80 ± 0.11" in app.text("estimatesCard")
    assert "χ² appears" in app.text(app.panel("derivation"))


def test_an_error_bar_is_added_and_dragged(app):
    app.choose(app.control("errors").errors, "Add my own")
    size = app.fit.data.y_error[2]
    app.drag(app.pixel(3, 5 - size), app.pixel(3, 3))
    y_error = app.fit.data.y_error
    assert y_error[2] == pytest.approx(2, abs=0.02) and y_error[0] == size
    assert app.fit.parameters == pytest.approx(
        np.polyfit(range(1, 6), [2, 4, 5, 4, 5], 1, w=1 / y_error)[::-1]
    )


def test_the_maps_95_contour_is_the_f_region_and_its_marker_drags_my_line(app):
    panel = app.panel("map")
    plot = panel.map.plot
    slopes, intercepts = plot.likelihood_contours[1][np.isfinite(plot.likelihood_contours[1][:, 0])].T
    sse = ((np.array([2, 4, 5, 4, 5]) - intercepts[:, None] - slopes[:, None] * np.arange(1, 6)) ** 2).sum(
        axis=1
    )
    assert sse == pytest.approx(2.4 * (1 + 2 / 3 * stats.f.ppf(0.95, 2, 3)), rel=0.06)
    assert panel.profile.interval == pytest.approx([-0.300, 1.500], abs=0.005)
    app.drag(app.pixel(0.6, 2.2, plot.pane), app.pixel(1, 0.5, plot.pane), plot)
    assert app.editor.analysis.my_line.parameters == pytest.approx([0.5, 1])


def test_a_thin_valley_is_still_mapped_as_one_closed_contour(launch):
    app = launch(examples.example("co2").document())
    contour = app.panel("map").map.plot.likelihood_contours[1]
    assert np.isfinite(contour).all() and contour[0] == pytest.approx(contour[-1])


def test_intervals_bands_and_a_prediction(app):
    panel = app.block("prediction")
    assert app.block("estimates").table.texts()[1] == ["slope", "0.60 ± 0.28", "−0.300 to 1.50", "0.12"]
    frame = (
        sm.OLS([2, 4, 5, 4, 5], sm.add_constant(np.arange(1.0, 6)))
        .fit()
        .get_prediction([1, 3.5])
        .summary_frame()
    )
    app.type(panel.boxes[0], "3.5")
    assert f"{frame.obs_ci_lower[0]:.2f} to {frame.obs_ci_upper[0]:.2f}" in app.text("predictionCard")
    app.push("Bells")
    edge = frame.mean_ci_lower[0]
    app.push("Confidence band", panel)
    inside, outside = app.pixel(3.55, edge + 0.15), app.pixel(3.55, edge - 0.15)
    band = app.editor.style.tint(app.editor.style.likelihood, 0.2)
    assert app.drawn_near(band, inside, radius=1) and not app.drawn_near(band, outside, radius=1)


def test_diagnostics_show_the_line_without_the_hovered_point(launch):
    app = launch(points(*OUTLIER))
    panel = app.panel("diagnostics")
    residuals = np.array(OUTLIER[1]) + 2.8 - 2.0642857 * np.arange(1, 8)
    assert panel.qq.quantiles[1] == pytest.approx(np.sort(residuals) / residuals.std(), abs=1e-5)
    app.push("influence", panel)
    app.hover(app.pixel(7, 17))
    slope, intercept = np.polyfit(OUTLIER[0][:6], OUTLIER[1][:6], 1)
    assert app.drawn_near(app.editor.style.warning, app.pixel(6.6, intercept + slope * 6.6))
    app.push("against fitted", panel)
    assert app.window.residual_plot.pane.spans[0][1] > 11.6


def test_pinned_fits_compare_until_the_data_changes(launch):
    app = launch(points(*OUTLIER))
    panel = app.panel("compare")
    app.push("Pin this fit", panel)
    app.choose(app.control("noise").choice, "Laplace")
    gaussian = sm.OLS(OUTLIER[1], sm.add_constant(np.arange(1.0, 8))).fit()
    rows = {name: cells for name, *cells in panel.table.texts()}
    assert float(rows["AIC"][1]) == pytest.approx(gaussian.aic + 2, abs=1e-3)
    assert rows["ΔAIC"] == ["0.0", f"{gaussian.aic + 2 - app.fit.aic:.1f}"]
    assert rows["slope"][1] == f"{gaussian.params[1]:.2f} ± {gaussian.bse[1]:.2f}"
    assert not panel.tests.isVisible() and not panel.plots[0].isVisible()
    app.drag(app.pixel(7, 17), app.pixel(7, 9))
    assert panel.table.texts()[4] == ["AIC", score_text(app.fit.aic), "–"] and panel.caveats.isVisible()
    assert any(
        app.drawn_near(app.editor.style.foreground, app.pixel(x, -2.8 + 2.0643 * x), radius=2)
        for x in (6.2, 6.3)
    )


def test_clicking_a_degree_takes_it(launch):
    app = launch(examples.example("wavy").document())
    plot = app.panel("compare").plots[3]
    assert plot.table.best["bic"] == 3 and (np.diff(plot.table.sse) <= 0).all()
    app.click(QPointF(plot.pane.x.pixel(5.0), plot.pane.rect.center().y()), plot)
    sample = app.fit.data
    assert app.fit.parameters == pytest.approx(np.polyfit(sample.x[0], sample.y, 5)[::-1])


def test_a_formula_is_checked_as_it_is_typed_then_searched_held_and_slid(launch):
    document = examples.example("cooling").document()
    x, y = (column.base for column in document.table.columns)
    app = launch(points(x, y))
    control = app.control("curve")
    app.choose(control.choice, "Type a formula")
    box = control.formula
    app.type(box.text, "a*exp(-x/tau))+c")
    assert "▶)" in box.mistake.text() and app.editor.document.model.curve.spec == "a + b*x"
    app.type(box.text, "a*exp(-x/tau)+c")
    expected = optimize.curve_fit(lambda x, a, tau, c: a * np.exp(-x / tau) + c, x, y, (60, 10, 20))[0]
    assert app.fit.parameters == pytest.approx(expected, rel=1e-5) and r"\tau" in box.typeset.latex
    value, hold = app.control("parameters").cells["c"][:2]
    QTest.mouseClick(hold, LEFT, pos=hold.rect().center())
    app.type(value, "20")
    expected = optimize.curve_fit(lambda x, a, tau: a * np.exp(-x / tau) + 20, x, y, (60, 10))[0]
    assert app.fit.parameters == pytest.approx(expected, rel=1e-5)
    app.push("My line")
    app.type(app.window.readouts.sliders.sliders[1].box, "9")
    assert app.editor.analysis.my_line.parameters[1] == 9


def test_a_search_leaves_the_window_free_and_can_be_stopped(launch, monkeypatch):
    import time

    from likeline.stats.solvers.search import optima

    def endless(curve, sample, given, cancel):
        while True:
            cancel()
            time.sleep(0.001)

    app = launch(points(*OUTLIER))
    monkeypatch.setattr(optima, "find_optima", endless)
    app.editor.apply("", points(*OUTLIER, curve="a*exp(b*x)"))
    app.wait_until(app.window.readouts.stop.isVisible)
    app.push("Stop")
    assert "stopped" in app.text("readouts") and not app.editor.busy


def test_several_predictors_and_what_each_adds(launch):
    app = launch(examples.example("penguins").document())
    predictors = app.control("predictors").list
    predictors.setFocus()
    predictors.setCurrentRow(1)
    QTest.keyClick(predictors, Qt.Key.Key_Space)
    app.settle()
    sample = app.fit.data
    expected = sm.OLS(sample.y, sm.add_constant(np.column_stack(sample.x))).fit().params
    assert len(expected) == 3 and app.fit.parameters == pytest.approx(expected)
    assert app.plot.pane.labels.x == "Fitted Body mass (g)"
    panel = app.panel("variables")
    app.choose(panel.added, "Bill length")
    assert panel.plot.slope == pytest.approx(expected[2])


def test_a_transform_reports_its_rows_and_a_log_axis_changes_no_fit(launch):
    app = launch(points([1, 2, 3, 4], [10, 0, 900, 11000]))
    panel = app.control("transforms")
    before = app.fit.parameters
    app.push("Log y axis", panel)
    assert app.plot.pane.y.log and list(app.fit.parameters) == list(before)
    assert app.drawn_near(app.editor.style.data, app.pixel(3, 900), radius=1)
    app.keys("Ctrl+Z")
    app.choose(panel.y_transform, "log₁₀")
    assert app.fit.n == 3 and "row 2" in app.text("readouts")
    app.drag(app.pixel(1, 1), app.pixel(1, 2))
    assert app.editor.document.table.columns[1].value(0) == pytest.approx(100, rel=0.03)


def test_gradient_descent_steps_diverges_and_newton_lands_at_once(app):
    panel = app.panel("optimiser")
    assert "stable below 0.0845" in app.text(panel)
    app.type(panel.rate.box, "0.05")
    app.push("Step", panel)
    assert app.editor.analysis.my_line.parameters == pytest.approx([4, 0.05 * 2 * 6 / 5])
    app.type(panel.rate.box, "0.12")
    app.push("Play", panel)
    app.wait_until(lambda: "Diverged" in app.text(panel))
    app.choose(panel.method, "Newton")
    assert app.editor.analysis.my_line.parameters == pytest.approx([2.2, 0.6]) and "1 step" in app.text(panel)


def test_with_a_fixed_sigma_descent_and_ascent_take_one_path(app):
    app.type(app.control("scale").slider.box, "1")
    panel = app.panel("optimiser")
    for _ in range(4):
        app.push("Step", panel)
    walk = panel.map.plot.walk
    assert len(walk.thetas) == 5 and walk.twin == pytest.approx(walk.thetas)


def test_ridge_and_lasso_move_the_fit_and_show_no_classical_errors(app):
    family = app.control("priorFamily").family
    app.choose(family, "Ridge")
    assert app.window.tabs.current.name == "prior"
    panel = app.control("prior")
    app.type(panel.strength.box, "5")
    assert app.fit.parameters[1] == pytest.approx(0.3) and "±" not in app.text("estimatesCard")
    assert "AIC" not in app.text(app.panel("results"))
    app.choose(family, "Lasso")
    app.slide(panel.strength, 1.0)
    assert app.fit.parameters[1] == 0
    app.choose(app.control("noise").choice, "Huber")
    assert app.fit is None and "prior" in app.text("readouts")


def test_a_posterior_starts_from_no_points_and_tightens(app):
    app.choose(app.control("priorFamily").family, "Normal")
    app.push("Clear")
    widths = [app.fit.std_errors[1]]
    for x, y in ((2, 3), (8, 6), (5, 4)):
        app.click(app.pixel(x, y))
        widths.append(app.fit.std_errors[1])
    assert widths == sorted(widths, reverse=True) and widths[-1] < widths[0] / 2
    assert "Log evidence" in app.text("evidenceCard")
