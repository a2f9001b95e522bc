"""Each point's residual, on the data plot's x axis or against its fitted value."""

import numpy as np

from likeline.document import residuals
from likeline.document.analysis import Analysis
from likeline.document.residuals import Residuals
from likeline.reports.numbers import number
from likeline.stats.candidate import Candidate
from likeline.stats.sample import Array
from likeline.ui.plots import dots
from likeline.ui.plots.cloud import Cloud, Picture, draw_pixels
from likeline.ui.plots.data_plot import DataPlot, x_axis
from likeline.ui.plots.ink import AROUND, Ink
from likeline.ui.plots.losses import subject_colour
from likeline.ui.plots.pane import Labels
from likeline.ui.plots.plot import Plot
from likeline.ui.plots.projection import Ruler
from likeline.ui.plots.ticks import padded, rounded_outwards


def _against_fitted(analysis: Analysis) -> bool:
    return analysis.scene.residuals_against_fitted and analysis.one_predictor


def _in_units_of_scale(analysis: Analysis) -> bool:
    return analysis.scene.standardised_residuals and analysis.noise.has_scale and bool(analysis.subject_scale)


def positions(analysis: Analysis, terms: Residuals) -> tuple[Array, Array]:
    unit = terms.scale if _in_units_of_scale(analysis) and terms.scale is not None else 1.0
    return terms.mean if _against_fitted(analysis) else terms.across, terms.residual / unit


def _how_placed(analysis: Analysis) -> tuple[object, ...]:
    """Everything but the points that settles where their residuals are drawn."""
    line = analysis.subject.theta.tobytes() if analysis.subject else None
    return line, _against_fitted(analysis), _in_units_of_scale(analysis) and analysis.subject_scale


def _error_bars(analysis: Analysis) -> Array | None:
    drawn = analysis.points.variables.has_error_bars and not _in_units_of_scale(analysis)
    return analysis.points.sample.spread if drawn else None


def of_places(analysis: Analysis, places: np.ndarray | slice) -> tuple[Array, Array]:
    """The positions of some of the sample's points. Unlike `positions`, it computes no densities."""
    sample, subject = analysis.points.sample, analysis.subject
    assert subject is not None
    x = tuple(values[places] for values in sample.x)
    mean = subject(x)
    residual = sample.y[places] - mean
    if _in_units_of_scale(analysis):
        residual /= (analysis.subject_scale or 1.0) * (
            1.0 if sample.spread is None else sample.spread[places]
        )
    return mean if _against_fitted(analysis) else residuals.across(analysis, x), residual


def places_near(analysis: Analysis, ruler: Ruler, pixel: float) -> np.ndarray:
    """The points in a narrow strip of the plot, so that a hover need not visit them all."""
    subject, sample = analysis.subject, analysis.points.sample
    assert subject is not None
    x = residuals.sample_across(analysis)
    if _against_fitted(analysis):
        x = analysis.memo("fitted values", lambda: subject(sample.x))
    return np.flatnonzero((x >= ruler.value(pixel - 20)) & (x <= ruler.value(pixel + 20)))


