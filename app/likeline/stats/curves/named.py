"""The curves that have names. Each is a formula, parsed when first used."""

import math
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.curves.base import Curve, Scaling
from likeline.stats.curves.formula import BoundFormula, Formula, Held
from likeline.text.numbers import number_text


@dataclass(frozen=True)
class NamedCurve(Formula):
    # Its amplitude A and phase phi describe x = 0, where a curve through dates would overflow.
    movable: bool = field(default=False, compare=False)

    def _bound(self, data: Dataset, held: Held) -> BoundFormula:
        return _bound_named(self, held, origin_near(data.x[0]) if self.movable and len(data) else 0.0)


def origin_near(x: Array, spans: float = 20) -> float:
    """A round number beside data that lies this many of its own spans away from zero; otherwise 0."""
    low, span = float(x.min()), float(np.ptp(x))
    if not 0 < spans * span < abs(low):
        return 0.0
    digits = -math.floor(math.log10(span))
    return round(math.floor(low * 10.0**digits) / 10.0**digits, digits)


def shifted_x(origin: float) -> str:
    return f"(x {'-' if origin > 0 else '+'} {number_text(abs(origin))})"


class _BoundNamed(BoundFormula):
    positive = ("w", "T")

    def __init__(self, curve: NamedCurve, held: Held, origin: float) -> None:
        moved = shifted_x(origin)
        super().__init__(
            replace(curve, formula=re.sub(r"\bx\b", moved, curve.formula)) if origin else curve, held
        )
        self.scaling = ((origin, 1.0),) if origin else ()
        self._held = held

    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        if scaling == self.scaling:
            return theta
        shift = (self.scaling[0][0] if self.scaling else 0.0) - (scaling[0][0] if scaling else 0.0)
        named = dict(self._held) | dict(zip(self.names, theta.T, strict=True))
        with np.errstate(all="ignore"):
            named["A"] = named["A"] * np.exp(shift * (named.get("k", 0.0) - 1 / named.get("tau", np.inf)))
            if "phi" in named:
                named["phi"] = np.angle(np.exp(1j * (named["phi"] + math.tau * shift / named["T"])))
        return np.array([named[name] for name in self.names]).T


_bound_named = lru_cache(maxsize=64)(_BoundNamed)

NAMED_CURVES: dict[str, Curve] = {
    curve.spec: curve
    for curve in (
        NamedCurve("exponential", "Exponential growth", "A*exp(k*x)", movable=True),
        NamedCurve("decay", "Exponential decay", "A*exp(-x/tau) + c", movable=True),
        NamedCurve("power", "Power law", "a*x^b"),
        NamedCurve("logarithm", "Logarithm", "a + b*ln(x)"),
        NamedCurve("logistic", "Logistic", "L/(1 + exp(-k*(x - x0)))"),
        NamedCurve("michaelis-menten", "Michaelis–Menten", "V_max*x/(K_m + x)"),
        NamedCurve("gaussian-peak", "Gaussian peak", "A*exp(-(x - mu)^2/(2*w^2)) + c"),
        NamedCurve("sinusoid", "Sinusoid", "A*sin(2*pi*x/T + phi) + c", movable=True),
        NamedCurve(
            "damped-oscillation", "Damped oscillation", "A*exp(-x/tau)*cos(2*pi*x/T + phi) + c", movable=True
        ),
    )
}
