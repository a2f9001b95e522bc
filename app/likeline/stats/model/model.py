"""Everything that is assumed about the data."""

from dataclasses import dataclass

from likeline.stats.curves.base import BoundCurve, Curve
from likeline.stats.model.priors import Prior
from likeline.stats.noise.base import Noise
from likeline.stats.noise.links import IDENTITY, Link


@dataclass(frozen=True)
class Model:
    """Known error bars are a sample's spread with `sigma` 1; with `sigma` None they are only relative."""

    curve: Curve
    noise: Noise
    sigma: float | None = None
    prior: Prior | None = None
    starts: tuple[tuple[str, float], ...] = ()
    held: tuple[tuple[str, float], ...] = ()

    @property
    def estimates_scale(self) -> bool:
        return self.noise.has_scale and self.sigma is None

    def link_for(self, form: BoundCurve) -> Link:
        return self.noise.link if form.takes_link else IDENTITY
