"""Random starting values, scaled to the data by the part that each parameter plays in its formula.

The tree is walked from the top with a wish: given the values that a part has so far, by what should it
be multiplied? An exponent wishes to change by about one between two data points, a sine's argument to turn
at a rate seen in the periodogram, and a term to rival or cancel the terms beside it.
"""

import math
from collections.abc import Callable

import numpy as np

from likeline.stats.base.dataset import Array, Indices, Predictors
from likeline.stats.expression.autodiff import OPERATIONS
from likeline.stats.expression.tree import Node
from likeline.stats.solvers.search.variable_projection import WAVES, ProjectedProblem

Wish = Callable[[Array], Array]  # values at the probes (k, m) → multipliers (k, 1)

# Each seed looks at a data point of its own, a second one nearby, and a few across the whole range.
_FOCUS, _NEARBY = np.s_[:, :1], np.s_[:, 1:2]
_ACROSS = 7
_SATURATING = ("exp", "tanh", "sinh", "cosh", "atan", "erf")
_MOST_CYCLES = 16384


def fastest_turn(x: Array) -> float:
    """Return the most radians across x that the sampling resolves: the Nyquist limit, if it is even."""
    gaps = np.diff(np.unique(x))
    return math.pi * float(gaps.sum() / np.quantile(gaps, 0.25)) if len(gaps) else math.pi


def _strong_turns(u: Array, residuals: Array, limit: float) -> Array:
    """The periodogram's highest peaks, in radians across the range of u."""
    finite = np.isfinite(u)
    u, residuals = u[finite], residuals[finite]
    if not len(u) or not 0 < np.ptp(u) < np.inf:
        return np.ones(1)
    cycles = min(limit / math.tau, _MOST_CYCLES)
    bins, padding = 2 ** math.ceil(math.log2(8 * cycles + 1)), 8
    placed = np.bincount(np.rint((u - u.min()) / np.ptp(u) * bins).astype(int), residuals - residuals.mean())
    power = np.abs(np.fft.rfft(placed, bins * padding)[: int(cycles * padding) + 2])
    peaks = 1 + np.flatnonzero((power[1:-1] >= power[:-2]) & (power[1:-1] > power[2:]))
    strongest = peaks[np.argsort(-power[peaks])[:24]]
    return strongest.astype(float) * (math.tau / padding) if len(peaks) else np.ones(1)


def _signed_power(base: Array, power: Array | float) -> Array:
    return np.where(np.mod(power, 2) == 1, np.sign(base), 1.0) * np.abs(base) ** power


