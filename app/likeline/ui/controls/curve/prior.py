"""Choosing a prior on the curve's coefficients, and how strong it is."""

from functools import partial

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import priors
from likeline.document import edits
from likeline.document.document import Document
from likeline.stats.model.priors import Normal
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox, Slider
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, row


class PriorControl(Row):
    name = "priorFamily"

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        document = analysis.document
        return not document.squares_only and (document.variables.group is None or bool(document.model.prior))

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.family = ComboBox(
            "Prior", self._choose, "What you believed about the coefficients before seeing the data."
        )
        self.setLayout(row(self.caption("Prior"), self.family))

    @staticmethod
    def summary(analysis: Analysis) -> str:
        prior = analysis.document.model.prior
        return prior.title if prior else ""

    def _choose(self, family: str) -> None:
        editor = self.editor
        editor.apply("Choose the prior", priors.with_family(editor.analysis, editor.document, family))
        if family:
            editor.panel_wanted.emit("prior")

    def show_settled(self, analysis: Analysis) -> None:
        prior = analysis.cache.model.prior
        self.family.offer(priors.FAMILIES.items(), prior.family if prior else "")


class PriorStrengthControl(Row):
    """λ for a penalty, or the standard deviations of a normal prior."""

    name = "prior"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.strength = Slider(editor, "Penalty (λ)", self._with_strength, caption="λ", letters=7)
        self.deviations = [
            Slider(
                editor,
                f"Prior SD of the {name}",
                partial(self._with_deviation, place),
                caption=f"SD of {name}",
                letters=4,
            )
            for place, name in enumerate(("intercept", "slopes"))
        ]
        self.setLayout(column(self.strength, *self.deviations, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        return analysis.document.model.prior is not None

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
        for slider in self.deviations:
            slider.caption.setFixedWidth(round(7.6 * style.em))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        prior = analysis.cache.model.prior
        if not steady:
            self.strength.setVisible(prior is not None and prior.strength is not None)
            for slider in self.deviations:
                slider.setVisible(isinstance(prior, Normal))
        if isinstance(prior, Normal):
            ends = (prior.deviations[0], prior.deviations[-1])
            for slider, value in zip(self.deviations, ends, strict=True):
                slider.show_value(value, slider.around(value, 30), log=True)
        elif prior is not None and prior.strength is not None:
            self.strength.show_value(prior.strength, priors.strength_span(analysis, prior.family), log=True)
