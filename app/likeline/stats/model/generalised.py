"""Gaussian likelihoods that are a sum of squares, but not of the plain residuals."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.problem import Problem
from likeline.stats.model.solution import Solution


class GeneralisedSquares(Problem):
    """ℓ = saturated ℓ − n · log(scale) − S / (2 · scale²), where S sums the squares of whitened residuals."""

    generalised_squares: ClassVar[bool] = True

    @abstractmethod
    def sum_of_squares(self, theta: Array, at: Solution, *, rough: bool = False) -> Array:
        """Return S: shape () for θ of shape (p,), or (k,) for (k, p)."""

    def best_scale(self, squares: Array) -> Array:
        """Return the given scale, or else the likeliest for each sum of squares."""
        if not self.model.estimates_scale:
            return np.full(np.shape(squares), self.model.scale)
        return np.maximum(np.sqrt(squares / len(self.design)), 1e-6 * self.rounding)

    def profile_scale(self, thetas: Array, at: Solution, rounds: int = 60) -> tuple[Array, Array, Array]:
        squares = self.sum_of_squares(thetas, at, rough=rounds < 3)
        scales = self.best_scale(squares)
        return squares, 0.5 * squares / scales / scales, scales
