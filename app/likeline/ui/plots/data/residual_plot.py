"""Each point's residual, on the data plot's x axis or against its fitted value."""

import numpy as np

from likeline.analysis import residuals
from likeline.analysis.analysis import Analysis
from likeline.analysis.parts import Cost, part
from likeline.analysis.residuals import Residuals
from likeline.stats.base.dataset import Array
from likeline.stats.model.fitted_curve import FittedCurve
from likeline.stats.model.model import SIGMA_POWER
from likeline.text.numbers import number
from likeline.ui.plots.core import markers, series
from likeline.ui.plots.core.density_image import DensityImage, Picture, draw_pixels
from likeline.ui.plots.core.painter import AROUND, PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.core.scale import AxisScale
from likeline.ui.plots.core.ticks import padded, rounded_outwards
from likeline.ui.plots.data.data_plot import DataPlot, x_axis
from likeline.ui.plots.data.losses import subject_colour


def _against_fitted(analysis: Analysis) -> bool:
    return analysis.display.residuals_against_fitted and analysis.one_predictor


def _in_units_of_scale(analysis: Analysis) -> bool:
    return (
        analysis.display.standardised_residuals and analysis.noise.has_scale and bool(analysis.subject_scale)
    )


def positions(analysis: Analysis, terms: Residuals) -> tuple[Array, Array]:
    up = terms.standardised if _in_units_of_scale(analysis) else terms.residual
    return terms.mean if _against_fitted(analysis) else terms.across, up


def _how_placed(analysis: Analysis) -> tuple[object, ...]:
    """Everything but the points that settles where their residuals are drawn."""
    line = analysis.subject.theta.tobytes() if analysis.subject else None
    return line, _against_fitted(analysis), _in_units_of_scale(analysis) and analysis.subject_scale


def _error_bars(analysis: Analysis) -> Array | None:
    """Return the bars on y. Any on x are carried along the curve's slope into them."""
    sample, subject = analysis.points.data, analysis.subject
    if not analysis.points.variables.has_error_bars or _in_units_of_scale(analysis):
        return None
    if sample.x_error is None or sample.y_error is None or subject is None or markers.is_crowded(analysis):
        return sample.y_error
    return np.hypot(sample.y_error, sample.x_error * subject.curve.tangent(subject.theta, sample.x)[1])


def of_places(analysis: Analysis, places: np.ndarray | slice) -> tuple[Array, Array]:
    """The positions of some of the sample's points. Unlike `positions`, it computes no densities."""
    sample, subject = analysis.points.data, analysis.subject
    assert subject is not None
    x = tuple(values[places] for values in sample.x)
    mean = subject(x)
    residual = sample.y[places] - mean
    if _in_units_of_scale(analysis) and (
        found := residuals.likelihood_terms(analysis, sample.take(places), places)
    ):
        residual = (sample.y[places] - found.mean) / found.unit
    elif _in_units_of_scale(analysis):
        residual /= (analysis.subject_scale or 1.0) * (
            1.0 if sample.y_error is None else sample.y_error[places]
        )
    return mean if _against_fitted(analysis) else residuals.across(analysis, x), residual


@part(Cost.FRAME)
def _fitted_values(analysis: Analysis) -> Array:
    assert analysis.subject is not None
    return analysis.subject(analysis.points.data.x)


def _extent_of(analysis: Analysis, every: int = 1) -> tuple[tuple[float, float] | None, ...]:
    with np.errstate(all="ignore"):
        return tuple(map(residuals.extent, of_places(analysis, slice(None, None, every))))


_whole_extent = part(Cost.PER_POINT, depends=_how_placed)(_extent_of)


def places_near(analysis: Analysis, axis_scale: AxisScale, pixel: float) -> np.ndarray:
    """The points in a narrow strip of the plot, so that a hover need not visit them all."""
    x = _fitted_values(analysis) if _against_fitted(analysis) else residuals.sample_across(analysis)
    return np.flatnonzero((x >= axis_scale.value(pixel - 20)) & (x <= axis_scale.value(pixel + 20)))


