"""What was done to the table before the fit, in words."""

from collections.abc import Iterator

from likeline.document.column_edits import definition, uncertainty_text
from likeline.document.computed import formula_chain, uncertain_sources
from likeline.document.fit_rows import FitRows
from likeline.document.levels import levels_of
from likeline.document.row_filter import selection_text


def formulas_used(points: FitRows) -> list[int]:
    """Return the computed columns that the fit rests on, each after those that it needs."""
    columns = points.table.columns
    chains = (one for index in points.variables.every_column for one in formula_chain(columns, index))
    return [index for index in dict.fromkeys(chains) if columns[index].formula]


def uncertainties_used(points: FitRows) -> list[int]:
    """Return the columns whose uncertainties gave error bars that are computed."""
    columns, variables = points.table.columns, points.variables
    rules = (
        columns[index].error_rule for index in (variables.x_errors, variables.errors) if index is not None
    )
    return list(dict.fromkeys(one for rule in rules if rule for one in uncertain_sources(columns, rule.of)))


def preparation(points: FitRows) -> Iterator[tuple[str, str]]:
    """Yield a label and a text for the choice of rows, each formula and uncertainty, and each baseline."""
    table, columns = points.table, points.table.columns
    if selection := selection_text(table, points.variables):
        yield "Rows", selection
    for index in formulas_used(points):
        yield "Computed", definition(columns, index)
    for index in uncertainties_used(points):
        yield "Uncertainty", f"{columns[index].name_and_unit[0]} ± {uncertainty_text(columns, index)}"
    for index, codes in points.categories.items():
        for code in codes[:1]:
            yield "Baseline", f"{columns[index].name} = {levels_of(columns[index], table.size).labels[code]}"
