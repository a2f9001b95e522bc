"""The tree that a formula is parsed to, and the whitelist of what it may do."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array


@dataclass(frozen=True)
class Node:
    """`op` is "number", "x", "parameter", "neg", one of `+ - * / ^`, "min", "max", or a key of FUNCTIONS."""

    op: str
    args: tuple["Node", ...] = ()
    name: str = ""  # as typed, for a leaf
    value: float = 0.0  # a number's value, or a variable's index among the predictors

    @cached_property
    def parameters(self) -> Counter[str]:
        """Return how often each parameter occurs, in order of first appearance."""
        return Counter(node.name for node in self.walk() if node.op == "parameter")

    @cached_property
    def has_x(self) -> bool:
        return any(node.op == "x" for node in self.walk())

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, in pre-order."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.args))

    def substitute(self, parts: Mapping["Node", "Node"]) -> "Node":
        """Return the tree with each of these parts replaced."""
        if self in parts or not self.args:
            return parts.get(self, self)
        return Node(self.op, tuple(arg.substitute(parts) for arg in self.args))

    def terms(self, sign: int = 1) -> list[tuple["Node", int]]:
        """Return the terms that this node adds up, each with its sign, ±1."""
        if self.op in ("+", "-"):
            return self.args[0].terms(sign) + self.args[1].terms(sign if self.op == "+" else -sign)
        return self.args[0].terms(-sign) if self.op == "neg" else [(self, sign)]

    def factors(self, power: float = 1.0) -> list[tuple["Node", float]]:
        """Return the factors that this node multiplies, each with its exponent. Signs are dropped."""
        if self.op in ("*", "neg"):
            return [factor for arg in self.args for factor in arg.factors(power)]
        if self.op == "/":
            return self.args[0].factors(power) + self.args[1].factors(-power)
        if self.op == "sqrt":
            return self.args[0].factors(power / 2)
        if self.op == "^" and (exponent := self.args[1].literal()):
            return self.args[0].factors(power * exponent)
        return [(self, power)]

    def literal(self) -> float | None:
        """Return the value of a number or a negated number, and None for any other node."""
        if self.op == "neg" and (inner := self.args[0].literal()) is not None:
            return -inner
        return self.value if self.op == "number" else None


def number(value: float) -> Node:
    """Return the leaf for a constant."""
    if value < 0:
        return Node("neg", (number(-value),))
    return Node("number", name=repr(float(abs(value))).removesuffix(".0"), value=float(value))


def parameter(name: str) -> Node:
    """Return the leaf for a parameter."""
    return Node("parameter", name=name)


PI = Node("number", name="pi", value=math.pi)


def _erf(u: Array, out: Array | None = None) -> Array:
    from scipy.special import erf

    return np.asarray(erf(u, out=out))


@dataclass(frozen=True)
class Function:
    apply: Callable[..., Array]  # takes `out`, as numpy's functions do
    derivative: Callable[[Array, Array], Array]  # from the argument u and the result f


FUNCTIONS: dict[str, Function] = {
    "exp": Function(np.exp, lambda u, f: f),
    "log": Function(np.log, lambda u, f: 1 / u),
    "log10": Function(np.log10, lambda u, f: 1 / (u * math.log(10))),
    "log2": Function(np.log2, lambda u, f: 1 / (u * math.log(2))),
    "sqrt": Function(np.sqrt, lambda u, f: 0.5 / f),
    "abs": Function(np.abs, lambda u, f: np.sign(u)),
    "sin": Function(np.sin, lambda u, f: np.cos(u)),
    "cos": Function(np.cos, lambda u, f: -np.sin(u)),
    "tan": Function(np.tan, lambda u, f: 1 + f * f),
    "asin": Function(np.arcsin, lambda u, f: 1 / np.sqrt((1 - u) * (1 + u))),
    "acos": Function(np.arccos, lambda u, f: -1 / np.sqrt((1 - u) * (1 + u))),
    "atan": Function(np.arctan, lambda u, f: 1 / (1 + u * u)),
    "sinh": Function(np.sinh, lambda u, f: np.cosh(u)),
    "cosh": Function(np.cosh, lambda u, f: np.sinh(u)),
    "tanh": Function(np.tanh, lambda u, f: 1 / np.cosh(u) ** 2),
    "erf": Function(_erf, lambda u, f: 2 / math.sqrt(math.pi) * np.exp(-u * u)),
    "step": Function(lambda u, out=None: np.heaviside(u, 1.0, out=out), lambda u, f: 0.0 * f),
}


def _square(base: Node) -> Node:
    return Node("^", (base, number(2)))


def _gauss(x: Node, centre: Node, width: Node) -> Node:
    deviation = Node("neg", (_square(Node("-", (x, centre))),))
    return Node("exp", (Node("/", (deviation, Node("*", (number(2), _square(width))))),))


def _lorentz(x: Node, centre: Node, width: Node) -> Node:
    scaled = Node("/", (Node("-", (x, centre)), width))
    return Node("/", (number(1), Node("+", (number(1), _square(scaled)))))


@dataclass(frozen=True)
class Shorthand:
    """A function that is parsed to its definition, so that the search and the reader see inside it."""

    arity: int
    expand: Callable[..., Node]


SHORTHANDS: dict[str, Shorthand] = {
    "deg": Shorthand(1, lambda angle: Node("/", (Node("*", (PI, angle)), number(180)))),
    "gauss": Shorthand(3, _gauss),
    "lorentz": Shorthand(3, _lorentz),
}

GREEK: dict[str, str] = dict(
    zip(
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau upsilon "  # noqa: SIM905
        "phi chi psi omega Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega".split(),
        "αβγδεζηθικλμνξρστυφχψωΓΔΘΛΞΣΦΨΩ",
        strict=True,
    )
)
