"""Each group's own colour, marker and dash."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from likeline.stats.base.dataset import Array, Dataset, Indices
from likeline.text.escaping import one_line
from likeline.ui.base.style import Style
from likeline.ui.plots.core.painter import Dash, PlotPainter, Shape
from likeline.ui.plots.core.plot import Key

# Mostly Paul Tol's hues, for light and for dark paper. None is that of a route or of my line.
_COLOURS = {
    False: ("#332288", "#CC3311", "#117733", "#8A8A1F", "#882255", "#2A9D9D", "#8C510A"),
    True: ("#A9A2FF", "#FF8866", "#66CC88", "#DDDD66", "#EE99AA", "#66DDDD", "#D9A566"),
}
_SHAPES: tuple[Shape, ...] = ("disc", "square", "triangle", "wedge", "diamond")
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dash-dot", "dotted")
_MOST_KEYS = 12


class Look(NamedTuple):
    colour: str
    shape: Shape
    dash: Dash  # a figure may be printed in grey, so there the lines differ too


def look(group: int, style: Style) -> Look:
    colours = _COLOURS[style.dark]
    dash = _DASHES[group % len(_DASHES)] if style.for_print else "solid"
    return Look(colours[group % len(colours)], _SHAPES[group % len(_SHAPES)], dash)


def draw_marks(
    painter: PlotPainter,
    data: Dataset,
    x: Array,
    y: Array,
    radius: float,
    rows: Indices | slice = slice(None),
    alpha: Any = 1.0,
) -> None:
    """Mark these rows of the data at these pixels, each as its group is drawn."""
    if data.trials is not None and len(x):
        # A dot's area follows its trials, in a few sizes so that each can be stamped.
        trials, plain = data.trials[rows], replace(data, extra={})
        sizes = np.rint(5 * np.sqrt(np.fmax(trials, 1) / max(trials.mean(), 1))).clip(2, 11)
        places = np.arange(len(x)) if isinstance(rows, slice) else rows
        for size in sorted(set(sizes.tolist()), reverse=True):
            own = sizes == size
            draw_marks(painter, plain, x[own], y[own], radius * size / 5, places[own], alpha)
        return
    if not data.groups:
        painter.marks(x, y, painter.style.data, radius, alpha=alpha)
        return
    codes = data.x[-1][rows]
    for group in range(len(data.groups)):
        (colour, shape, _), own = look(group, painter.style), np.equal(codes, group)
        painter.marks(x[own], y[own], colour, radius * (0.88 if shape == "square" else 1), shape, alpha)


def keys(data: Dataset, style: Style, *, fitted: bool) -> list[Key]:
    """Return a legend entry for each group, or for the first dozen of many."""
    found = []
    for group, label in enumerate(data.groups[:_MOST_KEYS]):
        colour, shape, dash = look(group, style)
        found.append(Key(one_line(label)[:60], colour, dash, shape, with_line=fitted))
    if more := len(data.groups) - len(found):
        found.append(Key(f"and {more} more", style.muted))
    return found
