"""Live values where the points are in groups."""

from likeline.analysis.analysis import analyse
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.table import DataTable
from likeline.lessons.lesson import Ask, Change, Lesson, LessonTable, Step
from likeline.lessons.wording import LiveValues, filled
from likeline.lessons.worked import worked_steps

TABLE = DataTable.from_values({"x": [1, 2, 3] * 2, "y": [1, 2.3, 3, 4, 6.3, 8], "run": [1, 1, 1, 2, 2, 2]})
POOLED = edits.with_display(Document(TABLE), predict_at=(4.0,))
GROUPED = edits.with_display(edits.with_variables(POOLED, group=2), predict_at=(3.0,))


def written(text, document):
    return filled(text, LiveValues(analysis := analyse(document), analysis))


def test_a_prediction_names_each_group():
    assert written("{prediction}", POOLED) == "7.1"
    assert written("{prediction}", GROUPED) == "3.1 for 1 and 8.1 for 2"


def test_no_group_stands_for_all_in_a_sum_or_a_right_number():
    def slips(text, ask=None):
        step = Step(Change(LessonTable(GROUPED)), text, ask=ask)
        return " ".join(next(worked_steps(Lesson("L", "", (step,)))).slips)

    assert slips("{prediction}") == ""
    assert "Each group has its own" in slips("{=2*prediction}")
    assert "no value" in slips("How high?", Ask("number", "prediction"))
