"""The box of results on a figure: what it says, and where it covers no data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from likeline.analysis.analysis import Analysis
from likeline.reports.results import ResultRow, estimates, goodness
from likeline.stats.fitting.fit import Fit
from likeline.text.escaping import one_line
from likeline.text.labels import marked_symbol, with_powers
from likeline.text.numbers import with_error
from likeline.ui.base.style import PRINT
from likeline.ui.export.equations import in_symbols
from likeline.ui.plots.core.fit_lines import with_brief_names
from likeline.ui.plots.core.painter import PlotPainter
from likeline.ui.plots.core.pane import Pane
from likeline.ui.plots.core.plot import legend_lines

# In the style's units.
LINE, _PADDING, _CLEARANCE, _BETWEEN = 17.0, 6.0, 5, 22.0
_SCALES = (1.0, 0.875, 0.75)  # 8 pt gives way to 7, and then to 6
_FAINTEST = 235  # of 255: a paler band may be covered


@dataclass(frozen=True)
class ResultsBox:
    """Lines of marked text, each at its offset from the top left corner."""

    texts: Sequence[tuple[QPointF, str]]
    size: QSizeF
    scale: float = 1.0  # of its type, against the figure's
    omitted: int = 0  # results for which it has no room

    def paint(self, painter: PlotPainter, corner: QPointF) -> None:
        frame = [corner.x(), corner.y(), self.size.width(), self.size.height()]
        painter.boxes(frame, PRINT.paper)
        painter.boxes(frame, PRINT.rule, 0.0, edge=0.6)
        painter.painter.save()
        painter.painter.translate(corner)
        painter.painter.scale(self.scale, self.scale)
        for at, text in self.texts:
            painter.text(at.x(), at.y(), text, PRINT.foreground)
        painter.painter.restore()


def _worded(row: ResultRow, fit: Fit) -> str:
    """Return “τ = 261.2 ± 1.6 s”. Beside the formula's own symbols, half_life is written as words."""
    name = marked_symbol(row.bare_name)
    if row.name not in fit.estimates and not row.remark:
        name = re.sub(r"(?<=\w\w)_", " ", name.replace("half_life", "half-life"))
    remark = row.remark or "shared" * (row.name in fit.model.shared and bool(fit.data.groups))
    value = f"{with_error(row.value, row.error)} {with_powers(one_line(row.unit))}".strip()
    return f"{name} = {value}" + f" ({remark})" * bool(remark)


def result_lines(analysis: Analysis) -> list[str]:
    """Return the formula, each estimate and the goodness of fit, marked for drawing."""
    fit = analysis.fit
    assert fit is not None
    formula, rows = in_symbols(analysis, estimates(analysis))
    return [
        with_brief_names(line, fit.data)
        for line in (formula, *(_worded(row, fit) for row in rows), goodness(fit))
    ]


def _boxed(formula: Sequence[str], entries: Sequence[str], columns: int) -> ResultsBox:
    texts = [(QPointF(_PADDING, _PADDING + (down + 0.75) * LINE), line) for down, line in enumerate(formula)]
    rows, left = -(-len(entries) // columns), _PADDING
    for first in range(0, len(entries), rows):
        column = entries[first : first + rows]
        texts += [
            (QPointF(left, _PADDING + (down + 0.75) * LINE), line)
            for down, line in enumerate(column, len(formula))
        ]
        left += max(map(PRINT.width, column)) + _BETWEEN
    width = max(at.x() + PRINT.width(text) for at, text in texts) + _PADDING
    return ResultsBox(texts, QSizeF(width, (len(formula) + rows) * LINE + 2 * _PADDING))


def _in_columns(lines: Sequence[str], room: QSizeF) -> list[ResultsBox]:
    """Return the box in one column, then in more, while it fits this room. There is always one."""
    formula, *entries = lines
    width, most = room.width() - 2 * _PADDING, max(int((room.height() - 2 * _PADDING) / LINE), 3)
    metrics = PRINT.metrics()
    entries = [metrics.elidedText(entry, Qt.TextElideMode.ElideMiddle, width) for entry in entries]
    wrapped = legend_lines(formula, PRINT, width)
    if len(wrapped) > max(most // 2, 1):
        wrapped = [*wrapped[: max(most // 2, 1) - 1], re.sub(r".{1,3}$", "…", wrapped[max(most // 2, 1) - 1])]
    boxes = [_boxed(wrapped, entries, 1)]
    for columns in range(2, min(len(entries), 8) + 1):
        if (box := _boxed(wrapped, entries, columns)).size.width() > room.width():
            break
        boxes.append(box)
    if fitting := [box for box in boxes if box.size.height() <= most * LINE + 2 * _PADDING]:
        return fitting
    kept = max((most - len(wrapped)) * len(boxes) - 2, 0)
    omitted = len(entries) - 1 - kept
    brief = [*entries[:kept], f"and {omitted} more", entries[-1]]
    return [replace(_boxed(wrapped, brief, len(boxes)), omitted=omitted)]


def arrangements(lines: Sequence[str], room: QSizeF) -> list[ResultsBox]:
    """Return boxes that fit this room, the narrowest first. Their type shrinks before a result is dropped."""
    for scale in _SCALES:
        boxes = [replace(box, size=box.size * scale, scale=scale) for box in _in_columns(lines, room / scale)]
        widest = max(map(PRINT.metrics().horizontalAdvance, lines[1:])) + 2 * _PADDING
        if not boxes[0].omitted and widest * scale <= room.width():
            break
    return boxes


class Occupancy:
    """Where a pane has drawn something, found by painting it, so that every kind of mark counts."""

    def __init__(self, pane: Pane) -> None:
        self._rect = pane.rect
        image = QImage(pane.rect.size().toSize(), QImage.Format.Format_RGB32)
        image.fill(PRINT.paper)
        with QPainter(image) as painter:
            painter.translate(-pane.rect.topLeft())
            pane.paint(painter)
        pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
        drawn = pixels[..., :3].min(axis=2) < _FAINTEST
        self._totals = np.pad(drawn.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))

    def free_place(self, size: QSizeF) -> QRectF | None:
        """Return the clear place of this size that is nearest a corner, the upper ones first."""
        width, height = (int(side) + 2 * _CLEARANCE for side in (size.width(), size.height()))
        totals = self._totals
        if height >= totals.shape[0] or width >= totals.shape[1]:
            return None
        covered = totals[height:, width:] - totals[:-height, width:]
        covered += totals[:-height, :-width] - totals[height:, :-width]
        tops, lefts = np.nonzero(covered == 0)
        if not len(tops):
            return None
        from_edges = np.minimum(tops, covered.shape[0] - tops + 8) + np.minimum(
            lefts, covered.shape[1] - lefts
        )
        best = from_edges.argmin()
        return QRectF(self._rect.topLeft() + QPointF(lefts[best] + _CLEARANCE, tops[best] + _CLEARANCE), size)
