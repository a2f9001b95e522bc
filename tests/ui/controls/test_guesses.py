import pytest
from PySide6.QtWidgets import QAbstractButton, QTabBar

from likeline.ui.controls.guesses import GuessList, KeepGuess, TypedLine
from likeline.ui.pages.registry import PAGES
from likeline.ui.plots.core.plot import Plot
from tests.ui.driver import points


def guess(app, name, intercept, slope):
    typed = app.window.findChild(TypedLine)
    app.type(typed.intercept, intercept)
    app.type(typed.slope, slope)
    app.type(app.window.findChild(KeepGuess).box, name)


def standings(app):
    entries = app.window.findChild(GuessList).entries
    return [(entry.title.text(), entry.score.text()) for entry in entries if entry.isVisible()]


def test_typed_guesses_are_drawn_and_ranked_as_the_points_move(app):
    app.push("My line")
    guess(app, "Ana", "4", "0")
    guess(app, "<b>&B", "1", "1")
    assert app.editor.analysis.my_line.parameters == pytest.approx([1, 1])
    assert standings(app) == [("1. <b>&&B", "4.000"), ("2. Ana", "6.000")]
    app.push("My line")
    style = app.editor.style
    assert app.drawn_near(style.tint(style.mine, 0.85), app.pixel(4.5, 5.5), radius=8)
    app.drag(app.pixel(1, 2), app.pixel(1, 4))
    assert [name for name, _ in standings(app)] == ["1. Ana", "2. <b>&&B"]


def test_a_guess_is_replaced_taken_up_removed_and_brought_back(app):
    app.push("My line")
    for name, slope in (("Ana", "0"), ("", "2"), ("Ana", "1")):
        guess(app, name, "1", slope)
    assert [name for name, _ in standings(app)] == ["1. Ana", "2. Guess 1"]
    app.push_button(app.window.findChild(GuessList).entries[1].title)
    assert app.editor.analysis.my_line.parameters == pytest.approx([1, 2])
    app.push("Remove Ana")
    assert len(standings(app)) == 1
    app.window.commands["undo"].trigger()
    assert len(standings(app)) == 2


def test_a_ninth_guess_and_a_bad_number_are_refused(app):
    app.push("My line")
    said = []
    app.editor.said.connect(said.append)
    for _ in range(9):
        app.push("Keep")
    assert len(standings(app)) == 8 and "room for 8" in said[-1]
    app.type(app.window.findChild(TypedLine).slope, "steep")
    assert "steep" in said[-1]
    assert app.editor.analysis.my_line.parameters[1] == pytest.approx(0)


def test_under_other_noise_guesses_compete_on_likelihood(launch):
    app = launch(points([1, 2, 3, 4, 5, 6], [1, 2.1, 2.9, 4, 5.1, 30], noise="laplace"))
    app.push("My line")
    guess(app, "Squares", "-8", "4.4")
    guess(app, "Lengths", "0", "1")
    assert standings(app)[0][0] == "1. Lengths"
    assert "greatest ℓ" in app.text(app.window.findChild(GuessList))


def test_the_point_of_means_is_marked(app):
    between = app.pixel(3, 4)
    assert not app.drawn_near(app.editor.style.foreground, between, radius=2)
    app.menu("View", "Point of means")
    assert app.drawn_near(app.editor.style.foreground, between, radius=2)


def test_the_derivation_with_sums_has_the_numbers_and_no_matrix(app):
    page = app.panel("derivation")
    app.push("Sums")
    assert "b = 6.000 / 10.00 = 0.6000\na = 4.000 − 0.6000 × 3.000 = 2.200" in app.text(page)
    assert not any("X" in card.step.latex for card in page.cards) and not page.matrices.cells
    app.push("My line")  # level, at the mean
    assert [page.cards[at].numbers.text() for at in (8, 10)] == ["Here the sum is 0.", "My sum is 6.00."]


def words_on_screen(app):
    window, texts = app.window, [app.text()]
    texts += [one.text() for one in window.findChildren(QAbstractButton) if one.isVisible()]
    for bar in (one for one in window.findChildren(QTabBar) if one.isVisible()):
        texts += [bar.tabText(at) for at in range(bar.count()) if bar.isTabVisible(at)]
    for plot in (one for one in window.findChildren(Plot) if one.isVisible()):
        texts += [key.text for key in plot.keys] + [pane.labels.title for pane in plot.panes]
    return "\n".join(texts).lower()


def test_the_least_squares_only_view_never_speaks_of_likelihood(app):
    app.panel("map")
    app.menu("View", "Least squares only")
    assert app.window.tabs.current.name == "curves"
    app.menu("Examples", "Anscombe")
    assert app.editor.document.squares_only
    app.push("My line")
    for page in (one for one in PAGES if one.applies(app.editor.document)):
        app.panel(page.name)
        assert not [word for word in ("ℓ", "likeli", "bells", "aic") if word in words_on_screen(app)], (
            page.name
        )
    app.panel("curves")
    assert not app.drawn(app.editor.style.likelihood, tolerance=8).any()
    table = app.panel("table").model
    assert "Square" in table.heading(table.columnCount() - 1)[0]
    app.menu("View", "Least squares only")
    assert "maximum likelihood" in words_on_screen(app)
