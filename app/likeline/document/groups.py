"""The column that splits the points into series."""

import re

import numpy as np

from likeline.document.categories import category_codes
from likeline.document.document import Variables
from likeline.document.levels import levels_of
from likeline.document.table import NO_ROWS, DataTable, as_rows
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.base.failure import Failure
from likeline.stats.curves.grouped import MOST_GROUPS
from likeline.text.words import natural_key

_NUMBER = re.compile(r"[-−]?\d[-+\d.e]*")  # those among the labels are in order already


def find_groups(table: DataTable, variables: Variables, rows: Indices) -> Indices:
    """Return the levels of the group column that these rows hold, “2 mM” before “10 mM”; none without one."""
    if variables.group is None:
        return NO_ROWS
    column = table.columns[variables.group]
    levels = levels_of(column, table.size)
    used = levels.used_in(rows)
    if column.kind != "text" or len(used) > MOST_GROUPS:
        return used
    words = [code for code in used.tolist() if not _NUMBER.fullmatch(levels.labels[code])]
    ordered = sorted(words, key=lambda code: natural_key(levels.labels[code]))
    return as_rows([code for code in used.tolist() if code not in words] + ordered)


def group_problem(table: DataTable, variables: Variables, groups: Indices) -> Failure | None:
    if variables.group is None:
        return None
    name = table.columns[variables.group].name
    if variables.group in (*variables.x, variables.y):
        return Failure(f"“{name}” cannot both split the points into groups and be plotted.")
    if len(groups) > MOST_GROUPS:
        return Failure(
            f"The column “{name}” has {len(groups):,} different values, "
            f"and there can be at most {MOST_GROUPS} groups."
        )
    return None


def group_labels(table: DataTable, variables: Variables, groups: Indices) -> tuple[str, ...]:
    """Return the label of each of these levels."""
    if variables.group is None:
        return ()
    labels = levels_of(table.columns[variables.group], table.size).labels
    return tuple(labels[code] for code in groups.tolist())


def group_codes(table: DataTable, variables: Variables, groups: Indices, rows: Indices | None) -> Array:
    """Return the place of each of these rows, or of all, among `groups`; NaN for a row in none of them."""
    assert variables.group is not None
    codes = category_codes(table, variables.group, rows)
    count = len(levels_of(table.columns[variables.group], table.size).labels)
    if len(groups) == count and (np.diff(groups) > 0).all():
        return codes
    order = groups.argsort()
    places = order[groups.searchsorted(codes, sorter=order).clip(max=len(groups) - 1)]
    return np.where(groups[places] == codes, places, np.nan)
