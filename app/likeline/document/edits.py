"""Every way to change a document. Each takes a document and gives a new one."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from likeline.document import computed
from likeline.document.categories import categorical_predictors, is_categorical, term_names
from likeline.document.document import (
    DEFAULT_MODEL,
    Display,
    Document,
    MyLine,
    OptimiserSettings,
    SamplingSettings,
    Transform,
    Variables,
    Viewport,
)
from likeline.document.model_spec import ModelSpec, changed_model, renamed_parameters
from likeline.document.table import DataColumn, as_rows, union, without
from likeline.document.transforms import TRANSFORMS
from likeline.stats.base.dataset import Array, Dataset, Indices
from likeline.stats.base.failure import Failure, SpecError
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import Model

TRAIL_LENGTH = 120


def with_table(document: Document, **changes: Any) -> Document:
    table = replace(document.table, **changes)
    if "columns" in changes or "added" in changes:
        table = computed.recomputed(table)
    return replace(document, table=table)


def with_display(document: Document, **changes: Any) -> Document:
    return replace(document, display=replace(document.display, **changes))


def with_pages(document: Document, **changes: Any) -> Document:
    return replace(document, pages=replace(document.pages, **changes))


def with_viewport(document: Document, **changes: Any) -> Document:
    return replace(document, viewport=replace(document.viewport, **changes))


def with_my_line(document: Document, line: MyLine) -> Document:
    """Return the document with my line at this place, and shown."""
    return replace(document, my_line=line, display=replace(document.display, show_my_line=True))


def set_model(document: Document, *, keep_conflicts: bool = False, **changes: Unpack[ModelSpec]) -> Document:
    """Return the document with these parts of its model changed. Raises SpecError.

    What is not named is kept, except that:

    - a new curve drops all that was asked of its parameters;
    - a new curve, link or set of held names drops my line, the optimiser's path and the true curve;
    - a new discrete noise drops all that sets σ, and any transform of y. With `keep_conflicts` they
      stay, for the fit to refuse: the command has no controls that would show them go.
    """
    before = document.model
    after = changed_model(before, **changes)
    if _coordinates(before) != _coordinates(after):
        document = without_candidates(document)
    document = replace(document, model=after)
    return document if keep_conflicts or after.noise == before.noise else without_conflicts(document)


def _coordinates(model: Model) -> object:
    """Return what gives a list of parameters its meaning."""
    return model.curve, model.noise.link.name, list(model.fixed), model.shared


def without_conflicts(document: Document) -> Document:
    """Return the document without what its noise cannot take, and with trials only if it needs them."""
    noise, trials = document.model.noise, document.variables.trials
    if noise.needs_trials != (trials is not None):
        document = with_variables(document, trials=_likely_trials(document) if noise.needs_trials else None)
    if not noise.discrete:
        return document
    document = set_model(document, sigma=None, sigma_power=None, rho=None)
    return with_variables(document, errors=None, x_errors=None, y_transform="none")


def _likely_trials(document: Document) -> int | None:
    """Return the unused column whose first rows are whole numbers no less than y, if there is just one."""
    table, variables = document.table, document.variables
    rows = np.arange(min(table.size, 1000))
    y, found = table.columns[variables.y].at(rows), []
    for index, column in enumerate(table.columns):
        if index not in (*variables.x, variables.y) and column.kind == "number":
            values = column.at(rows)
            if (values > 0).any() and not ((values < y) | (values > np.floor(values))).any():
                found.append(index)
    return found[0] if len(found) == 1 else None


def with_variables(document: Document, **changes: Any) -> Document:
    """Return the document with these fields of its variables changed.

    Unless they are named, error bars follow a new x or y, and the fit range goes with the old x.
    """
    before = document.variables
    after = _with_own_errors(document, replace(before, **changes), changes.keys())
    if after.x[0] != before.x[0] and "fit_range" not in changes:
        after = replace(after, fit_range=(None, None))
    after = replace(after, categorical=tuple(index for index in after.categorical if index in after.x))
    if (after.errors, after.errors_are) != (before.errors, before.errors_are):
        document = set_model(document, sigma=None)  # error bars take the place of a given noise scale
    if after.group != before.group and before.group is not None:
        common = renamed_parameters(document.model, lambda name: "" if name.endswith("]") else name)
        document = set_model(document, **common)  # without what was asked of one group's parameters
    if after.y != before.y:
        document = with_display(document, unknowns=())  # they were readings of the other column
    has_new_terms = after.filters != before.filters and categorical_predictors(document.table, after)
    if after.axes != before.axes or has_new_terms:
        document = on_new_axes(document)
    figure = document.display.figure
    if (after.x, after.x_transform) != (before.x, before.x_transform):
        figure = replace(figure, x_label=None)  # it would misname the new axis
    if (after.y, after.y_transform) != (before.y, before.y_transform):
        figure = replace(figure, y_label=None)
    document = with_display(document, figure=figure)
    return follow_parameters(document, replace(document, variables=after))


def _with_own_errors(document: Document, after: Variables, named: Collection[str]) -> Variables:
    """Return the variables with the uncertainties of their columns as error bars."""
    before, columns = document.variables, document.table.columns

    def uncertainty(index: int) -> int | None:
        return columns[index].errors if index < len(columns) and not document.model.noise.discrete else None

    if "y" in named and "errors" not in named:
        own, old = uncertainty(after.y), uncertainty(before.y)
        if own is not None and (after.y != before.y or after.errors is None):
            kind = "known" if after.errors_are == "weights" else after.errors_are
            after = replace(after, errors=own, errors_are=kind)
        elif own is None and old == after.errors:
            after = replace(after, errors=None)
    if "x_errors" not in named and ("x" in named or after.has_error_bars != before.has_error_bars):
        due = x_errors_due(replace(document, variables=after))
        if due is not None or after.x != before.x or uncertainty(before.x[0]) == after.x_errors:
            after = replace(after, x_errors=due)
    return after


def x_errors_due(document: Document) -> int | None:
    """Return the column of x's uncertainty, if the fit can use it: that takes one x, and error bars on y."""
    variables = document.variables
    if (
        len(variables.x) > 1
        or not variables.has_error_bars
        or is_categorical(document.table, variables, variables.x[0])
    ):
        return None
    return document.table.columns[variables.x[0]].errors


