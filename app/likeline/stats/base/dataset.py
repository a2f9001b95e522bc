"""The points that a fit sees."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]
_Size = TypeVar("_Size", bound=Array | float)
Predictors = tuple[Array, ...]


@lru_cache(maxsize=16)
def stratified_rows(n: int, count: int) -> Indices:
    """Return `count` seeded rows out of n, one from each equal stretch; all n if there are no more."""
    if n <= count:
        return np.arange(n)
    edges = np.arange(count + 1) * n // count
    return np.random.default_rng(0).integers(edges[:-1], edges[1:])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Finite values only, already transformed, without the rows that were left out.

    Only this class slices or edits rows, so a column in `extra` follows every subsample, drag and resample.
    """

    x: Predictors
    y: Array
    # Multiplies the noise scale point by point: an error bar, or 1/√weight.
    y_error: Array | None = None
    # Each point's line in its file, for messages; by default its position from 1.
    lines: Indices | None = None
    x_names: tuple[str, ...] = ("x",)
    y_name: str = "y"
    extra: Mapping[str, Array] = field(default_factory=dict)  # further columns, for a noise or a Problem
    # The groups' labels. With any, the last column of x holds each point's place among them.
    groups: tuple[str, ...] = ()
    has_categories: bool = False  # some columns of x are 1 in one category and 0 elsewhere

    def __len__(self) -> int:
        return len(self.y)

    @property
    def x_error(self) -> Array | None:
        """The error bars on the first predictor."""
        return self.extra.get("x_error")

    @property
    def trials(self) -> Array | None:
        """How many trials each y is a proportion of."""
        return self.extra.get("trials")

    @property
    def predictors(self) -> Predictors:
        """The columns of x, without the groups' code."""
        return self.x[:-1] if self.groups else self.x

    @property
    def codes(self) -> Indices:
        """Each point's group, (n,); all 0 where there are none."""
        return self.x[-1].astype(np.int64) if self.groups else np.zeros(self.y.shape[-1], np.int64)

    def pooled(self) -> "Dataset":
        """Return the same points as one series."""
        return replace(self, x=self.x[:-1], x_names=self.x_names[:-1], groups=()) if self.groups else self

    def map(self, change: Callable[[Any], Any]) -> "Dataset":
        """Return the data with `change` applied to every column."""
        x, y = tuple(map(change, self.x)), change(self.y)
        y_error = None if self.y_error is None else change(self.y_error)
        lines = None if self.lines is None else change(self.lines)
        extra = self.extra and {name: change(column) for name, column in self.extra.items()}
        return Dataset(
            x, y, y_error, lines, self.x_names, self.y_name, extra, self.groups, self.has_categories
        )

    def take(self, rows: Indices | slice) -> "Dataset":
        """Return these rows. Indices of shape (k, n) give k data sets at once, one in each row."""
        return self.map(lambda column: column[rows])

    def without(self, index: int) -> "Dataset":
        """Return every row but one."""
        return self.map(lambda column: np.delete(column, index))

    def moved(self, index: int, x: tuple[float, ...], y: float, y_error: float | None) -> "Dataset":
        """Return a copy with one point moved. With no `y_error`, the point keeps its own."""
        copy = self.map(np.array)
        for column, value in zip((*copy.x, copy.y, copy.y_error), (*x, y, y_error), strict=True):
            if column is not None and value is not None:
                column[index] = value
        return copy

    def unweighted(self) -> "Dataset":
        """Return the data without its error bars or weights."""
        return self if self.y_error is None else replace(self, y_error=None)

    @property
    def line_numbers(self) -> Indices:
        """The numbers (n,) by which messages and reports call the rows."""
        return np.arange(1, len(self) + 1) if self.lines is None else self.lines

    def line_of(self, index: int) -> int:
        """Return the number by which messages call this row."""
        return index + 1 if self.lines is None else int(self.lines[index])

    def per_y_error(self, values: Array) -> Array:
        """Return values of shape (..., n) in units of each point's error bar."""
        return values if self.y_error is None else values / self.y_error

    def times_y_error(self, values: _Size) -> _Size | Array:
        """Return a scale, or values of shape (..., n), multiplied by each point's error bar."""
        return values if self.y_error is None else values * self.y_error

    def drawn(self, y: Array) -> "Dataset":
        """Return k data sets with these responses (k, n). They share the other columns, which are (1, n)."""
        return replace(self.map(lambda column: column[None]), y=y)

    def standardised(self, mean: Array, scale: float) -> Array:
        """Return y − mean in units of each point's own scale, shaped as `mean`."""
        z = self.y - mean
        z *= 1 / scale
        return self.per_y_error(z)
