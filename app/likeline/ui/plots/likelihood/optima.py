"""The marks for the best fit and for its reference, which sit on one another when the routes meet."""

from likeline.analysis.sweeps import one_optimum
from likeline.stats.fitting.fit import Fit
from likeline.ui.plots.core.painter import AROUND, PlotPainter

Pixel = tuple[float, float]
# ℓ falls to the right, so a label is clear of it above on that side, or else below on the other.
_OFF_THE_CURVE = ((0.0, 1.0), (0.0, 0.85), (0.0, 0.7), (1.0, 0.0), *AROUND)


def draw_optima(painter: PlotPainter, fit: Fit, squares: str, best: Pixel, reference: Pixel | None) -> None:
    """Mark both. The reference is least squares, or the fit without its prior; `squares` names the SSE."""
    style = painter.style
    if one_optimum(fit):
        painter.mark(*best, style.least_squares, 8, "diamond")
        painter.mark(*best, style.likelihood, 4.5, "diamond")
        painter.label(*best, f"least {squares}, greatest ℓ", style.foreground, _OFF_THE_CURVE, bold=True)
        return
    names = ("MAP", "MLE") if fit.penalised else ("greatest ℓ", f"least {squares}")
    colours = (
        (style.foreground, style.likelihood) if fit.penalised else (style.likelihood, style.least_squares)
    )
    if reference:  # larger and underneath, so that both show when they nearly meet
        painter.mark(*reference, colours[1], 7, "diamond")
        painter.label(*reference, names[1], colours[1], AROUND[3:] + AROUND[:3], bold=True)
    painter.mark(*best, colours[0], 5.5, "diamond")
    painter.label(*best, names[0], colours[0], AROUND, bold=True)
