"""What every noise model offers. Noise models know nothing of curves."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.noise.links import IDENTITY, Link
from likeline.text.numbers import number_text

Values = Array | float


@dataclass(frozen=True)
class Shape:
    """A noise model's one adjustable number. `low` and `high` are the ends of its slider."""

    name: str
    low: float
    high: float
    logarithmic: bool
    value: float | None  # None where it is estimated
    limits: tuple[float, float] | None = None  # between which an estimate stays, if there can be one

    @property
    def estimable(self) -> bool:
        return self.limits is not None


@dataclass(frozen=True)
class CheckLoss:
    """A loss that rises by steepness · τ above the curve and by steepness · (1 − τ) below it."""

    tau: float
    steepness: float


@dataclass(frozen=True)
class NoiseDerivation:
    """The steps from a density to the loss that it implies."""

    assumption: str
    density_latex: str
    log_density_latex: str
    loss_latex: str
    moral: str


@dataclass(frozen=True)
class Noise(ABC):
    family: ClassVar[str]
    title: ClassVar[str]
    loss_name: ClassVar[str]
    story: ClassVar[NoiseDerivation]
    scale_symbol: ClassVar[str] = ""
    link: ClassVar[Link] = IDENTITY
    has_scale: ClassVar[bool] = True
    discrete: ClassVar[bool] = False
    quadratic: ClassVar[bool] = False
    power: ClassVar[int | None] = None  # doubling every residual multiplies the loss by 2^power

    @property
    def shape(self) -> Shape | None:
        return None

    @property
    def check_loss(self) -> CheckLoss | None:
        """The two straight arms of a loss that the simplex method minimises exactly."""
        return None

    @property
    def spec(self) -> str:
        shape = self.shape
        return (
            self.family
            if shape is None or shape.value is None
            else f"{self.family}:{number_text(shape.value)}"
        )

    @property
    def estimates_shape(self) -> bool:
        return self.shape is not None and self.shape.value is None

    def with_shape(self, value: float | None) -> "Noise":
        return self

    @abstractmethod
    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        """−log density, less its value at a perfect prediction."""

    @abstractmethod
    def log_normaliser(self, y: Values) -> Values:
        """The log density at a perfect prediction and a scale of 1."""

    @abstractmethod
    def slopes(self, z: Array, y: Array, eta: Array, link: Link) -> tuple[Array, Array, Array]:
        """The loss, then its downhill slope and its curvature in η / scale, where z = (y − η) / scale."""

    @abstractmethod
    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array: ...

    @abstractmethod
    def quantile(self, p: Values) -> Array:
        """Of the standardised residual that `diagnostics.qq` plots."""

    def linked_loss(self, y: Array, eta: Array, scale: Values, link: Link) -> Array:
        """`loss` from η, which keeps the digits that a mean near 0 or 1 has lost."""
        return self.loss(y, eta, scale)

    def log_density(self, y: Values, mean: Values, scale: Values | None) -> Array:
        stretch = 0.0 if scale is None or not self.has_scale else np.log(scale)
        return self.log_normaliser(y) - stretch - self.loss(y, mean, scale)

    def outcomes(self, mean: float) -> Array:
        """The values of y that are worth a bar."""
        return np.empty(0)

    def snap(self, y: float) -> float:
        """The nearest y that this noise allows."""
        return y


@dataclass(frozen=True)
class Continuous(Noise):
    """y = mean + scale · z, where z has the density exp(peak − ρ(z))."""

    @abstractmethod
    def rho(self, z: Array) -> Array: ...

    @abstractmethod
    def bend(self, z: Array) -> tuple[Array, Array]:
        """The first and second derivatives of ρ."""

    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        residual = np.asarray(y, dtype=float) - mean
        return self.rho(residual if scale is None else residual / scale)

    def slopes(self, z: Array, y: Array, eta: Array, link: Link) -> tuple[Array, Array, Array]:
        return self.rho(z), *self.bend(z)

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        z = self.quantile(np.maximum(rng.random(np.shape(mean)), 2.0**-54))
        return mean + (z if scale is None else scale * z)

    def scale_sums(self, squares: Array) -> tuple[Array, Array]:
        """Σ zρ′(z) along the last axis, and its derivative in log |z|, from z².

        The best scale makes the first equal to n.
        """
        z = np.sqrt(squares)
        first, second = self.bend(z)
        pull = np.vecdot(z, first)
        return pull, pull + np.vecdot(squares, second)


@dataclass(frozen=True)
class Discrete(Noise):
    """Whole-numbered y, whose spread follows from its mean. Its link is the canonical one."""

    has_scale = False
    discrete = True
    allowed: ClassVar[str]  # finishes "needs y to be …"
    unbounded: ClassVar[str]  # why the likelihood can have no maximum

    @abstractmethod
    def permits(self, y: Array) -> "np.typing.NDArray[np.bool_]": ...

    @abstractmethod
    def cumulative(self, y: Array, mean: Array) -> Array:
        """P(Y ≤ y)."""

    @abstractmethod
    def canonical_loss(self, y: Array, eta: Array) -> Array: ...

    @abstractmethod
    def softened(self, y: Array, gap: float) -> Array:
        """y, kept this far from the values that only an extreme mean predicts perfectly."""

    @abstractmethod
    def curvature(self, y: Array, mean: Array) -> Array:
        """Of the loss in the mean."""

    def variance(self, mean: Array) -> Array:
        # A probability that has rounded to 1 is not thereby certain.
        return np.asarray(self.link.slope(mean) + 1e-16 * (mean == 1))

    def linked_loss(self, y: Array, eta: Array, scale: Values, link: Link) -> Array:
        return self.loss(y, eta, None) if link is IDENTITY else self.canonical_loss(y, eta)

    def slopes(self, z: Array, y: Array, eta: Array, link: Link) -> tuple[Array, Array, Array]:
        mean = link.mean(eta)
        loss, variance = self.linked_loss(y, eta, 1.0, link), self.variance(mean)
        if link is not IDENTITY:
            return loss, y - mean, variance
        weight = 1 / np.maximum(variance, 1e-100)
        # The expected curvature gives the usual errors; a softened y is a barrier, which needs its own.
        curvature = np.where(self.permits(y), weight, np.fmax(weight, self.curvature(y, mean)))
        return loss, (y - mean) * weight, curvature

    def quantile(self, p: Values) -> Array:
        return normal_quantile(p)


def normal_quantile(p: Values) -> Array:
    from statistics import NormalDist

    shares = np.asarray(p, dtype=float)
    inverse = NormalDist().inv_cdf
    found = [inverse(share) if 0 < share < 1 else np.copysign(np.inf, share - 0.5) for share in shares.flat]
    return np.array(found).reshape(shares.shape)
