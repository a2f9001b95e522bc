"""What repeated samples add up to: a histogram under the theory's curve, or a ladder of intervals."""

import math
from dataclasses import dataclass

import numpy as np

from likeline.analysis.analysis import Analysis
from likeline.analysis.exploring import sampling
from likeline.analysis.exploring.sampling import SamplingRun
from likeline.document.document import Span
from likeline.reports.teaching import sampling as words
from likeline.stats.base.dataset import Array
from likeline.stats.simulation.sources import Bootstrap, Experiment, Shuffle
from likeline.stats.simulation.summary import Scatter
from likeline.text.numbers import number
from likeline.ui.plots.core.fit_lines import best_name
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Key, Plot
from likeline.ui.plots.core.ticks import padded, rounded_outwards

_BINS = 41
_RUNGS = 30
_HEADROOM = 1.2


@dataclass(frozen=True, eq=False)
class _Pile:
    values: Array
    colour: str
    heights: Array  # shares of all the samples that are wanted, so they grow as samples arrive


def shown_view(analysis: Analysis, run: SamplingRun) -> str:
    shown = analysis.pages.sampling.shown
    return shown if shown in words.views(run) else "estimates"


def _span(scatter: Scatter, index: int, target: float, reach: float) -> Span:
    """From theory where there is one, so that the axis holds still as samples arrive."""
    sd = scatter.theory_sd[index]
    if 0 < sd < math.inf:
        return target - reach * sd, target + reach * sd
    ends = np.append(scatter.percentiles[index], [target, scatter.mean[index]])
    return rounded_outwards(padded((np.nanmin(ends), np.nanmax(ends)), 0.5), 3)


def _chi_squared(x: Array, df: int, unit: float) -> Array:
    """The density of `unit` times a χ² variable."""
    half = np.maximum(x / (2 * unit), 1e-300)
    return np.exp((df / 2 - 1) * np.log(half) - half - math.lgamma(df / 2)) / (2 * unit)


