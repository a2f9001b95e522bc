"""What every noise model offers. Noise models know nothing of curves."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Self

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.noise.links import IDENTITY, Link
from likeline.stats.numerics.linalg import central_differences
from likeline.text.numbers import number_text

Values = Array | float
LOG_ROOT_TAU = 0.5 * math.log(math.tau)


@dataclass(frozen=True)
class Shape:
    """A noise model's one adjustable number. `low` and `high` are the ends of its slider."""

    name: str
    low: float
    high: float
    logarithmic: bool
    value: float | None  # None where it is estimated
    limits: tuple[float, float] | None = None  # between which an estimate stays, if there can be one
    usual: float = 1.0  # where an estimate starts
    limit_notes: tuple[str, str] = ("", "")  # what to say of an estimate at each limit
    key: str = "df"  # what reports call an estimate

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
    equal_scales: str = ""  # the assumption's clause that error bars would make untrue


class NoiseScript(NamedTuple):
    """Source in Python and in R, in terms of y, mean, the scale s and `shape`."""

    log_density: tuple[str, str]
    constants: tuple[str, str] | None = None  # statements to run first
    variance: str = ""  # of a count, in both languages, with §mean for its mean


class NuisanceDerivatives(NamedTuple):
    """Of −ℓ in the log scale or the log shape."""

    gradient: float
    cross: Array  # (n,): of each point's gradient in η / scale
    hessian: tuple[float, ...]  # against the earlier of the two, if that is free too, and then itself


class NoiseDerivatives(NamedTuple):
    """Each of shape (n,), in η divided by the point's own scale."""

    loss: Array
    score: Array  # −∂loss
    curvature: Array  # ∂²loss
    nuisance: tuple[NuisanceDerivatives, ...] = ()


