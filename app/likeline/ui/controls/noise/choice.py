"""Choosing the noise, with its shape if it has one."""

from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.document.document import Document
from likeline.stats.base.failure import SpecError
from likeline.stats.noise.registry import noise_choices
from likeline.ui.controls.inputs import ComboBox, Slider
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, column, label, row, say


class NoiseControl(Row):
    name = "noise"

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
                self.choice,
                self.shape_name,
                row(self.shape, self.estimate),
                spacing=4,
            )
        )

    def _choose(self, spec: str) -> None:
        self.set_model("Change the noise", noise=spec)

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
