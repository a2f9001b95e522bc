"""What is asked of a fit. A field is a keyword of `likeline.fit`, and the command's option of that name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from likeline.document.document import Transform

Column = str  # a name, or a position from 1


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
    categorical: Sequence[Column] = ()

    # Each is a list of NAME=VALUE texts, or a mapping.
    column: Mapping[str, str] | Sequence[str] = ()
    uncertainty: Mapping[str, str | float] | Sequence[str] = ()
    where: Mapping[str, object] | Sequence[str] = ()
    range: str | tuple[float | str | None, float | str | None] | None = None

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