@dataclass(frozen=True)
class Noise(ABC):
    """The law of y given its mean: log density = log_normaliser(y) − log(scale) − loss(y, mean, scale).

    Solvers and inference ask the properties declared here, never the class. Every default is the safe one:
    derivatives come from differences, and the search expects several maxima.
    """

    family: ClassVar[str]
    title: ClassVar[str]
    loss_name: ClassVar[str]
    story: ClassVar[NoiseDerivation]
    script: ClassVar[NoiseScript]
    shape_word: ClassVar[str] = "SHAPE"  # stands for the shape in `usage`
    scale_symbol: ClassVar[str] = ""
    link: ClassVar[Link] = IDENTITY
    has_scale: ClassVar[bool] = True
    discrete: ClassVar[bool] = False
    alternates: ClassVar[bool] = False  # the shape is orthogonal to θ, and `likeliest_shape` finds it
    quadratic: ClassVar[bool] = False
    convex: ClassVar[bool] = False  # the loss is convex in η, so a linear curve has one maximum
    power: ClassVar[int | None] = None  # doubling every residual multiplies the loss by 2^power
    overdispersed: ClassVar[str] = ""  # the family for counts that vary more than this one allows
    allowed: ClassVar[str] = ""  # finishes "needs y to be …", if `permits` refuses anything
    needs_trials: ClassVar[bool] = False  # y is a proportion of the data's `trials`

    @property
    def collapse_share(self) -> float | None:
        """The share of the points on one curve above which ℓ grows without end as the scale shrinks."""
        return None

    @property
    def limiting(self) -> "Noise | None":
        """The noise that is fitted in its place when an estimated shape reaches its upper limit."""
        return None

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
    def name(self) -> str:
        """The family's name at the start of a sentence."""
        return self.title.partition(" (")[0]

    @property
    def usage(self) -> str:
        """As `--help` shows it: the family, then any shape, in brackets if it may be left out."""
        return self.family if self.shape is None else f"{self.family}[:{self.shape_word}]"

    @property
    def estimates_shape(self) -> bool:
        return self.shape is not None and self.shape.value is None

    def with_shape(self, value: float | None) -> "Noise":
        """Return this family at another shape; None asks for its default, or for an estimate."""
        return self

    def given(self, data: Dataset) -> Self:
        """Return the noise of these very rows, for a family that reads a column of `data.extra`."""
        return self

    def refusal(self, data: Dataset) -> Failure | None:
        """Return a failure that names the first row which this noise cannot give, if there is one."""
        if not self.allowed or (allowed := self.permits(data.y)).all():
            return None
        index = int(allowed.argmin())
        found = f"row {data.line_of(index)} has {data.y[index]:.15g}"
        return Failure(
            f"{self.name} noise needs {data.y_name} to be {self.allowed}, but {found}.", FailureCode.BAD_VALUE
        )

    def likeliest_shape(self, y: Array, mean: Array, start: float | None) -> float | None:
        """Return the shape that maximises ℓ at these means, for a family that fits it and θ in turn."""
        return None

    @abstractmethod
    def loss(self, y: Values, mean: Values, scale: Values | None) -> Array:
        """Return −log density less the normaliser and the log scale. The arguments broadcast."""

    @abstractmethod
    def log_normaliser(self, y: Values) -> Values:
        """Return the part of the log density that is free of mean and scale; a float if free of y too."""

    @abstractmethod
    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        """Return random values of y, shaped as `mean`."""

    def quantile(self, p: Values) -> Array:
        """Return quantiles of the standardised residual that `diagnostics.qq` plots, shaped as p."""
        return normal_quantile(p)

    def permits(self, y: Array) -> "np.typing.NDArray[np.bool_]":
        """Return which values of y this noise can give, shaped as y."""
        return np.isfinite(y)

    def residual_unit(self, mean: Array, scale: Values) -> Values:
        """Return what a residual is divided by to standardise it: the scale, or the SD at this mean."""
        return scale

    def linked_loss(self, y: Array, eta: Array, scale: Values, link: Link) -> Array:
        """Return `loss` from η, which can keep the digits that a mean near 0 or 1 has lost."""
        return self.loss(y, link.mean(eta), scale)

    def log_density(self, y: Values, mean: Values, scale: Values | None) -> Array:
        """Return the log density, or the log probability, of each y. The arguments broadcast."""
        stretch = 0.0 if scale is None or not self.has_scale else np.log(scale)
        return self.log_normaliser(y) - stretch - self.loss(y, mean, scale)

    def derivatives(
        self, data: Dataset, eta: Array, link: Link, scale: float, free: tuple[bool, bool] = (False, False)
    ) -> NoiseDerivatives:
        """Return each point's loss and its derivatives, by central differences unless a family knows them.

        `free` asks for those in the log scale and in the log shape as well.
        """
        scales, mean, shape = data.times_y_error(scale), link.mean(eta), self.shape
        unit = self.given(data).residual_unit(mean, scales) / link.slope(mean)

        def term(move: Array) -> Array:
            noise = (
                self.with_shape((shape.value or shape.usual) * np.exp(move[-1]))
                if shape and free[1]
                else self
            )
            noise, stretch = noise.given(data), move[1] if free[0] else 0.0
            loss = noise.linked_loss(data.y, eta + move[0] * unit, scales * np.exp(stretch), link)
            return np.asarray(loss + stretch - noise.log_normaliser(data.y))

        _, first, second = central_differences(term, np.full(1 + sum(free), 1e-4))
        gain, loss = scales / unit, self.given(data).linked_loss(data.y, eta, scales, link)
        nuisance = tuple(
            NuisanceDerivatives(first[j].sum(), second[j, 0] * gain, tuple(second[j, 1 : j + 1].sum(axis=-1)))
            for j in range(1, len(first))
        )
        return NoiseDerivatives(loss, -first[0] * gain, second[0, 0] * gain**2, nuisance)

    def working_weights(self, data: Dataset, eta: Array, link: Link, scale: float) -> Array:
        """Return positive weights (n,) for reweighted least squares, in the units of the curvature."""
        _, score, curvature, _ = self.derivatives(data, eta, link, scale)
        return np.abs(curvature) + 0.1 * (np.abs(score) if link is not IDENTITY else 0.0) + 1e-12

    def outcomes(self, mean: float) -> Array:
        """The values of y that are worth a bar."""
        return np.empty(0)

    def snap(self, y: float) -> float:
        """The nearest y that this noise allows."""
        return y


def normal_quantile(p: Values) -> Array:
    """Return standard normal quantiles, shaped as p. A single one does not load SciPy."""
    if isinstance(p, float) and 0 < p < 1:
        from statistics import NormalDist

        return np.array(NormalDist().inv_cdf(p))
    from scipy.special import ndtri

    return np.asarray(ndtri(np.clip(p, 0, 1)))
