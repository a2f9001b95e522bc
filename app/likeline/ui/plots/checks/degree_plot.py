"""One measure of fit, or a few, over the polynomial's degree."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from likeline.analysis import comparison, residuals
from likeline.analysis.analysis import Analysis
from likeline.document.document import DEFAULT_MODEL
from likeline.stats.base.dataset import Array
from likeline.stats.base.failure import Failure
from likeline.stats.curves.registry import Polynomial
from likeline.stats.inference.selection import DegreeTable
from likeline.ui.plots.core.painter import BELOW, Dash, PlotPainter, Shape
from likeline.ui.plots.core.pane import Labels
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.core.ticks import padded, rounded_outwards

_LOOKS: Sequence[tuple[Dash, Shape]] = (("solid", "disc"), ("dashed", "square"), ("dotted", "diamond"))


def degree_table(analysis: Analysis) -> DegreeTable | Failure | None:
    """None while it is still being worked out."""
    if not analysis.display.best_fit:
        return Failure("The best fit is hidden.")
    return analysis.points.problem or comparison.degrees(analysis)


def current_degree(analysis: Analysis) -> int | None:
    curve = analysis.cache.model.curve
    return curve.degree if isinstance(curve, Polynomial) else 1 if curve.spec == "line" else None


class DegreePlot(Plot):
    slow = True

    def __init__(self, title: str, measures: dict[str, str], colour: str, *, log: bool = False) -> None:
        """`measures` names fields of the table, and `colour` a field of the style."""
        self.title = title
        super().__init__(f"{next(iter(measures))}DegreePlot")
        self.pane = self.add_pane(self._draw)
        self.setMinimumSize(120, 90)
        self._measures, self._colour, self._log = measures, colour, log
        self.table: DegreeTable | None = None
        self._of: object = None

    def prepare(self, analysis: Analysis) -> object:
        return degree_table(analysis)

    def _series(self) -> list[Array]:
        return [getattr(self.table, name) for name in self._measures]

    def read(self, analysis: Analysis, steady: bool) -> str | None:
        found = degree_table(analysis)
        # Every degree is in the table, so it holds until anything but the curve changes.
        of = (
            analysis.document.table,
            analysis.document.variables,
            replace(analysis.document.model, curve=DEFAULT_MODEL.curve),
        )
        kept = self.table if steady or of == self._of else None
        self.table, self._of = None if isinstance(found, Failure) else found or kept, None if steady else of
        if self.table is None:
            return "Not for this model: see above." if found else "Working…"
        series = self._series()
        span = residuals.extent(*series, positive=self._log)
        if span is None:
            return "Not defined for this fit."
        if found:
            colour = getattr(self.theme, self._colour)
            self.pane.name(
                Labels(
                    self._heading(analysis),
                    colour,
                    "Degree",
                    x_kind="whole",
                    y_kind="log" if self._log else "linear",
                )
            )
            if len(series) > 1:
                span = residuals.extent(series[0], series[-1]) or span  # AICc soars as the points run out
                span = span[0], min(span[1], span[0] + max(40.0, float(np.nanmedian(series[0])) - span[0]))
            low, high = np.log10(span) if self._log else span
            self.pane.aim(
                (-0.6, len(series[0]) - 0.4),
                rounded_outwards(padded((low, min(high, low + 3) if self._log else high), 0.2)),
            )
        return None

    def _heading(self, analysis: Analysis) -> str:
        if "sse" not in self._measures:
            return self.title
        if not analysis.cache.model.noise.quadratic:
            return "SSE of these fits"  # which minimise another loss, so it need not fall
        return self.title if analysis.points.data.y_error is None else "Weighted SSE: falls"

    def describe(self) -> str:
        assert self.table is not None
        return " ".join(
            f"{title} prefers degree {self.table.best[name]}." for name, title in self._measures.items()
        )

    def _draw(self, painter: PlotPainter) -> None:
        assert self.table is not None and self.analysis is not None
        colour, x = getattr(painter.style, self._colour), painter.x.pixel(np.array(self.table.degrees, float))
        if (degree := current_degree(self.analysis)) is not None:
            painter.boxes(
                [
                    painter.x.pixel(np.array([degree - 0.5])),
                    painter.y.end,
                    painter.x.per_unit,
                    painter.y.length,
                ],
                painter.style.glow,
                0.4,
            )
        for values, name, (dash, shape) in zip(self._series(), self._measures, _LOOKS, strict=False):
            y = painter.y.pixel(values)
            painter.curve(x, y, colour, 1.8, dash=dash)
            if len(self._measures) == 1:
                painter.marks(x, y, colour, 2.8)
            elif len(seen := np.flatnonzero(painter.y.shows(y))):
                painter.label(
                    x[seen[-1]], y[seen[-1]], self._measures[name], colour, [(1, 1), (1, 0), (0, 0), (0, 1)]
                )
            if (best := self.table.best[name]) is not None:
                painter.mark(x[best], y[best], colour, 5, shape)
        for best in {self.table.best[name] for name in self._measures} - {None}:
            heights = [
                painter.y.pixel(values[best])
                for values, name in zip(self._series(), self._measures, strict=True)
                if self.table.best[name] == best
            ]
            names = [title for name, title in self._measures.items() if self.table.best[name] == best]
            who = "best" if len(names) == len(self._measures) else ", ".join(names)
            painter.label(x[best], max(heights), f"{who}: {best}", colour, BELOW, bold=True)
