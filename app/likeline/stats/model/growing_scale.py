"""The likelihood of Gaussian noise whose scale at a point is σ·|f(x)|^P."""

import math
from dataclasses import replace
from typing import Self

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.model.design import Design
from likeline.stats.model.model import SIGMA_POWER, Model, Parameter
from likeline.stats.model.problem import Nuisance, PointTerms, Problem, ProblemWords
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import LOG_ROOT_TAU, Values
from likeline.stats.numerics.levenberg_marquardt import levenberg_marquardt
from likeline.stats.numerics.linalg import products
from likeline.stats.numerics.newton import Derivatives
from likeline.text.numbers import number_text

LARGEST_POWER = 4.0


class GrowingScale(Problem):
    """The curve, σ and any free P maximise the full likelihood together."""

    words = ProblemWords(
        "σ that grows with the curve",
        "Each y is the curve f plus independent Gaussian noise, whose size at that point is σ·|f|^P.",
        ("Where σ grows with the {curve}, the two fits differ.", "Points with narrow bells pull hardest."),
    )

    @classmethod
    def accepts(cls, data: Dataset, model: Model) -> bool:
        return model.nuisance_named(SIGMA_POWER) is not None

    @classmethod
    def refusal(cls, data: Dataset, model: Model) -> Failure | None:
        power = model.nuisance_value(SIGMA_POWER)
        if power is not None and not abs(power) <= LARGEST_POWER:
            return Failure(
                f"The power by which σ grows must lie between −{LARGEST_POWER:g} and {LARGEST_POWER:g}."
            )
        if data.y_error is not None and model.scale is not None:
            return Failure(
                "Known error bars already give each point its σ, so it cannot also grow with the curve. "
                "Use one or the other."
            )
        return None

    def explain(self, found: Solution) -> Failure | None:
        data = self.design.data
        if found.converged and (data.y.all() or self._power(found) <= 0):
            return None
        heights = np.abs(self.design.eta(found.theta))
        index = int(np.where((data.y == 0) | (heights == 0), heights, np.inf).argmin())
        if (data.y[index] and heights[index]) or (found.converged and heights[index] > 1e-6 * heights.max()):
            return None
        cause = "the curve can pass through 0" if heights[index] else "the curve is 0"
        return Failure(
            f"In row {data.line_of(index)} {cause}, where a σ that grows with it vanishes, so the likelihood "
            "has no maximum. Leave that row out, or keep σ the same everywhere.",
            FailureCode.UNBOUNDED,
        )

    @property
    def nuisance(self) -> tuple[Nuisance, ...]:
        free = self.model.nuisance_value(SIGMA_POWER) is None
        return (Nuisance(SIGMA_POWER, 0.0, -LARGEST_POWER, LARGEST_POWER, 0.5),) * free

    def _power(self, at: Solution) -> float:
        return at.nuisance[0] if at.nuisance else self.model.nuisance_value(SIGMA_POWER) or 0.0

    def reported(self, at: Solution) -> dict[str, float]:
        return {SIGMA_POWER: self._power(at)}

    def notes(self, at: Solution) -> list[str]:
        stopped = bool(at.nuisance) and abs(at.nuisance[0]) >= LARGEST_POWER
        text = f"The power of σ stopped at its limit of {number_text(self._power(at))}."
        return [text] * stopped

    def allowance(self, at: Solution) -> tuple[float, float] | None:
        """Return Satterthwaite's degrees of freedom for the parameter whose error depends most on P.

        An error that rests on the lowest points changes with P, the more the further they are from the rest.
        """
        n, p, few = len(self.design), len(at.theta), self.on(self.design.thinned(500))
        if not self.nuisance or (spare := n - p - 1) < 1:
            return None
        rows, logs = next(few.whitened(at))[:-1], np.log(np.abs(few.design.eta(at.theta)) + 1e-300)
        shares = (self.design.curve.parameter_map @ np.linalg.pinv(rows.T)) ** 2
        furthest = np.abs(shares @ (logs - logs.mean()) / shares.sum(axis=1)).max()
        variance = self._frees[0] + furthest**2 / (logs.var() + 1e-300)
        return max(float(spare / (variance + 1e-9)), 1.0), math.sqrt(n / spare)

    def for_profiles(self, at: Solution) -> tuple[Self, Solution]:
        held = Parameter(SIGMA_POWER, fixed=self._power(at))
        return replace(self, model=replace(self.model, nuisance=(held,))), replace(at, nuisance=())

    def spread(self, mean: Array, at: Solution) -> Values:
        return np.abs(mean) ** self._power(at)

    def _scales(self, mean: Array, scale: Values, at: Solution) -> Array:
        return np.asarray(self.spread(mean, at) * self.design.data.times_y_error(scale))

    def terms(self, theta: Array, scale: Values, at: Solution) -> PointTerms:
        mean = self.design.eta(theta)
        scales = self._scales(mean, scale, at)
        loss = 0.5 * ((self.design.data.y - mean) / scales) ** 2
        return PointTerms(mean, scales, loss, -LOG_ROOT_TAU - np.log(scales) - loss)

    def draw(self, rng: "np.random.Generator", truth: Solution, count: int) -> Dataset:
        data, mean = self.design.data, self.design.eta(truth.theta)
        return data.drawn(
            mean + self._scales(mean, truth.scale, truth) * rng.standard_normal((count, len(data)))
        )

    def profile_scale(self, thetas: Array, at: Solution, rounds: int = 60) -> tuple[Array, Array, Array]:
        (sse, squares, logs), power = np.zeros((3, len(thetas))), self._power(at)
        for block in self.design.blocks(self.cancel):
            mean = block.eta(thetas)
            residuals = block.data.per_y_error(block.data.y - mean)
            sse += np.vecdot(residuals, residuals)
            stretch = power * np.log(np.abs(mean) + 1e-300)
            residuals *= np.exp(-stretch)
            squares += np.vecdot(residuals, residuals)
            logs += stretch.sum(axis=1)
        scales = (
            np.sqrt(squares / len(self.design)) + 1e-300 if self._frees[0] else np.full(len(sse), at.scale)
        )
        return sse, logs + 0.5 * squares / scales / scales, scales

    def starts(self, guesses: list[Array]) -> list[Array]:
        """Return the guesses, and fits weighted by the size of y.

        ℓ falls without end where the curve is 0 at a point, so a start on the wrong side never crosses.
        """
        few, power = self.design.thinned(1000), self.model.nuisance_value(SIGMA_POWER)
        sizes = np.abs(few.data.y)
        weights = np.maximum(sizes, 1e-3 * np.median(sizes) + 1e-300) ** -max(abs(power or 0), 1.0)
        starts = [*guesses, _reweighted(few, guesses[0], weights / weights.max())]
        if (few.eta(starts[-1]) * few.data.y <= 0).any():
            level = np.full(len(few), np.mean(few.data.y))
            starts.append(_reweighted(few.with_y(0.5 * (few.data.y + level)), guesses[0], np.ones(len(few))))
        return starts

    def start(self, theta: Array) -> Solution:
        few, best = self.on(self.design.thinned(2000)), (math.inf, super().start(theta))
        for powers in ((0.0,), (0.5,), (1.0,)) if self.nuisance else ((),):
            at = replace(best[1], nuisance=powers)
            _, (loss,), (scale,) = few.profile_scale(theta[None], at)
            if (value := loss + len(few.design) * math.log(scale or 1.0)) < best[0]:
                best = value, replace(at, scale=float(scale))
        return best[1]

    @cached_property
    def _log_height(self) -> float:
        """The log of a typical |y|. In z the scale is the one at that height, which hardly depends on P."""
        if not (self.nuisance and self._frees[0]):
            return 0.0
        sizes = np.abs(self.design.data.y[:: len(self.design) // 100 + 1])
        return float(np.log(sizes[sizes > 0]).mean()) if sizes.any() else 0.0

    def pack(self, at: Solution) -> Array:
        return super().pack(replace(at, scale=at.scale * math.exp(self._power(at) * self._log_height)))

    def unpack(self, z: Array) -> Solution:
        at = super().unpack(z)
        return replace(at, scale=at.scale * math.exp(-self._power(at) * self._log_height))

    def information(self, at: Solution) -> Array:
        """Return Fisher's information about θ, (p, p), which the curve's part in σ adds to."""
        total = np.zeros((len(at.theta),) * 2)
        for block in self.design.blocks(self.cancel):
            mean, rows = block.eta(at.theta), block.rows(at.theta)
            weights = self.on(block)._scales(mean, at.scale, at) ** -2.0 + 2 * (self._power(at) / mean) ** 2
            total += products(rows * weights, rows)
        return total

    def derivatives(self, z: Array) -> Derivatives:
        """Return −ℓ less a constant, its gradient, and its Hessian but for the curve's own in θ.

        A point's term is t + e²/2, where t is the log of its scale and e its standardised residual.
        """
        at = self.unpack(z)
        p, power, loss, error = len(at.theta), self._power(at), 0.0, 0.0
        gradient, hessian = np.zeros(len(z)), np.zeros((len(z), len(z)))
        for block in self.design.blocks(self.cancel):
            mean, rows = block.eta(at.theta), block.rows(at.theta)
            logs, inverse = np.log(np.abs(mean) + 1e-300), 1 / mean if power or self.nuisance else 0.0
            gain = block.data.per_y_error(np.exp(-power * logs) / at.scale)
            e = (block.data.y - mean) * gain
            squares, pull, growth = e * e, e * gain, power * inverse
            spare = 1 - squares
            loss += power * float(logs.sum()) + 0.5 * float(squares.sum())
            error += 1e-15 * float(np.abs(pull) @ np.abs(mean))
            gradient[:p] += rows @ (growth * spare - pull)
            cross = 2 * (pull + growth * squares)  # in the mean and t
            curvature = gain * gain + growth * (cross + 2 * pull - spare * inverse)
            hessian[:p, :p] += products(rows * curvature, rows)
            # ∂t by the log scale, then by P.
            others = [np.ones(len(e))] * self._frees[0] + [logs - self._log_height] * len(self.nuisance)
            if others:
                slopes = np.array(others)
                gradient[p:] += slopes @ spare
                hessian[p:, p:] += (slopes * (2 * squares)) @ slopes.T
                hessian[p:, :p] += (slopes * cross) @ rows.T
            if self.nuisance:
                hessian[-1, :p] += rows @ (spare * inverse)
        hessian[:p, p:] = hessian[p:, :p].T
        return self._checked(loss, at, gradient, hessian, error)


def _reweighted(design: Design, theta: Array, weights: Array) -> Array:
    """Return θ after a few Levenberg–Marquardt steps on residuals multiplied by these weights."""

    def linearise(thetas: Array) -> tuple[Array, Array, Array]:
        system = design.linearised(thetas[0])[None] * weights
        return system[:, -1], system[:, :-1], np.zeros(1)

    found = levenberg_marquardt(linearise, theta[None], 1 if design.curve.linear else 5, 1e-3, 1e-30)
    return np.asarray(found.thetas[0])
