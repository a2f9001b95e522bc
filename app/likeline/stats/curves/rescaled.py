"""A formula whose amplitudes are measured at the data, not at a distant x = 0.

In a·exp(k·x) over years, the least change of k needs a to change many times over. No climb can follow so
curved a valley, but with the term's height at a data point in place of a, the valley is straight.
"""

import numpy as np

from likeline.stats.base.dataset import Array, Predictors
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.expression.autodiff import Tape
from likeline.stats.expression.tree import Node, number

# A factor is anchored if even its largest value is this many powers of e away from 1.
_REMOTE = 6.0


def _anchor(term: Node, curve: BoundFormula, theta: Array, x: Predictors) -> tuple[Node, Node] | None:
    """The term's amplitude, and its growing factor at the point where that is largest."""
    factors = [factor for factor, power in term.factors() if power == 1]
    amplitudes = [f for f in factors if f.op == "parameter" and curve.tree.parameters[f.name] == 1]
    growing = [f for f in factors if f.op in ("exp", "^") and f.has_x and f.parameters]
    if not amplitudes or not growing:
        return None
    logs = np.log(Tape(growing[0], curve.names).values(theta, x))
    row = int(logs.argmax())
    if not _REMOTE < abs(logs[row]) < np.inf:
        return None
    place = {node: number(x[int(node.value)][row]) for node in growing[0].walk() if node.op == "x"}
    return amplitudes[0], growing[0].substitute(place)


class RescaledFormula(BoundFormula):
    def __init__(self, parent: BoundFormula, anchors: dict[Node, Node], x: Predictors) -> None:
        tree = parent.tree.substitute(
            {
                term: Node("/", (term, anchor))
                for term, _ in parent.tree.terms()
                for amplitude, anchor in anchors.items()
                if amplitude.name in term.parameters
            }
        )
        self.names, self.family, self.tree, self._tape = (
            parent.names,
            parent.family,
            tree,
            Tape(tree, parent.names),
        )
        self._anywhere = tuple(column[:1] for column in x)
        self._logs = {
            self.names.index(amplitude.name): Tape(Node("log", (anchor,)), self.names)
            for amplitude, anchor in anchors.items()
        }

    @staticmethod
    def of(curve: BoundFormula, theta: Array, x: Predictors) -> "RescaledFormula | None":
        """None where no term needs it."""
        anchors = dict(filter(None, (_anchor(term, curve, theta, x) for term, _ in curve.tree.terms())))
        return RescaledFormula(curve, anchors, x) if anchors else None

    def _log_gains(self, theta: Array) -> tuple[Array, Array]:
        """The logarithm of what each of the parent's parameters is multiplied by, and its derivatives."""
        logs, slopes = np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        for index, tape in self._logs.items():
            value, slope = tape.linearise(theta, self._anywhere, range(len(theta)))
            logs[index], slopes[index] = value[0], slope[:, 0]
        return logs, slopes

    def from_parent(self, theta: Array) -> Array:
        return np.asarray(theta * np.exp(self._log_gains(theta)[0]))

    def to_parent(self, theta: Array) -> tuple[Array, Array]:
        """The parent's θ, and its derivatives by this one."""
        logs, slopes = self._log_gains(theta)
        shrink = np.exp(-logs)
        return theta * shrink, np.diag(shrink) - (theta * shrink)[:, None] * slopes
