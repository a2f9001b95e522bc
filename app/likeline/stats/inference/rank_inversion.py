"""Intervals and tests for quantile regression from rank scores, whatever law the residuals share.

With a parameter held, the slope of the least check loss is a sum of signs with a known variance (Koenker,
Quantile Regression, 2005, §3.5). So a limit is the minimum of that loss tilted by the critical slope.
"""

import math

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, never_cancel
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.critical import Pivot
from likeline.stats.inference.profile import Profiler, profile_directions
from likeline.stats.numerics.linalg import lengths, typical_size
from likeline.stats.solvers.simplex import tilted_step

# With more points than this on the rarer side of the curve, the Wald interval is as good and far quicker.
_MOST_ON_ONE_SIDE = 500
_MOST_POINTS = 20_000


def uses_ranks(fit: Fit) -> bool:
    """Say whether this fit's intervals and p-values come from rank scores."""
    arms = fit.noise.check_loss
    return (
        arms is not None
        and fit.curve.takes_link
        and fit.problem.independent
        and fit.std_errors is not None
        and not fit.reference.lagging
        and fit.n <= min(_MOST_POINTS, _MOST_ON_ONE_SIDE / min(arms.tau, 1 - arms.tau))
    )


def _score_moments(fit: Fit, rows: Array) -> tuple[float, Array, Array]:
    """Return τ, and the standard deviation and skewness, each (k,), of the loss's slope in rows · θ."""
    arms, root = fit.noise.check_loss, fit.tangent.inverse
    assert arms is not None and root is not None
    whitened, spread = rows @ root, math.sqrt(arms.tau * (1 - arms.tau))
    sizes = lengths(whitened)
    shares = (whitened / sizes[:, None]) @ root.T @ fit.design.linearised(fit.best.theta)[:-1]
    return arms.tau, spread / sizes, (1 - 2 * arms.tau) / spread * (shares**3).sum(axis=1)


def rank_limits(fit: Fit, rows: Array, level: float, cancel: CancelCheck = never_cancel) -> Array:
    """Return the limits (k, 2) of each of rows · θ, less its estimate; ±∞ where the signs never rule out."""
    tau, units, skews = _score_moments(fit, rows)
    system, z = fit.design.linearised(fit.best.theta), Pivot().quantile(level)
    limits = np.empty((len(rows), 2))
    for index, row in enumerate(rows):
        for column, side in enumerate((-1.0, 1.0)):
            critical = z + max(side * skews[index] * (z * z - 1) / 6, 0.0)  # Cornish–Fisher, on the long side
            step = tilted_step(system, tau, side * critical * units[index] * row, cancel)
            limits[index, column] = side * (math.inf if step is None else max(side * row @ step, 0.0))
    return limits


def rank_p_values(fit: Fit) -> Array:
    """Return the two-sided p-value (p,) of each parameter being zero."""
    rows = fit.curve.parameter_map
    tau, units, skews = _score_moments(fit, rows)
    scores = np.empty(len(rows))
    for index, row in enumerate(rows):
        along = profile_directions(fit.covariance_root, row[None])[:, 0]
        profiler = Profiler(fit, row[None], never_cancel, draft=False)

        def loss(value: float, along: Array = along, profiler: Profiler = profiler, at: int = index) -> float:
            theta = profiler.by_likelihood(fit.best.theta + (value - fit.parameters[at]) * along).theta
            residuals = fit.design.residuals(theta)
            return float(residuals @ (tau - (residuals < 0)))

        # The gentler of the slopes on either side of zero, as a tie leaves a kink there.
        step = 1e-5 * typical_size(fit.design.residuals(fit.best.theta)) / units[index]
        fall = loss(0.0) - loss(math.copysign(step, fit.parameters[index]))
        scores[index] = max(fall, 0.0) / step / units[index]
    bends = np.maximum(-np.sign(fit.parameters) * skews / 6, 0.0)
    normal = 2 * (scores + bends) / (1 + np.sqrt(1 + 4 * bends * (scores + bends)))
    return Pivot().p_values(np.minimum(normal, scores))
