"""Exact quantile regression: walk the edges between curves that pass through p of the points."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Array, Indices
from likeline.stats.base.failure import CancelCheck
from likeline.stats.model.design import Design
from likeline.stats.numerics.linalg import invert, triangle, typical_size
from likeline.stats.numerics.qr_factor import QRFactor

_DIRECT_POINTS = 4000
_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Vertex:
    step: Array
    unique: bool


@lru_cache
def _jitter_table() -> Array:
    return np.random.default_rng(0).uniform(-1, 1, 10_007)


def _jitter(count: int) -> Array:
    table = _jitter_table()
    return table[:count] if count <= len(table) else np.random.default_rng(0).uniform(-1, 1, count)


def _turning_point(residuals: Array, rates: Array, fall: float) -> int | None:
    """The point at whose kink the loss, falling at this rate along an edge, stops falling."""
    urgency = rates / residuals  # the reciprocal of the distance to each kink; NaN in the basis
    ahead = (urgency > 0).nonzero()[0]
    distances = -urgency[ahead]
    for count in (300, 4000, len(ahead)):
        if 2 * count < len(ahead):
            nearest = distances.argpartition(count)[:count]
            order = ahead[nearest[distances[nearest].argsort()]]
        else:
            order = ahead[distances.argsort()]
        rank = np.abs(rates[order]).cumsum().searchsorted(fall - _TOLERANCE / 2)
        if rank < len(order):
            return int(order[rank])
    return None


def _walk(
    rows: Array, y: Array, tau: float, tilt: Array, basis: Indices | None, cancel: CancelCheck
) -> tuple[Indices, float] | None:
    """The points that the best curve passes through, and the gentlest rise along any edge from it.

    None if the loss has no minimum. Column j of `edges` moves the curve off the jth basis point alone.
    """
    size = len(rows)
    edges: Array = np.eye(size)
    residuals, unfilled = y.copy(), size
    if basis is not None and abs(np.linalg.det(corner := rows[:, basis].T)) > 0:
        inverse = invert(corner)
        if np.abs(inverse).max() * np.abs(corner).max() < 1e7:
            edges, unfilled = inverse, 0
            residuals -= (edges @ y[basis]) @ rows
    basis = np.zeros(size, dtype=np.int64) if basis is None or unfilled else basis.copy()
    for _ in range(200 * size + 1000):
        cancel()
        filled = basis[unfilled:]
        residuals[filled] = np.nan
        signs = tau - (residuals < 0)
        signs[filled] = 0.0
        pulls = (rows @ signs + tilt) @ edges
        if unfilled:
            unfilled -= 1
            edge, fall, upward = unfilled, abs(pulls[unfilled]), pulls[unfilled] > 0
        else:
            falls = np.maximum(pulls - (1 - tau), -pulls - tau)
            if falls.max() <= _TOLERANCE:
                return basis, -float(falls.max())
            edge = int(((falls - _TOLERANCE) / np.sqrt(np.vecdot(edges.T, edges.T))).argmax())
            fall, upward = falls[edge], pulls[edge] > 0.5 - tau
        rates = (edges[:, edge] if upward else -edges[:, edge]) @ rows
        rates[np.abs(rates) < 1e-13 * np.abs(edges[:, edge]).max()] = 0.0
        entering = _turning_point(residuals, rates, fall)
        if entering is None and fall <= _TOLERANCE:
            entering = _turning_point(residuals, -rates, fall)
        if entering is None:
            return None
        residuals[filled] = 0.0
        residuals -= residuals[entering] / rates[entering] * rates
        basis[edge] = entering
        shares = rows[:, entering] @ edges
        column = edges[:, edge] / shares[edge]
        edges -= column[:, None] * shares
        edges[:, edge] = column
    return None


def _solve(system: Array, tau: float, tilt: Array, warm: bool, cancel: CancelCheck) -> Vertex | None:
    sizes = np.abs(system[:-1]).max(axis=1)
    rows, y, tilt = system[:-1] / sizes[:, None], system[-1], tilt / sizes
    # Ties would let the walk go round in circles, so the basis is chosen on a slightly shaken y.
    typical = typical_size(y)
    shaken = y + 1e-10 * typical * _jitter(len(y))
    start = np.abs(y).argpartition(len(rows) - 1)[: len(rows)] if warm else None
    found = _walk(rows, shaken, tau, tilt, start, cancel)
    if found is None:
        return None
    basis, rise = found
    step, unique = np.linalg.solve(rows[:, basis].T, y[basis]), True
    if rise <= _TOLERANCE:
        # A level edge may have no length. If it has, a nudge one way or the other rolls along it.
        nudge = 1e-6 * rows[:, basis] @ _jitter(len(rows))
        for sign in (1, -1):
            if other := _walk(rows, shaken, tau, tilt + sign * nudge, basis, cancel):
                misses = y[other[0]] - step @ rows[:, other[0]]
                unique &= bool(np.abs(misses).max() <= 1e-8 * typical)
    return Vertex(step / sizes, unique)


def tilted_step(system: Array, tau: float, tilt: Array, cancel: CancelCheck) -> Array | None:
    """Return the step (p,) that minimises a linearised check loss less tilt · step; None if unbounded."""
    found = _solve(system, tau, tilt, True, cancel)
    return None if found is None else found.step


def best_step(design: Design, theta: Array, tau: float, cancel: CancelCheck, *, warm: bool) -> Vertex | None:
    """Return the step from θ that minimises the check loss of the curve's tangent, by the simplex method."""
    n, size = len(design), len(theta)
    count = int(n ** (2 / 3) * math.sqrt(size) / 2 + 5 * size / min(tau, 1 - tau))
    if n > max(_DIRECT_POINTS, 3 * count):
        pilot = design.thinned(count)
        guess, system = best_step(pilot, theta, tau, cancel, warm=False), pilot.linearised(theta)
        inverse = QRFactor.from_triangle(theta, triangle(system.T)).inverse
        if guess is not None and inverse is not None:
            share = 7 * math.sqrt(tau * (1 - tau) * size / count) + 4 * size / count
            scores = np.sort(_sureness(system, guess.step, inverse)[1])
            while share < 0.7:
                band = _Band(design, theta, guess.step, inverse, float(scores[int(share * count)]))
                if found := band.solve(tau, cancel):
                    return found
                share *= 2.5
    return _solve(design.linearised(theta), tau, np.zeros(size), warm, cancel)


