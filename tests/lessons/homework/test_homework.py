"""A class's homework without a window: data of their own, progress, hand-ins and the table."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.lessons import HAND_IN_SUFFIX, lesson_file
from likeline.lessons.changes import capture
from likeline.lessons.course import bundled
from likeline.lessons.homework import hand_in, progress
from likeline.lessons.homework.class_table import collect
from likeline.lessons.homework.hand_in import Mark
from likeline.lessons.homework.personal import personalised
from likeline.lessons.lesson import Ask, Change, Lesson, LessonTable, Step
from likeline.lessons.playback import Playback
from likeline.lessons.worked import worked_steps
from likeline.storage import examples

NAMES = [f"Student {number:02}" for number in range(27)] + ['=SUM(A1), "Jo"', "<b>Zoë</b> 李", "Student 99"]


def begun(name, student):
    return Playback.begin(personalised(bundled(name), student), student)


def points(playing):
    data = analyse(playing.document).points.data
    return data.x[0], data.y


def on(playing):
    return playing.forward(playing.document)


def test_a_name_settles_the_data_however_it_is_typed():
    ada, again, bo = (points(begun("own-line", name))[1] for name in ("Ada King", " ada  KING ", "Bo"))
    assert list(ada) == list(again) != list(bo) and list(ada) == list(ada.round(1))
    assert list(points(begun("own-line", "Ada King").skip_to(3))[1]) == list(ada)


@pytest.mark.parametrize("name", ["own-line", "slope-to-result"])
def test_every_step_holds_on_each_students_data(name):
    for student in NAMES[:6]:
        assert not any(worked.slips for worked in worked_steps(personalised(bundled(name), student)))


@pytest.mark.parametrize("name", ["pendulum", "decay-counts", "pass-fail", "cooling"])
def test_own_data_suits_the_model_of_the_scene(name):
    document = examples.example(name).document()
    lesson = Lesson("T", "", (Step(capture(document)),), personal=True)
    own, usual = analyse(Playback.begin(personalised(lesson, "Ada")).document).fit, analyse(document).fit
    assert own.n == usual.n and list(own.data.y) != list(usual.data.y)
    assert (
        np.abs(own.parameters - usual.parameters) < 5 * np.maximum(own.std_errors, usual.std_errors)
    ).all()


def homework(number, student):
    """Student `number` works by hand, with numpy. Returns the hand-in and the marks that it deserves."""
    playing = begun("own-line", student)
    slope, intercept = np.polyfit(*points(playing), 1)
    best = edits.with_my_line(playing.document, edits.as_my_line(analyse(playing.document).fit.best))
    playing = on(playing.place_line(best) if number % 2 else playing.show_answer())
    marks = [Mark.RIGHT if number % 2 else Mark.SHOWN]
    for value, slips in (
        (intercept + 4.5 * slope, number % 3),
        (5 - intercept - 6.5 * slope, number % 5 == 0),
    ):
        for typed in [f"{-value:.2f}", "99", f"{value:.2f}"][:slips] + [f"{value:.2f}"] * (slips < 2):
            playing = playing.enter_number(typed, float(typed), playing.document)
        marks.append([Mark.RIGHT, Mark.SECOND_TRY, Mark.WRONG][slips])
        playing = on(playing)
    if number % 7 == 0:  # handed in unfinished
        return hand_in.collected(playing, student), [*marks, Mark.BLANK, Mark.BLANK]
    playing = on(playing.enter_sentence(f'=HYPERLINK("x"); {{slope}}, says\n{student}', playing.document))
    playing = playing.choose(0, playing.document) if number % 4 == 0 else playing
    work = hand_in.collected(playing.choose(1, playing.document), student)
    return work, [*marks, Mark.GIVEN, Mark.SECOND_TRY if number % 4 == 0 else Mark.RIGHT]


def test_thirty_hand_ins_one_damaged_give_the_class_table(tmp_path):
    deserved = {}
    for number, student in enumerate(NAMES):
        work, deserved[student] = homework(number, student)
        folder = tmp_path / f"upload {number}" if number % 2 else tmp_path
        folder.mkdir(exist_ok=True)
        raw = hand_in.encode(work)
        (folder / f"{number}{HAND_IN_SUFFIX}").write_bytes(raw[:-300] if student == "Student 99" else raw)
    del deserved["Student 99"]
    (tmp_path / f"._0{HAND_IN_SUFFIX}").write_bytes(b"\0\5")
    found = collect([tmp_path])
    (table,), ((path, cause),) = found.tables, found.skipped
    assert path.stem == "29" and "damaged" in cause and not table.repeated_names()
    assert {work.student: [one.mark for one in work.answers] for _, work in table.rows} == deserved
    assert table.marks(1) == {Mark.RIGHT: 10, Mark.SECOND_TRY: 10, Mark.WRONG: 9}
    assert table.commonest_mistake(4) == ("The line was fitted badly", 6)

    rows = {
        row["Student"].lstrip("'"): row
        for row in csv.DictReader(io.StringIO(table.csv().decode("utf-8-sig")))
    }
    assert set(rows) == set(deserved)
    for student, marks in deserved.items():
        row = rows[student]
        assert [row[f"Step {step} mark"] for step in range(1, 6)] == [mark.value for mark in marks]
        assert (row["Right at first try"], row["Out of"]) == (str(marks.count(Mark.RIGHT)), "4")
        assert not any(cell.startswith(("=", "+", "@")) for cell in row.values())
    second = rows["Student 01"]
    assert float(second["Step 2 first try"]) == -float(second["Step 2 last try"])
    assert second["Step 4 last try"] == '\'=HYPERLINK("x"); {slope}, says Student 01'


def test_other_lessons_and_namesakes_are_kept_apart(tmp_path):
    for place, (name, student) in enumerate((("sigma", "Jo Li"), ("sigma", "jo li"), ("counts", "Jo Li"))):
        work = hand_in.collected(begun(name, student), student)
        (tmp_path / f"{place}{HAND_IN_SUFFIX}").write_bytes(hand_in.encode(work))
    (tmp_path / f"new{HAND_IN_SUFFIX}").write_text(json.dumps({"format": "likeline-hand-in", "version": 9}))
    found = collect([tmp_path])
    assert [(len(table.rows), len(table.repeated_names())) for table in found.tables] == [(2, 1), (1, 0)]
    assert "newer Likeline" in found.skipped[0][1]


def test_going_back_cannot_turn_a_seen_answer_into_a_first_try():
    playing = Playback.begin(bundled("sigma")).show_answer()
    playing = playing.back(playing.document)
    playing = playing.choose(1, playing.document)
    assert hand_in.collected(playing, "Jo").answers[0].mark is Mark.SHOWN


def test_looking_back_keeps_later_answers():
    playing = Playback.begin(bundled("counts")).skip_to(3)
    playing = playing.choose(1, playing.document)
    for _ in range(7):
        playing = playing.back(playing.document)
    assert playing.at_start
    playing = on(on(on(playing.show_answer())))
    assert playing.index == 3 and playing.reply(analyse(playing.document)).startswith("✓ Right.")


def test_progress_comes_back_whole_and_damage_is_no_progress(tmp_path):
    playing = begun("own-line", "Ada").skip_to(1)
    playing = playing.enter_number("3", 3.0, playing.document)
    progress.keep(playing, "12.", path := progress.progress_path(tmp_path, bundled("own-line"), "Ada"))
    saved = progress.find(progress.progress_path(tmp_path, bundled("own-line"), "ADA"))
    back = progress.resumed(playing.lesson, saved)
    assert (back.index, back.student, saved.typing, back.visit.tries) == (
        1,
        "Ada",
        "12.",
        playing.visit.tries,
    )
    assert not back.doubt(analyse(back.document)) and back.right_number() == playing.right_number()
    assert progress.find(progress.progress_path(tmp_path, bundled("own-line"), "Bo")) is None
    path.write_bytes(path.read_bytes()[:99])
    assert progress.find(path) is None


@pytest.mark.parametrize(
    ("ask", "inside", "outside"),
    [
        (Ask("number", "0.3", 0.1), (0.2, 0.4), (0.19, 0.41)),
        (Ask("number", "-n", 5, True), (-7.6, -8.4), (-7.5, 8)),
    ],
)
def test_a_tolerance_includes_its_edges(ask, inside, outside):
    step = Step(Change(LessonTable(examples.example("study").document())), ask=ask)
    playing = Playback.begin(Lesson("T", "", (step,)))
    verdicts = [
        playing.enter_number("", value, playing.document).visit.record[0].right for value in inside + outside
    ]
    assert verdicts == [True, True, False, False]
    shown = playing.show_answer()
    assert shown.reply(analyse(shown.document)) in ("It is 0.3.", "It is −8.")


def test_a_lesson_of_format_1_plays_to_its_end_and_can_be_handed_in():
    lesson = lesson_file.load(Path(__file__).parents[2] / "saved" / "format-1.likeline-lesson")
    steps = list(worked_steps(lesson))
    assert "The total is 0" in steps[1].answer and not any(one.slips for one in steps)
    work = hand_in.collected(Playback.begin(lesson).skip_to(4), "Jo")
    assert [one.mark for one in work.answers] == [Mark.SHOWN] * 4 + [Mark.BLANK]
