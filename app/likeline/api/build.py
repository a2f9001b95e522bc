"""Options → Document. A new option is a field of FitOptions, and a step in STEPS or a line of one."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from likeline.analysis.analysis import Analysis
from likeline.analysis.cache import fit_points
from likeline.api import prepare, results
from likeline.api.columns import find_column, list_columns
from likeline.api.errors import FitError, UsageError
from likeline.api.options import FitOptions, check_values
from likeline.document import edits
from likeline.document.document import OPTIONAL_COLUMNS, Document, Variables
from likeline.document.figure import LONGEST_LABEL
from likeline.document.fit_rows import gather
from likeline.document.model_spec import ModelSpec
from likeline.document.table import DataTable
from likeline.stats.base.failure import SpecError
from likeline.stats.curves.registry import LinearCurve, parse_curve
from likeline.stats.inference.critical import LEVEL_LIMITS
from likeline.stats.model.priors import parse_prior
from likeline.stats.noise.registry import parse_noise
from likeline.storage import disk
from likeline.storage.format import DocumentError
from likeline.tables.table import CellRange, ReadOptions, Table, TableError


@dataclass(frozen=True)
class Request:
    """What a step is told besides the document so far."""

    options: FitOptions
    usable: list[int] | None  # the columns to choose x and y from; None where a document has chosen them
    is_saved: bool = False  # the table is a saved document's, and cannot be read again


def configure(document: Document, request: Request) -> Document:
    for step in STEPS:
        document = step(document, request)
    return document


def fitted(document: Document, *, second_route: bool = True) -> Analysis:
    """Return the document's analysis, which has a fit. Raises FitError with the window's sentence.

    Only a full report needs the `second_route`, by which Newton's method confirms least squares.
    """
    points = gather(document.table, document.variables)
    analysis = Analysis(document, fit_points(points, document.model, second_route=second_route))
    if analysis.failure is None:
        return analysis
    from likeline.reports.batch import why_no_fit

    raise FitError(why_no_fit(analysis))


def check(options: FitOptions) -> None:
    """Raise UsageError or FitError for what is wrong with the options whatever the data."""
    flag = options.flag
    check_values(options)
    if options.errors is not None and options.weights is not None:
        raise UsageError(f"{flag('errors')} and {flag('weights')} cannot go together")
    if options.rescale_errors and options.sigma is not None:
        raise UsageError(
            f"{flag('rescale_errors')} estimates the noise scale, so it cannot go with {flag('sigma')}"
        )
    try:
        if options.noise is not None:
            parse_noise(options.noise)
        if options.prior not in (None, "none"):
            parse_prior(options.prior)
    except SpecError as error:
        raise UsageError(str(error).removesuffix(".")) from error
    if options.model is not None:
        _curve_spec(options.model, None)


def _curve_spec(text: str, document: Document | None) -> str:
    """Return the curve's spec, in terms of x. Without a document, a formula with no x is let pass."""
    try:
        return parse_curve(text).spec
    except SpecError as first:
        from likeline.document.column_formula import has_predictor, in_terms_of_x

        if document is None and not has_predictor(text):
            return text
        if document and (rewritten := in_terms_of_x(text, document)) != text:
            return _curve_spec(rewritten, document)
        where = "" if first.position is None else f" at character {first.position + 1}"
        raise FitError(f"The model has a mistake{where}. {first}") from first


def template(options: FitOptions) -> Document | None:
    """Return the document that `like` names, if any. Raises UsageError or FitError."""
    if options.like is None or isinstance(options.like, Document):
        return options.like
    if not disk.is_document(path := Path(options.like).expanduser()):
        raise UsageError(f"{options.flag('like')} needs a saved document, whose name ends in {disk.SUFFIX}")
    try:
        return disk.load(path)
    except DocumentError as error:
        raise FitError(f"{options.flag('like')} “{path}”: {error}") from error


def _answers(options: FitOptions) -> dict[str, Any]:
    given = {one.name: getattr(options, one.name, None) for one in fields(ReadOptions)}
    return {name: value for name, value in given.items() if value not in (None, False)}


def refuse_reading(options: FitOptions, source: str) -> None:
    """Raise UsageError for any option that says how to read a table's file."""
    for name in _answers(options):
        raise UsageError(f"{options.flag(name)} is for reading a table, not {source}")


def read(path: Path, options: FitOptions) -> tuple[Document, Request]:
    """Return a saved document as it is, or a table as `from_table` does. Raises UsageError or FitError."""
    try:
        if disk.is_document(path):
            refuse_reading(options, "a document")
            return _like(disk.load(path), Request(options, None, is_saved=True))
        from likeline.tables.reader import read_table

        answers = _answers(options)
        if options.cells is not None:
            answers["cells"] = CellRange.parse(options.cells)
        return from_table(read_table(path, ReadOptions(**answers)), path.name, options)
    except (TableError, DocumentError) as error:
        raise FitError(str(error)) from error


def from_table(table: Table, title: str, options: FitOptions) -> tuple[Document, Request]:
    """Return a table as a document with no columns chosen, or with those of the document to be like."""
    usable = table.usable_columns()
    if len(usable) < 2 and len(table.lines):  # repeated readings of one quantity are drawn against their rows
        usable = [len(table.columns)] * (options.model == "constant") + usable
        table = table.with_row_numbers()
    variables = Variables(group=table.group)
    return _like(Document(DataTable.from_table(table, title), variables), Request(options, usable))


def _like(document: Document, request: Request) -> tuple[Document, Request]:
    if (other := template(request.options)) is None:
        return document, request
    from likeline.document.reread import fitted_like

    try:
        return fitted_like(other, document.table), replace(request, usable=None)
    except SpecError as error:
        raise FitError(str(error)) from error


