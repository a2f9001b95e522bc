"""The quick way to a least-squares optimum that is near and well conditioned: steps on sums of products."""

import math

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck
from likeline.stats.model.design import Design
from likeline.stats.numerics.linalg import lengths, products
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.qr import reduce
from likeline.stats.solvers.search.neighbours import is_patternless

_BLOCK = 8000  # a formula's intermediate values must fit the processor's cache too
_PILOT_POINTS = 4000
# Sums of products square the condition number: they give standard errors below one, steps below the other.
_EXACT_CONDITION, _WORST_CONDITION = 1e4, 1e6
_FIRST_DAMPING = 1e-3
# The longest last step, and the most that it may leave, as shares of the residuals' norm: √n standard errors.
_FINE, _LARGE, _ROUGH = (1e-7, 1e-12), (3e-6, 1e-9), (1e-2, 1e-2)
_CLEAR = 5.0  # standard errors


def descend_quickly(design: Design, start: Array, rounding: float, cancel: CancelCheck) -> QRFactor | None:
    """Return the sums at the optimum that Levenberg–Marquardt steps reach from θ (p,).

    None where that takes more care: an exact fit, a kink, a long valley or an undefined curve.
    `rounding` is that of one residual. Large data starts from the optimum of a sample.
    """
    if len(design) <= _PILOT_POINTS:
        return _finished(design, _steps(design, start, rounding, _FINE, cancel), cancel)
    pilot = _steps(design.thinned(min(len(design) // 8, _PILOT_POINTS)), start, rounding, _ROUGH, cancel)
    # Steps that shrink slowly show that the sample missed a feature, and may have led away from it.
    if pilot and (found := _steps(design, pilot[0], rounding, _LARGE, cancel, close=True)):
        return _finished(design, found, cancel)
    return _finished(design, _steps(design, start, rounding, _LARGE, cancel), cancel)


def fewest_to_judge(design: Design) -> int:
    """Return how many points it takes for their residuals to show that an optimum is a poor one."""
    return max(24, 5 * len(design.curve.names))


def is_beyond_doubt(design: Design, sums: QRFactor, moments: Moments, amplitudes: list[int]) -> bool:
    """Say whether an optimum explains far more than chance would, and leaves no pattern for a better one.

    Each of the `amplitudes` must stand clear of zero, or its term may be only a bump in the noise.
    """
    n = len(design)
    if n < fewest_to_judge(design) or moments.variation < sums.floor * (1 + 20 * len(sums.origin) / n):
        return False
    if sums.inverse is None:
        return False
    errors = lengths(sums.inverse) * math.sqrt(sums.floor / n)
    if any(abs(sums.origin[index]) < _CLEAR * errors[index] for index in amplitudes):
        return False
    few = design.thinned(min(max(len(design) // 8, 2000), _PILOT_POINTS))
    return is_patternless(few.data.x, few.residuals(sums.origin))


def _gram(blocks: list[Design], theta: Array, cancel: CancelCheck) -> Array:
    """Return the products (p + 1, p + 1) of the curve's derivatives and the residuals."""
    systems = (block.linearised(theta) for block in blocks)
    total = products(system := next(systems), system)
    for system in systems:
        cancel()
        total += products(system, system)
    return total


def _steps(
    design: Design,
    theta: Array,
    rounding: float,
    tolerance: tuple[float, float],
    cancel: CancelCheck,
    close: bool = False,
) -> tuple[Array, Array] | None:
    """Return the optimum and the products a last, unseen step before it; None if steps do not get there.

    From a `close` start, each step must be at most a fifth of the one before.
    """
    size = math.ceil(len(design) / (round(len(design) / _BLOCK) or 1))
    blocks, blur = list(design.blocks(cancel, size)), rounding * math.sqrt(len(design))
    gram, damping, before = _gram(blocks, theta, cancel), 0.0 if close else _FIRST_DAMPING, math.inf
    for _ in range(40):
        cancel()
        normal, pull, sse = gram[:-1, :-1], gram[-1, :-1], float(gram[-1, -1])
        if not 1e4 * blur * blur < sse < math.inf:
            return None
        try:
            step = np.linalg.solve(normal + np.diag(damping * normal.diagonal()) if damping else normal, pull)
        except np.linalg.LinAlgError:
            return None
        promised = float(step.dot(pull))
        if not damping:
            # A step's ratio to the last one tells how much it will leave.
            left = promised * min(promised / before, 1.0) if before < math.inf else promised
            near = promised <= tolerance[0] ** 2 * sse and left <= tolerance[1] ** 2 * sse
            if promised >= 0 and (near or promised <= rounding * rounding):
                return theta + step, gram
            if not promised >= 0 or (close and promised > before / 25):
                return None
        trial = _gram(blocks, theta + step, cancel)
        gained, flat = sse - float(trial[-1, -1]), 4 * blur * math.sqrt(sse) + 1e-14 * sse
        if gained > 0 or max(promised, -gained) < flat:
            theta, gram, before = theta + step, trial, promised
            if damping:
                damping = 0.0 if gained > 0.9 * promised - flat else damping / 3
        elif close:
            return None
        else:
            damping = max(10 * damping, _FIRST_DAMPING)
    return None


def _finished(design: Design, found: tuple[Array, Array] | None, cancel: CancelCheck) -> QRFactor | None:
    if found is None:
        return None
    theta, gram = found
    try:
        upper = np.asarray(np.linalg.cholesky(gram).T, dtype=float)
    except np.linalg.LinAlgError:
        return None
    upper[:-1, -1] = 0.0  # which is what the last step did
    sums = QRFactor.from_triangle(theta, upper)
    if sums.condition < _EXACT_CONDITION:
        return sums
    return reduce(design, theta, cancel) if sums.condition < _WORST_CONDITION else None