class Seeds:
    """Fills the NaNs of `kept` (k, q), looking most where `residuals` are large."""

    def __init__(
        self,
        problem: ProjectedProblem,
        kept: Array,
        residuals: Array,
        fastest: float,
        rng: np.random.Generator,
    ) -> None:
        self._data = problem.data
        self._residuals = residuals
        self._fastest = fastest
        self._rng = rng
        self._shape = (len(kept), 1)
        self._linear = problem.separation.linear_names
        self._tree = problem.separation.tree
        self._kept = dict(zip(problem.separation.nonlinear_names, kept.T[:, :, None], strict=True))
        self._chosen: dict[str, Array] = {}
        probes = self._probes()
        self._x = tuple(column[probes] for column in self._data.x)
        self._y = self._data.y[probes]
        self._ones = np.ones(probes.shape)

    def draw(self) -> Array:
        self._settle(self._tree, lambda g: self._y[_FOCUS] / g[_FOCUS] * self._decades(-0.3, 0.5))
        return np.hstack([self._chosen[name] for name in self._kept])

    def _probes(self) -> Indices:
        count = len(self._data)
        order = np.argsort(self._data.x[0])
        misfit = np.cumsum(self._residuals[order] ** 4)
        at_peak = np.searchsorted(misfit, self._uniform() * misfit[-1]).clip(max=count - 1)
        focus = np.where(self._uniform() < 0.5, at_peak, self._rng.integers(count, size=self._shape))
        away = np.ceil((count / 2) ** np.sqrt(self._uniform())).astype(int)
        nearby = np.where(focus + away < count, focus + away, (focus - away).clip(0))
        across = np.tile(np.linspace(0, count - 1, _ACROSS).astype(int), self._shape)
        return np.asarray(order[np.hstack([focus, nearby, across])])

    def _uniform(self) -> Array:
        return self._rng.random(self._shape)

    def _decades(self, low: float, high: float, negative: float = 0.0) -> Array:
        sign = np.where(self._uniform() < negative, -1.0, 1.0)
        return sign * 10 ** self._rng.uniform(low, high, self._shape)

    def _value(self, node: Node, x: Predictors, seeds: slice = np.s_[:], one: Node | None = None) -> Array:
        """With 1 for the part `one`, and for each parameter that has no value yet."""
        if node == one or (node.op == "parameter" and node.name not in self._chosen):
            return np.ones((1, 1))
        if node.op == "parameter":
            return self._chosen[node.name][seeds]
        if not node.args:
            return x[int(node.value)] if node.op == "x" else np.full((1, 1), node.value)
        return np.asarray(OPERATIONS[node.op](*(self._value(arg, x, seeds, one) for arg in node.args)))

    def _probed(self, node: Node, one: Node | None = None) -> Array:
        return self._value(node, self._x, one=one) * self._ones

    def _is_open(self, node: Node) -> bool:
        return any(name in self._kept and name not in self._chosen for name in node.parameters)

    def _moderate(self, g: Array) -> Array:
        return self._decades(-1, 1, negative=0.25) / np.abs(g[_FOCUS])

    def _changing(self, g: Array) -> Array:
        change = np.abs(g[_NEARBY] - g[_FOCUS])
        return self._decades(-1.3, 0.5, negative=0.35) / np.where(change > 0, change, np.abs(g[_FOCUS]))

    def _turning(self, argument: Node) -> Wish:
        u = self._value(argument, self._data.x, np.s_[:1]).ravel()
        peaks = _strong_turns(u, self._residuals, self._fastest)
        turns = peaks[(len(peaks) * self._uniform() ** 2.5).astype(int)]
        turns = turns + self._rng.normal(0, 0.3, self._shape)
        # A squared or rectified wave shows at twice its rate; a slow one shows no peak at all.
        kind = self._uniform()
        turns = np.where(kind < 0.15, turns / 2, turns)
        turns = np.where(kind > 0.75, 0.5 * (2 * self._fastest) ** self._uniform(), turns)
        return lambda g: turns / np.ptp(g, axis=1, keepdims=True)

    def _rivalling(self, beside: Array, sign: int) -> Wish:
        """To cancel the other terms at a data point or just beyond the data, or to be of their order."""

        def wish(g: Array) -> Array:
            cancelling = -sign * beside / g
            low, high = cancelling.min(axis=1, keepdims=True), cancelling.max(axis=1, keepdims=True)
            margin = (high - low) * self._decades(-2.5, 1, negative=0.5)
            beyond = np.where(margin < 0, low, high) + margin
            alike = np.abs(cancelling[_FOCUS]) * self._decades(-2.5, 1.5, negative=0.3)
            # Just off the data point, where a formula such as sin(u)/u is undefined.
            within = cancelling[_FOCUS] + 0.1 * self._uniform() * (cancelling[_NEARBY] - cancelling[_FOCUS])
            kind = np.where(high > low, self._uniform(), 1.0)
            return np.where(kind < 0.45, within, np.where(kind < 0.65, beyond, alike))

        return wish

    def _settle(self, node: Node, wish: Wish) -> None:
        """Gives every open parameter under this node a value."""
        if not self._is_open(node):
            return
        if node.op == "parameter":
            kept = self._kept[node.name]
            self._chosen[node.name] = np.where(np.isnan(kept), wish(self._ones), kept)
        elif node.op in ("+", "-"):
            self._settle_sum(node, wish)
        elif node.op in ("min", "max"):
            self._settle_sum(Node("-", node.args), wish)  # the corner is where the two cancel
        elif (factors := node.factors())[0][0] is not node:
            self._settle_product(node, factors, wish)
        elif node.op == "^":
            self._settle_power(node.args[0], node.args[1], wish)
        elif node.op in (*WAVES, "tan") and node.has_x:
            self._settle_sum(node.args[0], self._turning(node.args[0]), for_change=True)
        elif node.op in _SATURATING:
            # With no amplitude in front, the constant in exp(a + b·x) has to supply one.
            aim = np.where(self._uniform() < 0.5, np.log(np.abs(wish(self._ones))), 0.0) * (node.op == "exp")
            self._settle_sum(node.args[0], self._changing, for_change=True, aim=aim)
        else:
            self._settle(node.args[0], wish if node.op == "abs" else self._moderate)

    def _settle_sum(self, node: Node, wish: Wish, for_change: bool = False, aim: Array | float = 0.0) -> None:
        """The first term takes the wish and the others rival it. A wish for change passes constants by."""
        beside: Array | None = None
        for term, sign in sorted(node.terms(), key=lambda item: (self._is_open(item[0]), not item[0].has_x)):
            if not self._linear.isdisjoint(term.parameters):
                self._settle(term, wish)
                continue
            if beside is None or (for_change and term.has_x):
                self._settle(term, wish)
            else:
                self._settle(term, self._rivalling(beside - aim, sign))
            beside = sign * self._probed(term) + (0.0 if beside is None else beside)

    def _settle_product(self, node: Node, factors: list[tuple[Node, float]], wish: Wish) -> None:
        """One factor, a bare parameter if there is one, carries the wish of the whole product."""
        waiting = [factor for factor, _ in factors if self._is_open(factor)]
        *others, carrier = sorted(waiting, key=lambda factor: (factor.op == "parameter", not factor.has_x))
        for factor in others:
            if factor != carrier:
                self._settle(factor, self._moderate)
        power = sum(power for factor, power in factors if factor == carrier)
        scaled = any(not self._linear.isdisjoint(factor.parameters) for factor, _ in factors)
        if scaled or not power:
            self._settle(carrier, self._moderate)
        else:
            self._settle(carrier, _through(wish, self._probed(node, one=carrier), power))

    def _settle_power(self, base: Node, exponent: Node, wish: Wish) -> None:
        if not exponent.has_x:
            self._settle(exponent, lambda g: self._decades(-0.8, 0.8, negative=0.3) / g[_FOCUS])
            self._settle(base, _through(wish, self._ones, self._probed(exponent)[_FOCUS]))
        elif self._is_open(exponent):
            self._settle(base, self._moderate)
            self._settle(exponent, self._changing)
        else:
            rate = self._changing(self._probed(exponent))
            # Where x is tiny, no base that a float can hold changes much across it.
            aim = np.where(np.abs(rate) < 300, np.exp(rate), self._decades(-3, 3))
            if (
                base.op in ("+", "-")
                and len(terms := sorted(base.terms(), key=lambda t: self._is_open(t[0]))) == 2
            ):
                (other, other_sign), (term, sign) = terms
                self._settle(other, self._moderate)
                self._settle(term, lambda g: sign * ((aim - other_sign * self._probed(other)) / g)[_FOCUS])
            self._settle(base, lambda g: aim / g[_FOCUS])


def _through(wish: Wish, rest: Array, power: Array | float) -> Wish:
    """The wish for g that fulfils `wish` for rest·g^power."""
    return lambda g: _signed_power(wish(rest * _signed_power(g, power)), 1 / power)
