"""From a document's table to the points that are fitted, with an account of every row left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from zlib import crc32

import numpy as np

from likeline.document.categories import (
    Categories,
    as_terms,
    category_codes,
    category_problem,
    find_categories,
    is_categorical,
    term_names,
)
from likeline.document.computed import first_gap, uncertain_sources
from likeline.document.document import Document, Transform, Variables
from likeline.document.groups import find_groups, group_codes, group_labels, group_problem
from likeline.document.row_filter import (
    is_selected,
    outside_range,
    passes_filters,
    range_text,
    selection_text,
)
from likeline.document.table import DataTable, as_rows, position, union
from likeline.document.transforms import TRANSFORMS
from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices, Predictors
from likeline.stats.base.failure import Failure, FailureCode
from likeline.text.words import plural


@dataclass(frozen=True)
class Point:
    """One row where it is plotted, that is after any transform."""

    row: int
    x: tuple[float, ...]  # as in the Dataset, so with any group's code last
    y: float
    y_error: float | None


@dataclass(frozen=True, eq=False)
class ExcludedPoints:
    """Rows that are drawn but not fitted."""

    rows: Indices
    x: Predictors
    y: Array


@dataclass(frozen=True, eq=False)
class FitRows:
    table: DataTable
    variables: Variables
    data: Dataset
    rows: Indices  # the sample's rows in the data, sorted
    excluded: ExcludedPoints
    dropped: Indices  # every row not fitted, excluded ones too; removed rows no longer count
    problem: Failure | None  # why these columns cannot be fitted at all
    categories: Categories
    groups: Indices  # the levels of the group column that are fitted

    @cached_property
    def altered(self) -> Indices:
        """Rows of measured data that no longer hold what the file held."""
        return self.table.altered(self.variables.columns)

    @cached_property
    def checksum(self) -> int:
        """Of the values whose likelihood it is: y, with any trials, and x too where that has errors."""
        data = self.data
        columns = (data.y, data.trials, None if data.x_error is None else data.x[0])
        return reduce(
            lambda crc, c: crc if c is None else crc32(np.ascontiguousarray(c).data, crc), columns, 0
        )

    @cached_property
    def symbols(self) -> Dataset:
        """The sample with x and y for names, still showing any transform."""
        variables, count = self.variables, len(self.data.predictors)
        names = ["x"] if count == 1 else [f"x{place + 1}" for place in range(count)]
        x_names = tuple(map(TRANSFORMS[variables.x_transform].name, names)) + self.data.x_names[count:]
        return replace(self.data, x_names=x_names, y_name=TRANSFORMS[variables.y_transform].name("y"))

    @cached_property
    def x_labels(self) -> tuple[str, ...]:
        """The predictors' names for an axis, with their units and any transform."""
        return term_names(self.table, self.variables, self.categories, units=True)

    @cached_property
    def y_label(self) -> str:
        if self.variables.trials is not None:
            return self.data.y_name
        return TRANSFORMS[self.variables.y_transform].axis_label(self.table.columns[self.variables.y].label)

    @property
    def x_is_date(self) -> bool:
        x, transform = self.variables.x, self.variables.x_transform
        return (
            len(x) == 1
            and self.table.columns[x[0]].kind == "date"
            and transform == "none"
            and not self.categories
        )

    def locate(self, row: int, document: Document | None = None) -> Point:
        """Return where a row is plotted, here or in a document that has moved it."""
        table, variables = (document.table, document.variables) if document else (self.table, self.variables)
        point = locate(table, variables, row, self.categories)
        if not self.data.groups or variables.group is None:
            return point
        (code,) = np.nan_to_num(group_codes(table, variables, self.groups, as_rows([row]))).tolist()
        return replace(point, x=(*point.x, code))

    def index_of(self, row: int) -> int | None:
        """A row's place in the sample, if it is fitted."""
        return position(self.rows, row)

    def left_out(self) -> Iterator[tuple[int, str]]:
        """The line and the reason of each row that is not fitted."""
        for row in map(int, self.dropped):
            yield self.table.line_of(row), self.why_left_out(row)

    def why_left_out(self, row: int) -> str:
        data, variables = self.table, self.variables
        if row in data.set_aside:
            return data.set_aside[row]
        if position(data.excluded, row) is not None:
            return "excluded by you"
        rows = as_rows([row])
        if not passes_filters(data, variables, rows)[0]:
            return f"outside the filter {selection_text(data, replace(variables, fit_range=(None, None)))}"
        if outside_range(data, variables, rows)[0]:
            return f"outside the fit range {range_text(data, variables)}"
        for index in variables.columns:
            if data.columns[index].kind == "text" and np.isfinite(category_codes(data, index, rows)[0]):
                continue
            column = data.columns[first_gap(data.columns, index, row)]
            if column.is_computed and np.isnan(column.value(row)):
                return f"{column.name} cannot be computed from this row’s values"
            if np.isinf(column.value(row)):
                return f"{column.name} is infinite"
            if np.isnan(column.value(row)):
                text = column.text(row)
                return f"{column.name} holds “{text}”, not a number" if text else f"{column.name} is blank"
        if variables.trials is not None and not data.columns[variables.trials].value(row):
            return "it has no trials"
        point = locate(data, variables, row)
        places = [
            (index, value, variables.x_transform) for index, value in zip(variables.x, point.x, strict=True)
        ]
        for index, value, transform in [*places, (variables.y, point.y, variables.y_transform)]:
            if not np.isfinite(value):
                column = data.columns[index]
                return f"{column.name} is {column.value(row):g}, outside the domain of {transform}"
        if variables.errors_are == "weights":
            return "its weight is zero"
        return f"its error bar is not finite after the {variables.y_transform} transform"

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the result must know about its rows."""
        notes = list(self.table.notes)
        dropped, variables = self.dropped, self.variables
        if selection := selection_text(self.table, variables):
            dropped = dropped[is_selected(self.table, variables, dropped)]
            beyond = plural(len(self.dropped) - len(dropped), "row")
            notes.append(f"The fit is limited to {selection}, which leaves out {beyond}.")
        if count := len(dropped):
            shown = [int(row) for row in dropped[:3]]
            shown += [
                row for row in list(self.table.set_aside)[:3] if row not in shown and self._is_dropped(row)
            ]
            reasons = [f"row {self.table.line_of(row)}: {self.why_left_out(row)}" for row in shown]
            more = f"; and {count - len(shown):,} more" if count > len(shown) else ""
            notes.append(f"{plural(count, 'row')} left out ({'; '.join(reasons)}{more}).")
        if len(self.altered):
            notes.append(
                f"{plural(len(self.altered), 'row')} moved or added by hand since the file was read."
            )
        if deleted := self.table.measured and int(np.searchsorted(self.table.removed, len(self.table.lines))):
            notes.append(f"{plural(deleted, 'row')} of the file removed by hand.")
        x = self.table.columns[variables.x[0]]
        if x.errors is not None and variables.x_errors is None and not variables.has_error_bars:
            notes.append(f"The uncertainty of {x.name} is not used until y has one too.")
        return tuple(notes)

    def _is_dropped(self, row: int) -> bool:
        return position(self.dropped, row) is not None


def _plotted(table: DataTable, variables: Variables, rows: Indices | None = None) -> Dataset:
    """Return these rows, or all, transformed and with their gaps. A category stands as its code."""

    def cells(index: int) -> Array:
        return table.columns[index].values(table.size) if rows is None else table.columns[index].at(rows)

    def error_bars(errors: int, index: int, transform: Transform) -> Array:
        if transform == "none":
            return cells(errors)
        return cells(errors) * np.abs(TRANSFORMS[transform].slope(cells(index)))

    with np.errstate(all="ignore"):
        x = tuple(
            category_codes(table, index, rows)
            if is_categorical(table, variables, index)
            else _transformed(variables.x_transform, cells(index))
            for index in variables.x
        )
        y, y_error, extra = _transformed(variables.y_transform, cells(variables.y)), None, {}
        if variables.errors is not None and variables.errors_are == "weights":
            # A negative weight keeps its sign, so that it is refused rather than left out.
            weights = cells(variables.errors)
            y_error = np.copysign(1 / np.sqrt(np.abs(weights)), weights)
        elif variables.errors is not None:
            y_error = error_bars(variables.errors, variables.y, variables.y_transform)
        if variables.x_errors is not None:
            extra["x_error"] = error_bars(variables.x_errors, variables.x[0], variables.x_transform)
        if variables.trials is not None:
            # Successes out of no trials stay finite, so that they are refused rather than left out.
            extra["trials"] = trials = cells(variables.trials)
            y = y / np.where((trials == 0) & (y != 0), 1.0, trials)
    return Dataset(x, y, y_error, extra=extra)


def _transformed(transform: Transform, values: Array) -> Array:
    if transform == "none":
        return values
    return np.where(np.isfinite(values), TRANSFORMS[transform].forward(values), np.nan)


def locate(data: DataTable, variables: Variables, row: int, categories: Categories | None = None) -> Point:
    """Return where a row is plotted. Without the fit's `categories`, a category stands as its code."""
    one = _plotted(data, variables, as_rows([row]))
    x = tuple(float(values[0]) for values in as_terms(variables, categories or {}, one.x))
    return Point(row, x, float(one.y[0]), None if one.y_error is None else float(one.y_error[0]))


