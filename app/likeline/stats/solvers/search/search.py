"""A formula's least-squares optima, found with or without starting values."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck
from likeline.stats.expression.autodiff import Tape
from likeline.stats.expression.tree import Node, parameter
from likeline.stats.numerics.levenberg_marquardt import MarquardtResult, levenberg_marquardt, unit_weights
from likeline.stats.numerics.linalg import EPSILON
from likeline.stats.solvers.search.seeds import Seeds, fastest_turn
from likeline.stats.solvers.search.variable_projection import WAVES, Projection, Separation

# The search runs on this many points, then briefly on more, to catch features that the few missed.
_FEW, _MORE = 320, 4000
_POOL = 8
_MOST_ROUNDS = 40
# In elementary array operations, so that the limit is the same on every machine.
_BUDGET = 6e8
_SAME = 1e-6
# Terms this much larger than y cancel each other: the parameters are running off to infinity.
_RUNAWAY = 1e7


def least_squares_optima(
    tree: Node, names: Sequence[str], data: Dataset, given: Mapping[str, float], cancel: CancelCheck
) -> list[Array]:
    """Distinct optima, best first; widths, periods and amplitudes are positive unless given otherwise."""
    if len(data) < len(names):
        return []
    with np.errstate(all="ignore"):
        separation = Separation(tree, names)
        if not separation.nonlinear:
            thetas = Projection(separation, data).thetas(np.empty((1, 0)))
            return [theta for theta in separation.as_typed(thetas) if np.isfinite(theta).all()]
        return _Search(separation, data, given, cancel).optima()


def beats(sse: float, other: float, rounding: float) -> bool:
    return bool(np.sqrt(sse) * (1 + _SAME) + 8 * rounding < np.sqrt(other))


def _is_delay(argument: Node, name: str) -> bool:
    """Whether a wave's argument has the form w·(x − name)."""
    sums = [factor for factor, power in argument.factors() if factor.has_x and power == 1]
    only_x = sum(factor.has_x for factor, _ in argument.factors()) == 1
    return only_x and any(term == parameter(name) for factor in sums for term, _ in factor.terms())


def _subsample(data: Dataset, size: int, rng: np.random.Generator) -> Dataset:
    """Random rows, which alias no period, and the ends, which bound the domain."""
    if len(data) <= 1.25 * size:
        return data
    ends = [end(column) for column in data.x for end in (np.argmin, np.argmax)]
    rows = np.union1d(rng.choice(len(data), size, replace=False), ends)
    return data.take(rows)


