"""The values of computed columns and of the error bars that follow a rule.

Such a column is stored like any other. Its base is worked out from the base rows of its inputs, and its
edits from their edits, so that following a drag costs no more than the rows that were touched.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from graphlib import CycleError, TopologicalSorter
from operator import methodcaller
from typing import TYPE_CHECKING

import numpy as np

from likeline.document.table import NO_ROWS, DataColumn, DataTable, as_rows, union, without
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import SpecError

if TYPE_CHECKING:
    from likeline.stats.expression.tree import Node

Columns = Sequence[DataColumn]
Cells = Callable[[DataColumn], Array]  # the same rows of any column

_NEWTON_STEPS = 40
_BLOCK = 1 << 15


@lru_cache(maxsize=256)
def _parsed(formula: str, names: tuple[str, ...]) -> "Node":
    # Imported here, so that a table with no formula does not load the formula language.
    from likeline.stats.expression.parser import parse_expression

    return parse_expression(formula, names, "column")


def tree_of(columns: Columns, index: int) -> "tuple[Node, dict[str, int]]":
    """Return a column's parsed formula, and the place of each column that it names. Raises SpecError."""
    names = tuple(column.name for column in columns)
    tree = _parsed(columns[index].formula, names)
    return tree, {name: names.index(name) for name in tree.parameters}


def respelt(formula: str, names: Mapping[str, str]) -> str:
    """Return the formula with these names replaced."""
    from likeline.stats.expression.parser import quoted
    from likeline.stats.expression.tokens import expression_tokens

    for token in reversed(expression_tokens(formula)):
        name = token.text[1:-1].strip() if token.kind == "braced" else formula[token.position : token.end]
        is_call = token.kind == "name" and formula[token.end :].lstrip().startswith("(")
        if name in names and token.kind in ("name", "braced") and not is_call:
            formula = formula[: token.position] + quoted(names[name]) + formula[token.end :]
    return formula


def operands(columns: Columns, index: int) -> list[int]:
    """Return the columns that a column's formula names: none if it has no formula."""
    return list(tree_of(columns, index)[1].values()) if columns[index].formula else []


def formula_chain(columns: Columns, index: int, stop: Callable[[int], bool] = lambda _: False) -> list[int]:
    """Return the column and all that its formula rests on, each after those that it needs.

    What a column rests on is left out where `stop` is true of it.
    """
    needs, waiting = dict[int, list[int]](), [index]
    while waiting:
        if (one := waiting.pop()) not in needs:
            needs[one] = [] if stop(one) else operands(columns, one)
            waiting += needs[one]
    return in_order([column.name for column in columns], needs)


def measured_sources(columns: Columns, index: int) -> list[int]:
    """Return the measured columns that a column comes from: itself, if it is one."""
    chain = formula_chain(columns, index) if columns[index].is_computed else [index]
    return [one for one in chain if not columns[one].is_computed]


def has_own_uncertainty(columns: Columns, index: int) -> bool:
    """Return whether a column was given an uncertainty, rather than none or one that is propagated."""
    errors = columns[index].errors
    rule = None if errors is None else columns[errors].error_rule
    return errors is not None and not (rule and rule.kind == "propagated" and rule.of == index)


def uncertain_sources(columns: Columns, index: int) -> list[int]:
    """Return the columns whose independent errors make up this one's: itself, if it has its own."""

    def is_source(one: int) -> bool:
        return has_own_uncertainty(columns, one)

    return list(filter(is_source, formula_chain(columns, index, is_source)))


def inputs(columns: Columns, index: int) -> list[int]:
    """Return the columns whose values a computed column is worked out from."""
    rule = columns[index].error_rule
    if rule is None:
        return operands(columns, index)
    if rule.kind != "propagated":
        return [rule.of]
    errors = (columns[one].errors for one in uncertain_sources(columns, rule.of))
    return [rule.of, *(one for one in errors if one is not None)]


def first_gap(columns: Columns, index: int, row: int) -> int:
    """Return the column in which a row's gap in this one begins: itself, unless an input has a gap too."""
    while gaps := [one for one in inputs(columns, index) if not np.isfinite(columns[one].value(row))]:
        index = gaps[0]
    return index


def in_order(names: Sequence[str], needs: Mapping[int, list[int]]) -> list[int]:
    """Return the columns' places, each after those that it needs. Raises SpecError for a circle."""
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        first, *others = (f"“{names[index]}”" for index in reversed(error.args[1]))
        circle = ", which needs ".join(others) if others[1:] else "itself"
        raise SpecError(f"The columns go round in a circle: {first} needs {circle}.") from None


