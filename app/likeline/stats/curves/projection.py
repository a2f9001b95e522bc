"""Each point's nearest place on a curve, with distance measured in its error bars on x and y."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from likeline.stats.base.dataset import Array, Dataset, Indices
from likeline.stats.curves.base import BoundCurve

_SETTLED = 1e-7  # a step this short, in error bars on x, ends the search
_GRID = np.linspace(-1.0, 1.0, 33)
_FEW = 256


class Projection(NamedTuple):
    """Each is (n,) or (k, n), or broadcasts to it, and is in units of the point's own error bars."""

    shift: Array  # (ξ − x)/σx, where ξ is the x of the nearest place
    miss: Array  # (y − f(ξ))/σy
    slope: Array  # f′(ξ)·σx/σy
    bend: Array  # roughly f″(ξ)·σx²/σy

    @property
    def squares(self) -> Array:
        """Each point's squared distance from the curve: its share of χ²."""
        return self.shift * self.shift + self.miss * self.miss

    @property
    def distances(self) -> Array:
        """The same distances, positive above the curve."""
        return np.copysign(np.sqrt(self.squares), self.miss)


class _Points(NamedTuple):
    curve: BoundCurve
    theta: Array
    x: tuple[Array, ...]
    x_error: Array
    y: Array
    y_error: Array

    def at(self, shift: Array | None) -> tuple[Array, Array]:
        """Return the miss and the slope where x has moved by this many error bars."""
        x = self.x if shift is None else (self.x[0] + shift * self.x_error, *self.x[1:])
        values, slopes = self.curve.tangent(self.theta, x)
        return (self.y - values) / self.y_error, slopes * (self.x_error / self.y_error)

    def chosen(self, where: tuple[Indices, ...]) -> "_Points":
        """Return these (curve, point) pairs of one group, one to a row, to be tried along `_GRID`."""
        theta = self.theta[where[0]] if len(where) > 1 else np.tile(self.theta, (len(where[0]), 1))
        x, x_error, y, y_error = (c[where[-1], None] for c in (self.x[0], self.x_error, self.y, self.y_error))
        codes = (np.full(len(_GRID), column[where[-1][0]]) for column in self.x[1:])
        return _Points(self.curve, theta, (x, *codes), x_error, y, y_error)


def _onto_tangent(shift: Array, miss: Array, slope: Array) -> tuple[Array, Array]:
    """Return the shift and the miss at the nearest place on the tangent: York's formula."""
    miss = (miss + slope * shift) / (1 + slope * slope)
    return slope * miss, miss


@np.errstate(all="ignore")
def project(curve: BoundCurve, theta: Array, data: Dataset, *, rough: bool = False) -> Projection:
    """Return every point's nearest place on the curves θ, of shape (p,) or (k, p).

    A line takes one step. Any other curve takes Newton steps from the measured x, and a point that does not
    settle, or that another branch may lie nearer to, is then searched for on a grid. `rough` only steps.
    """
    assert data.x_error is not None and data.y_error is not None
    points = _Points(curve, theta, data.x, data.x_error, data.y, data.y_error)
    vertical, first_slope = points.at(None)
    miss = vertical / (1 + first_slope * first_slope)
    shift = first_slope * miss
    if curve.straight:
        return Projection(shift, miss, first_slope, np.zeros(1))
    for remaining in range(1 if rough else 7, -1, -1):
        miss, slope = points.at(shift)
        bend = (slope - first_slope) * shift / (shift * shift + 1e-12)
        stiffness = 1 + slope * slope
        step = (miss * slope - shift) / np.maximum(stiffness - miss * bend, 0.3 * stiffness)
        unsettled = ~(np.abs(step) < _SETTLED)
        if not remaining or not unsettled.any():
            break
        shift = shift + step
    # Steps that went astray leave the point where it was measured.
    if unsettled.any() and (astray := ~(shift * shift + miss * miss <= vertical * vertical)).any():
        shift[astray], miss[astray], slope = 0.0, vertical[astray], np.where(astray, first_slope, slope)
    found = Projection(shift, miss, slope, bend if not unsettled.any() else np.nan_to_num(bend))
    return found if rough else _checked(points, data, found, unsettled)


