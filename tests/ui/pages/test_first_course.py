import numpy as np
import pytest
from PySide6.QtTest import QTest

from likeline.ui.shell.make_up import GeneratorDialog
from tests.ui.driver import points


def test_r2_is_drawn_as_two_squares_whose_areas_are_the_sums(app):
    page = app.panel("variation")
    assert "R² = 1 − 2.400 / 6.000 = 0.600" in app.text(page)
    assert "r = 0.775" in app.text(page)

    def area(plot, colour):
        top = round(plot.total_pane.rect.top())
        return app.drawn(app.editor.style.tint(colour, 0.3), plot, 4)[top:].sum()

    style = app.editor.style
    ratio = area(page.about_fit, style.least_squares) / area(page.about_mean, style.muted)
    assert ratio == pytest.approx(0.4, abs=0.02)
    app.push("My line")  # which starts level, at the mean
    assert "My line removes 0.0%" in app.text(page)


def test_the_t_test_and_the_anova_table_follow_a_drag(app):
    page = app.panel("tests")
    table = page.blocks.rows["anova"].table
    assert "0.600 / 0.283 = 2.12" in app.text(page) and "p = 0.12" in app.text(page)
    assert table.texts() == [
        ["Model", "1", "3.600", "3.600", "4.50", "0.12"],
        ["Residual", "3", "2.400", "0.8000", "", ""],
        ["Total", "4", "6.000", "", "", ""],
    ]
    app.press(app.pixel(1, 2))
    app.move(app.pixel(1, 3))
    app.move(app.pixel(1, 4))
    assert float(table.texts()[2][2]) == pytest.approx(1.2, abs=0.05)
    app.release(app.pixel(1, 4))


def test_the_shuffle_test_is_one_click_away_and_is_seeded(app):
    app.panel("tests")
    app.push("Shuffle test")
    page = app.window.tabs.panels["sampling"]
    app.wait_until(lambda: "of 1,000 shuffles" in page.verdict.text())
    first = page.verdict.text()
    assert int(first.split()[0]) == pytest.approx(133, abs=33)  # 16 of the 120 pairings are as steep
    for seed, same in (("2", False), ("1", True)):
        app.type(page.seed, seed)
        app.wait_until(lambda: "of 1,000 shuffles" in page.verdict.text() and not page.runner.running)
        assert (page.verdict.text() == first) is same


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (points([], []), "as soon as there is a fit"),
        (points([1, 2, 3], [4, 4, 4]), "no variation"),
        (points([1, 2, 3, 4], [1, 3, 2, 5], noise="laplace"), "Gaussian"),
    ],
)
def test_the_pages_say_why_they_are_empty(launch, document, words):
    app = launch(document)
    assert words in app.text(app.panel("variation"))
    assert app.panel("tests").absent.isVisible()


def test_data_with_a_chosen_r_is_made_up_from_the_menu(app):
    app.menu("Examples", "Make up data")
    dialog = app.window.findChild(GeneratorDialog)

    def type_r(text):
        dialog.boxes["r"].selectAll()
        QTest.keyClicks(dialog.boxes["r"], text)
        app.push("OK", dialog)

    app.choose(dialog.shape, "With a chosen r")
    assert not dialog.boxes["slope"].isVisible()
    type_r("1.5")
    assert dialog.isVisible() and dialog.problem.isVisible()
    type_r("-0.4")
    assert np.corrcoef(app.fit.data.x[0], app.fit.data.y)[0, 1] == pytest.approx(-0.4)
