"""Residuals as sticks, or as boxes whose areas are the losses: for Gaussian noise, squares on screen."""

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.residuals import Residuals
from likeline.analysis.sweeps import one_optimum
from likeline.ui.base.style import Style
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.data.leaning import draw_leaning

MOST_BOXES = 250


def subject_colour(analysis: Analysis, style: Style) -> str:
    """The colour of the line that the residuals are measured from."""
    if analysis.my_line:
        return style.mine
    fit = analysis.fit
    return style.least_squares if fit and one_optimum(fit) else style.likelihood


def draw_losses(
    painter: PlotPainter, terms: Residuals, colour: str, *, boxes: bool, strong: bool = False
) -> None:
    if terms.leaning:
        draw_leaning(painter, terms, terms.leaning, colour, boxes=boxes, strong=strong)
        return
    x, y, mean = painter.x.pixel(terms.across), painter.y.pixel(terms.y), painter.y.pixel(terms.centre)
    seen = np.isfinite(mean)
    count = len(x)
    if boxes and count <= MOST_BOXES:
        height = np.abs(y - mean)
        width = np.fmax(np.minimum(height * (terms.box_width / np.abs(terms.y - terms.centre)), 20_000), 0.0)
        # Each box goes on the side where the line runs away from it.
        rising = count < 2 or (mean[np.argmax(x)] <= mean[np.argmin(x)])
        left = np.where((y < mean) == rising, x - width, x)
        if (cut := (left < painter.x.start) | (left + width > painter.x.end)).any():
            # One that the edge would cut takes the other side, or failing that slides along its residual.
            other = 2 * x - width - left
            fits = (other >= painter.x.start) & (other + width <= painter.x.end)
            slid = np.clip(np.clip(left, painter.x.start + 1, painter.x.end - width - 1), x - width, x)
            left = np.where(cut, np.where(fits, other, slid), left)
        fill = 0.42 if strong else 0.2 if count <= 40 else 0.07
        if count > 40 and np.nansum(width * height) > painter.x.length * painter.y.length:
            fill = 0.0  # so many overlap that their fills would only fog the plot
        frames = [values[seen] for values in (left, np.minimum(y, mean), width, height)]
        painter.boxes(frames, colour, fill, 1.0 if strong else 0.65 if count <= 40 else 0.3)
    thick = 3 if strong else 2 if count <= 60 else 1
    painter.sticks(x[seen], y[seen], mean[seen], colour, thick, 1.0 if count <= 60 else 0.55)
