"""Quantities worked out from a fit's parameters, with errors by the delta method."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import SpecError
from likeline.stats.curves.grouped import common_name, in_group
from likeline.stats.expression.autodiff import Tape
from likeline.stats.expression.parser import parse_expression
from likeline.stats.expression.tokens import right_side_start
from likeline.stats.expression.tree import Node, parameter
from likeline.stats.fitting.result import Fit
from likeline.stats.inference.critical import LEVEL, critical_value
from likeline.stats.numerics.linalg import lengths

_MOST_NODES = 5000  # once the quantities that it uses are written out
_STEPS, _FAR = np.linspace(0, 1, 33), np.append(0, np.geomspace(1e-3, 1e30, 32))
_RUN_AWAY = 1e9  # times its estimate, at the far end of an unbounded interval


@dataclass(frozen=True, eq=False)
class Definition:
    """One quantity as a function of the parameters. A formula in a group's parameters has one a group."""

    name: str
    text: str  # as it was typed: `g = 4*pi^2/slope`
    tree: Node | None  # over the parameters alone
    mistake: SpecError | None = None


@dataclass(frozen=True)
class Quantity:
    name: str
    text: str
    estimate: float | None = None
    std_error: float | None = None
    interval: tuple[float, float] | None = None
    problem: str = ""  # why there is no estimate

    @property
    def formula(self) -> str:
        return self.text[right_side_start(self.text) :].strip()


def name_of(text: str) -> str:
    """Return what a definition calls its quantity: the text before `=`, or else the formula itself."""
    start = right_side_start(text)
    return " ".join(
        (text[: start - 1] if start else text).strip().removeprefix("{").removesuffix("}").split()
    )


def _parsed(text: str, names: Iterable[str]) -> Node:
    """Return the formula's tree. A name with a group, as in K_m[treated], needs no braces."""
    start, names = right_side_start(text), list(names)
    if start and not name_of(text):
        raise SpecError("The quantity needs a name before “=”, as in g = 4*pi^2/slope.", 0)
    bracketed = sorted((name for name in names if name.endswith("]") and name in text), key=len, reverse=True)
    formula = text[start:]
    if bracketed:
        pattern = rf"\{{[^{{}}]*\}}|(?<!\w)(?:{'|'.join(map(re.escape, bracketed))})"
        formula = re.sub(
            pattern, lambda found: found[0] if found[0][0] == "{" else f"{{{found[0]}}}", formula
        )
    return parse_expression(text[:start] + formula, names, "parameter", start)


def _defined(text: str, known: Mapping[str, Node], groups: tuple[str, ...]) -> Iterator[tuple[str, Node]]:
    name, apart = name_of(text), {common_name(each, groups): None for each in known}.keys() - known.keys()
    if name in known or name in apart:
        raise SpecError(f"There is already something called {name}. Choose another name.", 0)
    tree = _parsed(text, [*sorted(apart), *known])
    for label in [None] if apart.isdisjoint(tree.parameters) else groups:
        own = {each: in_group(each, label or "") if each in apart else each for each in tree.parameters}
        whole = tree.substitute({parameter(each): known[own[each]] for each in own})
        if next((True for count, _ in enumerate(whole.walk()) if count > _MOST_NODES), False):
            raise SpecError("The formula is too long once the quantities in it are written out.", 0)
        yield name if label is None else in_group(name, label), whole


@lru_cache(maxsize=32)
def define(
    texts: tuple[str, ...], names: tuple[str, ...], groups: tuple[str, ...] = ()
) -> tuple[Definition, ...]:
    """Return the quantities that these texts define. Each may use the parameters and the ones before it."""
    known, found = {name: parameter(name) for name in names}, list[Definition]()
    for text in texts:
        try:
            trees = dict(_defined(text, known, groups))
        except SpecError as mistake:
            found.append(Definition(name_of(text), text, None, mistake))
        else:
            known |= trees
            found += [Definition(name, text, tree) for name, tree in trees.items()]
    return tuple(found)


