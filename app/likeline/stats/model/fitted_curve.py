"""One curve with definite parameters: a best fit, or my line."""

from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.grouped import BoundGroups
from likeline.stats.noise.links import IDENTITY, Link


@dataclass(frozen=True, eq=False)
class FittedCurve:
    curve: BoundCurve
    theta: Array
    link: Link = IDENTITY
    # The parameters, where a solver knows them better than rounded θ can tell.
    refined: Array | None = None

    def __call__(self, x: Predictors) -> Array:
        """The mean at x."""
        with np.errstate(all="ignore"):
            return self.link.mean(self.curve.values(self.theta, x))

    @property
    def parameters(self) -> Array:
        return self.curve.to_parameters(self.theta) if self.refined is None else self.refined

    def members(self) -> tuple["FittedCurve", ...]:
        """Return each group's own curve, which takes no group code; without groups, this curve alone."""
        curve = self.curve
        if not isinstance(curve, BoundGroups):
            return (self,)
        return tuple(FittedCurve(curve.member, theta, self.link) for theta in curve.member_thetas(self.theta))

    def with_theta(self, theta: Array) -> "FittedCurve":
        return FittedCurve(self.curve, theta, self.link)

    def with_parameter(self, index: int, value: float) -> "FittedCurve":
        """This curve with one parameter changed and the others held."""
        return self.with_theta(
            self.theta + (value - self.parameters[index]) * self.curve.inverse_map[:, index]
        )