def _term_names(document: Document) -> tuple[str, ...]:
    """Return the parameters of the document's curve. Those of a plane are named after its columns."""
    names = term_names(document.table, document.variables)
    has_categories = bool(categorical_predictors(document.table, document.variables))
    curve = document.model.curve.bind(
        Dataset((np.empty(0),) * len(names), np.empty(0), x_names=names, has_categories=has_categories), {}
    )
    return () if isinstance(curve, Failure) else curve.names


def follow_parameters(before: Document, after: Document) -> Document:
    """Return `after` with what is asked of parameters following renamed columns, or going with their term."""
    if not after.model.parameters or not (old := _term_names(before)) or not (new := _term_names(after)):
        return after
    same_columns = before.variables == after.variables and len(old) == len(new) and set(old) != set(new)
    now_called = dict(zip(old, new, strict=True)) if same_columns else {name: name for name in new}
    now_called = dict.fromkeys(old, "") | now_called
    return set_model(after, **renamed_parameters(after.model, lambda name: now_called.get(name, name)))


def without_candidates(document: Document) -> Document:
    """Forget parameters that mean nothing once the curve or the axes have changed."""
    descent, sampling = document.pages.descent, document.pages.sampling
    return with_pages(
        replace(document, my_line=None, display=replace(document.display, guesses=())),
        descent=OptimiserSettings(descent.method),
        sampling=SamplingSettings(sampling.source, seed=sampling.seed),
    )


