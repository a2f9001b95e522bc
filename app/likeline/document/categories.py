"""Predictors that hold labels: a term of 0 and 1 for each category but the first."""

from collections.abc import Mapping

import numpy as np

from likeline.document.document import Variables
from likeline.document.levels import MISSING, levels_of
from likeline.document.table import DataTable
from likeline.document.transforms import TRANSFORMS
from likeline.stats.base.dataset import Array, Indices
from likeline.stats.base.failure import Failure

MOST_CATEGORIES = 100

# By column, the codes of the levels that are fitted. The first is the baseline.
Categories = Mapping[int, Indices]


def is_categorical(table: DataTable, variables: Variables, index: int) -> bool:
    return index in variables.categorical or table.columns[index].kind == "text"


def categorical_predictors(table: DataTable, variables: Variables) -> list[int]:
    return [index for index in variables.x if is_categorical(table, variables, index)]


def category_codes(table: DataTable, index: int, rows: Indices | None = None) -> Array:
    """Return the code of each of these rows, or of all, with NaN for a gap."""
    codes = levels_of(table.columns[index], table.size).codes[slice(None) if rows is None else rows]
    return np.where(codes == MISSING, np.nan, codes)


def find_categories(table: DataTable, variables: Variables, rows: Indices) -> Categories:
    """Return the levels that these rows hold. As in R, one that no row holds has no term."""
    columns = categorical_predictors(table, variables)
    return {index: levels_of(table.columns[index], table.size).used_in(rows) for index in columns}


def category_problem(table: DataTable, categories: Categories, n: int) -> Failure | None:
    for index, codes in categories.items():
        column = table.columns[index]
        if len(codes) > MOST_CATEGORIES:
            return Failure(
                f"The column “{column.name}” has {len(codes):,} different values, "
                f"and a predictor can have at most {MOST_CATEGORIES} categories."
            )
        if len(codes) == n > 1 and column.kind == "text":
            return Failure(f"The column “{column.name}” holds text, and no two rows share a category.")
        if len(codes) == 1:
            label = levels_of(column, table.size).labels[codes[0]]
            return Failure(f"“{column.name}” is “{label}” in every fitted row, so it explains nothing.")
    return None


def _terms(categories: Categories, index: int) -> list[int]:
    codes = categories.get(index, ())
    return list(codes[1:]) if len(codes) <= MOST_CATEGORIES else []


def as_terms(variables: Variables, categories: Categories, x: tuple[Array, ...]) -> tuple[Array, ...]:
    """Return the predictors with each column of codes replaced by its terms."""
    terms: list[Array] = []
    for index, values in zip(variables.x, x, strict=True):
        terms += [(values == code).astype(np.float64) for code in _terms(categories, index)] or [values]
    return tuple(terms)


def term_names(
    table: DataTable, variables: Variables, categories: Categories | None = None, *, units: bool = False
) -> tuple[str, ...]:
    """Return a name for each term, such as log(dose) or species[Gentoo]. By default every level counts."""
    if categories is None:
        columns = categorical_predictors(table, variables)
        categories = {i: np.arange(len(levels_of(table.columns[i], table.size).labels)) for i in columns}
    names: list[str] = []
    for index in variables.x:
        column = table.columns[index]
        if index in categories:
            labels = levels_of(column, table.size).labels
            names += [f"{column.name}[{labels[code]}]" for code in _terms(categories, index)] or [column.name]
        else:
            transform = TRANSFORMS[variables.x_transform]
            names.append(transform.axis_label(column.label) if units else transform.name(column.name))
    return tuple(names)