def _sureness(system: Array, step: Array, inverse: Array) -> tuple[Array, Array]:
    """The residuals after a step, and their squares relative to the doubt about the curve there."""
    residuals, whitened = system[-1] - step @ system[:-1], inverse.T @ system[:-1]
    return residuals, residuals * residuals / (np.einsum("ij,ij->j", whitened, whitened) + 1e-300)


@dataclass(frozen=True)
class _Band:
    """Points far from a pilot fit keep their side of the curve, so they count only as a steady tilt."""

    design: Design
    theta: Array
    guess: Array
    inverse: Array
    width: float

    def solve(self, tau: float, cancel: CancelCheck) -> Vertex | None:
        tilt, kept, sides = np.zeros(len(self.theta)), [], []
        for block in self.design.blocks(cancel):
            system = block.linearised(self.theta)
            system[-1], scores = _sureness(system, self.guess, self.inverse)
            inside = (scores <= self.width).nonzero()[0]
            signs = tau - (system[-1] < 0)
            signs[inside] = 0.0
            tilt += system[:-1] @ signs
            kept.append(system[:, inside])
            sides.append(signs.astype(np.float32))
        for _ in range(4):
            band = np.hstack(kept)
            found = _solve(band, tau, tilt, False, cancel)
            if found is None:
                return None
            step, slack, strays = self.guess + found.step, 1e-9 * typical_size(band[-1]), 0
            for block, side in zip(self.design.blocks(cancel), sides, strict=True):
                system = block.linearised(self.theta)
                crossed = ((system[-1] - step @ system[:-1]) * side < -slack).nonzero()[0]
                if len(crossed):
                    system = system[:, crossed]
                    system[-1] -= self.guess @ system[:-1]
                    tilt -= system[:-1] @ (tau - (side[crossed] < 0))
                    side[crossed] = 0.0
                    kept.append(system)
                    strays += len(crossed)
            if not strays:
                return Vertex(step, found.unique)
        return None
