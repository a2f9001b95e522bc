"""Penalties as priors: ridge, lasso, and the exact posterior."""

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import priors
from likeline.stats.model.priors import Normal
from likeline.text.numbers import number
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import DisplaySwitch
from likeline.ui.controls.panel import Panel
from likeline.ui.pages.map import MapView
from likeline.ui.plots.checks.path_plot import PathPlot
from likeline.ui.plots.likelihood.map_plot import MapPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.card import Card, Readout
from likeline.ui.widgets.layouts import LiveLabel, boxed, column, flow, shared


class PriorPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.width_reading = LiveLabel()
        self.switches = [
            DisplaySwitch(editor, "posterior_lines", "Lines", "Lines drawn at random from the posterior."),
            DisplaySwitch(
                editor,
                "confidence_band",
                "Credible band",
                "Where the true curve lies, at the level set in Results.",
            ),
            DisplaySwitch(
                editor,
                "prediction_band",
                "Predictive band",
                "Where a new point will fall, at the level set in Results.",
            ),
        ]
        self._normal = boxed(flow(*self.switches))
        self.map, self.path = MapView(editor, MapPlot("priorPlot")), self.watched(PathPlot())
        self.evidence = Card("evidenceCard")
        controls = boxed(column(self.width_reading, self._normal, margin=6, spacing=4))
        self.map.setObjectName("priorMap")
        scores = boxed(column(self.evidence))
        scores.setObjectName("evidence")
        self.setLayout(shared(column(controls, self.map, self.path, scores, spacing=1), 0, 3, 2, 0))

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.evidence.set_theme(style, style.prior)

    def prepare(self, analysis: Analysis) -> object:
        return isinstance(analysis.cache.model.prior, Normal) and priors.unpenalised(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        prior, fit = analysis.cache.model.prior, analysis.shown_fit
        if not steady:
            self.width_reading.setVisible(prior is not None and prior.strength is not None)
            self.path.setVisible(not isinstance(prior, Normal))
            for widget in (self._normal, self.evidence):
                widget.setVisible(isinstance(prior, Normal))
        if isinstance(prior, Normal):
            plain = priors.unpenalised(analysis) if fit else None
            figures = [
                Readout(
                    "Log evidence (greater is better)",
                    number(fit.log_evidence if fit else None),
                    "the log probability of the data, averaged over the prior.",
                ),
                Readout(
                    "AIC without the prior (smaller is better)",
                    number(plain.aic if plain else None),
                    "−2ℓ + 2k, for the maximum-likelihood fit.",
                ),
                Readout(
                    "BIC without the prior (smaller is better)",
                    number(plain.bic if plain else None),
                    "−2ℓ + k·log n, which roughly follows −2 × the log evidence.",
                ),
            ]
            self.evidence.fill("How well this curve explains the data", "", figures, steady=steady)
        elif prior is not None and prior.strength is not None:
            width = number(prior.width(analysis.fit.working_scale), 3) if analysis.fit else ""
            self.width_reading.setText(
                width and f"Prior on each standardised slope: centre 0, {prior.width_name} {width}"
            )
