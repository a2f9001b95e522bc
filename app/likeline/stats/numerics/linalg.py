"""Small dense matrices."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Array

EPSILON = float(np.finfo(float).eps)


@lru_cache
def _upper_ones(size: int) -> Array:
    return np.triu(np.ones((size, size)))


def triangle(matrix: Array) -> Array:
    """Return the R, (p, p), of the QR factorisation of a matrix (n, p)."""
    count, size = matrix.shape
    if count < size:
        matrix = np.vstack([matrix, np.zeros((size - count, size))])
    packed: Array = np.linalg.qr(matrix, mode="raw")[0]
    return packed[:, :size].T * _upper_ones(size)


def invert(matrix: Array) -> Array:
    """Return the inverse of a square matrix."""
    return np.asarray(np.linalg.inv(matrix), dtype=float)


def lengths(matrix: Array) -> Array:
    """Return the length of each row, without overflow."""
    return np.asarray(np.hypot.reduce(np.abs(matrix), axis=-1))


def products(left: Array, right: Array) -> Array:
    """Return left · rightᵀ, (p, p), known to be symmetric. For a few long rows, dot products are quickest."""
    size = len(left)
    if left.shape[1] < 2000 or size > 12:
        return np.asarray(left.dot(right.T))
    result = np.empty((size, size))
    for index, row in enumerate(left):
        result[index, : index + 1] = result[: index + 1, index] = right[: index + 1] @ row
    return result


def central_differences(function: Callable[[Array], Array], steps: Array) -> tuple[Array, Array, Array]:
    """Return a function's value (...), gradient (m, ...) and Hessian (m, m, ...) at an offset of zero."""
    moves, value = np.diag(steps), function(np.zeros(len(steps)))
    gradient, hessian = np.empty((len(steps), *value.shape)), np.empty((*moves.shape, *value.shape))
    for i, move in enumerate(moves):
        ahead, behind = function(move), function(-move)
        gradient[i], hessian[i, i] = (
            (ahead - behind) / 2 / steps[i],
            (ahead + behind - 2 * value) / steps[i] ** 2,
        )
        for j in range(i):
            both = function(move + moves[j]) + function(-move - moves[j]) - 2 * value
            both = both - hessian[i, i] * steps[i] ** 2 - hessian[j, j] * steps[j] ** 2
            hessian[i, j] = hessian[j, i] = both / (2 * steps[i] * steps[j])
    return value, gradient, hessian


def typical_size(residuals: Array) -> float:
    """Return a middling |residual| that neither outliers nor many zeros can move far."""
    sizes = np.abs(residuals[:: len(residuals) // 1000 + 1])
    sizes.sort()
    return (
        float(max(sizes[len(sizes) * 2 // 3], 1e-4 * sizes[len(sizes) * 9 // 10], 1e-12 * sizes[-1])) or 1.0
    )
