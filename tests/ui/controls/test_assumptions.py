"""Dropping each assumption of least squares, with the mouse and the keyboard."""

import re

import numpy as np
import pytest

from likeline.analysis import pins, residuals
from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.reports.content import comparison_problem
from likeline.reports.teaching.headline import headline
from likeline.stats.simulation.made_up import Recipe
from likeline.storage import disk, examples
from likeline.ui.pages.registry import PAGES
from tests.ui.driver import points

EXAMPLES = ("x-errors", "growing-noise", "shared-noise", "ld50", "clumped-counts")


def example(name):
    return examples.example(name).document()


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_page_shows_it_and_a_drag_ends_where_a_fresh_fit_does(launch, name, tmp_path):
    app = launch(example(name))
    app.keys("M")
    for page in PAGES:
        app.panel(page.name)
        assert not {"nan", "None"} & set(app.text().split()), page.name
    app.keys("M")
    data, before = app.fit.data, app.fit.parameters
    app.drag(
        app.pixel(data.x[0][3], data.y[3]), app.pixel(data.x[0][3] + 0.2, data.y[3] + 0.2 * np.ptp(data.y))
    )
    assert app.fit.parameters != pytest.approx(before)
    disk.save(app.editor.document, tmp_path / "a.likeline")
    assert analyse(disk.load(tmp_path / "a.likeline")).fit.log_likelihood == app.fit.log_likelihood
    terms = residuals.of_sample(app.editor.analysis)
    assert (terms.log_density.sum(), terms.square.sum()) == pytest.approx(
        (app.fit.log_likelihood, app.fit.sse)
    )


def test_a_residual_leans_until_the_bars_on_x_are_taken_off(launch):
    app = launch(example("x-errors"))
    terms = residuals.of_sample(app.editor.analysis)
    far = terms.square.argmax()
    x, y, colour = terms.across[far], terms.y[far], app.editor.style.least_squares
    leaning = app.pixel(0.4 * x + 0.6 * terms.leaning.nearest[far], 0.4 * y + 0.6 * terms.centre[far])
    assert app.drawn_near(colour, leaning, radius=2)
    app.choose(app.control("xErrors").choice, "none")
    assert app.fit.is_least_squares and not app.drawn_near(colour, leaning, radius=2)
    app.keys("Ctrl+Z")
    assert "errors in x" in app.text()


def test_made_up_bars_on_x_bring_bars_on_y(app):
    app.choose(app.control("xErrors").choice, "Add my own")
    assert app.fit.data.x_error is not None and app.fit.parameters[1] > 0.6


def test_a_percentage_is_one_choice_and_the_slider_gives_any_power(app):
    growth = app.control("growth")
    app.choose(growth.choice, "a percentage")
    terms = residuals.of_sample(app.editor.analysis)
    assert terms.scale == pytest.approx(app.fit.scale * terms.mean)
    app.slide(growth.power, 0.15)
    assert app.fit.assumed["sigma_power"] == pytest.approx(0.3, abs=0.05)
    assert growth.choice.currentText().startswith("the power 0.")
    app.push("Neighbours share noise")
    assert "Use one or the other" in app.text()


def test_shared_noise_widens_the_slopes_error_and_names_repeated_x(launch):
    app = launch(edits.set_model(example("shared-noise"), rho=None))
    plain, control = app.fit.std_errors[1], app.control("neighbours")
    app.push_button(control.shared)
    assert app.fit.std_errors[1] > 1.5 * plain
    app.type(control.slider.box, "0.5")
    terms = residuals.of_sample(app.editor.analysis)
    assert (terms.centre - terms.mean)[1:] == pytest.approx(0.5 * terms.residual[:-1])
    assert not control.estimate.isChecked()
    assert "Rows 2 and 3 have the same x" in launch(points([1, 2, 2, 3], [1, 2, 3, 3], rho="fit")).text()


