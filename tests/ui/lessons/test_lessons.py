"""Every lesson, played to its end as a student would, and the player's own behaviour."""

from threading import current_thread, main_thread

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

from likeline.analysis.analysis import analyse
from likeline.lessons import changes, lesson_file, playback
from likeline.lessons.changes import capture
from likeline.lessons.course import BUNDLED, bundled
from likeline.lessons.lesson import TRACKS, Choice, Lesson, Step
from likeline.ui.pages import optimiser
from likeline.ui.pages.sampling import runner
from likeline.ui.plots.core import fit_lines
from likeline.ui.plots.core.painter import PlotPainter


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
        plot = tab(app).curves if tab(app).curves.isVisible() else tab(app).squares
        pane = plot.panes[-1]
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


def play_the_optimiser(app):
    app.push("Play", tab(app))
    app.wait_until(lambda: tab(app).play_button.text() == "Play")
    app.settle()


def derive(text):
    return lambda app: app.type(app.block("derived").entries.empty, text)


def best_by_hand(app):
    handles_to(*app.fit.parameters)(app)


ACTIONS = {
    "beat-the-line": [handles_to(50, 2), best_by_hand, knob_to(4.9)],
    "own-line": [best_by_hand],
    "anscombe": [pick("curve", "Polynomial"), exclude_the_outlier],
    "slope-real": [push("Draw 1 sample", 5)],
    "pendulum": [drag(0.6, 1.56**2, 2)],
    "slope-to-result": [derive("k = 9.81/slope")],
    "error-bars": [knob_to(4.0), push("Draw 1 sample", 5)],
    "one-number": [drag(0.5, 20.6, 21.3), knob_to(21.0)],
    "bells-to-squares": [handles_to(45, 3), handles_to(35, 4.7), knob_to(6.0)],
    "any-curve": [knob_to(14.0), pick("curve", "Polynomial")],
    "sigma": [
        lambda app: app.type(app.window.lessons.strip.controls["scale"].slider.box, "6.3"),
        push("10,000"),
    ],
    "outlier": [drag(9, 10, 2), pick("noise", "Laplace")],
    "counts": [pick("noise", "Poisson")],
    "yes-or-no": [pick("noise", "Bernoulli")],
    "overfitting": [lambda app: app.slide(app.window.lessons.strip.controls["curve"].degree, 0.2)],
    "optimiser": [push("Step", 3), play_the_optimiser, play_the_optimiser],
    "priors": [lambda app: app.slide(app.window.lessons.strip.controls["prior"].strength, 0.6)],
    "posterior": [add((4, 6)), add((2, 4), (6, 7), (8, 10), (9, 10))],
}


def assert_nothing_is_clipped(strip):
    for text in (strip.text, strip.reply):
        assert text.heightForWidth(text.width()) <= text.height() or not text.text()
        assert text.font().pixelSize() >= strip.theme.font(0.98).pixelSize()
        assert not set("–…") & set(text.text())
    parts = [part for part in strip.children() if part.isWidgetType() and part.isVisible()]
    parts = [part for part in parts if type(part) is not QWidget and (part is not strip.reply or part.text())]
    for place, part in enumerate(parts):
        assert strip.rect().contains(part.geometry())
        assert not any(part.geometry().intersects(other.geometry()) for other in parts[:place])
        if isinstance(part, QPushButton) or part in strip.watched_values:
            assert part.fontMetrics().horizontalAdvance(part.text()) < part.width()


def answer_rightly(app, actions):
    strip, playing = app.window.lessons.strip, app.window.lessons.playing
    step = playing.step
    if step.choices:
        app.push_button(strip.choices[[choice.right for choice in step.choices].index(True)])
    elif step.goal or step.ask.kind == "line":
        actions.pop(0)(app)
        if step.ask:
            app.push("Check my line")
    else:
        app.type(
            strip.responses.box, f"{playing.right_number():.4g}" if step.ask.kind == "number" else "Maybe X."
        )
    app.wait_until(lambda: "Working" not in strip.reply.text())


