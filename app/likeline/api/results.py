"""The options for bounds and groups' shared parameters, and for what is worked out after the fit."""

import math
from collections.abc import Mapping, Sequence

from likeline.api.errors import FitError, UsageError
from likeline.api.options import FitOptions
from likeline.api.prepare import assignments
from likeline.document import edits
from likeline.document.document import Document, model_to_fit
from likeline.document.fit_rows import gather
from likeline.document.limits import MOST_QUANTITIES
from likeline.stats.base.failure import Failure
from likeline.stats.model.model import Bound


def _number(value: object, flag: str) -> float:
    try:
        number = float(str(value).replace("−", "-"))
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise UsageError(f"{flag} needs a number, not “{value}”")
    return number


def _bound(name: str, ends: str | Sequence[float | None], flag: str) -> Bound:
    pair = ends.split(":") if isinstance(ends, str) else ends
    if not name or not isinstance(pair, Sequence) or len(pair) != 2:
        raise UsageError(f"write {flag} as NAME=LOW:HIGH, where either end may be empty")
    low, high = (
        open_end if end is None or not str(end).strip() else _number(end, flag)
        for end, open_end in zip(pair, (-math.inf, math.inf), strict=True)
    )
    if low == math.inf or high == -math.inf:
        raise UsageError(f"{flag} leaves {name} no value")
    return name, low if math.isfinite(low) else None, high if math.isfinite(high) else None


def _listed(given: str | Sequence[object] | float) -> list[object]:
    return (
        [*given.split(",")]
        if isinstance(given, str)
        else [given]
        if isinstance(given, float | int)
        else [*given]
    )


def constrain(document: Document, options: FitOptions) -> Document:
    """Return the document, whose curve is chosen, with the bounds and the shared parameters."""
    if given := options.bound:
        texts = [] if isinstance(given, Mapping) else [text.rpartition("=") for text in assignments(given)]
        pairs = (
            given.items() if isinstance(given, Mapping) else [(name.strip(), ends) for name, _, ends in texts]
        )
        bounds = tuple(_bound(name, ends, options.flag("bound")) for name, ends in pairs)
        names = [name for name, _, _ in bounds]
        if twice := [name for name in names if names.count(name) > 1]:
            raise UsageError(f"{twice[0]} is given a {options.flag('bound')} twice")
        document = edits.set_model(document, bounds=bounds)
    if options.share is None:
        return document
    if document.variables.group is None:
        raise UsageError(f"{options.flag('share')} needs groups: add {options.flag('group')}")
    shared = (str(name).strip() for name in _listed(options.share))
    return edits.set_model(document, shared=tuple(dict.fromkeys(filter(None, shared))))


def derive(document: Document, options: FitOptions) -> Document:
    """Return the document with the derived quantities. Raises FitError for one that has a mistake."""
    if not (texts := tuple(assignments(options.derive))):
        return document
    if len(texts) > MOST_QUANTITIES:
        raise UsageError(f"there can be at most {MOST_QUANTITIES} derived quantities")
    from likeline.analysis.derived import definitions  # loads the formula language
    from likeline.stats.inference.derived import define

    document = edits.with_pages(document, derived=texts)
    points, model = (
        gather(document.table, document.variables),
        model_to_fit(document.variables, document.model),
    )
    curve = points.problem or model.curve.bind(points.data, {})
    if isinstance(curve, Failure):
        return document  # the fit will say why
    for one in define(definitions(document), curve.names, points.data.groups):
        if one.mistake and one.text in texts:
            raise FitError(f"“{one.text[:80]}” cannot be worked out. {one.mistake}")
    return document


def invert(document: Document, options: FitOptions) -> Document:
    """Return the document with the unknown whose x is wanted, and with the table's own if asked."""
    if options.invert is None and not options.unknowns:
        return document
    from likeline.analysis.unknowns import applies

    flag = options.flag("unknowns" if options.invert is None else "invert")
    if not applies(document):
        raise UsageError(f"{flag} needs one x column, of numbers")
    if options.invert is not None:
        readings = tuple(_number(value, flag) for value in _listed(options.invert))
        if not readings or not all(map(math.isfinite, readings)):
            raise UsageError(f"{flag} needs one or more finite readings of y")
        document = edits.with_display(document, unknowns=(readings,))
    return edits.with_display(document, unknown_rows=True) if options.unknowns else document
