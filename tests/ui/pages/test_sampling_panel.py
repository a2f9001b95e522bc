import csv
import re

import numpy as np
import pytest
from PySide6.QtTest import QTest
from scipy import stats

from likeline.analysis.exploring import sampling
from likeline.storage import examples, format
from likeline.ui.pages.sampling import runner
from tests.ui.driver import LEFT, points
from tests.ui.exported import save_as


@pytest.fixture(autouse=True)
def without_pauses(monkeypatch):
    monkeypatch.setattr(runner, "_PAUSE_SECONDS", 0)


def numbers(panel):
    return [float(found.replace(",", "")) for found in re.findall(r"\d[\d,]*\.?\d*", panel.verdict.text())]


def test_one_sample_is_drawn_with_its_own_fit(app):
    panel, green = app.panel("sampling"), app.editor.style.truth
    app.type(panel.scale, "0.3")
    app.push("Draw 1 sample")
    sample = panel.runner.run.latest
    assert numbers(panel) == [pytest.approx(stats.linregress(sample.x[0], sample.y).slope, abs=1e-4)]
    at = app.pixel(sample.x[0][2], sample.y[2])
    assert app.drawn_near(green, at, radius=6)
    app.keys("E")
    assert not panel.isVisible() and app.plot.underlay
    app.keys("E")
    app.panel("curves")
    assert not app.drawn_near(green, at, radius=6) and not app.plot.underlay_keys


def test_thousands_build_up_and_agree_with_theory(app):
    panel, counts = app.panel("sampling"), []
    for box, text in ((panel.value, "2"), (panel.scale, "3"), (panel.size_box, "10"), (panel.seed, "7")):
        app.type(box, text)
    panel.progress.valueChanged.connect(counts.append)
    app.push("10,000", panel)
    assert len(counts) > 15 and counts == sorted(counts) and counts[-1] == 10_000
    x = np.linspace(1, 5, 10)
    error = 3 / np.sqrt(((x - 3) ** 2).sum())
    assert numbers(panel) == pytest.approx([2, error, error], rel=0.025)
    assert app.drawn(app.editor.style.tint(app.editor.style.likelihood, 0.55), panel.plot, 3).mean() > 0.08
    app.choose(panel.shown, "95%")
    assert numbers(panel)[:2] == [pytest.approx(9500, abs=70), 10_000]
    app.choose(panel.shown, "Noise variance: SSE/n")
    assert numbers(panel) == pytest.approx([7.2, 80, 9, 80], rel=0.02)
    app.choose(panel.shown, "Noise variance: SSE/(n − 2)")
    assert numbers(panel) == pytest.approx([9, 100, 9, 100], rel=0.02)


def test_a_run_is_undone_and_saved_with_the_document(app, launch):
    panel = app.panel("sampling")
    app.push("Draw 100 samples")
    first = panel.verdict.text()
    app.push("Draw 100 samples")
    assert panel.verdict.text() != first
    app.keys("Ctrl+Z")
    assert panel.verdict.text() == first
    again = launch(format.decode(format.encode(app.editor.document)))
    assert again.window.tabs.panels["sampling"].verdict.text() == first


def test_changed_data_never_keeps_the_old_samples(app):
    panel = app.panel("sampling")
    app.push("Draw 100 samples")
    app.press(app.pixel(5, 5))
    app.move(app.pixel(5, 3))
    assert app.plot.underlay is None and not panel.verdict.text()
    app.release(app.pixel(5, 3))
    assert panel.runner.run.summary.target == pytest.approx(app.fit.parameters)
    assert panel.progress.value() == 100


def test_cancel_keeps_what_has_arrived_and_heavy_tails_favour_likelihood(launch):
    x = np.linspace(0, 1, 30)
    app = launch(points(x, x + np.sin(40 * x), noise="student-t:1.5"))
    panel = app.panel("sampling")
    app.choose(panel.shown, "Squares against")
    QTest.mouseClick(panel.draws[2], LEFT)
    app.wait_until(lambda: panel.progress.value() > 150)
    app.push("Cancel", panel)
    assert 150 < app.editor.document.pages.sampling.count == len(panel.runner.run.results) < 10_000
    assert numbers(panel)[0] > 1.5 and panel.stop.text() == "Reset"


