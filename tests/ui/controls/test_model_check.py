import numpy as np
import pytest
from PySide6.QtWidgets import QLabel
from scipy.signal import lfilter

from likeline.analysis import checks
from likeline.ui.controls.model_check import ModelCheck
from tests.ui.driver import points

X = np.linspace(0, 10, 24)
NOISE = np.random.default_rng(1).normal(size=24)
LONG, WHITE = np.linspace(0, 10, 120), np.random.default_rng(2).normal(size=120)
COUNTS = np.random.default_rng(0).negative_binomial(2, 2 / (2 + np.exp(2 + X / 9)))


def verdict(app):
    view = app.window.findChild(ModelCheck)
    app.wait_until(lambda: view.current)
    return view


@pytest.mark.parametrize(
    ("document", "words", "click"),
    [
        (points(X, (X - 3) ** 2 + NOISE), "follow a pattern", "Fit a parabola"),
        (points(X, X + NOISE + 15 * (X == 10)), "Row 24 lies", "Use Student-t"),
        (points(X, X + NOISE, np.full(24, 0.2)), "error bars allow", "Rescale the error bars"),
        (points(X, X + NOISE, sigma=5.0), "too wide", "Estimate σ"),
        (points(LONG, 5 + 3 * LONG + (1 + LONG) * WHITE), "grows with x", "Let σ follow the curve"),
        (points(LONG, LONG + lfilter([1], [1, -0.6], WHITE)), "share their noise", "Allow for shared noise"),
        (points(X, 20 + 60 * np.exp(-X / 3) + NOISE, curve="c*exp(-x/tau)"), "pattern", "Add a constant"),
        (points(X, 20 + 60 * np.exp(-X / 3) + NOISE, curve="exponential"), "pattern", "Add a constant"),
        (points(X, 8 + X + NOISE, curve="origin"), "pattern", "Add an intercept"),
        (points(X, X + NOISE, curve="constant"), "pattern", "Add a slope"),
        (points(X, COUNTS, noise="poisson"), "counts vary", "Use negative binomial"),
    ],
)
def test_one_click_addresses_the_finding_and_can_be_undone(launch, document, words, click):
    app = launch(document)
    assert words in verdict(app).sentence.text()
    app.push(click)
    assert verdict(app).sentence.text() == "✓ Passes the model checks"
    assert not verdict(app).remedy.isVisible()
    app.keys("Ctrl+Z")
    assert words in verdict(app).sentence.text()


def test_no_check_runs_in_a_drag(launch, monkeypatch):
    app = launch(points(X, X + NOISE))
    assert verdict(app).sentence.text().startswith("✓")
    runs, run = [], checks.run_checks
    monkeypatch.setattr(checks, "run_checks", lambda *arguments: runs.append(1) or run(*arguments))
    app.press(app.pixel(X[0], X[0] + NOISE[0]))
    for height in (4, 8, 12):
        app.move(app.pixel(X[0], height))
        app.settle()
    assert not runs
    app.release(app.pixel(X[0], 12))
    assert "Row 1 lies" in verdict(app).sentence.text()
    assert len(runs) == 1


def test_five_points_earn_no_tick_and_the_check_page_says_why(app):
    assert not verdict(app).sentence.isVisible()
    listed = app.panel("diagnostics").checks.rows["checks"]
    app.wait_until(lambda: listed.current)
    app.settle()
    assert "The residuals show no pattern." in app.text(listed)
    assert "so few points" in app.text(listed)


def test_a_finding_and_its_button_take_the_width_of_the_check_page(launch):
    app = launch(points(X, (X - 3) ** 2 + NOISE))
    listed = app.panel("diagnostics").checks.rows["checks"]
    app.wait_until(lambda: listed.current)
    app.settle()
    sentence = next(one for one in listed.findChildren(QLabel) if one.isVisible() and "pattern" in one.text())
    assert sentence.width() > 0.85 * listed.width()
    app.push("Fit a parabola", listed)
    assert len(app.fit.names) == 3
