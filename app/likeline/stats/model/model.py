"""Everything that is assumed about the data."""

from collections.abc import Mapping
from dataclasses import dataclass

from likeline.stats.curves.base import BoundCurve, Curve
from likeline.stats.model.priors import Prior
from likeline.stats.noise.base import Noise
from likeline.stats.noise.links import IDENTITY, Link


@dataclass(frozen=True)
class Parameter:
    """What is asked of one parameter: where its search starts, or the value at which it is held."""

    name: str
    start: float | None = None
    fixed: float | None = None


def parameters_from(starts: Mapping[str, float], fixed: Mapping[str, float]) -> tuple[Parameter, ...]:
    """Return one Parameter for each name in either mapping, the fixed ones first."""
    return tuple(Parameter(name, starts.get(name), fixed.get(name)) for name in {**fixed, **starts})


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

    @property
    def estimates_scale(self) -> bool:
        return self.noise.has_scale and self.scale is None

    def link_for(self, curve: BoundCurve) -> Link:
        return self.noise.link if curve.takes_link else IDENTITY
