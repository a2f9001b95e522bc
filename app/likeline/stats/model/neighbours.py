"""Which point comes before each along x, within its group, and how far before."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from likeline.stats.base.dataset import Array, Dataset, Indices


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each array is (n,). All but `order` are in the data's own order."""

    order: Indices  # the rows by group, then by x
    before: Indices  # the row before each; the first of a group names itself
    after: Indices  # likewise the row after
    linked: Array  # 1 where there is a row before, else 0
    gaps: Array  # the distance to that row, in shortest gaps; 1 where there is none
    step: float  # the median gap, in shortest gaps
    repeated: int | None  # a row that has the x of the one before, if any does


# Profiles and maps make many likelihoods of one data set, which is sorted only once.
_known: "WeakKeyDictionary[Dataset, Neighbours]" = WeakKeyDictionary()


def neighbours(data: Dataset) -> Neighbours:
    """Return each row's neighbour along the first predictor."""
    if (found := _known.get(data)) is None:
        found = _known[data] = _sorted(data)
    return found


def _sorted(data: Dataset) -> Neighbours:
    x, n = data.x[0], len(data)
    order = np.lexsort((x, data.x[-1])) if data.groups else x.argsort(kind="stable")
    before = np.arange(n)
    before[order[1:]] = order[:-1]
    if data.groups:
        before = np.where(data.x[-1][before] == data.x[-1], before, np.arange(n))
    linked, gaps = before != np.arange(n), x - x[before]
    after = np.arange(n)
    after[before[linked]] = after[linked]
    apart = gaps[linked & (gaps > 0)]
    repeated = int((linked & (gaps == 0)).argmax()) if len(apart) < linked.sum() else None
    if not len(apart):
        return Neighbours(order, before, after, linked * 1.0, np.ones(n), 1.0, repeated)
    shortest, middle = apart.min(), [(len(apart) - 1) // 2, len(apart) // 2]
    apart.partition(middle)
    step = float(apart[middle].sum() / 2 / shortest)
    return Neighbours(
        order, before, after, linked * 1.0, np.where(linked, gaps / shortest, 1.0), step, repeated
    )


def carried(links: Array, noise: Array) -> Array:
    """Return e, where e[i] = links[i]·e[i − 1] + noise[i] along the last axis, in log n passes."""
    noise, reach = noise.copy(), 1
    while reach < len(links) and links.max() > 1e-17:
        noise[..., reach:] += links[reach:] * noise[..., :-reach]
        links = np.append(np.zeros(reach), links[reach:] * links[:-reach])
        reach *= 2
    return noise
