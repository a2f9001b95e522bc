"""The Map tab, and the map with its choice of parameters that other tabs reuse."""

from functools import partial

from PySide6.QtWidgets import QSizePolicy

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import maps
from likeline.stats.base.failure import Failure
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.panel import Panel
from likeline.ui.gestures.map_input import MapInput
from likeline.ui.pages.curves import OthersChoice
from likeline.ui.plots.likelihood.map_plot import MapPlot
from likeline.ui.plots.likelihood.profile_plot import ProfilePlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, check, check_box, column, flow, label, row, shared


class MapView(Panel):
    """Two parameters need no choosing, so the row of choices shows only with more."""

    def __init__(self, editor: Editor, plot: MapPlot) -> None:
        super().__init__(editor)
        self.plot = self.watched(plot)
        plot.input = MapInput(editor, plot)
        self.axes = [
            ComboBox(f"Parameter {way} the map", partial(self._choose, axis))
            for axis, way in enumerate(("across", "up"))
        ]
        self.others = OthersChoice(editor)
        self._choices = boxed(column(flow(self.axes[0], label("and"), self.axes[1], self.others), margin=6))
        self.setLayout(shared(column(self._choices, plot, spacing=0), 0, 1))
        editor.watch(self)

    def _choose(self, axis: int, index: int) -> None:
        pair = list(self.plot.chart.pair) if self.plot.chart else [1, 0]
        if pair[1 - axis] == index:
            pair[1 - axis] = pair[axis]
        pair[axis] = index
        self.editor.change_pages("Choose the map’s parameters", map_parameters=tuple(pair))

    def show_settled(self, analysis: Analysis) -> None:
        chart = maps.chart(analysis)
        self._choices.setVisible(not isinstance(chart, Failure) and len(chart.fit.names) > 2)
        if not isinstance(chart, Failure):
            for choice, index in zip(self.axes, chart.pair, strict=True):
                choice.offer(enumerate(chart.fit.names), index)
            others = [
                name
                for index, name in enumerate(chart.fit.names)
                if index not in chart.pair and not chart.fit.penalised
            ]
            self.others.show_others(others, analysis.pages.others_held)


class MapPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.map, self.profile = MapView(editor, MapPlot()), self.watched(ProfilePlot())
        tip = "Measure the line’s height at the mean x, in place of at x = 0. The valley then stands upright."
        self.centre = check_box("Centre x", lambda on: editor.change_pages("Centre x", centred=on), tip)
        self.centre.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        top = boxed(
            row(label("Each spot is a line. Drag to try one.", muted=True, wrap=True), self.centre, margin=6)
        )
        self.setLayout(shared(column(top, self.map, self.profile, spacing=1), 0, 13, 7))

    def show_analysis(self, analysis: Analysis, steady: bool) -> None:
        check(
            self.centre,
            analysis.pages.centred,
            visible=analysis.template is None or analysis.template.curve.has_intercept,
        )