class ResidualPlot(Plot):
    title = "Residuals"
    named_y_axis = True

    def __init__(self, leader: DataPlot | None = None) -> None:
        super().__init__("residualPlot")
        self.pane = self.add_pane(self._draw)
        self.pane.titled = False
        self.cloud = Cloud(self, self.redraw)
        self._leader = leader
        self._steady = self._follows = False
        if leader:
            leader.x_moved.connect(self._follow)

    def prepare(self, analysis: Analysis) -> object:
        return self._extent(analysis) if analysis.subject else None

    @staticmethod
    def _extent(analysis: Analysis) -> tuple[tuple[float, float] | None, ...]:
        assert analysis.subject is not None

        def of(places: slice) -> tuple[tuple[float, float] | None, ...]:
            with np.errstate(all="ignore"):
                return tuple(residuals.extent(values) for values in of_places(analysis, places))

        key = ("residual extent", *_how_placed(analysis))
        return analysis.per_point(key, lambda: of(slice(None))) or of(
            slice(None, None, len(analysis.points.sample) // 2000 + 1)
        )

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        self._steady = steady
        if analysis.subject is None or not len(analysis.points.sample):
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
            own_x = not self._follows or self.look.for_print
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
            reach += 0.0 if _error_bars(analysis) is None else residuals.typical_spread(analysis)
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

    def _draw(self, ink: Ink) -> None:
        analysis, style = self.analysis, ink.style
        assert analysis is not None
        colour, zero = subject_colour(analysis, style), ink.y.pixel(0.0)
        count = len(analysis.points.sample)
        radius = min(dots.dot_radius(count), 4.5)
        unit = 1.0 if _in_units_of_scale(analysis) else analysis.subject_scale
        if (
            unit
            and analysis.noise.has_scale
            and (analysis.points.sample.spread is None or _in_units_of_scale(analysis))
        ):
            top = ink.y.pixel(unit)
            ink.boxes(
                [np.array([ink.rect.left()]), top, ink.rect.width(), 2 * (zero - top)], style.likelihood, 0.07
            )
            ink.label(
                ink.rect.right() + 0.5 * style.em,
                top + 0.65 * style.em,
                f"±{analysis.noise.scale_symbol}",
                style.likelihood,
                [(1, 1), (1, 0)],
                0.85,
            )
        terms = None if dots.is_crowded(analysis) else residuals.of_sample(analysis)
        if terms is None:
            self._draw_cloud(ink, analysis)
        ink.boxes(
            [np.array([ink.rect.left()]), zero - style.scale, ink.rect.width(), 2 * style.scale], colour
        )
        if terms is not None:
            across, up = positions(analysis, terms)
            x, y = ink.x.pixel(across), ink.y.pixel(up)
            strong = self.attention.topic == "residuals" and count <= 60
            ink.sticks(
                x,
                zero,
                np.where(y == y, y, zero),
                colour,
                4 if strong else 2 if count <= 60 else 1,
                1.0 if count <= 60 else 0.5,
            )
            if (bars := _error_bars(analysis)) is not None:
                dots.draw_error_bars(ink, across, up, bars)
        if len(self.attention.selected):
            dots.draw_selection(
                ink, *of_places(analysis, dots.places(analysis, self.attention.selected)), radius
            )
        if (one := dots.hovered_terms(analysis, self.attention)) is not None:
            across, up = positions(analysis, one)
            at = (ink.x.pixel(across[0]), ink.y.pixel(up[0]))
            ink.halo(*at, radius + 5)
            ink.mark(*at, style.data, radius)
            ink.label(*at, number(float(up[0]), 3), colour, AROUND, bold=True)
        if terms is not None:
            ink.marks(x, y, style.data, radius)

    def _draw_cloud(self, ink: Ink, analysis: Analysis) -> None:
        subject, sample = analysis.subject, analysis.points.sample
        assert subject is not None
        if not (self._steady or self.pane.gliding):
            # Taller than the pane, so that sliding columns up or down brings in more points, not a gap.
            (low, high), length = ink.y.span, ink.y.length
            tall = Ruler((2 * low - high, 2 * high - low), 3 * length, 0)
            key = (sample, *_how_placed(analysis))
            self.cloud.want(
                key, lambda part: of_places(analysis, part), len(sample), (ink.x, tall), ink.style, subject
            )
        if picture := self.cloud.picture:
            draw_pixels(ink, *self._slid(picture, analysis, subject))

    @staticmethod
    def _slid(picture: Picture, analysis: Analysis, subject: Candidate) -> tuple[np.ndarray, Ruler, Ruler]:
        """The picture's middle third, each column slid by how far the line has moved since."""
        height, width = picture.pixels.shape
        first, last = height // 3, height - height // 3
        window = Ruler((picture.y.along(last), picture.y.along(first)), last - first, 0)
        before = picture.tag
        slides = analysis.one_predictor and not _against_fitted(analysis) and not _in_units_of_scale(analysis)
        if not slides or not isinstance(before, Candidate):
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
