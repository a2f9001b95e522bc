"""`likeline.fit`: arrays, a data frame or a file in; a FitResult out."""

import os
from dataclasses import fields, replace
from difflib import get_close_matches
from functools import lru_cache
from inspect import Parameter, Signature, signature
from math import isfinite
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from likeline.api import build
from likeline.api.errors import FitError, UsageError
from likeline.api.fit_result import FitResult
from likeline.api.frames import as_column, common_length, frame_table, named_columns, require_aligned, unused
from likeline.api.options import COLUMN_OPTIONS, FitOptions
from likeline.api.places import extras_for
from likeline.document.document import Document, model_to_fit
from likeline.document.table import DataColumn, DataTable
from likeline.stats.base.dataset import Dataset
from likeline.stats.fitting.fit import Fit
from likeline.stats.fitting.fit import fit as fit_data
from likeline.stats.model.model import Model
from likeline.stats.model.model import Parameter as Asked
from likeline.tables.table import Table, TableColumn

_KEYWORDS = {one.name: one for one in fields(FitOptions) if one.name not in ("x", "y")}
# What these keywords make of a document is the same whatever numbers its columns hold.
_PLAIN_KEYWORDS = {"errors", "rescale_errors", "model", "noise", "sigma", "prior", "start", "hold", "level"}


def fit(x: Any = None, y: Any = None, *, data: Any = None, **options: Any) -> FitResult:
    """Fit a curve by maximum likelihood, and return the result.

    `x` and `y` are arrays, or the names of columns of `data`: a data frame, a mapping, or the path of a table
    or a saved document. Several predictors are a list of names or an (n, p) array. Every option of
    `likeline fit` is a keyword, with _ for -, and one that names a column also takes an array:

        likeline.fit(t, counts, model="decay", errors=dy, start={"tau": 3})
        likeline.fit("conc", "rate", data="enzyme.csv", model="michaelis-menten", group="state")

    Rows with NaN are left out and counted. Raises FitError where there is no fit, and UsageError, which is a
    ValueError, for options that are malformed or contradict each other.
    """
    if data is None and (result := _plain_fit(x, y, options)):
        return result
    for name in options.keys() - _KEYWORDS.keys():
        advice = "".join(f". Did you mean {one}?" for one in get_close_matches(name, _KEYWORDS, 1))
        raise TypeError(f"fit() has no option {name}{advice}")
    if data is None and y is None and (isinstance(x, str | os.PathLike) or named_columns(x) is not None):
        x, data = None, x
    if isinstance(like := options.get("like"), FitResult):
        options["like"] = like.document
    figure = options.pop("figure", None)
    document, asked = _document(x, y, data, options)
    extras = extras_for(document, asked)
    analysis = build.fitted(document, second_route=False)
    assert analysis.fit is not None
    file = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    result = FitResult(analysis.fit, analysis, extras, file)
    if figure is not None:
        result.save_figure(figure)
    return result


def _document(x: Any, y: Any, data: Any, keywords: dict[str, Any]) -> tuple[Document, FitOptions]:
    """Return the document, with each array as a further column, and the options that name them."""
    roles = [("x", name, cells) for name, cells in _predictors(x)] + [("y", "y", y)]
    roles += [(role, role, keywords.get(role)) for role in COLUMN_OPTIONS]
    roles = [role for role in roles if role[2] is not None]
    is_path = isinstance(data, str | os.PathLike)
    require_aligned([cells for *_, cells in roles] + [data])
    options = FitOptions(**{name: value for name, value in keywords.items() if value is not None})
    if isinstance(options.categorical, str):
        options = replace(options, categorical=[options.categorical])
    build.check(options)
    if is_path:
        document, request = build.read(Path(data).expanduser(), options)
    else:
        build.refuse_reading(options, "arrays or a data frame")
        table = frame_table({} if data is None else data)
        document, request = Document(DataTable.from_table(table, "")), build.Request(options, [])
    taken = [column.name for column in document.table.columns]
    lengths = [("data", document.table.size)] * (data is not None)
    added: list[TableColumn] = []
    chosen: dict[str, Any] = {"x": []}
    for role, name, cells in roles:
        if isinstance(cells, str) or (isinstance(cells, Integral) and role in ("x", "y", "group")):
            if data is None:
                raise UsageError(f"{role} names the column “{cells}”, so data= must say where that is")
            name = str(cells)
        else:
            if isinstance(cells, Real) and lengths:  # one error bar, weight or count for every point
                cells = np.full(lengths[0][1], float(cells))
            own = getattr(cells, "name", None)
            name = unused(own if isinstance(own, str) and own else name, taken)
            taken.append(name)
            added.append(as_column(name, cells))
            lengths.append((name, len(added[-1].values)))
        chosen[role] = [*chosen["x"], name] if role == "x" else name
    if not lengths or (data is None and y is None):
        raise UsageError("there is nothing to fit: give x and y, or data=")
    size, options = common_length(lengths), replace(options, **chosen)
    if is_path:
        columns = [DataColumn(one.name, one.values, one.kind, one.texts, unit=one.unit) for one in added]
        document = replace(document, table=_with_columns(document.table, columns))
    else:
        table = Table((*table.columns, *added), np.arange(1, size + 1))
        document, request = build.from_table(table, "", options)
    return build.configure(document, replace(request, options=options)), options


