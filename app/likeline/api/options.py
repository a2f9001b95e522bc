"""What is asked of a fit. A field is a keyword of `likeline.fit`, and the command's option of that name."""

import math
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Real
from os import PathLike
from types import NoneType
from typing import Any, Literal, get_args, get_origin

from likeline.api.errors import UsageError
from likeline.document.document import OPTIONAL_COLUMNS, Document, Transform

Column = str  # a name, or a position from 1
COLUMN_OPTIONS = (*OPTIONAL_COLUMNS, "weights")  # besides x and y


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    """An option that is left at its default keeps what a saved document holds."""

    x: Sequence[Column] = ()
    y: Column | None = None
    errors: Column | None = None
    rescale_errors: bool = False
    weights: Column | None = None
    x_errors: Column | None = None
    trials: Column | None = None
    group: Column | None = None
    x_transform: Transform | None = None
    y_transform: Transform | None = None
    series: Sequence[Column] = ()  # several y columns, each a group
    pool: bool = False  # those are replicates, with one curve
    replicates: Literal["points", "sd", "sem"] | None = None
    categorical: Sequence[Column] = ()

    # Each is a list of NAME=VALUE texts, or a mapping.
    column: Mapping[str, str] | Sequence[str] = ()
    uncertainty: Mapping[str, str | float] | Sequence[str] = ()
    where: Mapping[str, object] | Sequence[str] = ()
    range: str | tuple[float | str | None, float | str | None] | None = None

    like: str | PathLike[str] | Document | None = None
    model: str | None = None
    noise: str | None = None
    sigma: float | None = None
    sigma_power: float | Literal["fit"] | None = None
    autocorrelated: bool = False
    rho: float | None = None  # gives the correlation that `autocorrelated` would fit
    prior: str | None = None
    start: Mapping[str, float] = field(default_factory=dict)
    hold: Mapping[str, float] = field(default_factory=dict)
    bound: Mapping[str, str | tuple[float | None, float | None]] | Sequence[str] = ()  # NAME=LOW:HIGH
    share: Sequence[str] | None = None  # parameters that the groups have in common

    derive: Mapping[str, str] | Sequence[str] = ()  # NAME=FORMULA
    invert: float | str | Sequence[float] | None = None  # readings of one unknown's y
    unknowns: bool = False  # find x for the rows that have a y and no x

    level: float | None = None  # of intervals: 0.9, or 90 for the same

    points: bool = False
    profile: bool = False
    predict: object = None  # one value for each predictor
    figure: str | PathLike[str] | None = None
    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None

    # How a table is read: these have the names of the fields of ReadOptions.
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    dates: Literal["day-first", "month-first"] | None = None
    encoding: str | None = None
    cells: str | None = None
    all_blocks: bool = False
    unnamed: Literal["first", "last"] | None = None
    codes: Literal["missing", "numbers"] | None = None
    times: Literal["h:mm", "m:ss"] | None = None

    def flag(self, name: str) -> str:
        """Return a field's name as the user writes it, for a message."""
        return name


class CommandOptions(FitOptions):
    """The options as they were given on the command line."""

    def flag(self, name: str) -> str:
        return "--" + name.replace("_", "-")


def _choices(annotation: object) -> tuple[object, ...]:
    """Return the words of a Literal that may also be None; none for any other type."""
    first, *others = get_args(annotation) or (None,)
    return get_args(first) if get_origin(first) is Literal and others == [NoneType] else ()


_CHOICES = {one.name: words for one in fields(FitOptions) if (words := _choices(one.type))}
_TEXTS = [
    one.name
    for one in fields(FitOptions)
    if one.type == str | None and one.name not in ("y", *COLUMN_OPTIONS)
]
_NUMBERS = [one.name for one in fields(FitOptions) if one.type == float | None]


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def check_values(options: FitOptions) -> None:
    """Raise UsageError for a value of the wrong kind, which the command's parser would not have let by."""

    def require(name: str, wanted: str, test: Callable[[Any], bool]) -> None:
        if (value := getattr(options, name)) is not None and not test(value):
            raise UsageError(f"{options.flag(name)} needs {wanted}, not {reprlib.repr(value)}")

    for name, words in _CHOICES.items():
        require(name, f"one of {', '.join(map(repr, words))}", words.__contains__)
    for name in _TEXTS:
        require(name, "text", lambda value: isinstance(value, str))
    for name in _NUMBERS:
        require(name, "a finite number", _is_finite)
    require("sigma", "a positive number", lambda value: value > 0)
    require("sigma_power", "a number or “fit”", lambda value: value == "fit" or _is_finite(value))
    for name in ("start", "hold"):
        require(
            name,
            "finite numbers by name, as in {'a': 1}",
            lambda given: isinstance(given, Mapping) and all(map(_is_finite, given.values())),
        )
