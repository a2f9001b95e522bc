"""Variable projection: a formula's linear parameters are solved exactly, leaving few to search for."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.expression.autodiff import Tape
from likeline.stats.expression.tree import Node, number, parameter
from likeline.stats.numerics.levenberg_marquardt import norms, unit_weights
from likeline.stats.numerics.linalg import EPSILON

WAVES = ("sin", "cos")
_SWAMPED = 1e9


def _degree(node: Node, names: set[str]) -> int:
    """0 without these parameters, 1 if affine in them jointly, otherwise more."""
    if names.isdisjoint(node.parameters):
        return 0
    degrees = [_degree(arg, names) for arg in node.args]
    if node.op in ("parameter", "+", "-", "neg"):
        return max(degrees, default=1)
    if node.op == "*" or (node.op == "/" and not degrees[1]):
        return sum(degrees)
    return 2


def _linear_names(tree: Node, held: str | None) -> set[str]:
    def gather(order: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for name in order:
            if _degree(tree, found | {name}) == 1:
                found.add(name)
        return found

    names = [name for name in tree.parameters if name != held]
    return max(gather(names), gather(names[::-1]), key=len)


def _phase(wave: Node, tree: Node) -> Node | None:
    """A parameter that is only ever added to this sine's or cosine's argument."""
    terms = wave.args[0].terms() if wave.op in WAVES else []
    return next(
        (term for term, _ in terms if term.op == "parameter" and tree.parameters[term.name] == 1), None
    )


def _phasor(tree: Node, linear: set[str], held: str | None) -> tuple[Node, Node, Node] | None:
    """A product A·…·sin(… + φ), with its A and φ."""
    for product in tree.walk():
        plain = [factor for factor, power in product.factors() if power == 1]
        amplitudes = [f for f in plain if f.op == "parameter" and f.name in linear]
        phases = [phase for factor in plain if (phase := _phase(factor, tree)) and phase.name != held]
        if amplitudes and phases and tree.parameters[amplitudes[0].name] == 1:
            return product, amplitudes[0], phases[0]
    return None


class Separation:
    """A formula rewritten to be linear in as many parameters as possible.

    A·sin(u + φ) becomes A′·sin(u) + φ′·sin(u + π/2), where (A′, φ′) = A·(cos φ, sin φ).
    """

    def __init__(self, tree: Node, names: Sequence[str], held: str | None = None) -> None:
        """A `held` parameter counts as nonlinear, so that it is never solved for."""
        self._phases = [names.index(phase.name) for node in tree.walk() if (phase := _phase(node, tree))]
        self._phasors: list[tuple[int, int]] = []
        self._phases = [index for index in self._phases if names[index] != held]
        linear = _linear_names(tree, held)
        sole = [name for name in linear if tree.parameters[name] == 1]
        while found := _phasor(tree, linear, held):
            product, amplitude, phase = found
            in_phase = product.substitute({phase: number(0)})
            ahead = product.substitute({phase: number(math.pi / 2), amplitude: parameter(phase.name)})
            tree = tree.substitute({product: Node("+", (in_phase, ahead))})
            linear.add(phase.name)
            self._phasors.append((names.index(amplitude.name), names.index(phase.name)))
        self.tree = tree
        self.tape = Tape(tree, names)
        self.linear = [index for index, name in enumerate(names) if name in linear]
        self.nonlinear = [index for index, name in enumerate(names) if name not in linear]
        curved = [term.parameters for term, _ in tree.terms() if not linear.issuperset(term.parameters)]
        # Which of the linear parameters multiply something that the nonlinear ones can change.
        self.coupled = [any(names[index] in term for term in curved) for index in self.linear]
        # Each alone sets the size of a term whose shape is searched for.
        self.amplitudes = [names.index(name) for name in sole if any(name in term for term in curved)]
        self.nodes = list(dict.fromkeys(tree.walk()))
        self.linear_names = linear
        self.nonlinear_names = [name for name in names if name not in linear]

    def as_typed(self, thetas: Array, near: Array | None = None) -> Array:
        """The typed formula's parameters, with amplitudes positive and phases within π of 0, or of `near`."""
        typed = thetas.copy()
        for amplitude, phase in self._phasors:
            typed[:, amplitude] = np.hypot(thetas[:, amplitude], thetas[:, phase])
            typed[:, phase] = np.arctan2(thetas[:, phase], thetas[:, amplitude])
        return self.wrapped(typed, near)

    def wrapped(self, thetas: Array, near: Array | None = None) -> Array:
        """Return the typed parameters (…, p) with each phase within π of 0, or of `near`."""
        if not self._phases:
            return thetas
        turns, thetas = (
            (thetas if near is None else thetas - near)[..., self._phases] / math.tau,
            thetas.copy(),
        )
        thetas[..., self._phases] -= math.tau * np.ceil(turns - 0.5)
        return thetas

    def has_positive_waves(self, theta: Array) -> bool:
        """Say whether the typed parameters (p,) give each wave with a phase a positive amplitude."""
        return all(theta[amplitude] > 0 for amplitude, _ in self._phasors)


