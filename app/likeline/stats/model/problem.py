"""The one home of ℓ: what solvers, profiles, maps, diagnostics and sampling may ask of a likelihood."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.curves.constrained import ConstrainedCurve
from likeline.stats.model.design import Design
from likeline.stats.model.model import Model
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import Noise, Values
from likeline.stats.noise.families import LocationScale
from likeline.stats.numerics.linalg import EPSILON, central_differences, typical_size
from likeline.stats.numerics.newton import Derivatives, Objective


class Nuisance(NamedTuple):
    """A fitted parameter that is not the curve's, in units in which a step of 1 is a large one."""

    name: str
    start: float = 0.0
    lower: float = -math.inf
    upper: float = math.inf
    information: float = 1.0  # roughly, for each point; it only shapes damped steps


class PointTerms(NamedTuple):
    """Each is of shape (n,) or (k, n), or broadcasts to it."""

    mean: Array  # where the point's density is centred
    unit: Values  # what standardises y − mean
    loss: Array
    log_density: Array
    nearest: Array | None = None  # the x at which `mean` is the curve, where that is not the point's own


class ProblemWords(NamedTuple):
    """What the window and reports say of a likelihood. {curve} stands for “line” or “curve”."""

    title: str  # to stand inside a sentence
    assumption: str
    headline: tuple[str, str]  # what is on screen, and why
    # Where least squares meets it: that route's name, what it adds up, and where the errors come from.
    route: str = ""
    squares: str = ""
    error_method: str = ""


