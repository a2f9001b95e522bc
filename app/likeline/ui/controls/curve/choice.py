"""Choosing the curve, with a polynomial's degree or a typed formula."""

from PySide6.QtWidgets import QWidget

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.analysis.peaks import peaks_of
from likeline.document import edits
from likeline.stats.curves.formula import Formula
from likeline.stats.curves.registry import HIGHEST_DEGREE, Polynomial, curve_choices
from likeline.ui.controls.curve.thumbnails import CurveBox
from likeline.ui.controls.inputs import Slider
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import button, column

_TYPED = "formula"
_ON_LOG_AXIS = {"logistic": "Logistic (S in x, not log x)", "dose-response": "Dose–response (S in log x)"}


def _spans_decades(analysis: Analysis) -> bool:
    """Return whether x looks like doses, which show their S only on a log axis."""
    x = residuals.thinned(analysis.points.data.x[0])
    return bool(x.any() and x.min() >= 0 and x.max() > 30 * x[x > 0].min())


class CurveControl(Row):
    name = "curve"

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = CurveBox(self._choose, lambda: self.theme, _TYPED)
        self.degree = degree_slider(editor)
        self.formula: QWidget | None = None
        self.to_dose_response = button(
            "For an S in log x: dose–response",
            lambda: self._choose("dose-response"),
            "This curve is an S in x itself, so on a log axis it is lopsided and its midpoint is no EC50.",
        )
        self._layout = column(self.choice, self.to_dose_response, self.degree, spacing=4)
        self.setLayout(self._layout)

    def _choose(self, spec: str) -> None:
        if spec != _TYPED:
            document = edits.set_model(self.editor.document, curve=spec)
            if spec == "dose-response" and _spans_decades(self.editor.analysis):
                document = edits.with_viewport(
                    edits.with_display(document, log_x=True), x_range=None, y_range=None
                )
            self.editor.apply("Change the curve", document)
            return
        analysis, count = self.editor.analysis, len(self.editor.document.variables.x)
        curve = analysis.curve
        plane = " + ".join(["a", *(f"b{index}*x{index}" for index in range(1, count + 1))])
        self.set_model(
            "Type a formula",
            curve=curve.formula if isinstance(curve, Formula) else plane if count > 1 else "a + b*x",
        )
        if self.formula:
            self.formula.setFocus()

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        curve = analysis.cache.requested.curve
        polynomial = isinstance(curve, Polynomial) and curve.spec != "constant"
        if isinstance(curve, Polynomial):
            self.degree.show_value(curve.degree, (0, HIGHEST_DEGREE), whole=True)
        if steady:
            return
        on_log_axis = analysis.display.log_x and analysis.document.variables.x_transform == "none"
        titles = _ON_LOG_AXIS if on_log_axis else {}
        options = [
            (curve.spec if one.title == curve.title else one.spec, titles.get(one.spec, one.title))
            for one in curve_choices()
            if not (on_log_axis and one.spec == "log-dose-response" != curve.spec)
        ]
        self.to_dose_response.setVisible(on_log_axis and curve.spec in ("logistic", "log-dose-response"))
        self.choice.offer(
            [*options, (_TYPED, "Type a formula…")], curve.spec if curve.spec in dict(options) else _TYPED
        )
        self.degree.setVisible(polynomial)
        if isinstance(curve, Formula) and self.formula is None:
            from likeline.ui.controls.curve.formula_editor import FormulaEditor

            self.formula = editor = FormulaEditor(self.editor)
            editor.setFocusProxy(editor.text)
            self._layout.addWidget(editor)
        if self.formula:
            self.formula.setVisible(isinstance(curve, Formula) and not peaks_of(analysis.document))


def degree_slider(editor: Editor) -> Slider:
    return Slider(
        editor,
        "Degree",
        lambda degree: edits.set_model(editor.document, curve=f"poly:{degree:.0f}"),
        caption="Degree",
        letters=2,
    )
