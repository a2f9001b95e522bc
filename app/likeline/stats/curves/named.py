"""The curves that have names. Each is a formula, parsed when first used."""

import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.curves.base import Curve, Scaling
from likeline.stats.curves.formula import BoundFormula, Formula, Held
from likeline.text.numbers import number_text


@dataclass(frozen=True)
class NamedCurve(Formula):
    # Its amplitude A and phase phi describe x = 0, where a curve through dates would overflow.
    movable: bool = field(default=False, compare=False)
    quantities: tuple[str, ...] = field(default=(), compare=False)  # that it offers, such as a half-life
    positive: tuple[str, ...] = field(default=(), compare=False)
    # Like terms, each as its parameters. They are put in rising order of the first.
    in_order: tuple[tuple[str, ...], ...] = field(default=(), compare=False)
    example: tuple[float, ...] = field(default=(), compare=False)  # values that show its shape for 0 < x < 10

    def _bound(self, data: Dataset, held: Held) -> BoundFormula:
        return _bound_named(self, held, origin_near(data.x[0]) if self.movable and len(data) else 0.0)


def origin_near(x: Array, spans: float = 20) -> float:
    """Return a round number beside data that lies this many of its own spans from zero; otherwise 0."""
    low, span = float(x.min()), float(np.ptp(x))
    if not 0 < spans * span < abs(low):
        return 0.0
    digits = -math.floor(math.log10(span))
    return round(math.floor(low * 10.0**digits) / 10.0**digits, digits)


def shifted_x(origin: float) -> str:
    """Return the formula text for x measured from this origin."""
    return f"(x {'-' if origin > 0 else '+'} {number_text(abs(origin))})"


class _BoundNamed(BoundFormula):
    def __init__(self, curve: NamedCurve, held: Held, origin: float) -> None:
        moved = shifted_x(origin)
        super().__init__(
            replace(curve, formula=re.sub(r"\bx\b", moved, curve.formula)) if origin else curve, held
        )
        self.scaling = ((origin, 1.0),) if origin else ()
        self.positive, self._in_order = curve.positive, curve.in_order

    def conventional(self, theta: Array, given: Collection[str]) -> Array:
        named, free = dict(zip(self.names, theta.tolist(), strict=True)), set(self.names) - set(given)
        if self._in_order and free.issuperset(name for term in self._in_order for name in term):
            ordered = sorted([named[name] for name in term] for term in self._in_order)
            named |= zip(chain(*self._in_order), chain(*ordered), strict=True)
        # A falling response has a negative Hill slope, not its top below its bottom.
        if free >= {"bottom", "top", "hill"} and named["top"] < named["bottom"]:
            named |= {"bottom": named["top"], "top": named["bottom"], "hill": -named["hill"]}
        if "phi" in free and abs(named["phi"]) > math.pi:
            named["phi"] = math.remainder(named["phi"], math.tau)
        return np.array(list(named.values()))

    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        if scaling == self.scaling:
            return theta
        shift = (self.scaling[0][0] if self.scaling else 0.0) - (scaling[0][0] if scaling else 0.0)
        named = dict(self.held) | dict(zip(self.names, theta.T, strict=True))
        with np.errstate(all="ignore"):
            named["A"] = named["A"] * np.exp(shift * (named.get("k", 0.0) - 1 / named.get("tau", np.inf)))
            if "phi" in named:
                named["phi"] = np.angle(np.exp(1j * (named["phi"] + math.tau * shift / named["T"])))
        return np.array([named[name] for name in self.names]).T


_bound_named = lru_cache(maxsize=64)(_BoundNamed)

_WAVE = ("frequency = 1/T", "omega = 2*pi/T")
_HALF_LIFE = ("half_life = tau*ln(2)",)

NAMED_CURVES: dict[str, Curve] = {
    curve.spec: curve
    for curve in (
        NamedCurve(
            "exponential",
            "Exponential growth",
            "A*exp(k*x)",
            movable=True,
            quantities=("doubling_time = ln(2)/k", "half_life = -ln(2)/k"),
            example=(1, 0.3),
        ),
        NamedCurve(
            "decay",
            "Exponential decay",
            "A*exp(-x/tau) + c",
            movable=True,
            quantities=_HALF_LIFE,
            example=(1, 2.5, 0),
        ),
        NamedCurve(
            "two-exponentials",
            "Two exponentials",
            "A_fast*exp(-x/tau_fast) + A_slow*exp(-x/tau_slow) + c",
            quantities=(
                "half_life_fast = tau_fast*ln(2)",
                "half_life_slow = tau_slow*ln(2)",
                "fraction_fast = A_fast/(A_fast + A_slow)",
            ),
            in_order=(("tau_fast", "A_fast"), ("tau_slow", "A_slow")),
            example=(1, 0.5, 1, 9, 0),
        ),
        NamedCurve(
            "plateau-decay",
            "Plateau then decay",
            "A*exp(-max(x - x0, 0)/tau) + c",
            quantities=(*_HALF_LIFE, "plateau = A + c"),
            example=(1, 3.5, 1.8, 0),
        ),
        NamedCurve("power", "Power law", "a*x^b", example=(1, 2.2)),
        NamedCurve("logarithm", "Logarithm", "a + b*ln(x)", example=(0, 1)),
        NamedCurve("logistic", "Logistic", "L/(1 + exp(-k*(x - x0)))", example=(1, 1.2, 5)),
        NamedCurve(
            "dose-response",
            "Dose–response",
            "bottom + (top - bottom)/(1 + (x/EC50)^(-hill))",
            positive=("EC50",),
            example=(0, 1, 1, 2),
        ),
        NamedCurve(
            "log-dose-response",
            "Dose–response, x a logarithm",
            "bottom + (top - bottom)/(1 + 10^(hill*(logEC50 - x)))",
            quantities=("EC50 = 10^logEC50",),
            example=(0, 1, 0.5, 5),
        ),
        NamedCurve("michaelis-menten", "Michaelis–Menten", "V_max*x/(K_m + x)", example=(1, 1.5)),
        NamedCurve(
            "gaussian-peak",
            "Gaussian peak",
            "A*exp(-(x - mu)^2/(2*w^2)) + c",
            quantities=("FWHM = 2*sqrt(2*ln(2))*abs(w)", "area = sqrt(2*pi)*A*abs(w)"),
            positive=("w",),
            example=(1, 5, 1.3, 0),
        ),
        NamedCurve(
            "lorentzian-peak",
            "Lorentzian peak",
            "A/(1 + ((x - mu)/w)^2) + c",
            quantities=("FWHM = 2*abs(w)", "area = pi*A*abs(w)"),
            positive=("w",),
            example=(1, 5, 0.7, 0),
        ),
        NamedCurve(
            "sinusoid",
            "Sinusoid",
            "A*sin(2*pi*x/T + phi) + c",
            movable=True,
            quantities=_WAVE,
            positive=("T",),
            example=(1, 5, 0, 0),
        ),
        NamedCurve(
            "damped-oscillation",
            "Damped oscillation",
            "A*exp(-x/tau)*cos(2*pi*x/T + phi) + c",
            movable=True,
            quantities=(*_WAVE, *_HALF_LIFE, "Q = pi*tau/T"),
            positive=("T",),
            example=(1, 4, 3.3, 0, 0),
        ),
    )
}
