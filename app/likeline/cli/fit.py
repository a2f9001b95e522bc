"""`likeline fit`: options → document → analysis → report."""

import unicodedata
from argparse import Namespace
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from likeline.analysis.analysis import Analysis, analyse
from likeline.cli.options import Refusal, UsageError
from likeline.document import edits
from likeline.document.document import Document, Variables
from likeline.document.table import DataColumn, DataTable
from likeline.document.transforms import TRANSFORMS
from likeline.reports.json_report import json_report
from likeline.reports.options import Extras
from likeline.reports.text_report import text_report
from likeline.stats.base.failure import SpecError
from likeline.stats.curves.registry import LinearCurve, parse_curve
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import parse_noise
from likeline.storage import disk
from likeline.storage.format import DocumentError
from likeline.tables.table import ReadOptions, TableError

_READING = ("sheet", "decimal", "dates", "encoding")
_MOST_NAMES_LISTED = 12
_SECONDS_A_DAY = 86_400


def fit_command(options: Namespace) -> Iterable[str]:
    """The report, in pieces. Raises UsageError or Refusal before there is any."""
    changes = _setup_changes(options)
    document = edits.set_model(_with_columns(options), keep_conflicts=True, **changes)
    _refuse_conflicts(document, options)
    _refuse_questions(document, options.file)
    extras = Extras(options.points, options.profile, _place(document, options.predict))
    analysis = analyse(document)
    if analysis.failure:
        raise Refusal(_with_rows_left_out(analysis.failure.text, analysis))
    if options.figure:
        _draw(analysis, options.figure, options.file)
    return (json_report if options.json else text_report)(analysis, extras)


def _setup_changes(options: Namespace) -> dict[str, Any]:
    """Checked before the file is read, so that a slip of the finger costs no wait."""
    if options.errors is not None and options.weights is not None:
        raise UsageError("--errors and --weights cannot go together")
    if options.rescale_errors and options.sigma is not None:
        raise UsageError("--rescale-errors estimates the noise scale, so it cannot go with --sigma")
    changes: dict[str, Any] = {}
    if (
        options.sigma is not None
        or options.errors is not None
        or options.weights is not None
        or options.rescale_errors
    ):
        changes["sigma"] = options.sigma
    try:
        if options.noise is not None:
            changes["noise"] = parse_noise(options.noise).spec
        if options.prior is not None:
            changes["prior"] = None if options.prior == "none" else parse_prior(options.prior).spec
    except SpecError as error:
        raise UsageError(str(error).removesuffix(".")) from error
    try:
        if options.model is not None:
            changes["curve"] = parse_curve(options.model).spec
    except SpecError as error:
        where = "" if error.position is None else f" at character {error.position + 1}"
        raise Refusal(f"The model has a mistake{where}. {error}") from error
    named = {"starts": options.start, "held": options.hold}
    return changes | {field: values for field, values in named.items() if values}


def _with_columns(options: Namespace) -> Document:
    document, usable = _read(options)
    columns, changes = document.table.columns, dict[str, Any]()
    if options.x:
        changes["x"] = tuple(_find(columns, name) for name in options.x)
    if options.y is not None:
        changes["y"] = _find(columns, options.y)
    for name, kind in ((options.errors, "known"), (options.weights, "weights")):
        if name is not None:
            changes |= {"errors": _find(columns, name), "errors_are": kind}
    if usable is not None:
        taken = (*changes.get("x", ()), changes.get("y"), changes.get("errors"))
        spare = [index for index in usable if index not in taken]
        if "x" in changes:
            spare.sort(key=lambda index: index not in usable[1:2])  # choosing x leaves the usual y as it is
        missing = [axis for axis in ("x", "y") if axis not in changes]
        if len(spare) < len(missing):
            raise Refusal(
                f"A fit needs a column of numbers for x and another for y, but there is none for "
                f"{missing[len(spare)]}. The columns are {_listed(columns)}."
            )
        changes |= {
            axis: (index,) if axis == "x" else index for axis, index in zip(missing, spare, strict=False)
        }
    transforms = {"x_transform": options.x_transform, "y_transform": options.y_transform}
    document = edits.with_variables(document, **changes, **{key: t for key, t in transforms.items() if t})
    if not options.rescale_errors:
        return document
    if document.variables.errors is None or document.variables.errors_are == "weights":
        raise UsageError("--rescale-errors needs error bars: add --errors")
    return edits.with_variables(document, errors_are="rescaled")


