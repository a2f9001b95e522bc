"""The marks for the best fit and for its reference, which sit on one another when the routes meet."""

from likeline.document.sweeps import one_optimum
from likeline.stats.fit import Fit
from likeline.ui.plots.ink import AROUND, Ink

Pixel = tuple[float, float]


def draw_optima(ink: Ink, fit: Fit, best: Pixel, reference: Pixel | None) -> None:
    """The reference is the least-squares fit, or with a prior the fit without it."""
    style = ink.style
    if one_optimum(fit):
        ink.mark(*best, style.least_squares, 8, "diamond")
        ink.mark(*best, style.likelihood, 4.5, "diamond")
        ink.label(*best, "least SSE, greatest ℓ", style.ink, AROUND, bold=True)
        return
    names = ("MAP", "MLE") if fit.penalised else ("greatest ℓ", "least SSE")
    colours = (style.ink, style.likelihood) if fit.penalised else (style.likelihood, style.least_squares)
    if reference:  # larger and underneath, so that both show when they nearly meet
        ink.mark(*reference, colours[1], 7, "diamond")
        ink.label(*reference, names[1], colours[1], AROUND[3:] + AROUND[:3], bold=True)
    ink.mark(*best, colours[0], 5.5, "diamond")
    ink.label(*best, names[0], colours[0], AROUND, bold=True)
