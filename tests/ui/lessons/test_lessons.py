"""Every lesson, played to its end as a student would, and the player's own behaviour."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

from likeline.lessons import lesson_file
from likeline.lessons.course import BUNDLED, bundled
from likeline.lessons.lesson import TRACKS, Choice, Lesson, Step
from likeline.ui.pages import optimiser
from likeline.ui.pages.sampling import runner
from likeline.ui.plots.core import fit_lines


@pytest.fixture(autouse=True)
def without_pauses(monkeypatch):
    monkeypatch.setattr(optimiser, "_FRAME_MS", 0)
    monkeypatch.setattr(runner, "_PAUSE_SECONDS", 0)


def begin(app, name):
    lesson = bundled(name)
    app.entries("Lessons")
    track = [one for one in BUNDLED if bundled(one).track == lesson.track]
    app.menu(TRACKS[lesson.track], f"{track.index(name) + 1}. ")
    return app.window.lessons.strip


def tab(app):
    return app.window.tabs.panels[app.window.tabs.current.name]


def handles_to(intercept, slope):
    def act(app):
        for handle in (0, 1):
            places, pane = app.plot.handle_places(), app.plot.pane
            x, y = fit_lines.handle_pixels(app.editor.analysis.my_line, places, pane.x, pane.y)
            app.drag(
                QPointF(x[handle], y[handle]), app.pixel(places[handle], intercept + slope * places[handle])
            )

    return act


def knob_to(value):
    def act(app):
        plot = tab(app).curves
        pane = plot.likelihood_pane
        app.click(QPointF(pane.x.pixel(value), pane.rect.center().y()), plot)

    return act


def drag(x, y, to):
    return lambda app: app.drag(app.pixel(x, y), app.pixel(x, to))


def pick(control, text):
    return lambda app: app.choose(app.window.lessons.strip.controls[control].choice, text)


def push(text, times=1):
    return lambda app: [app.push(text, tab(app)) for _ in range(times)]


def add(*places):
    return lambda app: [app.click(app.pixel(x, y)) for x, y in places]


def exclude_the_outlier(app):
    app.click(app.pixel(13, 12.74))
    app.keys("X")


def click_the_cubic(app):
    plot = tab(app).plots[1]
    app.click(QPointF(plot.pane.x.pixel(3.0), plot.pane.rect.center().y()), plot)


def play_the_optimiser(app):
    app.push("Play", tab(app))
    app.wait_until(lambda: tab(app).play_button.text() == "Play")
    app.settle()


ACTIONS = {
    "beat-the-line": [handles_to(50, 2), handles_to(35, 4.7), knob_to(4.9)],
    "bells-to-squares": [handles_to(45, 3), handles_to(35, 4.7), knob_to(6.0)],
    "sigma": [lambda app: app.slide(app.window.lessons.strip.controls["scale"].slider, 0.5), push("10,000")],
    "outlier": [drag(9, 10, 2), pick("noise", "Laplace")],
    "pendulum": [drag(0.6, 1.56**2, 2)],
    "anscombe": [pick("curve", "Polynomial"), exclude_the_outlier],
    "error-bars": [knob_to(4.0), push("Draw 1 sample", 5)],
    "overfitting": [
        lambda app: app.slide(app.window.lessons.strip.controls["curve"].degree, 0.2),
        click_the_cubic,
    ],
    "counts": [pick("noise", "Poisson"), pick("noise", "Bernoulli")],
    "optimiser": [push("Step", 3), play_the_optimiser, play_the_optimiser],
    "priors": [
        lambda app: app.slide(app.window.lessons.strip.controls["prior"].strength, 0.6),
        lambda app: app.choose(app.window.lessons.strip.controls["priorFamily"].family, "Lasso"),
        add((4, 6)),
        add((0, 2), (2, 4), (6, 7), (8, 10), (9, 10)),
    ],
}


def assert_nothing_is_clipped(strip):
    text = strip.text
    assert text.heightForWidth(text.width()) <= text.height() and text.font() == strip.theme.font(1.06)
    assert not set("{}–") & set(text.text()) and " …" not in text.text()
    parts = [part for part in strip.children() if part.isWidgetType() and part.isVisible()]
    for place, part in enumerate(parts):
        assert strip.rect().contains(part.geometry())
        assert not any(part.geometry().intersects(other.geometry()) for other in parts[:place])
        if isinstance(part, QPushButton) or part in strip.watched_values:
            assert part.fontMetrics().horizontalAdvance(part.text()) < part.width()


@pytest.mark.parametrize("name", BUNDLED)
def test_a_student_plays_the_lesson_to_its_end(app, name):
    own = app.editor.document
    app.present()
    strip, actions, heights = begin(app, name), list(ACTIONS[name]), set()
    for number, step in enumerate(bundled(name).steps, 1):
        assert strip.place.text() == f"Step {number} of {len(bundled(name).steps)}"
        assert_nothing_is_clipped(strip)
        heights.add(strip.height())
        assert all(app.window.findChild(QWidget, part).isHidden() for part in set(step.hide) - {"equations"})
        if step.goal:
            assert strip.next.text().startswith("Show me")
            actions.pop(0)(app)
            assert strip.text.text().startswith("✓ ")
        elif step.choices:
            app.push_button(strip.choices[[choice.right for choice in step.choices].index(True)])
            assert strip.text.text().startswith("✓ Right. ")
        assert_nothing_is_clipped(strip)
        heights.add(strip.height())
        app.push_button(strip.next)
    assert not actions and len(heights) == 1
    assert app.editor.document == own and not strip.isVisible()
    stage = (app.plot, app.window.residual_plot, app.window.tabs)
    assert all(part.isVisible() and part.width() > 200 and part.height() > 50 for part in stage)


def test_a_clicker_alone_goes_there_and_back(app):
    strip, texts = begin(app, "pendulum"), []
    for _ in range(9):
        texts.append(strip.text.text())
        app.keys("PgDown")
    assert "χ² has jumped from 1.55 to 189" in texts[7] and len(set(texts)) == 9
    assert strip.text.text().endswith("g = 9.80 ± 0.11 m/s².") and strip.next.text() == "Finish"
    for text in reversed(texts):
        app.keys("PgUp")
        assert strip.text.text() == text
    assert not strip.back.isEnabled() and app.editor.document.variables.y_transform == "none"


def test_the_keyboard_alone_does_a_step_and_is_told_of_it(app, monkeypatch):
    spoken = []
    monkeypatch.setattr(QAccessible, "updateAccessibility", lambda event: spoken.append(event.message()))
    strip = begin(app, "beat-the-line")
    app.keys("Right")
    assert strip.text.text().startswith("✓ As some sticks")
    app.keys("PgDown", "Tab")
    assert QApplication.focusWidget() is strip.choices[0]
    app.keys("3")
    assert strip.text.text().startswith("✗ Not quite. The total is 0")
    assert [made.text()[0] for made in strip.choices[:3]] == ["①", "✓", "✗"]
    assert len(spoken) == 4 and spoken[-1] == f"Step 2 of 5. {strip.text.text()}"
    app.keys("Space")
    assert strip.place.text() == "Step 3 of 5"


def test_numbers_follow_a_drag_and_the_answer_waits_for_its_end(app):
    strip = begin(app, "outlier")
    app.press(app.pixel(9, 10))
    app.move(app.pixel(9, 1))
    app.settle()
    assert strip.watched_values[0].text() == f"Slope: {app.fit.parameters[1]:.3f}" != "Slope: 0.905"
    assert strip.text.text().startswith("These 10 points")
    app.release(app.pixel(9, 1))
    assert strip.text.text().startswith("✓ One point has pulled the slope from 0.905")


def test_a_clicker_in_mid_drag_drops_the_drag_and_shows_the_answer(app):
    strip = begin(app, "outlier")
    app.press(app.pixel(9, 10))
    app.move(app.pixel(9, 1))
    app.keys("PgDown")
    app.release(app.pixel(9, 1))
    assert app.fit.data.y[8] == 2.5
    assert strip.text.text().startswith(
        f"One point has pulled the slope from 0.905 to {app.fit.parameters[1]:.3f}"
    )


def test_leaving_restores_the_work_and_its_history(app):
    app.click(app.pixel(2.5, 3))
    app.panel("map")
    own = app.editor.document
    begin(app, "sigma")
    app.keys("PgDown", "PgDown")
    begin(app, "counts")
    app.push("Leave")
    assert app.editor.document == own and app.window.tabs.current.name == "map"
    assert app.window.readouts.isVisible()
    app.keys("Ctrl+Z")
    assert app.fit.n == 5


def test_asking_for_a_panel_brings_hidden_tabs_back(app):
    begin(app, "sigma")
    assert not app.window.tabs.isVisible()
    assert app.panel("map").isVisible()


def test_controls_join_the_strip_only_without_the_side_panel(app):
    strip = begin(app, "sigma")
    assert not strip.controls
    app.keys("C")
    assert strip.controls["scale"].isVisible()
    app.keys("C")
    assert not strip.controls["scale"].isVisible()


def test_a_file_plays_as_plain_text_and_a_bad_one_changes_nothing(app, tmp_path):
    markup = "<img src='picture.png'><b>bold</b>"
    wordy = tuple(Choice("W" * 30 + " & " + str(place)) for place in range(4))
    lesson_file.save(
        Lesson(markup, "", (Step(text=markup, choices=wordy),)), good := tmp_path / "a.likeline-lesson"
    )
    (bad := tmp_path / "b.likeline-lesson").write_bytes(good.read_bytes()[:-20])
    app.window.files.open_path(bad)
    assert "The lesson is damaged" in app.window.banner.text.text() and not app.editor.in_lesson
    app.window.files.open_path(good)
    app.settle()
    strip = app.window.lessons.strip
    assert strip.text.text() == markup
    assert {part.textFormat() for part in strip.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert_nothing_is_clipped(strip)
