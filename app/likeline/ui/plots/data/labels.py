"""The data plot's title, axis labels and legend entries: what they say, and where they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QRectF

from likeline.analysis.analysis import Analysis
from likeline.document.figure import LabelRole
from likeline.text.labels import marked, with_powers
from likeline.ui.plots.core.plot import Key, Plot


@dataclass(frozen=True)
class LabelPlace:
    role: LabelRole
    rect: QRectF
    entry: str = ""  # the automatic text of a legend entry


def automatic(analysis: Analysis, role: LabelRole) -> str:
    """Return the title or an axis label as it is until the user types one."""
    points, title = analysis.points, analysis.document.table.title
    if role == "title":
        against = f"{points.data.y_name} against {', '.join(points.data.x_names)}"
        return against if analysis.document.table.measured or not title else title
    if role == "y_label":
        return points.y_label
    plain_x = analysis.one_predictor or analysis.fit is None
    return points.x_labels[0] if plain_x else f"Fitted {points.y_label}"


def drawn(analysis: Analysis, role: LabelRole) -> str:
    """Return the title or an axis label, marked for drawing."""
    typed = analysis.display.figure.label(role, "")
    return with_powers(automatic(analysis, role)) if typed is None else marked(typed)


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
