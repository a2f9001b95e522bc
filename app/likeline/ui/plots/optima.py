"""The marks for the best fit and for its reference, which sit on one another when the routes meet."""

from likeline.stats.fit import Fit
from likeline.ui.plots.ink import AROUND, Ink

Pixel = tuple[float, float]


def draw_optima(ink: Ink, fit: Fit, best: Pixel, reference: Pixel | None) -> None:
    """The reference is the least-squares fit, or with a prior the fit without it."""
    style = ink.style
    if fit.routes_coincide and not fit.penalised:
        ink.mark(*best, style.least_squares, 8, "diamond")
        ink.mark(*best, style.likelihood, 4.5, "diamond")
        ink.label(*best, "least SSE, greatest ℓ", style.ink, AROUND, bold=True)
        return
    names = ("MAP", "MLE") if fit.penalised else ("greatest ℓ", "least SSE")
    colours = (style.ink, style.likelihood) if fit.penalised else (style.likelihood, style.least_squares)
    for at, name, colour, anchors in zip(
        (best, reference), names, colours, (AROUND, AROUND[3:] + AROUND[:3]), strict=True
    ):
        if at:
            ink.mark(*at, colour, 6, "diamond")
            ink.label(*at, name, colour, anchors, bold=True)
