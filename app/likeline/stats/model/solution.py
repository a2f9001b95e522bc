"""A point in a likelihood's parameter space, and how a solver came to it."""

import math
from dataclasses import dataclass

from likeline.stats.base.dataset import Array
from likeline.stats.noise.base import Noise
from likeline.stats.numerics.newton import Status


@dataclass(frozen=True, eq=False)
class Solution:
    """Serves as a start, too: then only the first four fields are given."""

    theta: Array
    scale: float
    noise: Noise  # with any estimated shape filled in
    nuisance: tuple[float, ...] = ()  # one value for each of the Problem's `nuisance`
    loss: float = math.inf  # ℓ = saturated ℓ − n · log(scale) − loss
    status: Status = Status.STALLED
    hessian: Array | None = None  # of −ℓ, over θ or the directions searched, then the other free parameters
    unique: bool = True
    at_edge: bool = False  # of the range that a probability or a rate can have

    @property
    def converged(self) -> bool:
        return self.status is Status.CONVERGED
