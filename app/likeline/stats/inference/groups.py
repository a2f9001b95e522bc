"""Inference on groups: the fit against one curve and against separate ones, and profiles group by group."""

from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.curves.grouped import BoundGroups, GroupedCurve, common_name, in_group
from likeline.stats.fitting.bounds import StartedCurve
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.critical import Pivot, critical_value
from likeline.stats.inference.nested import NestedTest, nested_test
from likeline.stats.inference.profile_intervals import profile_intervals
from likeline.stats.model.model import Model, parameters_from

_MANY_GROUPS = 5


@dataclass(frozen=True)
class GroupTests:
    """Each is None where it does not apply, and a Failure where the other fit does not exist."""

    one_curve: NestedTest | Failure | None = None
    separate_curves: NestedTest | Failure | None = None


def _sharing(found: Fit, shared: tuple[str, ...], cancel: CancelCheck, *, search: bool) -> Fit | Failure:
    """Return the likelier of the fit that descends from this one and, with `search`, a cold one."""
    model, labels = found.model.with_at_bounds({}), found.data.groups
    assert isinstance(model.curve, GroupedCurve)
    own = tuple(one for one in model.parameters if common_name(one.name, labels) == one.name)
    model = replace(
        model,
        curve=GroupedCurve(model.curve.member, shared),
        parameters=own if len(shared) else model.parameters,
    )
    by_name: dict[str, list[float]] = {}
    for name, value in found.estimates.items():
        by_name.setdefault(common_name(name, labels), []).append(value)
    values = {name: float(np.median(each)) for name, each in by_name.items()}
    values |= {in_group(name, label): values[name] for name in by_name for label in labels} | found.estimates
    models = [replace(model, curve=StartedCurve(model.curve, values))]
    models += [model] * (search and not found.curve.takes_link)
    tries = [fit(found.data, one, cancel) for one in models]
    fits = [one for one in tries if isinstance(one, Fit)]
    return max(fits, key=lambda one: one.log_likelihood or 0.0) if fits else tries[-1]


def group_tests(found: Fit, cancel: CancelCheck = never_cancel, *, search: bool = True) -> GroupTests:
    """Return the nested tests of a grouped fit. Without `search`, the other fits only descend from it."""
    curve, labels = found.curve, found.data.groups
    if not isinstance(curve, BoundGroups) or len(labels) < 2 or found.penalised:
        return GroupTests()
    asked = found.model.with_at_bounds({})
    shared = tuple(name for name in asked.shared if name not in asked.fixed)
    every = tuple(sorted({common_name(name, labels) for name in found.estimates}))
    # One curve is no special case of a model that holds or bounds a single group's parameter.
    nested = all(common_name(name, labels) == name for name in (*asked.fixed, *asked.bounds))
    one: NestedTest | Failure | None = None
    separate: NestedTest | Failure | None = None
    if nested and set(every) != set(shared):
        smaller = _sharing(found, every, cancel, search=search)
        one = smaller if isinstance(smaller, Failure) else nested_test(smaller, found)
    if shared:
        larger = _sharing(found, (), cancel, search=search)
        separate = larger if isinstance(larger, Failure) else nested_test(found, larger)
    return GroupTests(one, separate)


def separate_profiles(found: Fit, cancel: CancelCheck, level: float) -> Array | None:
    """Return the profile intervals (p, 2) of many groups that share nothing; None for any other fit.

    Under least squares a group's parameter moves only its own squares. So each group is profiled alone, at a
    known σ that allows them the same rise, t²·s², as in the whole fit.
    """
    curve, sigma = found.curve, found.model.scale or found.residual_sd
    if not isinstance(curve, BoundGroups) or curve.layout.shared or len(curve.layout.labels) < _MANY_GROUPS:
        return None
    if curve.takes_link or not (found.is_least_squares and sigma) or found.exact or found.reference.lagging:
        return None
    from likeline.stats.curves.formula import BoundFormula, parse_formula  # loads the formula language

    assert isinstance(curve.member, BoundFormula)
    scale, limits = (
        sigma * critical_value(found, level) / Pivot().quantile(level),
        np.empty((len(found.names), 2)),
    )
    family, pooled, codes = curve.member.family, found.data.pooled(), found.data.codes
    # As a typed formula it keeps the origin of x that all the groups have.
    formula = parse_formula(family.formula)
    for code, (theta, places) in enumerate(
        zip(curve.member_thetas(found.best.theta), curve.layout.places, strict=True)
    ):
        if (places < 0).all():
            continue
        values = dict(zip(curve.member.names, theta.tolist(), strict=True))
        held = dict(curve.member.held) | {
            name: values[name] for name, at in zip(values, places, strict=True) if at < 0
        }
        model = Model(StartedCurve(formula, values), found.noise, scale, parameters=parameters_from({}, held))
        alone = fit(pooled.take(np.flatnonzero(codes == code)), model, cancel, second_route=False)
        if isinstance(alone, Failure) or (own := profile_intervals(alone, cancel, level)) is None:
            return None
        limits[places[places >= 0]] = own
    return limits