def test_the_bootstrap_agrees_with_scipy(launch):
    app = launch(examples.example("engel").document())
    panel, sample = app.panel("sampling"), app.fit.data
    app.choose(panel.source, "Bootstrap")
    app.push("10,000", panel)

    def slope(x, y, axis):
        x = x - x.mean(axis, keepdims=True)
        return (x * y).sum(axis) / (x * x).sum(axis)

    theirs = stats.bootstrap((sample.x[0], sample.y), slope, paired=True, method="percentile", random_state=1)
    sd, _, low, high, _ = numbers(panel)
    assert [sd, low, high] == pytest.approx([theirs.standard_error, *theirs.confidence_interval], rel=0.04)


def test_the_export_carries_the_seed_and_every_sample(app, tmp_path):
    panel = app.panel("sampling")
    app.type(panel.seed, "42")
    app.push("Draw 100 samples")
    app.push("Export", panel)
    save_as(app, tmp_path / "run")
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 100 and {row["seed"] for row in rows} == {"42"}
    last = panel.runner.run.latest
    line = stats.linregress(last.x[0], last.y)
    found = [float(rows[-1][f"{group} slope"]) for group in ("true", "estimated", "upper 95%")]
    assert found == pytest.approx([0.6, line.slope, line.slope + stats.t.ppf(0.975, 3) * line.stderr])


def test_bad_settings_are_explained(app):
    panel = app.panel("sampling")
    for box, text, why in (
        (panel.scale, "-1", "positive number"),
        (panel.seed, "1.5", "whole number"),
        (panel.size_box, "1e9", "1,000,000 points"),
    ):
        app.type(box, text)
        assert why in panel.verdict.text()
    assert not app.editor.undo_stack.canUndo()
    app.type(panel.size_box, "1")
    assert "more" in panel.plot.message and not panel.draws[0].isEnabled()


def test_counts_too_large_to_draw_are_refused(launch):
    app = launch(examples.example("decay-counts").document())
    app.type((panel := app.panel("sampling")).value, "9")
    assert "too large to draw" in panel.plot.message


@pytest.mark.parametrize(
    "document",
    [
        *(examples.example(name).document() for name in ("pendulum", "cooling", "pass-fail", "stack-loss")),
        points([1, 2], [1, 3], sigma=1.0),
        points([1, 2, 3, 4], [1, 3, 2, 5], prior="lasso:50"),
        points(1.7e12 + np.arange(5.0), [1e-19, 3e-19, 2e-19, 5e-19, 6e-19], noise="laplace"),
    ],
)
def test_every_view_of_any_model_reads_cleanly(launch, document):
    app = launch(sampling.with_sampling(document, count=45, n=max(document.table.size - 1, 2)))
    panel = app.panel("sampling")
    for view in range(panel.shown.count()):
        app.choose(panel.shown, panel.shown.itemText(view))
        assert panel.progress.value() == 45 and not panel.plot.message
        assert panel.verdict.text() and not re.search(r"nan|inf|–", panel.verdict.text())
        assert app.drawn(app.editor.style.truth, panel.plot).any()


def test_a_hidden_best_fit_is_not_given_away(app):
    panel = app.panel("sampling")
    app.push("Draw 100 samples")
    app.push("Best fit")
    assert "hidden" in panel.plot.message and not panel.verdict.text()
    assert not panel.value.text() and not panel.scale.text()
    assert app.plot.underlay is None and not panel.export.isEnabled()
    app.type(panel.value, "2")
    app.type(panel.scale, "1")
    assert panel.runner.run is None  # the intercept is still the fit's
    app.choose(panel.parameter, "intercept")
    app.type(panel.value, "-1")
    assert panel.runner.run.summary.target == pytest.approx([-1, 2]) and app.plot.underlay
    app.choose(panel.source, "Bootstrap")
    assert panel.runner.run is None
