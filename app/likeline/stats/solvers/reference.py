"""The data reduced under one form: all that least squares has to say about it."""

from dataclasses import dataclass

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.curves.base import BoundCurve
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.numerics.linalg import EPSILON
from likeline.stats.numerics.qr_factor import QRFactor
from likeline.stats.solvers.moments import Moments
from likeline.stats.solvers.refinement import Refined


def keeps_plain_sums(design: Design) -> bool:
    """Say whether unweighted sums are kept too, by which a linear curve's rank and prior are judged."""
    return design.curve.linear and design.data.y_error is not None


@dataclass(frozen=True, eq=False)
class LeastSquaresReference:
    design: Design  # the sample under the form, without a link
    moments: Moments
    plain: QRFactor  # without weights where `keeps_plain_sums`, and otherwise the next one
    weighted: QRFactor  # for a nonlinear curve, about its optimum
    weighted_refined: Refined | None = None
    local_optima: tuple[Array, ...] = ()  # the next best least-squares optima
    provisional: bool = False
    at_optimum: bool = True  # False where the squares have none, and the sums are about a start for the climb
    # In a drag of large data the sums follow the point and the sample does not.
    lagging: bool = False

    @property
    def data(self) -> Dataset:
        return self.design.data

    @property
    def curve(self) -> BoundCurve:
        return self.design.curve

    @property
    def flat(self) -> Array:
        return self.curve.flat(self.moments.mean)

    @cached_property
    def rounding(self) -> float:
        return self.moments.rounding(self.curve.scaling)

    @cached_property
    def weighted_optimum(self) -> FittedCurve:
        if refined := self.weighted_refined:
            return FittedCurve(self.curve, refined.theta, refined=refined.parameters)
        return FittedCurve(self.curve, self.weighted.optimum if self.curve.linear else self.weighted.origin)

    @cached_property
    def least_sse(self) -> float:
        if self.weighted_refined:
            return self.weighted_refined.sse
        return self.weighted.floor if self.curve.linear else self.weighted.at_origin

    @cached_property
    def exact(self) -> bool:
        """Whether one curve passes through every point, up to rounding."""
        n = self.moments.n
        if n <= len(self.curve.names) or self.least_sse <= n * self.rounding**2:
            return True
        if not self.curve.linear or self.lagging:
            return False
        # Far from zero, an x with a fraction has lost digits that a whole timestamp keeps.
        return any(
            self.least_sse <= (EPSILON * centre / half) ** 2 * self.moments.variation and (column % 1).any()
            for (centre, half), column in zip(self.curve.scaling, self.data.predictors, strict=True)
        )
