"""The least-squares optima of a formula that is fitted to several groups at once."""

from collections.abc import Mapping

import numpy as np

from likeline.stats.base.dataset import Array, Dataset, stratified_rows
from likeline.stats.base.failure import CancelCheck, SpecError
from likeline.stats.curves.formula import BoundFormula, unknown_parameters
from likeline.stats.curves.grouped import BoundGroups, common_name, in_group
from likeline.stats.model.design import Design
from likeline.stats.solvers.qr import least_squares
from likeline.stats.solvers.search.optima import descend, find_optima

_MOST_POINTS = 4000  # of a group, or of all of them together, on which a search runs
_MOST_LEADS = 3  # groups whose own optimum is tried as the start of the others
_ALWAYS_SEARCHED = 6  # groups
_MANY_PARAMETERS = 50


def _searched(
    member: BoundFormula, data: Dataset, given: Mapping[str, float], cancel: CancelCheck
) -> Array | None:
    found = find_optima(member, data.take(stratified_rows(len(data), _MOST_POINTS)), given, cancel)
    return member.conventional(found[0], given) if found else None


def _separate_optima(
    curve: BoundGroups, member: BoundFormula, data: Dataset, given: Mapping[str, float], cancel: CancelCheck
) -> list[Array | None]:
    """Return each group's own optimum, if it has one.

    After the first few, a group is searched only if a descent from theirs leaves it with more scatter.
    """
    pooled, codes, found, variances = data.pooled(), data.codes, list[Array | None](), list[float]()
    everywhere = {name: value for name, value in given.items() if name in member.names}
    for code, label in enumerate(curve.layout.labels):
        rows = np.flatnonzero(codes == code)
        design = Design(pooled.take(rows[stratified_rows(len(rows), _MOST_POINTS)]), member)
        own = {name: given[in_group(name, label)] for name in member.names if in_group(name, label) in given}

        def variance(theta: Array, design: Design = design) -> float:
            return float(np.square(design.residuals(theta)).sum()) / max(len(design) - len(theta), 1)

        if len(variances) >= _ALWAYS_SEARCHED and not own and len(design) > len(member.names):
            typical = np.median([theta for theta in found if theta is not None], axis=0)
            end = descend(member, design.data, typical, 50, cancel=cancel)
            if end.converged[0] and variance(end.thetas[0]) <= 2 * np.median(variances):
                found.append(member.conventional(end.thetas[0], everywhere))
                continue
        found.append(theta := _searched(member, design.data, everywhere | own, cancel))
        variances += [] if theta is None else [variance(theta)]
    return found


def group_optima(
    curve: BoundGroups, data: Dataset, given: Mapping[str, float], cancel: CancelCheck
) -> list[Array]:
    """Return the distinct optima, each (p,) and best first, reached from the pooled and the separate fits.

    Raises SpecError if `given` names a parameter that the formula lacks.
    """
    member, layout = curve.member, curve.layout
    assert isinstance(member, BoundFormula)
    common = {common_name(name, layout.labels): value for name, value in given.items()}
    if unknown := unknown_parameters(common, member.family.parameter_names, "start"):
        raise SpecError(unknown)
    apart = _separate_optima(curve, member, data, given, cancel) if layout.own_counts.any() else [None]
    settled, tables = [theta for theta in apart if theta is not None], list[Array]()
    leads = settled[:_MOST_LEADS]
    # With nothing shared or held, and an optimum for every group, the separate fits are the answer.
    if entangled := bool(layout.shared or (layout.places < 0).any() or len(settled) < len(apart)):
        everywhere = {name: value for name, value in given.items() if name in member.names}
        if (together := _searched(member, data.pooled(), everywhere, cancel)) is not None:
            leads.append(together)
    if settled:
        typical = np.median(settled, axis=0)
        separate = np.array([typical if theta is None else theta for theta in apart])
        for lead in [typical, *leads] if layout.shared else [typical]:
            tables.append(separate.copy())
            tables[-1][:, layout.shared] = lead[layout.shared]
    tables += [np.tile(theta, (len(layout.labels), 1)) for theta in leads if entangled]
    design = Design(data, curve)
    few = design.thinned(max(_MOST_POINTS, 100 * len(layout.labels))).data
    if len(curve.names) > _MANY_PARAMETERS:  # each descent is dear, so only the best two starts get one
        misses = (
            Design(few, curve).residuals(curve.from_member_thetas(np.array(tables)))
            if tables
            else np.empty((0, 1))
        )
        tables = [tables[index] for index in np.vecdot(misses, misses).argsort()[:2]]
    ends = [descend(curve, few, curve.from_member_thetas(table), 200, cancel=cancel) for table in tables]
    ends = sorted((end for end in ends if end.converged[0]), key=lambda end: end.sse[0])
    if len(few) < len(data):
        sums = least_squares(design, ends[0].thetas[0], cancel, tolerance=1e-16) if ends else None
        if sums and sums.target @ sums.target <= 1e-10 * sums.floor:
            return [sums.origin]
        ends = [descend(curve, data, end.thetas[0], 60, cancel=cancel) for end in ends[:1]]
        return [end.thetas[0] for end in ends if end.converged[0]]
    return [
        end.thetas[0]
        for rank, end in enumerate(ends)
        if not rank or end.sse[0] > ends[rank - 1].sse[0] * (1 + 1e-6)
    ]
