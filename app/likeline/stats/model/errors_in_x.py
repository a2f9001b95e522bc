"""The likelihood of points with error bars on x too: York's line, or orthogonal distance regression."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.curves.projection import Projection, are_nearest, project, slide
from likeline.stats.model.design import Design
from likeline.stats.model.generalised import GeneralisedSquares
from likeline.stats.model.model import Model
from likeline.stats.model.problem import PointTerms, ProblemWords
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import LOG_ROOT_TAU, Noise, Values
from likeline.stats.numerics.linalg import products
from likeline.stats.numerics.newton import Derivatives, Status, definite_root

_MANY, _MOST_ROUNDS = 2000, 20
_WORSE = 2.0  # times the least upright sum of squares, past which another optimum is no start
_NUDGE = 1e-3  # in error bars on x: the step by which the Jacobian is differenced
_SLOPES = np.tan(np.linspace(-0.5, 0.5, 48, endpoint=False) * math.pi + math.pi / 96)


def _x_normalisers(data: Dataset) -> Array:
    """Return each point's −log(√(2π)·σx), or 0 where its x is exact."""
    assert data.x_error is not None
    return -np.log(np.where(data.x_error > 0, data.x_error, math.exp(-LOG_ROOT_TAU))) - LOG_ROOT_TAU


def _rows(design: Design, theta: Array, shift: Array) -> Array:
    """Return ∂f/∂θ over σy, (p, n), where x has moved by this many error bars."""
    data = design.data
    assert data.x_error is not None
    return data.per_y_error(design.curve.jacobian(theta, (data.x[0] + shift * data.x_error, *data.x[1:])).T)


