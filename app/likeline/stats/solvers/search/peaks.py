"""Starts for a sum of peaks, built up one peak at a time by matching pursuit."""

from collections.abc import Mapping
from itertools import permutations

import numpy as np

from likeline.stats.base.dataset import Array, Dataset, stratified_rows
from likeline.stats.base.failure import CancelCheck
from likeline.stats.curves.formula import BoundFormula
from likeline.stats.curves.peaks import PARTS, Peaks, peaks
from likeline.stats.numerics.levenberg_marquardt import levenberg_marquardt, unit_weights
from likeline.stats.numerics.linalg import EPSILON

_POINTS, _CENTRES, _WIDTHS = 1000, 150, 8
_EXCHANGES = 12
_NEW_PEAKS, _KEPT = 4, 2  # tried on each sum so far; sums carried on to the next peak


class _Pursuit:
    """A sum of peaks is an array (k, 2) of centres and widths. The heights and the baseline follow."""

    def __init__(self, family: Peaks, data: Dataset, cancel: CancelCheck) -> None:
        self._family, self._data, self._cancel = family, data, cancel
        self._x, self._weights = data.x[0], unit_weights(data)
        places = np.unique(self._x)
        self._span = float(places[-1] - places[0])
        self.widths = np.geomspace(max(self._span / len(places), self._span / 400), self._span / 4, _WIDTHS)
        centres = places[np.linspace(0, len(places) - 1, min(len(places), _CENTRES)).astype(int)]
        self._grid = np.stack(np.meshgrid(centres, self.widths), axis=-1).reshape(-1, 2)
        self._candidates = self._columns(self._grid)

    def _columns(self, shapes: Array) -> Array:
        squares = np.square((self._x - shapes[:, :1]) / shapes[:, 1:])
        return np.asarray(
            (1 / (1 + squares) if self._family.lorentzian else np.exp(-squares / 2)) * self._weights
        )

    def _basis(self, shapes: Array) -> Array:
        baseline = np.vander(self._x, 1 + self._family.sloping, increasing=True).T * self._weights
        return np.vstack([self._columns(shapes), baseline])

    def _theta(self, shapes: Array) -> Array:
        basis = self._basis(shapes)
        sizes = np.abs(basis).max(axis=1) + 1e-300
        linear = np.linalg.lstsq(basis.T / sizes, self._data.y * self._weights)[0] / sizes
        return np.append(np.column_stack([linear[: len(shapes)], shapes]), linear[len(shapes) :])

    def extended(self, shapes: Array, sign: int = 0) -> list[Array]:
        """Return sums with one peak more: where it removes the most squares, or by splitting one in two.

        With a `sign`, the new peak points that way, and is narrow enough to leave room for the others.
        """
        axes, y = np.linalg.qr(self._basis(shapes).T)[0], self._data.y * self._weights
        rest = self._candidates - self._candidates @ axes @ axes.T
        gains, found = (
            np.square(rest @ y)
            / (np.vecdot(rest, rest) + 1e-9 * np.vecdot(self._candidates, self._candidates) + 1e-300),
            [],
        )
        if sign:
            gains[(sign * (rest @ y) < 0) | (self._grid[:, 1] > self._span / 4 / self._family.count)] = 0.0
        for _ in range(_NEW_PEAKS):
            centre, width = new = self._grid[gains.argmax()]
            found.append(np.vstack([shapes, new]))
            gains[np.abs(self._grid[:, 0] - centre) < width] = 0.0
        for index in range(len(shapes)):
            centre, width = shapes[index]
            found.append(np.vstack([shapes, (centre + 0.6 * width, 0.7 * width)]))
            found[-1][index] = centre - 0.6 * width, 0.7 * width
        return found

    def completed(self, centres: Array) -> list[Array]:
        """Return the θ of whole sums, best first, whose first peaks start at these centres."""
        placed = [np.column_stack([centres, 0 * centres + width]) for width in self.widths[:-1]]
        thetas = self.descended(placed) if len(centres) else [np.empty(0)]
        if len(centres) == self._family.count or not thetas:
            return thetas
        for _ in range(len(centres), self._family.count):
            thetas = self.descended([more for theta in thetas for more in self.extended(_shapes(theta))])
        # An early peak can go to a dip between the true ones, so peaks that all point one way are tried too.
        sums = list(map(_shapes, thetas))
        for sign in (1, -1):
            sums.append(placed[2])
            while len(sums[-1]) < self._family.count:
                sums[-1] = self.extended(sums[-1], sign)[0]
        thetas = self.descended(sums)
        return [self.exchanged(theta, len(centres)) for theta in thetas[:1]] + thetas

    def exchanged(self, theta: Array, placed: int) -> Array:
        """Return θ after moving any peak but the first `placed` elsewhere, for as long as that helps."""
        for _ in range(2 * self._family.count):
            shapes = _shapes(theta)
            sums = [
                more
                for out in range(placed, len(shapes))
                for more in self.extended(np.delete(shapes, out, axis=0))
            ]
            sums = [*sorted(sums, key=self._sse)[:_EXCHANGES], *sums[:: _NEW_PEAKS + len(shapes) - 1]]
            found = self.descended(sums)
            if not found or self._sse(_shapes(found[0])) > 0.999 * self._sse(shapes):
                break
            theta = found[0]
        return theta

    def _sse(self, shapes: Array) -> float:
        axes, y = np.linalg.qr(self._basis(shapes).T)[0], self._data.y * self._weights
        return float(np.square(y - axes @ (y @ axes)).sum())

    def descended(self, sums: list[Array]) -> list[Array]:
        """Return the best distinct θ that these sums, all of one size, descend to."""
        if not sums:
            return []
        family, data, weights = self._family, self._data, self._weights
        curve = peaks(len(sums[0]), family.lorentzian, family.sloping).bind(data, {})
        assert isinstance(curve, BoundFormula)

        def linearise(thetas: Array) -> tuple[Array, Array, Array]:
            values, jacobian = curve.linearise(thetas, data.x)
            return (data.y - values) * weights, jacobian * weights, np.full(len(thetas), EPSILON)

        found = levenberg_marquardt(
            linearise, np.array([*map(self._theta, sums)]), 40, 1e-4, cancel=self._cancel
        )
        # Two peaks that grow to cancel each other may still be falling, so the settled ones go first.
        order = np.lexsort((found.sse, ~found.converged))
        order = order[np.isfinite(found.sse[order])]
        distinct = np.abs(np.diff(found.sse[order], prepend=np.inf)) > 1e-5 * found.sse[order]
        return list(found.thetas[order[distinct][:_KEPT]])


