"""Damped Newton steps to a minimum: the one loop for every smooth objective."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from likeline.stats.base.dataset import Array

# When rounding stops all progress, a step that promises less than this has still converged.
_CLOSE_ENOUGH = 1e-6


class Status(Enum):
    CONVERGED = auto()
    DIVERGED = auto()  # the function keeps falling towards infinite parameters, or the edge of its domain
    STALLED = auto()


@dataclass(slots=True)
class Derivatives:
    value: float
    gradient: Array
    hessian: Array
    rounding: float  # the rounding error of the value


class Objective(ABC):
    """A smooth function of z, of shape (m,). By default it has no bounds."""

    @abstractmethod
    def derivatives(self, z: Array) -> Derivatives:
        """Return the value, gradient (m,) and Hessian (m, m); the value is infinite outside the domain."""

    @abstractmethod
    def metric(self, z: Array) -> Array:
        """Return a positive definite matrix (m, m), multiples of which damp a step that fails."""

    def project(self, z: Array, step: Array) -> Array:
        """Return where a step from z ends, kept within the bounds."""
        return z + step

    def active(self, z: Array, gradient: Array) -> list[int]:
        """Return the coordinates that are at a bound and that the gradient pushes past it."""
        return []

    def is_long_step(self, z: Array, step: Array) -> bool:
        """Say whether a step that gains next to nothing still changes the model, as under separation."""
        return False


@dataclass(frozen=True)
class NewtonResult:
    z: Array
    value: float
    hessian: Array
    status: Status
    before: Array | None = None  # where the Hessian was taken, if a last step clear of all bounds followed


def decoupled(hessian: Array, active: list[int]) -> Array:
    """Return the Hessian with the identity in these rows and columns, so that a step leaves them alone."""
    if active:
        hessian = hessian.copy()
        hessian[active] = hessian[:, active] = 0.0
        hessian[active, active] = 1.0
    return hessian


def definite_root(hessian: Array) -> Array | None:
    """Return the lower Cholesky factor; None unless the matrix is positive definite beyond rounding."""
    try:
        lower = np.asarray(np.linalg.cholesky(hessian), dtype=float)
    except np.linalg.LinAlgError:
        return None
    return lower if (lower.diagonal() ** 2 > 1e-13 * hessian.diagonal()).all() else None


def _newton_step(hessian: Array, gradient: Array, active: list[int]) -> Array | None:
    hessian = decoupled(hessian, active)
    if definite_root(hessian) is None:
        return None
    try:
        step = np.linalg.solve(hessian, -gradient)
    except np.linalg.LinAlgError:  # rounding can pass a matrix in one factorisation and fail it in the other
        return None
    if active:
        step[active] = 0.0
    return np.asarray(step)


def minimise(objective: Objective, z: Array, tolerance: float, max_evaluations: int) -> NewtonResult:
    """Return the minimum that damped Newton steps reach from z, in at most `max_evaluations`.

    It stops when a full step promises less than `tolerance`, and takes that step too.
    """
    here, damping, last_gain, gain = objective.derivatives(z), 0.0, math.inf, math.inf
    while math.isfinite(here.value):
        active = objective.active(z, here.gradient)
        full = _newton_step(here.hessian, here.gradient, active)
        gain = math.inf if full is None else -0.5 * float(full @ here.gradient)
        if full is not None and gain < 1e-4 and objective.is_long_step(z, full):
            if gain < 1e-11 or here.value < 1e-3:
                return NewtonResult(z, here.value, here.hessian, Status.DIVERGED)
        elif full is not None and (gain <= tolerance or last_gain <= gain <= here.rounding):
            end = objective.project(z, full)
            return NewtonResult(
                end,
                here.value - gain,
                decoupled(here.hessian, active),
                Status.CONVERGED,
                None if active else z,
            )
        last_gain, metric = gain, None
        while damping < 1e12 and max_evaluations:
            step = full
            if damping:
                metric = objective.metric(z) if metric is None else metric
                step = _newton_step(here.hessian + damping * metric, here.gradient, active)
            if step is not None:
                trial_z = objective.project(z, step)
                trial, max_evaluations = objective.derivatives(trial_z), max_evaluations - 1
                if trial.value <= here.value + here.rounding:
                    break
            damping = 5 * damping or 0.05
        else:
            break
        if full is None and -float(here.gradient @ (trial_z - z)) <= 1e-6 * here.rounding:
            # The objective is flat here, so every z nearby is as good.
            return NewtonResult(
                z, here.value, here.hessian, Status.CONVERGED if damping < 1 else Status.STALLED
            )
        damping = damping / 8 if damping > 1e-9 else 0.0
        z, here = trial_z, trial
    return NewtonResult(
        z, here.value, here.hessian, Status.CONVERGED if gain < _CLOSE_ENOUGH else Status.STALLED
    )
