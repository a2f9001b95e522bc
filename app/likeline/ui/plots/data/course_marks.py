"""What a first course adds to the data plot: named guesses, and the point of means."""

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import guesses
from likeline.stats.inference.anova import line_sums, point_of_means
from likeline.text.numbers import digits_to_resolve, number
from likeline.ui.plots.core.fit_lines import trace
from likeline.ui.plots.core.painter import AROUND, Dash, PlotPainter

_DASHES: tuple[Dash, ...] = ("dashed", "dotted", "dash-dot")
# Where along its line each guess is named, so that names stay apart when the lines nearly meet.
_LABEL_PLACES = (0.95, 0.05, 0.72, 0.28, 0.5, 0.84, 0.16, 0.61)


def draw_guesses(painter: PlotPainter, analysis: Analysis, *, scored: bool) -> None:
    """Paint each guess with its name, and if `scored` its SSE or ℓ. The leader is the boldest."""
    colour = painter.style.mine
    for rank, guess in enumerate(guesses.ranked(analysis)):
        width = 1.6 if rank else 2.4
        painter.curve(*trace(painter, guess.line), colour, width, 0.85, _DASHES[guess.place % len(_DASHES)])
        along = painter.x.across(41)
        x, y = painter.pixels(along, guess.line((along,)))
        if len(seen := np.flatnonzero(painter.y.shows(y))):
            at = seen[round(_LABEL_PLACES[guess.place] * (len(seen) - 1))]
            text = f"{guess.name}  {number(guess.score)}" if scored else guess.name
            painter.label(x[at], y[at], text, colour, ((0.5, 1.0), (0.5, 0.0), *AROUND), bold=not rank)


def draw_point_of_means(painter: PlotPainter, analysis: Analysis) -> None:
    """Paint a cross hair through (x̄, ȳ). It shows while the best fit is hidden, as a hint."""
    if analysis.fit is None or (means := point_of_means(analysis.fit)) is None:
        return
    style, (x, y) = painter.style, painter.pixels(*means)
    painter.vertical(x, style.muted, 1.2, dash="dashed")
    painter.horizontal(y, style.muted, 1.2, dash="dashed")
    painter.mark(x, y, style.foreground, 9, "ring")
    painter.mark(x, y, style.foreground, 4, "diamond")
    texts = [
        number(mean, digits_to_resolve(mean, abs(np.ptp(axis.across(2))) / 100, 3))
        for mean, axis in zip(means, (painter.x, painter.y), strict=True)
    ]
    where = "" if analysis.points.x_is_date else f" ({', '.join(texts)})"
    rising = (sums := line_sums(analysis.fit)) is not None and sums.sxy > 0
    clear_of_line = ((0.0, 0.0), *AROUND) if rising else AROUND
    painter.label(x, y, f"means{where}", style.foreground, clear_of_line, bold=True)
