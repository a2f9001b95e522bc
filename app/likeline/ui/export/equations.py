"""Equations as they are exported. Far from x = 0, a rounded intercept would not reproduce the curve."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.residuals import thinned
from likeline.analysis.sweeps import one_optimum
from likeline.document.transforms import TRANSFORMS
from likeline.reports.equation import equation, equation_latex, equation_with_errors, with_left_side
from likeline.reports.results import ResultRow
from likeline.stats.base.dataset import Dataset
from likeline.stats.curves.base import BoundCurve
from likeline.stats.curves.linear import BoundLinear
from likeline.stats.curves.peaks import Peaks
from likeline.stats.fitting.fit import Fit
from likeline.stats.model.design import Design
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.tables.cells.cells import format_date, shown
from likeline.text.escaping import one_line
from likeline.text.labels import SUBSCRIPT, marked, marked_symbol, with_powers
from likeline.ui.plots.core.fit_lines import best_name, with_brief_names
from likeline.ui.plots.core.plot import Key

_FAR = 3  # times the range of x
_CALENDAR = (-719_000, 2_932_000)  # the years 1 to 9999, in days
_MS_A_DAY = 86_400_000


def _round_dates(days: float) -> Iterator[float]:
    moment = np.datetime64(round(days * _MS_A_DAY), "ms")
    for unit in ("Y", "M", "D", "h", "m", "s", "ms"):
        for start in moment.astype(f"datetime64[{unit}]") + np.arange(2).astype(f"timedelta64[{unit}]"):
            yield int(start.astype("datetime64[ms]").astype(np.int64)) / _MS_A_DAY


def _round_numbers(value: float, width: float) -> Iterator[float]:
    first = -math.floor(math.log10(width)) - 3
    return (round(value, decimals) for decimals in range(first, first + 6))


@dataclass(frozen=True)
class _Origin:
    x: float
    name: str  # of x measured from here: (Year − 1980)


def _origin(analysis: Analysis, line: FittedCurve) -> _Origin | None:
    """The roundest x near the middle of the data, for a line or polynomial on dates or far from zero."""
    x, form = analysis.points.data.x, line.curve
    if not (isinstance(form, BoundLinear) and form.has_intercept and len(form.names) > 1):
        return None
    if len(x) > 1 or not len(x[0]):
        return None
    low, high, middle = float(x[0].min()), float(x[0].max()), float(thinned(x[0]).mean())
    width, dated = high - low, analysis.points.x_is_date and _CALENDAR[0] < middle < _CALENDAR[1]
    if not 0 < width < math.inf or not (dated or max(low, -high) > _FAR * width):
        return None
    choices = _round_dates(middle) if dated else _round_numbers(middle, width)
    at = next((one for one in choices if low <= one <= high and abs(one - middle) <= width / 4), None)
    if at is None:
        return None
    less = f"− {format_date(at)}" if dated else f"{'−' if at > 0 else '+'} {shown(abs(at))}"
    return _Origin(at, f"({one_line(analysis.points.data.x_names[0])} {less})")


def _about(origin: _Origin, line: FittedCurve, sample: Dataset) -> tuple[FittedCurve, Dataset]:
    """The same curve and enough of its points, with x measured from the origin."""
    assert isinstance(line.curve, BoundLinear)
    form = line.curve.about([origin.x])
    x, y = thinned(sample.x[0]) - origin.x, thinned(sample.y)
    moved = Dataset((x,), y, x_names=(origin.name,), y_name=sample.y_name)
    return FittedCurve(form, line.theta, line.link), moved


def _fit_about(origin: _Origin | None, fit: Fit) -> Fit:
    """For wording only: its first parameter is the height at the origin, with that height's error."""
    if origin is None:
        return fit
    best, sample = _about(origin, fit.best, fit.data)
    design = Design(sample, best.curve)
    return replace(fit, best=best, reference=replace(fit.reference, design=design))


def _tidied(text: str, origin: _Origin | None) -> str:
    """A power puts brackets round a name, even one that has its own."""
    return text.replace(f"({origin.name})", origin.name) if origin else text


def _unit(analysis: Analysis, line: FittedCurve, origin: _Origin | None) -> str:
    if not analysis.points.x_is_date:
        return ""
    if origin is None:
        return ", in days since 1970-01-01"
    return ", slope per day" if line.curve.straight else ", in days"


def is_recentred(analysis: Analysis) -> bool:
    return analysis.fit is not None and _origin(analysis, analysis.fit.best) is not None