def slide(curve: BoundCurve, theta: Array, data: Dataset, shift: Array | None) -> Projection:
    """Return the nearest places on the tangents at these shifts: one step of `project`, for θ (p,)."""
    assert data.x_error is not None and data.y_error is not None
    miss, slope = _Points(curve, theta, data.x, data.x_error, data.y, data.y_error).at(shift)
    return Projection(
        *_onto_tangent(np.zeros(1) if shift is None else shift, miss, slope), slope, np.zeros(1)
    )


def are_nearest(curve: BoundCurve, theta: Array, data: Dataset, found: Projection) -> bool:
    """Say whether no point that is far from its place on the curve θ (p,) has a nearer one elsewhere."""
    assert data.x_error is not None and data.y_error is not None
    points = _Points(curve, theta, data.x, data.x_error, data.y, data.y_error)
    copy = Projection(found.shift.copy(), found.miss.copy(), found.slope, np.zeros(len(data)))
    return bool(
        np.abs(_checked(points, data, copy, np.zeros(len(data), bool), False).shift - found.shift).max()
        < 0.01
    )


def _checked(
    points: _Points, data: Dataset, found: Projection, unsettled: NDArray[np.bool_], polish: bool = True
) -> Projection:
    """Return the projection, after a search for each point that is unsettled or may have a nearer branch."""
    squares, bend = found.squares, found.bend
    # A bend shows only where a point lies, so among few points any one's counts for all.
    bends = np.abs(bend) if len(data) > _FEW else np.abs(bend).max(axis=-1, keepdims=True, initial=0.0)
    doubtful = unsettled | (squares > 9.0) | (bends * squares > 0.5)
    for code in range(len(data.groups) or 1):
        if (own := doubtful & (data.codes == code) if data.groups else doubtful).any():
            found = _searched(points, found, np.nonzero(own), unsettled)
    if not polish:
        return found
    ends = _onto_tangent(*found[:3])
    # At a corner, or at the end of the curve's domain, the nearest place has no tangent to slide along.
    smooth = np.abs(ends[0] - found.shift) < 100 * _SETTLED
    return found._replace(
        shift=np.where(smooth, ends[0], found.shift), miss=np.where(smooth, ends[1], found.miss)
    )


def _searched(
    points: _Points, found: Projection, where: tuple[Indices, ...], unsettled: NDArray[np.bool_]
) -> Projection:
    """Return the projection with these points searched for on ever finer grids, where that helps."""
    squares = found.shift[where] ** 2 + found.miss[where] ** 2
    # No place is nearer than the one in hand unless it is nearer in x alone.
    reach, centre = np.where(np.isfinite(squares), np.sqrt(squares), 5.0), np.zeros(len(squares))
    some = points.chosen(where)
    for level in range(16):
        shifts = centre[:, None] + reach[:, None] * _GRID
        misses, slopes = some.at(shifts)
        tried = np.fmin(shifts * shifts + misses * misses, np.inf)
        if not level:
            # A steep branch can slip between two places of the grid, but not from their tangents.
            slide = (_onto_tangent(shifts, misses, slopes)[0] - shifts).clip(
                -reach[:, None] / 32, reach[:, None] / 32
            )
            tried = np.fmin((shifts + slide) ** 2 + (misses - slopes * slide) ** 2, tried)
        best = np.arange(len(tried)), tried.argmin(axis=1)
        centre, reach = shifts[best], reach / 16
        if not level:
            elsewhere = np.abs(centre - found.shift[where]) > reach
            kept = np.flatnonzero(unsettled[where] | (elsewhere & (tried[best] < squares)))
            if not len(kept):
                return found
            where, squares = tuple(index[kept] for index in where), squares[kept]
            some, centre, reach = points.chosen(where), centre[kept], reach[kept]
        elif reach.max() < _SETTLED:
            break
    better = ~(squares <= tried[best])
    where, slope = tuple(index[better] for index in where), np.array(found.slope)
    found.shift[where], found.miss[where] = centre[better], misses[best][better]
    slope[where], found.bend[where] = slopes[best][better], 0.0
    return found._replace(slope=slope)