def _define_columns(document: Document, request: Request) -> Document:
    return prepare.define_columns(document, request.options)


def _choose_rows(document: Document, request: Request) -> Document:
    return prepare.stack_series(prepare.choose_rows(document, request.options), request.options)


def _choose_columns(document: Document, request: Request) -> Document:
    options, usable, changes = request.options, request.usable, dict[str, Any]()
    if options.x:
        changes["x"] = tuple(find_column(document, name) for name in options.x)
    if options.y is not None:
        changes["y"] = find_column(document, options.y)
    if series := [find_column(document, name) for name in options.series]:
        changes["y"] = series[0]
    for name, kind in ((options.errors, "known"), (options.weights, "weights")):
        if name is not None:
            changes |= {"errors": find_column(document, name), "errors_are": kind}
    for field, name in (("x_errors", options.x_errors), ("trials", options.trials), ("group", options.group)):
        if name is not None:
            changes[field] = find_column(document, name)
    if options.trials is None and options.noise is not None and not parse_noise(options.noise).needs_trials:
        changes["trials"] = None
    if usable is not None:
        taken = (*changes.get("x", ()), changes.get("y"), *map(changes.get, OPTIONAL_COLUMNS))
        columns = document.table.columns
        taken += (*series, *(column.errors for column in columns))
        computed = [index for index, column in enumerate(columns) if column.formula]
        spare = [index for index in (*usable, *computed) if index not in taken]
        if "x" in changes:
            spare.sort(key=lambda index: index not in usable[1:2])  # choosing x leaves the usual y as it is
        missing = [axis for axis in ("x", "y") if axis not in changes]
        if len(spare) < len(missing):
            raise FitError(
                f"A fit needs a column of numbers for x and another for y, but there is none for "
                f"{missing[len(spare)]}. The columns are {list_columns(columns)}."
                + f" For the mean of one column, add {options.flag('model')} constant."
                * (len(usable) == 1)
            )
        changes |= {
            axis: (index,) if axis == "x" else index for axis, index in zip(missing, spare, strict=False)
        }
    transforms = {"x_transform": options.x_transform, "y_transform": options.y_transform}
    return edits.with_variables(document, **changes, **{key: t for key, t in transforms.items() if t})


def _rescale_errors(document: Document, request: Request) -> Document:
    flag = request.options.flag
    if not request.options.rescale_errors:
        return document
    if document.variables.errors is None or document.variables.errors_are == "weights":
        raise UsageError(f"{flag('rescale_errors')} needs error bars: add {flag('errors')}")
    return edits.with_variables(document, errors_are="rescaled")


def _set_model(document: Document, request: Request) -> Document:
    options, changes = request.options, ModelSpec()
    if options.rescale_errors or any(x is not None for x in (options.sigma, options.errors, options.weights)):
        changes["sigma"] = options.sigma and float(options.sigma)
    if options.model is not None:
        changes["curve"] = _curve_spec(options.model, document)
    if options.noise is not None or options.trials is not None:
        changes["noise"] = options.noise or "binomial"
    if options.sigma_power is not None:
        changes["sigma_power"] = options.sigma_power
    if options.autocorrelated or options.rho is not None:
        changes["rho"] = "fit" if options.rho is None else options.rho
    if options.prior is not None:
        changes["prior"] = None if options.prior == "none" else options.prior
    if options.start:
        changes["starts"] = tuple((name, float(value)) for name, value in options.start.items())
    if options.hold:
        changes["held"] = tuple((name, float(value)) for name, value in options.hold.items())
    return edits.set_model(document, keep_conflicts=True, **changes)


def _label_figure(document: Document, request: Request) -> Document:
    typed = {name: getattr(request.options, name) for name in ("title", "x_label", "y_label")}
    given = {name: text[:LONGEST_LABEL] for name, text in typed.items() if text is not None}
    return (
        edits.with_display(document, figure=replace(document.display.figure, **given)) if given else document
    )


def _refuse_idle_starts(document: Document, request: Request) -> Document:
    model, starts, start = document.model, request.options.start, request.options.flag("start")
    if starts and isinstance(model.curve, LinearCurve):
        raise UsageError(f"{start} is for formulas and named curves; the model {model.curve.spec} needs none")
    if both := [name for name in starts if name in model.fixed]:
        raise UsageError(f"{both[0]} is held, so it cannot have a {start}")
    return document


def _refuse_questions(document: Document, request: Request) -> Document:
    for index in document.variables.every_column:
        if question := document.table.columns[index].question:
            if not question.answers:
                raise FitError(question.text)
            flag = request.options.flag(question.option)
            choices = " or ".join(
                f"{flag} {value if len(value) > 1 else repr(value)} for {reading}"
                for value, reading in question.answers
            )
            way_out = "Fit the original table with" if request.is_saved else "Add"
            raise FitError(f"{question.text} {way_out} {choices}.")
    return document


def _set_level(document: Document, request: Request) -> Document:
    if (level := request.options.level) is None:
        return document
    share, (low, high) = level / 100 if level > 1 else level, LEVEL_LIMITS
    if not low <= round(share, 12) <= high:
        raise UsageError(
            f"{request.options.flag('level')} needs a confidence level from {low:.0%} to {high:.2%}, "
            f"such as 0.95 or 95, not {level:g}."
        )
    return replace(document, pages=replace(document.pages, level=round(share, 12)))


STEPS: tuple[Callable[[Document, Request], Document], ...] = (
    _define_columns,
    _choose_columns,
    _choose_rows,
    _rescale_errors,
    _set_model,
    lambda document, request: results.constrain(document, request.options),
    _refuse_idle_starts,
    _refuse_questions,
    _set_level,
    _label_figure,
    lambda document, request: results.derive(document, request.options),
    lambda document, request: results.invert(document, request.options),
)
