"""Penalties as priors: ridge, lasso, and the exact posterior."""

from functools import partial

from likeline.analysis import priors
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.document import Document
from likeline.stats.model.priors import Normal
from likeline.text.numbers import number
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox, DisplaySwitch, Slider
from likeline.ui.controls.panel import Panel
from likeline.ui.pages.map import MapView
from likeline.ui.plots.checks.path_plot import PathPlot
from likeline.ui.plots.likelihood.map_plot import MapPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.card import Card, Readout
from likeline.ui.widgets.layouts import LiveLabel, boxed, column, label, row, shared


class PriorPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.family = ComboBox(
            "Prior", self._choose, "What you believed about the coefficients before seeing the data."
        )
        self.strength = Slider(editor, "Penalty (λ)", self._with_strength, caption="λ", letters=8)
        self.width_reading = LiveLabel()
        self.deviations = [
            Slider(
                editor,
                f"Prior SD of the {name}",
                partial(self._with_deviation, place),
                caption=f"SD of {name}",
            )
            for place, name in enumerate(("intercept", "slopes"))
        ]
        self.switches = [
            DisplaySwitch(editor, "posterior_lines", "Lines", "Lines drawn at random from the posterior."),
            DisplaySwitch(
                editor, "confidence_band", "Credible band", "Where the true curve lies, with 95% probability."
            ),
            DisplaySwitch(
                editor,
                "prediction_band",
                "Predictive band",
                "Where a new point will fall, with 95% probability.",
            ),
        ]
        self._shrinkage = boxed(column(self.strength, self.width_reading, spacing=2))
        self._normal = boxed(column(*self.deviations, row(*self.switches, None), spacing=2))
        self.map, self.path = MapView(editor, MapPlot("priorPlot")), self.watched(PathPlot())
        self.evidence = Card("evidenceCard")
        controls = boxed(
            column(row(label("Prior"), self.family), self._shrinkage, self._normal, margin=6, spacing=4)
        )
        self.map.setObjectName("priorMap")
        scores = boxed(column(self.evidence))
        scores.setObjectName("evidence")
        self.setLayout(shared(column(controls, self.map, self.path, scores, spacing=1), 0, 3, 2, 0))
        editor.watch(self)

    def _choose(self, family: str) -> None:
        self.editor.apply(
            "Choose the prior", priors.with_family(self.editor.analysis, self.editor.document, family)
        )

    def _with_strength(self, strength: float) -> Document:
        prior = self.editor.document.model.prior
        family = prior.family if prior else "ridge"
        return edits.set_model(self.editor.document, prior=f"{family}:{min(strength, 1e100)!r}")

    def _with_deviation(self, place: int, value: float) -> Document | None:
        prior = self.editor.analysis.cache.model.prior
        if not isinstance(prior, Normal):
            return None
        pair = [prior.deviations[0], prior.deviations[-1]]
        pair[place] = min(max(value, 1e-100), 1e100)
        return priors.with_deviations(self.editor.document, self.editor.analysis, *pair)

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        self.evidence.set_theme(style, style.truth)
        for slider in self.deviations:
            slider.caption.setFixedWidth(round(8 * style.em))

    def prepare(self, analysis: Analysis) -> object:
        return isinstance(analysis.cache.model.prior, Normal) and priors.unpenalised(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        prior, fit = analysis.cache.model.prior, analysis.shown_fit
        if not steady:
            self.family.offer(priors.FAMILIES.items(), prior.family if prior else "")
            self._shrinkage.setVisible(prior is not None and prior.strength is not None)
            self.path.setVisible(not isinstance(prior, Normal))
            for widget in (self._normal, self.evidence):
                widget.setVisible(isinstance(prior, Normal))
        if isinstance(prior, Normal):
            for slider, value in zip(
                self.deviations, (prior.deviations[0], prior.deviations[-1]), strict=True
            ):
                slider.show_value(value, slider.around(value, 30), log=True)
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
            self.strength.show_value(prior.strength, priors.strength_span(analysis, prior.family), log=True)
            width = number(prior.width(analysis.fit.working_scale), 3) if analysis.fit else ""
            self.width_reading.setText(width and f"As a prior: each standardised slope is 0 ± {width}")
