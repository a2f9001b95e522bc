"""Small dense matrices."""

from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Array

EPSILON = float(np.finfo(float).eps)


@lru_cache
def _upper_ones(size: int) -> Array:
    return np.triu(np.ones((size, size)))


def triangle(matrix: Array) -> Array:
    """The square R of a QR factorisation."""
    count, size = matrix.shape
    if count < size:
        matrix = np.vstack([matrix, np.zeros((size - count, size))])
    packed: Array = np.linalg.qr(matrix, mode="raw")[0]
    return packed[:, :size].T * _upper_ones(size)


def invert(matrix: Array) -> Array:
    return np.asarray(np.linalg.inv(matrix), dtype=float)


def lengths(matrix: Array) -> Array:
    """Of each row, without overflow."""
    return np.asarray(np.hypot.reduce(np.abs(matrix), axis=-1))


def products(left: Array, right: Array) -> Array:
    """left · rightᵀ, known to be symmetric. For a few long rows, half of it by dot products is quickest."""
    size = len(left)
    if left.shape[1] < 2000 or size > 12:
        return left @ right.T
    result = np.empty((size, size))
    for index, row in enumerate(left):
        result[index, : index + 1] = result[: index + 1, index] = right[: index + 1] @ row
    return result
