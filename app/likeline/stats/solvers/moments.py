"""What a sample adds up to, whatever curve is fitted."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.base import Scaling
from likeline.stats.model.design import Design
from likeline.stats.numerics.linalg import EPSILON


@dataclass(frozen=True)
class Moments:
    """The mean and variation of y are weighted by 1/y_error²; the means of x are plain."""

    n: int
    weight: float
    mean: float
    variation: float  # Σ weight · (y − mean)²
    log_y_error: float
    x_means: tuple[float, ...]

    @staticmethod
    def of(design: Design, cancel: CancelCheck) -> "Moments":
        moments = Moments(0, 0.0, 0.0, 0.0, 0.0, (0.0,) * len(design.data.x))
        for block in design.blocks(cancel):
            part = Moments._of_block(block)
            moments = moments.merged(part) if moments.n else part
        return moments

    @staticmethod
    def _of_block(block: Design) -> "Moments":
        # Measured from one of the values, so that equal values give no variation at all.
        n, offsets = len(block), block.data.y - block.data.y[0]
        if block.data.y_error is None:
            weight, shift, log_y_error = float(n), float(offsets.sum()) / n, 0.0
        else:
            weights = block.data.y_error**-2.0
            weight, log_y_error = float(weights.sum()), float(np.log(block.data.y_error).sum())
            shift = float(offsets @ weights) / weight
        offsets -= shift
        offsets = block.data.per_y_error(offsets)
        x_means = tuple(float(column.sum()) / n for column in block.data.x)
        return Moments(
            n, weight, float(block.data.y[0]) + shift, float(offsets @ offsets), log_y_error, x_means
        )

    def merged(self, other: "Moments", sign: int = 1) -> "Moments":
        """With the other's points added, or with a sign of −1 taken away."""
        n, weight, gap = self.n + sign * other.n, self.weight + sign * other.weight, other.mean - self.mean
        share = sign * other.weight / weight
        pairs = zip(self.x_means, other.x_means, strict=True)
        return Moments(
            n,
            weight,
            self.mean + gap * share,
            max(self.variation + sign * other.variation + gap * gap * share * self.weight, 0.0),
            self.log_y_error + sign * other.log_y_error,
            tuple(mine + (theirs - mine) * sign * other.n / n for mine, theirs in pairs),
        )

    @property
    def squares(self) -> float:
        """Σ weight · y²."""
        return self.variation + self.weight * self.mean * self.mean

    @property
    def nominal_scale(self) -> float:
        """A scale to draw and step by where the data gives none."""
        return 0.1 * (math.sqrt((self.variation or self.squares) / max(self.n, 1)) or 1.0)

    def rounding(self, scaling: Scaling) -> float:
        """The size of residual, in error bars, that the rounding of x and y can explain."""
        # Capped, because an x as far out as a timestamp is usually a whole number, and so not rounded.
        offset = min(max((abs(centre) / half for centre, half in scaling), default=0.0), 1e5)
        size = math.sqrt(self.squares) + (2 + offset) * math.sqrt(self.variation)
        return 4 * EPSILON * (size / math.sqrt(max(self.n, 1)) or self.nominal_scale)
