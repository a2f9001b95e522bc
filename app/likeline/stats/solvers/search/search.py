"""A formula's least-squares optima, found with or without starting values."""

import math
from collections.abc import Mapping

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.expression.autodiff import Tape
from likeline.stats.expression.tree import Node, parameter
from likeline.stats.model.design import Design
from likeline.stats.numerics.levenberg_marquardt import MarquardtResult, levenberg_marquardt, unit_weights
from likeline.stats.numerics.linalg import EPSILON
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.search.descent import descend_quickly, fewest_to_judge, is_beyond_doubt
from likeline.stats.solvers.search.neighbours import is_patternless
from likeline.stats.solvers.search.seeds import Seeds, fastest_turn
from likeline.stats.solvers.search.variable_projection import WAVES, ProjectedProblem, Separation, separated

# The search runs on this many points, then briefly on more, to catch features that the few missed.
_FEW, _MORE = 320, 4000
_POOL = 8
_MOST_ROUNDS = 40
# In elementary array operations, so that the limit is the same on every machine.
_BUDGET = 6e8
_SAME = 1e-6
# Terms this much larger than y cancel each other: the parameters are running off to infinity.
_RUNAWAY = 1e7
_MERGED = 4.0


def least_squares_optima(
    curve: BoundFormula,
    data: Dataset,
    given: Mapping[str, float],
    cancel: CancelCheck,
    *,
    glance: bool = True,
) -> list[Array]:
    """Return distinct optima, each (p,) and best first.

    Widths, periods and amplitudes are positive unless given otherwise. With `glance`, a short search comes
    first, and it stands if its best optimum is beyond doubt.
    """
    if len(data) < len(curve.names):
        return []
    with np.errstate(all="ignore"):
        separation = separated(curve)
        if not separation.nonlinear:
            thetas = ProjectedProblem(separation, data).thetas(np.empty((1, 0)))
            return [theta for theta in separation.as_typed(thetas) if np.isfinite(theta).all()]
        search = _Search(separation, Design(data, curve), given, cancel)
        optima = (search.glance() if glance else []) or search.optima()
        return optima or search.without_cancelling()