def _draw_scale(painter: PlotPainter, analysis: Analysis, unit: float) -> None:
    """Shade one noise scale to either side of zero, widening wherever the scale does."""
    style, rect, fit, subject = painter.style, painter.rect, analysis.fit, analysis.subject
    zero, top = painter.y.pixel(0.0), painter.y.pixel(unit)
    if fit and subject and fit.model.nuisance_named(SIGMA_POWER) and not _in_units_of_scale(analysis):
        x = painter.x.across(40)
        if analysis.one_predictor and not _against_fitted(analysis) and fit.data.groups:
            return  # each group has a band of its own
        heights = subject((x,)) if analysis.one_predictor and not _against_fitted(analysis) else x
        with np.errstate(all="ignore"):
            tops = painter.y.pixel(unit * np.asarray(fit.problem.spread(heights, fit.solution)))
        painter.band(painter.x.pixel(x), tops, 2 * zero - tops, style.likelihood, 0.07)
        top = max(float(tops[-1]), rect.top() + style.em)
    else:
        painter.boxes([np.array([rect.left()]), top, rect.width(), 2 * (zero - top)], style.likelihood, 0.07)
    name = f"±{analysis.noise.scale_symbol}"
    at = rect.right() + 0.5 * style.em, top + 0.65 * style.em
    painter.label(*at, name, style.likelihood, [(1, 1), (1, 0)], 0.85)


