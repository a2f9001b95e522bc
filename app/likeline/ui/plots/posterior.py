"""Lines drawn at random from the posterior: a wide fan with no data, which tightens with each point."""

from likeline.document.analysis import Analysis
from likeline.stats import inference
from likeline.stats.fit import Fit
from likeline.ui.plots.fits import draw_fan
from likeline.ui.plots.ink import Ink

_LINES = 24


def draw_posterior_lines(ink: Ink, analysis: Analysis, fit: Fit) -> None:
    if fit.log_evidence is None or not analysis.scene.posterior_lines or not analysis.one_predictor:
        return
    thetas = analysis.fitted.part("posterior lines", lambda: inference.posterior_draws(fit, _LINES, 0))
    if thetas is not None:
        draw_fan(ink, fit.best, thetas, ink.style.truth, 0.45)
