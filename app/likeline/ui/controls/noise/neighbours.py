"""Whether points are independent, or share noise with their neighbours along x."""

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.model_spec import NuisanceSpec, nuisance_spec
from likeline.stats.model.model import RHO
from likeline.ui.controls.inputs import Slider
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, check_box, column, row


def _rho(analysis: Analysis) -> NuisanceSpec:
    return nuisance_spec(analysis.document.model, RHO)


class NeighboursControl(Row):
    """Touching the slider fixes the correlation."""

    name = "neighbours"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.shared = check_box(
            "Neighbours share noise",
            lambda on: self.set_model("Change whether neighbours share noise", rho="fit" if on else None),
            "Readings close in time often drift together. Then they tell less than their number suggests.",
        )
        self.slider = Slider(
            editor, "Correlation", lambda value: edits.set_model(editor.document, rho=value), letters=5
        )
        self.slider.rename("Correlation of neighbours", "ρ")
        self.estimate = check_box("estimate", self._estimate, "Let the data choose the correlation.")
        self._setting = boxed(row(self.slider, self.estimate))
        self.setLayout(column(self.shared, self._setting, spacing=4))

    @staticmethod
    def applies(analysis: Analysis) -> bool:
        offered = analysis.document.model.noise.quadratic and analysis.one_predictor
        return offered or _rho(analysis) is not None

    @staticmethod
    def summary(analysis: Analysis) -> str:
        return "" if _rho(analysis) is None else "shared by neighbours"

    @staticmethod
    def _fitted(analysis: Analysis) -> float:
        return analysis.fit.assumed.get(RHO, 0.0) if analysis.fit else 0.0

    def _estimate(self, estimated: bool) -> None:
        now = min(round(self._fitted(self.editor.analysis), 3), 0.999)
        self.set_model("Estimate or fix the correlation", rho="fit" if estimated else now)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        rho = _rho(analysis)
        if rho is not None:
            self.slider.show_value(round(self._fitted(analysis), 6) if rho == "fit" else rho, (0.0, 0.99))
        if not steady:
            self.shared.setChecked(rho is not None)
            self.estimate.setChecked(rho == "fit")
            self._setting.setVisible(rho is not None)
