"""Lines drawn at random from the posterior: a wide fan with no data, which tightens with each point."""

from likeline.analysis.analysis import Analysis
from likeline.stats.fitting.fit import Fit
from likeline.stats.inference import intervals
from likeline.ui.plots.core.fit_lines import draw_fan
from likeline.ui.plots.core.painter import PlotPainter

_LINES = 24


def draw_posterior_lines(painter: PlotPainter, analysis: Analysis, fit: Fit) -> None:
    if fit.log_evidence is None or not analysis.display.posterior_lines or not analysis.one_predictor:
        return
    thetas = analysis.cache.part("posterior lines", lambda: intervals.posterior_draws(fit, _LINES, 0))
    if thetas is not None:
        draw_fan(painter, fit.best, thetas, painter.style.truth, 0.45)
