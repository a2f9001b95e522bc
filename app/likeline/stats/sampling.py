"""Repeated sampling: many samples from a known truth or from the data itself, each fitted afresh."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.candidate import Candidate
from likeline.stats.fit import fit as fit_sample
from likeline.stats.lazy import cached_property
from likeline.stats.model import Model
from likeline.stats.noises.base import Discrete, Noise
from likeline.stats.outcome import Checkpoint, Reason, carry_on
from likeline.stats.result import Fit
from likeline.stats.sample import Array, Predictors, Sample
from likeline.stats.sampling_fits import BoundCurve, Drawn, Results, fit_each, fit_together

__all__ = ["Bootstrap", "Experiment", "Results", "Source"]

# Samples are drawn in blocks of about this many points, each block from a stream of its own,
# so that a sample does not depend on which others are asked for.
_BLOCK_POINTS = 32_000
_PILOTS = 20


class Source(ABC):
    """Endless numbered samples, settled by a seed. Check `problem` before using anything else."""

    seed: int

    @property
    @abstractmethod
    def n(self) -> int: ...

    @property
    @abstractmethod
    def target(self) -> Candidate:
        """The curve that the fits estimate. Every θ is in its form."""

    @property
    @abstractmethod
    def _pilot(self) -> Fit | Reason:
        """One ordinary fit, bound to the target's form, for the others to continue from."""

    @abstractmethod
    def _draw(self, rng: np.random.Generator, count: int) -> Drawn: ...

    @property
    def problem(self) -> Reason | None:
        if self.seed < 0:
            return Reason("The seed must be a whole number that is not negative.")
        return self._pilot if isinstance(self._pilot, Reason) else None

    @property
    def _block_size(self) -> int:
        return max(_BLOCK_POINTS // self.n, 1)

    def _block(self, number: int) -> Drawn:
        return self._draw(np.random.Generator(np.random.SFC64([self.seed, number])), self._block_size)

    def sample(self, index: int) -> Sample:
        number, place = divmod(index, self._block_size)
        return self._block(number).sample(place)

    def batches(
        self, stop: int, *, start: int = 0, size: int | None = None, checkpoint: Checkpoint = carry_on
    ) -> Iterator[Results]:
        """The results of samples start … stop − 1, in order, at most `size` at a time."""
        pilot, block_size = self._pilot, self._block_size
        if isinstance(pilot, Reason):
            raise ValueError(pilot.text)
        classical = pilot.model.noise.quadratic and not pilot.penalised and pilot.std_errors is not None
        together = classical and pilot.form.linear
        size = size or (block_size if together else 32)
        while start < stop:
            number, place = divmod(start, block_size)
            block, end = self._block(number), min(block_size, place + stop - start)
            for first in range(place, end, size):
                checkpoint()
                drawn = block.part(slice(first, min(first + size, end)))
                with np.errstate(all="ignore"):
                    found = fit_together(drawn, pilot) if together else fit_each(drawn, pilot, checkpoint)
                yield found
            start += end - place

    def run(self, count: int, checkpoint: Checkpoint = carry_on) -> Results:
        """The first `count` samples' results at once."""
        none = Results.blank(0, len(self.target.theta))
        return Results.joined([none, *self.batches(count, checkpoint=checkpoint)])


@dataclass(frozen=True, eq=False)
class Experiment(Source):
    """The model's noise around a true curve of the model's own kind, at fixed x."""

    truth: Candidate
    model: Model
    scale: float | None  # None for a noise that has no scale
    x: Predictors
    seed: int
    spread: Array | None = None
    knob: float | None = None  # the true value of a knob that the model estimates, such as ν

    @property
    def n(self) -> int:
        return len(self.x[0])

    @property
    def target(self) -> Candidate:
        return self.truth

    @property
    def noise(self) -> Noise:
        noise = self.model.noise
        return noise.with_knob(self.knob) if noise.estimates_knob else noise

    @cached_property
    def mean(self) -> Array:
        return self.truth(self.x)

    def _draw(self, rng: np.random.Generator, count: int) -> Drawn:
        scale = (self.scale or 1.0) * (1.0 if self.spread is None else self.spread)
        if self.noise.quadratic:
            # Drawing is most of a Gaussian experiment's cost, and this way takes a third less.
            y = rng.standard_normal((count, self.n))
            y *= scale
            y += self.mean
        else:
            y = self.noise.draw(rng, np.broadcast_to(self.mean, (count, self.n)), scale)
        return Drawn(tuple(x[None] for x in self.x), y, None if self.spread is None else self.spread[None])

    @cached_property
    def _pilot(self) -> Fit | Reason:
        noise = self.noise
        if not self.n:
            return Reason("A sample needs at least one point.")
        if noise.has_scale and not 0 < (self.scale or 0.0) < math.inf:
            return Reason("The true noise scale must be a positive number.")
        if not np.isfinite(self.mean).all():
            return Reason("The true curve is undefined at some values of x.")
        if isinstance(noise, Discrete) and (noise.variance(self.mean) < 0).any():
            return Reason(f"The true curve leaves the range that {noise.family.capitalize()} noise allows.")
        model = replace(self.model, curve=BoundCurve(self.truth))
        for index in range(_PILOTS):
            found = fit_sample(self.sample(index), model)
            if isinstance(found, Fit):
                break
        return found


@dataclass(frozen=True, eq=False)
class Bootstrap(Source):
    """A fit's own rows, drawn with replacement."""

    fit: Fit
    seed: int

    @property
    def n(self) -> int:
        return self.fit.n

    @property
    def target(self) -> Candidate:
        return self.fit.best

    def _draw(self, rng: np.random.Generator, count: int) -> Drawn:
        sample, rows = self.fit.sample, rng.integers(self.n, size=(count, self.n))
        spread = None if sample.spread is None else sample.spread[rows]
        return Drawn(tuple(x[rows] for x in sample.x), sample.y[rows], spread)

    @cached_property
    def _pilot(self) -> Fit | Reason:
        if self.fit.residual_df < 1:
            return Reason("The bootstrap needs more points than the curve has parameters.")
        return replace(self.fit, model=replace(self.fit.model, curve=BoundCurve(self.fit.best)))
