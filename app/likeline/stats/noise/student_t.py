"""Student-t noise, whose tails are heavy enough to let go of a far point."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import SpecError
from likeline.stats.noise.base import Noise, NoiseDerivation, NoiseScript, Shape, Values
from likeline.stats.noise.families import LocationScale
from likeline.stats.noise.gaussian import Gaussian

USUAL_DF = 4.0
# An estimate stays between these; at the upper one the noise is reported as Gaussian.
LOWEST_DF, HIGHEST_DF = 1.0, 1000.0
_NOTES = (
    "The degrees of freedom stopped at their lower limit of 1.",
    "The degrees of freedom grow without limit, so the noise is reported as Gaussian.",
)


@dataclass(frozen=True)
class StudentT(LocationScale):
    family = "student-t"
    title = "Student-t"
    loss_name = "log squares"
    scale_symbol = "s"
    shape_word = "DF"
    script = NoiseScript(
        ("scipy.stats.t.logpdf(y, shape, mean, s)", "dt((y - mean) / s, shape, log = TRUE) - log(s)")
    )
    story = NoiseDerivation(
        "Each y is the curve plus independent Student-t noise: a bell whose tails grow heavier as ν falls.",
        r"\frac{c_\nu}{s}\left(1+\frac{r_i^2}{\nu s^2}\right)^{-\frac{\nu+1}{2}}",
        r"-\frac{\nu+1}{2}\log\left(1+\frac{r_i^2}{\nu s^2}\right)+\log\frac{c_\nu}{s}",
        r"\sum_i \log\left(1+\frac{r_i^2}{\nu s^2}\right)",
        "The loss grows only as a logarithm, so the further a point strays, the less it pulls.",
    )
    df: float | None = None  # None where it is estimated

    def __post_init__(self) -> None:
        if self.df is not None and not 0.1 <= self.df <= 1e6:
            raise SpecError(
                "Student-t noise needs from 0.1 to 1,000,000 degrees of freedom, as in student-t:4."
            )

    @property
    def nu(self) -> float:
        return self.df or USUAL_DF

    @property
    def shape(self) -> Shape:
        return Shape(
            "Degrees of freedom (ν)", 1.0, 100.0, True, self.df, (LOWEST_DF, HIGHEST_DF), USUAL_DF, _NOTES
        )

    @property
    def collapse_share(self) -> float:
        nu = self.df or LOWEST_DF
        return nu / (nu + 1)

    @property
    def limiting(self) -> Noise:
        return Gaussian()

    def with_shape(self, value: float | None) -> Noise:
        return StudentT(value)

    def log_normaliser(self, y: Values) -> float:
        nu = self.nu
        return math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - 0.5 * math.log(nu * math.pi)

    def rho(self, z: Array) -> Array:
        loss = z * z
        loss *= 1 / self.nu
        loss = np.log1p(loss)
        loss *= (self.nu + 1) / 2
        return loss

    def psi(self, z: Array) -> tuple[Array, Array]:
        nu = self.nu
        weight = z * z
        weight += nu
        np.divide(nu + 1, weight, out=weight)
        second = weight * (2 * nu / (nu + 1))
        second -= 1
        second *= weight
        weight *= z
        return weight, second

    def weight(self, squares: Array) -> Array:
        return 1 / (self.nu + squares)

    def scale_sums(self, squares: Array) -> tuple[Array, Array]:
        share = squares / (squares + self.nu)
        total = share.sum(axis=-1)
        return (self.nu + 1) * total, 2 * (self.nu + 1) * (total - np.vecdot(share, share))

    def shape_derivatives(self, z: Array, loss: float) -> tuple[float, float, Array]:
        from scipy.special import digamma, zeta

        nu, n, squares = self.nu, len(z), z * z
        inverse = 1 / (nu + squares)
        share = squares * inverse
        total, total_square = float(share.sum()), float(share @ share)
        halves = np.array([nu + 1, nu]) / 2
        (upper, lower), (upper_slope, lower_slope) = digamma(halves).tolist(), zeta(2, halves).tolist()
        first = nu * loss / (nu + 1) - (nu + 1) / 2 * total - n / 2 * (nu * (upper - lower) - 1)
        second = total - (nu + 1) / 2 * total_square - n * (nu * nu / 4 * (upper_slope - lower_slope) + 0.5)
        return first, first + second, nu * z * (squares - 1) * inverse * inverse

    def quantile(self, p: Values) -> Array:
        from scipy.special import stdtrit

        return np.asarray(stdtrit(self.nu, p))

    def draw(self, rng: "np.random.Generator", mean: Array, scale: Values | None) -> Array:
        return mean + (1.0 if scale is None else scale) * rng.standard_t(self.nu, np.shape(mean))