def on_new_axes(document: Document) -> Document:
    """Return the document without what was placed among its old numbers: lines, a prediction, the view."""
    document = with_display(without_candidates(document), predict_at=None)
    return replace(document, viewport=Viewport(panel=document.viewport.panel))


def with_cells(document: Document, rows: Indices, cells: Mapping[int, Array]) -> Document:
    """Set these rows of each given column. NaN blanks a cell. A computed column goes by its sources."""
    columns = list(document.table.columns)
    for index, values in cells.items():
        columns[index] = columns[index].with_values(rows, values)
    return with_table(document, columns=tuple(columns))


def add_rows(document: Document, count: int) -> Document:
    """Blank rows at the end; the first is number `document.table.size`."""
    return with_table(document, added=document.table.added + count)


def add_column(document: Document, name: str, value: float = np.nan) -> Document:
    data = document.table
    column = DataColumn(unused_name(name, data.columns), np.full(len(data.lines), value))
    if data.added and not np.isnan(value):
        column = column.with_values(np.arange(len(data.lines), data.size), np.full(data.added, value))
    return with_table(document, columns=(*data.columns, column))


def rename_column(document: Document, index: int, name: str) -> Document:
    """Return the document with a column renamed, in the formulas that use it and in its error bars too.

    Raises SpecError.
    """
    columns = list(document.table.columns)
    old, errors = columns[index].name, columns[index].errors
    new = unused_name(name.strip() or old, columns[:index] + columns[index + 1 :])
    if new == old:
        return document
    columns[index] = replace(columns[index], name=new)
    columns = [
        replace(c, formula=computed.respelt(c.formula, {old: new})) if c.formula else c for c in columns
    ]
    try:
        renamed = follow_parameters(document, with_table(document, columns=tuple(columns)))
    except SpecError as error:
        raise SpecError(f"A formula uses “{old}”, and could not use the name “{new}”.") from error
    if errors is not None and columns[errors].name == error_name(document.table.columns[index]):
        return rename_column(renamed, errors, error_name(columns[index]))
    return renamed


def error_name(column: DataColumn) -> str:
    """Return the name of the error bars that a rule gives a column."""
    return f"{column.name_and_unit[0]} ±"


def unused_name(name: str, columns: tuple[DataColumn, ...] | list[DataColumn]) -> str:
    taken = {column.name for column in columns}
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(choice for choice in (name, *numbered) if choice not in taken)


def _untransformed(transform: Transform, plotted: float, was: float) -> Array:
    with np.errstate(all="ignore"):
        value = TRANSFORMS[transform].inverse(np.array([plotted]))
    # Squaring loses the sign, so a moved point keeps the one that it had.
    return -value if transform == "square" and was < 0 else value


def move_point(document: Document, row: int, x: float | None, y: float | None) -> Document:
    """Put a row where x and y are plotted. None leaves that one as it is, and so does a category.

    A computed column moves by way of a measured one behind it; for y, one that x does not rest on.
    """
    variables, columns, moved = document.variables, document.table.columns, document
    x = None if is_categorical(document.table, variables, variables.x[0]) else x
    if variables.trials is not None and y is not None:
        y = float(np.rint(min(max(y, 0.0), 1.0) * columns[variables.trials].value(row)))
    fixed: list[int] = []
    for index, transform, plotted in (
        (variables.x[0], variables.x_transform, x),
        (variables.y, variables.y_transform, y),
    ):
        sources = computed.measured_sources(columns, index)
        free = [source for source in sources if source not in fixed]
        if plotted is not None and free:
            value = _untransformed(transform, plotted, columns[index].value(row))
            if columns[index].is_computed:
                value[0] = computed.source_value(moved.table, row, index, free[0], value[0])
            if not np.isfinite(value[0]):
                return document
            moved = with_cells(moved, as_rows([row]), {free[0]: value})
        if columns[variables.y].is_computed:
            fixed = sources
    return moved