@pytest.mark.parametrize("name", BUNDLED)
def test_a_student_plays_the_lesson_to_its_end(app, name):
    own, lesson = app.editor.document, bundled(name)
    app.present()
    strip, actions, heights = begin(app, name), list(ACTIONS.get(name, ())), set()
    if lesson.personal:
        app.type(app.window.lessons.session.cover.name, "Ada King")
    for number, step in enumerate(lesson.steps, 1):
        assert (
            strip.place.text().startswith(f"Step {number} of {len(lesson.steps)}") and not strip.reply.text()
        )
        assert_nothing_is_clipped(strip)
        question = strip.text.text()
        assert not any(
            part.isVisible() for name in step.hide for part in app.window.findChildren(QWidget, name)
        )
        answer_rightly(app, actions)
        assert strip.reply.text().startswith("✓ ") or step.ask.kind == "sentence", strip.reply.text()
        assert strip.text.text() == question and strip.next.text().startswith("Next")
        assert_nothing_is_clipped(strip)
        if "curve" not in step.controls:  # a typed formula's editor makes the strip grow
            heights.add(strip.height())
        app.push_button(strip.next)
    judged = sum(not (step.ask and step.ask.kind == "sentence") for step in lesson.steps)
    assert (
        strip.score.text() == f"{judged} of {judged} right at the first try."
        and lesson.recap[0] in strip.text.text()
    )
    assert_nothing_is_clipped(strip)
    app.push("Finish")
    assert not actions and len(heights) == 1 and max(heights) < 0.36 * app.window.height()
    assert app.editor.document == own and not strip.isVisible() and not app.window.sidebar.isVisible()
    stage = (app.plot, app.window.residual_plot, app.window.tabs)
    assert all(part.isVisible() and part.width() > 200 and part.height() > 50 for part in stage)


def labels_on(plot, monkeypatch):
    texts = []
    with monkeypatch.context() as patch:
        patch.setattr(PlotPainter, "label", lambda _, x, y, text, *rest, **more: texts.append(text))
        plot.grab()
    return " ".join(texts)


def test_the_likeliest_sigma_is_not_labelled_until_it_is_found(app, monkeypatch):
    strip = begin(app, "sigma")
    app.keys("PgDown", "PgDown")
    asked = labels_on(tab(app).curves, monkeypatch)
    assert "−29.70" in asked and "6.21" not in asked and "7.17" not in asked
    app.keys("PgDown")
    answered = labels_on(tab(app).curves, monkeypatch)
    assert "σ = 6.21" in strip.reply.text() and "6.21" in answered and "7.17" not in answered


def test_an_answer_brings_its_own_axes_and_back_undoes_them(app):
    begin(app, "counts")
    app.keys("PgDown", "PgDown", "PgDown")
    assert app.plot.pane.target == ((3.5, 8), (-3, 9))
    app.keys("PgUp")
    assert app.plot.pane.target == ((-0.8, 8), (-12, 62))


def test_a_height_that_is_not_on_the_axis_s_scale_is_named(app, monkeypatch):
    begin(app, "error-bars")
    assert "ℓ = −26.07" in labels_on(tab(app).curves, monkeypatch)


def test_a_choice_is_as_wide_as_its_words_whether_or_not_they_are_live(app):
    choices = (Choice("{n}", right=True), Choice("9"), Choice("{=1234567*n:7} or {=7654321*n:8}"))
    app.window.lessons.play(Lesson("Widths", "", (Step(capture(app.editor.document), "Which?", choices),)))
    app.wait_until(lambda: app.window.lessons.playing)
    app.settle()
    strip = app.window.lessons.strip
    assert strip.choices[0].width() == strip.choices[1].width()
    assert_nothing_is_clipped(strip)


def test_a_clicker_alone_goes_there_and_back(app):
    strip, texts = begin(app, "pendulum"), []
    for _ in range(12):
        texts.append((strip.text.text(), strip.reply.text()))
        app.keys("PgDown")
    assert "χ² has jumped from 1.55 to 189" in texts[7][1] and len(set(texts)) == 12
    assert strip.place.text() == "Recap" and strip.next.text() == "Finish" and not strip.score.text()
    for text in reversed(texts):
        app.keys("PgUp")
        assert (strip.text.text(), strip.reply.text()) == text
    assert not strip.back.isEnabled() and app.editor.document.variables.y_transform == "none"


def test_quick_presses_of_a_clicker_all_count(app):
    strip = begin(app, "counts")
    for _ in range(4):
        QTest.keyClick(app.window, Qt.Key.Key_PageDown)
    app.wait_until(lambda: strip.place.text() == "Step 3 of 5")


def test_the_keyboard_alone_does_a_step_and_is_told_of_it(app, monkeypatch):
    spoken = []
    monkeypatch.setattr(QAccessible, "updateAccessibility", lambda event: spoken.append(event.message()))
    strip = begin(app, "beat-the-line")
    app.keys("Right")
    assert strip.reply.text().startswith("✓ Wherever you put")
    app.keys("PgDown", "Tab")
    assert QApplication.focusWidget() is strip.choices[0]
    app.keys("3")
    assert strip.reply.text().startswith("✗ Not quite. The points on the right") and spoken[-1].endswith(
        "Try again."
    )
    assert [made.text()[0] for made in strip.choices[:3]] == ["①", "②", "✗"]
    app.keys("2")
    assert spoken[-1] == strip.reply.text() and spoken[-1].startswith("✓ Right. The pluses")
    app.keys("Space")
    assert strip.place.text() == "Step 3 of 5"


