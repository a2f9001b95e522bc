"""The least-squares optima of a formula that is fitted to several groups at once."""

from collections.abc import Mapping

import numpy as np

from likeline.stats.base.dataset import Array, Dataset
from likeline.stats.base.failure import CancelCheck, SpecError
from likeline.stats.curves.formula import BoundFormula, unknown_parameters
from likeline.stats.curves.grouped import BoundGroups, common_name, in_group
from likeline.stats.model.design import Design
from likeline.stats.solvers.search.optima import descend, find_optima

_MOST_POINTS = 4000  # on which rival starts are compared
_MOST_LEADS = 3  # groups whose own optimum is tried as the start of the others


def group_optima(
    curve: BoundGroups, data: Dataset, given: Mapping[str, float], cancel: CancelCheck
) -> list[Array]:
    """Return the distinct optima, each (p,) and best first, reached from the pooled and the separate fits.

    Raises SpecError if `given` names a parameter that the formula lacks.
    """
    member, layout, pooled = curve.member, curve.layout, data.pooled()
    assert isinstance(member, BoundFormula)
    common = {common_name(name, layout.labels): value for name, value in given.items()}
    if unknown := unknown_parameters(common, member.family.parameter_names, "start"):
        raise SpecError(unknown)
    everywhere = {name: value for name, value in given.items() if name in member.names}
    together = [
        member.conventional(one, everywhere) for one in find_optima(member, pooled, everywhere, cancel)[:1]
    ]
    apart: list[Array | None] = []
    for code, label in enumerate(layout.labels if layout.own_counts.any() else ()):
        own = {name: given[in_group(name, label)] for name in member.names if in_group(name, label) in given}
        found = find_optima(member, pooled.take(np.flatnonzero(data.codes == code)), everywhere | own, cancel)
        apart.append(member.conventional(found[0], everywhere | own) if found else None)
    settled = [theta for theta in apart if theta is not None]
    tables = [np.tile(theta, (len(layout.labels), 1)) for theta in together]
    if settled:
        typical = np.median(settled, axis=0)
        separate = np.array([typical if theta is None else theta for theta in apart])
        for lead in [typical, *together, *settled[:_MOST_LEADS]] if layout.shared else [typical]:
            tables.append(separate.copy())
            tables[-1][:, layout.shared] = lead[layout.shared]
        if layout.shared or len(settled) < len(apart):
            tables += [np.tile(theta, (len(layout.labels), 1)) for theta in settled[:_MOST_LEADS]]
    few = Design(data, curve).thinned(max(_MOST_POINTS, 100 * len(layout.labels))).data
    ends = [
        descend(curve, few, curve.from_member_thetas(table), 200, cancel=cancel) for table in tables[::-1]
    ]
    ends = sorted((end for end in ends if end.converged[0]), key=lambda end: end.sse[0])
    if len(few) < len(data):
        ends = [descend(curve, data, end.thetas[0], 60, cancel=cancel) for end in ends[:1]]
    distinct = [
        end for rank, end in enumerate(ends) if not rank or end.sse[0] > ends[rank - 1].sse[0] * (1 + 1e-6)
    ]
    return [end.thetas[0] for end in distinct if end.converged[0]]