class SamplingPlot(Plot):
    title = "Repeated samples"

    def __init__(self) -> None:
        super().__init__("samplingPlot")
        self.pane = self.add_pane(self._draw)
        self.pane.show_y_ticks = self.pane.titled = False
        self.run: SamplingRun | None = None
        self.without = ""  # why there is no run
        self.piles: list[_Pile] = []
        self._theory: Array | None = None
        self._target, self._mean = math.nan, math.nan
        self._shown, self._index, self._along = "", 0, np.empty(0)

    def twin(self) -> "SamplingPlot":
        made = SamplingPlot()
        made.run, made.without = self.run, self.without
        return made

    @np.errstate(all="ignore")
    def read(self, analysis: Analysis, steady: bool) -> str | None:
        run, style = self.run, self.theme
        if run is None:
            self.set_keys([])
            return self.without or " "
        self._shown = shown_view(analysis, run)
        self._index = min(sampling.shown_parameter(analysis), len(run.summary.names) - 1)
        self._theory, self._mean = None, math.nan
        about_noise = self._shown in ("variance", "corrected")
        span, series, labels = self._read_noise(run) if about_noise else self._read_parameter(run)
        count = max(sampling.wanted(analysis.document), len(run.results), 1)
        width = (span[1] - span[0]) / _BINS
        self.piles = [
            _Pile(values, colour, np.histogram((values - span[0]) / width, _BINS, (0, _BINS))[0] / count)
            for values, colour in series
        ]
        top = max((pile.heights.max() for pile in self.piles if count > words.FEW), default=0.0)
        if self._theory is not None and count > words.FEW:
            self._theory = self._theory * width
            top = max(top / 1.15, self._theory[1:].max())
        else:
            self._theory = None
        keys = [Key("Samples", style.likelihood, fill=0.55)]
        keys += [Key("Theory", style.foreground)] * (self._theory is not None)
        keys += [Key(f"Average {number(self._mean, 3)}", style.foreground, "dashed")] * math.isfinite(
            self._mean
        )
        if isinstance(run.source, Shuffle):
            keys = [
                Key("Shuffles", style.likelihood, fill=0.55),
                Key("As steep as yours", style.foreground, fill=0.8),
            ]
        elif self._middle(run) is not None:
            keys.append(Key(f"Middle {words.level_of(run)}", style.likelihood, fill=0.15))
        if self._shown == "intervals":
            keys = [Key("Holds the truth", style.likelihood), Key("Misses it", style.warning, "dashed")]
        elif self._shown == "race":
            keys = [
                Key("Least squares", style.least_squares, fill=0.5),
                Key(best_name(analysis.fit) if analysis.fit else "", style.likelihood),
            ]
        self.set_keys(keys)
        self.pane.name(labels)
        self.pane.aim(span, (0.0, _HEADROOM * top if 0 < top < math.inf else 1.0), glide=False)
        return None

    def _read_parameter(self, run: SamplingRun) -> tuple[Span, list[tuple[Array, str]], Labels]:
        summary, index = run.summary, self._index
        best, name = summary.maximum_likelihood, summary.names[index]
        self._target = float(summary.target[index])
        if isinstance(run.source, Shuffle):
            return self._read_shuffles(run)
        span = padded(_span(best, index, self._target, 4.2 if self._shown == "estimates" else 6.5), 0.0)
        if self._shown == "intervals":
            return (
                span,
                [],
                Labels(x=f"{words.level_of(run)} interval for {name}", y=f"Newest {_RUNGS} samples"),
            )
        series = [(best.estimates[:, index], self.theme.likelihood)]
        if self._shown == "race" and summary.least_squares:
            series.insert(0, (summary.least_squares.estimates[:, index], self.theme.least_squares))
        elif 0 < (sd := best.theory_sd[index]) < math.inf:
            self._along = np.linspace(*span, 121)
            self._theory = np.exp(-0.5 * ((self._along - self._target) / sd) ** 2) / (
                sd * math.sqrt(2 * math.pi)
            )
        return span, series, Labels(y="How often", x=f"Estimated {name}")

    def _read_shuffles(self, run: SamplingRun) -> tuple[Span, list[tuple[Array, str]], Labels]:
        """The axis reaches the data's own slope, unless that would squeeze the pile into a few bars."""
        scatter, style = run.summary.maximum_likelihood, self.theme
        reach, sd = 1.2 * abs(self._target), scatter.theory_sd[self._index]
        if len(scatter.estimates) > 1 or sd > 0:
            piled = max(map(abs, _span(scatter, self._index, 0.0, 3.6)))
            reach = max(piled, reach) if reach < 3 * piled else piled
        reach = reach or 1.0
        slopes = scatter.estimates[:, self._index]
        series = [(slopes, style.likelihood), (slopes[run.summary.as_extreme(self._index)], style.foreground)]
        return (-reach, reach), series, Labels(y="How often", x="Slope after shuffling")

    def _middle(self, run: SamplingRun) -> Array | None:
        """Return the ends of a bootstrap's percentile interval, once there are samples enough."""
        shown = (
            isinstance(run.source, Bootstrap) and self._shown == "estimates" and len(run.results) > words.FEW
        )
        return run.summary.maximum_likelihood.percentiles[self._index] if shown else None

    def _read_noise(self, run: SamplingRun) -> tuple[Span, list[tuple[Array, str]], Labels]:
        summary, n, corrected = run.summary, run.source.n, self._shown == "corrected"
        self._target, df = summary.true_scale_squared, n - len(summary.names)
        self._mean = summary.mean_residual_variance if corrected else summary.mean_scale_squared
        gaussian = math.isfinite(summary.expected_scale_squared)
        reach = min((4.2 if gaussian else 7) * math.sqrt(2 / max(df, 1)), 3.0)
        span = padded((self._target * max(1 - reach, 0.0), self._target * (1 + reach)), 0.0)
        if gaussian and df > 0:
            self._along = np.linspace(*span, 121)[1:]
            self._theory = _chi_squared(self._along, df, self._target / (df if corrected else n))
        values = run.results.residual_variance if corrected else run.results.scale_squared
        series = [(values[~np.isnan(values)], self.theme.likelihood)]
        return span, series, Labels(y="How often", x=words.views(run)[self._shown])

    def verdict(self) -> str:
        return words.verdict(self.run, self._shown, self._index) if self.run else ""

    def describe(self) -> str:
        assert self.run is not None
        return f"{len(self.run.results):,} samples. {self.verdict()}"

    def _draw(self, painter: PlotPainter) -> None:
        if self.run is None:
            return
        style = painter.style
        if self._shown == "intervals":
            self._draw_intervals(painter, self.run)
        if (middle := self._middle(self.run)) is not None:
            left, right = painter.x.pixel(middle)
            painter.boxes([left, painter.y.end, right - left, painter.y.length], style.likelihood, 0.12)
        if isinstance(self.run.source, Shuffle):
            self._draw_shuffles(painter, self.run)
            return
        for place, pile in enumerate(self.piles):
            self._draw_pile(painter, pile, place)
        if self._theory is not None:
            painter.curve(*painter.pixels(self._along, self._theory), style.foreground, 1.8)
        name = "true" if isinstance(self.run.source, Experiment) else "your fit"
        painter.vertical(x := painter.x.pixel(self._target), style.truth, 2.4)
        text = f"{name} {number(self._target, trim=True)}"
        painter.label(
            x, painter.y.end - 0.6 * style.em, text, style.truth, [(0.0, 0.0), (1.0, 0.0)], bold=True
        )
        if math.isfinite(self._mean):
            painter.vertical(painter.x.pixel(self._mean), style.foreground, 2.4, dash="dashed")

    def _draw_shuffles(self, painter: PlotPainter, run: SamplingRun) -> None:
        style, (every, extreme) = painter.style, self.piles
        if self._few:
            x, y = self._stacked(painter, every)
            steep = run.summary.as_extreme(self._index)
            painter.marks(x[~steep], y[~steep], every.colour, 5)
            painter.marks(x[steep], y[steep], extreme.colour, 5)
        else:
            self._draw_bars(painter, every, 0.55)
            self._draw_bars(painter, extreme, 0.8)
        at, text = painter.x.pixel(self._target), f"your slope {number(self._target, 3)}"
        if painter.x.shows(at):
            painter.vertical(at, style.truth, 2.4)
            painter.vertical(painter.x.pixel(-self._target), style.truth, 1.4, dash="dashed")
        else:
            at, text = (painter.x.end, f"{text} →") if self._target > 0 else (painter.x.start, f"← {text}")
        painter.label(
            at, painter.y.end - 0.6 * style.em, text, style.truth, [(0.0, 0.0), (1.0, 0.0)], bold=True
        )

    @property
    def _few(self) -> bool:
        return self.analysis is not None and sampling.wanted(self.analysis.document) <= words.FEW

    @staticmethod
    def _stacked(painter: PlotPainter, pile: _Pile) -> tuple[Array, Array]:
        """Return the pixels of a dot for each value, piled up where they share a bin."""
        x = painter.x.pixel(pile.values)
        bins = np.floor((x - painter.x.start) / (painter.x.length / _BINS))
        below = np.tril(bins[:, None] == bins, -1).sum(axis=1)
        return x, painter.y.start - 11 * painter.style.scale * (below + 0.6)

    @staticmethod
    def _draw_bars(painter: PlotPainter, pile: _Pile, fill: float) -> tuple[Array, Array]:
        """Paint the histogram, and return its outline in pixels."""
        width = painter.x.length / _BINS
        left, top = painter.x.start + width * np.arange(_BINS), painter.y.pixel(pile.heights)
        painter.boxes([left + 0.5, top, width - 1, painter.y.start - top], pile.colour, fill)
        return np.repeat(left, 2) + np.tile([0, width], _BINS), np.repeat(top, 2)

    def _draw_pile(self, painter: PlotPainter, pile: _Pile, place: int) -> None:
        if self._few:
            x, y = self._stacked(painter, pile)
            painter.marks(x, y - place * painter.y.length * 0.4, pile.colour, 5)
            return
        outline = self._draw_bars(painter, pile, 0.12 if place else 0.55)
        if place:  # two fills would mix into a third colour
            painter.curve(*outline, pile.colour, 2.2)

    def _draw_intervals(self, painter: PlotPainter, run: SamplingRun) -> None:
        lower, upper = (ends[-_RUNGS:, self._index] for ends in (run.results.lower, run.results.upper))
        y = (
            painter.y.start
            - (np.arange(len(lower)) + 0.7) * (painter.y.length - 1.6 * painter.style.em) / _RUNGS
        )
        held = (lower <= self._target) & (self._target <= upper)
        left, right = painter.x.pixel(lower), painter.x.pixel(upper)
        painter.segments([left[held], y[held], right[held], y[held]], painter.style.likelihood, 1.5)
        for rung in np.flatnonzero(~held & ~np.isnan(lower)):
            painter.line(
                (left[rung], y[rung]), (right[rung], y[rung]), painter.style.warning, 2.6, dash="dashed"
            )