def recomputed(table: DataTable, redefined: Collection[int] | None = ()) -> DataTable:
    """Return the table with its computed columns up to date. Raises SpecError for a circle or a bad formula.

    Base rows are worked out again only where they rest on a `redefined` column; None stands for all.
    """
    columns = list(table.columns)
    needs = {index: inputs(columns, index) for index, column in enumerate(columns) if column.is_computed}
    if not needs:
        return table
    stale = set(needs if redefined is None else redefined)
    for index in filter(needs.__contains__, in_order([column.name for column in columns], needs)):
        sources, base = [columns[one] for one in needs[index]], columns[index].base
        if text := next((source for source in sources if source.kind == "text"), None):
            raise SpecError(f"The column “{text.name}” holds text, so nothing can be computed from it.")
        if index in stale or not stale.isdisjoint(needs[index]):
            stale.add(index)
            base = _evaluated_base(columns, index)
        rows = union(NO_ROWS, *(source.edited_rows for source in sources))
        if not sources:  # a constant also fills the rows that were added
            rows = without(np.arange(len(table.lines), table.size), table.removed)
        columns[index] = replace(
            columns[index],
            base=base,
            edited_rows=rows,
            edited_values=_evaluated(columns, index, methodcaller("at", rows)),
            question=next((source.question for source in sources if source.question), None),
        )
    return replace(table, columns=tuple(columns))


def _evaluated_base(columns: Columns, index: int) -> Array:
    """Work out the base rows a block at a time, so that the formula's steps stay in the processor's cache."""

    def cells(block: slice, column: DataColumn) -> Array:
        return column.base[block]

    base = np.empty(len(columns[index].base))
    for start in range(0, len(base), _BLOCK):
        block = slice(start, start + _BLOCK)
        base[block] = _evaluated(columns, index, partial(cells, block))
    return base


def _evaluated(columns: Columns, index: int, cells: Cells) -> Array:
    rule = columns[index].error_rule
    if rule is None:
        from likeline.stats.expression.autodiff import differentiate

        tree, named = tree_of(columns, index)
        values = differentiate(tree, {name: cells(columns[one]) for name, one in named.items()})[0]
        return values if named else np.full(len(cells(columns[index])), values)
    values = cells(columns[rule.of])
    with np.errstate(all="ignore"):
        if rule.kind == "constant":
            return np.where(np.isnan(values), np.nan, rule.size)
        if rule.kind == "percent":
            return np.abs(values) * rule.size / 100
        if rule.kind == "sqrt":
            return np.sqrt(values)
        sources, error = uncertain_sources(columns, rule.of), np.where(np.isnan(values), np.nan, 0.0)
        for source, slope in _linearised(columns, rule.of, cells, sources)[1].items():
            share = slope * cells(columns[columns[source].errors or 0])
            error = np.hypot(error, share) if len(sources) > 1 else error + np.abs(share)
        return error


def _linearised(
    columns: Columns, index: int, cells: Cells, by: Collection[int]
) -> tuple[Array, dict[int, Array]]:
    """Return a column's values, and its total derivative by each column of `by`, through every formula."""
    from likeline.stats.expression.autodiff import differentiate

    values, slopes = dict[int, Array](), dict[int, dict[int, Array]]()
    for one in formula_chain(columns, index, by.__contains__):
        if one in by or not columns[one].formula:
            values[one], slopes[one] = cells(columns[one]), {one: np.ones(1)} if one in by else {}
            continue
        tree, named = tree_of(columns, one)
        values[one], partials = differentiate(tree, {name: values[place] for name, place in named.items()})
        total = slopes[one] = {}
        for name, place in named.items():
            for source, slope in slopes[place].items():
                total[source] = total.get(source, 0.0) + partials[name] * slope
    return values[index], slopes[index]


def source_value(table: DataTable, row: int, index: int, source: int, wanted: float) -> float:
    """Return the value of `source` at which a row of the computed column `index` is `wanted`, or NaN.

    Newton's method with step halving starts from the present value, and so stays on its branch.
    """
    columns, rows = table.columns, as_rows([row])

    def miss_at(value: float) -> tuple[float, float]:
        def cells(column: DataColumn) -> Array:
            return np.array([value]) if column is columns[source] else column.at(rows)

        with np.errstate(all="ignore"):
            values, slopes = _linearised(columns, index, cells, [source])
        return float(values[0]) - wanted, float(slopes[source][0])

    value = columns[source].value(row)
    if np.isnan(value):
        others = columns[source].at(np.arange(max(table.size - 1000, 0), table.size))
        value = float(np.nanmedian(others)) if np.isfinite(others).any() else 1.0
    (miss, slope), share = miss_at(value), 1.0
    for _ in range(_NEWTON_STEPS):
        if not (slope and np.isfinite(miss + slope)):
            break
        if abs(miss) <= 1e-12 * abs(wanted) or abs(miss / slope) <= 1e-13 * (abs(value) or 1):
            return value
        trial = value - share * miss / slope
        if abs((there := miss_at(trial))[0]) < abs(miss):
            value, (miss, slope), share = trial, there, min(2 * share, 1.0)
        else:
            share /= 2
    return np.nan
