"""Where the data plot's labels are, and its legend in the user's own words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF

from likeline.analysis.analysis import Analysis
from likeline.document.figure import LabelRole
from likeline.text.labels import marked
from likeline.ui.plots.core.plot import Key, Plot


@dataclass(frozen=True)
class LabelPlace:
    role: LabelRole
    rect: QRectF
    entry: str = ""  # the automatic text of a legend entry


def renamed(keys: Sequence[Key], analysis: Analysis) -> list[Key]:
    """Return the legend with the user's own words, and without the entries that they cleared."""
    typed = dict(analysis.display.figure.legend)
    return [
        replace(key, text=marked(typed[key.text]), renames=key.text) if key.text in typed else key
        for key in keys
        if typed.get(key.text) != ""
    ]


def label_places(plot: Plot) -> list[LabelPlace]:
    """Return where a double-click edits each label of a plot that has the data's axes."""
    pane, em = plot.panes[0], plot.theme.em
    rect = pane.rect
    places = [
        LabelPlace("legend", box, key.renames or key.text)
        for key, box in zip(plot.keys, plot.key_boxes(), strict=True)
        if not key.own_line  # those hold live numbers
    ]
    places.append(LabelPlace("y_label", QRectF(0, rect.top(), 1.9 * em, rect.height())))
    if pane.titled:
        places.append(LabelPlace("title", QRectF(0, rect.top() - 1.9 * em, rect.right(), 1.7 * em)))
    if pane.show_x_ticks:
        under = QRectF(rect.left(), rect.bottom() + 1.5 * em, rect.width(), 1.6 * em)
        places.append(LabelPlace("x_label", under))
    return places
