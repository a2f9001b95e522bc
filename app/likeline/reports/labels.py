"""What a figure's title and axis labels say."""

import re

from likeline.analysis.analysis import Analysis
from likeline.document.figure import LabelRole
from likeline.text.labels import marked, with_powers


def automatic(analysis: Analysis, role: LabelRole) -> str:
    """Return the title or an axis label as it is until the user types one."""
    points, table = analysis.points, analysis.document.table
    if role == "title":
        # A file's name is no title, but an example's is.
        y, *x = (re.sub(r" \([^()]*\)$", "", label) for label in (points.y_label, *points.x_labels))
        against = f"{y} against {', '.join(x)}"
        return against if table.measured or not table.title else table.title
    if role == "y_label":
        return points.y_label
    plain_x = analysis.one_predictor or analysis.fit is None
    return points.x_labels[0] if plain_x else f"Fitted {points.y_label}"


def drawn(analysis: Analysis, role: LabelRole) -> str:
    """Return the title or an axis label, marked for drawing."""
    typed = analysis.display.figure.label(role, "")
    return with_powers(automatic(analysis, role)) if typed is None else marked(typed)
