"""What is read off the fit, drawn on the data plot: each peak by itself, and x from y."""

import numpy as np

from likeline.analysis import peaks
from likeline.analysis.analysis import Analysis
from likeline.ui.plots.core import fit_lines, series
from likeline.ui.plots.core.painter import ABOVE, PlotPainter

_MOST_DRAWN, _MOST_LABELLED = 40, 8


def _colour(painter: PlotPainter, analysis: Analysis, group: int) -> str:
    return (
        series.look(group, painter.style).colour if analysis.points.data.groups else painter.style.likelihood
    )


def draw_peaks(painter: PlotPainter, analysis: Analysis) -> None:
    """Draw each peak on the baseline, with its number."""
    for one in peaks.components(analysis)[:_MOST_DRAWN]:
        colour = _colour(painter, analysis, one.group)
        x, y = fit_lines.trace(painter, one.curve)
        painter.band(x, y, painter.y.pixel(one.baseline((painter.x.value(x),))), colour, 0.1)
        painter.curve(x, y, painter.style.tint(colour, 0.7), 1.0 if painter.style.plain else 1.4)
        if not one.group:
            at = (np.array([one.centre]),)
            middle = float(one.curve(at)[0] + one.baseline(at)[0]) / 2
            painter.label(
                *painter.pixels(one.centre, middle), str(one.number), colour, ((0.5, 0.5), *ABOVE), bold=True
            )


def draw_unknowns(painter: PlotPainter, analysis: Analysis) -> None:
    """Draw the way from each unknown's y across to the curve and down to its x, with the interval."""
    if not (analysis.display.unknowns or analysis.display.unknown_rows):
        return
    from likeline.analysis import unknowns  # not at launch

    every, labels = unknowns.unknowns(analysis), analysis.points.data.groups
    floor = painter.y.start - 3 * painter.style.scale
    for one in every[:_MOST_DRAWN]:
        colour = _colour(painter, analysis, labels.index(one.group) if one.group is not None else 0)
        y = painter.y.pixel(one.height)
        if one.plotted.x is None:
            painter.horizontal(y, painter.style.warning, 1.2, dash="dotted")
            continue
        for x in map(painter.x.pixel, (one.plotted.x, *one.plotted.others[:_MOST_LABELLED])):
            painter.line((painter.x.start, y), (x, y), colour, 1.3, dash="dotted")
            painter.line((x, y), (x, painter.y.start), colour, 1.3, dash="dotted")
            painter.mark(x, y, colour, 5, "ring")
        if one.plotted.interval:
            low, high = np.nan_to_num(painter.x.pixel(np.array(one.plotted.interval)), nan=painter.x.start)
            painter.line((max(low, painter.x.start), floor), (min(high, painter.x.end), floor), colour, 5)
        x = painter.x.pixel(one.plotted.x)
        if len(every) <= _MOST_LABELLED and one.x is not None and painter.x.shows(x):
            text = unknowns.x_text(analysis, one)
            painter.label(x, floor, text, colour, ((0.0, 1.0), (1.0, 1.0), (0.0, 2.0), (1.0, 2.0)), bold=True)
