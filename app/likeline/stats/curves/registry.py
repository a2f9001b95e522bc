"""Every curve, by the text that names it."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import Failure, SpecError
from likeline.stats.curves.base import BoundCurve, Curve, Scaling
from likeline.stats.curves.constrained import ConstrainedCurve
from likeline.stats.curves.linear import BoundLinear, BoundPlane, BoundPolynomial

HIGHEST_DEGREE = 15


def _median(column: Array) -> float:
    few = np.sort(column[:: len(column) // 32 + 1])
    return float(few[len(few) // 2])


def _scaling(data: Dataset, centre_of: Callable[[Array], float] | None = None) -> Scaling:
    """About the middle of each range, unless another centre is asked for."""
    scaling = []
    for column in data.x:
        values = column if len(column) else np.zeros(1)
        low, high = float(values.min()), float(values.max())
        centre = centre_of(values) if centre_of else low / 2 + high / 2
        scaling.append((centre, max(high - centre, centre - low) or 1.0))
    return tuple(scaling)


@dataclass(frozen=True)
class LinearCurve(Curve):
    spec: str
    title: str

    @abstractmethod
    def _bound(self, data: Dataset) -> BoundLinear | Failure: ...

    def bind(self, data: Dataset, held: Mapping[str, float]) -> BoundCurve | Failure:
        curve = self._bound(data)
        if isinstance(curve, Failure) or not held:
            return curve
        if unknown := [name for name in held if name not in curve.names]:
            return Failure(f"This curve has no parameter called {unknown[0]} to hold.")
        if len(held) == len(curve.names):
            return Failure("Every parameter is held, so there is nothing left to fit.")
        return ConstrainedCurve.holding(
            curve, {curve.names.index(name): value for name, value in held.items()}
        )


@dataclass(frozen=True)
class Plane(LinearCurve):
    intercept: bool

    def _bound(self, data: Dataset) -> BoundLinear:
        # About the median, the bulk of the points keeps its digits however far away one of them is.
        scaling = _scaling(data, _median if self.intercept else lambda _: 0.0)
        return BoundPlane(scaling, data.x_names, intercept=self.intercept, named=data.has_categories)


@dataclass(frozen=True)
class Polynomial(LinearCurve):
    degree: int

    def _bound(self, data: Dataset) -> BoundLinear | Failure:
        if self.degree and len(data.x) > 1:
            return Failure("A polynomial takes one x column. With several, choose a line or type a formula.")
        return BoundPolynomial(_scaling(data), self.degree)


_PLAIN = {
    curve.spec: curve
    for curve in (
        Plane("line", "Line", intercept=True),
        Plane("origin", "Line through the origin", intercept=False),
        Polynomial("constant", "Constant", 0),
    )
}


def parse_curve(spec: str) -> Curve:
    """Return the curve that a name or a formula stands for. Raises SpecError."""
    name = spec.strip()
    if name in _PLAIN:
        return _PLAIN[name]
    family, _, degree = name.partition(":")
    if family == "poly":
        if degree.strip() not in map(str, range(HIGHEST_DEGREE + 1)):
            raise SpecError(f"A polynomial model needs a degree from 0 to {HIGHEST_DEGREE}, as in poly:2.")
        return Polynomial(f"poly:{int(degree)}", "Polynomial", int(degree))
    if family == "peaks":
        from likeline.stats.curves.peaks import parse_peaks

        return parse_peaks(degree if ":" in name else "1")
    # Imported here, so that fitting a line does not load the formula language.
    from likeline.stats.curves.formula import parse_formula
    from likeline.stats.curves.named import NAMED_CURVES

    return NAMED_CURVES.get(name) or parse_formula(spec)


def curve_choices() -> tuple[Curve, ...]:
    """Return the curves that menus offer, in their order."""
    from likeline.stats.curves.named import NAMED_CURVES

    return (*_PLAIN.values(), parse_curve("poly:2"), *NAMED_CURVES.values(), parse_curve("peaks:2"))