def add_point(document: Document, x: float, y: float, like: int | None = None) -> Document:
    """Return the document with a new row where x and y are plotted. Any error bar or weight is blank.

    It joins the group of the row `like`.
    """
    row, trials, document = document.table.size, document.variables.trials, add_rows(document, 1)
    if trials is not None:  # a proportion must be of something, so the row takes the usual number of trials
        others = document.table.columns[trials].at(np.arange(max(row - 1000, 0), row))
        usual = np.rint(np.median(others[others >= 1])) if (others >= 1).any() else 10.0
        document = with_cells(document, as_rows([row]), {trials: np.array([usual])})
    if (group := document.variables.group) is not None and like is not None:
        columns = list(document.table.columns)
        if label := columns[group].text(like):
            columns[group] = replace(columns[group], texts={**columns[group].texts, row: label})
        else:
            columns[group] = columns[group].with_values(as_rows([row]), columns[group].at(as_rows([like])))
        document = with_table(document, columns=tuple(columns))
    return move_point(document, row, x, y)


def set_error_bar(document: Document, row: int, plotted: float) -> Document:
    variables = document.variables
    assert variables.errors is not None
    y = np.array([document.table.columns[variables.y].value(row)])
    with np.errstate(all="ignore"):
        error = plotted / np.abs(TRANSFORMS[variables.y_transform].slope(y))
    return with_cells(document, as_rows([row]), {variables.errors: error})


def add_error_bars(document: Document, size: float) -> Document:
    """A new column of equal error bars, to be dragged or typed over. Being made up, they are not "known"."""
    document = add_column(document, "error bar", size)
    return with_variables(document, errors=len(document.table.columns) - 1, errors_are="rescaled")


def remove_rows(document: Document, rows: Indices) -> Document:
    data = document.table
    columns = tuple(column.without_edits(rows) for column in data.columns)  # or they would pile up for ever
    after = with_table(
        document, columns=columns, removed=union(data.removed, rows), excluded=without(data.excluded, rows)
    )
    return replace(after, table=after.table.compacted())


def exclude_rows(document: Document, rows: Indices) -> Document:
    return with_table(document, excluded=union(document.table.excluded, rows))


def include_rows(document: Document, rows: Indices) -> Document:
    """Fit these rows again, whether the user or the reader had left them out."""
    data = document.table
    still_aside = without(as_rows(list(data.set_aside)), rows)
    set_aside = {int(row): data.set_aside[int(row)] for row in still_aside}
    return with_table(document, excluded=without(data.excluded, rows), set_aside=set_aside)


def toggle_excluded(document: Document, rows: Indices) -> Document:
    """Exclude the rows, or bring them back if none of them is fitted."""
    data = document.table
    if len(without(without(rows, data.excluded), as_rows(list(data.set_aside)))):
        return exclude_rows(document, rows)
    return include_rows(document, rows)


def clear(document: Document) -> Document:
    """Return an empty plot with the same curve, noise and prior. Starts and holds go with the old points."""
    if len(document.variables.x) > 1:
        document = set_model(document, curve=DEFAULT_MODEL.curve.spec, prior=None)
    shown, model = document.display, set_model(document, starts=(), held=(), bounds=(), shared=()).model
    display = Display(shown.residuals, shown.bells, shown.best_fit)
    return Document(model=model, display=display, viewport=Viewport(panel=document.viewport.panel))


def with_due_credit(document: Document) -> Document:
    """Return the document without an example's title and credit, once most of its points are the user's."""
    table = document.table
    if not table.credit:
        return document
    changed = (table.columns[index].changed_rows() for index in document.variables.columns)
    original = len(table.lines) - len(union(table.removed[table.removed < len(table.lines)], *changed))
    if original and 2 * original >= table.size - len(table.removed):
        return document
    return with_table(document, title="", credit="")


def as_my_line(candidate: FittedCurve) -> MyLine:
    return MyLine(tuple(candidate.theta.tolist()), candidate.curve.scaling)