class ResidualPlot(Plot):
    title = "Residuals"
    named_y_axis = True

    def __init__(self, leader: DataPlot | None = None) -> None:
        super().__init__("residualPlot")
        self.pane = self.add_pane(self._draw)
        self.pane.titled = False
        self.cloud = DensityImage(self, self.redraw)
        self._leader = leader
        self._follows = False
        if leader:
            leader.x_moved.connect(self._follow)

    def prepare(self, analysis: Analysis) -> object:
        return self._extent(analysis) if analysis.subject else None

    @staticmethod
    def _extent(analysis: Analysis) -> tuple[tuple[float, float] | None, ...]:
        return _whole_extent(analysis) or _extent_of(analysis, len(analysis.points.data) // 2000 + 1)

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        if analysis.subject is None or not len(analysis.points.data):
            self.cloud.forget()
            return "Residuals appear here once there is a line."
        if not steady or self.pane.target is None:
            name, kind = x_axis(analysis)
            if _against_fitted(analysis):
                name, kind = "Fitted value", "linear"
            y = f"Residual / {analysis.noise.scale_symbol}" if _in_units_of_scale(analysis) else "Residual"
            labels = Labels(x=name, y=y, x_kind=kind)
            if labels != self.pane.labels:
                self.cloud.forget()
            self.pane.name(labels)
            self._follows = self._leader is not None and not _against_fitted(analysis)
            own_x = not self._follows or self.theme.for_print
            if own_x != self.pane.show_x_ticks:
                self.pane.show_x_ticks = own_x
                self.lay_out()
            x, found = self._extent(analysis)
            # An exact fit leaves only rounding noise, which is not worth magnifying.
            floor = (
                1e-9 * max(map(abs, residuals.data_extent(analysis)[1] or (1.0,)))
                if analysis.fit and analysis.fit.exact
                else 0.0
            )
            reach = max(*map(abs, found or (1.0,)), 0.0)
            if (bars := _error_bars(analysis)) is not None:
                reach += float(np.nanmedian(residuals.thinned(bars)))
                if not markers.is_crowded(analysis):  # whole bars, unless one would flatten the rest
                    ends = np.abs(of_places(analysis, slice(None))[1]) + bars
                    reach = float(ends.max(initial=reach, where=ends < 3 * reach))
            reach = 1.0 if reach <= floor else reach * 1.22
            span = self._leader.pane.spans[0] if self._leader and self._follows else padded(x or (0, 1))
            self.pane.aim(span, rounded_outwards((-reach, reach), 5))
        return None

    def _follow(self) -> None:
        if self._leader and self._follows and self.pane.target:
            self.pane.follow_x(self._leader.pane.spans[0])

    def describe(self) -> str:
        assert self.analysis is not None
        low, high = self._extent(self.analysis)[1] or (0.0, 0.0)
        line = "my line" if self.analysis.my_line else "the best fit"
        return f"Residuals from {line} run from {number(low, 3)} to {number(high, 3)}."

    def _draw(self, painter: PlotPainter) -> None:
        analysis, style = self.analysis, painter.style
        assert analysis is not None
        colour, zero = subject_colour(analysis, style), painter.y.pixel(0.0)
        count = len(analysis.points.data)
        radius = min(markers.dot_radius(count), 4.5)
        unit = 1.0 if _in_units_of_scale(analysis) else analysis.subject_scale
        if (
            unit
            and not (style.plain or analysis.document.squares_only)
            and analysis.noise.has_scale
            and (analysis.points.data.y_error is None or _in_units_of_scale(analysis))
        ):
            _draw_scale(painter, analysis, unit)
        terms = None if markers.is_crowded(analysis) else residuals.of_sample(analysis)
        if terms is None:
            self._draw_cloud(painter, analysis)
        thickness = 1 if style.plain else 2 * style.scale
        painter.boxes(
            [np.array([painter.rect.left()]), zero - thickness / 2, painter.rect.width(), thickness],
            style.likelihood if style.plain else colour,
        )
        if terms is not None:
            across, up = positions(analysis, terms)
            x, y = painter.pixels(across, up)
            strong = self.selection.topic == "residuals" and count <= 60
            if not style.plain:
                width, alpha = (4 if strong else 2, 1.0) if count <= 60 else (1, 0.5)
                painter.sticks(x, zero, np.where(y == y, y, zero), colour, width, alpha)
            if (bars := _error_bars(analysis)) is not None:
                markers.draw_error_bars(painter, across, up, bars)
        if len(self.selection.selected):
            markers.draw_selection(
                painter, *of_places(analysis, markers.places(analysis, self.selection.selected)), radius
            )
        if (one := markers.hovered_terms(analysis, self.selection)) is not None:
            across, up = positions(analysis, one)
            at = painter.pixels(across[0], up[0])
            painter.halo(*at, radius + 5)
            painter.mark(*at, style.data, radius)
            painter.label(*at, number(float(up[0]), 3), colour, AROUND, bold=True)
        if terms is not None:
            series.draw_marks(painter, analysis.points.data, x, y, radius)

    def _draw_cloud(self, painter: PlotPainter, analysis: Analysis) -> None:
        subject, sample = analysis.subject, analysis.points.data
        assert subject is not None
        if not (self.steady or self.pane.gliding):
            # Taller than the pane, so that sliding columns up or down brings in more points, not a gap.
            (low, high), length = painter.y.span, painter.y.length
            tall = AxisScale((2 * low - high, 2 * high - low), 3 * length, 0)
            key = (sample, *_how_placed(analysis))
            self.cloud.want(
                key,
                lambda part: of_places(analysis, part),
                len(sample),
                (painter.x, tall),
                painter.style,
                subject,
            )
        if picture := self.cloud.picture:
            draw_pixels(painter, *self._slid(picture, analysis, subject))

    @staticmethod
    def _slid(
        picture: Picture, analysis: Analysis, subject: FittedCurve
    ) -> tuple[np.ndarray, AxisScale, AxisScale]:
        """The picture's middle third, each column slid by how far the line has moved since."""
        height, width = picture.pixels.shape
        first, last = height // 3, height - height // 3
        window = AxisScale((picture.y.along(last), picture.y.along(first)), last - first, 0)
        before = picture.tag
        slides = analysis.one_predictor and not _against_fitted(analysis) and not _in_units_of_scale(analysis)
        if not slides or analysis.points.data.groups or not isinstance(before, FittedCurve):
            return picture.pixels[first:last], picture.x, window
        x = (picture.x.value(np.arange(width) + 0.5),)
        drop = (
            np.clip(np.nan_to_num((subject(x) - before(x)) * picture.y.per_unit), -height, height)
            .round()
            .astype(np.intp)
        )
        if not drop.any():
            return picture.pixels[first:last], picture.x, window
        sources = (np.arange(first, last) * width)[:, None] + (np.arange(width) - drop * width)
        return picture.pixels.ravel().take(sources, mode="clip"), picture.x, window
