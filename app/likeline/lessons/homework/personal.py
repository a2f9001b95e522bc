"""Giving each student y values of their own, drawn around the lesson's fit and seeded from their name."""

import hashlib
import unicodedata
from dataclasses import replace

import msgspec
import numpy as np

from likeline.analysis.analysis import analyse
from likeline.analysis.exploring import sampling
from likeline.document import edits
from likeline.document.document import Document, SamplingSettings
from likeline.document.table import DataColumn
from likeline.document.transforms import TRANSFORMS
from likeline.lessons.changes import with_settings
from likeline.lessons.lesson import Change, Lesson, LessonError, LessonTable, Step
from likeline.lessons.worked import worked_steps
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel

_MOST_DRAWS = 40


def name_key(student: str) -> str:
    """Return a name without the differences of case and spacing that one person types."""
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def _as_precise_as(model: Array, values: Array) -> Array:
    """Return the values with as many decimals as the lesson's own, so that they look measured."""
    model = model[np.isfinite(model)]
    decimals = next((count for count in range(7) if np.array_equal(model.round(count), model)), None)
    return values if decimals is None else values.round(decimals)


def _redrawn(table: LessonTable, scene: Document, seed: int) -> LessonTable:
    """Return the table with y, and an x that has errors, drawn from the scene's fit, if that has scatter."""
    analysis, variables = analyse(scene), scene.variables
    run = sampling.begin(analysis.fit, SamplingSettings(seed=seed)) if analysis.fit else None
    if run is None or isinstance(run, Failure):
        return table
    drawn, data = run.source.sample(0), table.document.table
    columns, rows = list(data.columns), analysis.points.rows
    measured = [(variables.y, variables.y_transform, drawn.y * drawn.extra.get("trials", 1))]
    measured += [(variables.x[0], variables.x_transform, drawn.x[0])] * (drawn.x_error is not None)
    for index, transform, plotted in measured:
        values = columns[index].values(data.size).copy()
        with np.errstate(all="ignore"):
            fresh = TRANSFORMS[transform].inverse(plotted)
        values[rows] = np.where(np.isfinite(fresh), _as_precise_as(values, fresh), values[rows])
        columns[index] = _holding(columns[index], values)
    return LessonTable(edits.with_table(table.document, columns=tuple(columns)))


def _holding(column: DataColumn, values: Array) -> DataColumn:
    count = len(column.base)
    return replace(column, base=values[:count], edited_values=values[column.edited_rows])


def _with_tables_redrawn(lesson: Lesson, seed: int) -> Lesson:
    """Return the lesson with each table drawn once, under the model of the first scene that shows it."""
    drawn: dict[bytes, LessonTable] = {}

    def own(change: Change) -> Change:
        if change.data is None:
            return change
        if change.data.encoded not in drawn:
            drawn[change.data.encoded] = _redrawn(change.data, with_settings(change, Document()), seed)
        return msgspec.structs.replace(change, data=drawn[change.data.encoded])

    def own_step(step: Step) -> Step:
        changes = {name: own(one) for name in ("start", "action", "then") if (one := getattr(step, name))}
        return msgspec.structs.replace(step, **changes)

    return msgspec.structs.replace(lesson, steps=tuple(map(own_step, lesson.steps)), personal=False)


def personalised(lesson: Lesson, student: str, cancel: CancelCheck = never_cancel) -> Lesson:
    """Return the lesson on this student's data: the first draw of which its steps are as true as they were.

    Raises LessonError.
    """
    if not lesson.personal:
        return lesson
    allowed = [set(worked.slips) for worked in worked_steps(lesson, cancel)]
    for draw in range(_MOST_DRAWS):
        digest = hashlib.sha256(f"{name_key(student)}\n{lesson.title}\n{draw}".encode(errors="replace"))
        own = _with_tables_redrawn(lesson, int.from_bytes(digest.digest()[:7], "big"))
        steps = zip(worked_steps(own, cancel), allowed, strict=True)
        if all(set(worked.slips) <= slips for worked, slips in steps):
            return own
    raise LessonError("No data could be drawn for which all its steps hold. Tell whoever set it.")
