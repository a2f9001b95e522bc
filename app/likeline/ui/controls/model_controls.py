"""The model's controls. Each is its own small view, so a lesson can offer just the one that it needs."""

from collections.abc import Callable
from typing import Unpack

from PySide6.QtWidgets import QLabel, QWidget

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.document import Document
from likeline.document.model_spec import ModelSpec
from likeline.document.table import DataTable
from likeline.stats.base.failure import SpecError
from likeline.stats.curves.formula import Formula
from likeline.stats.curves.registry import HIGHEST_DEGREE, Polynomial, curve_choices
from likeline.stats.noise.registry import noise_choices
from likeline.ui.base.style import Style
from likeline.ui.controls.inputs import ComboBox, Slider
from likeline.ui.controls.panel import Panel
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, column, label, row, say

_TYPED = "formula"


def number_columns(data: DataTable) -> list[tuple[int, str]]:
    return [(index, column.name) for index, column in enumerate(data.columns) if column.kind != "text"]


class Control(Panel):
    """A captioned row. Captions share a width, so that controls line up."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._captions: list[QLabel] = []

    def caption(self, text: str = "") -> QLabel:
        self._captions.append(label(text))
        return self._captions[-1]

    def set_style(self, style: Style) -> None:
        super().set_style(style)
        for caption in self._captions:
            caption.setFixedWidth(round(3.3 * style.em))

    def apply(self, step: str, **changes: Unpack[ModelSpec]) -> None:
        self.editor.apply(step, edits.set_model(self.editor.document, **changes))


class ColumnsControl(Control):
    """Shown where there is a choice to make."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.x_choice = ComboBox(
            "x column", lambda index: self._choose(x=(index,)), "The column along the bottom."
        )
        self.y_choice = ComboBox(
            "y column", lambda index: self._choose(y=index), "The column that the fit predicts."
        )
        self._rows = QWidget()
        self._rows.setLayout(
            column(row(self.caption("x"), self.x_choice), row(self.caption("y"), self.y_choice), spacing=4)
        )
        self.setLayout(column(self._rows))
        editor.watch(self)

    def _choose(self, **changes: object) -> None:
        self.editor.apply("Choose columns", edits.with_variables(self.editor.document, **changes))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        if steady:
            return
        data, variables = analysis.document.table, analysis.document.variables
        options = number_columns(data)
        self._rows.setVisible(data.measured or len(options) > len(variables.columns))
        self.x_choice.setPlaceholderText(f"{len(variables.x)} columns")
        self.x_choice.offer(options, variables.x[0] if analysis.one_predictor else None)
        self.y_choice.offer(options, variables.y)


class CurveControl(Control):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = ComboBox("Curve", self._choose, "The shape that is fitted.")
        self.degree = degree_slider(editor)
        self.formula: QWidget | None = None
        self._layout = column(row(self.caption("Curve"), self.choice), self.degree, spacing=4)
        self.setLayout(self._layout)
        editor.watch(self)

    def _choose(self, spec: str) -> None:
        if spec != _TYPED:
            self.apply("Change the curve", curve=spec)
            return
        analysis, count = self.editor.analysis, len(self.editor.document.variables.x)
        curve = analysis.curve
        plane = " + ".join(["a", *(f"b{index}*x{index}" for index in range(1, count + 1))])
        self.apply(
            "Type a formula",
            curve=curve.formula if isinstance(curve, Formula) else plane if count > 1 else "a + b*x",
        )
        if self.formula:
            self.formula.setFocus()

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        curve = analysis.cache.model.curve
        polynomial = isinstance(curve, Polynomial) and curve.spec != "constant"
        if isinstance(curve, Polynomial):
            self.degree.show_value(curve.degree, (0, HIGHEST_DEGREE), whole=True)
        if steady:
            return
        options = [
            (curve.spec if one.title == curve.title else one.spec, one.title) for one in curve_choices()
        ]
        self.choice.offer(
            [*options, (_TYPED, "Type a formula…")], curve.spec if curve.spec in dict(options) else _TYPED
        )
        self.degree.setVisible(polynomial)
        if isinstance(curve, Formula) and self.formula is None:
            from likeline.ui.controls.formula_editor import FormulaEditor

            self.formula = editor = FormulaEditor(self.editor)
            editor.setFocusProxy(editor.text)
            self._layout.addWidget(editor)
        if self.formula:
            self.formula.setVisible(isinstance(curve, Formula))


