"""Results that are computed when first asked for, and kept for as long as the fit stands.

    @part(Cost.SLOW)
    def degrees(analysis: Analysis, most: int) -> DegreeTable: ...

`degrees(analysis, 9)` is then `analysis.get(degrees, 9)`. A result is kept under its part and arguments, so
whatever else it reads beyond the points, the model and the fit must be named by `depends`.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, Literal, ParamSpec, TypeVar, overload

import numpy as np

from likeline.stats.model.fitted_curve import FittedCurve

P = ParamSpec("P")
T = TypeVar("T")
Depends = Callable[[Any], Hashable]


class Cost(Enum):
    """What a part costs, and so what a draft, which must be instant, does about it."""

    CHEAP = auto()  # computes it
    FRAME = auto()  # computes it, and keeps it for this document alone
    DRAFTED = auto()  # takes the exact form if it is there; else the function, seeing `draft`, approximates
    PER_POINT = auto()  # CHEAP for small data, SLOW for large
    SLOW = auto()  # gets None until a worker has computed it


@dataclass(frozen=True, eq=False)
class Part(Generic[P, T]):
    compute: Callable[P, T]  # of an Analysis, then of arguments that are hashable, arrays or curves
    cost: Cost
    depends: Depends | None = None

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> T:
        analysis: Any = arguments[0]
        value: T = analysis.get(self, *arguments[1:])
        return value

    def key(self, analysis: object, *arguments: object) -> Hashable:
        """Return what the result is kept under."""
        return self, self.depends and _hashable(self.depends(analysis)), _hashable(arguments)


def _hashable(value: Any) -> Hashable:
    if type(value) is tuple:
        return tuple(map(_hashable, value))
    if isinstance(value, FittedCurve):
        value = value.theta
    return value.tobytes() if isinstance(value, np.ndarray) else value


@overload
def part(
    cost: Literal[Cost.PER_POINT, Cost.SLOW], depends: Depends | None = None
) -> Callable[[Callable[P, T]], Part[P, T | None]]: ...
@overload
def part(
    cost: Literal[Cost.CHEAP, Cost.FRAME, Cost.DRAFTED] = Cost.CHEAP, depends: Depends | None = None
) -> Callable[[Callable[P, T]], Part[P, T]]: ...
def part(cost: Cost = Cost.CHEAP, depends: Depends | None = None) -> Callable[..., Any]:
    """Return a decorator that makes a function of an Analysis a Part."""
    return lambda compute: Part(compute, cost, depends)
