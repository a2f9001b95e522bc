"""What is on screen belongs to the present document, and means what its label says."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF

from likeline.document import edits
from likeline.document.table import as_rows
from likeline.storage import disk, examples
from likeline.ui.pages.registry import PAGES
from likeline.ui.plots.core.plot import Plot
from tests.ui.driver import points

OUTLIER = (range(1, 8), [1.1, 1.9, 3.2, 3.9, 5.1, 6, 17])


def noisy_line(n, **setup):
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 10, n)
    return points(x, 1 + 2 * x + rng.normal(size=n), **setup)


def test_every_axis_has_numbers_when_it_is_first_shown(launch):
    app = launch()
    for tab in PAGES:
        app.panel(tab.name)
        for plot in app.window.findChildren(Plot):
            for pane in plot.panes if plot.isVisible() and not plot.message else ():
                marked, rect, em = (
                    app.picture(plot).max(axis=2) < 190,
                    pane.rect.toRect(),
                    round(app.editor.style.em),
                )
                left = marked[
                    rect.top() + em : rect.bottom() - em // 2, rect.left() - 2 * em : rect.left() - 2
                ]
                below = marked[rect.bottom() + 3 : rect.bottom() + em + 3, rect.left() : rect.right()]
                assert left.any() == pane.show_y_ticks and (below.any() or not pane.show_x_ticks), (
                    plot.objectName()
                )


def test_the_likelihood_is_live_from_the_first_frame_of_a_sigma_drag(app):
    bar = app.control("scale").slider.bar
    app.press(app.slider_place(bar), bar)
    app.move(app.slider_place(bar, 0.8), bar)
    sigma = app.fit.scale
    assert f"{1.2 / sigma**2 + 2.5 * np.log(2 * np.pi * sigma**2):#.4g}" in app.text("likelihoodCard")
    app.release(app.slider_place(bar), bar)


def test_the_map_stays_true_when_my_line_is_far_away(launch):
    from likeline.stats.inference.intervals import intervals

    app = launch(noisy_line(1000))
    app.keys("M")
    panel = app.panel("map")
    (low, high), error = intervals(app.fit)[1], app.fit.std_errors[1]
    assert panel.profile.interval == pytest.approx([low, high], abs=0.02 * error)
    for contour, radius in zip(panel.map.plot.likelihood_contours, (1.51, 2.45, 3.04), strict=True):
        assert np.ptp(contour[:, 0]) / 2 == pytest.approx(radius * error, rel=0.04)


def test_each_route_of_the_derivation_has_its_own_lines_numbers(launch):
    app = launch(points(*OUTLIER, noise="laplace"))
    text = app.text(app.panel("derivation"))
    least = np.polyfit(*OUTLIER, 1, full=True)[1][0]
    assert f"SSE = {least:.2f}" in text and f"{least:.2f} / 7" in text and f"{app.fit.sse:.2f}" not in text


def test_chi2_in_the_derivation_is_against_the_bars_as_given(launch):
    document = points([1, 2, 3, 4, 5], [2, 4, 5, 4, 5], errors=[0.5] * 5)
    app = launch(edits.with_variables(document, errors_are="rescaled"))
    assert "χ² = 9.600" in app.text(app.panel("derivation"))


def test_made_up_error_bars_change_no_standard_error(app):
    app.choose(app.control("errors").errors, "Add my own")
    assert "0.60 ± 0.28" in app.text("estimatesCard") and "rescaled" in app.text()


def test_the_curves_cannot_rescale_known_error_bars(launch):
    app = launch(edits.with_pages(examples.example("pendulum").document(), over_scale=True))
    plot = app.window.tabs.panels["curves"].curves
    app.click(plot.likelihood_pane.rect.center() + QPointF(30, 0), plot)
    assert app.editor.document.model.scale is None and "1.554" in app.text("leastSquaresCard")
    assert "y² = " in app.text("likelihoodCard") and "0.67" in app.text("likelihoodCard")


def test_the_likeliest_scale_is_right_beside_a_fixed_one(launch):
    assert "1.500" in launch(points(*OUTLIER, noise="laplace", sigma=3.0)).text("likelihoodCard")


def test_rounding_noise_is_printed_as_zero(launch):
    app = launch(points([0.1, 0.2, 0.3, 0.7], [0.3, 0.6, 0.9, 2.1]))
    assert "×10⁻" not in app.text() + app.text(app.panel("derivation"))


def test_a_fit_lost_in_a_drag_leaves_no_numbers(launch):
    app = launch(points([1, 2, 3, 4, 5], [0, 0, 1, 0, 1], noise="bernoulli"))
    panel = app.block("estimates")
    app.press(app.pixel(4, 0))
    app.move(app.pixel(4, 1))
    assert app.fit is None and {cell for line in panel.table.texts() for cell in line[1:]} == {"–"}


def test_a_shortcut_in_mid_drag_keeps_no_half_finished_move(app):
    app.press(app.pixel(3, 5))
    app.move(app.pixel(3, 2))
    app.keys("B")
    app.release(app.pixel(3, 2))
    assert app.fit.parameters == pytest.approx([2.2, 0.6]) and not app.editor.document.display.bells


def test_a_picture_that_lags_cannot_edit_the_document(launch):
    app = launch(noisy_line(5000))
    app.click(app.pixel(2, 18))
    app.editor.undo_stack.undo()  # no events are handled, so the point is still drawn
    app.editor.pin()
    app.press(app.pixel(2, 18))
    app.editor.set_selection(selected=as_rows([5000]))
    assert not len(app.editor.selection.selected)
    app.drag(app.pixel(2, 18), app.pixel(3, 19))
    data = app.editor.document.table
    assert data.size == 5000 and not len(data.columns[1].edited_rows)


def test_work_is_unsaved_again_once_its_file_has_been_saved_over(app, tmp_path):
    path, editor = tmp_path / "work.likeline", app.editor
    disk.save(editor.document, path)
    for _ in range(2):
        editor.open("Open", disk.load(path), path)
    editor.apply("Remove", edits.remove_rows(editor.document, as_rows([0])))
    editor.mark_saved(editor.document, path)
    app.keys("Ctrl+Z", "Ctrl+Z")
    assert editor.work.path == path and editor.work.modified


def test_clear_in_a_lesson_leaves_the_users_own_work(app):
    app.entries("Lessons")
    app.menu("School statistics", "1")
    app.push("Clear")
    app.push("Leave")
    assert app.fit.n == 5


def test_degrees_are_compared_even_when_the_chosen_curve_has_no_fit(launch):
    app = launch(points([1, 2, 3, 4, 5], [2, 4, 5, 4, 5], noise="laplace", curve="poly:9"))
    assert app.fit is None and app.panel("compare").plots[2].table.degrees == range(5)


def test_a_posterior_from_no_points_keeps_the_axes_that_its_prior_was_chosen_for(launch):
    document = examples.example("study").document()
    app = launch(edits.set_model(document, prior="normal:50,10", sigma=6.0))
    spans = np.array(app.plot.pane.spans)
    app.push("Clear")
    assert np.array(app.plot.pane.spans) == pytest.approx(spans)