class _Search:
    """Keeps a pool of the best descents so far, and redraws parts of them until none improves."""

    def __init__(
        self, separation: Separation, data: Dataset, given: Mapping[str, float], cancel: CancelCheck
    ) -> None:
        self._separation = separation
        self._data = data
        self._checkpoint = cancel
        self._rng = np.random.default_rng(0)
        names = separation.nonlinear_names
        self._given = np.array([given.get(name, np.nan) for name in names])
        self._open = np.isnan(self._given)
        self._work = 0.0
        nodes = list(dict.fromkeys(separation.tree.walk()))
        self._kinked = any(node.op == "abs" for node in nodes)
        waves = [node.args[0] for node in nodes if node.op in WAVES and node.has_x and node.parameters]
        self._fastest = max(map(fastest_turn, data.x)) if waves else 100.0
        waves = [wave for wave in waves if given.keys().isdisjoint(wave.parameters)]
        self._waves = [Tape(wave, names) for wave in waves]
        self._delays = [
            (tape, names.index(name))
            for tape, wave in zip(self._waves, waves, strict=True)
            for name in wave.parameters
            if separation.tree.parameters[name] == 1 and _is_delay(wave, name)
        ]
        # Parameters that belong together, such as one peak's centre and width.
        parts = [node for node in nodes if node.op not in ("+", "-", "neg")]
        groups = (
            np.unique([[name in node.parameters for name in names] for node in parts], axis=0) & self._open
        )
        self._groups = groups[groups.any(axis=1)]

    def optima(self) -> list[Array]:
        pool = self._given[None]
        if self._open.any():
            problem = Projection(self._separation, _subsample(self._data, _FEW, self._rng))
            found = self._explore(problem, pool[:0], 28, max_evaluations=min(3 * int(self._open.sum()), 14))
            if problem.data is not self._data:
                problem = Projection(self._separation, _subsample(self._data, _MORE, self._rng))
                found = self._explore(problem, found.thetas, 6, max_evaluations=2)
            leaders = self._rewound(problem, found.thetas[:4])
            found = levenberg_marquardt(problem.linearise, leaders, 300, 1e-7, cancel=self._checkpoint)
            if not self._open.all() and found.converged.any():
                # The optimum that suits the given values best is wanted, even if another is deeper.
                found = found.select([int(found.converged.argmax())])
            pool = self._best(problem, found).thetas
        problem = Projection(self._separation, self._data)
        if len(self._data) > _MORE:
            pool = pool[np.argsort(problem.sse(pool))[:1]]
        return self._finish(problem, self._positive(problem, pool))

    def _descend(self, problem: Projection, starts: Array) -> MarquardtResult:
        """Roughly, and with the given parameters held where they were put."""

        def linearise(z: Array) -> tuple[Array, Array, Array]:
            # The constant stands for the interpreter's own time in each step.
            self._work += 4 * (z.shape[0] * len(problem.data) + 2000) * (len(self._separation.tape) + 10)
            residuals, jacobian, rounding = problem.linearise(z)
            jacobian[:, ~self._open] = 0.0
            return residuals, jacobian, rounding

        return levenberg_marquardt(linearise, starts, 20, 1e-4, cancel=self._checkpoint)

    def _best(self, problem: Projection, found: MarquardtResult) -> MarquardtResult:
        """The few best that differ, without waves too fast for the sampling to show."""
        usable = np.isfinite(found.sse)
        for wave in self._waves:
            usable &= np.ptp(wave.values(found.thetas, problem.data.x), axis=1) <= self._fastest
        rows: list[int] = []
        for row in sorted(np.flatnonzero(usable), key=lambda row: found.sse[row]):
            # Descents that are still sliding down one valley would otherwise fill the pool.
            margin = 1.0 if found.converged[row] else 1.02
            if not rows or beats(margin * found.sse[rows[-1]], found.sse[row], 0.0):
                rows.append(int(row))
        return found.select(rows[:_POOL])

    def _explore(
        self, problem: Projection, pool: Array, descents: int, max_evaluations: int
    ) -> MarquardtResult:
        best = self._best(problem, self._descend(problem, pool))
        idle = 0
        for _ in range(_MOST_ROUNDS):
            self._checkpoint()
            seeds = self._seeds(problem, best.thetas, 14 * descents)
            sse = problem.sse(seeds)
            ranked = np.argsort(sse)[: np.isfinite(sse).sum()]
            # How good a seed looks is only a rough guide to where it ends.
            leading = descents // 2
            chosen = [*ranked[:leading], *self._rng.permutation(ranked[leading:])[: descents - leading]]
            starts = np.vstack([self._rewound(problem, best.thetas), seeds[chosen]])
            before, best = best, self._best(problem, self._descend(problem, starts))
            improved = len(best.sse) and best.sse[0] < 0.999 * before.sse.min(initial=np.inf)
            idle = 0 if improved else idle + 1
            exact = len(best.sse) and best.sse[0] <= (100 * EPSILON) ** 2
            settled = len(best.sse) and best.converged[0]
            if exact or idle >= max_evaluations * (1 if settled else 2) or self._work > _BUDGET:
                break
        return best

    def _seeds(self, problem: Projection, parents: Array, count: int) -> Array:
        """Some wholly new, seeded from y itself; others a parent with one part redrawn from its residuals."""
        data = problem.data
        weights = unit_weights(data)
        fresh = count if not len(parents) else count // 3
        level = np.median(data.y)
        batches = [(np.tile(self._given, (fresh, 1)), (data.y - level) * weights)]
        if len(parents):
            kept = parents[(len(parents) * self._rng.random(count - fresh) ** 3).astype(int)]
            kept[self._rng.choice(self._groups, len(kept))] = np.nan
            batches.append((kept, problem.residuals(parents[:1])[0]))
        return np.vstack([Seeds(problem, *batch, self._fastest, self._rng).draw() for batch in batches])

    def _rewound(self, problem: Projection, pool: Array) -> Array:
        """Brings each wave's delay, which can slip by whole periods, back to where the data starts."""
        pool = pool.copy()
        first = tuple(x.min(keepdims=True) for x in problem.data.x)
        for wave, column in self._delays:
            angle, slope = wave.linearise(pool, first, [column])
            pool[:, column] -= np.nan_to_num(math.tau * np.rint(angle[:, 0] / math.tau) / slope[:, 0, 0])
        return pool

    def _positive(self, problem: Projection, pool: Array) -> Array:
        """Turns each negative parameter positive where that leaves the curve as it was."""
        pool = pool.copy()
        sse = problem.sse(pool)
        for column in np.flatnonzero(~(self._given < 0) & (pool < 0).any(axis=0)):
            turned = pool.copy()
            turned[:, column] = np.abs(pool[:, column])
            same = problem.sse(turned) <= sse * (1 + _SAME) + 1e-24
            pool[same] = turned[same]
        return pool

    def _finish(self, problem: Projection, pool: Array) -> list[Array]:
        iterations = 500 if len(self._data) <= _MORE else 40
        found = levenberg_marquardt(problem.linearise, pool, iterations, cancel=self._checkpoint)
        found = self._best(problem, found)
        converged = found.converged | (found.stalled & self._kinked)
        converged &= problem.cancellation(found.thetas) < _RUNAWAY
        # A curve that keeps improving as it runs away discredits every optimum that is clearly worse.
        spare = max(len(self._data) - len(self._separation.linear) - pool.shape[1], 1)
        if not converged.any() or (
            not converged[0] and found.sse[converged][0] > found.sse[0] * (1 + 4 / spare)
        ):
            return []
        return list(self._separation.as_typed(problem.thetas(found.thetas[converged])))
