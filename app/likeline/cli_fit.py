"""`likeline fit`: the options make a document, which is analysed just as the window would."""

import unicodedata
from argparse import ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from likeline.cli_options import Refusal, UsageError, finite
from likeline.document.analysis import Analysis, analyse
from likeline.document.data import Column, Data
from likeline.document.document import Document, Setup, Variables
from likeline.document.fitted import build_model
from likeline.document.transforms import TRANSFORMS
from likeline.reports.json_report import Extras, json_report
from likeline.stats.curves.registry import LinearCurve, parse_curve
from likeline.stats.noises.registry import parse_noise
from likeline.stats.outcome import SpecError
from likeline.stats.priors import parse_prior
from likeline.tables.reader import read_table
from likeline.tables.table import ReadOptions, TableError

_MOST_LISTED = 12
_SECONDS_PER_DAY = 86_400


def report(options: Namespace) -> bytes:
    """Raises Refusal."""
    _check_specs(options)
    document = _document(options)
    _check_combination(document, options)
    extras = Extras(options.points, options.profile, _prediction_place(document, options.predict))
    analysis = analyse(document)
    if analysis.reason:
        raise Refusal(" ".join([analysis.reason.text, *_rows_left_out(analysis)]))
    if options.json:
        content = json_report(analysis, extras)
    else:
        from likeline.reports.text_report import text_report

        content = text_report(analysis, extras).encode(errors="replace")
    if options.figure:
        _draw(analysis, options.figure, options.file)
    return content


def _rows_left_out(analysis: Analysis) -> Sequence[str]:
    points = analysis.points
    return points.notes[len(points.data.notes) :] if len(points.dropped) and not points.problem else ()


def _check_specs(options: Namespace) -> None:
    """Before a long file is read."""
    try:
        if options.noise is not None:
            parse_noise(options.noise)
        if options.prior is not None:
            parse_prior(options.prior)
    except SpecError as error:
        raise UsageError(str(error)) from error
    try:
        if options.model is not None:
            parse_curve(options.model)
    except SpecError as error:
        place = "" if error.position is None else f" at character {error.position + 1}"
        raise Refusal(f"The model cannot be read{place}. {error}") from error


def _document(options: Namespace) -> Document:
    reading = ReadOptions(options.sheet, options.decimal, options.dates, options.encoding)
    if options.file.suffix.lower() == ".likeline":
        if reading != ReadOptions():
            raise UsageError(
                "--sheet, --decimal, --dates and --encoding apply to a table, not to a document."
            )
        document = _load(options.file)
        variables = replace(document.variables, **_chosen(document.data, options))
    else:
        try:
            table = read_table(options.file, reading)
        except TableError as error:
            raise Refusal(str(error)) from error
        document = Document(Data.from_table(table, options.file.stem))
        variables = _with_defaults(_chosen(document.data, options), table.usable_columns(), document.data)
        _refuse_questions([document.data.columns[index] for index in variables.columns])
    return replace(document, variables=variables, setup=_setup(document.setup, options))


def _load(path: Path) -> Document:
    from likeline.document import storage
    from likeline.document.file_format import DocumentError

    try:
        return storage.load(path)
    except DocumentError as error:
        raise Refusal(str(error)) from error


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _chosen(data: Data, options: Namespace) -> dict[str, Any]:
    """The fields of Variables that the options set."""
    names = [column.name for column in data.columns]
    spread, kind = (options.errors, "known") if options.weights is None else (options.weights, "weights")
    return _given(
        x=options.x and tuple(find_column(names, wanted) for wanted in options.x),
        y=None if options.y is None else find_column(names, options.y),
        errors=None if spread is None else find_column(names, spread),
        errors_are="rescaled" if options.rescale_errors else None if spread is None else kind,
        x_transform=options.x_transform,
        y_transform=options.y_transform,
    )


def _tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split())


