"""The options that act before the fit: computed columns, uncertainties, the fit range and filters."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from likeline.api.columns import find_column
from likeline.api.errors import FitError, UsageError
from likeline.api.options import FitOptions
from likeline.document import column_edits, computed, edits, row_filter
from likeline.document.categories import is_categorical
from likeline.document.document import Document, RowFilter
from likeline.document.reshaping.stack import stack_columns
from likeline.stats.base.failure import SpecError


@contextmanager
def _refusing(context: str = "") -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise FitError(f"{context}{error}") from error


def assignments(given: Mapping[str, object] | Sequence[str]) -> list[str]:
    """Return each entry as NAME=VALUE. In a mapping, a list gives one entry for each of its values."""
    if not isinstance(given, Mapping):
        return [given] if isinstance(given, str) else list(given)
    several = {name: value if isinstance(value, list | tuple) else [value] for name, value in given.items()}
    return [f"{name}={value}" for name, values in several.items() for value in values]


def _sources_first(texts: list[str]) -> list[str]:
    """Return the definitions, each after those that it uses. Raises FitError for a circle of several."""
    from likeline.stats.expression.tokens import expression_tokens, right_side_start

    names, uses = [], []
    for text in texts:
        with _refusing(f"The column “{text[:80]}” cannot be computed. "):
            start = right_side_start(text)
            uses.append({token.text.strip("{ }") for token in expression_tokens(text, start)})
        names.append(text[: max(start - 1, 0)].strip("{ }"))
    places = {name: names.index(name) for name in names if name}
    needs = {
        place: sorted({places[name] for name in used & places.keys()} - {place})
        for place, used in enumerate(uses)
    }
    if all(source < place for place, sources in needs.items() for source in sources):
        return texts
    with _refusing():
        return [texts[place] for place in computed.in_order(names, needs)]


def define_columns(document: Document, options: FitOptions) -> Document:
    """Return the document with the computed columns, and then the uncertainties, that the options give."""
    for text in _sources_first(assignments(options.column)) if options.column else ():
        with _refusing(f"The column “{text[:80]}” cannot be computed. "):
            document = column_edits.define_column(document, text)[0]
    sizes: dict[str, str] = {}
    for text in assignments(options.uncertainty):
        name, sign, size = text.rpartition("=")
        if not (sign and name.strip() and size.strip()):
            raise UsageError(f"write {options.flag('uncertainty')} as COLUMN=SIZE, not “{text}”")
        index = find_column(document, name.strip().strip("{}"))
        if sizes.setdefault(column := document.table.columns[index].name, size) != size:
            raise UsageError(f"“{column}” is given an {options.flag('uncertainty')} twice")
        with _refusing():
            rule = column_edits.read_uncertainty(size, index)
            given = None if size == "none" else rule or find_column(document, size.strip().strip("{}"))
            document = column_edits.set_uncertainty(document, index, given)
    return document


def choose_rows(document: Document, options: FitOptions) -> Document:
    """Return the document, whose x is chosen, with the categories, the fit range and the filters."""
    table, variables = document.table, document.variables
    if options.categorical:
        chosen = tuple(find_column(document, name) for name in options.categorical)
        x = (*variables.x, *(index for index in dict.fromkeys(chosen) if index not in variables.x))
        document = edits.with_variables(document, x=x, categorical=chosen)
    if options.range is not None:
        document = _with_range(document, options)
    if options.where:
        filters = tuple(
            dict.fromkeys(_filter(document, text, options) for text in assignments(options.where))
        )
        document = edits.with_variables(document, filters=filters)
    # Unlike the window, the command does not wait for y's error bars: the fit says that it needs them.
    unused = table.columns[variables.x[0]].errors
    if options.uncertainty and unused is not None and document.variables.x_errors is None:
        document = edits.with_variables(document, x_errors=unused)
    return document


def stack_series(document: Document, options: FitOptions) -> Document:
    """Return the document with several y columns stacked into one, and with replicates drawn as asked."""
    flag = options.flag
    if options.pool and not options.series:
        raise UsageError(f"{flag('pool')} needs several columns: add {flag('series')} for each")
    if options.series:
        if other := next(
            (name for name in ("y", "errors", "group") if getattr(options, name) is not None), None
        ):
            raise UsageError(f"{flag('series')} names the y columns, so it cannot go with {flag(other)}")
        with _refusing():
            series = [find_column(document, name) for name in options.series]
            document = stack_columns(document, series, grouped=not options.pool)
    return edits.with_display(document, replicates=options.replicates) if options.replicates else document


def _with_range(document: Document, options: FitOptions) -> Document:
    table, variables, flag = document.table, document.variables, options.flag("range")
    column, given = table.columns[variables.x[0]], options.range or ""
    if is_categorical(table, variables, variables.x[0]):
        raise FitError(f"“{column.name}” holds categories, which have no range. Use {options.flag('where')}.")
    ends = ["" if end is None else str(end) for end in given] if not isinstance(given, str) else _ends(given)
    if len(ends) != 2:
        raise UsageError(f"write {flag} as LOW:HIGH, or as LOW..HIGH for times, not “{given}”")
    with _refusing():
        low, high = (row_filter.read_value(column, end) if end.strip() else None for end in ends)
    if low is not None and high is not None and low > high:
        raise UsageError(f"{flag} starts at {ends[0]}, which is past its end, {ends[1]}")
    return edits.with_variables(document, fit_range=(low, high))


def _ends(text: str) -> list[str]:
    return text.split(".." if ".." in text else ":")


def _filter(document: Document, text: str, options: FitOptions) -> RowFilter:
    parts = row_filter.split_filter(document.table, text)
    if parts is None:
        raise UsageError(f"write {options.flag('where')} as COLUMN=VALUE, not “{text}”")
    name, relation, value = parts
    with _refusing():
        return row_filter.make_filter(
            document.table, find_column(document, name.strip().strip("{}")), relation, value
        )
