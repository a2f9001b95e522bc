"""One curve for each group of points, as a single curve whose last predictor is the group's code."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import numpy as np

from likeline.stats.base.cached import cached_property
from likeline.stats.base.dataset import Array, Dataset, Indices, Predictors
from likeline.stats.base.failure import Failure, FailureCode
from likeline.stats.curves.base import BoundCurve, Curve, Scaling
from likeline.stats.curves.constrained import free_directions
from likeline.stats.curves.linear import BoundLinear
from likeline.text.escaping import latex_text, one_line
from likeline.text.numbers import number_text
from likeline.text.words import listed, plural

if TYPE_CHECKING:
    from likeline.stats.curves.formula import BoundFormula

MOST_GROUPS = 100


def in_group(name: str, label: str) -> str:
    """Return the name of one group's parameter: `K_m[treated]`."""
    return f"{name}[{label}]"


def common_name(name: str, labels: Sequence[str]) -> str:
    """Return a parameter's name without its group."""
    ends = (in_group("", label) for label in labels)
    return next((name.removesuffix(end) for end in ends if name.endswith(end)), name)


@dataclass(frozen=True, eq=False)
class GroupedCurve(Curve):
    """The same kind of curve for every group, with the `shared` parameters in common."""

    member: Curve
    shared: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        vars(self).update(spec=self.member.spec, title=self.member.title)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GroupedCurve) and (self.member, self.shared) == (other.member, other.shared)

    def __hash__(self) -> int:
        return hash((self.member, self.shared))

    def bind(self, data: Dataset, held: Mapping[str, float]) -> BoundCurve | Failure:
        """Return the bound curve. A name without a group is held in every group."""
        pooled, labels = data.pooled(), data.groups
        if not labels:
            return self.member.bind(pooled, held)
        member = self.member.bind(pooled, {})
        if isinstance(member, Failure):
            return member
        if strangers := [name for name in self.shared if name not in member.names]:
            return Failure(f"This curve has no parameter {strangers[0]} to share: {_it_has(member.names)}")
        for name in held:
            common = common_name(name, labels)
            if common not in member.names:
                return Failure(f"This curve has no parameter {name} to hold: {_it_has(member.names)}")
            if common != name and common in self.shared:
                return Failure(f"{common} is shared, so it cannot be held for one group alone.")
        everywhere = {name: value for name, value in held.items() if name in member.names}
        if everywhere and not isinstance(member, BoundLinear):
            member = self.member.bind(pooled, everywhere)
            if isinstance(member, Failure):
                return member
        curve = BoundGroups(
            member, len(pooled.x), _layout(member.names, labels, self.shared, (*held.items(),))
        )
        return (len(data) and _too_few(curve, data)) or curve


def _it_has(names: Sequence[str]) -> str:
    return f"it has {listed(names)}."


def _too_few(curve: "BoundGroups", data: Dataset) -> Failure | None:
    counts, needed = np.bincount(data.codes, minlength=len(data.groups)), curve.layout.own_counts
    if not (counts < needed).any():
        return None
    group = int((counts < needed).argmax())
    return Failure(
        f"The group “{data.groups[group]}” has {plural(int(counts[group]), 'point')}, but its curve needs "
        f"{needed[group]}. Add points, share a parameter, or leave the group out.",
        FailureCode.TOO_FEW_POINTS,
    )


@dataclass(frozen=True, eq=False)
class GroupLayout:
    """Which parameter of the whole stands for each of p parameters in each of g groups."""

    labels: tuple[str, ...]
    names: tuple[str, ...]  # of the whole: by parameter, then by group
    places: Indices  # (g, p): the position in `names`, or −1 where the parameter is held
    held: Array  # (g, p): the value where it is held, and otherwise 0
    shared: list[int]  # positions among the p

    @cached_property
    def own_counts(self) -> Indices:
        """How many free parameters each group has to itself, (g,)."""
        return np.asarray((self.places >= 0).sum(axis=1) - len(self.shared))

    @cached_property
    def holds_any(self) -> bool:
        return bool((self.places < 0).any())

    @cached_property
    def sources(self) -> Indices:
        """For each name, its first position in the flattened (g, p) array."""
        places, firsts = np.unique(self.places, return_index=True)
        return firsts[places >= 0]

    def spread(self, values: Array) -> Array:
        """Return each group's parameters (…, g, p) from those of the whole (…, len(names))."""
        if not self.names:
            return self.held
        picked = values.take(self.places, axis=-1)
        return np.where(self.places < 0, self.held, picked) if self.holds_any else picked


@lru_cache(maxsize=32)
def _layout(
    names: tuple[str, ...],
    labels: tuple[str, ...],
    shared: tuple[str, ...],
    held: tuple[tuple[str, float], ...],
) -> GroupLayout:
    fixed, free = dict(held), dict[str, int]()
    places, values = np.full((len(labels), len(names)), -1), np.zeros((len(labels), len(names)))
    for column, name in enumerate(names):
        for row, label in enumerate(labels):
            own = name if name in shared else in_group(name, label)
            if (value := fixed.get(own, fixed.get(name))) is None:
                places[row, column] = free.setdefault(own, len(free))
            else:
                values[row, column] = value
    common = [column for column, name in enumerate(names) if name in shared and name in free]
    return GroupLayout(labels, tuple(free), places, values, common)


