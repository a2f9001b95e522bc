"""The exact lasso, by an active set of signed slopes."""

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.numerics.linalg import EPSILON, triangle


def lasso(matrix: Array, target: Array, strength: float, start: Array | None) -> Array | None:
    """Return the b, (p,), that minimises |matrix · b − target|²/2 + strength · Σ|b|; None if unsettled."""
    size = matrix.shape[1]
    unit = float(np.abs(matrix).max())
    # A vanishing ridge keeps every active set solvable when the columns are dependent.
    system = np.zeros((len(matrix) + size, size + 1))
    system[: len(matrix), :-1], system[: len(matrix), -1] = matrix, target
    np.fill_diagonal(system[len(matrix) :], 1e-13 * unit)
    slopes = np.zeros(size) if start is None else start.copy()
    signs = np.sign(slopes)
    entering = -1
    for _ in range(100 * size + 100):
        active = np.flatnonzero(signs)
        if len(active):
            upper = triangle(system[:, np.append(active, size)])[:-1]
            inverse = np.linalg.inv(upper[:, :-1])
            goal = inverse @ (upper[:, -1] - strength * signs[active] @ inverse)
            crossing = np.flatnonzero(goal * signs[active] <= 0)
            if len(crossing):
                now = slopes[active]
                shares = now[crossing] / (now[crossing] - goal[crossing])
                leaving = active[crossing[shares.argmin()]]
                if leaving == entering and not slopes[leaving]:
                    return slopes  # its pull was only rounding
                slopes[active] = now + shares.min() * (goal - now)
                slopes[leaving] = signs[leaving] = 0.0
                continue
            slopes[active] = goal
        pulls = (target - matrix @ slopes) @ matrix
        pulls[active] = 0.0
        entering = int(np.abs(pulls).argmax())
        if abs(pulls[entering]) <= strength * (1 + 8 * EPSILON):
            return slopes
        signs[entering] = np.sign(pulls[entering])
    return None
