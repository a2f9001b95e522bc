"""The first tab: SSE and ℓ over a parameter, and against each other."""

from likeline.analysis import sweeps
from likeline.analysis.analysis import Analysis
from likeline.ui.controls.inputs import ComboBox
from likeline.ui.controls.panel import Panel
from likeline.ui.gestures.curves_input import CurvesInput
from likeline.ui.plots.likelihood.curves_plot import CurvesPlot
from likeline.ui.plots.likelihood.relation_plot import RelationPlot
from likeline.ui.plots.likelihood.squares_plot import SquaresPlot
from likeline.ui.session.editor import Editor
from likeline.ui.widgets.layouts import boxed, column, label, row, shared

_SCALE = -1


class OthersChoice(ComboBox):
    """Whether the parameters that are not on an axis are refitted (a profile) or held (a slice)."""

    def __init__(self, editor: Editor) -> None:
        tip = "Refitted, the rest are the best at each value. Held, they stay as they are in my line."
        super().__init__(
            "The other parameters",
            lambda held: editor.change_pages("Hold or refit", others_held=held),
            tip,
            width=14,
        )

    def show_others(self, names: list[str], held: bool) -> None:
        who = names[0] if len(names) == 1 and len(names[0]) < 12 else "others"
        self.offer([(False, f"{who} refitted (profile)"), (True, f"{who} held (slice)")], held)
        self.setVisible(bool(names))


class CurvesPanel(Panel):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self.curves, self.relation = self.watched(CurvesPlot()), self.watched(RelationPlot())
        self.curves.input = CurvesInput(editor, self.curves)
        self.over = ComboBox(
            "Parameter of the curves", self._choose, "What varies along the bottom of both curves.", width=4
        )
        self.others = OthersChoice(editor)
        choices = boxed(shared(row(label("Over"), self.over, self.others, margin=6), 0, 1, 3))
        self.squares: SquaresPlot | None = None  # built when it is first wanted
        self._layout = shared(column(choices, self.curves, self.relation, spacing=1), 0, 13, 7)
        self.setLayout(self._layout)

    def _choose(self, index: int) -> None:
        changes = {"over_scale": True} if index == _SCALE else {"over_scale": False, "parameter": index}
        self.editor.change_pages("Choose the curves’ axis", **changes)

    def _show_plots(self, squares_only: bool) -> None:
        if squares_only == self.curves.isHidden():  # a plot that a lesson has hidden stays hidden
            return
        if squares_only and self.squares is None:
            self.squares = self.watched(SquaresPlot())
            self.squares.input = CurvesInput(self.editor, self.squares)
            self._layout.addWidget(self.squares, 1)
        for plot in (self.curves, self.relation, self.squares):
            if plot:
                plot.setHidden(squares_only != (plot is self.squares))

    def show_settled(self, analysis: Analysis) -> None:
        self._show_plots(squares_only := analysis.document.squares_only)
        names = analysis.template.curve.names if analysis.template else ()
        index, over_scale = sweeps.parameter_index(analysis), sweeps.over_scale(analysis)
        scale = [(_SCALE, f"noise scale ({analysis.noise.scale_symbol})")] * sweeps.has_own_scale(analysis)
        self.over.offer([*enumerate(names), *scale * (not squares_only)], _SCALE if over_scale else index)
        others = [name for place, name in enumerate(names) if place != index and not over_scale]
        self.others.show_others(others, analysis.pages.others_held)
