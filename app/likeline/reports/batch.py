"""Many files fitted alike, as one table: a row for each file, and a column for each estimate."""

import math
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.units import read_unit
from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import DataColumn, DataTable
from likeline.reports.options import NO_EXTRAS, Extras, predictions
from likeline.reports.results import ResultRow, estimates
from likeline.reports.statistics import STATISTICS
from likeline.text.escaping import csv_cell
from likeline.text.numbers import number_text

_STATISTICS = ("sse", "scale", "r2", "chi2", "chi2_reduced", "deviance", "log_likelihood", "aic", "bic")
_NUMBER = re.compile(r"([0-9]+(?:[.,p][0-9]+)?)")


@dataclass(frozen=True)
class FileFit:
    """What is kept of one file's fit, or why it has none."""

    file: str
    error: str = ""
    estimates: dict[str, ResultRow] = field(default_factory=dict)
    statistics: dict[str, float | None] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def why_no_fit(analysis: Analysis) -> str:
    """Return the window's sentence, and why rows were left out if most were: “Add 2 points” would puzzle."""
    assert analysis.failure is not None
    reason, points = analysis.failure.text, analysis.points
    if points.problem or len(points.dropped) <= len(points.data):
        return reason
    line, why = next(points.left_out())
    return f"{reason} Rows left out: {len(points.dropped):,} (row {line}: {why})."


def file_fit(file: str, analysis: Analysis, extras: Extras = NO_EXTRAS) -> FileFit:
    """Return the row for an analysis. It has intervals only if `extras` asks for profiles."""
    fit = analysis.fit
    if fit is None:
        return FileFit(file, why_no_fit(analysis))
    rows = estimates(analysis, intervals=extras.profile)
    at = extras.predict_at
    for group, found in predictions(fit, at, analysis.pages.level).items() if at is not None else ():
        name, ends = "prediction" if group is None else f"prediction[{group}]", found.confidence_interval
        rows.append(ResultRow(name, found.fit, interval=(ends[0], ends[1]) if ends else None))
    wanted = (STATISTICS[key] for key in _STATISTICS)
    statistics = {one.key: one.value(analysis, fit) for one in wanted if one.holds(analysis, fit)}
    counts = {"n": fit.n, "n_dropped": len(analysis.points.dropped)}
    return FileFit(file, "", {row.name: row for row in rows}, counts | statistics, analysis.notes)


def estimate_names(fits: Sequence[FileFit]) -> list[str]:
    """Return the names that any file has. With groups or categories, files may differ."""
    return list(dict.fromkeys(name for one in fits for name in one.estimates))


def batch_csv(fits: Sequence[FileFit]) -> str:
    """Return CSV with every digit. An undefined number is blank, and users' text stays text."""
    keys = list(dict.fromkeys(key for one in fits for key in one.statistics))
    columns: dict[str, Sequence[str | float | None]] = {"file": [one.file for one in fits]}
    for name in estimate_names(fits):
        rows = [one.estimates.get(name, ResultRow(name, math.nan)) for one in fits]
        # A parameter may well be called n or scale.
        title = f"{name}_estimate" if name in ("file", "notes", "error", *keys) else name
        columns[title] = [row.value for row in rows]
        columns[f"{name}_std_error"] = [row.error for row in rows]
        for end, word in enumerate(("lower", "upper") if any(row.interval for row in rows) else ()):
            columns[f"{name}_{word}"] = [row.interval[end] if row.interval else None for row in rows]
    columns |= {key: [one.statistics.get(key) for one in fits] for key in keys}
    columns |= {"notes": [" ".join(one.notes) for one in fits], "error": [one.error for one in fits]}
    lines = (columns, *zip(*columns.values(), strict=True))
    return "".join(",".join(map(_cell, line)) + "\n" for line in lines)


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        return csv_cell(value)
    return "" if value is None or math.isnan(value) else number_text(value)


def numbers_in_names(names: Sequence[str]) -> list[list[float]]:
    """Return a column for each number that varies among like names: 5 and 20 from T5.csv and T20.csv.

    A name unlike most of the others gets NaN. A hyphen is a minus sign unless it merely joins two parts.
    """
    parts = [_NUMBER.split(re.sub(r"\.[A-Za-z]\w*$", "", name)) for name in names]
    lengths = [len(one) for one in parts]
    usual = max(sorted(set(lengths)), key=lengths.count, default=1)
    columns = []
    for place in range(1, usual, 2):
        before = [one[place - 1] for one in parts if len(one) == usual]
        shared = os.path.commonprefix(before)  # noqa: RUF071
        columns.append(
            [
                _signed(one[place], one[place - 1], shared, place) if len(one) == usual else math.nan
                for one in parts
            ]
        )
    return [column for column in columns if len({v for v in column if not math.isnan(v)}) > 1]


def _signed(digits: str, before: str, shared: str, place: int) -> float:
    stands_alone = re.search(r"[_ =(-][-−]$", before) or (place == 1 and before in ("-", "−"))
    sign = -1 if stands_alone or before.removeprefix(shared) in ("-", "−") else 1
    return sign * float(re.sub("[,p]", ".", digits))


def _unit_in_names(names: Sequence[str]) -> str:
    """Return the unit that follows the one number in every name, as K does in run_290K.csv."""
    found = {tuple(re.findall(r"[0-9]+(?:[.,p][0-9]+)? ?(°?[^\W\d_]*)", name)) for name in names}
    words = found.pop() if len(found) == 1 else ()
    return words[0] if len(words) == 1 and read_unit(words[0]) else ""


def as_document(fits: Sequence[FileFit], title: str) -> Document:
    """Return the estimates and errors as data. The one that varies most is plotted against the names."""
    files = [one.file for one in fits]
    numbers = numbers_in_names(files)
    columns = [DataColumn("File", np.full(len(fits), np.nan), "text", dict(enumerate(files)))]
    for place, values in enumerate(numbers, 1):
        name = "Number in name" if len(numbers) == 1 else f"Number {place} in name"
        columns.append(DataColumn(name, np.array(values), unit=_unit_in_names(files) * (len(numbers) == 1)))
    if not numbers:
        columns.append(DataColumn("File number", np.arange(1.0, len(fits) + 1)))
    variation: dict[int, float] = {}
    for name in estimate_names(fits):
        rows = [one.estimates.get(name, ResultRow(name, math.nan)) for one in fits]
        pairs = np.array([(row.value, row.error or np.nan) for row in rows])
        known, index = pairs[np.isfinite(pairs).all(axis=1)], len(columns)
        variation[index] = float(np.ptp(known[:, 0]) / np.median(known[:, 1])) if len(known) else 0.0
        units = {one.estimates[name].unit for one in fits if name in one.estimates}
        unit, errors = units.pop() if len(units) == 1 else "", index + 1 if len(known) else None
        columns.append(DataColumn(name, pairs[:, 0].copy(), unit=unit, errors=errors))
        if len(known):
            columns.append(DataColumn(f"{name} error", pairs[:, 1].copy()))
    set_aside = {row: f"{one.file} has no fit" for row, one in enumerate(fits) if one.error}
    table = DataTable(tuple(columns), np.arange(1, len(fits) + 1), set_aside=set_aside, title=title)
    y = max(variation, key=variation.__getitem__)
    document = Document(replace(table, measured=True), Variables((1,), y, columns[y].errors))
    return edits.with_display(document, residuals="sticks", bells=False)
