"""One curve with definite parameters: a best fit, or my line."""

from dataclasses import dataclass

import numpy as np

from likeline.stats.curves.base import Form
from likeline.stats.noises.links import IDENTITY, Link
from likeline.stats.sample import Array, Predictors


@dataclass(frozen=True, eq=False)
class Candidate:
    form: Form
    theta: Array
    link: Link = IDENTITY
    # The parameters, where a solver knows them better than rounded θ can tell.
    refined: Array | None = None

    def __call__(self, x: Predictors) -> Array:
        """The mean at x."""
        with np.errstate(all="ignore"):
            return self.link.mean(self.form.values(self.theta, x))

    @property
    def parameters(self) -> Array:
        return self.form.to_parameters(self.theta) if self.refined is None else self.refined

    def with_theta(self, theta: Array) -> "Candidate":
        return Candidate(self.form, theta, self.link)

    def with_parameter(self, index: int, value: float) -> "Candidate":
        """This curve with one parameter changed and the others held."""
        return self.with_theta(
            self.theta + (value - self.parameters[index]) * self.form.inverse_map[:, index]
        )
