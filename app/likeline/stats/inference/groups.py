"""Whether groups differ: the fit against one curve for all, and against a curve for each."""

from dataclasses import dataclass, replace

import numpy as np

from likeline.stats.base.failure import CancelCheck, Failure, never_cancel
from likeline.stats.curves.grouped import BoundGroups, GroupedCurve, common_name, in_group
from likeline.stats.fitting.bounds import StartedCurve
from likeline.stats.fitting.fit import Fit, fit
from likeline.stats.inference.nested import NestedTest, nested_test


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
