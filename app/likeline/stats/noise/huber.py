"""Huber noise: Gaussian in the middle, Laplace in the tails."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import SpecError
from likeline.stats.noise.base import Noise, NoiseDerivation, NoiseScript, Shape, Values, normal_quantile
from likeline.stats.noise.families import LocationScale

USUAL_CORNER = 1.345
_ROOT_TWO_PI = math.sqrt(2 * math.pi)


@dataclass(frozen=True)
class Huber(LocationScale):
    family = "huber"
    title = "Huber"
    loss_name = "squares, then lengths"
    scale_symbol = "s"
    shape_word = "K"
    convex = True
    script = NoiseScript(
        (
            "-scipy.special.huber(shape, (y - mean) / s) - np.log(s * area)",
            "pmax(abs(y - mean) / s - shape, 0)^2 / 2 - ((y - mean) / s)^2 / 2 - log(s * area)",
        ),
        (
            "area = np.sqrt(2 * np.pi) * scipy.special.erf(shape / 2**0.5) "
            "+ 2 * np.exp(-shape**2 / 2) / shape",
            "area <- sqrt(2 * pi) * (2 * pnorm(shape) - 1) + 2 * exp(-shape^2 / 2) / shape",
        ),
    )
    story = NoiseDerivation(
        "Each y is the curve plus independent noise that is Gaussian out to k scales and Laplace beyond.",
        r"\frac{c_k}{s}\exp\left(-\rho_k\left(\frac{r_i}{s}\right)\right)",
        r"-\rho_k\left(\frac{r_i}{s}\right)+\log\frac{c_k}{s}",
        r"\sum_{|r_i|\le ks}\frac{r_i^2}{2s^2}+\sum_{|r_i|>ks}\left(\frac{k|r_i|}{s}-\frac{k^2}{2}\right)",
        "Near points count as squares and far ones as lengths, so there is a limit to any point's pull.",
    )
    corner: float = USUAL_CORNER

    def __post_init__(self) -> None:
        if not 0.01 <= self.corner <= 100:
            raise SpecError("Huber noise needs a corner from 0.01 to 100, as in huber:1.345.")

    @property
    def shape(self) -> Shape:
        return Shape("Corner (k)", 0.2, 5.0, logarithmic=True, value=self.corner)

    @property
    def spec(self) -> str:
        return self.family if self.corner == USUAL_CORNER else super().spec

    def with_shape(self, value: float | None) -> Noise:
        return Huber() if value is None else Huber(value)

    def _areas(self) -> tuple[float, float]:
        """Under exp(−ρ): one tail, and the middle."""
        k = self.corner
        return math.exp(-k * k / 2) / k, _ROOT_TWO_PI * math.erf(k / math.sqrt(2))

    def log_normaliser(self, y: Values) -> float:
        tail, middle = self._areas()
        return -math.log(2 * tail + middle)

    def rho(self, z: Array) -> Array:
        inner: Array = z.clip(-self.corner, self.corner)
        return inner * (z - 0.5 * inner)

    def psi(self, z: Array) -> tuple[Array, Array]:
        inner = z.clip(-self.corner, self.corner)
        return inner, (inner == z).astype(float)

    def quantile(self, p: Values) -> Array:
        k, (tail, middle), share = self.corner, self._areas(), np.asarray(p, dtype=float)
        area = np.minimum(share, 1 - share) * (2 * tail + middle)
        with np.errstate(divide="ignore"):
            outer = np.log(area * k) / k - k / 2
        inner = normal_quantile((area - tail) / _ROOT_TWO_PI + math.erfc(k / math.sqrt(2)) / 2)
        return np.asarray(np.copysign(np.where(area < tail, outer, inner), share - 0.5))
