"""The main plot: the points, the fits, and each point's residual, loss and density."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis, same_axes
from likeline.analysis.exploring import guesses
from likeline.analysis.replicates import TITLES, replicates
from likeline.document.document import Document, Span
from likeline.reports.equation import equation
from likeline.reports.labels import drawn
from likeline.stats.base.dataset import Array
from likeline.stats.inference.diagnostics import Influence
from likeline.text.words import plural
from likeline.ui.base.style import PRINT
from likeline.ui.plots.core import fit_lines, markers
from likeline.ui.plots.core.density_image import DensityImage, draw_pixels
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Key, Plot
from likeline.ui.plots.core.ticks import AxisKind, padded
from likeline.ui.plots.data import (
    course_marks,
    densities,
    hover_card,
    influence,
    labels,
    range_handles,
    readings,
)
from likeline.ui.plots.data.losses import draw_losses, subject_colour
from likeline.ui.plots.data.posterior import draw_posterior_lines

_DENSE = 100  # points, above which they would bury the curve
_EMPTY: Span = (0.0, 10.0)


def x_axis(analysis: Analysis) -> tuple[str, AxisKind]:
    points = analysis.points
    kind: AxisKind = "log" if analysis.display.log_x else "date" if points.x_is_date else "linear"
    return drawn(analysis, "x_label"), kind


def _along(span: Span, log: bool) -> Span:
    return (float(np.log10(span[0])), float(np.log10(span[1]))) if log else span


def _around(extent: Span, share: float, *, log: bool) -> Span:
    """Return the extent with room at both ends, though for data of one sign no more past zero than a dot."""
    low, high = padded(_along(extent, log), share)
    sliver = 0.025 * (high - low)
    if not log and extent[0] >= 0 and extent[1] > 0:
        low = max(low, min(extent[0] - sliver, 0.0))
    elif not log and extent[1] <= 0 and extent[0] < 0:
        high = min(high, max(extent[1] + sliver, 0.0))
    return low, high


class DataPlot(Plot):
    title = "Data and fit"
    named_y_axis = always_has_legend = True
    x_moved = Signal()

    def __init__(self) -> None:
        super().__init__("dataPlot")
        self.pane = self.add_pane(self._draw)
        self.pane.titled = False
        self.pane.box.sigXRangeChanged.connect(lambda: self.x_moved.emit())
        self.detailed = False  # the legend carries the equations
        self.terse = False  # unless a lesson has its own numbers to show
        self.reveal: fit_lines.Reveal | None = None
        self.rubber_band: QRectF | None = None
        self.underlay: Callable[[PlotPainter], None] | None = (
            None  # lines that a panel adds, such as a fan of fits
        )
        self.underlay_keys: list[Key] = []
        self.fixed_handles: Array | None = None
        self.cloud = DensityImage(self, self.renew_backdrop)
        self._framed: Document | None = None
        self._clouded = False
        self.zoomed = False
        self._influence: tuple[Influence, np.ndarray] | None = None

    def twin(self) -> "DataPlot":
        made = DataPlot()
        made.underlay = self.underlay
        in_print = {colour: getattr(PRINT, meaning) for meaning, colour in vars(self.theme).items()}
        made.underlay_keys = [replace(key, colour=in_print[key.colour]) for key in self.underlay_keys]
        return made

    def prepare(self, analysis: Analysis) -> object:
        return (
            residuals.data_extent(analysis),
            residuals.of_sample(analysis),
            residuals.off_log_axes(analysis),
            analysis.points.altered,
            guesses.ranked(analysis),
            influence.measure(analysis),
            replicates(analysis),
        )

    def read(self, analysis: Analysis, steady: bool) -> None:
        if not steady and (self._clouded or markers.is_crowded(analysis)):
            self.renew_backdrop()
        self._terms = None if markers.is_crowded(analysis) else residuals.of_sample(analysis)
        self._influence = influence.measure(analysis)
        keys = fit_lines.keys(analysis, self.theme, self.detailed and not self.terse) + self.underlay_keys
        if analysis.display.replicates != "points" and analysis.one_predictor:
            keys += [
                Key(TITLES[analysis.display.replicates].replace("m", "M", 1), self.theme.data, shape="disc")
            ]
        if analysis.display.influence and analysis.shown_fit:
            defined = self._influence is None or len(self._influence[1])
            keys += [
                Key(
                    "Cook’s distance" + " (not for this fit)" * (not defined),
                    self.theme.warning,
                    shape="ring",
                )
            ]
            keys += (
                []
                if self.theme.for_print
                else [Key("Without the hovered point", self.theme.warning, "dotted")]
            )
        if not (steady and len(keys) < len(self.keys)):  # a fit lost in mid-drag must not move the axes
            self.set_keys(labels.renamed(keys, analysis))
        if not steady or self.pane.target is None:
            name, kind = x_axis(analysis)
            y_kind: AxisKind = "log" if analysis.display.log_y else "linear"
            # On screen only a typed title shows; a figure draws its own.
            typed = analysis.display.figure.title and not self.theme.for_print
            title = drawn(analysis, "title") if typed else ""
            self.pane.name(Labels(title, None, name, drawn(analysis, "y_label"), kind, y_kind))
            if bool(title) != self.pane.titled:
                self.pane.titled = bool(title)
                self.lay_out()
            self._frame(analysis)

    def _frame(self, analysis: Analysis) -> None:
        """Axes are fitted to new data, and afterwards move only to keep a point from being lost."""
        document, before = analysis.document, self._framed
        self._framed = document
        scales = (document.display.log_x, document.display.log_y)
        continues = (
            before is not None
            and same_axes(before, document)
            and (before.display.log_x, before.display.log_y) == scales
        )
        if not continues:
            self.cloud.forget()
            self.show_view(document.viewport.x_range, document.viewport.y_range, glide=False)
        elif before and document.viewport.x_range is None and not self.zoomed:
            was, now = before.variables, document.variables
            same_bars = (was.errors, was.x_errors) == (now.errors, now.x_errors)  # long ones widen the view
            if not (analysis.one_predictor and self._all_in_view(analysis, 20 if same_bars else 2)):
                self.show_view(None, None)

    def _all_in_view(self, analysis: Analysis, slack: float) -> bool:
        """Return whether the view holds the data, and is at most `slack` times as wide as it."""
        for found, axis_scale, span in zip(
            residuals.data_extent(analysis), (self.pane.x, self.pane.y), self.pane.target or (), strict=False
        ):
            if found is not None:
                low, high = _along(found, axis_scale.log)
                far_too_wide = len(analysis.points.data) > 2 and 0 < (high - low) * slack < span[1] - span[0]
                if low < span[0] or high > span[1] or (far_too_wide and span != _EMPTY):
                    return False
        return True

    def show_view(self, x: Span | None, y: Span | None, *, glide: bool = True) -> None:
        """Show these ranges of the data, or with None all of it."""
        assert self.analysis is not None
        self.zoomed = x is not None
        spans = []
        for given, found, axis_scale, room in zip(
            (x, y), residuals.data_extent(self.analysis), (self.pane.x, self.pane.y), (0.11, 0.2), strict=True
        ):
            if given is not None and (given[0] > 0 or not axis_scale.log):
                spans.append(_along(given, axis_scale.log))
            elif found is None:
                spans.append(
                    (-1.0, 2.0)
                    if axis_scale.log
                    else (-0.3, 1.3)
                    if axis_scale is self.pane.y and self._is_yes_no()
                    else _EMPTY
                )
            else:
                share = room if len(self.analysis.points.data) < 100 else 0.06
                spans.append(_around(found, share, log=axis_scale.log))
        self.pane.aim(*spans, glide=glide)

    def _is_yes_no(self) -> bool:
        return self.analysis is not None and residuals.is_yes_no(self.analysis.noise)

    def handle_places(self) -> Array:
        line = self.analysis.my_line if self.analysis and self.analysis.one_predictor else None
        if line is None:
            return np.empty(0)
        return (
            fit_lines.handle_places(line, self.pane.x, self.pane.y)
            if self.fixed_handles is None
            else self.fixed_handles
        )

    def describe(self) -> str:
        assert self.analysis is not None
        analysis, sample = self.analysis, self.analysis.points.data
        parts = [f"{len(sample):,} points of {sample.y_name} against {x_axis(analysis)[0]}."]
        if analysis.failure:
            parts.append(analysis.failure.text)
        if fit := analysis.shown_fit:
            parts += [f"Least squares: {equation(fit.least_squares, sample)}."] if fit.least_squares else []
            parts.append(f"{fit_lines.best_name(fit)}: {equation(fit.best, sample)}.")
        if analysis.my_line:
            parts.append(f"My line: {equation(analysis.my_line, sample)}.")
        return " ".join(parts)

    def _draw(self, painter: PlotPainter) -> None:
        analysis, topic = self.analysis, self.selection.topic
        assert analysis is not None
        display, fit = analysis.display, analysis.shown_fit
        if markers.is_crowded(analysis) and painter.style.for_print:
            self._draw_cloud(painter, analysis)
        if fit:
            fit_lines.draw_bands(painter, analysis, fit)
            draw_posterior_lines(painter, analysis, fit)
            readings.draw_peaks(painter, analysis)
        if self.underlay:
            self.underlay(painter)
        self._draw_terms(painter, analysis)
        if dense := len(analysis.points.data) > _DENSE:
            markers.draw_points(painter, analysis, self.selection)
        fit_lines.draw_fits(painter, analysis, self.reveal, strong=topic == "fit")
        range_handles.draw_range(painter, analysis)
        point = markers.hovered_point(analysis, self.selection)
        one = markers.hovered_terms(analysis, self.selection)
        if one is not None:
            draw_losses(
                painter,
                one,
                subject_colour(analysis, painter.style),
                boxes=display.residuals != "sticks",
                strong=True,
            )
            densities.draw_at(painter, analysis, one, marked=True, strong=True)
        if self._influence:
            influence.draw_rings(painter, analysis, *self._influence)
            if point and not self.steady:
                influence.draw_without(painter, analysis, point)
        if display.guesses and analysis.one_predictor and not painter.style.plain:
            course_marks.draw_guesses(painter, analysis, scored=self.detailed)
        if (display.point_of_means or topic == "means") and not painter.style.plain:
            course_marks.draw_point_of_means(painter, analysis)
        if analysis.my_line and analysis.one_predictor:
            fit_lines.draw_my_line(painter, analysis.my_line, self.handle_places())
        if not dense:
            markers.draw_points(painter, analysis, self.selection)
        if fit:
            fit_lines.draw_prediction(painter, analysis, fit)
            readings.draw_unknowns(painter, analysis)
        if (band := self.rubber_band) is not None:
            painter.boxes(
                [band.left(), band.top(), band.width(), band.height()], painter.style.truth, 0.12, 0.9
            )
        if not painter.style.for_print and (unseen := residuals.off_log_axes(analysis)):
            text = f"Not shown: {plural(unseen, 'fitted point')} at or below 0"  # a figure has a caption
            painter.label(
                painter.x.end, painter.y.start, text, painter.style.warning, [(1, 1), (0.5, 1)], bold=True
            )
        if point and not analysis.failure:
            painter.write_labels()
            across = residuals.across(analysis, tuple(np.array([value]) for value in point.x))[0]
            more = (
                influence.story_lines(analysis, point, self._influence[0], painter.style)
                if self._influence
                else []
            )
            hover_card.draw_story(
                painter, analysis, point, one, (painter.x.pixel(across), painter.y.pixel(point.y)), more
            )
        if not len(analysis.points.data) and not len(analysis.points.dropped):
            painter.message("Click anywhere to place a point.", at_top=fit is not None)
        elif analysis.failure and (self.terse or painter.style.for_print):  # else the headline has it
            painter.message(analysis.failure.text, at_top=True)

    def _draw_terms(self, painter: PlotPainter, analysis: Analysis) -> None:
        """While the derivation talks about one layer, that one is shown alone."""
        display, topic = analysis.display, self.selection.topic
        about_bells, about_losses = topic in ("bells", "densities"), topic in ("residuals", "squares")
        if self._terms is not None and (about_losses or (display.residuals != "none" and not about_bells)):
            boxes = topic == "squares" or (display.residuals == "squares" and topic != "residuals")
            draw_losses(
                painter,
                self._terms,
                subject_colour(analysis, painter.style),
                boxes=boxes,
                strong=about_losses and len(self._terms.y) < 60,
            )
        if about_bells or (display.bells and not about_losses):
            densities.draw_bells(painter, analysis, self._terms, strong=about_bells, marked=topic != "bells")

    def paint_still(self, qt_painter: QPainter) -> None:
        self._clouded = self.analysis is not None and markers.is_crowded(self.analysis)
        if self.analysis and self._clouded:
            qt_painter.setClipRect(self.pane.rect)
            self._draw_cloud(PlotPainter(qt_painter, self.theme, self.pane.x, self.pane.y), self.analysis)

    def _draw_cloud(self, painter: PlotPainter, analysis: Analysis) -> None:
        sample = analysis.points.data
        if not (self.steady or self.pane.gliding):
            x = residuals.sample_across(analysis)
            key = (sample, None if analysis.one_predictor else analysis.cache.outcome)
            self.cloud.want(
                key,
                lambda part: (x[part], sample.y[part]),
                len(sample),
                (painter.x, painter.y),
                painter.style,
            )
        if picture := self.cloud.picture:
            draw_pixels(painter, picture.pixels, picture.x, picture.y)