def _read(options: Namespace) -> tuple[Document, list[int] | None]:
    """With the columns to choose x and y from, unless the file has chosen them."""
    path: Path = options.file
    answers = {name: getattr(options, name) for name in _READING if getattr(options, name) is not None}
    try:
        if disk.is_document(path):
            if answers:
                raise UsageError(f"--{next(iter(answers))} is for reading a table, not a document")
            return disk.load(path), None
        from likeline.tables.reader import read_table

        table = read_table(path, ReadOptions(**answers))
    except (TableError, DocumentError) as error:
        raise Refusal(str(error)) from error
    return Document(DataTable.from_table(table, path.name), Variables()), table.usable_columns()


def _find(columns: tuple[DataColumn, ...], wanted: str) -> int:
    """By exact name; else by a name that differs only in space, case or Unicode form; else by position."""
    names = [column.name for column in columns]
    if wanted in names:
        return names.index(wanted)
    for loosen in (_composed, _folded):
        alike = [index for index, name in enumerate(names) if loosen(name) == loosen(wanted)]
        if len(alike) > 1:
            choices = _listed([columns[index] for index in alike])
            raise Refusal(
                f"“{wanted}” could be any of the columns {choices}. Give its exact name or position."
            )
        if alike:
            return alike[0]
    positions = {str(index + 1): index for index in range(len(names))}
    if wanted.strip() in positions:
        return positions[wanted.strip()]
    raise Refusal(f"There is no column “{wanted}”. The columns are {_listed(columns)}.")


def _composed(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _folded(name: str) -> str:
    return _composed(unicodedata.normalize("NFKC", name).casefold())


def _listed(columns: Iterable[DataColumn]) -> str:
    names = [f"“{column.name[:60]}”" for column in columns]
    more = len(names) - _MOST_NAMES_LISTED
    return ", ".join(names[:_MOST_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _refuse_conflicts(document: Document, options: Namespace) -> None:
    model = document.model
    if options.start and isinstance(model.curve, LinearCurve):
        raise UsageError(f"--start is for formulas and named curves; the model {model.curve.spec} needs none")
    if both := [name for name, _ in options.start or () if name in model.fixed]:
        raise UsageError(f"{both[0]} is held, so it cannot have a --start")
    if options.figure and options.figure.exists() and options.figure.samefile(options.file):
        raise UsageError("--figure names the file being fitted, which it would overwrite")
    if options.profile and model.prior:
        raise UsageError("--profile cannot go with a prior: a penalised fit does not maximise the likelihood")


def _refuse_questions(document: Document, path: Path) -> None:
    for index in document.variables.columns:
        if question := document.table.columns[index].question:
            choices = " or ".join(
                f"--{question.option} {value if len(value) > 1 else repr(value)} for {reading}"
                for value, reading in question.answers
            )
            way_out = "Fit the original table with" if disk.is_document(path) else "Add"
            raise Refusal(f"{question.text} {way_out} {choices}.")


def _place(document: Document, given: str | None) -> tuple[float, ...] | None:
    """Where to predict, after the x transform."""
    if given is None:
        return None
    variables, texts = document.variables, given.split(",")
    if len(texts) != len(variables.x):
        raise UsageError(
            f"--predict needs one value for each predictor: {len(variables.x)}, not {len(texts)}"
        )
    columns = (document.table.columns[index] for index in variables.x)
    values = np.array([_value(text.strip(), column) for text, column in zip(texts, columns, strict=True)])
    with np.errstate(all="ignore"):
        place = TRANSFORMS[variables.x_transform].forward(values)
    if not np.isfinite(place).all():
        raise Refusal(
            f"There is no prediction at {given}: it is outside the domain of {variables.x_transform}."
        )
    return tuple(place.tolist())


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


def _with_rows_left_out(reason: str, analysis: Analysis) -> str:
    """“Add 2 more points” would puzzle someone whose rows were all left out."""
    points = analysis.points
    if points.problem or len(points.dropped) <= len(points.data):
        return reason
    line, why = next(points.left_out())
    return f"{reason} Rows left out: {len(points.dropped):,} (row {line}: {why})."


def _draw(analysis: Analysis, path: Path, source: Path) -> None:
    try:
        from likeline.ui.export.figure import save_figure

        save_figure(analysis, path, plain=not disk.is_document(source))
    except ImportError as error:
        raise Refusal(f"The figure needs Qt, which cannot be loaded: {error}.") from error
    except OSError as error:
        raise Refusal(f"The figure cannot be saved as “{path}”: {error.strerror or error}.") from error
