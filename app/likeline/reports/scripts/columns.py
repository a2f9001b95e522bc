"""The columns with which a script starts, and the lines that work out the others from them."""

from dataclasses import dataclass, field

from likeline.document.computed import formula_chain, tree_of
from likeline.document.fit_rows import FitRows
from likeline.stats.base.dataset import Array
from likeline.stats.expression.printer import Language, as_source, source_names


@dataclass
class ScriptColumns:
    """Each mapping is by the name of a variable in the script. Values are those of the fitted rows."""

    x_names: list[str] = field(default_factory=list)
    transformed: list[str] = field(default_factory=list)  # of those, the ones that are no category's term
    values: dict[str, Array] = field(default_factory=dict)
    meanings: dict[str, str] = field(default_factory=dict)
    formulas: dict[str, str] = field(default_factory=dict)  # in the order in which they can be worked out


def script_columns(points: FitRows, language: Language) -> ScriptColumns:
    """Return x (or x1, x2…), y, and any error, weight, x_error and trials, with the columns behind them."""
    table, variables, found = points.table, points.variables, ScriptColumns()
    columns = table.columns
    # The prefix keeps the user's names apart from the script's own.
    own = source_names([f"col_{column.name_and_unit[0][:30]}" for column in columns], language)

    def give(name: str, index: int) -> None:
        found.values[name] = columns[index].values(table.size)[points.rows]
        found.meanings[name] = columns[index].name + ", in days since 1970-01-01" * (
            columns[index].kind == "date"
        )

    def add(name: str, index: int) -> None:
        chain = formula_chain(columns, index)
        if not columns[index].formula or all(columns[one].formula for one in chain):
            give(name, index)
            return
        for one in chain:
            if columns[one].formula:
                tree, named = tree_of(columns, one)
                found.formulas[own[one]] = as_source(
                    tree, {leaf: own[i] for leaf, i in named.items()}, language
                )
            else:
                give(own[one], one)
        found.formulas[name] = own[index]

    sample = points.data.pooled()
    names = ["x"] if len(sample.x) == 1 else [f"x{place + 1}" for place in range(len(sample.x))]
    for index in variables.x:
        for _ in range(len(points.categories[index]) - 1 if index in points.categories else 1):
            place = len(found.x_names)
            found.x_names.append(name := names[place])
            if index in points.categories:
                found.values[name] = sample.x[place]
                found.meanings[name] = f"1 for {sample.x_names[place]}, and otherwise 0"
            else:
                found.transformed.append(name)
                add(name, index)
    if labels := points.data.groups:
        found.x_names.append("group")
        found.values["group"] = points.data.x[-1]
        found.meanings["group"] = ", ".join(f"{code} for {label}" for code, label in enumerate(labels))
        if language == "python":
            found.formulas["group"] = "group.astype(int)"
    add("y", variables.y)
    bars = "weight" if variables.errors_are == "weights" else "error"
    for name, column in {
        bars: variables.errors,
        "x_error": variables.x_errors,
        "trials": variables.trials,
    }.items():
        if column is not None:
            add(name, column)
    return found
