"""Repeated sampling: many samples from a known truth or from the data itself, each fitted afresh."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Predictors
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.curves.grouped import BoundGroups
from likeline.stats.fitting.fit import fit as fit_sample
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.anova import is_line
from likeline.stats.inference.critical import LEVEL
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import RHO, SIGMA_POWER, Model
from likeline.stats.model.problem import Problem
from likeline.stats.model.registry import problem_type
from likeline.stats.model.solution import Solution
from likeline.stats.noise.base import Noise
from likeline.stats.noise.families import Discrete
from likeline.stats.simulation.fits import Results, batch_model, fit_each, fit_together, pick

__all__ = ["Bootstrap", "Experiment", "Results", "SampleSource", "Shuffle"]

# Samples are drawn in blocks of about this many points, each block from a stream of its own,
# so that a sample does not depend on which others are asked for.
_BLOCK_POINTS = 32_000
_PILOTS = 20


class SampleSource(ABC):
    """Endless numbered samples, settled by a seed. Check `problem` before using anything else."""

    seed: int
    level: float  # of the intervals

    @property
    @abstractmethod
    def n(self) -> int: ...

    @property
    @abstractmethod
    def target(self) -> FittedCurve:
        """The curve that the fits estimate. Every θ is in its form."""

    @property
    @abstractmethod
    def _pilot(self) -> Fit | Failure:
        """One ordinary fit, bound to the target's form, for the others to continue from."""

    @abstractmethod
    def _draw(self, rng: np.random.Generator, count: int) -> Dataset: ...

    @property
    def problem(self) -> Failure | None:
        if self.seed < 0:
            return Failure("The seed must be a whole number that is not negative.")
        return self._pilot if isinstance(self._pilot, Failure) else None

    @property
    def _block_size(self) -> int:
        return max(_BLOCK_POINTS // self.n, 1)

    def _block(self, number: int) -> Dataset:
        return self._draw(np.random.Generator(np.random.SFC64([self.seed, number])), self._block_size)

    def sample(self, index: int) -> Dataset:
        number, place = divmod(index, self._block_size)
        return pick(self._block(number), place)

    def batches(
        self, stop: int, *, start: int = 0, size: int | None = None, cancel: CancelCheck = never_cancel
    ) -> Iterator[Results]:
        """The results of samples start … stop − 1, in order, at most `size` at a time."""
        pilot, block_size = self._pilot, self._block_size
        if isinstance(pilot, Failure):
            raise ValueError(pilot.text)
        classical = (
            pilot.model.noise.quadratic
            and pilot.is_least_squares
            and not pilot.penalised
            and pilot.std_errors is not None
        )
        together = classical and pilot.curve.linear and not pilot.model.bounds
        size = size or (block_size if together else 32)
        while start < stop:
            number, place = divmod(start, block_size)
            block, end = self._block(number), min(block_size, place + stop - start)
            for first in range(place, end, size):
                cancel()
                drawn = pick(block, slice(first, min(first + size, end)))
                with np.errstate(all="ignore"):
                    found = (
                        fit_together(drawn, pilot, self.level)
                        if together
                        else fit_each(drawn, pilot, self.level, cancel)
                    )
                yield found
            start += end - place

    def run(self, count: int, cancel: CancelCheck = never_cancel) -> Results:
        """The first `count` samples' results at once."""
        none = Results.blank(0, len(self.target.theta))
        return Results.joined([none, *self.batches(count, cancel=cancel)])


@dataclass(frozen=True, eq=False)
class Experiment(SampleSource):
    """The model's noise around a true curve of the model's own kind, at fixed x."""

    truth: FittedCurve
    model: Model
    scale: float | None  # None for a noise that has no scale
    x: Predictors
    seed: int
    y_error: Array | None = None
    shape: float | None = None  # the true value of a shape that the model estimates, such as ν
    nuisance: tuple[float, ...] = ()  # the true values of the Problem's own parameters
    extra: Mapping[str, Array] = field(default_factory=dict)  # further columns, as in a Dataset
    level: float = LEVEL
    ignoring: bool = False  # samples are fitted with exact x, no nuisance, and any limiting noise

    @property
    def n(self) -> int:
        return len(self.x[0])

    @property
    def target(self) -> FittedCurve:
        return self.truth

    @property
    def noise(self) -> Noise:
        noise = self.model.noise
        if noise.estimates_shape and self.shape is None and noise.discrete and noise.limiting:
            return noise.limiting
        return noise.with_shape(self.shape) if noise.estimates_shape else noise

    @property
    def true_solution(self) -> Solution:
        return Solution(self.truth.theta, self.scale or 1.0, self.noise, self.nuisance)

    @property
    def fitted_model(self) -> Model:
        model = self.model
        if not self.ignoring:
            return model
        scale = None if model.nuisance_named(SIGMA_POWER) else model.scale  # which is then no one σ
        return replace(model, noise=model.noise.limiting or model.noise, scale=scale, nuisance=())

    @cached_property
    def mean(self) -> Array:
        return self.truth(self.x)

    @cached_property
    def likelihood(self) -> Problem:
        curve = self.truth.curve
        groups = curve.layout.labels if isinstance(curve, BoundGroups) else ()
        data = Dataset(self.x, self.mean, self.y_error, extra=self.extra, groups=groups)
        return problem_type(data, self.model)(Design(data, self.truth.curve, self.truth.link), self.model)

    def _draw(self, rng: np.random.Generator, count: int) -> Dataset:
        drawn = self.likelihood.draw(rng, self.true_solution, count)
        return replace(drawn, extra={}) if self.ignoring else drawn

    @cached_property
    def _pilot(self) -> Fit | Failure:
        noise = self.noise
        if not self.n:
            return Failure("A sample needs at least one point.")
        if noise.has_scale and not 0 < (self.scale or 0.0) < math.inf:
            return Failure("The true noise scale must be a positive number.")
        if not np.isfinite(self.mean).all():
            return Failure("The true curve is undefined at some values of x.")
        if isinstance(noise, Discrete) and (noise.variance(self.mean) < 0).any():
            return Failure(f"The true curve leaves the range that {noise.name} noise allows.")
        if refusal := self.likelihood.refusal(self.likelihood.design.data, self.model):
            return refusal
        model = batch_model(self.fitted_model, self.truth)
        for index in range(_PILOTS):
            found = fit_sample(self.sample(index), model)
            if isinstance(found, Fit):
                break
        return found


@dataclass(frozen=True, eq=False)
class Resampling(SampleSource):
    """Samples that are made of a fit's own rows."""

    fit: Fit
    seed: int
    level: float = LEVEL

    @property
    def n(self) -> int:
        return self.fit.n

    @property
    def target(self) -> FittedCurve:
        return self.fit.best

    @cached_property
    def _pilot(self) -> Fit | Failure:
        if self.fit.residual_df < 1:
            return Failure("Resampling needs more points than the curve has parameters.")
        return replace(self.fit, model=batch_model(self.fit.model, self.fit.best))


class Bootstrap(Resampling):
    """A fit's own rows, drawn with replacement."""

    @property
    def problem(self) -> Failure | None:
        if self.fit.model.nuisance_named(RHO):
            return Failure("Picking rows at random would part neighbours that share noise. Use a true curve.")
        return super().problem

    def _draw(self, rng: np.random.Generator, count: int) -> Dataset:
        return replace(self.fit.data, lines=None).take(rng.integers(self.n, size=(count, self.n)))


class Shuffle(Resampling):
    """A line's own y values, each with its error bar or trials, paired at random with its x values."""

    @property
    def problem(self) -> Failure | None:
        if not is_line(self.fit):
            return Failure("The shuffle test is of a slope, so it needs one line with nothing held.")
        if not self.fit.problem.independent:
            return Failure("Shuffling needs independent points, exact x, and a σ that does not grow.")
        return super().problem

    def _draw(self, rng: np.random.Generator, count: int) -> Dataset:
        data, shape = replace(self.fit.data, lines=None), (count, self.n)
        x = rng.permuted(np.broadcast_to(data.x[0], shape), axis=1)
        return replace(data.map(lambda column: np.broadcast_to(column, shape)), x=(x,))
