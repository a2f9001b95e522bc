"""x from y: for the readings that were typed, and for the rows that have a y and no x."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.categories import categorical_predictors
from likeline.document.document import Document
from likeline.document.groups import group_codes
from likeline.document.row_filter import passes_filters
from likeline.document.table import as_rows, union, without
from likeline.document.transforms import TRANSFORMS
from likeline.stats.base.dataset import Indices
from likeline.stats.inference.inverse import Calibration, Inverse
from likeline.text.numbers import UNDEFINED, number, number_text, with_error
from likeline.text.words import listed

MOST_ROWS = 500


@dataclass(frozen=True)
class Unknown:
    """One unknown on one group's curve. Its numbers are in the x column's own units."""

    name: str  # its readings, or its row
    readings: tuple[float, ...]  # as they were typed
    group: str | None
    row: int | None  # in the table
    height: float  # on the plot: their mean, after any transform
    plotted: Inverse  # after any transform of x
    x: float | None
    std_error: float | None
    interval: tuple[float, float] | None
    remark: str  # that there is no x, several, or one outside the data


def applies(document: Document) -> bool:
    """Return whether y can be read back to x: there is one predictor, and it holds numbers."""
    return len(document.variables.x) == 1 and not categorical_predictors(document.table, document.variables)


@part(Cost.CHEAP)
def blank_rows(analysis: Analysis) -> Indices:
    """Return the rows that have a y and no x. Words in place of x, such as a sample's name, count as none."""
    points = analysis.points
    table, variables, rows = points.table, points.variables, points.dropped
    if not len(rows) or not applies(analysis.document):
        return rows[:0]
    x, y = (table.columns[index].at(rows) for index in (variables.x[0], variables.y))
    rows = without(rows[np.isnan(x) & np.isfinite(y)], union(table.excluded, as_rows(list(table.set_aside))))
    return np.asarray(rows[passes_filters(table, variables, rows)])


def _row_unknowns(analysis: Analysis) -> list[tuple[str, list[int]]]:
    """Return each name with its rows. Rows with the same word in place of x are readings of one unknown."""
    table, found = analysis.points.table, dict[object, tuple[str, list[int]]]()
    column = table.columns[analysis.points.variables.x[0]]
    for row in blank_rows(analysis)[:MOST_ROWS].tolist():
        word = column.text(row) if any(map(str.isalpha, column.text(row))) else ""
        word = "" if word.casefold() in ("na", "n/a", "nan", "null", "unknown") else word
        key = (word or row, analysis.point(row).x[1:])
        found.setdefault(key, (word or f"Row {table.line_of(row)}", []))[1].append(row)
    return list(found.values())


def _remark(analysis: Analysis, found: Inverse, others: list[float]) -> str:
    x, y = (
        analysis.points.table.columns[i].name
        for i in (analysis.points.variables.x[0], analysis.points.variables.y)
    )
    if found.x is None:
        return f"The curve never reaches this {y}, so there is no {x} to read."
    if others:
        shown = [number(value) for value in others[:3]] + ["more"] * (len(others) > 3)
        return f"The curve also has this {y} where {x} is {listed(shown)}."
    return f"This {x} lies outside the data, where the curve is untested." * found.outside


@np.errstate(all="ignore")
def _in_own_units(
    analysis: Analysis, found: Inverse
) -> tuple[float | None, float | None, tuple[float, float] | None, str]:
    transform = TRANSFORMS[analysis.points.variables.x_transform]
    x, *others = transform.inverse(
        np.array([math.nan if found.x is None else found.x, *found.others])
    ).tolist()
    if found.x is None or not math.isclose(transform.forward(np.array([x]))[0], found.x, abs_tol=1e-12):
        return None, None, None, _remark(analysis, Inverse(), [])
    if found.std_error is None or found.interval is None:
        return x, None, None, _remark(analysis, found, others)
    slope = float(transform.slope(np.array([x]))[0])
    low, high = transform.inverse(np.array(found.interval)).tolist()[:: 1 if slope > 0 else -1]
    # A reciprocal's interval that spans zero reaches infinity.
    interval = (low if low <= x else -math.inf, high if high >= x else math.inf)
    return x, found.std_error / abs(slope), interval, _remark(analysis, found, others)


