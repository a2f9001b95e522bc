"""The least check loss of a nonlinear curve that passes through fewer points than it has parameters.

Such an optimum lies along a crease of the loss, not at a corner, and fits to the tangent zigzag past it.
"""

import numpy as np

from likeline.stats.noises.kinked import Kinked
from likeline.stats.outcome import Checkpoint
from likeline.stats.sample import Array
from likeline.stats.solvers.points import Points
from likeline.stats.solvers.sums import reduce

_SETTLED = (0, 8)  # SLSQP's statuses for converged, and for no way further down


def along_crease(points: Points, theta: Array, noise: Kinked, checkpoint: Checkpoint) -> Array | None:
    """Each of the nearest points gets a variable for its loss, held above both arms, which hides the kink."""
    from scipy.optimize import minimize

    sums, size, residuals = reduce(points, theta, checkpoint), len(theta), points.residuals(theta)
    if sums is None or sums.inverse is None:
        return None
    scale, whitener = float(np.abs(residuals).mean()), sums.inverse
    order = np.abs(residuals).argsort()
    near, far = points.take(order[: 3 * size]), points.take(order[3 * size :])
    arms = noise.bend(np.array([1.0, -1.0]))[0]

    def standardised(some: Points, place: Array) -> tuple[Array, Array]:
        system = some.linearised(theta + whitener @ place[:size] * scale)
        return system[-1] / scale, -system[:-1].T @ whitener

    def total(place: Array) -> tuple[float, Array]:
        checkpoint()
        z, slopes = standardised(far, place)
        gradient = np.append(noise.bend(z)[0] @ slopes, np.ones(len(near)))
        return float(noise.rho(z).sum() + place[size:].sum()), gradient

    def clearance(place: Array) -> Array:
        return (place[size:] - np.outer(arms, standardised(near, place)[0])).ravel()

    def clearance_slopes(place: Array) -> Array:
        slopes = standardised(near, place)[1]
        return np.vstack([np.hstack([-arm * slopes, np.eye(len(near))]) for arm in arms])

    found = minimize(
        total,
        np.append(np.zeros(size), noise.rho(near.residuals(theta) / scale)),
        jac=True,
        method="SLSQP",
        constraints={"type": "ineq", "fun": clearance, "jac": clearance_slopes},
        options={"ftol": 1e-13 * len(points), "maxiter": 200},
    )
    return np.asarray(theta + whitener @ found.x[:size] * scale) if found.status in _SETTLED else None
