"""What reports say of groups and bounds, of derived quantities, and of x from y."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from likeline.analysis import derived, groups, uncertainty, unknowns
from likeline.analysis.analysis import Analysis
from likeline.analysis.units import result_units, with_unit, x_unit
from likeline.analysis.unknowns import Unknown
from likeline.stats.curves.grouped import in_group
from likeline.stats.inference.nested import NestedTest
from likeline.text.escaping import one_line
from likeline.text.numbers import UNDEFINED, bounds_text, interval_text, number, with_error
from likeline.text.words import listed

LIMIT_NAMES = ("Detection limit", "Quantitation limit")


@dataclass(frozen=True)
class ReportSection:
    """A table, whose first row is its header, and then sentences. Every text is one line."""

    title: str
    rows: tuple[tuple[str, ...], ...]
    lines: tuple[str, ...]


def model_rows(analysis: Analysis) -> Iterator[tuple[str, str]]:
    """Yield the labelled lines on bounds and groups for a report's account of the model."""
    document = analysis.document
    if bounds := document.model.bounds_as_given:
        yield "Bounds", ", ".join(bounds_text(*one) for one in bounds)
    if document.variables.group is not None:
        name, shared = document.table.columns[document.variables.group].name, document.model.shared
        yield "Groups", f"by {name}: {', '.join(analysis.points.data.groups)}"
        yield "Shared", listed([*shared, *["the noise scale"] * analysis.noise.has_scale]) or "nothing"


def labelled(name: str, group: str | None) -> str:
    """Return a name with its group's label, if it has one."""
    return name if group is None else in_group(name, group)


def unknown_name(analysis: Analysis, unknown: Unknown) -> str:
    """Return what its x is called in a list of results: “conc at 0.433”, or “conc of Row 9”."""
    x = analysis.document.table.columns[analysis.document.variables.x[0]].name
    return labelled(f"{x} {'at' if unknown.row is None else 'of'} {unknown.name}", unknown.group)


def remarks(analysis: Analysis) -> list[str]:
    """Return a sentence for each quantity that has no value, and each unknown whose x is in doubt."""
    faults = [
        f"{one.name} cannot be worked out. {one.problem}"
        for one in derived.quantities(analysis)
        if one.problem
    ]
    return faults + _doubts(analysis)


def _doubts(analysis: Analysis) -> list[str]:
    return [
        f"{labelled(one.name, one.group)}: {one.remark}" for one in unknowns.unknowns(analysis) if one.remark
    ]


def result_cells(
    value: float | None, error: float | None, interval: tuple[float, float] | None
) -> tuple[str, str]:
    """Return an estimate with its error, and its interval, as texts."""
    return UNDEFINED if value is None else with_error(value, error), interval_text(interval and [*interval])


def unknown_cells(analysis: Analysis, one: Unknown) -> tuple[str, str]:
    """Return an unknown's x with its error, and its interval, as texts. A date is written as one."""
    if not (analysis.points.x_is_date and one.interval and all(map(math.isfinite, one.interval))):
        return unknowns.x_text(analysis, one), interval_text(one.interval and [*one.interval])
    return unknowns.x_text(analysis, one), " to ".join(unknowns.date_text(end, one) for end in one.interval)


def sections(analysis: Analysis) -> tuple[ReportSection, ...]:
    """Return the sections that have anything to say."""
    tests, found = groups.tests(analysis), []
    header = ("Estimate ± standard error", f"{uncertainty.level_text(analysis)} confidence interval")

    def add(title: str, rows: Sequence[tuple[str, ...]], lines: list[str]) -> None:
        if len(rows) > 1 or lines:
            cells = tuple(tuple(map(one_line, row)) for row in rows) if len(rows) > 1 else ()
            found.append(ReportSection(title, cells, tuple(map(one_line, lines))))

    add("Groups", [], groups.sentences(analysis, tests) if tests else [])
    every, units = derived.reported(analysis), result_units(analysis)
    add(
        "Derived quantities",
        [("Quantity", *header, "Formula")]
        + [
            (
                with_unit(one.name, units.get(one.name)),
                *result_cells(one.estimate, one.std_error, one.interval),
                one.formula,
            )
            for one in every
        ],
        [f"{one.name} cannot be worked out. {one.problem}" for one in every if one.problem],
    )
    if asked := unknowns.unknowns(analysis):
        limits = [
            f"{labelled(name, group)} ({factor}·s/slope): {number(value, 3)} {x_unit(analysis)}".strip()
            for group, pair in unknowns.detection_limits(analysis).items()
            for name, factor, value in zip(LIMIT_NAMES, ("3.3", "10"), pair, strict=True)
        ]
        rows = [(unknown_name(analysis, one), *unknown_cells(analysis, one)) for one in asked]
        add("x from y", [("Unknown", *header), *rows], _doubts(analysis) + limits)
    return tuple(found)


def _test_json(test: object) -> dict[str, object]:
    if not isinstance(test, NestedTest):
        return {"p_value": None}
    kind = "F" if test.residual_df else "likelihood ratio"
    degrees = [test.extra, test.residual_df] if test.residual_df else [test.extra]
    return {"test": kind, "statistic": test.statistic, "df": degrees, "p_value": test.p_value}


def _unknown_json(one: Unknown) -> dict[str, object]:
    found: dict[str, object] = {
        "x": one.x,
        "std_error": one.std_error,
        "interval": one.interval,
        "y": one.readings,
    }
    optional = {"name": None if one.row is None else one.name, "group": one.group, "note": one.remark or None}
    return found | {key: value for key, value in optional.items() if value is not None}


def as_json(analysis: Analysis) -> dict[str, Any]:
    """Return the keys `comparisons`, `derived`, `inverse`, `unknowns` and `limits`, where they apply."""
    tests, asked = groups.tests(analysis), unknowns.unknowns(analysis)
    limits = {
        group: {"detection": detection, "quantitation": quantitation}
        for group, (detection, quantitation) in (unknowns.detection_limits(analysis) if asked else {}).items()
    }
    typed, profiles = [one for one in asked if one.row is None], derived.profile_intervals(analysis)
    found = {
        "comparisons": tests and {name: _test_json(test) for name, test in vars(tests).items() if test},
        "derived": {
            one.name: {"estimate": one.estimate, "std_error": one.std_error, "interval": one.interval}
            | ({"profile_interval": profiles[one.name]} if one.name in profiles else {})
            for one in derived.quantities(analysis)
        },
        "inverse": _unknown_json(typed[0]) if len(typed) == 1 else None,
        "unknowns": None if len(asked) == len(typed) == 1 else list(map(_unknown_json, asked)),
        "limits": limits.get(None, limits),
    }
    return {key: value for key, value in found.items() if value}