def parameter_values(fit: Fit) -> dict[str, float]:
    """Return the value of every parameter that a formula may name: fitted, at a bound, or held."""
    values, groups = fit.estimates | fit.model.fixed, fit.data.groups
    for name in {common_name(name, groups) for name in values} & fit.model.fixed.keys():
        if any(in_group(name, label) in values for label in groups):  # held, but one group has its own value
            values = {in_group(name, label): values[name] for label in groups} | values
            del values[name]
    return values


@lru_cache(maxsize=1024)
def _tape(definition: Definition) -> tuple[Tape, tuple[str, ...]]:
    assert definition.tree is not None
    names = tuple(definition.tree.parameters)
    return Tape(definition.tree, names), names


@np.errstate(all="ignore")
def derive(fit: Fit, texts: tuple[str, ...], level: float = LEVEL) -> tuple[Quantity, ...]:
    """Return each quantity with its standard error √(∇ᵀ·Cov·∇) and its interval.

    Held parameters, and those at a bound, count as exact.
    """
    if not texts:
        return ()
    values, places = parameter_values(fit), {name: index for index, name in enumerate(fit.names)}
    root = None if fit.error_root is None else fit.curve.parameter_map @ fit.error_root
    found = []
    for one in define(texts, tuple(values), fit.data.groups):
        if one.mistake:
            found.append(Quantity(one.name, one.text, problem=str(one.mistake)))
            continue
        tape, names = _tape(one)
        free = [place for place, name in enumerate(names) if name in places]
        value, slopes = tape.linearise(np.array([[values[name] for name in names]]), (np.zeros(1),), free)
        if not math.isfinite(estimate := float(value[0, 0])):
            found.append(Quantity(one.name, one.text, problem="It is undefined at the fitted values."))
            continue
        error = math.nan
        if root is not None and free:
            error = float(lengths(slopes[0, :, 0] @ root[[places[names[place]] for place in free]]))
        if math.isfinite(error):
            reach = critical_value(fit, level) * error
            found.append(Quantity(one.name, one.text, estimate, error, (estimate - reach, estimate + reach)))
        else:
            found.append(Quantity(one.name, one.text, estimate))
    return tuple(found)


@np.errstate(all="ignore")
def profiled(fit: Fit, texts: tuple[str, ...], limits: Array | None) -> dict[str, tuple[float, float] | None]:
    """Return the profile interval of each quantity that rests on one free parameter, from that one's (p, 2).

    It is the range of the quantity over the parameter's interval, since a profile does not depend on how the
    parameter is written. It is None without `limits`. One that is not monotone there is left out.
    """
    values, found = parameter_values(fit), dict[str, tuple[float, float] | None]()
    for one in define(texts, tuple(values), fit.data.groups):
        if one.tree is None or len(free := [name for name in one.tree.parameters if name in fit.names]) != 1:
            continue
        if limits is None:
            found[one.name] = None
            continue
        (tape, names), centre = _tape(one), values[free[0]]
        below, above = (
            centre + (end - centre) * _STEPS
            if math.isfinite(end)
            else centre + np.sign(end) * (abs(centre) or 1) * _FAR
            for end in limits[fit.names.index(free[0])].tolist()
        )
        tried = np.tile([values[name] for name in names], (2 * len(_STEPS), 1))
        tried[:, names.index(free[0])] = np.append(below[::-1], above)
        results = tape.values(tried, (np.zeros(1),))[:, 0]
        steps = np.diff(results)
        if (steps >= 0).all() or (steps <= 0).all():  # so never across a pole, or where it is undefined
            ends = np.where(
                np.abs(results) > _RUN_AWAY * abs(results[len(_STEPS)]), np.inf * results, results
            )
            low, high = sorted(
                np.where(np.isinf(limits[fit.names.index(free[0])]), ends[[0, -1]], results[[0, -1]]).tolist()
            )
            found[one.name] = (low, high)
    return found
