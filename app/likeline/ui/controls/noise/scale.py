"""The noise scale: estimated, or fixed with the slider."""

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.document import edits
from likeline.ui.controls.inputs import Slider
from likeline.ui.controls.rows import Row
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import check_box, column, label, row, say, tooltip

_REACH = 8  # the slider's ends are this many times below and above the likeliest scale


class ScaleControl(Row):
    """The noise scale. Touching the slider fixes it."""

    name = "scale"
    bare = False  # the slider alone

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.slider = Slider(
            editor, "Noise scale", lambda value: edits.set_model(editor.document, sigma=value), letters=5
        )
        self.slider.bar.setObjectName("scaleSlider")
        self.estimate = check_box(
            "estimate",
            self._estimate,
            "Take the scale that makes the data most probable. Drag the slider to fix your own.",
        )
        self.errors = label(muted=True, wrap=True)
        self.setLayout(column(row(self.slider, self.estimate), self.errors, spacing=0))

    def _estimate(self, estimated: bool) -> None:
        now = float(f"{self.editor.analysis.subject_scale or 1.0:.3g}")
        self.set_model("Estimate or fix the noise scale", sigma=None if estimated else now)

    def prepare(self, analysis: Analysis) -> object:
        return sweeps.natural_scale(analysis), analysis.subject_scale

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        given, variables = analysis.document.model.scale, analysis.document.variables
        applies, shown = sweeps.has_own_scale(analysis), given or analysis.subject_scale
        if applies:
            # The best fit's scale would give its SSE away, so while it is hidden the track is not set by it.
            middle = analysis.shown_fit and sweeps.natural_scale(analysis)
            span = (middle / _REACH, middle * _REACH) if middle else self.slider.around(shown or 1.0, _REACH)
            self.slider.show_value(shown or middle or 1.0, span, log=True)
            if not shown:
                self.slider.box.show_number(None)
        if steady:
            return
        self.slider.rename("Noise scale", analysis.noise.scale_symbol)
        self.slider.setToolTip(tooltip("Noise scale: how far points typically scatter about the curve."))
        self.slider.setVisible(applies)
        self.estimate.setVisible(applies and not self.bare)
        self.estimate.setChecked(given is None)
        kinds = {
            "known": "Error bars are taken as known.",
            "rescaled": "Error bars are rescaled to the scatter.",
            "weights": "Points have relative weights.",
        }
        kind = (
            kinds[variables.errors_are] if given is None else "The scale multiplies each point’s own error."
        )
        say(self.errors, "" if variables.errors is None or self.bare else kind)