class ErrorsInX(GeneralisedSquares):
    """Every true x is a parameter, and is profiled out: it is the x of the curve's nearest place.

    The true x values use up n of the 2n measurements, so a scale that stretches both bars counts n times.
    """

    words = ProblemWords(
        "errors in x",
        "Each point is a place on the curve, measured with independent Gaussian errors in both x and y.",
        (
            "With errors in x too, the nearest {curve} is the likeliest.",
            "Each residual leans to its nearest place.",
        ),
        "Least distance",
        "each point’s distance from the curve, in its error bars on x and y, squared, and added up.",
        "Standard errors come from the Gauss–Newton covariance of the distances to the curve, as in ODRPACK",
    )

    @classmethod
    def accepts(cls, data: Dataset, model: Model) -> bool:
        return data.x_error is not None

    @classmethod
    def refusal(cls, data: Dataset, model: Model) -> Failure | None:
        assert data.x_error is not None
        if len(data.predictors) > 1:
            return Failure("Error bars on x apply to one x column, and several are chosen.")
        if data.y_error is None:
            return Failure(
                "Error bars on x need error bars on y too: distance from the curve is measured in both."
            )
        if len(data) and not 0 <= data.x_error.min() <= data.x_error.max() < np.inf:
            index = int(((data.x_error >= 0) & (data.x_error < np.inf)).argmin())
            return Failure(
                f"The error bar on x in row {data.line_of(index)} is {data.x_error[index]:g}; "
                "each must be positive, or 0 for an exact x.",
                FailureCode.BAD_VALUE,
            )
        return None

    def explain(self, found: Solution) -> Failure | None:
        if not self.design.curve.straight:
            return None
        few = self.design.thinned(100)
        vertical = np.ptp(few.eta(found.theta)) > 1e4 * np.ptp(few.data.y) > 0
        text = "The best line is vertical: the x values differ by no more than their error bars explain."
        return Failure(text, FailureCode.UNBOUNDED) if vertical else None

    def _projections(self, theta: Array, rough: bool = False) -> Iterator[tuple[Design, Projection]]:
        for block in self.design.blocks(self.cancel):
            yield block, project(block.curve, theta, block.data, rough=rough)

    def terms(self, theta: Array, scale: Values, at: Solution) -> PointTerms:
        data = self.design.data
        assert data.x_error is not None and data.y_error is not None
        parts = [found for _, found in self._projections(theta)] or [project(self.design.curve, theta, data)]
        shift, miss = (np.concatenate([part[index] for part in parts], axis=-1) for index in (0, 1))
        squares, spread = shift * shift + miss * miss, scale * data.y_error
        loss = 0.5 * squares / scale / scale
        # So that (y − mean) / unit is the whole distance, and not just its upright part.
        unit = spread * np.sqrt((miss * miss + 1e-300) / (squares + 1e-300))
        log_density = _x_normalisers(data) - LOG_ROOT_TAU - np.log(spread) - loss
        nearest = data.x[0] + shift * data.x_error
        return PointTerms(data.y - miss * data.y_error, unit, loss, log_density, nearest)

    def sum_of_squares(self, theta: Array, at: Solution, *, rough: bool = False) -> Array:
        return np.asarray(sum(found.squares.sum(axis=-1) for _, found in self._projections(theta, rough)))

    def whitened(self, at: Solution) -> Iterator[Array]:
        for block, found in self._projections(at.theta):
            yield np.vstack([_rows(block, at.theta, found.shift) / np.hypot(1, found.slope), found.distances])

    @cached_property
    def _x_normaliser(self) -> float:
        return sum(float(_x_normalisers(block.data).sum()) for block in self.design.blocks(self.cancel))

    def log_normaliser(self, noise: Noise) -> float:
        return self._x_normaliser / max(len(self.design), 1) - LOG_ROOT_TAU

    def draw(self, rng: "np.random.Generator", truth: Solution, count: int) -> Dataset:
        data = self.design.data
        assert data.x_error is not None and data.y_error is not None
        across, up = truth.scale * rng.standard_normal((2, count, len(data)))
        drawn = data.drawn(self.design.eta(truth.theta) + up * data.y_error)
        return replace(drawn, x=(data.x[0] + across * data.x_error, *drawn.x[1:]))

    def starts(self, guesses: list[Array]) -> list[Array]:
        """Return the guesses that follow the points; for a line, the dips of χ² in a fan of slopes."""
        few = self.design.thinned(200)
        data, curve = few.data, few.curve
        assert data.x_error is not None and data.y_error is not None
        if not (curve.straight and curve.linear and len(curve.names) == 2 and curve.has_intercept):
            # A wave that is fast and tall enough passes near any points, so its low χ² means nothing.
            upright = [float(np.square(few.residuals(theta)).sum()) for theta in guesses]
            limit = _WORSE * upright[0]
            return [theta for theta, total in zip(guesses, upright, strict=True) if not total > limit]
        rises = np.append(_SLOPES * 0.5 * np.ptp(data.y), guesses[0][1])[:, None]
        weights = 1 / (data.y_error**2 + (rises * (data.x_error / curve.scaling[0][1])) ** 2)
        left = data.y - rises * few.rows(guesses[0])[1]
        levels = np.vecdot(weights, left) / weights.sum(axis=1)
        squares = np.vecdot(weights, (left - levels[:, None]) ** 2)
        fan, best = squares[:-1], int(squares.argmin())
        dips = np.flatnonzero((fan < np.roll(fan, 1)) & (fan <= np.roll(fan, -1)))
        chosen = [best] if len(dips) < 2 else [*dips[fan[dips].argsort()[:3]], len(fan)]
        return [np.array([levels[index], rises[index, 0]]) for index in chosen]

    def shortcut(self, theta: Array) -> tuple[Solution, list[Array]] | None:
        """Return the result of Gauss–Newton steps on θ and every true x together, as ODRPACK takes them.

        That spares settling each true x for each θ. It has no safeguards, so it serves only many points, on
        which it converges at once or not at all.
        """
        curve, n = self.design.curve, len(self.design)
        if curve.straight or n < _MANY:
            return None
        blocks, last_gain = list(self.design.blocks(self.cancel)), math.inf
        shifts: list[Array | None] = [None] * len(blocks)
        for round_ in range(_MOST_ROUNDS):
            gram, systems, places = np.zeros((len(theta) + 1,) * 2), [], []
            for index, block in enumerate(blocks):
                self.cancel()
                places.append(found := slide(curve, theta, block.data, shifts[index]))
                shifts[index], stretch = found.shift, np.sqrt(1 + found.slope * found.slope)
                systems.append(system := np.empty((len(gram), len(block))))
                np.divide(_rows(block, theta, found.shift), stretch, out=system[:-1])
                np.multiply(found.miss, stretch, out=system[-1])
                gram += products(system, system)
            if not np.isfinite(gram).all() or definite_root(gram[:-1, :-1]) is None:
                return None
            step, squares = np.linalg.solve(gram[:-1, :-1], gram[-1, :-1]), float(gram[-1, -1])
            gain = float(step @ gram[-1, :-1]) * n / squares  # the step's square, in standard errors
            if round_ > 1 and gain < 1e-9:
                if not all(
                    are_nearest(curve, theta, b.data, one) for b, one in zip(blocks, places, strict=True)
                ):
                    return None
                scale = float(self.best_scale(np.array(squares)))
                return Solution(
                    theta, scale, self.model.noise, (), squares / 2 / scale**2, Status.CONVERGED
                ), systems
            if round_ > 1 and gain > last_gain / 2:
                return None
            theta, last_gain = theta + step, gain
        return None

    def start(self, theta: Array) -> Solution:
        at = Solution(theta, self.model.scale or 1.0, self.model.noise)
        if not self.model.estimates_scale:
            return at
        few = self.on(self.design.thinned(2000))
        return replace(at, scale=float(few.best_scale(few.sum_of_squares(theta, at))))

    def derivatives(self, z: Array) -> Derivatives:
        """Return −ℓ less a constant, its gradient, and its Hessian but for the curve's own in θ.

        The gradient needs no derivative of the true x values, which are at an optimum. The Hessian is the
        Schur complement that eliminates them.
        """
        at = self.unpack(z)
        p, squares = len(at.theta), 0.0
        gradient, hessian = np.zeros(len(z)), np.zeros((len(z), len(z)))
        for block, found in self._projections(at.theta):
            shift, miss, slope, bend = found
            rows = _rows(block, at.theta, shift)
            drift = (_rows(block, at.theta, shift + _NUDGE) - rows) * (miss / _NUDGE)
            if not math.isfinite(drift.sum()):
                drift = np.nan_to_num(drift, posinf=0.0, neginf=0.0)
            give = np.fmax(1 - miss * bend, 0.1)
            compliance = 1 / (give + slope * slope)
            squares += float(shift @ shift + miss @ miss)
            gradient[:p] -= rows @ miss
            cross = (rows * (slope * compliance)) @ drift.T
            hessian[:p, :p] += products(rows * (give * compliance), rows) + cross + cross.T
            hessian[:p, :p] -= products(drift * compliance, drift)
        precision = at.scale**-2.0
        gradient *= precision
        hessian *= precision
        loss = 0.5 * squares * precision
        if len(z) > p:
            hessian[p, :p] = hessian[:p, p] = -2 * gradient[:p]
            gradient[p], hessian[p, p] = len(self.design) - 2 * loss, 4 * loss
        error = 4 * self.rounding / at.scale * math.sqrt(len(self.design) + loss)
        return self._checked(loss, at, gradient, hessian, error)
