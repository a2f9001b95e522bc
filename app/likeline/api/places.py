"""Where to predict: values of x as the user gives them, turned into the terms that the curve takes."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import numpy as np

from likeline.api.errors import FitError, UsageError
from likeline.api.frames import as_column
from likeline.api.options import FitOptions
from likeline.document.categories import Categories, as_terms, categorical_predictors
from likeline.document.document import Document
from likeline.document.fit_rows import gather
from likeline.document.levels import levels_of
from likeline.document.row_filter import read_label
from likeline.document.table import DataColumn, DataTable
from likeline.document.transforms import TRANSFORMS
from likeline.reports.options import Extras
from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.base.failure import SpecError


def extras_for(document: Document, options: FitOptions) -> Extras:
    """Return what the options add to a report. Raises UsageError or FitError."""
    flag, given = options.flag, options.predict
    if options.profile and document.model.prior:
        raise UsageError(
            f"{flag('profile')} cannot go with a prior: a penalised fit does not maximise the likelihood"
        )
    if given is None:
        return Extras(options.points, options.profile)
    values = given.split(",") if isinstance(given, str) else np.ravel(np.array(given, object)).tolist()
    place = np.concatenate(terms_at(document, [[value] for value in values], flag("predict"), finite=True))
    if not np.isfinite(place).all():
        transform = document.variables.x_transform
        raise FitError(f"There is no prediction at {given}: it is outside the domain of {transform}.")
    return Extras(options.points, options.profile, tuple(place.tolist()))


def terms_at(document: Document, given: Sequence[Any], asker: str, *, finite: bool = False) -> Predictors:
    """Return the curve's terms, each (m,), from m values of each predictor, before any transform."""
    table, variables = document.table, document.variables
    if len(given) != len(variables.x):
        raise UsageError(f"{asker} needs one value for each predictor: {len(variables.x)}, not {len(given)}")
    categories = gather(table, variables).categories if categorical_predictors(table, variables) else {}
    columns = []
    for index, cells in zip(variables.x, given, strict=True):
        if index in categories:
            codes = {cell: _category(table, index, str(cell), categories) for cell in dict.fromkeys(cells)}
            columns.append(np.array([codes[cell] for cell in cells], np.float64))
        else:
            with np.errstate(all="ignore"):
                values = _values(cells, table.columns[index], asker, finite)
                columns.append(TRANSFORMS[variables.x_transform].forward(values))
    return as_terms(variables, categories, tuple(columns))


def _category(table: DataTable, index: int, text: str, categories: Categories) -> int:
    try:
        code = levels_of(table.columns[index], table.size).labels.index(read_label(table, index, text))
    except SpecError as error:
        raise FitError(str(error)) from error
    if code not in categories[index]:
        raise FitError(f"There is no prediction for “{text.strip()}”, which no fitted row holds.")
    return code


def _values(cells: Any, column: DataColumn, asker: str, finite: bool) -> Array:
    read = as_column(column.name, cells)
    values = read.values
    for row, text in read.texts.items():
        values[row] = _typed(text, column)
    unread = (
        np.flatnonzero(~np.isfinite(values)) if finite else [r for r in read.texts if np.isnan(values[r])]
    )
    if len(unread):
        wanted = "a date such as 2024-12-31" if column.kind == "date" else "a finite number"
        text = read.texts.get(int(unread[0])) or str(list(cells)[unread[0]]).strip()
        raise UsageError(f"{asker} needs {wanted} for {column.name}, not “{text}”")
    return values


def _typed(text: str, column: DataColumn) -> float:
    """Return a number with a true minus sign, or an ISO date in days; else NaN."""
    try:
        cell: str | date = datetime.fromisoformat(text) if column.kind == "date" else text.replace("−", "-")
    except ValueError:
        return np.nan
    return float(as_column(column.name, [cell]).values[0])
