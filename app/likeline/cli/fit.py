"""`likeline fit`: options → document → analysis → report."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.api.build import build, fitted
from likeline.api.errors import FitError, UsageError
from likeline.api.options import CommandOptions
from likeline.document.categories import Categories, as_terms, categorical_predictors
from likeline.document.document import Document
from likeline.document.fit_rows import gather
from likeline.document.levels import levels_of
from likeline.document.row_filter import read_label
from likeline.document.table import DataColumn, DataTable
from likeline.document.transforms import TRANSFORMS
from likeline.reports.json_report import json_report
from likeline.reports.options import Extras
from likeline.reports.text_report import text_report
from likeline.stats.base.failure import SpecError

_SECONDS_A_DAY = 86_400


def fit_command(options: Namespace) -> Iterable[str]:
    """Return the report, in pieces. Raises UsageError or FitError before there is any."""
    given = {one.name: getattr(options, one.name, None) for one in fields(CommandOptions)}
    document = build(options.file, CommandOptions(**{key: v for key, v in given.items() if v is not None}))
    if options.figure and options.figure.exists() and options.figure.samefile(options.file):
        raise UsageError("--figure names the file being fitted, which it would overwrite")
    if options.profile and document.model.prior:
        raise UsageError("--profile cannot go with a prior: a penalised fit does not maximise the likelihood")
    extras = Extras(options.points, options.profile, _place(document, options.predict))
    analysis = fitted(document)
    if options.figure:
        _draw(analysis, options.figure)
    return (json_report if options.json else text_report)(analysis, extras)


def _place(document: Document, given: str | None) -> tuple[float, ...] | None:
    """Where to predict, after the x transform."""
    if given is None:
        return None
    variables, texts = document.variables, given.split(",")
    if len(texts) != len(variables.x):
        raise UsageError(
            f"--predict needs one value for each predictor: {len(variables.x)}, not {len(texts)}"
        )
    table = document.table
    categories = gather(table, variables).categories if categorical_predictors(table, variables) else {}
    values = []
    for index, text in zip(variables.x, texts, strict=True):
        if index in categories:
            values.append(np.array([_category(table, index, text, categories)]))
        else:
            with np.errstate(all="ignore"):
                value = np.array([_value(text.strip(), table.columns[index])])
                values.append(TRANSFORMS[variables.x_transform].forward(value))
    place = np.concatenate(as_terms(variables, categories, tuple(values)))
    if not np.isfinite(place).all():
        raise FitError(
            f"There is no prediction at {given}: it is outside the domain of {variables.x_transform}."
        )
    return tuple(place.tolist())


def _category(table: DataTable, index: int, text: str, categories: Categories) -> float:
    try:
        code = levels_of(table.columns[index], table.size).labels.index(read_label(table, index, text))
    except SpecError as error:
        raise FitError(str(error)) from error
    if code not in categories[index]:
        raise FitError(f"There is no prediction for “{text.strip()}”, which no fitted row holds.")
    return code


def _value(text: str, column: DataColumn) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = _days(text) if column.kind == "date" else np.nan
    if not np.isfinite(value):
        wanted = "a date such as 2024-12-31" if column.kind == "date" else "a finite number"
        raise UsageError(f"--predict needs {wanted} for {column.name}, not “{text}”")
    return value


def _days(text: str) -> float:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return np.nan
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _SECONDS_A_DAY


def _draw(analysis: Analysis, path: Path) -> None:
    try:
        from likeline.ui.export.figure import save_figure

        save_figure(analysis, path)
    except ImportError as error:
        raise FitError(f"The figure needs Qt, which cannot be loaded: {error}.") from error
    except OSError as error:
        raise FitError(f"The figure cannot be saved as “{path}”: {error.strerror or error}.") from error
