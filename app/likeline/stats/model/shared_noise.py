"""The exact likelihood of Gaussian noise in which points correlate as ρ^(|Δx| / median step)."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Self

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.model.design import BLOCK, Design
from likeline.stats.model.generalised import GeneralisedSquares
from likeline.stats.model.model import RHO, Model, Parameter
from likeline.stats.model.neighbours import Neighbours, carried, neighbours
from likeline.stats.model.problem import Nuisance, PointTerms, ProblemWords
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import LOG_ROOT_TAU, Values
from likeline.stats.numerics.linalg import invert, products, triangle
from likeline.stats.numerics.newton import Derivatives
from likeline.text.numbers import number_text

# Of z = −log(1 − w), where w is the correlation of the two closest points. At the lower one ρ is 0.
_LOWEST, _HIGHEST = 1e-10, 50.0
_RUNS = 10
_FEW = 400  # points that are enough to judge how uncertain ρ is


def _log_complement(log: float) -> float:
    """Return log(1 − e^log) for a negative log, keeping the digits at both ends."""
    return math.log(-math.expm1(log)) if log > -0.7 else math.log1p(-math.exp(log))


def _terms(data: Dataset, news: Array, left: Array, scale: Values) -> PointTerms:
    unit, loss = data.times_y_error(scale * np.sqrt(left)), 0.5 * (news / scale) ** 2 / left
    return PointTerms(data.y - data.times_y_error(news), unit, loss, -LOG_ROOT_TAU - np.log(unit) - loss)


class SharedNoise(GeneralisedSquares):
    """The noise is Markov, so ℓ has a term for each point given the one before, and costs O(n).

    A Solution holds log ρ. Newton's method works on the closest pair's correlation, of which every other is
    a power of at least 1, so that ℓ is smooth at ρ = 0 however uneven the spacing.
    """

    words = ProblemWords(
        "noise shared by neighbours",
        "Each y is the curve plus Gaussian noise that neighbours share: at d median steps apart in x, "
        "its correlation is ρ^d.",
        (
            "Neighbours share noise, so each point tells less.",
            "Its bell is centred where the one before leads you to expect it.",
        ),
        "Generalised least squares",
        "what each residual adds to the one before it, standardised, squared, and added up.",
        "Standard errors are those of generalised least squares at this ρ",
    )

    @classmethod
    def accepts(cls, data: Dataset, model: Model) -> bool:
        return model.nuisance_named(RHO) is not None

    @classmethod
    def refusal(cls, data: Dataset, model: Model) -> Failure | None:
        if not 0 <= (model.nuisance_value(RHO) or 0.0) < 1:
            return Failure("The correlation of neighbours must be at least 0 and less than 1.")
        if len(data.predictors) > 1:
            return Failure("Neighbours are found along one x column, and several are chosen.")
        if (index := (found := neighbours(data)).repeated) is not None:
            first, second = data.line_of(int(found.before[index])), data.line_of(index)
            return Failure(
                f"Rows {first} and {second} have the same {data.x_names[0]} "
                f"({number_text(data.x[0][index])}), so with shared noise they would need the same y. "
                "Average the repeats, or treat the points as independent.",
                FailureCode.BAD_VALUE,
            )
        return None

    @cached_property
    def neighbours(self) -> Neighbours:
        return neighbours(self.design.data)

    @property
    def nuisance(self) -> tuple[Nuisance, ...]:
        return (Nuisance(RHO, -1.0, _LOWEST, _HIGHEST, 0.5),) * (self.model.nuisance_value(RHO) is None)

    def _log_rho(self, at: Solution) -> float:
        if at.nuisance:
            return at.nuisance[0]
        given = self.model.nuisance_named(RHO)
        assert given is not None
        if given.start is not None:
            return given.start
        return math.log(given.fixed) if given.fixed else -math.inf

    def for_profiles(self, at: Solution) -> tuple[Self, Solution]:
        # The logarithm goes along as the start, since among bunched points ρ itself can underflow.
        held = Parameter(RHO, self._log_rho(at), self.reported(at)[RHO])
        return replace(self, model=replace(self.model, nuisance=(held,))), replace(at, nuisance=())

    def reported(self, at: Solution) -> dict[str, float]:
        given = self.model.nuisance_value(RHO)
        return {RHO: math.exp(self._log_rho(at)) if given is None else given}

    def notes(self, at: Solution) -> list[str]:
        text = "Neighbouring residuals are no more alike than any others, so ρ is 0."
        return [text] * (at.nuisance == (-math.inf,))

    def pack(self, at: Solution) -> Array:
        if not self.nuisance:
            return super().pack(at)
        z = -_log_complement(min(at.nuisance[0] / self.neighbours.step, -1e-300))
        return super().pack(replace(at, nuisance=(min(max(z, _LOWEST), _HIGHEST),)))

    def unpack(self, z: Array) -> Solution:
        at = super().unpack(z)
        if not self.nuisance:
            return at
        log_rho = _log_complement(-z[-1]) * self.neighbours.step if z[-1] > _LOWEST else -math.inf
        return replace(at, nuisance=(log_rho,))

    def _links(self, log_rho: Values, rows: Indices | slice = slice(None)) -> tuple[Array, Array]:
        """Return each point's correlation a with the one before, and 1 − a², the share of variance left."""
        found = self.neighbours
        logs = found.gaps[rows] * (log_rho / found.step)
        linked = found.linked[rows]
        return np.exp(logs) * linked, 1 - linked - np.expm1(2 * logs) * linked

    def _pairs(self, theta: Array) -> Iterator[tuple[slice, Array, Array]]:
        """Yield blocks of rows, with `Design.linearised` at them and at the rows before them."""
        design, before = self.design, self.neighbours.before
        for start in range(0, len(design), BLOCK):
            self.cancel()
            rows = slice(start, start + BLOCK)
            if len(design) <= BLOCK:
                system = design.linearised(theta)
                yield rows, system, system[:, before]
            else:
                yield rows, design.take(rows).linearised(theta), design.take(before[rows]).linearised(theta)

    def _innovations(self, theta: Array, log_rho: Values) -> tuple[Array, Array]:
        """Return what each residual adds to the one before, in error bars, and its variance over σ²."""
        residuals, (links, left) = self.design.residuals(theta), self._links(log_rho)
        return residuals - links * residuals[..., self.neighbours.before], left

    def terms(self, theta: Array, scale: Values, at: Solution) -> PointTerms:
        return _terms(self.design.data, *self._innovations(theta, self._log_rho(at)), scale)

    def terms_at(self, rows: Indices | slice, own: Design, scale: float, at: Solution) -> PointTerms:
        theta, before = at.theta, replace(own, data=self.design.data.take(self.neighbours.before[rows]))
        links, left = self._links(self._log_rho(at), rows)
        return _terms(own.data, own.residuals(theta) - links * before.residuals(theta), left, scale)

    def sum_of_squares(self, theta: Array, at: Solution, *, rough: bool = False) -> Array:
        news, left = self._innovations(theta, self._log_rho(at))
        return np.asarray(np.vecdot(news, news / left))

    def whitened(self, at: Solution) -> Iterator[Array]:
        for rows, system, previous in self._pairs(at.theta):
            links, left = self._links(self._log_rho(at), rows)
            yield (system - links * previous) / np.sqrt(left)

    def whitened_near(self, at: Solution, index: int, point: Dataset) -> tuple[Array, Array]:
        """Return the rows of the point and the next one, which keep their places in the chain."""
        found, design = self.neighbours, self.design
        rows = np.unique([index, found.after[index]])
        links, left = self._links(self._log_rho(at), rows)
        both = np.append(rows, found.before[rows])
        old = design.take(both).linearised(at.theta)
        new = np.where(both == index, Design(point, design.curve).linearised(at.theta), old)
        first, second = ((s[:, : len(rows)] - links * s[:, len(rows) :]) / np.sqrt(left) for s in (old, new))
        return first, second

    def saturated(self, at: Solution) -> float:
        blocks = (slice(start, start + BLOCK) for start in range(0, len(self.design), BLOCK))
        logs = sum(float(np.log(self._links(self._log_rho(at), rows)[1]).sum()) for rows in blocks)
        return -len(self.design) * LOG_ROOT_TAU - 0.5 * logs

    def offset(self, at: Solution) -> float:
        return super().offset(at) - self.saturated(at)

    def thinned(self, count: int) -> Design:
        """Return a few evenly spread runs of consecutive points, since scattered ones share nothing."""
        n, run = len(self.design), max(count // _RUNS, 1)
        if n <= count:
            return self.design
        firsts = np.linspace(0, n - run, min(_RUNS, count)).astype(np.int64)
        return self.design.take(self.neighbours.order[(firsts[:, None] + np.arange(run)).ravel()])

    def allowance(self, at: Solution) -> tuple[float, float] | None:
        """Return Satterthwaite's degrees of freedom and a stretch, from the restricted likelihood of ρ.

        The likeliest ρ is too small, as the curve soaks up slow noise, and errors at it are far too small.
        So the log variance of the estimates is averaged over ρ, with a prior that is flat near 1, and its
        own variance gives the degrees of freedom. Three quarters of that variance covers best in simulation.
        """
        n, p = len(self.design), len(at.theta)
        if not self.nuisance or n <= p or (n > _FEW and -at.nuisance[0] * n > _FEW / 2):
            return None
        stride = n // _FEW or 1
        few = self if stride == 1 else self.on(self.design.take(self.neighbours.order[::stride]))
        sums = triangle(np.hstack(list(few.whitened(at)))[:-1].T)
        system = few.design.linearised(at.theta)
        system[:-1] = np.linalg.solve(sums.T, system[:-1])
        rows = self.design.curve.parameter_map @ invert(sums)
        rates = np.geomspace(0.02 / len(few.design), 8.0 * few.neighbours.step, 30)
        weights, logs = few._restricted(system, rows, rates)
        if len(wide := np.flatnonzero(weights > 1e-4)) < 10:
            ends = rates[max(wide[0] - 1, 0)], rates[min(wide[-1] + 1, len(rates) - 1)]
            weights, logs = few._restricted(system, rows, np.geomspace(*ends, 30))
        fitted = -at.nuisance[0] * stride
        middle, own = weights @ logs, few._restricted(system, rows, np.array([min(fitted, 1e100)]))[1][0]
        variance = 0.75 * weights @ (logs - middle) ** 2 + self._frees[0] * 2 / (n - p)
        return 2 / max(float(variance), 1e-9), math.exp((middle - own) / 2)

    def _triangles(self, system: Array, rates: Array) -> tuple[Array, Array]:
        """Return the whitened system's R, (k, p + 1, p + 1), and 1 − a², (k, n), at each of k −log ρ."""
        links, left = self._links(-rates[:, None])
        whitened = (system - links[:, None] * system[:, self.neighbours.before]) / np.sqrt(left)[:, None]
        return np.asarray(np.linalg.qr(whitened.mT, mode="r")), left

    def _restricted(self, system: Array, rows: Array, rates: Array) -> tuple[Array, Array]:
        """Return the posterior weight and the mean log variance of rows · θ, on a log grid of −log ρ."""
        upper, left = self._triangles(system, rates)
        pivots, spare = np.abs(upper.diagonal(axis1=1, axis2=2)) + 1e-300, len(left[0]) - len(rows)
        variance = (
            pivots[:, -1] ** 2 / spare if self._frees[0] else np.full(len(rates), self.model.scale) ** 2
        )
        heights = -0.5 * (np.log(left).sum(axis=1) + spare * np.log(variance) + pivots[:, -1] ** 2 / variance)
        heights += np.log(rates / (1 + rates) ** 2) - np.log(pivots[:, :-1]).sum(axis=1)
        weights, roots = np.exp(heights - heights.max()), rows @ np.linalg.inv(upper[:, :-1, :-1])
        return weights / weights.sum(), np.log(np.vecdot(roots, roots)).mean(axis=1) + np.log(variance)

    def draw(self, rng: "np.random.Generator", truth: Solution, count: int) -> Dataset:
        data, order = self.design.data, self.neighbours.order
        links, left = (column[order] for column in self._links(self._log_rho(truth)))
        noise = rng.standard_normal((count, len(data))) * np.sqrt(left)
        noise[:, order] = carried(links, noise) * truth.scale
        return data.drawn(self.design.eta(truth.theta) + data.times_y_error(noise))

    @property
    def _rates(self) -> Array:
        """Return a grid of −log ρ, from noise that all points share to noise that no two do."""
        return np.geomspace(0.3 / len(self.design), 5 * self.neighbours.step, 24)

    def _depths(self, squares: Array, left: Array) -> Array:
        """Return −ℓ less a constant, (k,), at the likeliest scale for each sum of squares."""
        scales = self.best_scale(squares)
        logs = len(self.design) * np.log(scales) + 0.5 * np.log(left).sum(axis=1)
        return np.asarray(logs + 0.5 * squares / scales**2)

    def starts(self, guesses: list[Array]) -> list[Array]:
        """Return the guesses, and the generalised least-squares θ at each peak of ℓ on the grid of ρ.

        Among few points the curve moves with ρ, so the best ρ for the first guess can be on the wrong peak.
        """
        theta, n = guesses[0], len(self.design)
        if not self.nuisance or not len(theta) < n <= _FEW:
            return guesses
        upper, left = self._triangles(self.design.linearised(theta), self._rates)
        if not (np.isfinite(upper).all() and upper.diagonal(axis1=1, axis2=2).all()):
            return guesses
        depths = np.pad(self._depths(upper[:, -1, -1] ** 2, left), 1, constant_values=np.inf)
        peaks = upper[(depths[1:-1] < depths[:-2]) & (depths[1:-1] <= depths[2:])]
        moved = list(theta + np.linalg.solve(peaks[:, :-1, :-1], peaks[:, :-1, -1:])[..., 0])
        return moved if moved and self.design.curve.linear else [*guesses, *moved]

    def start(self, theta: Array) -> Solution:
        """Return θ with the likeliest ρ of a wide grid, as uneven spacing can give ℓ several maxima in ρ."""
        few = self.on(self.thinned(2000))
        logs = np.array([self._log_rho(Solution(theta, 1.0, self.model.noise))])
        if self.nuisance:
            logs = -few._rates
        news, left = few._innovations(theta, logs[:, None])
        squares = np.vecdot(news, news / left)
        scales, best = few.best_scale(squares), int(few._depths(squares, left).argmin())
        return Solution(
            theta, float(scales[best]), self.model.noise, (float(logs[best]),) * len(self.nuisance)
        )

    def derivatives(self, z: Array) -> Derivatives:
        """Return −ℓ less a constant, its gradient, and its Hessian but for the curve's own in θ.

        A point's term is log s + ½·log v + e²/2v, where e = r − a·q, v = 1 − a², and r and q are its own
        residual and the one before, over s.
        """
        at, found, free = self.unpack(z), self.neighbours, bool(self.nuisance)
        log_rho = _log_complement(-z[-1]) * found.step if free else self._log_rho(at)
        p, squares, bend = len(at.theta), 0.0, 0.0
        gradient, hessian = np.zeros(len(z)), np.zeros((len(z), len(z)))
        for rows, system, previous in self._pairs(at.theta):
            a, v = self._links(log_rho, rows)
            previous = previous / at.scale
            news = system / at.scale - a * previous
            slopes, e, q, pull = news[:-1], news[-1], previous[-1], news[-1] / v
            squares += float(e @ pull)
            gradient[:p] -= slopes @ pull
            hessian[:p, :p] += products(slopes / v, slopes)
            if free:
                w, gaps = -math.expm1(-z[-1]), found.gaps[rows]
                rise = gaps * a * (math.exp(-z[-1]) / w)  # ∂a/∂z
                by_squares = pull * (a * pull - q)
                first = by_squares - a / v
                second = (q * q - 1 - 2 * a * a / v + 4 * a * by_squares) / v + pull * pull
                gradient[-1] += first @ rise
                hessian[-1, -1] += (second * rise) @ rise
                bend += float((first * rise) @ (gaps * math.exp(-z[-1]) - 1)) / w
                hessian[-1, :p] += slopes @ (rise * (q - 2 * a * pull) / v) + previous[:-1] @ (rise * pull)
                if self._frees[0]:
                    hessian[-1, p] -= 2 * by_squares @ rise
        # Gaps between 1 and 2 make this unbounded at ρ = 0. Near there it may only shorten a step.
        if free and (z[-1] > 1e-2 or (bend > 0 and z[-1] > _LOWEST)):
            hessian[-1, -1] += bend
        if self._frees[0]:
            hessian[p, :p] = -2 * gradient[:p]
            gradient[p], hessian[p, p] = len(self.design) - squares, 2 * squares
        for index in range(p, len(z)):
            hessian[:index, index] = hessian[index, :index]
        sensitivity = math.sqrt((len(self.design) + squares) / -math.expm1(2 * log_rho / found.step))
        return self._checked(0.5 * squares, at, gradient, hessian, 4 * self.rounding / at.scale * sensitivity)