class BoundGroups(BoundCurve):
    """Each group's own θ is `offsets[g] + bases[g] · θ[places[g]]`.

    For a formula θ is the parameters themselves. A linear curve keeps its centred coordinates: each group
    moves along orthonormal directions that leave its shared and held parameters alone.
    Given no group code, it is the first group's curve.
    """

    def __init__(self, member: BoundCurve, predictors: int, layout: GroupLayout) -> None:
        self.member, self.layout, self._predictors = member, layout, predictors
        self.names, self.scaling, self.takes_link = layout.names, member.scaling, member.takes_link
        self.linear = member.linear and not layout.held.any()
        self._offsets, self._bases, self._readers = layout.held, None, None
        if isinstance(member, BoundLinear) and (layout.shared or layout.holds_any):
            self._offsets, self._bases, self._readers = _subspaces(member.parameter_map.tobytes(), layout)

    def member_thetas(self, theta: Array) -> Array:
        """Return each group's θ for `member`: (g, p), or (k, g, p) for θ of shape (k, len(names))."""
        if self._bases is None:
            return self.layout.spread(theta)
        return np.asarray(
            self._offsets + (self._bases @ theta.take(self.layout.places, axis=-1)[..., None])[..., 0]
        )

    def from_member_thetas(self, thetas: Array) -> Array:
        """Return the inverse of `member_thetas`. A shared parameter is taken from the first group."""
        if self._readers is not None:
            thetas = (self._readers @ thetas[..., None])[..., 0]
        return thetas.reshape(*thetas.shape[:-2], self.layout.places.size).take(self.layout.sources, axis=-1)

    def _split(self, x: Predictors) -> tuple[Predictors, Indices]:
        if len(x) == self._predictors:
            return x, np.zeros(x[0].shape[-1], np.int64)
        return x[:-1], x[-1].astype(np.int64)

    def _groups(self, x: Predictors) -> Iterator[tuple[int, Indices, Predictors]]:
        x, codes = self._split(x)
        for group in range(len(self.layout.labels)):
            if len(rows := (codes == group).nonzero()[0]):
                yield group, rows, tuple(column[..., rows] for column in x)

    def _by_point(self, theta: Array, x: Predictors, codes: Indices, *, derivatives: bool) -> Array:
        thetas = self.member_thetas(theta).T.take(codes, axis=1)
        return cast("BoundFormula", self.member).stacked_by_point(thetas, x, derivatives=derivatives)

    def _scattered(self, own: Array, codes: Indices) -> Array:
        """Return each point's derivatives (p, n) in the rows of its group's θ, above one spare row."""
        rows = np.zeros((len(self.names) + 1, len(codes)))  # those of held parameters fall into the spare
        rows[self.layout.places.T.take(codes, axis=1), np.arange(len(codes))] = own
        return rows

    def values(self, theta: Array, x: Predictors) -> Array:
        if theta.ndim == 1:
            x, codes = self._split(x)
            if isinstance(self.member, BoundLinear):
                return np.asarray(
                    np.vecdot(self.member_thetas(theta).take(codes, axis=0), self.member.basis(x).T)
                )
            return np.asarray(self._by_point(theta, x, codes, derivatives=False)[0])
        thetas, values = self.member_thetas(theta), np.empty((len(theta), len(x[0])))
        for group, rows, own in self._groups(x):
            values[:, rows] = self.member.values(thetas[:, group], own)
        return values

    def tangent(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        if len(x) > self._predictors and x[-1].ndim > 1:  # each curve has its own rows
            return super().tangent(theta, x)
        thetas, (values, slopes) = self.member_thetas(theta), np.empty((2, *theta.shape[:-1], x[0].shape[-1]))
        for group, rows, own in self._groups(x):
            values[..., rows], slopes[..., rows] = self.member.tangent(thetas[..., group, :], own)
        return values, slopes

    def jacobian(self, theta: Array, x: Predictors) -> Array:
        if not isinstance(self.member, BoundLinear):
            return self.stacked(theta, x)[:-1].T
        x, codes = self._split(x)
        own = self.member.basis(x)
        if self._bases is not None:
            own = (own.T[:, None] @ self._bases[codes])[:, 0].T
        return self._scattered(own, codes)[:-1].T

    def stacked(self, theta: Array, x: Predictors) -> Array:
        if isinstance(self.member, BoundLinear):
            return super().stacked(theta, x)
        if theta.ndim == 1:
            x, codes = self._split(x)
            own = self._by_point(theta, x, codes, derivatives=True)
            stack = self._scattered(own[:-1], codes)
            stack[-1] = own[-1]
            return stack
        thetas, stack = self.member_thetas(theta), np.zeros((len(self.names) + 1, len(theta), len(x[0])))
        for group, rows, part in self._groups(x):
            own = self.member.stacked(thetas[:, group], part)
            for place, row in zip((*self.layout.places[group].tolist(), -1), own, strict=True):
                stack[place][:, rows] = row
        return stack

    def linearise(self, theta: Array, x: Predictors) -> tuple[Array, Array]:
        """Return the values and their derivatives. A formula takes θ (k, p) too, as its member does."""
        if isinstance(self.member, BoundLinear):
            return super().linearise(theta, x)
        stack = self.stacked(theta, x)
        return stack[-1], stack[:-1].swapaxes(0, -2)

    def to_parameters(self, theta: Array) -> Array:
        if not isinstance(self.member, BoundLinear):
            return theta
        every = self.member.to_parameters(self.member_thetas(theta))
        return every.reshape(*theta.shape[:-1], self.layout.places.size).take(self.layout.sources, axis=-1)

    def from_parameters(self, parameters: Array) -> Array:
        return self.from_member_thetas(self.member.from_parameters(self.layout.spread(parameters)))

    @cached_property
    def _unheld(self) -> "BoundGroups":
        """The same with 0 for each held value, which leaves only the linear part of each map."""
        if not self.layout.held.any():
            return self
        zeroed = replace(self.layout, held=0 * self.layout.held)
        return BoundGroups(self.member, self._predictors, zeroed)

    @cached_property
    def parameter_map(self) -> Array:
        return self._unheld.to_parameters(np.eye(len(self.names))).T

    @cached_property
    def inverse_map(self) -> Array:
        return self._unheld.from_parameters(np.eye(len(self.names))).T

    def flat(self, level: float) -> Array:
        return self.from_member_thetas(np.tile(self.member.flat(level), (len(self.layout.labels), 1)))

    def adopt(self, theta: Array, scaling: Scaling) -> Array:
        if scaling == self.scaling:
            return theta
        earlier = self
        if self._bases is not None and isinstance(self.member, BoundLinear):
            earlier = BoundGroups(self.member.with_scaling(scaling), self._predictors, self.layout)
        return self.from_member_thetas(self.member.adopt(earlier.member_thetas(theta), scaling))

    def member_values(self, values: Sequence[str], minus: str = "−") -> list[list[str]]:
        """Return the texts of each group's parameters, held ones too, from those of the whole."""
        return [
            [values[place] if place >= 0 else number_text(held).replace("-", minus) for place, held in pairs]
            for pairs in map(zip, self.layout.places.tolist(), self.layout.held.tolist())
        ]

    def text(self, values: Sequence[str], x_names: Sequence[str]) -> str:
        pairs = zip(self.member_values(values), self.layout.labels, strict=True)
        names = x_names[: self._predictors]
        return "; ".join(f"{self.member.text(own, names)} for {one_line(label)}" for own, label in pairs)

    def latex(self, values: Sequence[str] | None, x_names: Sequence[str]) -> str:
        names = x_names[: self._predictors]
        if values is None:
            return self.member.latex(None, names)
        pairs = zip(self.member_values(values, "-"), self.layout.labels, strict=True)
        rows = (rf"{self.member.latex(own, names)} & {latex_text(label)}" for own, label in pairs)
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"


@lru_cache(maxsize=8)  # a drag binds the same curve in most frames
def _subspaces(parameter_map: bytes, layout: GroupLayout) -> tuple[Array, Array, Array]:
    """Return each group's offset (g, p), its basis (g, p, p), and the rows (g, p, p) that read θ back."""
    size, shared = layout.places.shape[1], layout.shared
    to_parameters = np.frombuffer(parameter_map).reshape(size, size)
    units = to_parameters / np.abs(to_parameters).max(axis=1, keepdims=True)
    axes = np.linalg.qr(units[shared].T, mode="complete")[0] if shared else np.eye(size)
    common, own = axes[:, : len(shared)], axes[:, len(shared) :]
    offsets, (bases, readers) = np.zeros(layout.held.shape), np.zeros((2, len(layout.labels), size, size))
    bases[:, :, [*shared, *(column for column in range(size) if column not in shared)]] = axes
    readers[:] = bases.mT
    for group in np.flatnonzero((layout.places < 0).any(axis=1)):
        held = np.flatnonzero(layout.places[group] < 0)
        free = [column for column in range(size) if column not in (*shared, *held)]
        undo = own @ np.linalg.pinv(units[held] @ own, rcond=0)
        offsets[group] = undo @ (layout.held[group, held] / np.abs(to_parameters[held]).max(axis=1))
        across = own @ free_directions(units[held] @ own)
        bases[group][:, shared] = common - undo @ units[held] @ common
        bases[group][:, free], bases[group][:, held], readers[group][free] = across, 0.0, across.T
    return offsets, bases, readers
