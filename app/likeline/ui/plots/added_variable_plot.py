"""What one predictor adds: y against it, once the other predictors have been taken out of both."""

from likeline.document import residuals
from likeline.document.analysis import SMALL, Analysis
from likeline.reports.numbers import number
from likeline.stats import diagnostics
from likeline.stats.sample import Array
from likeline.ui.plots import dots
from likeline.ui.plots.ink import Ink
from likeline.ui.plots.pane import Labels
from likeline.ui.plots.plot import Plot
from likeline.ui.plots.ticks import padded, rounded_outwards


def predictor_index(analysis: Analysis) -> int:
    return min(analysis.scene.added_variable, len(analysis.document.variables.x) - 1)


class AddedVariablePlot(Plot):
    title = "Added-variable plot"

    def __init__(self) -> None:
        super().__init__("addedVariablePlot")
        self.pane = self.add_pane(self._draw)

    def prepare(self, analysis: Analysis) -> tuple[Array, Array] | None:
        fit, index = analysis.shown_fit, predictor_index(analysis)
        if fit is None or analysis.one_predictor:
            return None
        most = None if fit.n <= SMALL else SMALL
        return analysis.fitted.part(
            ("added variable", index), lambda: diagnostics.added_variable(fit, index, most)
        )

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        found, fit, index = self.prepare(analysis), analysis.shown_fit, predictor_index(analysis)
        if found is None or fit is None:
            return "Tick two or more predictors of a plane to see what each one adds."
        self._x, self._y = found
        self.slope = float(fit.form.to_parameters(fit.weighted.optimum)[index + fit.form.has_intercept])
        if not steady or self.pane.target is None:
            sample = analysis.points.sample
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

    def _draw(self, ink: Ink) -> None:
        assert self.analysis is not None
        ends, x, y = ink.x.across(2), ink.x.pixel(self._x), ink.y.pixel(self._y)
        ink.curve(ink.x.pixel(ends), ink.y.pixel(self.slope * ends), ink.style.least_squares, 2.6)
        point = dots.hovered_point(self.analysis, self.attention)
        index = (
            self.analysis.points.index_of(point.row) if point and not dots.is_crowded(self.analysis) else None
        )
        if index is not None:
            ink.halo(x[index], y[index], 10)
        ink.marks(x, y, ink.style.data, min(dots.dot_radius(len(x)), 4.5))
        corner = ink.x.start if self.slope >= 0 else ink.x.end
        ink.label(
            corner,
            ink.y.end,
            f"slope {number(self.slope)}",
            ink.style.least_squares,
            [(float(self.slope < 0), 0)],
            bold=True,
        )
