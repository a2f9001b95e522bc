"""Files written by released versions. They are never regenerated: each must go on opening, whole."""

from pathlib import Path

import pytest

from likeline.analysis import pins
from likeline.analysis.analysis import analyse
from likeline.document.document import Variables, Viewport
from likeline.lessons import lesson_file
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
