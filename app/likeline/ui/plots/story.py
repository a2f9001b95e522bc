"""The card beside the point under the pointer: residual → square → density → its term of ℓ."""

import math

from PySide6.QtCore import QRectF

from likeline.document.analysis import Analysis
from likeline.document.points import Point
from likeline.document.residuals import Residuals
from likeline.reports.numbers import digits_to_resolve, likelihood, number
from likeline.ui.plots.ink import Ink, colour_of, pen_of
from likeline.ui.plots.losses import subject_colour
from likeline.ui.style import Style

Line = tuple[str, str, str]  # name, value, colour
_SIZE = 0.92
_ZEROS = str.maketrans("123456789", "0" * 9)  # digits have one width, so few texts need measuring


def heading(analysis: Analysis, point: Point, step: tuple[float, float] = (0.0, 0.0)) -> str:
    """The row and its coordinates, to enough digits to tell it from a neighbour `step` away."""
    line = analysis.document.data.line_of(point.row)
    x = [number(value, digits_to_resolve(value, step[0]), trim=True) for value in point.x]
    if analysis.points.x_is_date:
        from likeline.tables.cells import format_date  # not at launch: it compiles many patterns

        x = [format_date(point.x[0])]
    y = number(point.y, digits_to_resolve(point.y, step[1]), trim=True)
    return f"Row {line}:  ({', '.join([*x, y])})" if len(x) <= 2 else f"Row {line}:  y = {y}"


def lines(analysis: Analysis, point: Point, terms: Residuals | None, style: Style) -> list[Line]:
    if analysis.points.index_of(point.row) is None:
        return [("Not fitted", "", style.muted)]
    if terms is None:
        return []
    residual = float(terms.residual[0])
    found = [
        ("residual", number(residual, 3), subject_colour(analysis, style)),
        ("→ its square", number(residual * residual, 3), style.least_squares),
    ]
    if terms.log_density is not None and not math.isnan(term := float(terms.log_density[0])):
        found.append(
            (
                "→ its probability" if analysis.noise.discrete else "→ its density",
                likelihood(term),
                style.likelihood,
            )
        )
        found.append(("→ its term of ℓ", number(term, 3), style.likelihood))
    return found


def draw_card(ink: Ink, x: float, y: float, title: str, rows: list[Line]) -> None:
    """In the corner of the pane that is furthest from the action: away from the point and off the line."""
    style, em = ink.style, ink.style.em
    names = max((style.width(name, _SIZE) for name, _, _ in rows), default=0)
    width = (
        max(
            names + 5.6 * em,
            math.ceil(style.width(title.translate(_ZEROS), _SIZE, bold=True) / em / 2) * 2 * em,
        )
        + 1.2 * em
    )
    card = QRectF(0, 0, width, (len(rows) + 1) * 1.3 * em + 0.8 * em)
    card.moveLeft(x if x + width < ink.rect.right() else ink.rect.right() - width - 4)
    card.moveTop(y if y + card.height() < ink.rect.bottom() else ink.rect.bottom() - card.height() - 4)
    ink.painter.fillRect(card, colour_of(style.paper, 0.94))
    ink.painter.setPen(pen_of(style.rule, 1))
    ink.painter.setBrush(colour_of(style.paper, 0))
    ink.painter.drawRoundedRect(card, 4, 4)
    left, baseline = card.left() + 0.6 * em, card.top() + 1.35 * em
    ink.text(left, baseline, title, style.ink, _SIZE, True)
    for name, value, colour in rows:
        baseline += 1.3 * em
        ink.text(left, baseline, name, None, _SIZE)
        ink.text(
            card.right() - 0.6 * em - style.width(value.translate(_ZEROS), _SIZE, bold=True),
            baseline,
            value,
            colour,
            _SIZE,
            True,
        )


def draw_story(
    ink: Ink,
    analysis: Analysis,
    point: Point,
    terms: Residuals | None,
    at: tuple[float, float],
    more: list[Line],
) -> None:
    rect, em, subject = ink.rect, ink.style.em, analysis.subject
    rising = True
    if subject is not None and analysis.one_predictor:
        ends = subject((ink.x.across(2),))
        rising = not ends[1] < ends[0]
    corners = [(rect.left() + 8, rect.top() + 6), (rect.right(), rect.bottom())]
    if not rising:
        corners = [(rect.right(), rect.top() + 6), (rect.left() + 8, rect.bottom())]
    in_the_way = abs(at[0] - corners[0][0]) < 17 * em and abs(at[1] - corners[0][1]) < 9.5 * em
    step = (0.0 if ink.x.log else 1 / ink.x.per_unit, 0.0 if ink.y.log else 1 / ink.y.per_unit)
    draw_card(
        ink,
        *corners[int(in_the_way)],
        heading(analysis, point, step),
        lines(analysis, point, terms, ink.style) + more,
    )
