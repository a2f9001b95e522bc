"""Moving a curve by the heights that it has at a few x values."""

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.model.fitted_curve import FittedCurve

MOST_HANDLES = 6


def handle_count(line: FittedCurve) -> int:
    """One for each parameter, where heights settle the parameters; other curves have sliders."""
    count = len(line.theta)
    return count if line.curve.linear and len(line.members()) == 1 and count <= MOST_HANDLES else 0


def through(line: FittedCurve, x: Array, heights: Array) -> FittedCurve | None:
    """The curve of this kind that comes nearest to these points. None if its link cannot reach them."""
    with np.errstate(all="ignore"):
        change = line.link.eta(heights) - line.curve.values(line.theta, (x,))
        design = line.curve.jacobian(line.theta, (x,))
    if not (np.isfinite(change).all() and np.isfinite(design).all()):
        return None
    return line.with_theta(line.theta + np.linalg.lstsq(design, change, rcond=None)[0])