def beats(sse: float, other: float, rounding: float) -> bool:
    """Return whether one SSE is less than another by more than rounding."""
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
        self, separation: Separation, design: Design, given: Mapping[str, float], cancel: CancelCheck
    ) -> None:
        self._separation = separation
        self._design, self._data = design, design.data
        self._checkpoint = cancel
        self._rng = np.random.default_rng(0)
        names = separation.nonlinear_names
        self._given = np.array([given.get(name, np.nan) for name in names])
        self._open = np.isnan(self._given)
        self._work, self._operations = 0.0, sum(bool(node.args) for node in separation.nodes)
        self._most_cancellation = self._least_sse = math.inf
        nodes = separation.nodes
        self._kinked = any(node.op == "abs" for node in nodes)
        waves = [node.args[0] for node in nodes if node.op in WAVES and node.has_x and node.parameters]
        self._fastest = max(map(fastest_turn, design.data.x)) if waves else 100.0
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

    def glance(self) -> list[Array]:
        """Return the optima of a short search, if the first is beyond doubt; none leaves it to `optima`."""
        too_few = len(self._data) < fewest_to_judge(self._design)
        if too_few or self._kinked or self._open.any() != self._open.all():
            return []
        problem = ProjectedProblem(self._separation, _subsample(self._data, _FEW, self._rng))
        if not self._open.any():
            return self._settled(problem, self._given[None], judged=True)
        best, ends = self._descend(problem, self._given[None][:0], 0), []
        for _ in range(2 + len(self._open)):
            seeds, kept = self._seeds(problem, best.thetas, 100 + 30 * len(self._open)), best.thetas[:2]
            starts = np.vstack([kept, self._chosen(problem, seeds, 6, 4)])
            before, found = best, self._descend(problem, starts, 7, 1e-2)
            best = self._best(problem, found)
            ends.append(found.sse[len(kept) :])
            if not len(best.sse):
                continue
            # An optimum is taken once it has been reached twice, or has outlasted a round.
            repeated = (found.sse < 1.002 * best.sse[0]).sum() > 1
            if repeated or best.sse[0] > 0.998 * before.sse.min(initial=np.inf):
                leader = best.thetas[:1]
                if is_patternless(problem.data.x, problem.residuals(leader)[0]):
                    return self._settled(problem, leader, judged=True)
        # A curve that does not suit the data leaves a pattern even at its best, so the descents must agree.
        hits = [np.count_nonzero(sse < 1.002 * best.sse.min(initial=np.inf)) for sse in ends]
        agreed = len(best.sse) and problem.data is self._data and min(hits) >= 3 and np.mean(hits) >= 5
        if not (agreed and (first := self._settled(problem, best.thetas[:1], judged=False))):
            return []
        rivals = [z for z, sse in zip(best.thetas, best.sse, strict=True) if sse > 1.002 * best.sse[0]]
        optima = first + [one for z in rivals[:3] for one in self._settled(problem, z[None], judged=False)]
        sse = np.square(self._design.residuals(np.array(optima))).sum(axis=1)
        order = sse.argsort(kind="stable")
        return [
            optima[row]
            for rank, row in enumerate(order)
            if not rank or beats(sse[order[rank - 1]], sse[row], 0.0)
        ]

    def _settled(self, problem: ProjectedProblem, leader: Array, *, judged: bool) -> list[Array]:
        """Return the optimum of a quick descent from z (1, q), if any; if `judged`, one beyond doubt."""
        separation, design, moments = (
            self._separation,
            self._design,
            Moments.of(self._design, self._checkpoint),
        )
        leader = self._positive(problem, self._rewound(problem, leader))
        start = separation.as_typed(problem.thetas(leader))[0]
        sums = descend_quickly(design, start, moments.rounding(()), self._checkpoint)
        if sums is None or (judged and not is_beyond_doubt(design, sums, moments, separation.amplitudes)):
            return []
        # The last steps may have carried a width or an amplitude below zero.
        theta, z = sums.origin, sums.origin[None, separation.nonlinear]
        usual = separation.has_positive_waves(theta) and (self._positive(problem, z) == z).all()
        return [separation.wrapped(theta)] if usual else []

    def optima(self) -> list[Array]:
        self._rng, self._work, pool = np.random.default_rng(0), 0.0, self._given[None]
        if self._open.any():
            problem = ProjectedProblem(self._separation, _subsample(self._data, _FEW, self._rng))
            found = self._explore(problem, pool[:0], 28, max_evaluations=min(3 * int(self._open.sum()), 14))
            if problem.data is not self._data:
                problem = ProjectedProblem(self._separation, _subsample(self._data, _MORE, self._rng))
                found = self._explore(problem, found.thetas, 6, max_evaluations=2)
            leaders = self._rewound(problem, found.thetas[:4])
            found = levenberg_marquardt(problem.linearise, leaders, 300, 1e-7, cancel=self._checkpoint)
            if not self._open.all() and found.converged.any():
                # The optimum that suits the given values best is wanted, even if another is deeper.
                found = found.select([int(found.converged.argmax())])
            pool = self._best(problem, found).thetas
        problem = ProjectedProblem(self._separation, self._data)
        if len(self._data) > _MORE:
            pool = pool[np.argsort(problem.sse(pool))[:1]] if len(pool) > 1 else pool
            if self._open.all() and len(pool) and not self._kinked:
                sample = ProjectedProblem(self._separation, _subsample(self._data, _MORE, self._rng))
                first_try = self._least_sse == math.inf
                if first_try and (settled := self._settled(sample, pool, judged=False)):
                    return settled
        return self._finish(problem, self._positive(problem, pool))

    def without_cancelling(self) -> list[Array]:
        """Search again, among curves whose terms do not cancel. Call this after `optima` has found none.

        Peaks that merge, with huge amplitudes of opposite signs, fit fairly well and can fill the pool.
        """
        if len(self._separation.amplitudes) < 2 or not self._open.any():
            return []
        self._most_cancellation = _MERGED
        return self.optima()

    def _descend(
        self, problem: ProjectedProblem, starts: Array, iterations: int = 20, tolerance: float = 1e-4
    ) -> MarquardtResult:
        """Roughly, and with the given parameters held where they were put."""

        def linearise(z: Array) -> tuple[Array, Array, Array]:
            # The constant stands for the interpreter's own time in each step.
            self._work += 4 * (z.shape[0] * len(problem.data) + 2000) * (self._operations + 10)
            residuals, jacobian, rounding = problem.linearise(z)
            jacobian[:, ~self._open] = 0.0
            return residuals, jacobian, rounding

        return levenberg_marquardt(linearise, starts, iterations, tolerance, cancel=self._checkpoint)

    def _best(self, problem: ProjectedProblem, found: MarquardtResult) -> MarquardtResult:
        """The few best that differ, without waves too fast for the sampling to show."""
        usable = np.isfinite(found.sse)
        if self._most_cancellation < math.inf and usable.any():
            usable &= problem.cancellation(found.thetas) < self._most_cancellation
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
        self, problem: ProjectedProblem, pool: Array, descents: int, max_evaluations: int
    ) -> MarquardtResult:
        best = self._best(problem, self._descend(problem, pool))
        idle = 0
        for _ in range(_MOST_ROUNDS):
            self._checkpoint()
            seeds = self._seeds(problem, best.thetas, 14 * descents)
            chosen = self._chosen(problem, seeds, descents // 2, descents - descents // 2)
            starts = np.vstack([self._rewound(problem, best.thetas), chosen])
            before, best = best, self._best(problem, self._descend(problem, starts))
            improved = len(best.sse) and best.sse[0] < 0.999 * before.sse.min(initial=np.inf)
            idle = 0 if improved else idle + 1
            exact = len(best.sse) and best.sse[0] <= (100 * EPSILON) ** 2
            settled = len(best.sse) and best.converged[0]
            if exact or idle >= max_evaluations * (1 if settled else 2) or self._work > _BUDGET:
                break
        return best

    def _chosen(self, problem: ProjectedProblem, seeds: Array, leading: int, others: int) -> Array:
        """Return the best seeds and some others, as how good one looks only hints at where it ends."""
        sse = problem.sse(seeds)
        ranked = np.argsort(sse)[: np.isfinite(sse).sum()]
        return seeds[[*ranked[:leading], *self._rng.permutation(ranked[leading:])[:others]]]

    def _seeds(self, problem: ProjectedProblem, parents: Array, count: int) -> Array:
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

    def _rewound(self, problem: ProjectedProblem, pool: Array) -> Array:
        """Brings each wave's delay, which can slip by whole periods, back to where the data starts."""
        pool = pool.copy()
        first = tuple(x.min(keepdims=True) for x in problem.data.x)
        for wave, column in self._delays:
            angle, slope = wave.linearise(pool, first, [column])
            pool[:, column] -= np.nan_to_num(math.tau * np.rint(angle[:, 0] / math.tau) / slope[:, 0, 0])
        return pool

    def _positive(self, problem: ProjectedProblem, pool: Array) -> Array:
        """Turns each negative parameter positive where that leaves the curve as it was."""
        columns = np.flatnonzero(~(self._given < 0) & (pool < 0).any(axis=0))
        if not len(columns):
            return pool
        pool, sse = pool.copy(), problem.sse(pool)
        for column in columns:
            turned = pool.copy()
            turned[:, column] = np.abs(pool[:, column])
            same = problem.sse(turned) <= sse * (1 + _SAME) + 1e-24
            pool[same] = turned[same]
        return pool

    def _finish(self, problem: ProjectedProblem, pool: Array) -> list[Array]:
        iterations = 500 if len(self._data) <= _MORE else 40
        found = levenberg_marquardt(problem.linearise, pool, iterations, cancel=self._checkpoint)
        found = self._best(problem, found)
        converged = found.converged | (found.stalled & self._kinked)
        converged &= problem.cancellation(found.thetas) < _RUNAWAY
        # A curve that keeps improving as it runs away discredits every optimum that is clearly worse.
        spare = max(len(self._data) - len(self._separation.linear) - pool.shape[1], 1)
        self._least_sse = min(self._least_sse, found.sse.min(initial=math.inf))
        if not converged.any() or found.sse[converged][0] > self._least_sse * (1 + 4 / spare):
            return []
        optima = self._positive(problem, found.thetas[converged])
        return list(self._separation.as_typed(problem.thetas(optima)))
