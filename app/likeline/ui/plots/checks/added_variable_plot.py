"""What one predictor adds: y against it, once the other predictors have been taken out of both."""

from likeline.analysis import residuals
from likeline.analysis.analysis import SMALL, Analysis
from likeline.analysis.parts import part
from likeline.stats.base.dataset import Array
from likeline.stats.inference import diagnostics
from likeline.text.numbers import number
from likeline.ui.plots.core import markers
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.core.ticks import padded, rounded_outwards


def predictor_index(analysis: Analysis) -> int:
    return min(analysis.pages.added_variable, len(analysis.points.data.predictors) - 1)


@part()
def _added_variable(analysis: Analysis, index: int) -> tuple[Array, Array] | None:
    fit = analysis.fit
    return diagnostics.added_variable(fit, index, None if fit.n <= SMALL else SMALL) if fit else None


class AddedVariablePlot(Plot):
    title = "Added-variable plot"

    def __init__(self) -> None:
        super().__init__("addedVariablePlot")
        self.pane = self.add_pane(self._draw)

    def prepare(self, analysis: Analysis) -> tuple[Array, Array] | None:
        if analysis.shown_fit is None or analysis.one_predictor:
            return None
        return _added_variable(analysis, predictor_index(analysis))

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        found, fit, index = self.prepare(analysis), analysis.shown_fit, predictor_index(analysis)
        if analysis.points.data.groups:
            return "Each group has slopes of its own. Take the groups off to see what a predictor adds."
        if found is None or fit is None:
            return "Tick two or more predictors of a plane to see what each one adds."
        self._x, self._y = found
        self.slope = float(fit.curve.to_parameters(fit.weighted.optimum)[index + fit.curve.has_intercept])
        if not steady or self.pane.target is None:
            sample = analysis.points.data
            self.pane.name(
                Labels(
                    f"{sample.y_name}, less what the others explain",
                    x=f"{sample.x_names[index]}, less what the others explain",
                )
            )
            self.pane.aim(
                *(rounded_outwards(padded(residuals.extent(values) or (0.0, 1.0))) for values in found)
            )
        return None

    def describe(self) -> str:
        return f"With the other predictors taken out, the least-squares slope is {number(self.slope)}."

    def _draw(self, painter: PlotPainter) -> None:
        assert self.analysis is not None
        ends, x, y = painter.x.across(2), painter.x.pixel(self._x), painter.y.pixel(self._y)
        painter.curve(*painter.pixels(ends, self.slope * ends), painter.style.least_squares, 2.6)
        point = markers.hovered_point(self.analysis, self.selection)
        index = (
            self.analysis.points.index_of(point.row)
            if point and not markers.is_crowded(self.analysis)
            else None
        )
        if index is not None:
            painter.halo(x[index], y[index], 10)
        painter.marks(x, y, painter.style.data, min(markers.dot_radius(len(x)), 4.5))
        corner = painter.x.start if self.slope >= 0 else painter.x.end
        painter.label(
            corner,
            painter.y.end,
            f"slope {number(self.slope)}",
            painter.style.least_squares,
            [(float(self.slope < 0), 0)],
            bold=True,
        )
