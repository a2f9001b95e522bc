"""Files written by released versions. They are never regenerated: each must go on opening, whole."""

from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import curve_fit

from likeline.analysis import pins
from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Guess, Variables, Viewport
from likeline.document.figure import FigureSettings
from likeline.lessons import lesson_file
from likeline.lessons.homework import hand_in
from likeline.lessons.homework.personal import personalised
from likeline.lessons.homework.progress import fingerprint
from likeline.lessons.worked import worked_steps
from likeline.reports.results import estimates
from likeline.storage import disk
from likeline.storage.records import Settings, Setup

SAVED = Path(__file__).parents[1] / "saved"


def test_a_document_of_format_1():
    document = disk.load(SAVED / "format-1.likeline")
    analysis, scene = analyse(document), Settings.of(document).scene
    points = analysis.points
    assert (list(points.data.x[0]), list(points.data.y)) == ([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
    assert list(points.altered) == [2, 8] and document.table.columns[2].base[2] == 9
    assert [line for line, _ in points.left_out()] == [7, 8, 10] and document.table.columns[0].text(1) == "b"
    assert (document.variables, Setup.of(document.model)) == (
        Variables((1,), 2, 3, "rescaled"),
        Setup(noise="student-t:4"),
    )
    assert document.viewport == Viewport((0.1, 6.5), (0.0, 8.0), "map")
    assert analysis.my_line.parameters == pytest.approx([2.2, 0.25]) and len(analysis.trail) == 1
    assert pins.drawable(analysis)[0][2].parameters == pytest.approx([2.2, 0.6])
    assert scene.pins[0].aic == pytest.approx(16.5195, abs=1e-4)
    assert (scene.bells, scene.confidence_band, scene.predict_at) == (False, True, (2.5,))
    assert (scene.descent.method, scene.sampling.seed, scene.sampling.count) == ("newton", 7, 100)


def test_a_lesson_of_format_1():
    lesson = lesson_file.load(SAVED / "format-1.likeline-lesson")
    assert lesson.title == "Beat the line" and len(lesson.steps) == 5
    assert lesson.steps[0].text.startswith("Each dot is a student") and lesson.steps[0].goal is not None


def test_a_document_of_format_2():
    document = disk.load(SAVED / "format-2.likeline")
    analysis, display = analyse(document), document.display
    conc = np.tile([0.5, 1, 2, 4, 8, 16], 2)
    rate = np.array([12.3, 19.4, 31.0, 39.7, 47.7, 52.5, 18.2, 29.5, 44.6, 57.6, 73.8, 81.1]) / 10
    (control, treated, k), covariance = curve_fit(
        lambda x, control, treated, k: np.repeat([control, treated], 6) * x / (k + x),
        *(conc, rate, [6, 9, 2], np.full(12, 0.1)),
        absolute_sigma=True,
    )
    assert analysis.fit.names == ("V[control]", "V[treated]", "K")
    assert analysis.fit.parameters == pytest.approx([control, treated, k], rel=1e-6)
    assert analysis.fit.std_errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-5)
    found = {row.name: row.value for row in estimates(analysis)}
    assert found["gain"] == pytest.approx(treated / control, rel=1e-6)
    assert pytest.approx(4.1 * k / (treated - 4.1), rel=1e-6) in found.values()
    setup = Setup.of(document.model)
    assert (setup.bounds, setup.shared, document.pages.level) == ((("K", 0.0, None),), ("K",), 0.9)
    assert (display.replicates, display.log_x, document.viewport.panel) == ("sem", True, "results")
    assert display.figure == FigureSettings(
        "Rates and K_m", None, "v / mg s^{-1}", (("treated", "With drug"),), box_at=(0.75, 0.7)
    )
    assert document.pins[0].aic == pytest.approx(analysis.fit.aic)
    edited = edits.with_cells(document, np.array([0]), {2: np.array([20.0])})
    assert analyse(edited).points.data.y[0] == 2.0  # the computed column still follows its source


def test_the_dropped_assumptions_in_format_2():
    document = disk.load(SAVED / "format-2-assumptions.likeline")
    fit = analyse(document).fit
    (xx, xy), (_, yy) = np.cov(fit.data.x[0], fit.data.y)
    deming = (yy - 4 * xx + np.sqrt((yy - 4 * xx) ** 2 + 16 * xy**2)) / (2 * xy)  # bars of 0.4 and 0.2
    assert fit.n == 12 and fit.parameters[1] == pytest.approx(deming, rel=1e-8)
    assert [Setup.of(pin.model) for pin in document.pins] == [Setup(rho=0.5), Setup(sigma_power=1.0)]
    assert document.display.guesses == (Guess("Ada", (2.0, 0.4)),) and document.display.point_of_means
    assert document.pages.sampling.ignoring and document.pages.by_sums


def test_a_lesson_and_a_hand_in_of_format_2():
    lesson = lesson_file.load(SAVED / "format-2.likeline-lesson")
    assert lesson.title == "A line of your own" and lesson.personal
    assert [step.ask and step.ask.kind for step in lesson.steps][:4] == [
        "line",
        "number",
        "number",
        "sentence",
    ]
    assert not any(step.slips for step in worked_steps(personalised(lesson, "Ada")))
    work = hand_in.load(SAVED / "format-2.likeline-hand-in")
    assert (work.student, work.lesson, work.lesson_id) == ("Student 01", lesson.title, fingerprint(lesson))
    assert work.score == "3 of 4 right at the first try, and 1 at the second."
    assert all(analyse(answer.document()).fit for answer in work.answers)