def _with_columns(table: DataTable, columns: list[DataColumn]) -> DataTable:
    if columns and table.added:
        raise UsageError("arrays cannot be added to a document that has rows added by hand")
    return replace(table, columns=(*table.columns, *columns))


def _predictors(x: Any) -> list[tuple[str, Any]]:
    """Return a name and a column, or a column's name, for each predictor."""
    if (named := named_columns(x)) is not None:
        return named
    if isinstance(x, list | tuple) and x and all(isinstance(one, str) for one in x):
        return [("x", name) for name in x]
    if isinstance(x, list | tuple) and x and np.ndim(x[0]) == 1:
        are_columns = len(x) < len(x[0])  # there are more points than predictors
        columns = x if are_columns else np.array(x).T
        return [(f"x{place + 1}" if len(columns) > 1 else "x", one) for place, one in enumerate(columns)]
    if getattr(x, "ndim", 1) == 2 and x.shape[1] > 1:
        return [(f"x{place + 1}", x[:, place]) for place in range(x.shape[1])]
    return [("x", x)]


def _plain_fit(x: Any, y: Any, options: dict[str, Any]) -> FitResult | None:
    """Return the fit of finite arrays under plain options, or None to take the general way to the same one.

    The document's settings are worked out once for the options, and its table only when it is asked for.
    """
    errors = options.get("errors")
    arrays = (x, y) if errors is None else (x, y, errors)
    if not options.keys() <= _PLAIN_KEYWORDS:
        return None
    for one in arrays:
        if type(one) is not np.ndarray or one.dtype.kind not in "fiu" or one.ndim != 1 or len(one) != len(x):
            return None
    # A loop over many data sets gives new starts each time, so their values stay out of the key.
    starts = options.get("start")
    if type(starts) is dict and all(isinstance(one, float) and isfinite(one) for one in starts.values()):
        options = options | {"start": dict.fromkeys(starts, 1.0)}
    else:
        starts = None
    key = [(n, tuple(v.items()) if type(v) is dict else v) for n, v in options.items() if n != "errors"]
    try:
        settings, model = _settings(len(arrays), *key)
    except TypeError:  # a value that cannot be hashed
        return None
    # Copies, as the caller may fill the same arrays again before reading the rest of the result.
    columns = [one.astype(np.float64) for one in arrays]
    if not all(isfinite(np.vdot(one, one)) for one in columns):
        return None
    dataset = Dataset((columns[0],), columns[1], None if errors is None else columns[2])
    found = fit_data(dataset, _started(model, starts), second_route=False)
    if isinstance(found, Fit):
        return FitResult(found, lambda: _filled(settings, columns, found.model))
    raise FitError(found.text)


@lru_cache(maxsize=64)
def _settings(count: int, *key: tuple[str, Any]) -> tuple[Document, Model]:
    """Return the document that these options make of two or three empty columns, and the model to fit."""
    keywords = {name: dict(value) if isinstance(value, tuple) else value for name, value in key}
    nothing = np.empty(0)
    document, _ = _document(nothing, nothing, None, keywords | ({"errors": nothing} if count == 3 else {}))
    return document, model_to_fit(document.variables, document.model)


def _started(model: Model, starts: dict[str, float] | None) -> Model:
    if not starts:
        return model
    held = [one for one in model.parameters if one.start is None]
    return replace(model, parameters=(*held, *[Asked(name, float(value)) for name, value in starts.items()]))


def _filled(settings: Document, columns: list[Any], fitted: Model) -> Document:
    table, settings = (
        settings.table,
        replace(settings, model=replace(settings.model, parameters=fitted.parameters)),
    )
    filled = tuple(replace(one, base=values) for one, values in zip(table.columns, columns, strict=False))
    return replace(settings, table=replace(table, columns=filled, lines=np.arange(1, len(columns[0]) + 1)))


# So that help() and a notebook's completion list every option.
fit.__signature__ = Signature(  # type: ignore[attr-defined]
    [
        *list(signature(fit).parameters.values())[:-1],
        *(Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(FitOptions(), name)) for name in _KEYWORDS),
    ],
    return_annotation=FitResult,
)
