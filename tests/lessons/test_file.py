import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from likeline.analysis import pins
from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import DataColumn, DataTable, as_rows
from likeline.lessons import lesson_file
from likeline.lessons.changes import MOST_ROWS, capture, changed
from likeline.lessons.drafts import LessonDraft
from likeline.lessons.goals import GOALS
from likeline.lessons.lesson import Goal, Lesson, LessonError, Step
from likeline.lessons.playback import Playback
from likeline.lessons.values import VALUES
from likeline.storage import examples
from likeline.storage.records import Setup
from likeline.ui.base.locks import try_lock


def file_with(*steps, **more):
    whole = {"format": "likeline-lesson", "version": 1, "lesson": {"title": "T", "steps": steps}}
    return json.dumps(whole | more).encode()


def round_trip(*documents):
    raw = lesson_file.encode(Lesson("T", "", tuple(Step(capture(document)) for document in documents)))
    return raw, [changed(step.start, Document()) for step in lesson_file.decode(raw).steps]


@pytest.mark.parametrize("name", ["pendulum", "stack-loss", "pass-fail", "wavy"])
def test_a_captured_scene_comes_back_as_it_was(name):
    document = edits.exclude_rows(examples.example(name).document(), as_rows([2]))
    document = edits.with_viewport(pins.pin_fit(analyse(document)), x_range=(0.0, 3.0), panel="map")
    _, (back,) = round_trip(document)
    assert replace(back, table=document.table) == document
    assert list(analyse(back).fit.parameters) == list(analyse(document).fit.parameters)


def test_only_the_plotted_columns_and_the_remaining_rows_are_handed_out():
    columns = (
        DataColumn("Pupil", np.full(4, np.nan), "text", dict(enumerate(["Ada", "Bo", "Cy", "Di"]))),
        DataColumn("Mark", np.array([50.0, 61.0, 987654.0, 80.0])),
        DataColumn("Phone", np.full(4, 5550123.0)),
        DataColumn("Hours", np.array([1.0, 2.0, 3.0, 4.0])),
    )
    data = DataTable(columns, np.arange(1, 5), title="Class 9b", notes=("private",), measured=True)
    document = edits.move_point(Document(data, Variables((3,), 1)), 0, None, 55.0)
    document = edits.exclude_rows(edits.remove_rows(document, as_rows([2])), as_rows([3]))
    raw, (back,) = round_trip(document)
    assert not [word for word in (b"Ada", b"Pupil", b"5550123", b"987654", b"9b", b"private") if word in raw]
    sample = analyse(back).points.data
    assert (list(sample.x[0]), list(sample.y), sample.y_name) == ([1, 2], [55, 61], "Mark")
    assert list(back.table.excluded) == [2]


def test_a_table_is_written_once_however_many_steps_use_it():
    document = examples.example("study").document()
    raw, (_, second) = round_trip(document, edits.set_model(document, noise="laplace"))
    assert len(json.loads(raw)["tables"]) == 1 and second.model.noise.spec == "laplace"


def test_too_many_rows_are_refused():
    with pytest.raises(LessonError, match="at most 100,000 rows"):
        capture(Document(DataTable.from_values({"x": np.zeros(MOST_ROWS + 1), "y": np.zeros(MOST_ROWS + 1)})))


PADDED = {
    "format": "likeline",
    "version": 1,
    "data": {"columns": [{"name": "x"}, {"name": "y"}], "added": 200_000},
}


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"x,y\n1,2", "not a Likeline lesson"),
        (b"[]", "not a Likeline lesson"),
        (file_with({"text": "Hello"})[:-9], "damaged"),
        (file_with(version=3), "newer Likeline"),
        (file_with({"script": "print(1)"}), "unknown field `script`"),
        (file_with({"text": "a" * 501}), "length <= 500"),
        (file_with(*[{}] * 61), "length <= 60"),
        (file_with({"start": {"data": "../lessons/sigma"}}), "neither one of its tables nor an example"),
        (file_with({"start": {"data": 0}}), "neither one of its tables nor an example"),
        (file_with({"start": {"data": 0}}, tables=[PADDED]), "more than 100,000 rows"),
        (file_with({}, {"goal": {"kind": "win"}}), "Step 2.*no goal called “win”"),
        (file_with({"goal": {"kind": "at_least", "name": "luck"}}), "no live value called “luck”"),
        (file_with({"goal": {"kind": "noise_is", "name": "pink"}}), "setup.noise is not valid"),
        (file_with({"controls": ["volume"]}), "no control called “volume”"),
        (file_with({"start": {"setup": {"nois": "laplace"}}}), "“nois”"),
        (file_with({"start": {"scene": {"sampling": {"count": -1}}}}), "scene.sampling is not valid"),
        (file_with({"start": {"data": "study", "variables": {"y": 7}}}), "column does not exist"),
        (
            file_with({"start": {"data": "study"}, "action": {"exclude": [9]}}),
            "row that its data does not have",
        ),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(raw, cause):
    with pytest.raises(LessonError, match=cause):
        lesson_file.decode(raw)


def test_an_oversized_or_missing_file_is_refused(tmp_path):
    with pytest.raises(LessonError, match="cannot be read"):
        lesson_file.load(tmp_path / "none")
    with (tmp_path / "big").open("wb") as file:
        file.truncate(lesson_file.MOST_BYTES + 1)
    with pytest.raises(LessonError, match="at most 32 MiB"):
        lesson_file.load(tmp_path / "big")


def test_braces_that_name_no_value_stay_text():
    text = "{n} {start.n} {n.__class__} {0} {nothing}\n<b>"
    playing = Playback.begin(lesson_file.decode(file_with({"start": {"data": "study"}, "text": text})))
    fewer = edits.remove_rows(playing.visit.opening, as_rows([0]))
    assert playing.question(analyse(fewer)) == "7 8 {n.__class__} {0} {nothing} <b>"


def scenes():
    yield from (examples.example(name).document() for name in ("stack-loss", "cooling", "pass-fail"))
    for x, y in (([], []), ([1], [1]), ([1, 2], [3, 3]), ([1, 2, 3], [1e150, -1e150, 1e150])):
        for setup in (Setup(), Setup(sigma=1.0, prior="normal:1,1"), Setup(prior="lasso:0")):
            yield Document(DataTable.from_values({"x": x, "y": y}), model=setup.model())


def test_every_value_and_goal_copes_with_any_scene():
    for document in scenes():
        analysis = analyse(edits.with_display(document, show_my_line=True))
        for name, value in VALUES.items():
            assert not {"nan", "inf", ""} & set(value.text(analysis).split(" ")), name
        for name, kind in GOALS.items():
            assert kind.met(Goal(name, "slope", 1.0), analysis, document) in (True, False)


def test_drafts_of_two_windows_both_survive(tmp_path):
    LessonDraft(tmp_path, try_lock).keep(Lesson("One"))
    LessonDraft(tmp_path, try_lock).keep(Lesson("Two"))
    (tmp_path / "draft-0.likeline-lesson").write_text("half a file")
    titles = set()
    for _ in range(2):
        titles.add((draft := LessonDraft(tmp_path, try_lock)).resume().title)
        draft.discard()
    assert titles == {"One", "Two"} and LessonDraft(tmp_path, try_lock).resume() is None


def test_the_manuals_example_plays():
    manual = (Path(__file__).parents[2] / "docs" / "writing-lessons.md").read_text(encoding="utf-8")
    playing = Playback.begin(lesson_file.decode(manual.split("```json")[1].split("```")[0].encode()))
    playing = playing.show_answer()
    assert playing.reply(analyse(playing.document)) == "It has gone from 0.587 to 0.843."