@part(Cost.CHEAP)
def calibration(analysis: Analysis, group: int) -> Calibration:
    assert analysis.fit is not None
    return Calibration(analysis.fit, group)


@part(Cost.CHEAP, depends=lambda a: (a.display.unknowns, a.display.unknown_rows, a.pages.level))
def unknowns(analysis: Analysis) -> tuple[Unknown, ...]:
    """Return each typed unknown on each group's curve, then each of the table's on its own group's."""
    fit, points, display = analysis.fit, analysis.points, analysis.display
    if fit is None or not applies(analysis.document) or not (display.unknowns or display.unknown_rows):
        return ()
    table, variables, labels = points.table, points.variables, fit.data.groups
    forward, found = TRANSFORMS[variables.y_transform].forward, list[Unknown]()
    from_table = _row_unknowns(analysis) if display.unknown_rows else []
    for group, label in enumerate(labels or (None,)):
        asked: list[tuple[str, tuple[float, ...], int | None, float]] = [
            (", ".join(map(number_text, readings)), readings, None, math.nan) for readings in display.unknowns
        ]
        for name, rows in from_table:
            # A row in no fitted group, such as one marked “unknown”, is read from every curve.
            code = group_codes(table, variables, points.groups, as_rows(rows[:1]))[0] if labels else 0
            if code == group or math.isnan(code):
                point = points.locate(rows[0])
                readings = tuple(table.columns[variables.y].at(as_rows(rows)).tolist())
                asked.append((name, readings, rows[0], point.y_error or math.nan))
        if not asked:
            continue
        with np.errstate(all="ignore"):
            heights = [
                np.nan_to_num(forward(np.array(one[1])), nan=np.nan, posinf=np.nan, neginf=np.nan).tolist()
                for one in asked
            ]
        error_bars = np.array([one[3] for one in asked])
        inverses = calibration(analysis, group).invert(heights, error_bars, analysis.pages.level)
        found += [
            Unknown(
                name, readings, label, row, sum(own) / len(own), inverse, *_in_own_units(analysis, inverse)
            )
            for (name, readings, row, _), own, inverse in zip(asked, heights, inverses, strict=True)
        ]
    return tuple(found)


@part(Cost.CHEAP)
def detection_limits(analysis: Analysis) -> dict[str | None, tuple[float, float]]:
    """Return the limits of detection and of quantitation of each group's line, if y and x are as measured."""
    fit, variables = analysis.fit, analysis.document.variables
    if (
        fit is None
        or not applies(analysis.document)
        or (variables.x_transform, variables.y_transform) != ("none",) * 2
    ):
        return {}
    if not fit.best.members()[0].curve.straight:
        return {}
    every = enumerate(fit.data.groups or (None,))
    return {
        label: limits for group, label in every if (limits := calibration(analysis, group).detection_limits())
    }


def date_text(days: float, unknown: Unknown) -> str:
    """Return a moment to the day, or to the second where the unknown's error is under two days."""
    from likeline.tables.cells.cells import format_date  # not at launch: it compiles many patterns

    return format_date(math.floor(days) if (unknown.std_error or 0) > 2 else round(days * 86_400) / 86_400)


def x_text(analysis: Analysis, unknown: Unknown) -> str:
    """Return an unknown's x with its standard error."""
    if unknown.x is None:
        return UNDEFINED
    if not analysis.points.x_is_date:
        return with_error(unknown.x, unknown.std_error)
    return date_text(unknown.x, unknown) + (
        f" ± {number(unknown.std_error, 2)} days" if unknown.std_error else ""
    )
