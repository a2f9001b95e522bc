"""From a document's table to the points that are fitted, with an account of every row left out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from zlib import crc32

import numpy as np

from likeline.document.document import Transform, Variables
from likeline.document.table import DataTable, as_rows, position
from likeline.document.transforms import TRANSFORMS
from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices, Predictors
from likeline.stats.base.failure import Failure


@dataclass(frozen=True)
class Point:
    """One row where it is plotted, that is after any transform."""

    row: int
    x: tuple[float, ...]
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

    @cached_property
    def altered(self) -> Indices:
        """Rows of measured data that no longer hold what the file held."""
        return self.table.altered(self.variables.columns)

    @cached_property
    def checksum(self) -> int:
        return crc32(np.ascontiguousarray(self.data.y).data)

    @cached_property
    def symbols(self) -> Dataset:
        """The sample with x and y for names, still showing any transform."""
        variables, count = self.variables, len(self.variables.x)
        names = ["x"] if count == 1 else [f"x{place + 1}" for place in range(count)]
        x_names = tuple(map(TRANSFORMS[variables.x_transform].name, names))
        return replace(self.data, x_names=x_names, y_name=TRANSFORMS[variables.y_transform].name("y"))

    @cached_property
    def x_labels(self) -> tuple[str, ...]:
        """The predictors' names for an axis, with their units and any transform."""
        transform = TRANSFORMS[self.variables.x_transform]
        return tuple(transform.name(self.table.columns[index].label) for index in self.variables.x)

    @cached_property
    def y_label(self) -> str:
        return TRANSFORMS[self.variables.y_transform].name(self.table.columns[self.variables.y].label)

    @property
    def x_is_date(self) -> bool:
        x, transform = self.variables.x, self.variables.x_transform
        return len(x) == 1 and self.table.columns[x[0]].kind == "date" and transform == "none"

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
        for column in (data.columns[index] for index in variables.columns):
            if np.isinf(column.value(row)):
                return f"{column.name} is infinite"
            if np.isnan(column.value(row)):
                text = column.text(row)
                return f"{column.name} holds “{text}”, not a number" if text else f"{column.name} is blank"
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
        if count := len(self.dropped):
            shown = [int(row) for row in self.dropped[:3]]
            shown += [
                row for row in list(self.table.set_aside)[:3] if row not in shown and self._is_dropped(row)
            ]
            reasons = [f"row {self.table.line_of(row)}: {self.why_left_out(row)}" for row in shown]
            more = f"; and {count - len(shown):,} more" if count > len(shown) else ""
            notes.append(f"{_rows(count)} left out ({'; '.join(reasons)}{more}).")
        if len(self.altered):
            notes.append(f"{_rows(len(self.altered))} moved or added by hand since the file was read.")
        if deleted := self.table.measured and int(np.searchsorted(self.table.removed, len(self.table.lines))):
            notes.append(f"{_rows(deleted)} of the file removed by hand.")
        return tuple(notes)

    def _is_dropped(self, row: int) -> bool:
        return position(self.dropped, row) is not None


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"


def _plotted(variables: Variables, cells: list[Array]) -> tuple[Predictors, Array, Array | None]:
    """Transformed x, y and spread from the cells of `variables.columns`."""
    count = len(variables.x)
    along_y = TRANSFORMS[variables.y_transform]
    with np.errstate(all="ignore"):
        x = tuple(_transformed(variables.x_transform, values) for values in cells[:count])
        y = _transformed(variables.y_transform, cells[count])
        if variables.errors is None:
            return x, y, None
        if variables.errors_are == "weights":
            # A negative weight keeps its sign, so that it is refused rather than left out.
            return x, y, np.copysign(1 / np.sqrt(np.abs(cells[-1])), cells[-1])
        return x, y, cells[-1] * np.abs(along_y.slope(cells[count]))


def _transformed(transform: Transform, values: Array) -> Array:
    if transform == "none":
        return values
    return np.where(np.isfinite(values), TRANSFORMS[transform].forward(values), np.nan)


def locate(data: DataTable, variables: Variables, row: int) -> Point:
    x, y, y_error = _plotted(variables, [np.array([data.columns[c].value(row)]) for c in variables.columns])
    return Point(
        row, tuple(float(v[0]) for v in x), float(y[0]), None if y_error is None else float(y_error[0])
    )


def gather(data: DataTable, variables: Variables) -> FitRows:
    x, y, y_error = _plotted(variables, [data.columns[c].values(data.size) for c in variables.columns])
    drawable = np.isfinite(y)
    for values in x:
        drawable &= np.isfinite(values)
    drawable[data.removed] = False
    drawable[as_rows(list(data.set_aside))] = False
    hollow = data.excluded[drawable[data.excluded]]
    usable = drawable if y_error is None else drawable & np.isfinite(y_error)
    usable[data.excluded] = False
    rows = np.flatnonzero(usable)
    usable[data.removed] = True
    dropped = np.flatnonzero(~usable)

    def fitted(values: Array) -> Array:
        return values if len(rows) == data.size else values[rows]

    sample = Dataset(
        tuple(map(fitted, x)),
        fitted(y),
        None if y_error is None else fitted(y_error),
        data.lines_of(rows),
        tuple(TRANSFORMS[variables.x_transform].name(data.columns[c].name) for c in variables.x),
        TRANSFORMS[variables.y_transform].name(data.columns[variables.y].name),
    )
    excluded = ExcludedPoints(hollow, tuple(values[hollow] for values in x), y[hollow])
    return FitRows(data, variables, sample, rows, excluded, dropped, _problem(data, variables, sample, rows))


def _problem(data: DataTable, variables: Variables, sample: Dataset, rows: Indices) -> Failure | None:
    for column in (data.columns[index] for index in variables.columns):
        if column.question:
            return Failure(column.question.text)
        if column.kind == "text":
            return Failure(f"The column “{column.name}” holds text, not numbers.")
    if variables.errors_are == "weights" and sample.y_error is not None and (sample.y_error < 0).any():
        line = data.line_of(int(rows[np.argmax(sample.y_error < 0)]))
        return Failure(f"The weight in row {line} is negative; weights must be positive.")
    return None