def _shapes(theta: Array) -> Array:
    found = theta[: len(theta) // 3 * 3].reshape(-1, 3)[:, 1:].copy()
    found[:, 1] = np.abs(found[:, 1])
    return found


def peak_starts(
    curve: BoundFormula, data: Dataset, given: Mapping[str, float], cancel: CancelCheck
) -> list[Array]:
    """Return starts (p,) for a sum of peaks, best first; none for any other curve, or other given values.

    The peaks whose centres are given or held are fitted first. Their numbers go to the nearest found.
    """
    family = curve.family
    if not isinstance(family, Peaks) or not all(name.startswith("centre") for name in given):
        return []
    data, known = data.take(stratified_rows(len(data), _POINTS)), {**dict(curve.held), **given}
    if len(np.unique(data.x[0])) < len(family.parameter_names):
        return []
    placed = [number for number in range(family.count) if f"centre{number + 1}" in known]
    centres = np.array([known[f"centre{number + 1}"] for number in placed])
    thetas = _Pursuit(family, data, cancel).completed(centres)
    numbers, starts = [*placed, *(number for number in range(family.count) if number not in placed)], []
    for theta in thetas:
        rows = np.column_stack([theta[: 3 * family.count : 3], _shapes(theta)])
        orders = np.array(list(permutations(range(family.count))))
        rows = rows[orders[np.square(rows[orders[:, : len(placed)], 1] - centres).sum(axis=1).argmin()]]
        values = {
            f"{part}{n + 1}": v
            for n, row in zip(numbers, rows, strict=True)
            for part, v in zip(PARTS, row, strict=True)
        }
        values |= zip(("baseline", "slope"), theta[3 * family.count :], strict=False)
        starts.append(np.array([values[name] for name in curve.names]))
    return starts
