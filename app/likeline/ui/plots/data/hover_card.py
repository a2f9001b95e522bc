"""The card beside the point under the pointer: residual → square → density → its term of ℓ."""

import math

from PySide6.QtCore import QRectF

from likeline.analysis.analysis import Analysis
from likeline.analysis.residuals import Residuals
from likeline.document.fit_rows import Point
from likeline.stats.model.model import RHO
from likeline.text.escaping import one_line
from likeline.text.numbers import digits_to_resolve, likelihood, number
from likeline.ui.base.style import Style
from likeline.ui.plots.core.painter import PlotPainter, colour_of, pen_of
from likeline.ui.plots.data.losses import subject_colour

Line = tuple[str, str, str]  # name, value, colour
_SIZE = 0.92


def heading(analysis: Analysis, point: Point, step: tuple[float, float] = (0.0, 0.0)) -> str:
    """The row and its coordinates, to enough digits to tell it from a neighbour `step` away."""
    line = analysis.document.table.line_of(point.row)
    groups = analysis.points.data.groups
    row = f"Row {line}, {one_line(groups[int(point.x[-1])])[:24]}" if groups else f"Row {line}"
    x = [number(v, digits_to_resolve(v, step[0]), trim=True) for v in (point.x[:-1] if groups else point.x)]
    if analysis.points.x_is_date:
        from likeline.tables.cells.cells import format_date  # not at launch: it compiles many patterns

        x = [format_date(point.x[0])]
    y = number(point.y, digits_to_resolve(point.y, step[1]), trim=True)
    return f"{row}:  ({', '.join([*x, y])})" if len(x) <= 2 else f"{row}:  y = {y}"


def lines(analysis: Analysis, point: Point, terms: Residuals | None, style: Style) -> list[Line]:
    if analysis.points.index_of(point.row) is None:
        return [("Not fitted", "", style.muted)]
    if terms is None:
        return []
    residual = float(terms.residual[0])
    found = [
        ("residual", number(residual, 3), subject_colour(analysis, style)),
        (
            "→ its square" + ", weighted" * (point.y_error is not None),
            number(float(terms.square[0]), 3),
            style.least_squares,
        ),
    ]
    if terms.leaning:
        distance = math.copysign(math.sqrt(terms.square[0]), terms.y[0] - terms.centre[0])
        found = [
            ("distance, in error bars", number(distance, 3), found[0][2]),
            ("→ its square", *found[1][1:]),
        ]
    elif terms.expected is not None and analysis.cache.model.nuisance_named(RHO):
        news = number(float(terms.y[0] - terms.expected[0]), 3)
        found[1:] = [
            ("→ less its neighbour’s share", news, found[0][2]),
            ("→ its square, weighted", *found[1][1:]),
        ]
    if analysis.document.squares_only:
        return found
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


def draw_card(painter: PlotPainter, x: float, y: float, title: str, rows: list[Line]) -> None:
    """In the corner of the pane that is furthest from the action: away from the point and off the line."""
    style, em = painter.style, painter.style.em
    names = max((style.width(name, _SIZE) for name, _, _ in rows), default=0)
    width = (
        max(
            names + 5.6 * em,
            math.ceil(style.number_width(title, _SIZE, bold=True) / em / 2) * 2 * em,
        )
        + 1.2 * em
    )
    card = QRectF(0, 0, width, (len(rows) + 1) * 1.3 * em + 0.8 * em)
    card.moveLeft(x if x + width < painter.rect.right() else painter.rect.right() - width - 4)
    card.moveTop(
        y if y + card.height() < painter.rect.bottom() else painter.rect.bottom() - card.height() - 4
    )
    painter.painter.fillRect(card, colour_of(style.paper, 0.94))
    painter.painter.setPen(pen_of(style.rule, 1))
    painter.painter.setBrush(colour_of(style.paper, 0))
    painter.painter.drawRoundedRect(card, 4, 4)
    left, baseline = card.left() + 0.6 * em, card.top() + 1.35 * em
    painter.text(left, baseline, title, style.foreground, _SIZE, True)
    for name, value, colour in rows:
        baseline += 1.3 * em
        painter.text(left, baseline, name, None, _SIZE)
        painter.text(
            card.right() - 0.6 * em - style.number_width(value, _SIZE, bold=True),
            baseline,
            value,
            colour,
            _SIZE,
            True,
        )


def draw_story(
    painter: PlotPainter,
    analysis: Analysis,
    point: Point,
    terms: Residuals | None,
    at: tuple[float, float],
    more: list[Line],
) -> None:
    rect, em, subject = painter.rect, painter.style.em, analysis.subject
    rising = True
    if subject is not None and analysis.one_predictor:
        ends = subject((painter.x.across(2),))
        rising = not ends[1] < ends[0]
    corners = [(rect.left() + 8, rect.top() + 6), (rect.right(), rect.bottom())]
    if not rising:
        corners = [(rect.right(), rect.top() + 6), (rect.left() + 8, rect.bottom())]
    in_the_way = abs(at[0] - corners[0][0]) < 17 * em and abs(at[1] - corners[0][1]) < 9.5 * em
    step = (
        0.0 if painter.x.log else 1 / painter.x.per_unit,
        0.0 if painter.y.log else 1 / painter.y.per_unit,
    )
    draw_card(
        painter,
        *corners[int(in_the_way)],
        heading(analysis, point, step),
        lines(analysis, point, terms, painter.style) + more,
    )
