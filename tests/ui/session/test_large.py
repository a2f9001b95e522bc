"""Large data: speed never changes an answer, and nothing gets lost in the crowd."""

import threading

import numpy as np
import pytest

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.ui.session import scheduler
from tests.ui.driver import points

N = 150_000


def crowd(**setup):
    rng = np.random.default_rng(5)
    x = rng.uniform(0, 10, N)
    y = 1 + 0.5 * x + rng.normal(0, 0.5, N)
    x[7], y[7] = 2.0, 15.0
    return points(x, y, **setup)


@pytest.mark.parametrize("noise", ["gaussian", "laplace", "student-t:4"])
def test_a_lone_outlier_is_visible_and_can_be_dragged_to_an_exact_fit(launch, noise):
    app = launch(crowd(noise=noise))
    app.keys("B")
    assert app.picture()[round(app.pixel(2, 15).y()), round(app.pixel(2, 15).x())].max() < 190
    app.press(app.pixel(2, 15))
    app.move(app.pixel(8, 13))
    fresh = analyse(app.editor.document).fit
    assert app.fit.parameters == pytest.approx(fresh.parameters, rel=1e-12 if noise == "gaussian" else 1e-3)
    assert ("Refining" in app.text("readouts")) == (noise != "gaussian")
    app.release(app.pixel(8, 13))
    assert list(app.fit.parameters) == list(fresh.parameters) and "Refining" not in app.text()
    app.hover(app.pixel(0, -2))
    assert app.picture()[round(app.pixel(2, 15).y()), round(app.pixel(2, 15).x())].min() > 220


def test_the_residual_image_follows_my_line_within_the_drag(launch):
    app = launch(crowd())
    app.keys("M")
    plot, right = app.window.residual_plot, app.plot.handle_places()[1]
    height = app.editor.analysis.my_line((np.array([right]),))[0]
    app.press(app.pixel(right, height))
    app.move(app.pixel(right, height + 6))
    expected = 1 + 0.5 * 9 - app.editor.analysis.my_line((np.array([9.0]),))[0]
    column = app.picture(plot)[:, round(app.pixel(9, 0).x())].max(axis=1)
    assert np.flatnonzero(column < 140).mean() == pytest.approx(app.pixel(9, expected, plot.pane).y(), abs=3)
    app.release(app.pixel(right, height + 6))


def test_a_late_result_never_overwrites_a_newer_one(launch, monkeypatch):
    app = launch(crowd())
    started, proceed, shown = threading.Event(), threading.Event(), []

    def slow(document, previous, cancel):
        result = analyse(document, previous)  # deaf to cancellation, as a long numpy call is
        started.set()
        proceed.wait()
        return result

    monkeypatch.setattr(scheduler, "analyse", slow)
    app.editor.analysed.connect(lambda: shown.append(app.editor.analysis.document.model.curve.spec))
    app.editor.apply("", edits.set_model(app.editor.document, curve="poly:3"))
    assert started.wait(30)
    app.editor.undo_stack.undo()
    proceed.set()
    app.settle()
    assert "poly:3" not in shown and len(app.fit.parameters) == 2


def test_the_undo_history_shares_the_columns(launch):
    app = launch(crowd())
    base = app.editor.document.table.columns[1].base
    app.drag(app.pixel(2, 15), app.pixel(3, 14))
    column = app.editor.document.table.columns[1]
    assert column.base is base and len(column.edited_rows) == 1