@dataclass(frozen=True, eq=False)
class Problem(Objective):
    """A likelihood. A subclass gives `accepts`, `terms`, `draw` and any `nuisance`; the rest follows.

    For speed it may replace `derivatives` and `profile_scale`, which by default take differences of `terms`.
    Newton's method sees −ℓ over z: θ, then any free log scale, any free log shape, and the nuisance values.
    """

    design: Design
    model: Model
    rounding: float = 1e-300  # of a residual
    cancel: CancelCheck = never_cancel

    # Each term of ℓ depends on one point's η alone, which the simplex and the constant-time drag need.
    independent: ClassVar[bool] = False
    # ℓ falls as the squares of the `whitened` residuals grow, so least squares on those meets it.
    generalised_squares: ClassVar[bool] = False
    words: ClassVar[ProblemWords | None] = None  # for one that drops an assumption of least squares

    @classmethod
    @abstractmethod
    def accepts(cls, data: Dataset, model: Model) -> bool:
        """Say whether this is the likelihood that the data and the model call for."""

    @classmethod
    def refusal(cls, data: Dataset, model: Model) -> Failure | None:
        """Return why this likelihood is not defined for data and a model that it accepts, if it is not."""
        return None

    @classmethod
    def is_least_squares(cls, model: Model) -> bool:
        """Say whether weighted least squares finds the maximum, so that its closed forms apply."""
        return cls.independent and model.noise.quadratic

    @abstractmethod
    def terms(self, theta: Array, scale: Values, at: Solution) -> PointTerms:
        """Return each point's term of ℓ, with the shape and nuisance values of `at`.

        θ is (p,) with one scale, or (k, p) with scales (k, 1). The log densities add up to ℓ.
        """

    @abstractmethod
    def draw(self, rng: "np.random.Generator", truth: Solution, count: int) -> Dataset:
        """Return `count` random data sets: each column is (count, n), or (1, n) if they all share it."""

    @property
    def nuisance(self) -> tuple[Nuisance, ...]:
        """The parameters that this likelihood fits besides θ, the scale and the noise's shape."""
        return ()

    @property
    def location_scale(self) -> LocationScale | None:
        """The noise, if ℓ depends on θ only through the residuals."""
        return self.model.noise if self.independent and isinstance(self.model.noise, LocationScale) else None

    def terms_at(self, rows: Indices | slice, own: Design, scale: float, at: Solution) -> PointTerms:
        """Return `terms` of `own`, points that stand for these rows, at a cost that is free of the others."""
        return self.on(own).terms(at.theta, scale, at)

    def reported(self, at: Solution) -> dict[str, float]:
        """Return this likelihood's own numbers, given or fitted, by their names in reports."""
        return {}

    def notes(self, at: Solution) -> list[str]:
        """Return a sentence for each nuisance value that ended at a limit."""
        return []

    def explain(self, found: Solution) -> Failure | None:
        """Return why there is no maximum, if where a solver ended shows that there is none."""
        return None

    def spread(self, mean: Array, at: Solution) -> Values:
        """Return what multiplies the scale of a new reading, where the curve has this height."""
        return 1.0

    def allowance(self, at: Solution) -> tuple[float, float] | None:
        """Return the degrees of freedom and the stretch of t that allow for uncertain nuisance values.

        None means that the usual ones serve.
        """
        return None

    def shortcut(self, theta: Array) -> tuple[Solution, list[Array]] | None:
        """Return the maximum near θ and its `whitened` blocks, if a way quicker than Newton's finds it."""
        return None

    def starts(self, guesses: list[Array]) -> list[Array]:
        """Return the values of θ to start from under Gaussian noise, given those of least squares."""
        return guesses

    def thinned(self, count: int) -> Design:
        """Return at most `count` rows whose likelihood is like that of all of them."""
        return self.design.thinned(count)

    def whitened(self, at: Solution) -> Iterator[Array]:
        """Yield `Design.linearised`, in blocks (p + 1, m), with independent residuals of the same scale."""
        for block in self.design.blocks(self.cancel):
            unit = np.asarray(self.on(block).terms(at.theta, 1.0, at).unit)
            yield block.linearised(at.theta) / block.data.per_y_error(unit)

    def whitened_near(self, at: Solution, index: int, point: Dataset) -> tuple[Array, Array]:
        """Return the columns of `whitened` that change when one row becomes `point`: before and after."""
        before = self.design.take(slice(index, index + 1))
        return next(self.on(before).whitened(at)), next(self.on(replace(before, data=point)).whitened(at))

    def on(self, design: Design) -> Self:
        """Return the same likelihood for other rows or another curve."""
        return self if design is self.design else type(self)(design, self.model, self.rounding, self.cancel)

    def holding(self, noise: Noise, scale: float | None) -> Self:
        """Return the likelihood under this noise, and with the scale held unless it is None."""
        return replace(self, model=replace(self.model, noise=noise, scale=scale))

    def for_profiles(self, at: Solution) -> tuple[Self, Solution]:
        """Return the likelihood that profiles follow, and `at` for it. One with an `allowance` holds that."""
        return self, at

    def constrained(self, theta: Array, directions: Array) -> Self:
        """Return the likelihood of v, of shape (q,), at θ + directions · v. Profiles maximise this."""
        design = self.design
        return self.on(
            Design(design.data, ConstrainedCurve(design.curve, theta, directions, {}), design.link)
        )

    def log_likelihood(self, theta: Array, scale: Values, at: Solution) -> Array:
        """Return ℓ: shape () for θ of shape (p,), or (k,) for (k, p) and scales (k, 1)."""
        self.cancel()
        return np.asarray(self.terms(theta, scale, at).log_density.sum(axis=-1))

    def log_normaliser(self, noise: Noise) -> float:
        """Return the mean of the noise's log normaliser over the points."""
        total = 0.0
        for block in self.design.blocks(self.cancel):
            if not np.ndim(part := noise.given(block.data).log_normaliser(block.data.y)):
                return float(part)
            total += float(np.sum(part))
        return total / len(self.design)

    def saturated(self, at: Solution) -> float:
        """Return ℓ at a scale of 1 and no loss, less the Σ log y_error that all solutions share."""
        return len(self.design) * self.log_normaliser(at.noise)

    def _loss(self, log_likelihood: Array, scale: Values, noise: Noise) -> Array:
        """Return the loss in ℓ = Σ log normaliser − Σ log y_error − n · log(scale) − loss."""
        y_error = self.design.data.y_error
        log_y_error = 0.0 if y_error is None else float(np.log(y_error).sum())
        return np.asarray(
            len(self.design) * (self.log_normaliser(noise) - np.log(scale)) - log_y_error - log_likelihood
        )

    def attained(self, found: Solution) -> float:
        """Return the ℓ of a solution, less the Σ log y_error that all solutions share."""
        return self.saturated(found) - len(self.design) * math.log(found.scale) - found.loss

    def start(self, theta: Array) -> Solution:
        """Return θ with a scale that suits it, and the starting nuisance values."""
        start = Solution(
            theta, self.model.scale or 1.0, self.model.noise, tuple(v.start for v in self.nuisance)
        )
        if not self.model.estimates_scale:
            return start
        few = self.design.thinned(2000)
        if noise := self.location_scale:
            residuals = few.residuals(theta)
            scale = noise.best_scales(residuals, typical_size(residuals), self.rounding, 3)
            return Solution(theta, float(scale), noise)
        terms = self.on(few).terms(theta, 1.0, start)
        return replace(start, scale=typical_size((few.data.y - terms.mean) / terms.unit))

    def profile_scale(self, thetas: Array, at: Solution, rounds: int = 60) -> tuple[Array, Array, Array]:
        """Return the weighted SSE, the loss and the scale, each (k,), for θ (k, p) and the rest as in `at`.

        A free scale is the likeliest for each θ, by at most `rounds` Newton steps in its logarithm.
        """
        design, scales = self.design, np.full(len(thetas), at.scale)

        def value(move: Array) -> Array:
            return -self.log_likelihood(thetas, (scales * np.exp(move))[:, None], at)

        for _ in range(rounds * self.model.estimates_scale):
            _, (first,), ((second,),) = central_differences(value, np.array([1e-4]))
            # Exact where −ℓ is n · log(scale) + SSE / (2 · scale²).
            step = np.where(second > 0, -0.5 * np.log(np.fmax(1 + 2 * first / second, 1e-4)), -np.sign(first))
            scales *= np.exp(step.clip(-3, 3))
            if not (np.abs(step) > 1e-7).any():
                break
        residuals = design.residuals(thetas)
        loss = self._loss(-value(np.zeros(1)), scales, at.noise)
        return np.vecdot(residuals, residuals), loss, scales

    @cached_property
    def free(self) -> tuple[Nuisance, ...]:
        """What follows θ in z."""
        free, shape = [], self.model.noise.shape
        if self.model.estimates_scale:
            free.append(
                Nuisance(
                    "log scale", 0, math.log(self.rounding if self.location_scale else 1e-150), math.inf, 2
                )
            )
        if shape and shape.value is None and shape.limits:
            free.append(Nuisance("log shape", 0, math.log(shape.limits[0]), math.log(shape.limits[1]), 0.05))
        return (*free, *self.nuisance)

    @cached_property
    def _frees(self) -> tuple[bool, bool]:
        return self.model.estimates_scale, self.model.noise.estimates_shape

    def pack(self, at: Solution) -> Array:
        """Return z. A start under the limiting noise has its shape at the upper limit."""
        if not self.free:
            return at.theta
        values = [max(math.log(at.scale or 1e-300), self.free[0].lower)] * self._frees[0]
        if self._frees[1]:
            shape = at.noise.shape
            values.append(math.log(shape.value or shape.usual) if shape else self.free[len(values)].upper)
        return np.append(at.theta, [*values, *at.nuisance])

    def unpack(self, z: Array) -> Solution:
        """Return the parameters that z stands for."""
        size, noise = len(z) - len(self.free), self.model.noise
        rest = z[size:].tolist()
        scale = math.exp(rest.pop(0)) if self._frees[0] else self.model.scale or 1.0
        if self._frees[1] and (shape := noise.shape) and shape.limits:
            noise = noise.with_shape(min(math.exp(rest.pop(0)), shape.limits[1]))
        return Solution(z[:size], scale, noise, tuple(rest))

    def offset(self, at: Solution) -> float:
        """Return what the value in `derivatives` adds to the loss: the rest of −ℓ that can change."""
        stretch = math.log(at.scale) if self._frees[0] else 0.0
        return len(self.design) * (stretch - self.log_normaliser(at.noise) if self._frees[1] else stretch)

    def derivatives(self, z: Array) -> Derivatives:
        """Return −ℓ less a constant, with its gradient and Hessian in z, by central differences."""

        def negated(move: Array) -> Array:
            at = self.unpack(z + move)
            return -self.log_likelihood(at.theta, at.scale, at)

        at, n = self.unpack(z), len(self.design)
        value, gradient, hessian = central_differences(negated, 1e-4 * np.sqrt(n / self.metric(z).diagonal()))
        loss = float(self._loss(-value, at.scale, at.noise))
        return self._checked(loss, at, gradient, hessian, 16 * EPSILON * abs(float(value)))

    def _checked(
        self, loss: float, at: Solution, gradient: Array, hessian: Array, error: float
    ) -> Derivatives:
        if not math.isfinite((value := loss + self.offset(at)) + gradient.sum()):
            return Derivatives(math.inf, gradient, hessian, 0.0)
        return Derivatives(
            value, gradient, hessian, 16 * EPSILON * (abs(loss) + abs(value) + len(self.design)) + error
        )

    def information(self, at: Solution) -> Array:
        """Return a positive definite approximation to the information about θ, (p, p): Gauss–Newton's."""
        return np.asarray(sum(rows[:-1] @ rows[:-1].T for rows in self.whitened(at)) / at.scale**2)

    def metric(self, z: Array) -> Array:
        size = len(z) - len(self.free)
        metric = np.diag([0.0] * size + [one.information * len(self.design) for one in self.free])
        metric[:size, :size] = self.information(self.unpack(z))
        return metric + np.diag(1e-10 * metric.diagonal())

    def project(self, z: Array, step: Array) -> Array:
        if not self.free:
            return z + step
        size = len(z) - len(self.free)
        # A logarithm is trusted to be quadratic for a factor of about 7 at most.
        end = z + step / max(float(np.abs(step[size:]).max()) / 2, 1.0)
        for index, one in enumerate(self.free, size):
            end[index] = min(max(end[index], one.lower), one.upper)
        return end

    def active(self, z: Array, gradient: Array) -> list[int]:
        free = enumerate(self.free, len(z) - len(self.free))
        return [i for i, one in free if (z[i] >= one.upper if gradient[i] < 0 else z[i] <= one.lower)]
