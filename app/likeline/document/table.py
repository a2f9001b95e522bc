"""The table behind a document: shared base arrays plus sparse edits, so that a snapshot copies nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

import numpy as np

from likeline.stats.base.dataset import Array, Indices
from likeline.tables.table import Kind, Question, SkippedLine, Table

T = TypeVar("T")

_MOST_GAPS = 256
NO_ROWS: Indices = np.empty(0, np.int64)
_NAME_AND_UNIT = re.compile(r"(.*\S) (?:\((.+)\)|/ (.+))|(.*\S) ?\[(.+)\]")


def as_rows(rows: Sequence[int] | Indices) -> Indices:
    return np.asarray(rows, np.int64)


def union(*sets: Indices) -> Indices:
    """Sorted rows without repeats. A stable sort merges sorted runs in linear time."""
    rows = np.concatenate(sets)
    rows.sort(kind="stable")
    new = np.ones(len(rows), bool)
    new[1:] = rows[1:] != rows[:-1]
    return rows if new.all() else rows[new]


def without(rows: Indices, unwanted: Indices) -> Indices:
    return rows[~np.isin(rows, unwanted)] if len(unwanted) else rows


def position(rows: Indices, row: int) -> int | None:
    """Where a row stands among sorted rows."""
    index = int(rows.searchsorted(row)) if len(rows) else 0
    return index if index < len(rows) and rows[index] == row else None


@dataclass(frozen=True)
class ErrorRule:
    """How a column of error bars follows from the column at `of`."""

    of: int
    kind: Literal["constant", "percent", "sqrt", "propagated"]
    size: float = 0.0  # the constant or the percentage


@dataclass(frozen=True, eq=False)
class DataColumn:
    name: str
    base: Array
    kind: Kind = "number"
    texts: Mapping[int, str] = field(default_factory=dict)  # base cells that gave no number
    question: Question | None = None
    edited_rows: Indices = field(default_factory=lambda: NO_ROWS)  # sorted
    edited_values: Array = field(default_factory=lambda: np.empty(0))
    unit: str = ""
    formula: str = ""  # over other columns, by name
    error_rule: ErrorRule | None = None
    errors: int | None = None  # the column that holds this one's uncertainty
    decimals: Mapping[int, int] = field(default_factory=dict)  # by row, of values typed with trailing zeros

    @property
    def is_computed(self) -> bool:
        """Whether its cells follow from other columns, and so cannot be edited."""
        return bool(self.formula or self.error_rule)

    @property
    def name_and_unit(self) -> tuple[str, str]:
        """Its label in two parts: "t (s)" gives "t" and "s"."""
        match = _NAME_AND_UNIT.fullmatch(self.label)
        return (match[1] or match[4], match[2] or match[3] or match[5]) if match else (self.name, "")

    def renumbered(self, places: Mapping[int, int]) -> "DataColumn":
        """Return the column with those that it refers to at their new places."""
        rule = self.error_rule and replace(self.error_rule, of=places[self.error_rule.of])
        return replace(self, error_rule=rule, errors=None if self.errors is None else places.get(self.errors))

    @property
    def label(self) -> str:
        """Its name on an axis: with the unit, unless the name has it already."""
        has_unit = re.search(rf"[(\[/ _]{re.escape(self.unit)}[)\]]?$", self.name)
        return f"{self.name} ({self.unit})" if self.unit and not has_unit else self.name

    def values(self, size: int) -> Array:
        """The first `size` rows, with NaN for a missing cell. Not to be written to."""
        if size == len(self.base) and not len(self.edited_rows):
            return self.base
        values = np.concatenate([self.base, np.full(size - len(self.base), np.nan)])
        values[self.edited_rows] = self.edited_values
        return values

    def at(self, rows: Indices) -> Array:
        """Return the values in these rows, at a cost that does not grow with the column."""
        values, in_base = np.full(len(rows), np.nan), rows < len(self.base)
        values[in_base] = self.base[rows[in_base]]
        if len(self.edited_rows):
            edit = self.edited_rows.searchsorted(rows).clip(max=len(self.edited_rows) - 1)
            np.copyto(values, self.edited_values[edit], where=self.edited_rows[edit] == rows)
        return values

    def value(self, row: int) -> float:
        edit = position(self.edited_rows, row)
        if edit is not None:
            return float(self.edited_values[edit])
        return float(self.base[row]) if row < len(self.base) else np.nan

    def text(self, row: int) -> str:
        """What stands in a cell that holds no number."""
        return self.texts.get(row, "") if position(self.edited_rows, row) is None else ""

    def with_values(self, rows: Indices, values: Array) -> "DataColumn":
        all_rows = np.concatenate([rows, self.edited_rows])
        all_values = np.concatenate([values, self.edited_values])
        order = all_rows.argsort(kind="stable")
        ranked = all_rows[order]
        order = np.append(order[:1], order[1:][ranked[1:] != ranked[:-1]])  # the newer edit wins
        decimals = self.decimals and {row: count for row, count in self.decimals.items() if row not in rows}
        return replace(self, edited_rows=all_rows[order], edited_values=all_values[order], decimals=decimals)

    def without_edits(self, rows: Indices) -> "DataColumn":
        kept = ~np.isin(self.edited_rows, rows)
        return (
            self
            if kept.all()
            else replace(self, edited_rows=self.edited_rows[kept], edited_values=self.edited_values[kept])
        )

    def changed_rows(self) -> Indices:
        """The base rows whose value is no longer the one that was read."""
        in_base = self.edited_rows < len(self.base)
        rows, values = self.edited_rows[in_base], self.edited_values[in_base]
        was = self.base[rows]
        changed: Indices = rows[(values != was) & ~(np.isnan(values) & np.isnan(was))]
        return changed


@dataclass(frozen=True, eq=False)
class DataTable:
    """Rows keep their numbers: base rows come first, added ones follow, removed ones leave gaps."""

    columns: tuple[DataColumn, ...]
    lines: Indices  # of the base rows, in their file
    added: int = 0
    removed: Indices = field(default_factory=lambda: NO_ROWS)  # sorted
    excluded: Indices = field(default_factory=lambda: NO_ROWS)  # sorted
    set_aside: Mapping[int, str] = field(default_factory=dict)  # rows that the reader took for no point
    skipped: tuple[SkippedLine, ...] = ()
    notes: tuple[str, ...] = ()
    title: str = ""
    credit: str = ""  # an example's source
    measured: bool = False  # from a file: editing needs the switch, and alterations are marked
    typed: bool = False  # a value has been typed or pasted into a cell
    numbering: int = 0  # how often `compacted` has renumbered its rows; not saved

    @classmethod
    def from_table(cls, table: Table, title: str) -> "DataTable":
        columns = tuple(
            DataColumn(
                c.name,
                c.values,
                "number" if c.is_blank else c.kind,
                c.texts,
                c.question,
                unit=c.unit,
                errors=table.errors_of(index),
            )
            for index, c in enumerate(table.columns)
        )
        return cls(
            columns,
            table.lines,
            set_aside=table.set_aside,
            skipped=table.skipped,
            notes=table.notes,
            title=title,
            measured=True,
        )

    @classmethod
    def from_values(
        cls, values: Mapping[str, Sequence[float] | Array], title: str = "", credit: str = ""
    ) -> "DataTable":
        columns = tuple(DataColumn(name, np.asarray(cells, np.float64)) for name, cells in values.items())
        return cls(columns, np.arange(1, len(columns[0].base) + 1), title=title, credit=credit)

    @property
    def size(self) -> int:
        """The number of rows ever made, removed ones included."""
        return len(self.lines) + self.added

    def compacted(self) -> "DataTable":
        """Return the table without its added rows that were removed again, once those are many.

        The later rows move up. Otherwise every snapshot in the undo history would list all that ever were.
        """
        first = int(self.removed.searchsorted(len(self.lines)))
        if len(gone := self.removed[first:]) < _MOST_GAPS:
            return self

        def moved(rows: Indices) -> Indices:
            return rows - gone.searchsorted(rows)

        def rekeyed(by_row: Mapping[int, T]) -> Mapping[int, T]:
            if max(by_row, default=0) < len(self.lines):
                return by_row
            kept = without(as_rows(list(by_row)), gone)
            return {new: by_row[old] for old, new in zip(kept.tolist(), moved(kept).tolist(), strict=True)}

        columns = tuple(
            replace(
                one,
                edited_rows=moved(one.edited_rows),
                texts=rekeyed(one.texts),
                decimals=rekeyed(one.decimals),
            )
            for one in (column.without_edits(gone) for column in self.columns)
        )
        return replace(
            self,
            columns=columns,
            added=self.added - len(gone),
            removed=self.removed[:first].copy(),
            excluded=moved(self.excluded),
            numbering=self.numbering + 1,
        )

    def rows(self) -> Indices:
        return np.delete(np.arange(self.size), self.removed)

    def lines_of(self, rows: Indices) -> Indices:
        """The numbers that people see: the line in the file, counted on for added rows."""
        if not self.added:
            return self.lines if len(rows) == len(self.lines) else self.lines[rows]
        last = self.lines[-1] if len(self.lines) else 0
        lines = rows + (last + 1 - len(self.lines))
        in_base = rows < len(self.lines)
        lines[in_base] = self.lines[rows[in_base]]
        return lines

    def line_of(self, row: int) -> int:
        if row < len(self.lines):
            return int(self.lines[row])
        return int(self.lines_of(as_rows([row]))[0])

    def altered(self, columns: Sequence[int]) -> Indices:
        """The rows of measured data that were added, or changed in one of these columns."""
        if not self.measured:
            return NO_ROWS
        changed = (self.columns[column].changed_rows() for column in columns)
        return without(union(np.arange(len(self.lines), self.size), *changed), self.removed)