def find_column(names: Sequence[str], wanted: str) -> int:
    spellings: tuple[Callable[[str], str], ...] = (str, _tidied, lambda name: _tidied(name).casefold())
    for spelt in spellings:
        found = [index for index, name in enumerate(names) if spelt(name) == spelt(wanted)]
        if len(found) == 1:
            return found[0]
        if found:
            rivals = _listed([names[index] for index in found])
            raise Refusal(f"“{wanted}” could mean any of {rivals}. Give its exact name or its position.")
    if wanted.strip() in (positions := [str(place + 1) for place in range(len(names))]):
        return positions.index(wanted.strip())
    raise Refusal(f"There is no column “{wanted}”. The columns are {_listed(names)}.")


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(f"“{name}”" for name in names[:_MOST_LISTED]) + more


def _with_defaults(chosen: dict[str, Any], usable: list[int], data: Data) -> Variables:
    usable = [index for index in usable if index != chosen.get("errors")]
    x = chosen.get("x") or tuple(index for index in usable if index != chosen.get("y"))[:1]
    for_y = [index for index in (*usable[1:2], *usable) if index not in x]
    if not x or not (for_y or "y" in chosen):
        names = _listed([column.name for column in data.columns])
        raise Refusal(f"A fit needs two columns of numbers, for x and y. The columns are {names}.")
    return Variables(**{"x": x, "y": for_y[0] if for_y else None, **chosen})


def _refuse_questions(columns: Sequence[Column]) -> None:
    for column in columns:
        if question := column.question:
            answers = " or ".join(f"--{question.option} '{value}'" for value, _ in question.answers)
            raise Refusal(f"In the column “{column.name}”, {question.text} Say which with {answers}.")


def _setup(saved: Setup, options: Namespace) -> Setup:
    if options.model is not None and parse_curve(options.model) != parse_curve(saved.curve):
        saved = replace(saved, starts=(), held=())  # these name the old curve's parameters
    given = _given(curve=options.model, noise=options.noise, sigma=options.sigma, prior=options.prior)
    return replace(saved, **given, **_given(starts=options.start, held=options.hold))


def _check_combination(document: Document, options: Namespace) -> None:
    model = build_model(document.variables, document.setup)
    if options.rescale_errors and document.variables.errors is None:
        raise UsageError("--rescale-errors needs error bars: name their column with --errors.")
    if options.rescale_errors and document.setup.sigma is not None:
        raise UsageError("--rescale-errors estimates the noise scale, so it cannot go with a given --sigma.")
    if options.start and isinstance(model.curve, LinearCurve):
        raise UsageError("--start is for a formula or a named curve: a line or polynomial needs no start.")
    if both := [name for name, _ in options.start or () if name in dict(model.held)]:
        raise UsageError(f"{both[0]} is held, so it takes no --start.")
    if options.profile and model.prior:
        raise UsageError("--profile cannot go with a prior: a penalised fit is not at the peak of ℓ.")


def _prediction_place(document: Document, text: str | None) -> tuple[float, ...] | None:
    """From the columns' own units to those of the fit."""
    if text is None:
        return None
    variables, cells = document.variables, text.split(",")
    if len(cells) != len(variables.x):
        raise UsageError(
            f"--predict takes one value for each x column: {len(variables.x)}, not {len(cells)}."
        )
    columns = [document.data.columns[index] for index in variables.x]
    with np.errstate(all="ignore"):
        place = TRANSFORMS[variables.x_transform].forward(np.array(list(map(_value, cells, columns))))
    if not np.isfinite(place).all():
        raise Refusal(f"--predict {text} is outside the domain of {variables.x_transform}.")
    return tuple(place.tolist())


def _value(cell: str, column: Column) -> float:
    try:
        return finite(cell)
    except ArgumentTypeError as error:
        if column.kind != "date":
            raise UsageError(f"--predict: {error}.") from error
    try:
        moment = datetime.fromisoformat(cell.strip())
    except ValueError as error:
        raise UsageError(f"--predict: “{cell}” is neither a number nor a date such as 2024-03-31.") from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / _SECONDS_PER_DAY


def _draw(analysis: Analysis, path: Path, source: Path) -> None:
    try:
        if path.exists() and path.samefile(source):
            raise UsageError("--figure names the data file, which it would replace.")
        from likeline.ui.export.figure import save_figure

        save_figure(analysis, path)
    except (OSError, ImportError) as error:
        cause = getattr(error, "strerror", None) or error
        raise Refusal(f"The figure cannot be saved as “{path}”: {cause}.") from error
