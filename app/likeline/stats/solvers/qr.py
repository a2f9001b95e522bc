"""Least squares by orthogonal factorisation, and the few numbers that it reduces the data to."""

from collections.abc import Iterable

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.numerics.linalg import products, triangle
from likeline.stats.numerics.qr_factor import QRFactor

# Sums of products square the condition number, so they serve only below this one.
_GRAM_CONDITION = 1e3
_PILOT_POINTS = 2000


def _by_products(design: Design, origin: Array, cancel: CancelCheck) -> QRFactor | None:
    gram = np.zeros((len(origin) + 1,) * 2)
    for block in design.blocks(cancel):
        system = block.linearised(origin)
        gram += products(system, system)
    try:
        sums = QRFactor.from_triangle(origin, np.asarray(np.linalg.cholesky(gram).T, dtype=float))
    except np.linalg.LinAlgError:
        return None
    return sums if sums.condition < _GRAM_CONDITION and sums.floor > 1e-3 * sums.at_origin else None


def reduce(design: Design, origin: Array, cancel: CancelCheck) -> QRFactor | None:
    """Return the QR factor of the design linearised at `origin`; None if it is not finite there."""
    if len(design) > BLOCK and (sums := _by_products(design, origin, cancel)):
        return sums
    return reduce_rows(origin, (block.linearised(origin) for block in design.blocks(cancel)))


def reduce_rows(origin: Array, systems: Iterable[Array]) -> QRFactor | None:
    """Return the sums of blocks (p + 1, m) of slopes above residuals; None unless they are finite."""
    size = len(origin) + 1
    parts = [triangle(system.T) for system in systems]
    upper = parts[0] if len(parts) == 1 else triangle(np.vstack([np.zeros((0, size)), *parts]))
    return QRFactor.from_triangle(origin, upper) if np.isfinite(upper).all() else None


def least_squares(
    design: Design, start: Array, cancel: CancelCheck, *, tolerance: float = 1e-22, steps: int = 60
) -> QRFactor | None:
    """Return the QR factor at the least-squares optimum, by Gauss–Newton steps for a nonlinear curve.

    From a close start, as in a drag, these cost a third or less of what `levenberg_marquardt` would.
    """
    if design.curve.linear and len(design) > BLOCK:
        pilot = reduce(design.thinned(_PILOT_POINTS), start, cancel)
        start = pilot.optimum if pilot and pilot.condition < 1e6 else start
    sums = reduce(design, start, cancel)
    if sums is None or design.curve.linear:
        return sums
    for _ in range(steps):
        if sums.target @ sums.target <= tolerance * sums.floor:
            break
        step = sums.optimum - sums.origin
        for share in (1.0, 0.4, 0.1, 0.01, 0.001):
            trial = reduce(design, sums.origin + share * step, cancel)
            if trial and trial.at_origin < sums.at_origin:
                sums = trial
                break
        else:
            break
    return sums
