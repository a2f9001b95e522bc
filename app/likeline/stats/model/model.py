"""Everything that is assumed about the data."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from likeline.stats.base.cached import cached_property
from likeline.stats.curves.base import BoundCurve, Curve
from likeline.stats.model.priors import Prior
from likeline.stats.noise.base import Noise
from likeline.stats.noise.links import IDENTITY, Link

# The names in `Model.nuisance`: the power of the curve by which σ grows, and the correlation of neighbours.
SIGMA_POWER, RHO = "sigma_power", "rho"


@dataclass(frozen=True)
class Parameter:
    """What is asked of one parameter: a start, a value to hold, bounds, and whether groups share it."""

    name: str
    start: float | None = None
    fixed: float | None = None
    lower: float | None = None
    upper: float | None = None
    shared: bool = False
    at_bound: bool = False  # in a fit's own model: `fixed` is a bound that the fit reached


# A parameter's name, with its lower and upper bounds. None is an open end.
Bound = tuple[str, float | None, float | None]


def parameters_from(
    starts: Mapping[str, float],
    fixed: Mapping[str, float],
    bounds: Iterable[Bound] = (),
    shared: Iterable[str] = (),
) -> tuple[Parameter, ...]:
    """Return one Parameter for each name that something is asked of, the fixed ones first."""
    limits = {name: (lower, upper) for name, lower, upper in bounds if (lower, upper) != (None, None)}
    common = sorted(shared)
    return tuple(
        Parameter(name, starts.get(name), fixed.get(name), *limits.get(name, (None, None)), name in common)
        for name in dict.fromkeys([*fixed, *starts, *sorted(limits), *common])
    )


@dataclass(frozen=True)
class Model:
    """Known error bars are the data's `y_error` with a `scale` of 1; with no scale they are only relative."""

    curve: Curve
    noise: Noise
    scale: float | None = None  # None where it is estimated
    prior: Prior | None = None
    parameters: tuple[Parameter, ...] = ()  # only those of the curve's that something is asked of
    nuisance: tuple[Parameter, ...] = ()  # those that call for a Problem of their own, as a correlation does

    @property
    def starts(self) -> dict[str, float]:
        return {one.name: one.start for one in self.parameters if one.start is not None}

    @property
    def fixed(self) -> dict[str, float]:
        return {one.name: one.fixed for one in self.parameters if one.fixed is not None}

    @cached_property
    def bounds(self) -> dict[str, tuple[float, float]]:
        """The lower and upper bounds of each parameter that has any, with ±∞ for an open end."""
        return {
            name: (-math.inf if lower is None else lower, math.inf if upper is None else upper)
            for name, lower, upper in self.bounds_as_given
        }

    @property
    def bounds_as_given(self) -> tuple[Bound, ...]:
        every = ((one.name, one.lower, one.upper) for one in self.parameters)
        return tuple(bound for bound in every if bound[1:] != (None, None))

    @property
    def shared(self) -> tuple[str, ...]:
        return tuple(sorted(one.name for one in self.parameters if one.shared))

    @property
    def at_bounds(self) -> dict[str, float]:
        """The parameters that are held only because the fit reached their bounds."""
        return {one.name: one.fixed for one in self.parameters if one.at_bound and one.fixed is not None}

    def with_at_bounds(self, values: Mapping[str, float]) -> "Model":
        """Return the model with just these parameters held at their bounds."""
        own = tuple(one for one in self.parameters if not one.at_bound)
        reached = tuple(Parameter(name, fixed=value, at_bound=True) for name, value in values.items())
        return replace(self, parameters=own + reached)

    def unbounded(self) -> "Model":
        """Return the model without its bounds. A parameter that is at one stays held there."""
        return replace(
            self, parameters=tuple(replace(one, lower=None, upper=None) for one in self.parameters)
        )

    @property
    def estimates_scale(self) -> bool:
        return self.noise.has_scale and self.scale is None

    def nuisance_named(self, name: str) -> Parameter | None:
        return next((one for one in self.nuisance if one.name == name), None)

    def nuisance_value(self, name: str) -> float | None:
        """Return the value that is given for it; None if it is fitted, or not in the model."""
        return one.fixed if (one := self.nuisance_named(name)) else None

    def link_for(self, curve: BoundCurve) -> Link:
        return self.noise.link if curve.takes_link else IDENTITY