def test_numbers_follow_a_drag_and_the_answer_waits_for_its_end(app):
    strip = begin(app, "outlier")
    app.press(app.pixel(9, 10))
    app.move(app.pixel(9, 1))
    app.settle()
    assert strip.watched_values[0].text() == f"Slope: {app.fit.parameters[1]:.3f}" != "Slope: 0.905"
    assert not strip.reply.text()
    app.release(app.pixel(9, 1))
    assert strip.reply.text().startswith("✓ The slope has fallen from 0.905")
    app.press(app.pixel(9, 1))
    app.move(app.pixel(9, 10))
    assert "may no longer be true" in strip.reply.text()
    app.release(app.pixel(9, 10))
    app.push("Put it back")
    assert strip.reply.text().startswith("✓ The slope has fallen") and app.fit.data.y[8] < 1.1


def test_a_clicker_in_mid_drag_drops_the_drag_and_shows_the_answer(app):
    strip = begin(app, "outlier")
    app.press(app.pixel(9, 10))
    app.move(app.pixel(9, 1))
    app.keys("PgDown")
    app.release(app.pixel(9, 1))
    assert app.fit.data.y[8] == 2.5
    assert strip.reply.text().startswith(f"The slope has fallen from 0.905 to {app.fit.parameters[1]:.3f}")


def test_a_student_who_strays_sees_no_tick_and_gets_one_click_back(app):
    strip = begin(app, "bells-to-squares")
    app.keys(*["PgDown"] * 4)
    app.choose(app.control("noise").choice, "Laplace")
    assert "You have changed the noise" in strip.reply.text() and not any(
        one.isEnabled() for one in strip.choices[:3]
    )
    app.push("Put it back")
    app.push("Exactly the same")
    assert strip.reply.text().startswith("✓ Right. The blue dashes lie exactly")
    app.choose(app.control("noise").choice, "Laplace")
    assert "✓" not in app.text() + strip.choices[2].text()
    app.keys("Ctrl+Z")
    assert strip.reply.text().startswith("✓ Right.")


def test_a_fall_in_likelihood_by_the_wrong_road_is_no_standard_error(app):
    strip = begin(app, "error-bars")
    handles_to(app.fit.parameters[0] + 2.47, app.fit.parameters[1])(app)  # ℓ falls by 0.5, at the best slope
    assert "not quite the change" in strip.reply.text() and app.window.lessons.playing.asking


def test_locked_points_stay_put_and_say_why(app):
    begin(app, "beat-the-line")
    app.drag(app.pixel(7, 59), app.pixel(7, 80))
    app.click(app.pixel(3, 80))
    assert (app.fit.n, app.fit.data.y[5]) == (8, 59) and "keeps the data as it is" in app.text()


def test_what_is_no_number_costs_no_try(app):
    strip = begin(app, "pendulum")
    app.keys(*["PgDown"] * 8)
    app.type(strip.responses.box, "about ten")
    assert "was not taken" in strip.reply.text() and not app.window.lessons.playing.visit.record
    app.type(strip.responses.box, "9,8")
    assert strip.reply.text().startswith("✓ Right.")


def test_no_move_fits_on_the_windows_thread(app, monkeypatch):
    threads = set()
    for module in (changes, playback):
        monkeypatch.setattr(
            module,
            "analyse",
            lambda *given, **named: threads.add(current_thread()) or analyse(*given, **named),
        )
    for name in ("overfitting", "optimiser"):
        begin(app, name)
        app.keys(*["PgDown"] * 6)
    assert threads and main_thread() not in threads


def test_formulas_are_typeset_and_the_words_beside_them_stay_text(app):
    words = r"<b>x</b> \(\frac{n}{2}\) and \(\left(\) {n}"
    app.window.lessons.play(Lesson("T", "", (Step(capture(app.editor.document), words),)))
    app.settle()
    shown = QLabel.text(app.window.lessons.strip.text)
    assert shown.startswith("&lt;b&gt;x&lt;/b&gt; <img") and shown.endswith(" 5") and "frac" not in shown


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
    app.keys("PgDown", "PgDown")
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
    app.settle()
    assert "The lesson is damaged" in app.window.banner.text.text() and not app.editor.in_lesson
    app.window.files.open_path(good)
    app.settle()
    strip = app.window.lessons.strip
    assert strip.text.text() == markup
    assert {part.textFormat() for part in strip.findChildren(QLabel)} == {Qt.TextFormat.PlainText}
    assert_nothing_is_clipped(strip)
