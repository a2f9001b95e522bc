"""What a figure can show: the plots that are on screen, one by one or together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from PySide6.QtCore import QPoint, QRect, QRectF
from PySide6.QtWidgets import QWidget

from likeline.ui.export.figure import FigurePanel, alone, with_residuals
from likeline.ui.plots.core.plot import Plot
from likeline.ui.plots.data.data_plot import DataPlot
from likeline.ui.plots.data.residual_plot import ResidualPlot

_DATA_SHARE = 0.58


@dataclass(frozen=True)
class FigureLayout:
    title: str
    parts: Sequence[FigurePanel]


def on_screen(window: QWidget) -> list[Plot]:
    return [plot for plot in window.findChildren(Plot) if plot.isVisible()]


def _beside_the_data(plots: Sequence[Plot], window: QWidget) -> list[FigurePanel]:
    """A tab's plots, arranged as they are on screen but without its controls."""
    frames = [QRect(plot.mapTo(window, QPoint()), plot.size()) for plot in plots]
    whole = reduce(QRect.united, frames)
    across, down = (1 - _DATA_SHARE) / whole.width(), 1 / whole.height()
    return [
        alone(
            plot,
            QRectF(
                _DATA_SHARE + (frame.left() - whole.left()) * across,
                (frame.top() - whole.top()) * down,
                frame.width() * across,
                frame.height() * down,
            ),
        )
        for plot, frame in zip(plots, frames, strict=True)
    ]


def subjects(window: QWidget) -> list[FigureLayout]:
    """The first is the usual choice: the data with its residuals, or else the one plot that is enlarged."""
    data_plot, shown = window.findChildren(DataPlot)[0], on_screen(window)
    main = [plot for kind in (DataPlot, ResidualPlot) for plot in shown if isinstance(plot, kind)]
    in_tab = [plot for plot in shown if plot not in main]
    together = [FigureLayout("Data, fit and residuals", with_residuals(data_plot.twin))]
    if in_tab and len(shown) > 1:
        parts = [*with_residuals(data_plot.twin, _DATA_SHARE), *_beside_the_data(in_tab, window)]
        together.append(FigureLayout("Every plot on screen", parts))
    singles = [FigureLayout(plot.title, [alone(plot)]) for plot in [*main, *in_tab]]
    return singles + together if len(shown) == 1 else together + singles