def best_equation(analysis: Analysis) -> str:
    """`y = (52.1 ± 3.4) + (7.2 ± 2.0)·(Date − 2024-03-01), slope per day`. There must be a fit."""
    fit = analysis.fit
    assert fit
    origin = _origin(analysis, fit.best)
    return _tidied(equation_with_errors(_fit_about(origin, fit)), origin) + _unit(analysis, fit.best, origin)


def best_latex(analysis: Analysis) -> str:
    fit = analysis.fit
    assert fit
    origin = _origin(analysis, fit.best)
    text = equation_latex(_fit_about(origin, fit), errors=True)
    if origin:  # pdfLaTeX has no true minus sign
        text = text.replace(" − ", " $-$ ")
    unit = _unit(analysis, fit.best, origin)
    return text + (unit and rf"\text{{{unit}}}")


def _symbols(analysis: Analysis, taken: Sequence[str]) -> list[str]:
    """Return names for y and each x: the columns' without their units if all are short, or else y and x."""
    variables, generic = analysis.points.variables, analysis.points.symbols
    columns = (analysis.document.table.columns[index] for index in (variables.y, *variables.x))
    bare = [re.sub(r" [(\[].*[)\]]$", "", column.name) for column in columns]
    short = all(re.fullmatch(r"[^\W\d][\w^]{0,5}", name) for name in bare)
    if not short or len({*bare, *taken}) < len(generic.x_names) + 1 + len(taken):
        return [generic.y_name, *generic.x_names]
    transforms = (variables.y_transform, *[variables.x_transform] * len(variables.x))
    return [with_powers(TRANSFORMS[one].name(name)) for one, name in zip(transforms, bare, strict=True)]


def in_symbols(analysis: Analysis, rows: Sequence[ResultRow]) -> tuple[str, Sequence[ResultRow]]:
    """Return the formula in its parameters' names, marked for drawing, and the rows that give them.

    On dates a line's intercept would lie in 1970, so it gives way to y₀, the height at a round date.
    """
    fit, points = analysis.fit, analysis.points
    assert fit
    unheld = analysis.curve.bind(fit.data.pooled(), {}) if fit.model.fixed or fit.data.groups else fit.curve
    curve = unheld if isinstance(unheld, BoundCurve) else fit.curve
    names = list(curve.names)
    y_name, *x_names = _symbols(analysis, names)
    if origin := _origin(analysis, fit.best) if points.x_is_date else None:
        moved, names[0], x_names = _fit_about(origin, fit), "y0", [origin.name]
        error = None if moved.std_errors is None else float(moved.std_errors[0])
        rows = [ResultRow("y0", float(moved.parameters[0]), error, unit=rows[0].unit), *rows[1:]]
    right = _tidied(curve.text(list(map(marked_symbol, names)), x_names), origin)
    if isinstance(peaks := analysis.document.model.curve, Peaks) and peaks.count > 1:
        terms = re.split(r" \+ (?=height|baseline)", right)
        first = terms[0].replace(f"{SUBSCRIPT}1", f"{SUBSCRIPT}i")
        right = f"Σ {first} + {terms[-1]}"
    formula = with_left_side(fit.best, y_name, right) + _unit(analysis, fit.best, origin)
    return re.sub(r"\^(\([^()]*\)|[\d.]+|\w+(?![\w(\u206b]))", lambda power: marked(power[0]), formula), rows


def _plain_equation(analysis: Analysis, line: FittedCurve) -> str:
    sample, origin = analysis.points.data, _origin(analysis, line)
    return _tidied(equation(*(_about(origin, line, sample) if origin else (line, sample))), origin)


def with_equations(keys: Sequence[Key], analysis: Analysis) -> list[Key]:
    """The data plot's legend, with each curve's equation after its name."""
    fit, mine, texts = analysis.shown_fit, analysis.my_line, {}
    if fit:
        texts[best_name(fit)] = best_equation(analysis)
    if fit and fit.least_squares:
        same = one_optimum(fit) and len(fit.names) > 4
        texts["Least squares"] = "the same curve" if same else _plain_equation(analysis, fit.least_squares)
    if mine:
        unit = "" if fit else _unit(analysis, mine, _origin(analysis, mine))
        texts["My line"] = _plain_equation(analysis, mine) + unit

    def worded(key: Key) -> Key:
        text = with_brief_names(texts.pop(key.text), analysis.points.data)  # a pin may share the name
        return replace(key, text=f"{key.text}:  {text}", own_line=True)

    return [worded(key) if key.text in texts else key for key in keys]
