"""Damped Newton steps to the bottom of a smooth function: one loop for every smooth likelihood."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import numpy as np

from likeline.stats.base.dataset import Array

# When rounding stops all progress, a step that promises less than this has still arrived.
_CLOSE_ENOUGH = 1e-6


class Ending(Enum):
    CONVERGED = auto()
    DIVERGED = auto()  # the function keeps falling towards infinite parameters, or the edge of its domain
    STALLED = auto()


@dataclass(slots=True)
class Local:
    value: float
    gradient: Array
    hessian: Array
    blur: float  # the rounding error of the value


class Objective(Protocol):
    def at(self, place: Array) -> Local: ...

    def metric(self, place: Array) -> Array:
        """A positive definite stand-in for the Hessian, towards which failing steps are bent."""

    def confine(self, place: Array, step: Array) -> Array:
        """Where a step ends, kept within bounds."""

    def pinned(self, place: Array, gradient: Array) -> list[int]:
        """The coordinates that are pressing against a bound."""

    def strides(self, place: Array, step: Array) -> bool:
        """Whether a step that gains next to nothing is nevertheless a long one."""


@dataclass(frozen=True)
class Bottom:
    place: Array
    value: float
    hessian: Array
    ending: Ending


def without(hessian: Array, pinned: list[int]) -> Array:
    """With these coordinates cut loose from the rest."""
    if pinned:
        hessian = hessian.copy()
        hessian[pinned] = hessian[:, pinned] = 0.0
        hessian[pinned, pinned] = 1.0
    return hessian


def definite_root(hessian: Array) -> Array | None:
    """The lower Cholesky factor; None unless the matrix is positive definite by more than rounding."""
    try:
        lower = np.asarray(np.linalg.cholesky(hessian), dtype=float)
    except np.linalg.LinAlgError:
        return None
    return lower if (lower.diagonal() ** 2 > 1e-13 * hessian.diagonal()).all() else None


def _newton_step(hessian: Array, gradient: Array, pinned: list[int]) -> Array | None:
    hessian = without(hessian, pinned)
    if definite_root(hessian) is None:
        return None
    step = np.linalg.solve(hessian, -gradient)
    if pinned:
        step[pinned] = 0.0
    return np.asarray(step)


def descend(objective: Objective, place: Array, tolerance: float, max_evaluations: int) -> Bottom:
    """Stops when a full step promises less than `tolerance`, and takes that step too.

    `patience` is how many places it may try.
    """
    local, damping, last_gain, gain = objective.at(place), 0.0, math.inf, math.inf
    while math.isfinite(local.value):
        pinned = objective.pinned(place, local.gradient)
        full = _newton_step(local.hessian, local.gradient, pinned)
        gain = math.inf if full is None else -0.5 * float(full @ local.gradient)
        if full is not None and gain < 1e-4 and objective.strides(place, full):
            if gain < 1e-11 or local.value < 1e-3:
                return Bottom(place, local.value, local.hessian, Ending.DIVERGED)
        elif full is not None and (gain <= tolerance or last_gain <= gain <= local.blur):
            end = objective.confine(place, full)
            return Bottom(end, local.value - gain, without(local.hessian, pinned), Ending.CONVERGED)
        last_gain, metric = gain, None
        while damping < 1e12 and max_evaluations:
            step = full
            if damping:
                metric = objective.metric(place) if metric is None else metric
                step = _newton_step(local.hessian + damping * metric, local.gradient, pinned)
            if step is not None:
                trial_place = objective.confine(place, step)
                trial, max_evaluations = objective.at(trial_place), max_evaluations - 1
                if trial.value <= local.value + local.blur:
                    break
            damping = 5 * damping or 0.05
        else:
            break
        if full is None and -float(local.gradient @ (trial_place - place)) <= 1e-6 * local.blur:
            # Level ground: every place near here is as good.
            return Bottom(
                place, local.value, local.hessian, Ending.CONVERGED if damping < 1 else Ending.STALLED
            )
        damping = damping / 8 if damping > 1e-9 else 0.0
        place, local = trial_place, trial
    return Bottom(
        place, local.value, local.hessian, Ending.CONVERGED if gain < _CLOSE_ENOUGH else Ending.STALLED
    )
