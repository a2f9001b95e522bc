"""−ℓ of many curves at once, each kept within the range of a probability or a rate by its own active set."""

from dataclasses import replace

import numpy as np

from likeline.stats.base.dataset import Array, Indices
from likeline.stats.fitting.result import Fit
from likeline.stats.model.design import Design
from likeline.stats.noise.families import Discrete
from likeline.stats.solvers.edge import continued_loss, inward_directions

_STIFFNESS = 1e8  # of the spring that holds a point at the edge, for a move of one standard error


def pearson_design(fit: Fit) -> Design:
    """Return a formula's counts or classes with the error bars that the fit implies, none of them 0."""
    noise = fit.noise.given(fit.data)
    assert isinstance(noise, Discrete)
    spread = np.sqrt(noise.variance(noise.softened(fit.best(fit.data.x), 0.05)))
    return Design(replace(fit.data, y_error=spread), fit.curve)


class HeightsInRange:
    """Gives the value, gradient and Hessian of the Lagrangian, with a stiff spring at each point that binds.

    Each call takes the next Newton iterates. A point is let go when the last step would have taken it inside,
    and the one that has strayed furthest is taken up.
    """

    def __init__(self, fit: Fit, root: Array) -> None:
        """Prepare for two curves a parameter. `root` (p, p) is roughly a square root of θ's covariance."""
        noise = fit.noise.given(fit.data)
        assert isinstance(noise, Discrete)
        self._fit, self._noise, self._inward = fit, noise, inward_directions(noise, fit.data.y)
        size, count, n, self._root = len(root), 2 * len(root), fit.n, root
        self._probes = 1e-6 / np.sqrt(np.square(np.linalg.inv(self._root)).sum(axis=0))
        self._offsets = np.vstack([np.zeros(size), np.diag(self._probes)])
        # Of each curve's last iterate: the springs (count, n), and what the tangent at it is made of.
        self._springs, self._room = np.zeros((2, count, n))
        self._thetas, self._slopes = np.zeros((count, size)), np.zeros((count, size, n))

    def __call__(self, thetas: Array, which: Indices) -> tuple[Array, Array, Array]:
        fit, (count, size) = self._fit, thetas.shape
        stack = fit.curve.stacked((self._offsets[:, None] + thetas).reshape(-1, size), fit.data.x)
        stack = stack.reshape(size + 1, size + 1, count, -1)
        mean, slopes = stack[-1, 0], stack[:-1, 0].swapaxes(0, 1)
        loss, score, curvature = continued_loss(self._noise, fit.data.y, mean)
        room, springs = (mean - fit.data.y) * self._inward, self._springs[which]
        pulls = np.zeros(mean.shape)
        if springs.any() or room.min() < 0:
            moved = ((thetas - self._thetas[which])[:, None] @ self._slopes[which])[:, 0]
            pulls = springs * np.maximum(-self._room[which] - moved * self._inward, 0.0)
            variances = np.square(self._root.T @ slopes).sum(axis=1)
            held = pulls > 0
            strays = np.where(held, 0.0, room / np.sqrt(variances))
            held |= (strays == strays.min(axis=1, keepdims=True)) & (strays < -1e-7)
            springs = np.where(held, _STIFFNESS / variances, 0.0)
            self._springs[which], self._room[which] = springs, room
            self._thetas[which], self._slopes[which] = thetas, slopes
        bends = (
            np.vecdot(stack[:-1, 1:] - stack[:-1, :1], score + pulls * self._inward) / self._probes[:, None]
        )
        hessian = (slopes * (curvature + springs)[:, None]) @ slopes.mT - (bends + bends.swapaxes(0, 1)).T / 2
        gradient = np.vecdot(slopes, (springs * room * self._inward - score)[:, None])
        return loss + np.vecdot(springs * room, room) / 2, gradient, hessian
