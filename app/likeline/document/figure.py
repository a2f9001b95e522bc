"""The user's own words on the plot, and how the exported figure is arranged."""

from dataclasses import dataclass, replace
from typing import Literal

LabelRole = Literal["title", "x_label", "y_label", "legend"]
LONGEST_LABEL = 300


@dataclass(frozen=True)
class FigureSettings:
    """A label of None is the automatic one, and an empty one is left out."""

    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    legend: tuple[tuple[str, str], ...] = ()  # an entry's automatic text, and what was typed in its place
    teaching_marks: bool = False
    results_box: bool = True
    box_at: tuple[float, float] | None = None  # its centre, as shares of the axes; None avoids the data

    def label(self, role: LabelRole, automatic: str) -> str | None:
        """Return what was typed for this label, if anything was."""
        return dict(self.legend).get(automatic) if role == "legend" else getattr(self, role)

    def relabelled(self, role: LabelRole, automatic: str, typed: str) -> "FigureSettings":
        """Return the settings with this label. Typing the automatic text makes it automatic again."""
        text = None if typed.strip() == automatic else typed.strip()[:LONGEST_LABEL]
        if role != "legend":
            return replace(self, **{role: text})  # type: ignore[arg-type]
        others = tuple(entry for entry in self.legend if entry[0] != automatic)
        return replace(self, legend=others if text is None else (*others, (automatic, text)))