def gather(data: DataTable, variables: Variables) -> FitRows:
    every = _plotted(data, variables)
    drawable = np.isfinite(every.y)
    for values in every.x:
        drawable &= np.isfinite(values)
    if variables.group is not None:
        drawable &= np.isfinite(category_codes(data, variables.group))
    drawable[data.removed] = False
    drawable[as_rows(list(data.set_aside))] = False
    if variables.filters:
        drawable &= passes_filters(data, variables)
    hollow, usable = data.excluded[drawable[data.excluded]], drawable.copy()
    if variables.fit_range != (None, None):
        outside = outside_range(data, variables)
        hollow, usable = union(hollow, np.flatnonzero(drawable & outside)), usable & ~outside
    for values in (*every.extra.values(), *(() if every.y_error is None else (every.y_error,))):
        usable &= np.isfinite(values)
    usable[data.excluded] = False
    rows = np.flatnonzero(usable)
    usable[data.removed] = True
    dropped = np.flatnonzero(~usable)
    categories = find_categories(data, variables, rows)
    sample = every if len(rows) == data.size else every.take(rows)
    out_of = "" if variables.trials is None else f" / {data.columns[variables.trials].name}"
    sample = replace(
        sample,
        x=as_terms(variables, categories, sample.x),
        lines=data.lines_of(rows),
        x_names=term_names(data, variables, categories),
        has_categories=bool(categories),
        y_name=TRANSFORMS[variables.y_transform].name(data.columns[variables.y].name) + out_of,
    )
    hollow_x = as_terms(variables, categories, tuple(values[hollow] for values in every.x))
    groups = find_groups(data, variables, rows)
    ungroupable = group_problem(data, variables, groups)
    if variables.group is not None and len(groups) and not ungroupable:
        sample = replace(
            sample,
            x=(*sample.x, group_codes(data, variables, groups, rows)),
            x_names=(*sample.x_names, data.columns[variables.group].name),
            groups=group_labels(data, variables, groups),
        )
        hollow_x += (np.nan_to_num(group_codes(data, variables, groups, hollow)),)
    excluded = ExcludedPoints(hollow, hollow_x, every.y[hollow])
    problem = _problem(data, variables, sample, rows) or category_problem(data, categories, len(rows))
    return FitRows(
        data, variables, sample, rows, excluded, dropped, problem or ungroupable, categories, groups
    )


