"""Levenberg–Marquardt least squares, for many starts at once."""

from collections.abc import Callable
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.numerics.linalg import EPSILON

FULL_PRECISION = 1e-13
# A descent that can go no further has arrived if a step could remove at most this share of the residuals.
_CONVERGED = 1e-5
_LEAST_DAMPING = 1e-30

# For θ of shape (k, p): the residuals (k, n), the curve's derivatives (k, p, n), and the size
# of the residuals' rounding error (k,).
Linearise = Callable[[Array], tuple[Array, Array, Array]]


@dataclass(frozen=True)
class MarquardtResult:
    """Where each start ended. `sse` is infinite for a start outside the curve's domain."""

    thetas: Array
    sse: Array
    converged: NDArray[np.bool_]
    stalled: NDArray[np.bool_]  # no step helped, however short: at an optimum, a kink or the domain's edge
    rounding: Array  # of the residuals' norm

    def select(self, rows: list[int]) -> "MarquardtResult":
        return MarquardtResult(*(getattr(self, field.name)[rows] for field in fields(self)))


def norms(rows: Array) -> Array:
    """Return lengths along the last axis, safe from overflow and underflow."""
    lengths: Array = np.sqrt(np.vecdot(rows, rows))
    extreme = (lengths < 1e-140) | (lengths > 1e140)
    if extreme.any():
        largest = np.abs(rows[extreme]).max(axis=-1, initial=1e-300)
        lengths[extreme] = largest * np.linalg.norm(rows[extreme] / largest[:, None], axis=-1)
    return lengths


def unit_weights(data: Dataset) -> Array:
    """Return multipliers of the residuals, scaled so that y has length 1 in any units."""
    weights = np.ones(1) if data.y_error is None else data.y_error.min() / data.y_error
    with np.errstate(all="ignore"):
        return weights / (float(norms((data.y * weights)[None])[0]) or 1.0)


def _local_models(linearise: Linearise, thetas: Array, floor: Array) -> list[Array]:
    """Each θ with its SSE and its scaled Jacobian's singular system."""
    residuals, jacobian, rounding = linearise(thetas)
    count = thetas.shape[1]
    lengths = norms(jacobian)
    sse = np.vecdot(residuals, residuals)
    broken = ~np.isfinite(sse + lengths.sum(axis=1))
    # A parameter whose influence has just faded keeps some of its old scale, or it would leap away.
    scale = np.maximum(lengths, floor)
    scale[broken] = 1.0
    stacked = np.concatenate([jacobian / scale[:, :, None], residuals[:, None]], axis=1)
    stacked[broken], sse[broken] = 0.0, np.inf
    triangle = np.asarray(np.linalg.qr(stacked.mT, mode="r"))[:, :count]
    left, singular, right = np.linalg.svd(triangle[:, :, :count], full_matrices=False)
    along = (triangle[:, None, :, count] @ left)[:, 0] * (singular > 8 * EPSILON * singular[:, :1])
    rounding = rounding + EPSILON * np.abs(lengths * thetas).sum(axis=1)
    return [thetas, sse, scale, singular, right, along, np.vecdot(along, along), rounding]


def levenberg_marquardt(
    linearise: Linearise,
    starts: Array,
    iterations: int,
    tolerance: float = FULL_PRECISION,
    damping: float = 1e-3,
    cancel: CancelCheck = never_cancel,
) -> MarquardtResult:
    """Return where each of the starts (k, p) descends to, by Levenberg–Marquardt steps.

    Each stops once a step could remove only `tolerance` of its residuals' norm.
    """
    with np.errstate(all="ignore"):
        state = _local_models(linearise, starts.astype(float), np.full(starts.shape, 1e-300))
        thetas, sse, scale, singular, right, along, removable, rounding = state
        dampings = np.full(len(starts), damping)
        growth = np.full(len(starts), 2.0)
        moving = np.isfinite(sse) & (removable > tolerance**2 * sse)
        for _ in range(iterations):
            (rows,) = moving.nonzero()
            if not len(rows):
                break
            cancel()
            values, before = singular[rows], sse[rows]
            damped = along[rows] * values / (values * values + dampings[rows, None])
            step = (damped[:, None] @ right[rows])[:, 0] / scale[rows]
            promised = np.vecdot(damped * values, 2 * along[rows] - damped * values)
            trial = _local_models(linearise, thetas[rows] + step, np.maximum(scale[rows] / 2, 1e-300))
            gained = before - trial[1]
            # SSE is too flat to tell the last half of the digits, but the gradient still can.
            noise_floor = 4 * rounding[rows] * (np.sqrt(before) + rounding[rows])
            flat = (promised <= noise_floor) & (np.abs(gained) <= noise_floor)
            better = np.where(flat, trial[6] < removable[rows], gained > 0)
            settled = removable[rows] <= rounding[rows] ** 2
            for kept, new in zip(state, trial, strict=True):
                kept[rows[better]] = new[better]
            quality = np.where(flat, 1.0, gained / promised)
            eased = np.maximum(0.1, 1 - (2 * quality - 1) ** 3)
            # After a failed step, damping far below every curvature would change nothing.
            raised = np.maximum(dampings[rows] * growth[rows], 0.1 * values[:, -1] ** 2)
            dampings[rows] = np.maximum(np.where(better, dampings[rows] * eased, raised), _LEAST_DAMPING)
            growth[rows] = np.where(better, 2.0, 2 * growth[rows])
            stalled = ~better & (settled | (growth[rows] > 2**12))
            moving[rows] = ~stalled & (removable[rows] > tolerance**2 * sse[rows])
        converged = removable <= max(_CONVERGED, tolerance) ** 2 * sse + 16 * rounding**2
        return MarquardtResult(
            thetas, sse, np.isfinite(sse) & converged, np.isfinite(sse) & ~moving, rounding
        )