def degree_slider(editor: Editor) -> Slider:
    return Slider(
        editor,
        "Degree",
        lambda degree: edits.set_model(editor.document, curve=f"poly:{degree:.0f}"),
        caption="Degree",
        letters=2,
    )


class NoiseControl(Control):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.choice = ComboBox(
            "Noise", self._choose, "What you believe about the scatter. It decides the loss."
        )
        self.shape_name = label(muted=True)
        self.shape = Slider(editor, "Noise setting", self._with_shape, letters=5)
        self.estimate = check_box("estimate", self._estimate, "Let the data choose this number too.")
        self.setLayout(
            column(
                row(self.caption("Noise"), self.choice),
                self.shape_name,
                row(self.shape, self.estimate),
                spacing=4,
            )
        )
        editor.watch(self)

    def _choose(self, spec: str) -> None:
        self.apply("Change the noise", noise=spec)

    def _with_shape(self, value: float | None) -> Document | None:
        try:
            return edits.set_model(
                self.editor.document,
                noise=self.editor.document.model.noise.with_shape(value).spec,
            )
        except SpecError as error:
            self.editor.said.emit(str(error))
            return None

    def _estimate(self, estimated: bool) -> None:
        shape = self.editor.analysis.noise.shape
        now = float(f"{shape.value:.3g}") if shape and shape.value else 30.0
        if document := self._with_shape(None if estimated else now):
            self.editor.apply("Change the noise", document)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        noise, fitted = analysis.cache.model.noise, analysis.noise.shape
        if shape := noise.shape:
            value = shape.value or (fitted and fitted.value) or shape.high
            self.shape.show_value(value, (shape.low, shape.high), log=shape.logarithmic)
        if steady:
            return
        self.choice.offer(
            [(noise.spec if one.family == noise.family else one.spec, one.title) for one in noise_choices()],
            noise.spec,
        )
        self.shape.setVisible(shape is not None)
        self.estimate.setVisible(shape is not None and shape.estimable)
        self.estimate.setChecked(noise.estimates_shape)
        say(self.shape_name, shape.name if shape else "")
        if shape:
            self.shape.rename(shape.name, "")


class ScaleControl(Control):
    """The noise scale. Touching the slider fixes it."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.slider = Slider(
            editor, "Noise scale", lambda value: edits.set_model(editor.document, sigma=value), letters=5
        )
        self.estimate = check_box(
            "estimate",
            self._estimate,
            "Take the scale that makes the data most probable. Drag the slider to fix your own.",
        )
        self.errors = label(muted=True, wrap=True)
        self.setLayout(column(row(self.slider, self.estimate), self.errors, spacing=0))
        editor.watch(self)

    def _estimate(self, estimated: bool) -> None:
        now = float(f"{sweeps.natural_scale(self.editor.analysis) or 1.0:.3g}")
        self.apply("Estimate or fix the noise scale", sigma=None if estimated else now)

    def prepare(self, analysis: Analysis) -> object:
        return sweeps.natural_scale(analysis)

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        given, variables = analysis.document.model.scale, analysis.document.variables
        applies, known = sweeps.has_own_scale(analysis), given or sweeps.natural_scale(analysis)
        natural = sweeps.natural_scale(analysis) or given or 1.0
        if not analysis.display.best_fit and given is None:
            known = analysis.subject_scale  # the best fit's scale would give its SSE away
            natural = known or natural
        if applies:
            self.slider.show_value(given or natural, (natural / 8, natural * 8), log=True)
            if not known:
                self.slider.box.show_number(None)
        if steady:
            return
        self.slider.rename("Noise scale", f"Scale {analysis.noise.scale_symbol}")
        self.slider.setVisible(applies)
        self.estimate.setVisible(applies)
        self.estimate.setChecked(given is None)
        kinds = {
            "known": "Error bars are taken as known.",
            "rescaled": "Error bars are rescaled to the scatter.",
            "weights": "Points have relative weights.",
        }
        kind = (
            kinds[variables.errors_are] if given is None else "The scale multiplies each point’s own error."
        )
        say(self.errors, "" if variables.errors is None else kind)


CONTROLS: dict[str, Callable[[Editor], Control]] = {
    "columns": ColumnsControl,
    "curve": CurveControl,
    "noise": NoiseControl,
    "scale": ScaleControl,
}
