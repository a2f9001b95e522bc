"""Whether the noise is of one size, or grows as a power of the curve."""

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.model_spec import NuisanceSpec, nuisance_spec
from likeline.stats.model.model import SIGMA_POWER
from likeline.text.numbers import number_text
from likeline.ui.controls.inputs import ComboBox, Slider
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column, row

_CHOICES: dict[NuisanceSpec, str] = {
    None: "of one size",
    1.0: "a percentage",
    0.5: "as √ of the curve",
    "fit": "a fitted power",
}


def _power(analysis: Analysis) -> NuisanceSpec:
    return nuisance_spec(analysis.document.model, SIGMA_POWER)


class GrowthControl(Row):
    """Touching the slider fixes the power."""

    name = "growth"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = ComboBox(
            "How the noise grows",
            # A given σ means another thing at another power, so it is estimated again.
            lambda power: self.set_model("Change how σ grows", sigma_power=power, sigma=None),
            "Noise is often a constant percentage of the reading. Then points near zero count for more.",
        )
        self.power = Slider(
            editor,
            "Power of the curve",
            lambda value: edits.set_model(editor.document, sigma_power=value),
            letters=5,
        )
        self.power.rename("Power of the curve by which σ grows", "power")
        self.setLayout(column(row(self.caption("σ is"), self.choice), self.power, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        model, variables = analysis.document.model, analysis.document.variables
        known = variables.errors is not None and variables.errors_are == "known"  # they are each point’s σ
        return (model.noise.quadratic and not known) or _power(analysis) is not None

    @staticmethod
    def summary(analysis: Analysis) -> str:
        power = _power(analysis)
        return "" if power is None else "σ is a share of the curve" if power == 1 else "σ grows"

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        power = _power(analysis)
        if power is not None:
            fitted = analysis.fit.assumed.get(SIGMA_POWER, 0.0) if analysis.fit else 0.0
            self.power.show_value(fitted if power == "fit" else power, (0.0, 2.0))
        if not steady:
            own: dict[NuisanceSpec, str] = (
                {} if power in _CHOICES else {power: f"the power {number_text(float(power or 0))}"}
            )
            if analysis.document.variables.errors is not None:
                own[None] = "set by each error"
            self.choice.offer((_CHOICES | own).items(), power)
            self.power.setVisible(power is not None)