@lru_cache(maxsize=128)
def separated(curve: BoundFormula, held: str | None = None) -> Separation:
    """Return a formula's separation, which is kept for the next search."""
    return Separation(curve.tree, curve.names, held)


def _orthonormalise(basis: Array) -> Array:
    """Gram–Schmidt, twice over and in place, on unit rows (k, m, n). Returns the triangular factor."""
    count = basis.shape[1]
    triangle = np.zeros((len(basis), count, count))
    for index in range(count):
        row, earlier = basis[:, index], basis[:, :index]
        for _ in range(2 if index else 0):
            overlap = np.vecdot(earlier, row[:, None])
            row -= (overlap[:, None] @ earlier)[:, 0]
            triangle[:, :index, index] += overlap
        length = np.sqrt(np.vecdot(row, row))
        independent = length > 64 * EPSILON
        row *= np.where(independent, 1 / length, 0.0)[:, None]
        triangle[:, index, index] = np.where(independent, length, 1.0)
    return triangle


class ProjectedProblem:
    """A least-squares problem in the nonlinear parameters z alone, weighted so that |y| = 1."""

    def __init__(self, separation: Separation, data: Dataset) -> None:
        self.separation = separation
        self.data = data
        self._weights = unit_weights(data)

    def _solve(self, z: Array) -> tuple[Array, Array, Array, Array]:
        """The whole θ, its residuals, an orthonormal basis of the linear part, and its terms' sizes."""
        linear, nonlinear = self.separation.linear, self.separation.nonlinear
        thetas = np.zeros((len(z), len(linear) + len(nonlinear)))
        thetas[:, nonlinear] = z
        offset, basis = self.separation.tape.linearise(thetas, self.data.x, linear)
        residuals = (self.data.y - offset) * self._weights
        if linear and nonlinear:
            # y is rounded away beside so large a term; cancelling that term would then pass for an exact fit.
            residuals[np.vecdot(residuals, residuals) > _SWAMPED**2] = np.nan
        basis *= self._weights
        lengths = np.maximum(norms(basis), 1e-300)
        basis /= lengths[:, :, None]
        triangle = _orthonormalise(basis)
        along = np.vecdot(basis, residuals[:, None])
        residuals -= (along[:, None] @ basis)[:, 0]
        for index in reversed(range(len(linear))):
            along[:, index] /= triangle[:, index, index]
            along[:, :index] -= triangle[:, :index, index] * along[:, index, None]
        thetas[:, linear] = along / lengths
        return thetas, residuals, basis, np.abs(along)

    def thetas(self, z: Array) -> Array:
        return self._solve(z)[0]

    def residuals(self, z: Array) -> Array:
        return self._solve(z)[1]

    def cancellation(self, z: Array) -> Array:
        """How many times larger than y the terms that depend on z are."""
        return np.asarray(self._solve(z)[3][:, self.separation.coupled].sum(axis=1))

    def sse(self, z: Array) -> Array:
        # In pieces that stay in the processor's cache.
        pieces = np.array_split(z, min(len(z), 1 + len(z) * len(self.data) // 16384) or 1)
        sse = np.concatenate([np.vecdot(each, each) for each in map(self.residuals, pieces)])
        return np.where(np.isnan(sse), np.inf, sse)

    def linearise(self, z: Array) -> tuple[Array, Array, Array]:
        """Kaufman's Jacobian: approximate, but it gives the exact gradient."""
        thetas, residuals, basis, sizes = self._solve(z)
        slopes = self.separation.tape.linearise(thetas, self.data.x, self.separation.nonlinear)[1]
        slopes *= self._weights
        lengths = norms(slopes)
        slopes -= slopes @ basis.mT @ basis
        # What is left of a parameter that the linear ones can stand in for is only rounding.
        slopes[norms(slopes) < 64 * EPSILON * lengths] = 0.0
        return residuals, slopes, EPSILON * (1 + sizes.sum(axis=1) + np.abs(lengths * z).sum(axis=1))
