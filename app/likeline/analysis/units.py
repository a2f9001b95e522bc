"""The units of the results, from those in the columns' names. One that is in any doubt is left out."""

import re
from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from likeline.analysis import derived
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.document.document import Transform
from likeline.document.table import DataColumn
from likeline.stats.curves.formula import Formula
from likeline.stats.curves.grouped import common_name
from likeline.stats.curves.linear import BoundLinear
from likeline.stats.expression.dimensions import Unit, UnitSystem, product, unknown_unit
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference.derived import define, parameter_values
from likeline.text.words import listed

_RAISED, _PLAIN = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-"
_FACTOR = re.compile(r"(?P<symbol>.+?)(?:\^?\{?(?P<power>[-−]?[1-9])\}?)?")
_WORDS = r"%|counts?|cps|days?|years?|yr|hours?|minutes?|seconds?|cells|U|Da|kDa|Gy|Sv|Wb"
_LOGARITHM = re.compile(r"(?i)(?:ln|lg|log(?:10|₁₀|2)?)(?![a-z]{2})")
_POWERS: dict[Transform, Fraction | int] = {"none": 1, "sqrt": Fraction(1, 2), "square": 2, "reciprocal": -1}


@lru_cache(maxsize=64)
def read_unit(text: str) -> Unit | None:
    """Return the unit that “mg/L”, “m s^-2” or “J/(mol·K)” spells, and None for words such as “run 1”."""
    from likeline.tables.cells.vocabulary import UNIT  # not at launch

    factors: list[tuple[Unit, int]] = []
    if re.search(r"\([^)]*/", text):
        return None
    for place, side in enumerate(text.translate(str.maketrans(_RAISED, _PLAIN)).split("/")):
        for word in re.findall(r"[^\s·⋅*()]+", "" if side.strip() == "1" else side):
            found = _FACTOR.fullmatch(word)
            if not found or not re.fullmatch(f"{UNIT}|{_WORDS}", found["symbol"]):
                return None
            power = int((found["power"] or "1").replace("−", "-"))
            factors.append(({found["symbol"]: Fraction(1)}, -power if place else power))
    return product(*factors) if factors else None


def unit_text(unit: Unit) -> str:
    """Return “m/s²”, “J/(mol·K)” or “s⁻¹”; nothing for a pure number."""

    def raised(symbol: object, power: Fraction) -> str:
        if power.denominator > 1:
            return f"{symbol}^({power})"
        return f"{symbol}{str(power).translate(str.maketrans(_PLAIN, _RAISED)) * (power != 1)}"

    above = [raised(symbol, power) for symbol, power in unit.items() if power > 0]
    below = [raised(symbol, -power if above else power) for symbol, power in unit.items() if power < 0]
    if not (above and below):
        return "·".join(above + below)
    return "·".join(above) + (f"/{below[0]}" if len(below) == 1 else f"/({'·'.join(below)})")


def _plotted_unit(column: DataColumn, transform: Transform) -> Unit:
    name, text = column.name_and_unit
    if transform not in _POWERS or _LOGARITHM.match(name):
        return {}
    unit = read_unit(text) if text and column.kind == "number" else None
    return product((unit or unknown_unit(), _POWERS[transform]))


def _parameter_units(analysis: Analysis, fit: Fit) -> dict[str, Unit | None]:
    """Return each parameter's unit, under its name without a group."""
    points, curve, system = analysis.points, analysis.document.model.curve, UnitSystem()
    variables, columns = points.variables, points.table.columns
    if not any(columns[index].name_and_unit[1] for index in (*variables.x, variables.y)):
        return {}
    if points.categories or curve.spec == "log-dose-response":  # whose x has no unit, whatever it is called
        return {}
    x = dict(enumerate(_plotted_unit(columns[index], variables.x_transform) for index in variables.x))
    is_measured = fit.best.link.name == "identity" and variables.trials is None
    y = _plotted_unit(columns[variables.y], variables.y_transform) if is_measured else {}
    if isinstance(curve, Formula):
        system.equate(system.unit_of(curve.tree, x), y)
    elif isinstance(terms := analysis.curve.bind(fit.data.pooled(), {}), BoundLinear):
        for name, (predictor, power) in zip(terms.names, terms.terms, strict=True):
            system.parameters[name] = product((y, 1), (x[predictor], -power))
    return {name: system.known(unit) for name, unit in system.parameters.items()}


def _units(analysis: Analysis, fit: Fit) -> Iterator[tuple[str, str]]:
    common, groups, names = _parameter_units(analysis, fit), fit.data.groups, tuple(parameter_values(fit))
    own = {name: common.get(common_name(name, groups)) for name in names}
    yield from ((name, unit_text(unit or {})) for name, unit in own.items())
    for one in define(derived.definitions(analysis.document), names, groups):
        if named := "=" in one.text and re.fullmatch(r".+? \((.+)\)", common_name(one.name, groups)):
            yield one.name, named[1]
        elif one.tree:
            system = UnitSystem({name: unit for name, unit in own.items() if unit is not None})
            yield one.name, unit_text(system.known(system.unit_of(one.tree, {})) or {})


@part(Cost.CHEAP, depends=lambda analysis: analysis.pages.derived)
def result_units(analysis: Analysis) -> Mapping[str, str]:
    """Return the unit of each parameter and derived quantity that has one. A typed one wins."""
    return {name: unit for name, unit in _units(analysis, analysis.fit) if unit} if analysis.fit else {}


def x_unit(analysis: Analysis) -> str:
    """Return the x column's own unit, which is that of an unknown."""
    unit = analysis.document.table.columns[analysis.document.variables.x[0]].name_and_unit[1]
    return unit if unit and read_unit(unit) else ""


def units_sentence(analysis: Analysis) -> str:
    """Return “A and c are in °C; tau is in s.”, or nothing where no parameter has a unit."""
    assert analysis.fit is not None
    units, names = result_units(analysis), dict[str, dict[str, None]]()
    for name in filter(units.__contains__, analysis.fit.estimates):
        names.setdefault(units[name], {})[common_name(name, analysis.fit.data.groups)] = None
    clauses = (
        f"{listed(list(some))} {'are' if len(some) > 1 else 'is'} in {unit}" for unit, some in names.items()
    )
    return "; ".join(clauses) + "." * bool(names)


def with_unit(name: str, unit: str | None) -> str:
    """Return a heading such as “tau (s)”."""
    return f"{name} ({unit})" if unit and f"({unit})" not in name else name