def _problem(data: DataTable, variables: Variables, sample: Dataset, rows: Indices) -> Failure | None:
    for column in (data.columns[index] for index in variables.every_column):
        if column.question:
            return Failure(column.question.text)
    if variables.y in variables.x:
        name = data.columns[variables.y].name
        return Failure(
            f"“{name}” is both x and y, so a fit would say nothing. Choose another column for one."
        )
    for index in variables.columns[len(variables.x) :]:
        if data.columns[index].kind == "text" and (index != variables.group or index == variables.y):
            return Failure(f"The column “{data.columns[index].name}” holds text, not numbers.")
    if variables.x_errors is not None and variables.errors is not None:
        of_x, of_y = (set(uncertain_sources(data.columns, index)) for index in (variables.x[0], variables.y))
        if shared := of_x & of_y:
            return Failure(
                f"x and y both rest on “{data.columns[min(shared)].name}”, "
                "so its uncertainty moves them together, "
                "but the fit takes their errors to be independent. Plot columns that share no uncertain one."
            )
    if variables.errors_are == "weights" and sample.y_error is not None and (sample.y_error < 0).any():
        line = data.line_of(int(rows[np.argmax(sample.y_error < 0)]))
        return Failure(f"The weight in row {line} is negative; weights must be positive.")
    for index in uncertain_sources(data.columns, variables.y) if variables.has_error_bars else ():
        column = data.columns[index]
        rule = data.columns[column.errors or 0].error_rule
        if rule and rule.kind != "constant" and sample.y_error is not None and not sample.y_error.all():
            row = int(rows[np.argmin(sample.y_error != 0)])
            if column.value(row) == 0:
                return _zero_error_bar(column.name, data.line_of(row), of_counts=rule.kind == "sqrt")
    return None


def _zero_error_bar(name: str, line: int, *, of_counts: bool) -> Failure:
    rule, remedy = (
        ("√N", "Take that uncertainty off and choose Poisson noise, which suits counts of 0.")
        if of_counts
        else ("a percentage", "Give a fixed uncertainty, or exclude the row.")
    )
    return Failure(
        f"{name} is 0 in row {line}, so {rule} gives it no error bar. {remedy}", FailureCode.BAD_VALUE
    )
