"""Lines drawn at random from the posterior: a wide fan with no data, which tightens with each point."""

from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import part
from likeline.stats.base.dataset import Array
from likeline.stats.fitting.fit import Fit
from likeline.ui.plots.core.fit_lines import draw_fan
from likeline.ui.plots.core.painter import PlotPainter

_LINES = 24


@part()
def _draws(analysis: Analysis) -> Array | None:
    from likeline.stats.inference import intervals

    return intervals.posterior_draws(analysis.fit, _LINES, 0) if analysis.fit else None


def draw_posterior_lines(painter: PlotPainter, analysis: Analysis, fit: Fit) -> None:
    if fit.log_evidence is None or not analysis.display.posterior_lines or not analysis.one_predictor:
        return
    thetas = _draws(analysis)
    if thetas is not None:
        draw_fan(painter, fit.best, thetas, painter.style.prior, 0.45)