def test_binomial_noise_finds_its_trials_and_points_move_by_whole_successes(launch):
    table = DataTable.from_values({"dose": [1, 2, 3, 4], "dead": [1, 6, 5, 18], "of": [10, 20, 8, 20]})
    app = launch(Document(table))
    app.choose(app.control("noise").choice, "Binomial")
    assert app.fit.data.y.tolist() == [0.1, 0.3, 0.625, 0.9]
    app.drag(app.pixel(2, 0.3), app.pixel(2, 0.46))
    assert app.editor.document.table.columns[1].value(1) == 9
    app.click(app.pixel(2, 0.45))
    app.keys("Up", "Esc")
    assert app.editor.document.table.columns[1].value(1) == 10
    app.click(app.pixel(3.5, 0.2))
    assert (app.fit.data.trials[-1], app.fit.data.y[-1]) == (15, 0.2)
    app.choose(app.control("noise").choice, "Gaussian")
    assert app.fit.data.y.tolist() == [1, 10, 5, 18, 3]


@pytest.mark.parametrize(
    ("shape", "spec"), [("drifting", {"rho": 0.8}), ("clumped", {"noise": "negative-binomial:1"})]
)
def test_ignoring_an_assumption_spoils_the_coverage(launch, shape, spec):
    app = launch(edits.set_model(examples.generated(Recipe(shape)), **spec))
    panel = app.panel("sampling")
    app.push("100", panel)
    app.choose(panel.shown, "95%")
    held = int(re.match(r"\d+", panel.verdict.text())[0])
    app.push("Fit ignoring")
    assert int(re.match(r"\d+", panel.verdict.text())[0]) < 70 < 88 <= held


def test_a_likelihood_of_x_and_y_is_not_compared_with_one_of_y():
    pinned = pins.pin_fit(analyse(example("x-errors")))
    exact = analyse(edits.with_variables(pinned, x_errors=None))
    assert "of x and y" in comparison_problem(exact, pinned.pins[0])
    assert comparison_problem(analyse(edits.set_model(pinned, curve="origin")), pinned.pins[0]) is None
    assert "x or y" in comparison_problem(analyse(edits.move_point(pinned, 0, 0.0, None)), pinned.pins[0])


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        ({"rho": "fit"}, "The likeliest ρ is 0"),
        ({"rho": 0.4}, "each point tells less"),
        ({"sigma_power": 0.0}, "does not grow"),
        ({"sigma_power": -1.0}, "shrinks"),
        ({"sigma_power": 1.0, "sigma": 0.125}, "σ is 12.5% of its height"),
    ],
)
def test_the_sentence_claims_only_the_change_that_was_made(setup, words):
    analysis = analyse(points([1, 2, 3, 4, 5, 6], [2, 5, 4, 7, 6, 9], **setup))
    assert words in " ".join(headline(analysis, editable=True))


def test_with_error_bars_nothing_speaks_of_one_size_or_of_plain_least_squares(launch):
    app = launch(points([1, 2, 3, 4], [2, 4, 5, 9], [0.1, 0.2, 0.3, 0.4]))
    app.control("neighbours")
    assert "σ is" not in app.text() and "Weighted least squares" in app.text(app.window.readouts)
    app.choose(app.control("errors").error_kind, "errors, rescaled")
    assert app.control("growth").choice.currentText() == "set by each error"
    assert app.control("transforms").x_transform.currentText() == "it is"


def test_bars_on_x_come_from_another_column_and_give_their_room_back(launch):
    table = DataTable.from_values({"x": [1, 2, 3, 4], "y": [2, 4, 5, 9], "dy": [0.2] * 4, "dx": [6] * 4})
    app = launch(edits.with_variables(Document(table), errors=2))
    choice, span = app.control("xErrors").choice, app.plot.pane.x.span
    assert [choice.itemText(at) for at in range(choice.count())] == ["none", "dy", "dx", "Add my own…"]
    app.choose(choice, "dx")
    assert np.ptp(app.plot.pane.x.span) > 12
    app.keys("Ctrl+Z")
    assert app.plot.pane.x.span == pytest.approx(span)
