"""x from y: inverse prediction with Fieller's interval, and a line's limits of detection."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array, Indices, Predictors
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.critical import LEVEL, critical_value
from likeline.stats.noise.families import Discrete
from likeline.stats.numerics.linalg import lengths

DETECTION, QUANTITATION = 3.3, 10.0
_ONE_SD = np.array([0.15865525393145707, 0.8413447460685429])
_WITHIN, _BEYOND = np.linspace(0, 1, 201), np.geomspace(0.005, 1e7, 70)
_SPLIT = np.linspace(0, 1, 33)


@dataclass(frozen=True)
class Inverse:
    """Where the curve has a given height. With no such place, `x` is None."""

    x: float | None = None
    std_error: float | None = None
    interval: tuple[float, float] | None = None  # with ±∞ for an end that is unbounded
    others: tuple[float, ...] = ()  # further solutions among the data
    outside: bool = False  # of the data's range of x
    reading_sd: float = 0.0  # of one reading, as the error takes it


def _crossings(gap: Callable[[Array], Array], inner: Array, outer: Array) -> Array:
    """Return where `gap`, which maps (m, k) to (m, k), first stops being ≤ 0 between two ends, each (m,)."""
    rows = np.arange(len(inner))
    for _ in range(4):
        tried = inner[:, None] + (outer - inner)[:, None] * _SPLIT
        tried[:, -1] = outer
        gaps = gap(tried)
        past = np.maximum((~(gaps <= 0)).argmax(axis=1), 1)
        inner, outer, low, high = (
            tried[rows, past - 1],
            tried[rows, past],
            gaps[rows, past - 1],
            gaps[rows, past],
        )
    return np.asarray(inner + (outer - inner) * np.nan_to_num(low / (low - high)).clip(0, 1))


class Calibration:
    """One group's fitted curve in one predictor, read from y to x."""

    def __init__(self, fit: Fit, group: int = 0) -> None:
        self._fit, self._code = fit, (float(group),) * bool(fit.data.groups)
        self._data = data = fit.data.take(np.flatnonzero(fit.data.codes == group)) if self._code else fit.data
        self._low, self._high = (float(data.x[0].min()), float(data.x[0].max())) if len(data) else (0.0, 1.0)

    def _at(self, x: Array) -> Predictors:
        return x.ravel(), *(np.full(x.size, code) for code in self._code)

    def _eta(self, x: Array) -> Array:
        return self._fit.curve.values(self._fit.best.theta, self._at(x)).reshape(x.shape)

    def _curve_error(self, x: Array) -> Array:
        fit = self._fit
        assert fit.error_root is not None
        return lengths(fit.curve.jacobian(fit.best.theta, self._at(x)) @ fit.error_root).reshape(x.shape)

    def _grid(self) -> Array:
        """Return rising x: fine among the data, on a log scale too, then ever coarser far beyond it."""
        low, high = self._low, self._high
        span = high - low or abs(high) or 1.0
        parts = [low - span * _BEYOND, low + span * _WITHIN, high + span * _BEYOND]
        if low >= 0 < high:
            parts += [high * 1e-12**_WITHIN, np.zeros(1)]
        return np.unique(np.concatenate(parts))

    def reading_sd(self, x: Array, y: Array, error_bars: Array | None = None) -> Array:
        """Return the SD (m,) of one new reading. Without its own error bar, it takes those of its neighbours.

        A probability is a level to be reached, as in LD50, and has no noise.
        """
        fit, noise = self._fit, self._fit.noise
        if isinstance(noise, Discrete):
            return np.zeros(len(y)) if noise.link.name == "logit" else np.sqrt(noise.variance(y))
        scale = (fit.residual_sd if fit.uses_t else fit.scale) or 0.0
        if not noise.quadratic:
            scale *= float(np.ptp(noise.quantile(_ONE_SD))) / 2
        sizes = np.full(len(y), scale) * fit.problem.spread(y, fit.solution)
        if self._data.y_error is None:
            return np.asarray(sizes)
        step = slice(None, None, len(self._data) // 2000 + 1)
        order = self._data.x[0][step].argsort()
        nearby = np.interp(x, self._data.x[0][step][order], self._data.y_error[step][order])
        own = nearby if error_bars is None else np.where(error_bars > 0, error_bars, nearby)
        return np.asarray(sizes * own)

    def _solutions(self, grid: Array, targets: Array) -> list[list[float]]:
        """Return, for each target, its solutions among the data; with none there, the nearest outside."""
        gaps = self._eta(grid) - targets[:, None]
        which, cell = np.nonzero((gaps[:, :-1] * gaps[:, 1:] <= 0) & (gaps[:, :-1] != gaps[:, 1:]))
        signs = np.sign(gaps[which, cell + 1] - gaps[which, cell])[:, None]
        roots = _crossings(
            lambda x: signs * (self._eta(x) - targets[which, None]), grid[cell], grid[cell + 1]
        )
        roots = np.where(gaps[which, cell + 1] == 0, grid[cell + 1], roots)
        # A sign also changes across a pole or a step, and rounding lets a curve touch its asymptote.
        rise = np.abs(gaps[which, cell + 1] - gaps[which, cell])
        share = 1e-6 + 2 * np.spacing(np.abs(roots)) / np.diff(grid)[cell]
        real = np.abs(self._eta(roots) - targets[which]) <= share * rise + 1e-13 * np.abs(targets[which])
        real &= (gaps[which, cell + 1] != 0) | (gaps[which, np.minimum(cell + 2, len(grid) - 1)] != 0)
        real &= gaps[which, cell] != 0
        beyond, found = np.maximum(self._low - roots, roots - self._high), []
        for index in range(len(targets)):
            own = np.flatnonzero(real & (which == index))
            inside = own[beyond[own] <= 0]
            found.append(roots[inside if len(inside) else own[beyond[own].argsort()[:1]]].tolist())
        return found

    def _limits(self, grid: Array, x: Array, targets: Array, own: Array, level: float) -> Array:
        """Return (m, 2): the ends of the stretch around each x over which the band holds the target."""
        critical, limits = critical_value(self._fit, level), np.empty((len(x), 2))

        def gap(at: Array, rows: Indices) -> Array:
            reach = critical * np.hypot(self._curve_error(at), own[rows, None])
            return np.asarray(np.abs(self._eta(at) - targets[rows, None]) - reach)

        missed = ~(gap(grid, np.arange(len(x))) <= 0)
        below, above = missed & (grid < x[:, None]), missed & (grid > x[:, None])
        ends = np.column_stack([len(grid) - 1 - below[:, ::-1].argmax(axis=1), above.argmax(axis=1)])
        closed = np.column_stack([below.any(axis=1), above.any(axis=1)])
        if self._fit.best.members()[0].curve.straight:
            # Under a slope that may be zero, the band holds the target far out on both sides.
            closed &= missed[:, [0, -1]]
        limits[:] = -math.inf, math.inf
        rows, sides = np.nonzero(closed)
        outer, inner = grid[ends[closed]], grid[ends[closed] + 1 - 2 * sides]
        inner = np.where(sides, np.maximum(inner, x[rows]), np.minimum(inner, x[rows]))
        limits[closed] = _crossings(lambda at: gap(at, rows), inner, outer)
        return limits

    @np.errstate(all="ignore")
    def invert(
        self, readings: Sequence[Sequence[float]], error_bars: Array | None = None, level: float = LEVEL
    ) -> list[Inverse]:
        """Return the x of each unknown, from the mean of its m readings.

        Its error is √(s²/m + var f(x))/|f′(x)|, and its interval is Fieller's, both on the link's scale.
        """
        fit, grid, link = self._fit, self._grid(), self._fit.best.link
        means = np.array([math.fsum(each) / len(each) for each in readings])
        targets = np.where(link.slope(means) > 0, link.eta(means), np.nan)  # no count or chance lies beyond
        solutions = self._solutions(grid, targets)
        solved = [index for index, roots in enumerate(solutions) if roots]
        x, found = np.array([solutions[index][0] for index in solved]), [Inverse()] * len(readings)
        errors, limits, sds = np.full(len(x), np.nan), np.empty((len(x), 2)), np.zeros(len(x))
        if fit.error_root is not None and solved:
            sds = self.reading_sd(x, means[solved], None if error_bars is None else error_bars[solved])
            own = sds / link.slope(means[solved]) / np.sqrt([len(readings[index]) for index in solved])
            slopes = fit.curve.tangent(fit.best.theta, self._at(x))[1]
            errors = np.hypot(own, self._curve_error(x)) / np.abs(slopes)
            limits = self._limits(grid, x, targets[solved], own, level)
        for index, error, (low, high), sd in zip(solved, errors.tolist(), limits.tolist(), sds, strict=True):
            first, *others = solutions[index]
            slack = 1e-9 * (self._high - self._low)
            outside = not self._low - slack <= first <= self._high + slack
            size, interval = (error, (low, high)) if math.isfinite(error) else (None, None)
            found[index] = Inverse(first, size, interval, tuple(others), outside, float(sd))
        return found

    @np.errstate(all="ignore")
    def detection_limits(self) -> tuple[float, float] | None:
        """Return 3.3·s/|slope| and 10·s/|slope|, with s that of a blank. None unless the curve is a line."""
        fit, zero = self._fit, np.zeros(1)
        line = fit.best.members()[0].curve
        if not line.straight or fit.noise.discrete or fit.error_root is None:
            return None
        blank, slope = fit.curve.tangent(fit.best.theta, self._at(zero))
        unit = float(self.reading_sd(zero, blank)[0] / np.abs(slope[0]))
        return (DETECTION * unit, QUANTITATION * unit) if 0 < unit < math.inf else None
