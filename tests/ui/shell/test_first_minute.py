"""What a teacher meets first: the sentence over the plot, moving σ, and hiding the answer."""

import numpy as np
import pytest

from likeline.document import edits
from likeline.storage import examples
from tests.ui.driver import points

X, Y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]


def said(app):
    return " ".join(app.window.headline.shown)


def test_the_sentence_follows_the_state_and_never_moves_the_plot(launch):
    app = launch(points(X, Y))
    place = app.plot.geometry()
    assert "smallest squares is the likeliest" in said(app)
    app.choose(app.control("noise").choice, "Laplace")
    assert "two fits differ" in said(app) and "lengths" in said(app)
    app.choose(app.control("noise").choice, "Bernoulli")
    assert app.editor.analysis.failure.text in said(app)
    app.editor.open("", points([], []))
    app.settle()
    assert all(way in said(app) for way in ("Click", "type", "paste", "drop"))
    assert app.plot.geometry() == place


def test_moving_sigma_changes_the_width_of_the_peak_and_nothing_else(launch):
    app = launch()
    curves, slider = app.panel("curves").curves, app.control("scale").slider
    pane, blue = curves.likelihood_pane, app.editor.style.likelihood

    def peak():
        return pane.x.pixel(curves.likelihood.best[0]), pane.y.pixel(curves.likelihood.best[1])

    def width():
        """Of what is drawn a quarter of the way down from the peak."""
        down = round(peak()[1] + pane.rect.height() / 4)
        return np.ptp(np.flatnonzero(app.drawn(blue, curves)[down - 2 : down + 2].any(axis=0)))

    before, across, widths = peak(), pane.x.span, []
    app.press(app.slider_place(slider.bar), slider.bar)
    for share in (0.05, 0.25, 0.45):
        app.move(app.slider_place(slider.bar, share), slider.bar)
        assert peak() == pytest.approx(before, abs=0.5)
        widths.append(width())
    spans = pane.spans
    app.release(app.slider_place(slider.bar), slider.bar)
    assert (
        pane.x.span == across and np.allclose(pane.spans, spans) and peak() == pytest.approx(before, abs=0.5)
    )
    assert 4 < widths[0] < widths[1] / 1.8 < widths[2] / 1.8**2
    assert "does not move" in said(app)


def test_the_box_shows_the_sigma_of_my_lines_bells(app):
    app.keys("M")
    assert float(app.control("scale").slider.box.text()) == pytest.approx(np.std(Y), abs=0.005)


@pytest.mark.parametrize("example", ["study", "engel", "cooling"])
def test_a_hidden_fit_is_not_in_the_middle_of_an_axis(launch, example):
    app = launch(examples.example(example).document())
    app.keys("F")
    low, high = app.panel("curves").curves.likelihood_pane.x.span
    assert 0.08 < abs((app.fit.parameters[1] - low) / (high - low) - 0.5) < 0.45
    app.keys("M")
    page = app.panel("curves")
    assert page.curves.message and page.relation.message and not app.control("scale").slider.box.text()


def test_an_outliers_square_is_whole(launch):
    app = launch(points([1, 2, 3, 4, 5, 6, 7, 8], [9, 2, 3, 4, 5, 6, 7, 8]))
    app.editor.apply("", edits.with_display(app.editor.document, bells=False))
    app.settle()
    top, foot = app.pixel(1, 9), app.pixel(1, app.fit.best((np.array([1.0]),))[0])
    filled = app.drawn(app.editor.style.tint(app.editor.style.least_squares, 0.2), tolerance=6)
    assert filled[round(top.y()) + 12].sum() > 0.9 * (foot.y() - top.y())


def test_data_without_negatives_is_shown_without_them(launch):
    app = launch(points([0, 1, 2, 30], [0.5, 40, 90, 1000]))
    for ticks in (app.plot.pane.x_ticks, app.plot.pane.y_ticks):
        assert ticks.marks[0][0] == 0
    app.editor.change_display("", log_y=True)
    assert 10 ** np.array(app.plot.pane.y_ticks.minor[:5]) == pytest.approx(
        [0.2, 0.3, 0.4, 0.5, 0.6], abs=0.11
    )


def test_the_curve_is_drawn_over_dense_points(launch):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 1500)
    app = launch(points(x, x + rng.normal(0, 0.3, 1500)))
    on_line = [app.pixel(at, app.fit.best((np.array([at]),))[0]) for at in np.linspace(1, 9, 40)]
    dark = app.drawn(app.editor.style.data)
    assert not any(dark[int(at.y()), int(at.x())] for at in on_line)


@pytest.mark.parametrize("size", [(1024, 768), (1366, 768)])
def test_sigma_can_be_slid_while_presenting_with_the_controls_away(app, size):
    strip, best = app.window.headline, app.fit.parameters
    assert strip.scale is None
    app.present(size)
    place = app.plot.geometry()
    app.slide(strip.scale.slider, 0.8)
    assert app.fit.scale > 1.5 and app.fit.parameters == pytest.approx(best) and "does not move" in said(app)
    assert app.plot.geometry() == place and not strip.label.geometry().intersects(strip.scale.geometry())
    assert "…" not in strip.label.text() and strip.scale.slider.bar.width() > 80
    app.keys("C")
    assert not strip.scale.isVisible()


def test_good_news_is_not_in_the_colour_of_a_warning(app):
    app.editor.said.emit("Exported “marks.csv”.")
    style, bar = app.editor.style, app.window.statusBar()
    assert app.drawn(style.foreground, bar).any() and not app.drawn(style.legible(style.warning), bar).any()


@pytest.mark.parametrize("height", [600, 660, 768])
def test_presenting_leaves_no_focus_ring_and_no_label_on_the_falling_curve(launch, height):
    app = launch()
    app.control("scale").slider.bar.setFocus()
    app.present((1366, height))
    assert app.plot.hasFocus() and not app.plot.focus_shown
    relation = app.panel("curves").relation
    box, first = relation.pane.rect, round(relation.pane.x.pixel(app.fit.sse)) + 20
    curve = app.drawn(app.editor.style.muted, relation)[round(box.top()) : round(box.bottom())]
    assert curve[:, first : round(box.right()) - 5].any(axis=0).all()
