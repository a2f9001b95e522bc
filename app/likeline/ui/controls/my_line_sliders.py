"""A slider for each parameter of my line, for any curve but the plain line."""

from functools import partial

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.document.document import Document
from likeline.ui.controls.guesses import is_typed
from likeline.ui.controls.inputs import Slider
from likeline.ui.controls.panel import Panel
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import column


class MyLineSliders(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.sliders: list[Slider] = []
        self._layout = column(spacing=2)
        self.setLayout(self._layout)
        editor.watch(self)

    def _with_parameter(self, index: int, value: float) -> Document | None:
        line = self.editor.analysis.my_line
        return self.editor.with_my_line(line.with_parameter(index, value)) if line else None

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        line = analysis.my_line
        names = line.curve.names if line and not is_typed(line) else ()
        while len(self.sliders) < len(names):
            self.sliders.append(
                Slider(self.editor, "My line", partial(self._with_parameter, len(self.sliders)), letters=8)
            )
            self._layout.addWidget(self.sliders[-1])
        for index, slider in enumerate(self.sliders):
            slider.setVisible(index < len(names))
            if line and index < len(names):
                if not steady:
                    slider.rename(f"My line’s {names[index]}", names[index], round(5 * self.theme.em))
                slider.show_value(float(line.parameters[index]), sweeps.slider_span(analysis, line, index))
